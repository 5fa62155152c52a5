#include "graph/save.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "graph/sweep.h"

static uint32_t weights_to_save(const ox_graph *graph) {
    return graph->weighted ? graph->objectives : 0;
}

static ox_status sweep_edges(ox_graph *graph, ox_sweep_sink *sink, void *context) {
    const ox_sweep sweep = {.by_edge = true,
                            .words = OX_CHANGE_HEAD + weights_to_save(graph),
                            .sink = sink,
                            .sink_context = context};
    return ox_graph_sweep(graph, &sweep);
}

static ox_status write_vertices(void *file, const ox_swept *part) {
    return ox_h5_write(file, "graph/vertex", (ox_h5_run){0, part->first, part->count, 1},
                       part->records, 0);
}

static ox_status write_edges(void *file, const ox_swept *part) {
    ox_h5_run run = {0, part->first, part->count, part->words};
    OX_TRY(ox_h5_write(file, "graph/source", run, part->records, 0));
    OX_TRY(ox_h5_write(file, "graph/target", run, part->records, 1));
    for (; OX_CHANGE_HEAD + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(file, "graph/weight", run, part->records, OX_CHANGE_HEAD + run.row));
    return OX_OK;
}

ox_status ox_graph_write_h5(ox_graph *graph, ox_h5 *file) {
    uint64_t sizes[2] = {graph->owned_vertices, graph->owned_edges};
    OX_TRY(ox_world_combine(graph->network->world, sizes, 2, 0));
    OX_TRY(ox_h5_put(file, "graph/vertex", OX_H5_NAME, (ox_h5_shape){1, {sizes[0]}}, NULL));
    OX_TRY(ox_h5_put(file, "graph/source", OX_H5_NAME, (ox_h5_shape){1, {sizes[1]}}, NULL));
    OX_TRY(ox_h5_put(file, "graph/target", OX_H5_NAME, (ox_h5_shape){1, {sizes[1]}}, NULL));
    if (graph->weighted)
        OX_TRY(ox_h5_put(file, "graph/weight", OX_H5_REAL,
                         (ox_h5_shape){2, {graph->objectives, sizes[1]}}, NULL));
    OX_TRY(ox_h5_note_count(file, "graph", "undirected", graph->undirected));
    OX_TRY(ox_graph_sweep(graph,
                          &(ox_sweep){.words = 1, .sink = write_vertices, .sink_context = file}));
    return sweep_edges(graph, write_edges, file);
}

typedef struct {
    ox_world *world;
    ox_draft draft;
    int descriptor;
    char separator;
    ox_text text;
    uint64_t written; // by all ranks
} text_file;

static ox_status cannot_write(const text_file *file) {
    return OX_FAIL("cannot write %s: %s", file->draft.path, strerror(errno));
}

static ox_status write_lines(void *context, const ox_swept *part) {
    text_file *file = context;
    file->text.length = 0;
    for (size_t i = 0; i < part->count; i++)
        ox_format_edge(&file->text, part->records + i * part->words, part->words - OX_CHANGE_HEAD,
                       file->separator);
    OX_TRY(file->text.status);
    uint64_t offset;
    OX_TRY(ox_world_line_up(file->world, file->text.length, &offset, &file->written));
    for (size_t done = 0; done < file->text.length;) {
        const ssize_t wrote = pwrite(file->descriptor, file->text.data + done,
                                     file->text.length - done, (off_t)(offset + done));
        if (wrote < 0)
            return cannot_write(file);
        done += (size_t)wrote;
    }
    return OX_OK;
}

static ox_status write_text(ox_graph *graph, text_file *file) {
    const bool leads = file->world->rank == 0;
    if (leads &&
        (file->descriptor = open(file->draft.partial, O_WRONLY | O_CREAT | O_TRUNC, 0666)) < 0)
        return cannot_write(file);
    OX_TRY(ox_world_meet(file->world));
    if (!leads && (file->descriptor = open(file->draft.partial, O_WRONLY)) < 0)
        return cannot_write(file);
    OX_TRY(sweep_edges(graph, write_lines, file));
    return fsync(file->descriptor) == 0 ? OX_OK : cannot_write(file);
}

ox_status ox_graph_write_text(ox_graph *graph, const char *path, char separator) {
    text_file file = {.world = graph->network->world, .descriptor = -1, .separator = separator};
    OX_TRY(ox_draft_name(&file.draft, path));
    ox_status status = ox_world_agree(file.world, write_text(graph, &file));
    if (file.descriptor >= 0)
        close(file.descriptor);
    ox_text_free(&file.text);
    if (file.world->rank == 0)
        status = ox_draft_finish(&file.draft, status);
    return ox_world_agree(file.world, status);
}
