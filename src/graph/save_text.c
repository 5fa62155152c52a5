// A graph as text: an edge list, Matrix Market, or MOSP's CSR.
#include <inttypes.h>

#include "graph/listing.h"
#include "graph/save.h"
#include "io/outputs/shared_text.h"

enum { OFFSETS, TARGETS, WEIGHTS, CSR_FILES };

typedef struct {
    ox_graph *graph;
    ox_shared_text files[CSR_FILES];
    ox_edge_style style;
    bool is_triangle; // of a symmetric matrix
    ox_label_set labels;
    uint64_t offset; // of the rows so far
} writer;

static ox_status open_file(writer *self, size_t number, const char *path) {
    return ox_shared_text_open(&self->files[number], self->graph->network->comm, path);
}

static bool leads(const writer *self) {
    return self->graph->network->comm->rank == 0;
}

static ox_status finish(writer *self, ox_status status) {
    for (size_t i = CSR_FILES; i-- > 0;)
        status = ox_shared_text_finish(&self->files[i], status);
    ox_labels_free(&self->labels);
    return status;
}

static ox_status sweep_edges(writer *self, ox_listing_sink *sink) {
    return ox_graph_list(self->graph, &(ox_listing){.by_edge = true,
                                                    .words = OX_CHANGE_HEAD + self->style.weights,
                                                    .sink = sink,
                                                    .sink_context = self});
}

static ox_status write_lines(void *context, const ox_listed *part) {
    writer *self = context;
    const ox_records records = {(uint64_t *)part->records, part->count, part->words};
    OX_TRY(ox_naming_fetch(self->graph->network->comm, self->graph->naming, records, 2,
                           &self->labels));
    for (size_t i = 0; i < part->count; i++) {
        const uint64_t *edge = ox_record(&records, i);
        if (!self->is_triangle || edge[0] > edge[1])
            ox_format_edge(&self->files->text, edge, self->style);
    }
    return ox_shared_text_flush(self->files);
}

static writer writer_for(ox_graph *graph, char separator) {
    return (writer){.graph = graph,
                    .style = {graph->weighted ? graph->objectives : 0, separator, NULL}};
}

ox_status ox_graph_write_edges(ox_graph *graph, const char *path, char separator) {
    writer self = writer_for(graph, separator);
    self.style.labels = &self.labels;
    const ox_status status = open_file(&self, 0, path);
    if (graph->naming->is_text && leads(&self))
        ox_format_header(&self.files->text, self.style);
    return finish(&self, status == OX_OK ? sweep_edges(&self, write_lines) : status);
}

ox_status ox_graph_write_mtx(ox_graph *graph, const char *path, bool is_whole) {
    writer self = writer_for(graph, ' ');
    self.is_triangle = graph->undirected;
    const ox_status status = open_file(&self, 0, path);
    if (leads(&self))
        ox_text_add(&self.files->text,
                    "%%%%MatrixMarket matrix coordinate %s %s\n%" PRIu64 " %" PRIu64 " %" PRIu64
                    "\n",
                    !graph->weighted ? "pattern"
                    : is_whole       ? "integer"
                                     : "real",
                    graph->undirected ? "symmetric" : "general", graph->loaded.vertices,
                    graph->loaded.vertices, ox_graph_user_edges(graph, graph->loaded.edges));
    return finish(&self, status == OX_OK ? sweep_edges(&self, write_lines) : status);
}

static void add_field(ox_text *text, ox_shown field, char ending) {
    ox_text_add_bytes(text, field.text, strlen(field.text));
    ox_text_add_bytes(text, &ending, 1);
}

static void add_degrees(void *context, const uint64_t *starts, ox_records records) {
    const ox_graph *graph = context;
    for (ox_index vertex = 0; vertex < graph->local.id_map.count && graph->device->status == OX_OK;
         vertex++)
        if (starts[vertex + 1] != starts[vertex])
            ox_record(&records, starts[vertex])[1] =
                graph->local.adjacency[OX_OUT].rows[vertex].length;
}

static ox_status write_offsets(void *context, const ox_listed *part) {
    writer *self = context;
    uint64_t edges = 0, offset;
    for (size_t i = 0; i < part->count; i++)
        edges += part->records[2 * i + 1];
    OX_TRY(ox_comm_exscan(self->graph->network->comm, edges, &offset, &self->offset));
    for (size_t i = 0; i < part->count; i++)
        add_field(&self->files[OFFSETS].text, ox_show_whole(offset += part->records[2 * i + 1]),
                  '\n');
    return ox_shared_text_flush(&self->files[OFFSETS]);
}

static ox_status write_entries(void *context, const ox_listed *part) {
    writer *self = context;
    for (const uint64_t *edge = part->records; edge < part->records + part->count * part->words;
         edge += part->words) {
        add_field(&self->files[TARGETS].text,
                  ox_show_whole(edge[1] - (uint64_t)self->graph->loaded.lowest), '\n');
        for (uint32_t word = OX_CHANGE_HEAD; word < part->words; word++)
            add_field(&self->files[WEIGHTS].text, ox_show_exact(ox_double_of(edge[word])),
                      word + 1 < part->words ? ' ' : '\n');
    }
    OX_TRY(ox_shared_text_flush(&self->files[TARGETS]));
    return ox_shared_text_flush(&self->files[WEIGHTS]);
}

static ox_status write_csr(writer *self, const char *const paths[CSR_FILES]) {
    for (size_t i = 0; i < CSR_FILES; i++)
        OX_TRY(open_file(self, i, paths[i]));
    if (leads(self))
        ox_text_add(&self->files[OFFSETS].text, "0\n");
    OX_TRY(ox_graph_list(self->graph, &(ox_listing){.words = 2,
                                                    .fill = add_degrees,
                                                    .fill_context = self->graph,
                                                    .sink = write_offsets,
                                                    .sink_context = self}));
    return sweep_edges(self, write_entries);
}

ox_status ox_graph_write_csr(ox_graph *graph, const char *const paths[3]) {
    writer self = {.graph = graph, .style.weights = graph->objectives};
    return finish(&self, write_csr(&self, paths));
}
