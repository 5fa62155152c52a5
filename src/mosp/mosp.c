// The DynaMOSP heuristic (IPDPS 2025): the shortest-path tree of the graph that holds the edges of
// a source's trees, an edge being lighter the more trees hold it.
//
// Two forests follow the source's: the combined tree, and the real costs along it. Each is updated
// from the trail of the one before, as that one is from the batch.
#include "mosp/mosp.h"

#include <inttypes.h>

#include "kernels/mosp/kernels.h"
#include "sssp/restore.h"
#include "sssp/sssp.h"

enum { EDGES_IN_A_WIDTH = 4 }; // the first window of a flood spans this many of the heaviest

typedef struct {
    const ox_forester *trees;
    ox_forester combined, costs;
    uint64_t preferences[OX_MAX_OBJECTIVES];
    double scale[OX_MAX_OBJECTIVES];
} mosp;

static void introduce(ox_pass *pass) {
    if (pass->graph->local.partition.ranks > 1)
        OX_LAUNCH(pass->device, mosp_introduce, &pass->work, .count = pass->edited);
}

static void sever_combined(ox_pass *pass) {
    introduce(pass);
    ox_launch_combined_sever(pass->device, &pass->work,
                             ox_pass_items(pass, pass->work.cause.count));
}

static void mend_combined(ox_pass *pass) {
    ox_launch_combined_pull(pass->device, &pass->work, ox_pass_dirty(pass));
    OX_LAUNCH(pass->device, combined_offer, &pass->work, .count = pass->work.cause.count);
}

static ox_status settle_combined(ox_pass *pass) {
    ox_launch_combined_settle(pass->device, &pass->work, ox_pass_dirty(pass));
    return OX_OK;
}

static void sever_costs(ox_pass *pass) {
    introduce(pass);
    OX_LAUNCH(pass->device, costs_sever, &pass->work,
              .count = pass->work.cause.count * pass->forest->objectives);
    OX_LAUNCH(pass->device, costs_reweigh, &pass->work, .count = pass->edited);
}

static void mend_costs(ox_pass *pass) {
    ox_launch_costs_pull(pass->device, &pass->work, ox_pass_dirty(pass));
}

static const ox_method combining = {sever_combined, mend_combined, settle_combined};
static const ox_method costing = {sever_costs, mend_costs, NULL};

ox_status ox_mosp_scale(const uint64_t *preferences, size_t count, uint64_t *scale) {
    *scale = 1;
    for (size_t k = 0; k < count; k++) {
        const uint64_t step = *scale;
        while (*scale % preferences[k] != 0 && *scale <= OX_MOST_PREFERENCE)
            *scale += step;
        if (*scale > OX_MOST_PREFERENCE)
            return OX_REFUSE("their least common multiple must be at most %d", OX_MOST_PREFERENCE);
    }
    return OX_OK;
}

static bool wanted(const ox_request *request) {
    return request->wants_mosp;
}

static ox_status weigh_trees(mosp *self, const ox_request *request, ox_guide *guide) {
    const uint32_t trees = self->trees->forest.objectives;
    if (request->preference_count != 0 && request->preference_count != trees)
        return OX_REFUSE("`preferences` needs one number for each objective: the graph has %u, and "
                         "it gives %zu",
                         trees, request->preference_count);
    for (uint32_t k = 0; k < trees; k++)
        self->preferences[k] = request->preference_count != 0 ? request->preferences[k] : 1;
    uint64_t scale;
    OX_TRY(ox_mosp_scale(self->preferences, trees, &scale));
    *guide = (ox_guide){.trees = trees, .full = (uint32_t)scale * (trees + 1)};
    for (uint32_t k = 0; k < trees; k++)
        guide->discount[k] = (uint32_t)(scale / self->preferences[k]);
    self->scale[0] = 1.0 / (EDGES_IN_A_WIDTH * (double)guide->full);
    return OX_OK;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request,
                        const void *basis) {
    mosp *self = state;
    self->trees = ox_sssp_forester(basis, request->mosp_source);
    const ox_forester either = {.graph = graph,
                                .scale = self->scale,
                                .impatient = self->trees->impatient,
                                .forest.source = self->trees->forest.source};
    self->combined = self->costs = either;
    self->combined.method = &combining;
    self->combined.forest.measure = OX_COMBINED;
    self->combined.forest.objectives = 1;
    self->costs.method = &costing;
    self->costs.forest.measure = OX_COSTS;
    self->costs.forest.objectives = graph->objectives;
    self->costs.forest.guide.trees = 1;
    OX_TRY(weigh_trees(self, request, &self->combined.forest.guide));
    OX_TRY(ox_forest_fit(&self->combined));
    return ox_forest_fit(&self->costs);
}

