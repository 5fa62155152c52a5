// Steps that sort a patch's fetched edges into the rows of one side.
#ifndef OX_KERNELS_STEPS_PATCH_BUILD_H
#define OX_KERNELS_STEPS_PATCH_BUILD_H

#include "kernels/backend.h"
#include "kernels/lane.h"

typedef struct {
    const uint64_t *edges; // one stretch of them: near << 33 | far << 1 | mark
    bool turned;           // it was fetched for the other side
    uint64_t edge_count;   // before that stretch, and in the end of all
    uint32_t index_bits;
    ox_pairs sorted;
    uint64_t *places; // a flag for each sorted edge, then the prefix sums
    ox_side built;
} ox_build_work;

// Item: an edge of a stretch. Its key is row, end and mark.
OX_ITEM void ox_patch_key(const ox_build_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t edge = work->edges[i], near = edge >> 33, far = (uint32_t)(edge >> 1);
    const uint64_t row = work->turned ? far : near, end = work->turned ? near : far;
    work->sorted.keys[work->edge_count + i] = (row << work->index_bits | end) << 1 | (edge & 1);
    work->sorted.values[work->edge_count + i] = 0;
}

// Item: a sorted edge. An edge may have come in both an out-row and an in-row.
OX_ITEM void ox_patch_distinguish(const ox_build_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = i == 0 || work->sorted.keys[i] != work->sorted.keys[i - 1];
}

// Item: a sorted edge.
OX_ITEM void ox_patch_build_end(const ox_build_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t key = work->sorted.keys[i];
    if (work->places[i + 1] != work->places[i])
        work->built.arena.ends[work->places[i]] =
            (ox_index)(key >> 1 & (((uint64_t)1 << work->index_bits) - 1)) |
            (key & 1 ? OX_EDGE_MARK : 0);
}

// Item: a vertex of the patch.
OX_ITEM void ox_patch_build_row(const ox_build_work *work, uint64_t vertex, ox_lane *lane) {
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
