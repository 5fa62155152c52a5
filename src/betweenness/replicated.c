// Searches of a replica. Each rank takes an even share of the sources or changes in one launch,
// without a word to the others, and the ranks then all-reduce what they found.
#include "betweenness/searches.h"
#include "graph/shares.h"

// The groups that a share is cut into, for each block or CPU thread. More balance better, but each
// clears a workspace.
enum { GROUPS_A_TEAM = 32 };

// In scratch, but for a single rank's.
static ox_records share_of(const ox_searches *searches, ox_records all, uint32_t direction) {
    ox_device *device = searches->graph->device;
    if (searches->whole == searches->graph)
        return all;
    const ox_betweenness_weigh_work weigh = {searches->whole->local, all, direction,
                                             OX_SCRATCH(device, uint64_t, all.count)};
    OX_LAUNCH(device, betweenness_weigh, &weigh, .count = all.count);
    return ox_take_share(searches->graph, all, weigh.work, false);
}

// The items of a launch over a share: its groups, with what is left of the budget as workspace.
static ox_items groups_of(const ox_searches *searches, ox_records share) {
    const ox_device *device = searches->graph->device;
    const uint64_t taken = OX_MIN(ox_scratch_frame(device).bytes, searches->memory_budget - 1);
    const uint64_t groups = OX_MIN(share.count, (uint64_t)GROUPS_A_TEAM * device->teams);
    const uint64_t for_all_groups =
        groups * ox_block_bfs_words(searches->whole->local.id_map.count) * sizeof(uint32_t);
    return (ox_items){.count = groups,
                      .tally = searches->tally,
                      .workspace_bytes = OX_MIN(searches->memory_budget - taken, for_all_groups)};
}

ox_status ox_replicated_searches_mark_affected(const ox_searches *searches, ox_records changes,
                                               uint64_t *affected) {
    const ox_replica *replica = searches->replica;
    uint64_t *partial = ox_replica_accumulator(replica, affected, 1);
    const ox_records share = share_of(searches, changes, OX_IN);
    const ox_items groups = groups_of(searches, share);
    const ox_replicated_affected_work work = {.graph = searches->whole->local,
                                              .changes = share,
                                              .groups = groups.count,
                                              .affected = partial};
    ox_launch_replicated_affected(searches->graph->device, &work, groups);
    return ox_replica_reduce(replica, partial, affected, 1);
}

ox_status ox_replicated_searches_accumulate(const ox_searches *searches, ox_records sources,
                                            ox_totals totals) {
    const ox_replica *replica = searches->replica;
    ox_device *device = searches->graph->device;
    OX_TRY(ox_network_allgatherv(searches->graph->network, &sources, UINT64_MAX));
    uint64_t *partial = ox_replica_accumulator(replica, totals.words, OX_TOTAL_WORDS);
    const ox_records share = share_of(searches, sources, OX_OUT);
    const ox_items groups = groups_of(searches, share);
    const ox_replicated_brandes_work work = {.graph = searches->whole->local,
                                             .edges = searches->whole->owned_edges,
                                             .sources = share,
                                             .groups = groups.count,
                                             .totals = {partial, totals.sign}};
    ox_meter_aim(device->meter, OX_SEARCHING, 0, 1);
    if (searches->whole->local.first_thru != 0)
        ox_launch_replicated_brandes_zoned(device, &work, groups);
    else
        ox_launch_replicated_brandes(device, &work, groups);
    return ox_replica_reduce(replica, partial, totals.words, OX_TOTAL_WORDS);
}
