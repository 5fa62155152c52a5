// Nearest sites as an analytic: its options, its table and its datasets. The algorithm is in
// src/nearest/nearest.c.
#include "sssp/analytic.h"
#include "base/memory.h"
#include "io/options/vertex_list.h"
#include "nearest/nearest.h"

static const oxbow_option options[] = {
    {"nearest", "V[,V..]", "Keep each vertex's nearest of these sites, and the path from there",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES | OXBOW_HAS_SOURCES},
    {"sites", "FILE", "The same with the vertices of this file, one on each line",
     OXBOW_IS_PATH | OXBOW_HAS_SOURCES},
    {0}};

// The settings are the sites, ascending.
static ox_status configure(void *settings, const ox_configuration *given) {
    ox_vertex_list *sites = settings;
    OX_TRY(ox_vertex_list_take(sites, given->options, "nearest", "site", given->naming));
    const char *path = ox_options_text(given->options, "sites");
    if (path != NULL)
        OX_TRY(ox_vertex_list_read(sites, given->comm, path, "nearest", given->naming));
    ox_sort_by_words((uint64_t *)sites->names, sites->count, 1, 1);
    return ox_vertex_list_drop_repeats(sites, &(ox_name){0});
}

static void release(void *settings, void *basis) {
    free(((ox_vertex_list *)settings)->names);
}

static bool is_wanted(const void *settings) {
    return ((const ox_vertex_list *)settings)->count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    const ox_vertex_list *sites = settings;
    needs->named[needs->named_count++] = (ox_named_vertices){sites->names, sites->count, true};
    needs->for_paths = true;
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const ox_vertex_list *sites = settings;
    ox_signature_add_names(signature, "nearest", naming, sites->names, sites->count);
}

typedef struct {
    ox_nearest nearest;
    const ox_vertex_list *sites;
} nearest_state;

static ox_status create(void *state, const ox_setup *setup) {
    nearest_state *self = state;
    self->sites = setup->settings;
    return ox_nearest_create(&self->nearest, setup->graph, self->sites->names, self->sites->count,
                             setup->strategy == OX_STRATEGY_AUTO);
}

static void destroy(void *state) {
    ox_nearest_free(&((nearest_state *)state)->nearest);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    ox_nearest *nearest = &((nearest_state *)state)->nearest;
    OX_TRY(ox_nearest_update(nearest, batch));
    *recomputed = nearest->paths.recomputed || nearest->roots.recomputed;
    return OX_OK;
}

// A single forest takes about as long to compute as to read. The engine compares its digest.
static ox_status restore(void *state, const ox_h5_reader *reader) {
    return after(state, NULL, &(bool){false});
}

static const ox_sssp *paths_of(const void *state) {
    return &((const nearest_state *)state)->nearest.paths;
}

static ox_status digest(void *state, uint64_t *hash) {
    *hash = 0;
    OX_TRY(ox_sssp_digest(paths_of(state), hash));
    return ox_sssp_digest(&((const nearest_state *)state)->nearest.roots, hash);
}

static ox_status describe(void *state, ox_text *summary) {
    const ox_graph *graph = paths_of(state)->graph;
    const size_t sites = ((const nearest_state *)state)->sites->count;
    for (uint32_t k = 0; k < graph->objectives; k++) {
        ox_text_add(summary, "%-10s%s %s site%s", k == 0 ? "Nearest" : "",
                    ox_from_or_to(graph->is_transpose), ox_show_count(sites).text,
                    sites > 1 ? "s" : "");
        OX_TRY(ox_sssp_describe(paths_of(state), k, summary));
    }
    return OX_OK;
}

enum { VERTEX, SITE, DISTANCE, PARENT, COLUMNS };

static const ox_column columns[COLUMNS + 1] = {
    {"vertex", OX_H5_NAME}, {"site", OX_H5_NAME}, {"distance", OX_H5_REAL}, {"parent", OX_H5_NAME}};

// All but the first have a row for each objective.
static const char *const datasets[COLUMNS] = {"nearest/vertex", "nearest/site", "nearest/distance",
                                              "nearest/parent"};

static ox_status check_selection(const char *holder, const ox_selection *selection,
                                 uint64_t objectives) {
    return selection->source != OX_NO_NAME
               ? OX_REFUSE("the table nearest is of all its sites together; leave out `source`")
               : ox_check_objective(holder, selection, objectives);
}

