// Shortest paths as an analytic: a forest for each source, and their results.
#include "sssp/sssp.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "sssp/restore.h"
#include "sssp/shortest.h"

enum {
    GAUGED_ROWS = 2048,
    EDGES_IN_A_WIDTH = 8, // the first window of a flood spans this many edges, over the degree
};

typedef struct {
    ox_graph *graph;
    const ox_sssp_settings *settings;
    ox_forester *foresters;
    bool *is_followed; // for each source
    double scale[OX_MAX_OBJECTIVES];
    uint64_t gauged_edges; // on this rank, when the scale was set
} sssp;

static const oxbow_option options[] = {
    {"sssp", "V[,V..]", "Keep shortest paths from these sources, for every objective",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES | OXBOW_HAS_SOURCES},
    {0}};

size_t ox_sssp_find_source(const ox_sssp_settings *settings, ox_name source) {
    size_t position = 0;
    while (position < settings->source_count && settings->sources[position] != source)
        position++;
    return position;
}

static ox_status configure(void *settings, const ox_configuration *given) {
    ox_sssp_settings *self = settings;
    OX_TRY(ox_options_names(given->options, "sssp", given->naming, &self->sources,
                            &self->source_count));
    for (size_t i = 0; i < self->source_count; i++) {
        if (ox_sssp_find_source(self, self->sources[i]) < i) {
            ox_set_message("source %s is listed twice",
                           ox_naming_show(given->naming, self->sources[i]).text);
            return ox_options_blame(given->options, "sssp");
        }
    }
    return OX_OK;
}

static void release(void *settings, void *basis) {
    free(((ox_sssp_settings *)settings)->sources);
}

static bool is_wanted(const void *settings) {
    return ((const ox_sssp_settings *)settings)->source_count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    const ox_sssp_settings *self = settings;
    needs->sources = self->sources;
    needs->source_count = self->source_count;
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const ox_sssp_settings *self = settings;
    if (!self->is_implied)
        ox_signature_add_names(signature, "sssp", naming, self->sources, self->source_count);
}

static ox_status create(void *state, const ox_setup *setup) {
    sssp *self = state;
    ox_graph *graph = setup->graph;
    *self = (sssp){.graph = graph, .settings = setup->settings};
    OX_NEW(self->foresters, self->settings->source_count);
    OX_NEW(self->is_followed, self->settings->source_count);
    for (size_t i = 0; i < self->settings->source_count; i++) {
        self->foresters[i] = (ox_forester){
            .graph = graph,
            .method = &ox_shortest_paths,
            .scale = self->scale,
            .impatient = setup->strategy == OX_STRATEGY_AUTO,
            .forest = {.objectives = graph->objectives, .source = self->settings->sources[i]}};
        OX_TRY(ox_forest_fit(&self->foresters[i]));
    }
    for (uint32_t k = 0; k < graph->objectives; k++)
        self->scale[k] = 1;
    return OX_OK;
}

static void destroy(void *state) {
    sssp *self = state;
    for (size_t i = 0; self->foresters != NULL && i < self->settings->source_count; i++)
        ox_forest_free(&self->foresters[i]);
    free(self->foresters);
    free(self->is_followed);
}

const ox_forester *ox_sssp_forester(void *state, size_t source, bool is_followed) {
    sssp *self = state;
    self->is_followed[source] |= is_followed;
    return &self->foresters[source];
}

const ox_sssp_settings *ox_sssp_settings_of(const void *state) {
    return ((const sssp *)state)->settings;
}

