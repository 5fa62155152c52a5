// Shortest paths as an analytic: a forest for each source, and their results.
#include "sssp/sssp.h"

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
    const ox_request *request;
    ox_forester *foresters;
    double scale[OX_MAX_OBJECTIVES];
    uint64_t gauged_edges; // on this rank, when the scale was set
} sssp;

static bool wanted(const ox_request *request) {
    return request->source_count > 0;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request,
                        const void *basis) {
    sssp *self = state;
    *self = (sssp){.graph = graph, .request = request};
    OX_NEW(self->foresters, request->source_count);
    for (size_t i = 0; i < request->source_count; i++) {
        self->foresters[i] = (ox_forester){
            .graph = graph,
            .method = &ox_shortest_paths,
            .scale = self->scale,
            .impatient = request->strategy == OX_STRATEGY_AUTO,
            .forest = {.objectives = graph->objectives, .source = request->sources[i]}};
        OX_TRY(ox_forest_fit(&self->foresters[i]));
    }
    for (uint32_t k = 0; k < graph->objectives; k++)
        self->scale[k] = 1;
    return OX_OK;
}

static void destroy(void *state) {
    sssp *self = state;
    for (size_t i = 0; self->foresters != NULL && i < self->request->source_count; i++)
        ox_forest_free(&self->foresters[i]);
    free(self->foresters);
}

const ox_forester *ox_sssp_forester(const void *state, size_t source) {
    return &((const sssp *)state)->foresters[source];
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

static bool is_followed(const ox_request *request, size_t source) {
    return request->watches_all || (request->wants_mosp && source == request->mosp_source);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    sssp *self = state;
    OX_TRY(gauge_weights(self, batch != NULL));
    for (size_t i = 0; i < self->request->source_count; i++) {
        ox_forester *forester = &self->foresters[i];
        const ox_frame frame = ox_scratch_frame(self->graph->device);
        OX_TRY(batch == NULL ? ox_forest_compute(forester)
                             : ox_forest_update(forester, batch, (ox_trail){0}));
        *recomputed |= forester->recomputed;
        if (!is_followed(self->request, i))
            ox_scratch_release(self->graph->device, frame);
    }
    return OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    const sssp *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->request->source_count; i++)
        OX_TRY(ox_forest_digest(&self->foresters[i], hash));
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const sssp *self = state;
    for (size_t i = 0; i < self->request->source_count; i++) {
        for (uint32_t k = 0; k < self->graph->objectives; k++) {
            ox_tree_survey survey;
            OX_TRY(ox_forest_measure(&self->foresters[i], k, &survey));
            ox_text_add(summary, "%-10sfrom %s", i + k == 0 ? "Paths" : "",
                        ox_naming_show(self->graph->naming, self->request->sources[i]).text);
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

static void fill_records(void *context, const uint64_t *starts, ox_records records) {
    const listing *list = context;
    ox_forest_fill(&list->self->foresters[list->source], starts, records, 1);
}

ox_status ox_sssp_list(void *state, size_t source, ox_listing_sink *sink, void *context) {
    listing list = {state, source, NULL};
    const ox_listing sweep = {.words = 1 + 2 * list.self->graph->objectives,
                              .fill = fill_records,
                              .fill_context = &list,
                              .sink = sink,
                              .sink_context = context};
    return ox_graph_list(list.self->graph, &sweep);
}

static ox_status write_part(void *context, const ox_listed *part) {
    const listing *list = context;
    const uint32_t objectives = list->self->graph->objectives;
    ox_h5_run run = {0, part->first, part->count, part->words};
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
    const size_t sources = self->request->source_count;
    uint64_t vertices = self->graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &vertices, 1, 0));
    const ox_h5_shape trees = {3, {sources, self->graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "sssp/source", OX_H5_NAME, (ox_h5_shape){1, {sources}},
                     self->request->sources));
    OX_TRY(ox_h5_put(file, "sssp/vertex", OX_H5_NAME, (ox_h5_shape){1, {vertices}}, NULL));
    OX_TRY(ox_h5_put(file, "sssp/distance", OX_H5_REAL, trees, NULL));
    OX_TRY(ox_h5_put(file, "sssp/parent", OX_H5_NAME, trees, NULL));
    for (listing list = {self, 0, file}; list.source < sources; list.source++)
        OX_TRY(ox_sssp_list(state, list.source, write_part, &list));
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

static void fill_depths(void *context, const uint64_t *starts, ox_records records) {
    ox_forest_fill(&((const depths *)context)->as_distances, starts, records, 1);
}

static ox_status write_depths(void *context, const ox_listed *part) {
    const depths *these = context;
    ox_h5_run run = {0, part->first, part->count, part->words};
    for (; 1 + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(these->file, these->path, run, part->records, 1 + run.row));
    return OX_OK;
}

static ox_status keep(void *state, ox_h5 *file) {
    const sssp *self = state;
    ox_h5_shape shape = {2, {self->graph->objectives, self->graph->owned_vertices}};
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &shape.size[1], 1, 0));
    for (size_t i = 0; i < self->request->source_count; i++) {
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

static ox_status restore(void *state, const ox_h5_reader *reader, uint64_t batches) {
    sssp *self = state;
    OX_TRY(gauge_weights(self, false));
    for (size_t i = 0; i < self->request->source_count; i++) {
        const depths these = depths_of(self, i);
        const ox_stored_forest stored = {"sssp/vertex", "sssp/distance", "sssp/parent",
                                         i * self->graph->objectives,
                                         ox_h5_has(reader, these.path) ? these.path : NULL};
        OX_TRY(ox_forest_load(&self->foresters[i], reader, &stored));
    }
    return OX_OK;
}

const ox_analytic ox_sssp_analytic = {.name = "sssp",
                                      .state_bytes = sizeof(sssp),
                                      .wanted = wanted,
                                      .create = create,
                                      .destroy = destroy,
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_trees,
                                      .keep = keep,
                                      .restore = restore};
