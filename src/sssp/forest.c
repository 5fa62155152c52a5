// An update follows Ramalingam and Reps (1996), in floods (kernels/flood.h):
//
//   1. Cut the subtrees under tree edges that are gone or heavier. Taking the best remaining
//      neighbour instead would count to infinity in a part that is cut off.
//   2. Each cut vertex pulls from its in-edges, the changed edges make their offers, and the
//      improvements spread. Only distances are relaxed, so one atomic minimum does it.
//   3. Each vertex whose distance changed, or that was offered a tie, finds its parent again.
//   4. Only if some vertex has no nearer parent, which takes a zero or absorbed weight: the same
//      three steps on depths, along the edges between vertices at equal distance.
//
// Across ranks each flood runs to a local fixpoint, owners then send the changed labels to the
// ranks that hold ghosts of them, and those flood on, until nobody has anything to send.
#include "sssp/forest.h"

#include "kernels/steps.h"

// A cut vertex is visited about three times and a recomputed one once, and the cutting is sunk
// cost.
enum { PATIENCE_DIVISOR = 4, LEAST_PATIENCE = 16 };

typedef struct {
    ox_graph *graph;
    ox_device *device;
    ox_forest *forest;
    ox_sssp_work work;
    uint64_t slots;
} pass;

ox_status ox_forest_fit(ox_graph *graph, ox_forest *forest) {
    ox_device *device = graph->device;
    const size_t slots = (size_t)graph->capacity * forest->objectives;
    if (slots >= UINT32_MAX)
        return OX_FAIL(
            "vertices times objectives on one rank must stay below 2^32; use more ranks");
    forest->distance = ox_device_grow(device, forest->distance, slots * sizeof(ox_label), 0xff);
    forest->parent = ox_device_grow(device, forest->parent, slots * sizeof(ox_index), 0xff);
    forest->marks = ox_device_grow(device, forest->marks, (slots + 3) / 4 * 4, 0);
    if (forest->depth != NULL)
        forest->depth = ox_device_grow(device, forest->depth, slots * sizeof(ox_label), 0);
    return ox_device_status(device);
}

void ox_forest_free(ox_device *device, ox_forest *forest) {
    ox_device_free(device, forest->distance);
    ox_device_free(device, forest->depth);
    ox_device_free(device, forest->parent);
    ox_device_free(device, forest->marks);
}

static ox_status begin(pass *self, ox_forester forester) {
    ox_graph *graph = forester.graph;
    ox_device *device = graph->device;
    OX_TRY(ox_forest_fit(graph, forester.forest));
    *self = (pass){.graph = graph, .device = device, .forest = forester.forest};
    self->slots = (uint64_t)graph->slice.directory.count * graph->objectives;
    ox_flood *flood = &self->work.flood;
    flood->slice = graph->slice;
    flood->forest = *forester.forest;
    flood->patience = UINT64_MAX;
    memcpy(flood->scale, forester.scale, sizeof flood->scale);
    flood->counters = ox_scratch_zeroed(device, sizeof *flood->counters);
    for (int i = 0; i < 2; i++) {
        flood->near[i] = OX_SCRATCH(device, ox_slot, self->slots);
        flood->far[i] = OX_SCRATCH(device, ox_slot, self->slots);
    }
    flood->dirty = OX_SCRATCH(device, ox_slot, self->slots);
    if (graph->slice.partition.ranks > 1)
        flood->outbox = OX_SCRATCH(device, ox_slot, self->slots);
    return ox_device_status(device);
}

static ox_items dirty_slots(const pass *self, uint64_t *tally) {
    const ox_flood *flood = &self->work.flood;
    return (ox_items){.count = self->slots,
                      .limit = flood->dirty != NULL ? &flood->counters->dirty : NULL,
                      .tally = tally};
}

