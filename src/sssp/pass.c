// Across ranks each flood runs up to the horizon (sssp/horizon.h), owners then send the changed
// labels to the ranks that hold ghosts of them, and those flood on, until nobody has anything to
// send. A round waits for the device once, and all the objectives share it.
#include "sssp/pass.h"

#include "sssp/horizon.h"

ox_status ox_pass_begin(ox_pass *pass, ox_graph *graph, ox_forest *forest, const double *scale) {
    ox_device *device = graph->device;
    *pass = (ox_pass){.graph = graph, .device = device, .forest = forest};
    pass->slots = (uint64_t)graph->local.id_map.count * forest->objectives;
    ox_near_far *flood = &pass->work.flood;
    *flood = (ox_near_far){
        .local = graph->local,
        .forest = *forest,
        .rule = {.measure = forest->measure, .has_no_zones = graph->local.first_thru == 0},
        .edges = graph->extent[OX_OUT].used,
        .most_dirty = UINT32_MAX,
        .timeout = UINT64_MAX,
        .horizon = INFINITY,
        .first_width = 1,
        .widest = INFINITY};
    flood->forest.zones = ox_zones_of(&graph->local);
    memcpy(flood->scale, scale, forest->objectives * sizeof *scale);
    flood->counters = ox_scratch_zeroed(device, sizeof *flood->counters);
    for (int i = 0; i < 2; i++) {
        flood->near[i] = OX_SCRATCH(device, ox_slot, pass->slots);
        flood->far[i] = OX_SCRATCH(device, ox_slot, pass->slots);
    }
    if (graph->local.partition.ranks > 1)
        flood->outbox = OX_SCRATCH(device, ox_slot, pass->slots);
    return ox_device_status(device);
}

static void note_counters(ox_pass *pass, const ox_flood_counters *counters) {
    pass->graph->work += counters->state.visited - pass->counted.state.visited;
    pass->counted = *counters;
}

ox_status ox_pass_count(ox_pass *pass) {
    ox_flood_counters counters;
    OX_TRY(ox_device_read(pass->device, &counters, pass->work.flood.counters, sizeof counters));
    note_counters(pass, &counters);
    return OX_OK;
}

ox_items ox_pass_items(const ox_pass *pass, uint64_t count) {
    return (ox_items){.count = count, .tally = pass->work.flood.counters->tally};
}

ox_items ox_pass_dirty(const ox_pass *pass) {
    const ox_near_far *flood = &pass->work.flood;
    ox_items items = ox_pass_items(pass, pass->slots);
    items.limit = flood->dirty != NULL ? &flood->counters->state.dirty : NULL;
    return items;
}

// What the one read of a round brings, after the count for each rank.
typedef struct {
    uint64_t tally[OX_TALLIES];
    uint64_t nearest;
    ox_flood_counters counters;
} outbox_report;

_Static_assert(sizeof(outbox_report) <= OX_SPARE_COUNTS * sizeof(uint64_t),
               "raise OX_SPARE_COUNTS");

// A full outbox is taken in order of slot. Then its reads are in order, and so are the receivers'.
static ox_items outbox_items(ox_pass *pass) {
    enum { FULL_DIVISOR = 32 };
    const ox_local_graph *local = &pass->work.flood.local;
    const uint64_t slots = local->ghosts_end < local->id_map.count
                               ? pass->slots
                               : (uint64_t)local->first_ghost * pass->forest->objectives;
    pass->work.in_order = pass->counted.state.outbox > slots / FULL_DIVISOR;
    return (ox_items){.count = slots};
}

// Counts the bulletins for each rank, into the network's send_counts.
static ox_status count_post(ox_pass *pass, outbox_report *report) {
    ox_device *device = pass->device;
    ox_forest_work *work = &pass->work;
    const uint32_t ranks = work->flood.local.partition.ranks;
    const size_t bytes = ranks * sizeof(uint64_t) + sizeof *report;
    uint64_t *counts = pass->graph->network->send_counts;
    work->bulletins = NULL;
    work->cursors = ox_scratch_zeroed(device, bytes);
    OX_TRY(ox_device_status(device));
    outbox_report *on_device = (outbox_report *)(work->cursors + ranks);
    work->nearest = &on_device->nearest;
    ox_items items = outbox_items(pass); // going by the last round
    items.limit = work->in_order ? NULL : &work->flood.counters->state.outbox;
    items.tally = on_device->tally;
    ox_launch_forest_count_post(device, work, items);
    ox_device_copy(device, &on_device->counters, work->flood.counters, sizeof report->counters);
    OX_TRY(ox_device_read(device, counts, work->cursors, bytes));
    memcpy(report, counts + ranks, sizeof *report);
    note_counters(pass, &report->counters);
    return OX_OK;
}

