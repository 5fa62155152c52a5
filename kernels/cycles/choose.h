// The kernels that choose the items of a count, and that estimate an update's work.
#ifndef OX_KERNELS_CYCLES_CHOOSE_H
#define OX_KERNELS_CYCLES_CHOOSE_H

#include "kernels/cycles/cycles.h"

typedef struct {
    ox_local_graph local;
    ox_ends *items;
    uint32_t longest;
    // From scratch.
    uint64_t *order;
    uint32_t *mutuals;
    ox_index first; // root
    // On several ranks.
    uint8_t
        *taint; // for each owned vertex: the hops from the nearest ghost to it, or 0 if too many
    uint32_t hop;
    ox_ends *remote; // the items that may need other ranks' rows
    uint32_t *remote_count;
    // In an update.
    const ox_net_update *net_updates; // of both sides
    uint32_t out_net_updates, operation;
    ox_offset *marked;      // for each net update: where its edge is, or OX_NO_EDGE
    uint32_t usual_length;  // of a row that an edge leads to, for those on other ranks
    uint32_t island_size;   // an edge between indices further apart is taken for a bridge
    uint64_t work_a_change; // apart from its two-hop paths
} ox_choice_work;

// Item: a vertex.
OX_ITEM void ox_cycles_order(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    work->order[i] = ox_order_of(&work->local, (ox_index)i, work->longest >= 4);
}

// Team item: a vertex.
OX_ITEM bool ox_cycles_gauge_mutuals(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_run out = ox_run_of(&work->local.adjacency[OX_OUT], (ox_index)i);
    const ox_run in = ox_run_of(&work->local.adjacency[OX_IN], (ox_index)i);
    if (ox_team_too_small(lane, out.length))
        return false;
    uint64_t mutuals = 0;
    OX_TEAM_FOR (j, out.length, lane)
        mutuals += ox_is_mutual(out, in, j);
    mutuals = ox_team_sum(lane, mutuals);
    if (ox_lane_index(lane) == 0)
        work->mutuals[i] = (uint32_t)mutuals;
    return true;
}

// Item: a vertex from `first`.
OX_ITEM void ox_cycles_choose_root(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_index vertex = work->first + (ox_index)i;
    const ox_index root = ox_is_owned(&work->local, vertex) ? vertex : OX_NO_INDEX;
    const ox_ends item = {root, root};
    work->items[i] = item;
}

// Team item: a vertex. If it is `hop` hops from a ghost, passes the taint on. Rows that reach the
// same vertex all write the same.
OX_ITEM bool ox_cycles_taint(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    if (work->hop == 0 ? ox_is_owned(local, (ox_index)i) : work->taint[i] != work->hop)
        return true;
    const ox_run row = ox_run_of(&local->adjacency[OX_OUT], (ox_index)i);
    if (ox_team_too_small(lane, row.length))
        return false;
    OX_TEAM_FOR (j, row.length, lane)
        if (work->taint[row.neighbours[j]] == 0 && ox_is_owned(local, row.neighbours[j]))
            work->taint[row.neighbours[j]] = (uint8_t)(work->hop + 1);
    return true;
}

// Whether the vertex, and all that its row on this side leads to, are sure to be owned.
OX_ITEM bool ox_cycles_is_inland(const ox_local_graph *local, uint32_t direction, ox_index vertex) {
    const ox_run row = ox_run_of(&local->adjacency[direction], vertex);
    return ox_is_owned(local, vertex) && (row.length == 0 || (row.neighbours[row.length - 1] &
                                                              ~OX_EDGE_MARK) < local->first_ghost);
}

