// Across ranks each flood runs to a local fixpoint, owners then send the changed labels to the
// ranks that hold ghosts of them, and those flood on, until nobody has anything to send.
#include "sssp/pass.h"

ox_status ox_pass_begin(ox_pass *pass, ox_graph *graph, ox_forest *forest, const double *scale) {
    ox_device *device = graph->device;
    *pass = (ox_pass){.graph = graph, .device = device, .forest = forest};
    pass->slots = (uint64_t)graph->slice.directory.count * forest->objectives;
    ox_flood *flood = &pass->work.flood;
    *flood = (ox_flood){.slice = graph->slice,
                        .forest = *forest,
                        .rule.measure = forest->measure,
                        .edges = graph->extent[OX_OUT].used,
                        .most_dirty = UINT32_MAX,
                        .patience = UINT64_MAX};
    memcpy(flood->scale, scale, forest->objectives * sizeof *scale);
    flood->counters = ox_scratch_zeroed(device, sizeof *flood->counters);
    for (int i = 0; i < 2; i++) {
        flood->near[i] = OX_SCRATCH(device, ox_slot, pass->slots);
        flood->far[i] = OX_SCRATCH(device, ox_slot, pass->slots);
    }
    if (graph->slice.partition.ranks > 1)
        flood->outbox = OX_SCRATCH(device, ox_slot, pass->slots);
    return ox_device_status(device);
}

ox_status ox_pass_count(ox_pass *pass) {
    return ox_device_read(pass->device, &pass->counted, pass->work.flood.counters,
                          sizeof pass->counted);
}

ox_items ox_pass_items(const ox_pass *pass, uint64_t count) {
    return (ox_items){.count = count, .tally = pass->work.flood.counters->tally};
}

ox_items ox_pass_dirty(const ox_pass *pass) {
    const ox_flood *flood = &pass->work.flood;
    ox_items items = ox_pass_items(pass, pass->slots);
    items.limit = flood->dirty != NULL ? &flood->counters->state.dirty : NULL;
    return items;
}

// Sends the outbox to the ghosts and seeds the next flood with what arrives. A rank with more than
// `most_dirty` dirty slots raises the delivery's flag. Collective.
static ox_status exchange_labels(ox_pass *pass, uint64_t most_dirty, ox_delivery *delivery) {
    ox_device *device = pass->device;
    ox_forest_work *work = &pass->work;
    ox_flood_state *state = &work->flood.counters->state;
    const uint32_t ranks = work->flood.slice.partition.ranks;
    uint64_t *counts = pass->graph->network->send_counts;
    const ox_frame frame = ox_scratch_frame(device);

    // The counts, and after them the number of dirty slots, come in one read.
    work->bulletins = NULL;
    work->cursors = ox_scratch_zeroed(device, (ranks + 1) * sizeof *counts);
    OX_LAUNCH(device, forest_publish, work, .count = pass->slots, .limit = &state->outbox);
    OX_TRY(ox_device_status(device));
    uint32_t dirty;
    ox_device_copy(device, work->cursors + ranks, &state->dirty, sizeof dirty);
    OX_TRY(ox_device_read(device, counts, work->cursors, (ranks + 1) * sizeof *counts));
    memcpy(&dirty, counts + ranks, sizeof dirty);

    ox_records bulletins = {.words = sizeof(ox_bulletin) / sizeof(uint64_t)};
    for (uint32_t rank = 0; rank < ranks; rank++)
        bulletins.count += counts[rank];
    work->bulletins = OX_SCRATCH(device, ox_bulletin, bulletins.count);
    bulletins.data = (uint64_t *)work->bulletins;
    if (bulletins.count > 0) {
        ox_device_scan(device, work->cursors, ranks);
        OX_LAUNCH(device, forest_publish, work, .count = pass->slots, .limit = &state->outbox);
        ox_device_fill(device, &state->outbox, 0, sizeof state->outbox);
    }
    OX_TRY(ox_exchange(pass->graph->network, bulletins, dirty > most_dirty, delivery));
    work->bulletins = (ox_bulletin *)delivery->records.data;
    OX_LAUNCH(device, forest_receive, work, .count = delivery->records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_pass_spread_unless(ox_pass *pass, uint64_t most_dirty, bool *gave_up) {
    const ox_flood *flood = &pass->work.flood;
    ox_device_flood(pass->device, flood);
    *gave_up = false;
    while (flood->slice.partition.ranks > 1) {
        ox_delivery delivery;
        OX_TRY(exchange_labels(pass, most_dirty, &delivery));
        *gave_up = delivery.flagged;
        if (delivery.everywhere == 0 || delivery.flagged)
            break;
        if (delivery.records.count > 0)
            ox_device_flood(pass->device, flood);
    }
    return OX_OK;
}

ox_status ox_pass_spread(ox_pass *pass, bool cutting) {
    bool gave_up;
    pass->work.flood.rule.cutting = cutting;
    return ox_pass_spread_unless(pass, UINT64_MAX, &gave_up);
}