static void destroy(void *state) {
    mosp *self = state;
    ox_forest_free(&self->combined);
    ox_forest_free(&self->costs);
}

// A guide that was worth computing afresh has changed too much to be worth following.
static ox_status follow(ox_forester *forester, const ox_forester *guide, const ox_batch *batch) {
    forester->forest.guide.parent = guide->forest.parent;
    return batch == NULL || guide->recomputed ? ox_forest_compute(forester)
                                              : ox_forest_update(forester, batch, guide->trail);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    mosp *self = state;
    ox_device *device = self->combined.graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    OX_TRY(follow(&self->combined, self->trees, batch));
    OX_TRY(follow(&self->costs, &self->combined, batch));
    ox_scratch_release(device, frame);
    *recomputed = self->costs.recomputed;
    return OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    const mosp *self = state;
    *hash = 0;
    OX_TRY(ox_forest_digest(&self->combined, hash));
    return ox_forest_digest(&self->costs, hash);
}

static ox_status describe(void *state, ox_text *summary) {
    const mosp *self = state;
    const uint32_t objectives = self->costs.forest.objectives;
    ox_text_add(summary, "MOSP      from %s, preferences ",
                ox_naming_show(self->costs.graph->naming, self->costs.forest.source).text);
    for (uint32_t k = 0; k < objectives; k++)
        ox_text_add(summary, "%s%" PRIu64, k > 0 ? "," : "", self->preferences[k]);
    for (uint32_t k = 0; k < objectives; k++) {
        ox_tree_survey survey;
        OX_TRY(ox_forest_measure(&self->costs, k, &survey));
        ox_text_add(summary, "%s %s", k > 0 ? "," : ": the paths cost at most",
                    ox_show_exact(survey.farthest).text);
    }
    ox_text_add(summary, "\n");
    return OX_OK;
}

enum { NAME, DISTANCE, PARENT, COSTS }; // the words of a record

static void fill_records(void *context, const uint64_t *starts, ox_records records) {
    const mosp *self = context;
    ox_forest_fill(&self->combined, starts, records, DISTANCE);
    ox_forest_fill(&self->costs, starts, records, COSTS);
}

ox_status ox_mosp_list(void *state, ox_listing_sink *sink, void *context) {
    const mosp *self = state;
    const ox_listing sweep = {.words = COSTS + self->costs.forest.objectives,
                              .fill = fill_records,
                              .fill_context = state,
                              .sink = sink,
                              .sink_context = context};
    return ox_graph_list(self->costs.graph, &sweep);
}

static ox_status write_part(void *file, const ox_listed *part) {
    ox_h5_run run = {0, part->first, part->count, part->words};
    OX_TRY(ox_h5_write(file, "mosp/vertex", run, part->records, NAME));
    OX_TRY(ox_h5_write(file, "mosp/distance", run, part->records, DISTANCE));
    OX_TRY(ox_h5_write(file, "mosp/parent", run, part->records, PARENT));
    for (; COSTS + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(file, "mosp/cost", run, part->records, COSTS + run.row));
    return OX_OK;
}

static ox_status write_paths(void *state, ox_h5 *file) {
    const mosp *self = state;
    const ox_graph *graph = self->costs.graph;
    uint64_t vertices = graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &vertices, 1, 0));
    const ox_h5_shape column = {1, {vertices}}, costs = {2, {graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "mosp/source", OX_H5_NAME, (ox_h5_shape){1, {1}},
                     &self->costs.forest.source));
    OX_TRY(ox_h5_put(file, "mosp/preference", OX_H5_COUNT, (ox_h5_shape){1, {graph->objectives}},
                     self->preferences));
    OX_TRY(ox_h5_put(file, "mosp/vertex", OX_H5_NAME, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/distance", OX_H5_REAL, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/parent", OX_H5_NAME, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/cost", OX_H5_REAL, costs, NULL));
    return ox_mosp_list(state, write_part, file);
}

static ox_status restore(void *state, const ox_h5_reader *reader, uint64_t batches) {
    static const ox_stored_forest combined = {"mosp/vertex", "mosp/distance", "mosp/parent", 0,
                                              NULL};
    static const ox_stored_forest costs = {"mosp/vertex", "mosp/cost", NULL, 0, NULL};
    mosp *self = state;
    self->combined.forest.guide.parent = self->trees->forest.parent;
    OX_TRY(ox_forest_load(&self->combined, reader, &combined));
    self->costs.forest.guide.parent = self->combined.forest.parent;
    return ox_forest_load(&self->costs, reader, &costs);
}

const ox_analytic ox_mosp_analytic = {.name = "mosp",
                                      .state_bytes = sizeof(mosp),
                                      .basis = &ox_sssp_analytic,
                                      .wanted = wanted,
                                      .create = create,
                                      .destroy = destroy,
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_paths,
                                      .restore = restore};