static ox_status check(const void *state, const ox_selection *selection) {
    return check_selection("the graph", selection, paths_of(state)->forest.objectives);
}

static void fill(const void *state, const ox_selection *selection, ox_records records) {
    const uint32_t objective = (uint32_t)selection->objective;
    ox_sssp_fill(paths_of(state), (ox_forest_columns){objective, 1, DISTANCE, PARENT, 0}, records);
    ox_nearest_fill_sites(&((const nearest_state *)state)->nearest, objective, SITE, records);
}

static void trace(const void *state, const ox_selection *selection, ox_name *names, uint32_t room) {
    ox_sssp_trace(paths_of(state), (uint32_t)selection->objective, names, room);
}

static ox_status open_forest(ox_table_reader *reader) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader->file, datasets[SITE], 2, &shape, NULL));
    for (size_t i = 0; i < COLUMNS; i++)
        OX_TRY(ox_h5_expect(reader->file, datasets[i],
                            i == VERTEX ? (ox_h5_shape){1, {shape.size[1]}} : shape));
    reader->rows = shape.size[1];
    return check_selection(reader->file->path, &reader->selection, shape.size[0]);
}

static ox_status read_forest(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    for (size_t i = 0; i < COLUMNS; i++) {
        run.row = i == VERTEX ? 0 : reader->selection.objective;
        OX_TRY(ox_h5_read(reader->file, datasets[i], columns[i].type, run, records, i));
    }
    return OX_OK;
}

// One objective's rows, on their way to a file.
typedef struct {
    const nearest_state *state;
    ox_selection selection;
    ox_h5 *file;
} writer;

static void fill_listed(void *context, ox_records records) {
    const writer *self = context;
    fill(self->state, &self->selection, records);
}

static ox_status write_part(void *context, const ox_listed *part) {
    const writer *self = context;
    const ox_h5_slab run = {self->selection.objective, part->first, part->count, part->words};
    for (size_t i = run.row == 0 ? VERTEX : SITE; i < COLUMNS; i++)
        OX_TRY(ox_h5_write(self->file, datasets[i], run, part->records, i));
    return OX_OK;
}

static ox_status write_forest(void *state, ox_h5 *file) {
    writer self = {.state = state, .file = file};
    const ox_vertex_list *sites = self.state->sites;
    ox_graph *graph = paths_of(state)->graph;
    uint64_t vertices = graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &vertices, 1, 0));
    OX_TRY(ox_h5_put(file, "nearest/sites", OX_H5_NAME, (ox_h5_shape){1, {sites->count}},
                     sites->names));
    for (size_t i = 0; i < COLUMNS; i++)
        OX_TRY(ox_h5_put(file, datasets[i], columns[i].type,
                         i == VERTEX ? (ox_h5_shape){1, {vertices}}
                                     : (ox_h5_shape){2, {graph->objectives, vertices}},
                         NULL));
    const ox_listing listing = {.words = COLUMNS,
                                .fill = fill_listed,
                                .fill_context = &self,
                                .sink = write_part,
                                .sink_context = &self};
    for (; self.selection.objective < graph->objectives; self.selection.objective++)
        OX_TRY(ox_graph_list(graph, &listing));
    return OX_OK;
}

static const ox_result results[] = {
    {.layout = {.name = "nearest",
                .group = "nearest",
                .absent = "nearest sites; 'oxbow run `nearest` V,V' computes them",
                .columns = columns,
                .keys = 1,
                .distance_column = DISTANCE,
                .parent_column = PARENT,
                .has_selection = true,
                .open = open_forest,
                .read = read_forest},
     .check = check,
     .fill = fill,
     .trace = trace},
    {.layout.name = NULL}};

const ox_analytic ox_nearest_analytic = {.name = "nearest",
                                         .options = options,
                                         .results = results,
                                         .settings_bytes = sizeof(ox_vertex_list),
                                         .state_bytes = sizeof(nearest_state),
                                         .may_reverse = true,
                                         .configure = configure,
                                         .release = release,
                                         .is_wanted = is_wanted,
                                         .add_needs = add_needs,
                                         .sign = sign,
                                         .create = create,
                                         .destroy = destroy,
                                         .after = after,
                                         .digest = digest,
                                         .describe = describe,
                                         .write = write_forest,
                                         .restore = restore};