// Writes the bulletins that were counted, and moves the horizon on.
static ox_records publish(ox_pass *pass, const outbox_report *report) {
    ox_device *device = pass->device;
    ox_forest_work *work = &pass->work;
    ox_near_far *flood = &work->flood;
    const uint32_t ranks = flood->local.partition.ranks, listed = report->counters.state.outbox;
    ox_records bulletins = {.words = sizeof(ox_bulletin) / sizeof(uint64_t)};
    for (uint32_t rank = 0; rank < ranks; rank++)
        bulletins.count += pass->graph->network->send_counts[rank];
    work->bulletins = OX_SCRATCH(device, ox_bulletin, bulletins.count);
    bulletins.data = (uint64_t *)work->bulletins;
    if (listed > report->tally[OX_OUTBOX_WAITING]) {
        work->waiting = &flood->counters->state.outbox;
        ox_device_fill(device, work->waiting, 0, sizeof *work->waiting);
        ox_device_scan(device, work->cursors, ranks);
        const uint64_t slots = outbox_items(pass).count;
        OX_LAUNCH(device, forest_publish, work, .count = work->in_order ? slots : listed);
        ox_slot *emptied = flood->outbox;
        flood->outbox = flood->near[0];
        flood->near[0] = emptied;
    }
    flood->horizon = work->next_horizon;
    return bulletins;
}

// What a round has shown. All but the last are of all ranks.
typedef struct {
    ox_horizon_news horizon;
    uint64_t news, released; // cuts and offers so far, and slots that have left the outboxes
    bool has_too_many_dirty;
    bool has_seeds;
} round_report;

// Sends the outbox, up to work.next_horizon, and seeds the next flood with what arrives; if
// `needs_news`, only if there is some. Collective.
static ox_status exchange_labels(ox_pass *pass, uint64_t most_dirty, bool needs_news,
                                 round_report *round) {
    enum { EDGES, WAITING, NEWS, RELEASED };
    enum { NEAREST, IS_OVER };
    ox_device *device = pass->device;
    const ox_flood_state *state = &pass->counted.state;
    const ox_frame frame = ox_scratch_frame(device);
    const uint64_t visited = state->visited;
    outbox_report report;
    OX_TRY(count_post(pass, &report));
    const uint64_t released = state->outbox - report.tally[OX_OUTBOX_WAITING];
    const bool resumes = released > 0 && pass->work.next_horizon > pass->work.flood.horizon;
    ox_piggyback piggyback = {{OX_MAX(report.tally[OX_OUTBOX_EDGES], state->visited - visited),
                               report.tally[OX_OUTBOX_WAITING],
                               pass->counted.tally[OX_FOREST_OFFERS] + state->dirty, released},
                              {report.nearest, state->dirty > most_dirty}};
    ox_delivery delivery;
    OX_TRY(ox_exchange_with(pass->graph->network, publish(pass, &report), &piggyback, &delivery));
    *round = (round_report){
        {piggyback.sums[EDGES], piggyback.sums[WAITING], ox_double_of(~piggyback.maxima[NEAREST])},
        piggyback.sums[NEWS],
        piggyback.sums[RELEASED],
        piggyback.maxima[IS_OVER] != 0,
        resumes || delivery.records.count > 0};
    pass->work.bulletins = (ox_bulletin *)delivery.records.data;
    OX_LAUNCH(device, forest_receive, &pass->work, .count = delivery.records.count);
    if (!needs_news || round->news > 0)
        OX_LAUNCH(device, forest_take_up, &pass->work, .count = delivery.records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_pass_share_news(ox_pass *pass, uint64_t *news, bool *anything_sent) {
    round_report round;
    pass->work.flood.rule.cutting = true;
    pass->work.next_horizon = INFINITY;
    OX_TRY(exchange_labels(pass, UINT64_MAX, true, &round));
    pass->work.is_introduced = true;
    *news = round.news;
    *anything_sent = round.released > 0;
    return OX_OK;
}

ox_status ox_pass_spread_unless(ox_pass *pass, uint64_t most_dirty, bool *gave_up) {
    ox_near_far *flood = &pass->work.flood;
    ox_horizon horizon = ox_horizon_start(pass->graph, pass->forest->objectives, pass->is_wide);
    flood->horizon = horizon.at;
    ox_horizon_set_widths(&horizon, flood);
    ox_device_near_far(pass->device, flood);
    *gave_up = false;
    while (flood->local.partition.ranks > 1) {
        round_report round;
        pass->work.next_horizon = horizon.at;
        OX_TRY(exchange_labels(pass, most_dirty, false, &round));
        *gave_up = round.has_too_many_dirty;
        if (*gave_up || round.released + round.horizon.waiting == 0)
            break;
        ox_horizon_set_widths(&horizon, flood);
        if (round.has_seeds)
            ox_device_near_far(pass->device, flood);
        ox_horizon_advance(&horizon, round.horizon);
    }
    return OX_OK;
}

ox_status ox_pass_spread(ox_pass *pass, bool cutting) {
    bool gave_up;
    pass->work.flood.rule.cutting = cutting;
    return ox_pass_spread_unless(pass, UINT64_MAX, &gave_up);
}

void ox_device_near_far(ox_device *device, const ox_near_far *flood) {
    if (device->status != OX_OK)
        return;
    ox_device_fill(device, flood->counters->rounds, 0, sizeof flood->counters->rounds);
    const ox_frame frame = ox_scratch_frame(device);
    ox_device_note(device, device->backend->near_far(device, flood));
    ox_scratch_release(device, frame);
}