// Brings the objectives to a common scale by their geometric means, which a few huge weights do not
// upset. Only speed depends on it, so it is done again only when a local graph has doubled. Ranks
// must share it for their horizon to mean the same, and several do it only from scratch.
// Collective.
static ox_status gauge_weights(sssp *self, bool is_update) {
    ox_graph *graph = self->graph;
    ox_comm *comm = graph->network->comm;
    uint64_t is_due = graph->owned_edges > 2 * self->gauged_edges;
    if (is_update && comm->ranks > 1)
        return OX_OK;
    OX_TRY(ox_comm_allreduce(comm, &is_due, 0, 1));
    if (!is_due)
        return OX_OK;
    self->gauged_edges = graph->owned_edges;
    const ox_frame frame = ox_scratch_frame(graph->device);
    ox_report_work work = {.local = graph->local};
    for (; work.objective < graph->objectives; work.objective++) {
        uint64_t *tally = ox_scratch_tally(graph->device), sums[4];
        OX_LAUNCH(graph->device, sssp_gauge, &work,
                  .count = graph->owned_edges > 0 ? GAUGED_ROWS : 0, .tally = tally);
        OX_TRY(ox_device_read(graph->device, sums, tally, sizeof sums));
        OX_TRY(ox_comm_allreduce(comm, sums, OX_COUNT_OF(sums), 0));
        if (sums[2] == 0)
            continue;
        const double degree = (double)sums[1] / (double)sums[0];
        const double weight = ox_double_of(sums[3] / sums[2] << 44);
        self->scale[work.objective] = degree / (EDGES_IN_A_WIDTH * fmax(weight, 1e-290));
    }
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    sssp *self = state;
    OX_TRY(gauge_weights(self, batch != NULL));
    for (size_t i = 0; i < self->settings->source_count; i++) {
        ox_forester *forester = &self->foresters[i];
        const ox_frame frame = ox_scratch_frame(self->graph->device);
        OX_TRY(batch == NULL ? ox_forest_compute(forester)
                             : ox_forest_update(forester, batch, (ox_trail){0}));
        *recomputed |= forester->recomputed;
        if (!self->is_followed[i])
            ox_scratch_release(self->graph->device, frame);
    }
    return OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    const sssp *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->settings->source_count; i++)
        OX_TRY(ox_forest_digest(&self->foresters[i], hash));
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const sssp *self = state;
    for (size_t i = 0; i < self->settings->source_count; i++) {
        for (uint32_t k = 0; k < self->graph->objectives; k++) {
            ox_tree_survey survey;
            OX_TRY(ox_forest_measure(&self->foresters[i], k, &survey));
            ox_text_add(summary, "%-10sfrom %s", i + k == 0 ? "Paths" : "",
                        ox_naming_show(self->graph->naming, self->settings->sources[i]).text);
            if (self->graph->objectives > 1)
                ox_text_add(summary, ", %s",
                            ox_objective_shown(&self->graph->about_weights, k).text);
            ox_text_add(summary, ": %s of %s vertices reached, the farthest at %s\n",
                        ox_show_count(survey.reached).text, ox_show_count(survey.vertices).text,
                        ox_show_exact(survey.farthest).text);
        }
    }
    return OX_OK;
}

typedef struct {
    const sssp *self;
    size_t source;
    ox_h5 *file;
} listing;

// After the name, a record has each objective's distance and parent.
static void fill_trees(void *context, ox_records records) {
    const listing *list = context;
    ox_forest_fill(&list->self->foresters[list->source],
                   (ox_forest_columns){0, list->self->graph->objectives, 1, 2, 2}, records);
}

static ox_status write_part(void *context, const ox_listed *part) {
    const listing *list = context;
    const uint32_t objectives = list->self->graph->objectives;
    ox_h5_slab run = {0, part->first, part->count, part->words};
    if (list->source == 0)
        OX_TRY(ox_h5_write(list->file, "sssp/vertex", run, part->records, 0));
    for (uint32_t k = 0; k < objectives; k++) {
        run.row = list->source * objectives + k;
        OX_TRY(ox_h5_write(list->file, "sssp/distance", run, part->records, 1 + 2 * k));
        OX_TRY(ox_h5_write(list->file, "sssp/parent", run, part->records, 2 + 2 * k));
    }
    return OX_OK;
}

