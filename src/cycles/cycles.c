// Cycles as an analytic. An update takes away the cycles through the deleted edges, counted on the
// old graph, and adds those through the inserted edges, counted on the new one. Weights play no
// part. The ranks' partial histograms are all-reduced once.
#include "cycles/cycles.h"

#include "base/memory.h"
#include "cycles/census.h"
#include "kernels/steps.h"

// What `--strategy auto` weighs, in units of one two-hop path of a recount.
enum {
    EDGE_COST = 8,   // of a recount, for each edge
    SEARCH_COST = 4, // of an update, for each search in a row
    WALK_COST = 4,   // a changed edge's walk, over an average edge's share of a recount's
};

enum { LOST, GAINED, FINDS };

typedef struct {
    ox_census census;
    ox_graph *graph;
    ox_strategy strategy;
    ox_finds *finds;       // LOST and GAINED, on the device
    bool recounting;       // decided by `before`
    double wedges_an_edge; // at the last recount
    uint64_t counts[OX_MAX_CYCLE_LENGTH + 1];
    uint64_t *history; // lengths 2 and up, batch after batch
    size_t recorded, history_capacity;
} cycles;

const uint64_t *ox_cycles_counts(const void *state) {
    return ((const cycles *)state)->counts;
}

static bool wanted(const ox_request *request) {
    return request->longest_cycle > 0;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request,
                        const void *basis) {
    cycles *self = state;
    self->graph = graph;
    self->strategy = request->strategy;
    self->census = (ox_census){
        .graph = graph, .longest = request->longest_cycle, .memory_budget = request->memory_budget};
    self->finds = ox_device_grow(graph->device, NULL, FINDS * sizeof(ox_finds), 0);
    return ox_device_status(graph->device);
}

static void destroy(void *state) {
    cycles *self = state;
    ox_census_free(&self->census);
    ox_device_free(self->graph->device, self->finds);
    free(self->history);
}

// Sums the ranks' finds into the counts, and records them. The finds are left zero. Collective.
static ox_status conclude(cycles *self, uint64_t *wedges) {
    ox_device *device = self->graph->device;
    ox_finds finds[FINDS];
    OX_TRY(ox_network_sum(self->graph->network, (uint64_t *)self->finds, FINDS * OX_FINDS_WORDS));
    OX_TRY(ox_device_read(device, finds, self->finds, sizeof finds));
    ox_device_fill(device, self->finds, 0, sizeof finds);
    OX_TRY(ox_census_settle(self->counts, self->census.longest, &finds[LOST], &finds[GAINED]));
    *wedges = finds[GAINED].tally[OX_CYCLES_WEDGES];

    const size_t lengths = self->census.longest - 1;
    OX_RESERVE(self->history, self->history_capacity, (self->recorded + 1) * lengths);
    memcpy(self->history + self->recorded++ * lengths, self->counts + 2,
           lengths * sizeof(uint64_t));
    return OX_OK;
}

static ox_status compute(void *state) {
    cycles *self = state;
    ox_graph *graph = self->graph;
    const ox_index vertices = graph->slice.directory.count;
    const ox_frame frame = ox_scratch_frame(graph->device);
    ox_choice_work work = {.slice = graph->slice};
    work.items = OX_SCRATCH(graph->device, ox_ends, vertices);
    work.order = OX_SCRATCH(graph->device, uint64_t, vertices);
    OX_LAUNCH(graph->device, cycles_choose_root, &work, .count = vertices);
    OX_TRY(ox_census_take(&self->census, (ox_census_items){work.items, vertices, work.order},
                          &self->finds[GAINED]));
    ox_scratch_release(graph->device, frame);

    memset(self->counts, 0, sizeof self->counts);
    uint64_t wedges, edges = graph->owned_edges;
    OX_TRY(conclude(self, &wedges));
    OX_TRY(ox_world_combine(graph->network->world, &edges, 1, 0));
    self->wedges_an_edge = (double)wedges / (double)OX_MAX(edges, 1);
    return OX_OK;
}

