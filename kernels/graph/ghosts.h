// Kernels that count the edges of a rank's ghosts, and drop the ghosts and mirror ranks that a
// batch has left without any.
#ifndef OX_KERNELS_GRAPH_GHOSTS_H
#define OX_KERNELS_GRAPH_GHOSTS_H

#include "kernels/graph/batch.h"

// Team item: an owned vertex of a graph that has just been loaded, whose rows end in their ghosts.
// Adds its out-edges to their `in_edges`.
OX_ITEM bool ox_ghosts_count_in_edges(const ox_local_graph *local, uint64_t vertex, ox_lane *lane) {
    const ox_run row = ox_run_of(&local->adjacency[OX_OUT], (ox_index)vertex);
    const uint32_t owned = ox_neighbour_position(row.neighbours, row.length, local->first_ghost);
    if (ox_team_too_small(lane, row.length - owned))
        return false;
    OX_TEAM_FOR (i, row.length - owned, lane)
        ox_atomic_add32(&local->ghosts[row.neighbours[owned + i]].in_edges, 1);
    return true;
}

// For the two kernels that find a row's mirror ranks anew, once the batch is in the rows.
typedef struct {
    ox_local_graph local;             // `mirror_ranks` is written
    const ox_net_update *net_updates; // of the out-rows
    uint64_t *old_ranks; // by net update: the first kernel writes them, and the second reads them
} ox_mirror_ranks_work;

// Item: a net update. If it deleted an edge to a ghost, it takes its row's mirror ranks away. They
// included that ghost's owner, so exactly one item of such a row gets any.
OX_ITEM void ox_mirror_ranks_clear(const ox_mirror_ranks_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net = work->net_updates[i];
    uint64_t *ranks = &work->local.mirror_ranks[net.row];
    const bool clears = net.operation == OX_DELETE && !ox_is_owned(&work->local, net.neighbour) &&
                        ox_load64(ranks) != 0;
    work->old_ranks[i] = clears ? ox_atomic_swap64(ranks, 0) : 0;
}

// Team item: a net update. If it took its row's mirror ranks, it gives back those that still have
// an edge. A lane goes from the row's end down to `first_ghost`, or until it has seen them all.
OX_ITEM bool ox_mirror_ranks_restore(const ox_mirror_ranks_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const uint64_t old_ranks = work->old_ranks[i];
    if (old_ranks == 0)
        return true;
    const ox_index vertex = work->net_updates[i].row;
    const ox_run row = ox_run_of(&local->adjacency[OX_OUT], vertex);
    if (ox_team_too_small(lane, row.length))
        return false;
    uint64_t ranks = 0;
    OX_TEAM_FOR (j, row.length, lane) {
        const ox_index neighbour = ox_unmarked(&row.neighbours[row.length - 1 - j]);
        if (neighbour < local->first_ghost || ranks == old_ranks)
            break;
        if (!ox_is_owned(local, neighbour))
            ranks |= ox_mirror_bit(local, neighbour);
    }
    if ((ranks & ~ox_load64(&local->mirror_ranks[vertex])) != 0)
        ox_atomic_or64(&local->mirror_ranks[vertex], ranks);
    return true;
}

typedef struct {
    ox_local_graph local;   // names are written
    ox_edge_keys keys;      // of a batch that is in the rows
    ox_free_list free_list; // added to
} ox_ghosts_free_work;

// Item: a key. Frees its edge's ghost, if that has no edge. The keys cover more than the net
// updates do: an edge that came and went within the batch may have created a ghost. Of the items
// that find the same ghost, the one that takes its name lists it.
OX_ITEM void ox_ghosts_free(const ox_ghosts_free_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const uint64_t key = work->keys.pairs.keys[i];
    if (key == ox_no_edge_key(&work->keys))
        return;
    const ox_index source = ox_key_source(&work->keys, key);
    const ox_index end = ox_is_owned(local, source) ? ox_key_target(&work->keys, key) : source;
    if (ox_is_owned(local, end) || local->ghosts[end].in_edges > 0 ||
        local->adjacency[OX_OUT].rows[end].length > 0)
        return;
    const uint64_t freed = (uint64_t)OX_FREE_NAME;
    if (ox_atomic_swap64((uint64_t *)&local->id_map.names[end], freed) != freed)
        work->free_list.indices[ox_aggregated_add64(work->free_list.count, 1)] = end;
}

#endif
