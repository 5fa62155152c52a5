// Kernels that put a subgraph's fetched rows in order, or join them into rows of both sides.
#ifndef OX_KERNELS_GRAPH_SUBGRAPH_BUILD_H
#define OX_KERNELS_GRAPH_SUBGRAPH_BUILD_H

#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_adjacency fetched; // the rows of all sides fill one arena, without gaps
    bool turned;          // these were fetched for the other side
    uint64_t edge_count;
    uint32_t index_bits;
    ox_pairs sorted;
    uint64_t *places; // a flag for each sorted edge, then the prefix sums
    ox_adjacency built;
} ox_build_work;

// Team item: a vertex of the subgraph.
OX_ITEM bool ox_subgraph_sort_row(const ox_build_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_row row = work->fetched.rows[vertex];
    if (ox_team_too_small(lane, 4 * (uint64_t)row.length))
        return false;
    ox_team_sort_row(lane, work->fetched.arena.neighbours + row.start, row.length,
                     work->index_bits);
    return true;
}

// Team item: a vertex of the subgraph. The key of each of its fetched edges is row, end and mark.
OX_ITEM bool ox_subgraph_key(const ox_build_work *work, uint64_t near, ox_lane *lane) {
    const ox_row fetched = work->fetched.rows[near];
    if (ox_team_too_small(lane, fetched.length))
        return false;
    OX_TEAM_FOR (i, fetched.length, lane) {
        const ox_offset edge = fetched.start + i;
        const ox_index marked = work->fetched.arena.neighbours[edge];
        const uint64_t far = marked & ~OX_EDGE_MARK;
        const uint64_t row = work->turned ? far : near, end = work->turned ? near : far;
        work->sorted.keys[edge] = (row << work->index_bits | end) << 1 | marked >> 31;
        work->sorted.values[edge] = 0;
    }
    return true;
}

// Item: a sorted edge. An edge may have come in both an out-row and an in-row.
OX_ITEM void ox_subgraph_distinguish(const ox_build_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = i == 0 || work->sorted.keys[i] != work->sorted.keys[i - 1];
}

// Item: a sorted edge.
OX_ITEM void ox_subgraph_build_end(const ox_build_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t key = work->sorted.keys[i];
    if (work->places[i + 1] != work->places[i])
        work->built.arena.neighbours[work->places[i]] =
            (ox_index)(key >> 1 & (((uint64_t)1 << work->index_bits) - 1)) |
            (key & 1 ? OX_EDGE_MARK : 0);
}

// Item: a vertex of the subgraph.
OX_ITEM void ox_subgraph_build_row(const ox_build_work *work, uint64_t vertex, ox_lane *lane) {
    const uint32_t shift = work->index_bits + 1;
    const uint64_t *keys = work->sorted.keys;
    const ox_offset start = work->places[ox_lower_bound(keys, work->edge_count, vertex << shift)];
    const uint32_t length =
        (uint32_t)(work->places[ox_lower_bound(keys, work->edge_count, (vertex + 1) << shift)] -
                   start);
    const ox_row row = {start, length, length};
    work->built.rows[vertex] = row;
}

#endif