// Sends the outbox to the ghosts and seeds the next flood with what arrives. Collective.
static ox_status exchange_labels(pass *self, ox_delivery *delivery) {
    ox_device *device = self->device;
    ox_sssp_work *work = &self->work;
    ox_flood_counters *counters = work->flood.counters;
    const uint32_t ranks = work->flood.slice.partition.ranks;
    uint64_t *counts = self->graph->network->send_counts;
    const ox_frame frame = ox_scratch_frame(device);

    // The counts, and after them the two counters that say whether to give up, come in one read.
    work->bulletins = NULL;
    work->cursors = ox_scratch_zeroed(device, (ranks + 1) * sizeof *counts);
    OX_LAUNCH(device, sssp_publish, work, .count = self->slots, .limit = &counters->outbox);
    OX_TRY(ox_device_status(device));
    uint32_t progress[2]; // dirty, gave_up
    ox_device_copy(device, work->cursors + ranks, &counters->dirty, sizeof progress);
    OX_TRY(ox_device_read(device, counts, work->cursors, (ranks + 1) * sizeof *counts));
    memcpy(progress, counts + ranks, sizeof progress);

    ox_records bulletins = {.words = sizeof(ox_bulletin) / sizeof(uint64_t)};
    for (uint32_t rank = 0; rank < ranks; rank++)
        bulletins.count += counts[rank];
    work->bulletins = OX_SCRATCH(device, ox_bulletin, bulletins.count);
    bulletins.data = (uint64_t *)work->bulletins;
    if (bulletins.count > 0) {
        ox_device_scan(device, work->cursors, ranks);
        OX_LAUNCH(device, sssp_publish, work, .count = self->slots, .limit = &counters->outbox);
        ox_device_fill(device, &counters->outbox, 0, sizeof counters->outbox);
    }
    const bool gives_up = progress[1] != 0 || progress[0] > work->flood.patience;
    OX_TRY(ox_exchange(self->graph->network, bulletins, gives_up, delivery));
    work->bulletins = (ox_bulletin *)delivery->records.data;
    OX_LAUNCH(device, sssp_receive, work, .count = delivery->records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Floods from the seeds until no rank changes, or one runs out of patience. Collective.
static ox_status spread(pass *self, bool *gave_up) {
    const ox_flood *flood = &self->work.flood;
    ox_device_flood(self->device, flood);
    if (flood->slice.partition.ranks == 1) {
        uint32_t stopped = 0;
        if (flood->patience != UINT64_MAX)
            OX_TRY(
                ox_device_read(self->device, &stopped, &flood->counters->gave_up, sizeof stopped));
        *gave_up = stopped != 0;
        return OX_OK;
    }
    for (;;) {
        ox_delivery delivery;
        OX_TRY(exchange_labels(self, &delivery));
        *gave_up = delivery.flagged;
        if (delivery.everywhere == 0 || delivery.flagged)
            return OX_OK;
        if (delivery.records.count > 0)
            ox_device_flood(self->device, flood);
    }
}

static ox_status spread_to_the_end(pass *self, bool cutting) {
    bool gave_up;
    self->work.flood.cutting = cutting;
    self->work.flood.patience = UINT64_MAX;
    return spread(self, &gave_up);
}

static ox_status settle_depths(pass *self) {
    ox_device *device = self->device;
    ox_sssp_work *work = &self->work;
    const size_t bytes =
        (size_t)self->graph->capacity * self->forest->objectives * sizeof(ox_label);
    work->flood.forest.depth = self->forest->depth =
        ox_device_grow(device, self->forest->depth, bytes, 0);
    work->flood.on_depth = true;
    // The dirty list grows only by slots that are not in it, and these steps visit none such.
    ox_launch_sssp_unanchor(device, work, dirty_slots(self, NULL));
    OX_TRY(spread_to_the_end(self, true));
    ox_launch_sssp_pull(device, work, dirty_slots(self, NULL));
    OX_TRY(spread_to_the_end(self, false));
    ox_launch_sssp_settle(device, work, dirty_slots(self, NULL));
    return OX_OK;
}

// Steps 3 and 4.
static ox_status settle_parents(pass *self) {
    uint64_t *tally = ox_scratch_tally(self->device), orphans;
    ox_launch_sssp_settle(self->device, &self->work, dirty_slots(self, tally));
    if (self->forest->depth != NULL)
        return settle_depths(self);
    OX_TRY(ox_device_read(self->device, &orphans, tally, sizeof orphans));
    OX_TRY(ox_world_combine(self->graph->network->world, &orphans, 1, 0));
    return orphans > 0 ? settle_depths(self) : OX_OK;
}

ox_status ox_forest_compute(ox_forester forester, bool *planted) {
    ox_device *device = forester.graph->device;
    ox_forest *forest = forester.forest;
    const ox_frame frame = ox_scratch_frame(device);
    pass self;
    OX_TRY(begin(&self, forester));
    self.work.flood.dirty = NULL;
    ox_device_fill(device, forest->distance, 0xff, self.slots * sizeof(ox_label));
    ox_device_fill(device, forest->marks, 0, self.slots);
    if (forest->depth != NULL)
        ox_device_fill(device, forest->depth, 0, self.slots * sizeof(ox_label));

    uint64_t *tally = ox_scratch_tally(device), trees = 0;
    OX_LAUNCH(device, sssp_plant, &self.work, .count = forest->objectives, .tally = tally);
    OX_TRY(spread_to_the_end(&self, false));
    OX_TRY(settle_parents(&self));
    if (planted != NULL) {
        OX_TRY(ox_device_read(device, &trees, tally, sizeof trees));
        *planted = trees > 0;
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_forest_update(ox_forester forester, const ox_batch *batch, bool impatient,
                           bool *gave_up) {
    ox_device *device = forester.graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    pass self;
    OX_TRY(begin(&self, forester));
    ox_sssp_work *work = &self.work;
    work->edits = batch->edits[OX_OUT];
    work->lines = batch->lines;
    const uint64_t edited = (uint64_t)batch->edit_counts[OX_OUT] * self.forest->objectives;

    work->flood.cutting = true;
    if (impatient)
        work->flood.patience = OX_MAX(self.slots / PATIENCE_DIVISOR, LEAST_PATIENCE);
    OX_LAUNCH(device, sssp_sever, work, .count = edited);
    OX_TRY(spread(&self, gave_up));
    if (!*gave_up) {
        ox_launch_sssp_pull(device, work, dirty_slots(&self, NULL));
        OX_LAUNCH(device, sssp_offer, work, .count = edited);
        OX_TRY(spread_to_the_end(&self, false));
        OX_TRY(settle_parents(&self));
        ox_launch_sssp_clean(device, work, dirty_slots(&self, NULL));
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}
