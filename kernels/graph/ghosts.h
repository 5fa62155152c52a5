// Kernels that keep account of a rank's ghosts.
#ifndef OX_KERNELS_GRAPH_GHOSTS_H
#define OX_KERNELS_GRAPH_GHOSTS_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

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

#endif
