// Shortest paths as an analytic: a forest for each source, and their results.
#include "sssp/sssp.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "kernels/steps.h"
#include "sssp/forest.h"

enum {
    GAUGED_ROWS = 2048,
    EDGES_IN_A_WIDTH = 8, // the first advance of a flood spans this many edges, over the degree
};

typedef struct {
    ox_graph *graph;
    const ox_request *request;
    ox_forest *forests;
    double scale[OX_MAX_OBJECTIVES];
    uint64_t gauged_edges; // on this rank, when the scale was set
    bool sources_checked;
} sssp;

static bool wanted(const ox_request *request) {
    return request->source_count > 0;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request) {
    sssp *self = state;
    *self = (sssp){.graph = graph, .request = request};
    OX_NEW(self->forests, request->source_count);
    for (size_t i = 0; i < request->source_count; i++) {
        self->forests[i] =
            (ox_forest){.objectives = graph->objectives, .source = request->sources[i]};
        OX_TRY(ox_forest_fit(graph, &self->forests[i]));
    }
    for (uint32_t k = 0; k < graph->objectives; k++)
        self->scale[k] = 1;
    return OX_OK;
}

static void destroy(void *state) {
    sssp *self = state;
    for (size_t i = 0; self->forests != NULL && i < self->request->source_count; i++)
        ox_forest_free(self->graph->device, &self->forests[i]);
    free(self->forests);
}

// Brings the objectives to a common scale by their geometric means, which a few huge weights do not
// upset. Only speed depends on it, so it is done again only when the slice has doubled.
static ox_status gauge_weights(sssp *self) {
    ox_graph *graph = self->graph;
    if (graph->owned_edges <= 2 * self->gauged_edges)
        return OX_OK;
    self->gauged_edges = graph->owned_edges;
    const ox_frame frame = ox_scratch_frame(graph->device);
    ox_sssp_work work = {.flood.slice = graph->slice};
    for (; work.objective < graph->objectives; work.objective++) {
        uint64_t *tally = ox_scratch_tally(graph->device), sums[4];
        OX_LAUNCH(graph->device, sssp_gauge, &work, .count = GAUGED_ROWS, .tally = tally);
        OX_TRY(ox_device_read(graph->device, sums, tally, sizeof sums));
        if (sums[2] == 0)
            continue;
        const double degree = (double)sums[1] / (double)sums[0];
        const double weight = ox_double_of(sums[3] / sums[2] << 44);
        self->scale[work.objective] = degree / (EDGES_IN_A_WIDTH * fmax(weight, 1e-290));
    }
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_forester forester_of(sssp *self, size_t source) {
    return (ox_forester){self->graph, &self->forests[source], self->scale};
}

static ox_status compute(void *state) {
    sssp *self = state;
    OX_TRY(gauge_weights(self));
    for (size_t i = 0; i < self->request->source_count; i++) {
        bool planted = false;
        OX_TRY(ox_forest_compute(forester_of(self, i), self->sources_checked ? NULL : &planted));
        if (!self->sources_checked)
            OX_TRY(ox_graph_require_source(self->graph, self->forests[i].source, planted));
    }
    self->sources_checked = true;
    return OX_OK;
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    sssp *self = state;
    OX_TRY(gauge_weights(self));
    for (size_t i = 0; i < self->request->source_count; i++) {
        bool gave_up = false;
        OX_TRY(ox_forest_update(forester_of(self, i), batch,
                                self->request->strategy == OX_STRATEGY_AUTO, &gave_up));
        if (gave_up)
            OX_TRY(ox_forest_compute(forester_of(self, i), NULL));
        *recomputed |= gave_up;
    }
    return OX_OK;
}

static ox_sssp_work work_on(const sssp *self, size_t source) {
    return (ox_sssp_work){.flood.slice = self->graph->slice, .flood.forest = self->forests[source]};
}

enum { REACHED, DIGEST, VERTICES, SURVEY_SUMS, FARTHEST = SURVEY_SUMS, SURVEY_VALUES };

static ox_status survey(const sssp *self, size_t source, uint32_t objective, uint64_t *values) {
    ox_device *device = self->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    uint64_t *tally = ox_scratch_tally(device);
    OX_TRY(ox_device_status(device));
    ox_sssp_work work = work_on(self, source);
    work.objective = objective;
    work.farthest = tally + FARTHEST;
    OX_LAUNCH(device, sssp_survey, &work, .count = self->graph->slice.directory.count,
              .tally = tally);
    OX_TRY(ox_device_read(device, values, tally, SURVEY_VALUES * sizeof *values));
    ox_scratch_release(device, frame);
    values[VERTICES] = self->graph->owned_vertices;
    return ox_world_combine(self->graph->network->world, values, SURVEY_SUMS, 1);
}

static ox_status digest(void *state, uint64_t *hash) {
    const sssp *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->request->source_count; i++) {
        for (uint32_t k = 0; k < self->graph->objectives; k++) {
            uint64_t values[SURVEY_VALUES];
            OX_TRY(survey(self, i, k, values));
            *hash = ox_hash(*hash, values[DIGEST]);
        }
    }
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const sssp *self = state;
    for (size_t i = 0; i < self->request->source_count; i++) {
        for (uint32_t k = 0; k < self->graph->objectives; k++) {
            uint64_t values[SURVEY_VALUES];
            OX_TRY(survey(self, i, k, values));
            ox_text_add(summary, "%-10sfrom %" PRId64, i + k == 0 ? "Paths" : "",
                        self->forests[i].source);
            if (self->graph->objectives > 1)
                ox_text_add(summary, ", objective %u", k);
            ox_text_add(summary, ": %s of %s vertices reached, the farthest at %s\n",
                        ox_show_count(values[REACHED]).text, ox_show_count(values[VERTICES]).text,
                        ox_show_exact(ox_double_of(values[FARTHEST])).text);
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
    ox_sssp_work work = work_on(list->self, list->source);
    work.starts = starts;
    work.records = records;
    OX_LAUNCH(list->self->graph->device, sssp_list, &work,
              .count = work.flood.slice.directory.count);
}

ox_status ox_sssp_sweep(void *state, size_t source, ox_sweep_sink *sink, void *context) {
    listing list = {state, source, NULL};
    const ox_sweep sweep = {.words = 1 + 2 * list.self->graph->objectives,
                            .fill = fill_records,
                            .fill_context = &list,
                            .sink = sink,
                            .sink_context = context};
    return ox_graph_sweep(list.self->graph, &sweep);
}

static ox_status write_part(void *context, const ox_swept *part) {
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
    OX_TRY(ox_world_combine(self->graph->network->world, &vertices, 1, 0));
    const ox_h5_shape trees = {3, {sources, self->graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "sssp/source", OX_H5_NAME, (ox_h5_shape){1, {sources}},
                     self->request->sources));
    OX_TRY(ox_h5_put(file, "sssp/vertex", OX_H5_NAME, (ox_h5_shape){1, {vertices}}, NULL));
    OX_TRY(ox_h5_put(file, "sssp/distance", OX_H5_REAL, trees, NULL));
    OX_TRY(ox_h5_put(file, "sssp/parent", OX_H5_NAME, trees, NULL));
    for (listing list = {self, 0, file}; list.source < sources; list.source++)
        OX_TRY(ox_sssp_sweep(state, list.source, write_part, &list));
    return OX_OK;
}

const ox_analytic ox_sssp_analytic = {.name = "sssp",
                                      .state_bytes = sizeof(sssp),
                                      .wanted = wanted,
                                      .create = create,
                                      .destroy = destroy,
                                      .compute = compute,
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_trees};