static ox_status write_trees(void *state, ox_h5 *file) {
    const sssp *self = state;
    const size_t sources = self->settings->source_count;
    uint64_t vertices = self->graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &vertices, 1, 0));
    const ox_h5_shape trees = {3, {sources, self->graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "sssp/source", OX_H5_NAME, (ox_h5_shape){1, {sources}},
                     self->settings->sources));
    OX_TRY(ox_h5_put(file, "sssp/vertex", OX_H5_NAME, (ox_h5_shape){1, {vertices}}, NULL));
    OX_TRY(ox_h5_put(file, "sssp/distance", OX_H5_REAL, trees, NULL));
    OX_TRY(ox_h5_put(file, "sssp/parent", OX_H5_NAME, trees, NULL));
    for (listing list = {self, 0, file}; list.source < sources; list.source++)
        OX_TRY(ox_graph_list(self->graph, &(ox_listing){.words = 1 + 2 * self->graph->objectives,
                                                        .fill = fill_trees,
                                                        .fill_context = &list,
                                                        .sink = write_part,
                                                        .sink_context = &list}));
    return OX_OK;
}

// A source's dataset of depths, which it has only if some edge adds nothing to a distance.
typedef struct {
    char path[OX_H5_PATH_BYTES];
    ox_forester as_distances;
    ox_h5 *file;
} depths;

static depths depths_of(const sssp *self, size_t source) {
    depths these = {.as_distances = self->foresters[source]};
    snprintf(these.path, sizeof these.path, "resume/depth/%zu", source);
    these.as_distances.forest.distance = these.as_distances.forest.depth;
    these.as_distances.forest.parent = NULL;
    return these;
}

static void fill_depths(void *context, ox_records records) {
    ox_forest_fill(&((const depths *)context)->as_distances,
                   (ox_forest_columns){0, records.words - 1, 1, 0, 1}, records);
}

static ox_status write_depths(void *context, const ox_listed *part) {
    const depths *these = context;
    ox_h5_slab run = {0, part->first, part->count, part->words};
    for (; 1 + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(these->file, these->path, run, part->records, 1 + run.row));
    return OX_OK;
}

static ox_status keep(void *state, ox_h5 *file) {
    const sssp *self = state;
    ox_h5_shape shape = {2, {self->graph->objectives, self->graph->owned_vertices}};
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &shape.size[1], 1, 0));
    for (size_t i = 0; i < self->settings->source_count; i++) {
        if (self->foresters[i].forest.depth == NULL)
            continue;
        depths these = depths_of(self, i);
        these.file = file;
        const ox_listing sweep = {.words = 1 + self->graph->objectives,
                                  .fill = fill_depths,
                                  .fill_context = &these,
                                  .sink = write_depths,
                                  .sink_context = &these};
        OX_TRY(ox_h5_put(file, these.path, OX_H5_REAL, shape, NULL));
        OX_TRY(ox_graph_list(self->graph, &sweep));
    }
    return OX_OK;
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    sssp *self = state;
    OX_TRY(gauge_weights(self, false));
    for (size_t i = 0; i < self->settings->source_count; i++) {
        const depths these = depths_of(self, i);
        const ox_stored_forest stored = {"sssp/vertex", "sssp/distance", "sssp/parent",
                                         i * self->graph->objectives,
                                         ox_h5_has(reader, these.path) ? these.path : NULL};
        OX_TRY(ox_forest_load(&self->foresters[i], reader, &stored));
    }
    return OX_OK;
}

enum { VERTEX, DISTANCE, PARENT }; // the columns of the table

static ox_status check_objective(const char *holder, const ox_selection *selection,
                                 uint64_t objectives) {
    return selection->objective < objectives
               ? OX_OK
               : OX_REFUSE("%s has no objective %" PRIu64 "; its objectives run from 0 to %" PRIu64,
                           holder, selection->objective, objectives - 1);
}

static size_t selected_source(const sssp *self, const ox_selection *selection) {
    return selection->source == OX_NO_NAME ? 0
                                           : ox_sssp_find_source(self->settings, selection->source);
}

ox_status ox_sssp_check(const void *state, const ox_selection *selection) {
    const sssp *self = state;
    if (selected_source(self, selection) == self->settings->source_count)
        return OX_REFUSE("there are no paths from %s",
                         ox_naming_show(selection->typed, selection->source).text);
    return check_objective("the graph", selection, self->graph->objectives);
}