// Item: a root, if there is a taint, or else a changed edge. Moves it to the remote items, unless
// the local graph holds all its cycles.
OX_ITEM void ox_cycles_set_apart(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends item = work->items[i], none = {OX_NO_INDEX, OX_NO_INDEX};
    if (item.start == OX_NO_INDEX)
        return;
    const bool is_local = work->taint != NULL
                              ? work->taint[item.start] == 0
                              : work->longest <= 4 &&
                                    ox_cycles_is_inland(&work->local, OX_OUT, item.start) &&
                                    ox_cycles_is_inland(&work->local, OX_IN, item.goal);
    lane->tally[0] += is_local;
    if (is_local)
        return;
    work->remote[ox_aggregated_add32(work->remote_count, 1)] = item;
    work->items[i] = none;
}

OX_ITEM uint64_t ox_cycles_row_length(const ox_choice_work *work, uint32_t direction,
                                      ox_index vertex) {
    return ox_is_owned(&work->local, vertex) ? work->local.adjacency[direction].rows[vertex].length
                                             : work->usual_length;
}

// The edges that ox_cycles_through will visit for a change, going by one of its two-hop rows. Other
// items are marking edges meanwhile.
OX_ITEM uint64_t ox_cycles_foresee(const ox_choice_work *work, ox_net_update net_update) {
    const ox_local_graph *local = &work->local;
    const uint64_t ahead = ox_cycles_row_length(work, OX_OUT, net_update.neighbour);
    const uint64_t behind = ox_cycles_row_length(work, OX_IN, net_update.row);
    const uint64_t near = OX_MIN(ahead, behind), far = OX_MAX(ahead, behind);
    if (near == 0 || work->longest < 4)
        return work->longest == 3 ? 4 * near : 0;
    const uint32_t direction =
        ahead <= behind && ox_is_owned(local, net_update.neighbour) ? OX_OUT : OX_IN;
    const ox_run row = ox_run_of(&local->adjacency[direction],
                                 direction == OX_OUT ? net_update.neighbour : net_update.row);
    const uint64_t place = (ox_hash(net_update.row, net_update.neighbour) >> 32) * row.length >> 32;
    const uint64_t next =
        ox_cycles_row_length(work, direction, ox_load32(&row.neighbours[place]) & ~OX_EDGE_MARK);
    return far + near * OX_MIN(next, 8 * far);
}

// Item: an net update of either side. Marks the edges of one operation, and from out-rows takes
// them as items. With tallies, it also estimates the whole update.
OX_ITEM void ox_cycles_mark(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net_update = work->net_updates[i];
    const ox_adjacency *adjacency =
        &work->local.adjacency[i < work->out_net_updates ? OX_OUT : OX_IN];
    const bool chosen = net_update.operation == work->operation;
    const ox_offset edge =
        chosen ? ox_row_find(adjacency, adjacency->rows[net_update.row], net_update.neighbour)
               : OX_NO_EDGE;
    work->marked[i] = edge;
    if (chosen)
        ox_store32(&adjacency->arena.neighbours[edge], net_update.neighbour | OX_EDGE_MARK);
    if (i >= work->out_net_updates)
        return;
    const bool ours =
        ox_is_owned(&work->local, net_update.row) && net_update.operation != OX_REWEIGHT;
    const ox_ends item = {ours && chosen ? net_update.neighbour : OX_NO_INDEX,
                          ours && chosen ? net_update.row : OX_NO_INDEX};
    work->items[i] = item;
    if (!ours || work->work_a_change == 0)
        return;
    lane->tally[OX_ESTIMATE_WORK] += work->work_a_change + ox_cycles_foresee(work, net_update);
    if (OX_MAX(net_update.row, net_update.neighbour) -
            OX_MIN(net_update.row, net_update.neighbour) >=
        work->island_size)
        lane->tally[OX_ESTIMATE_BRIDGES] += net_update.operation == OX_INSERT ? 1 : UINT64_MAX;
}

// Item: an net update of either side.
OX_ITEM void ox_cycles_unmark(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_adjacency *adjacency =
        &work->local.adjacency[i < work->out_net_updates ? OX_OUT : OX_IN];
    if (work->marked[i] != OX_NO_EDGE)
        adjacency->arena.neighbours[work->marked[i]] = work->net_updates[i].neighbour;
}

#endif