// Counts the cycles through the batch's edges of one operation, which the graph must hold.
static ox_status count_through(cycles *self, const ox_batch *batch, ox_operation operation,
                               ox_finds *finds) {
    ox_device *device = self->graph->device;
    const uint32_t *counts = batch->edit_counts;
    const ox_frame frame = ox_scratch_frame(device);
    ox_ends *items = OX_SCRATCH(device, ox_ends, counts[OX_OUT]);
    ox_choice_work work[OX_SIDES];
    for (uint32_t side = 0; side < OX_SIDES; side++) {
        work[side] = (ox_choice_work){.slice = self->graph->slice,
                                      .edits = batch->edits[side],
                                      .side = side,
                                      .operation = operation,
                                      .items = items,
                                      .edges = OX_SCRATCH(device, ox_offset, counts[side])};
        OX_LAUNCH(device, cycles_choose_edge, &work[side], .count = counts[side]);
        OX_LAUNCH(device, cycles_toggle_mark, &work[side], .count = counts[side]);
    }
    OX_TRY(ox_census_take(&self->census, (ox_census_items){items, counts[OX_OUT], NULL}, finds));
    for (uint32_t side = 0; side < OX_SIDES; side++)
        OX_LAUNCH(device, cycles_toggle_mark, &work[side], .count = counts[side]);
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Every rank decides alike, from sums. Collective.
static ox_status weigh_recounting(cycles *self, const ox_batch *batch) {
    ox_graph *graph = self->graph;
    enum { SEARCHES, CHANGES, EDGES, SUMS };
    uint64_t sums[SUMS] = {0, batch->tally[OX_BATCH_INSERTED] + batch->tally[OX_BATCH_DELETED],
                           graph->owned_edges};
    const ox_choice_work work = {.slice = graph->slice,
                                 .edits = batch->edits[OX_OUT],
                                 .usual_length = (uint32_t)self->wedges_an_edge + 1};
    uint64_t *tally = ox_scratch_tally(graph->device);
    OX_LAUNCH(graph->device, cycles_estimate, &work, .count = batch->edit_counts[OX_OUT],
              .tally = tally);
    OX_TRY(ox_device_read(graph->device, &sums[SEARCHES], tally, sizeof(uint64_t)));
    OX_TRY(ox_world_combine(graph->network->world, sums, SUMS, 0));
    const uint32_t longest = self->census.longest;
    if (longest > OX_LONGEST_COUNTED)
        self->recounting = sums[CHANGES] * longest * WALK_COST > sums[EDGES];
    else
        self->recounting = (double)sums[longest == 4 ? SEARCHES : CHANGES] * SEARCH_COST *
                               (longest == 4 ? 1 : work.usual_length) >
                           (double)sums[EDGES] * (self->wedges_an_edge + EDGE_COST);
    return OX_OK;
}

static ox_status before(void *state, const ox_batch *batch) {
    cycles *self = state;
    if (self->strategy == OX_STRATEGY_AUTO)
        OX_TRY(weigh_recounting(self, batch));
    return self->recounting ? OX_OK : count_through(self, batch, OX_DELETE, &self->finds[LOST]);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    cycles *self = state;
    *recomputed = self->recounting;
    if (self->recounting)
        return compute(self);
    OX_TRY(count_through(self, batch, OX_INSERT, &self->finds[GAINED]));
    uint64_t wedges;
    return conclude(self, &wedges);
}

static ox_status digest(void *state, uint64_t *hash) {
    const cycles *self = state;
    *hash = 0;
    for (uint32_t length = 2; length <= self->census.longest; length++)
        *hash = ox_hash(*hash, self->counts[length]);
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const cycles *self = state;
    for (uint32_t length = 2; length <= self->census.longest; length++) {
        const uint64_t count = self->counts[length];
        ox_text_add(summary, "%-10slength %u: %s", length == 2 ? "Cycles" : "", length,
                    ox_show_count(count).text);
        if (self->graph->undirected && length > 2)
            ox_text_add(summary, " (%s undirected)", ox_show_count(count / 2).text);
        else if (self->graph->undirected)
            ox_text_add(summary, " (one for each undirected edge)");
        ox_text_add(summary, "\n");
    }
    return OX_OK;
}

static ox_status write_history(void *state, ox_h5 *file) {
    const cycles *self = state;
    const uint32_t count = self->census.longest - 1;
    uint64_t lengths[OX_MAX_CYCLE_LENGTH];
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = i + 2;
    OX_TRY(ox_h5_put(file, "cycles/length", OX_H5_COUNT, (ox_h5_shape){1, {count}}, lengths));
    return ox_h5_put(file, "cycles/count", OX_H5_COUNT, (ox_h5_shape){2, {self->recorded, count}},
                     self->history);
}

const ox_analytic ox_cycles_analytic = {.name = "cycles",
                                        .state_bytes = sizeof(cycles),
                                        .wanted = wanted,
                                        .create = create,
                                        .destroy = destroy,
                                        .compute = compute,
                                        .before = before,
                                        .after = after,
                                        .digest = digest,
                                        .describe = describe,
                                        .write = write_history};
