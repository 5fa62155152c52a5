// A rank counts in its local graph the items whose cycles cannot leave it, which on a single rank
// are all. For the others it fetches the rows that a wave of them can need, and runs the same steps
// there.
#include "cycles/census.h"

#include "cycles/waves.h"
#include "kernels/cycles/kernels.h"

enum {
    ITEM_BYTES = 40,       // of scratch for each item in hand, with the lists of its launches
    LEAST_ITEMS = 1 << 16, // in hand on a single rank, whatever the budget
    LARGEST_ISLAND = 1024, // the work grows with the cube of it
    // With fewer edges, a GPU loses more to the survey's launches than it can gain.
    ISLAND_EDGES = 1 << 21,
};

// The items in hand, and their stretch of the census.
typedef struct {
    ox_cycles_work work;
    uint64_t count;
    double from, to;
    ox_finds *finds;
    uint8_t *taint; // on several ranks, from scratch: as in ox_choice_work
    bool is_in_subgraph;
} hand;

void ox_census_free(ox_census *census) {
    ox_subgraph_free(census->graph->device, &census->subgraph);
}

uint32_t ox_census_largest_island(const ox_census *census) {
    const uint32_t words = ox_device_sizes(census->graph->device).words[OX_BLOCK];
    uint32_t size = LARGEST_ISLAND;
    while (size > 4 && ox_island_words(size) > words)
        size -= size > 32 ? 32 : 4;
    return size;
}

static bool is_alone(const ox_census *census) {
    return census->graph->local.partition.ranks == 1;
}

// Only the step for the longest cycles moves the meter, since it takes the most time. Any launch
// moves it until it ends, so one that might be long must end first.
static void aim_meter(const ox_census *census, const hand *items, bool is_longest) {
    ox_device *device = census->graph->device;
    if (is_longest && (census->longest > 4 || items->from > 0))
        ox_device_note(device, ox_device_wait(device));
    ox_meter_aim(device->meter, "counting cycles", items->from,
                 is_longest ? items->to : items->from);
}

static void count(const ox_census *census, const hand *items) {
    ox_device *device = census->graph->device;
    const ox_cycles_work *work = &items->work;
    const uint64_t tables = OX_MAX(
        census->memory_budget / 8 * (is_alone(census) ? 8 - OX_ITEMS_EIGHTHS : OX_TABLES_EIGHTHS),
        1);
    const uint64_t vertices = work->scene.vertices,
                   fast_words = ox_device_sizes(device).words[OX_BLOCK];
    const bool are_roots = work->scene.order != NULL;
    ox_items launch = {.count = items->count, .tally = items->finds->tally};
    if (are_roots && !items->is_in_subgraph)
        launch.work_hints = work->scene.adjacency[OX_OUT].rows + work->scene.first;
    aim_meter(census, items, work->longest <= 4);
    if (!are_roots) {
        ox_launch_cycles_through(device, work, launch);
    } else if (work->longest < 4) {
        ox_launch_cycles_triangles(device, work, launch);
    } else {
        launch.workspace_bytes = vertices > fast_words ? tables : 0;
        ox_launch_cycles_squares(device, work, launch);
    }
    if (work->longest <= 4)
        return;
    aim_meter(census, items, true);
    launch.workspace_bytes = 2 * vertices >= fast_words ? tables : 0;
    launch.parts_repeat_work = true;
    if (are_roots && work->longest == 5) {
        ox_launch_cycles_pentagons(device, work, launch);
    } else {
        launch.work_hints = NULL; // its warps should meet the large balls one at a time
        launch.tally = items->finds->walked + OX_WALK_TALLIES_FROM;
        ox_launch_cycles_walk(device, work, launch);
    }
}

// Collective.
static ox_status count_in_waves(ox_census *census, const hand *items, bool are_roots) {
    const ox_scene *local = &items->work.scene;
    ox_waves waves = {.census = census,
                      .items = local->items,
                      .count = items->count,
                      .are_roots = are_roots,
                      .mutuals = local->mutuals};
    for (;;) {
        ox_wave wave;
        bool more;
        OX_TRY(ox_waves_next(&waves, &wave, &more));
        if (!more)
            return OX_OK;
        hand some = *items;
        some.is_in_subgraph = true;
        some.work.scene = wave.scene;
        some.work.second_hops_only = wave.is_later;
        some.count = wave.count;
        some.from = items->from + wave.from * (items->to - items->from);
        some.to = items->from + wave.to * (items->to - items->from);
        if (some.count > 0)
            count(census, &some);
    }
}

// Collective.
static ox_status count_across_ranks(ox_census *census, const hand *items, bool are_roots) {
    ox_device *device = census->graph->device;
    uint64_t *tally = ox_scratch_tally(device), counted[2] = {0, 0}; // local items, and remote
    OX_TRY(ox_device_status(device));
    const ox_choice_work work = {.local = census->graph->local,
                                 .items = (ox_ends *)items->work.scene.items,
                                 .longest = census->longest,
                                 .taint = items->taint,
                                 .remote = OX_SCRATCH(device, ox_ends, items->count),
                                 .remote_count = (uint32_t *)(tally + 1)};
    OX_LAUNCH(device, cycles_set_apart, &work, .count = items->count, .tally = tally);
    OX_TRY(ox_device_read(device, counted, tally, sizeof counted));
    hand local = *items, remote = *items;
    local.to = remote.from = items->from + (items->to - items->from) * (double)counted[0] /
                                               (double)OX_MAX(counted[0] + counted[1], 1);
    remote.work.scene.items = work.remote;
    remote.count = counted[1];
    if (counted[0] > 0)
        count(census, &local);
    return count_in_waves(census, &remote, are_roots);
}