static void fill(const void *state, const ox_selection *selection, ox_records records) {
    const sssp *self = state;
    ox_forest_fill(&self->foresters[selected_source(self, selection)],
                   (ox_forest_columns){(uint32_t)selection->objective, 1, DISTANCE, PARENT, 0},
                   records);
}

static void trace(const void *state, const ox_selection *selection, ox_name *names, uint32_t room) {
    const sssp *self = state;
    ox_forest_follow_parents(&self->foresters[selected_source(self, selection)],
                             (uint32_t)selection->objective, names, room);
}

ox_status ox_sssp_find_stored_source(ox_table_reader *reader, const char *dataset,
                                     const char *paths, uint64_t *position) {
    const ox_selection *selection = &reader->selection;
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader->file, dataset, 1, &shape, NULL));
    OX_RESERVE(reader->records, reader->capacity, shape.size[0] + 1);
    OX_TRY(ox_h5_read_all(reader->file, dataset, OX_H5_NAME, shape, reader->records));
    for (*position = 0; *position < shape.size[0]; ++*position) {
        const ox_name source = (ox_name)reader->records[*position];
        if (selection->source == OX_NO_NAME || selection->source == source)
            return OX_OK;
        ox_text_add(&reader->strings, "%s", *position > 0 ? ", " : "");
        ox_text_add_name(&reader->strings, &reader->naming.labels, source, ',');
    }
    return OX_REFUSE("%s has no %s from %s; its sources are %s", reader->file->path, paths,
                     ox_naming_show(selection->typed, selection->source).text,
                     ox_text_string(&reader->strings));
}

ox_status ox_sssp_open_tree(ox_table_reader *reader) {
    const ox_h5_reader *file = reader->file;
    ox_h5_shape shape;
    uint64_t source;
    OX_TRY(ox_h5_inspect(file, "sssp/distance", 3, &shape, NULL));
    OX_TRY(ox_h5_expect(file, "sssp/parent", shape));
    OX_TRY(ox_h5_expect(file, "sssp/source", (ox_h5_shape){1, {shape.size[0]}}));
    OX_TRY(ox_h5_expect(file, "sssp/vertex", (ox_h5_shape){1, {shape.size[2]}}));
    OX_TRY(ox_sssp_find_stored_source(reader, "sssp/source", "paths", &source));
    reader->rows = shape.size[2];
    reader->dataset_row = source * shape.size[1] + reader->selection.objective;
    return check_objective(file->path, &reader->selection, shape.size[1]);
}

static ox_status read_tree(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    OX_TRY(ox_h5_read(reader->file, "sssp/vertex", OX_H5_NAME, run, records, VERTEX));
    run.row = reader->dataset_row;
    OX_TRY(ox_h5_read(reader->file, "sssp/distance", OX_H5_REAL, run, records, DISTANCE));
    return ox_h5_read(reader->file, "sssp/parent", OX_H5_NAME, run, records, PARENT);
}

static const ox_column columns[] = {
    {"vertex", OX_H5_NAME}, {"distance", OX_H5_REAL}, {"parent", OX_H5_NAME}, {"", 0}};

static const ox_result results[] = {
    {.layout = {.name = "distances",
                .group = "sssp",
                .absent = "shortest paths; 'oxbow run `sssp` V' computes them",
                .columns = columns,
                .keys = 1,
                .distance_column = DISTANCE,
                .parent_column = PARENT,
                .open = ox_sssp_open_tree,
                .read = read_tree},
     .check = ox_sssp_check,
     .fill = fill,
     .trace = trace},
    {.layout.name = NULL}};

const ox_analytic ox_sssp_analytic = {.name = "sssp",
                                      .options = options,
                                      .results = results,
                                      .settings_bytes = sizeof(ox_sssp_settings),
                                      .state_bytes = sizeof(sssp),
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
                                      .write = write_trees,
                                      .keep = keep,
                                      .restore = restore};
