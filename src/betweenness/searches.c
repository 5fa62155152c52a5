#include "betweenness/searches.h"

enum { GROUPS_A_TEAM = 32 }; // of tasks: balance against clearing a workspace for each

ox_status ox_searches_open(ox_searches *searches) {
    ox_graph *graph = searches->replica.graph = searches->graph;
    uint64_t sizes[2] = {graph->owned_vertices, graph->owned_edges};
    OX_TRY(ox_comm_allreduce(graph->network->comm, sizes, 2, 0));
    searches->edges = sizes[1];
    const uint64_t for_one_search =
        ox_whole_words(sizes[0]) * sizeof(uint32_t) + sizes[0] * OX_TOTAL_WORDS * sizeof(uint64_t);
    const uint64_t spare =
        searches->memory_budget - OX_MIN(for_one_search, searches->memory_budget);
    searches->is_whole =
        graph->local.partition.ranks == 1 || ox_replica_bytes(sizes[0], sizes[1]) <= spare;
    searches->tally = ox_scratch_tally(graph->device);
    if (!searches->is_whole)
        ox_replica_free(&searches->replica);
    return searches->is_whole ? ox_replica_make(&searches->replica) : OX_OK;
}

// Takes this rank's share of the tasks.
static ox_items share_out(const ox_searches *searches, ox_records tasks, ox_whole_work *work) {
    const ox_graph *graph = searches->graph;
    const uint64_t rank = graph->local.rank, ranks = graph->local.partition.ranks;
    const uint64_t first = ox_share_start(tasks.count, rank, ranks),
                   count = ox_share_start(tasks.count, rank + 1, ranks) - first;
    const ox_id_map *id_map = &searches->replica.id_map;
    const uint64_t resident = id_map->count * sizeof(ox_name) + id_map->mask * sizeof(ox_index);
    const uint64_t taken =
        OX_MIN(ox_scratch_frame(graph->device).bytes + resident, searches->memory_budget - 1);
    work->local = searches->replica.local;
    work->edges = searches->edges;
    work->tasks = (ox_records){count > 0 ? ox_record(&tasks, first) : NULL, count, tasks.words};
    work->groups = OX_MIN(count, (uint64_t)GROUPS_A_TEAM * graph->device->teams);
    const uint64_t for_groups =
        work->groups * ox_whole_words(work->local.id_map.count) * sizeof(uint32_t);
    return (ox_items){.count = work->groups,
                      .tally = searches->tally,
                      .workspace_bytes = OX_MIN(searches->memory_budget - taken, for_groups)};
}

// Collective.
static ox_status take_stock(const ox_searches *searches) {
    ox_graph *graph = searches->graph;
    uint64_t tally[OX_TALLIES];
    OX_TRY(ox_device_read(graph->device, tally, searches->tally, sizeof tally));
    ox_device_fill(graph->device, searches->tally, 0, sizeof tally);
    graph->work += tally[OX_SEARCH_WORK];
    OX_TRY(ox_comm_allreduce(graph->network->comm, &tally[OX_SEARCH_OVERFLOWS], 1, 0));
    return tally[OX_SEARCH_OVERFLOWS] == 0
               ? OX_OK
               : OX_FAIL("two vertices have more than 2^%d shortest paths between them, which is "
                         "the limit for betweenness",
                         OX_VAST_MOST_EXPONENT);
}

ox_status ox_searches_affect(ox_searches *searches, ox_records changes, uint64_t *affected) {
    ox_device *device = searches->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    OX_TRY(ox_network_allgatherv(searches->graph->network, &changes));
    if (searches->is_whole) {
        ox_whole_work work = {.affected = ox_replica_accumulator(&searches->replica, affected, 1)};
        const ox_items items = share_out(searches, changes, &work);
        ox_launch_whole_affect(device, &work, items);
        OX_TRY(ox_replica_reduce(&searches->replica, work.affected, affected, 1));
    } else {
        OX_TRY(ox_sliced_affect_all(searches, changes, affected));
    }
    ox_scratch_release(device, frame);
    return take_stock(searches);
}

ox_status ox_searches_add(ox_searches *searches, ox_records sources, ox_totals totals) {
    ox_device *device = searches->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    if (searches->is_whole) {
        OX_TRY(ox_network_allgatherv(searches->graph->network, &sources));
        ox_whole_work work = {
            .totals = {ox_replica_accumulator(&searches->replica, totals.words, OX_TOTAL_WORDS),
                       totals.sign}};
        ox_meter_aim(device->meter, "searching for betweenness", 0, 1);
        const ox_items items = share_out(searches, sources, &work);
        (work.local.first_thru != 0 ? ox_launch_whole_brandes_zoned
                                    : ox_launch_whole_brandes)(device, &work, items);
        OX_TRY(
            ox_replica_reduce(&searches->replica, work.totals.words, totals.words, OX_TOTAL_WORDS));
    } else {
        OX_TRY(ox_sliced_add_all(searches, sources, totals));
    }
    ox_scratch_release(device, frame);
    OX_TRY(take_stock(searches));
    ox_meter_stop(device->meter);
    return OX_OK;
}