// Counts the islands among the roots in hand, and takes their roots out.
static void count_islands(const ox_census *census, const hand *items, ox_ends *roots) {
    ox_device *device = census->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    ox_island_work work = {.local = census->graph->local,
                           .first = items->work.scene.first,
                           .end = items->work.scene.first + (ox_index)items->count,
                           .largest = ox_census_largest_island(census),
                           .longest = census->longest,
                           .roots = roots};
    work.islands = OX_SCRATCH(device, ox_ends, items->count / 2);
    work.island_count = ox_scratch_zeroed(device, sizeof(uint32_t));
    aim_meter(census, items, false);
    OX_LAUNCH(device, cycles_survey, &work, .count = items->count, .tally = items->finds->sizing);
    OX_LAUNCH(device, cycles_island, &work, .count = items->count / 2, .limit = work.island_count,
              .tally = items->finds->tally);
    ox_scratch_release(device, frame);
}

// Lists the roots in hand, unless they are simply all the vertices from the first on.
static void choose_roots(const ox_census *census, hand *items) {
    ox_graph *graph = census->graph;
    const bool seeks_islands = census->longest <= 4 && (graph->owned_edges >= ISLAND_EDGES ||
                                                        graph->device->backend->is_host ||
                                                        graph->device->tuning->small_teams);
    if (!seeks_islands && is_alone(census))
        return;
    const ox_choice_work work = {.local = graph->local,
                                 .items = OX_SCRATCH(graph->device, ox_ends, items->count),
                                 .first = items->work.scene.first};
    OX_LAUNCH(graph->device, cycles_choose_root, &work, .count = items->count);
    items->work.scene.items = work.items;
    if (seeks_islands)
        count_islands(census, items, work.items);
}

// Takes all the items, as many at a time as the budget has lists for. Collective.
static ox_status take(ox_census *census, const hand *all, bool are_roots) {
    ox_device *device = census->graph->device;
    const uint64_t allowed = census->memory_budget / 8 * OX_ITEMS_EIGHTHS / ITEM_BYTES;
    const uint64_t most =
        OX_MIN(OX_MAX(allowed, is_alone(census) ? LEAST_ITEMS : 1), OX_MOST_BALANCED_ITEMS);
    uint64_t hands = (all->count + most - 1) / most;
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_comm_allreduce(census->graph->network->comm, &hands, 0, 1));
    for (uint64_t i = 0; i < hands; i++) {
        const ox_frame frame = ox_scratch_frame(device);
        const uint64_t first = ox_share_start(all->count, i, hands);
        hand items = *all;
        items.count = ox_share_start(all->count, i + 1, hands) - first;
        items.from = (double)i / (double)hands;
        items.to = (double)(i + 1) / (double)hands;
        items.work.scene.first = (ox_index)first;
        if (are_roots)
            choose_roots(census, &items);
        else
            items.work.scene.items += first;
        if (is_alone(census))
            count(census, &items);
        else
            OX_TRY(count_across_ranks(census, &items, are_roots));
        ox_scratch_release(device, frame);
    }
    return OX_OK;
}

static hand all_of(const ox_census *census, uint64_t count, ox_finds *finds) {
    const ox_local_graph *local = &census->graph->local;
    const ox_scene scene = {.adjacency = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                            .own = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                            .names = local->id_map.names,
                            .vertices = local->id_map.count};
    return (hand){.work = {.scene = scene, .longest = census->longest, .walked = finds->walked},
                  .count = count,
                  .finds = finds};
}

ox_status ox_census_of_roots(ox_census *census, ox_finds *finds) {
    ox_device *device = census->graph->device;
    const ox_index vertices = census->graph->local.id_map.count;
    const ox_frame frame = ox_scratch_frame(device);
    ox_choice_work work = {.local = census->graph->local, .longest = census->longest};
    work.order = OX_SCRATCH(device, uint64_t, vertices);
    OX_LAUNCH(device, cycles_order, &work, .count = vertices);
    // A cycle through a ghost reaches each of its vertices in fewer hops than it has.
    if (!is_alone(census)) {
        work.taint = ox_scratch_zeroed(device, vertices);
        for (; work.hop + 1 < census->longest; work.hop++)
            OX_LAUNCH(device, cycles_taint, &work, .count = vertices);
    }
    if (census->longest == 5) {
        work.mutuals = OX_SCRATCH(device, uint32_t, vertices);
        OX_LAUNCH(device, cycles_gauge_mutuals, &work, .count = vertices);
    }
    hand all = all_of(census, vertices, finds);
    all.taint = work.taint;
    all.work.scene.order = work.order;
    all.work.scene.mutuals = work.mutuals;
    OX_TRY(take(census, &all, true));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_census_of_changes(ox_census *census, const ox_census_changes *changes,
                               ox_finds *finds) {
    hand all = all_of(census, changes->count, finds);
    all.work.scene.items = changes->items;
    all.work.estimate = changes->estimate;
    all.work.wager = changes->wager;
    return take(census, &all, false);
}
