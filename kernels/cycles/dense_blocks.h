// Cycles of lengths 2 to 4 in *dense blocks*: short ranges of vertices that no edge leaves or
// enters, and so blocks on the diagonal of the adjacency matrix.
//
// A collection of small graphs is made of them. A team copies one into two bit matrices, of
// out-rows and in-rows, and takes each pair of a top vertex r and a lower w. The wedges between the
// two are then the set bits of two rows' intersection, 32 at a time.
#ifndef OX_KERNELS_CYCLES_DENSE_BLOCKS_H
#define OX_KERNELS_CYCLES_DENSE_BLOCKS_H

#include "kernels/cycles/query.h"

enum {
    OX_DENSE_GROWTHS = 8,    // a range that still grows after so many looks is too sparse to gain
    OX_DENSE_EDGE_COST = 16, // what an edge costs the other kernels, in wedges
};

// The tallies of ox_cycles_find_dense, over all the dense blocks.
enum {
    OX_DENSE_VERTICES,
    OX_DENSE_EDGES,
    OX_DENSE_WEDGES,
    OX_DENSE_WORK, // as ox_dense_cost gives it
    OX_DENSE_COUNT,
};

// Of a row of a matrix; odd, so that a column lies in all the banks of a GPU's shared memory.
OX_INLINE uint32_t ox_dense_row_words(uint32_t size) {
    return (size + 31) / 32 | 1;
}

OX_INLINE uint32_t ox_dense_words(uint32_t size) {
    return 2 * size * ox_dense_row_words(size);
}

// The work of counting in one of this size, in wedges.
OX_ITEM uint64_t ox_dense_cost(uint64_t size) {
    return size * size * (size / 32 + 3) / 4;
}

// The vertex's highest neighbour, or itself; OX_NO_INDEX if it has one below `first` or is a ghost.
OX_ITEM ox_index ox_dense_reach(const ox_local_graph *local, ox_index first, ox_index vertex) {
    ox_index last = ox_is_owned(local, vertex) ? vertex : OX_NO_INDEX;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS && last != OX_NO_INDEX; direction++) {
        const ox_run row = ox_run_of(&local->adjacency[direction], vertex);
        if (row.length > 0)
            last = row.neighbours[0] < first ? OX_NO_INDEX
                                             : OX_MAX(last, row.neighbours[row.length - 1]);
    }
    return last;
}

typedef struct {
    ox_local_graph local;
    ox_index first, end; // the vertices to search
    uint32_t largest;    // dense block
    ox_ends *roots;      // in and out: those vertices. A dense block's are taken out, but its first
    ox_ends *ranges;     // out: each dense block's first vertex and its last
    uint32_t *range_count; // out, from 0
} ox_cycles_find_dense_work;

// Team item: a vertex from `first`. Lists the shortest closed range that begins there, if it is
// dense enough. Two such ranges are apart, or one lies inside the other and loses its first root.
OX_ITEM bool ox_cycles_find_dense(const ox_cycles_find_dense_work *work, uint64_t i,
                                  ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_index first = work->first + (ox_index)i,
                   end = OX_MIN(first + work->largest, work->end);
    ox_index last = ox_dense_reach(local, first, first), seen = first;
    if (last == first || last >= end)
        return true;
    if (lane->tier == OX_THREAD)
        return false;
    uint64_t edges = 0, wedges = 0;
    for (uint32_t growth = 0; seen <= last; growth++) {
        ox_index reach = last;
        OX_TEAM_FOR (j, last + 1 - seen, lane) {
            const ox_index its = ox_dense_reach(local, first, seen + j);
            const uint64_t out = local->adjacency[OX_OUT].rows[seen + j].length;
            reach = OX_MAX(reach, its);
            edges += out;
            wedges += out * local->adjacency[OX_IN].rows[seen + j].length;
        }
        seen = last + 1;
        last = ox_team_max32(lane, reach);
        if (last >= end || growth == OX_DENSE_GROWTHS)
            return true;
    }
    const uint32_t size = last + 1 - first;
    if (ox_dense_cost(size) > ox_team_sum(lane, wedges + OX_DENSE_EDGE_COST * edges))
        return true;
    OX_TEAM_FOR (j, size - 1, lane)
        ox_store32(&work->roots[i + 1 + j].start, OX_NO_INDEX);
    lane->tally[OX_DENSE_EDGES] += edges;
    lane->tally[OX_DENSE_WEDGES] += wedges;
    if (ox_lane_index(lane) == 0) {
        const ox_ends range = {first, last};
        work->ranges[ox_atomic_add32(work->range_count, 1)] = range;
        lane->tally[OX_DENSE_VERTICES] += size;
        lane->tally[OX_DENSE_WORK] += ox_dense_cost(size);
        lane->tally[OX_DENSE_COUNT]++;
    }
    return true;
}

typedef struct {
    uint32_t size, row_words;
    uint32_t *out, *in;
} ox_dense_block;

OX_ITEM ox_dense_block ox_dense_copy(const ox_local_graph *local, ox_index first, uint32_t size,
                                     const ox_lane *lane) {
    const uint32_t row_words = ox_dense_row_words(size);
    const ox_dense_block matrices = {size, row_words, lane->shared,
                                     lane->shared + ox_dense_words(size) / 2};
    OX_TEAM_FOR (i, ox_dense_words(size), lane)
        lane->shared[i] = 0;
    ox_team_sync(lane);
    OX_TEAM_ROUNDS (i, size, lane) {
        OX_SHARE_RUNS(
            ox_run_of(&local->adjacency[OX_OUT], i < size ? first + i : OX_NO_INDEX), lane, end,
            source, {
                const uint32_t from = source - first;
                const uint32_t to = end - first;
                ox_team_or32(lane, &matrices.out[from * row_words + to / 32], 1U << to % 32);
                ox_team_or32(lane, &matrices.in[to * row_words + from / 32], 1U << from % 32);
            });
    }
    ox_team_sync(lane);
    return matrices;
}

// Tallies the cycles whose top is r, and whose vertex two hops after r, or whose other, is w.
OX_ITEM void ox_dense_pair(const ox_dense_block *matrices, uint32_t r, uint32_t w, uint32_t longest,
                           ox_lane *lane) {
    const uint32_t top = r * matrices->row_words, other = w * matrices->row_words;
    const uint32_t closes = matrices->in[top + w / 32] >> w % 32 & 1;
    lane->tally[OX_CYCLES_OF_2] += closes & matrices->out[top + w / 32] >> w % 32;
    if (longest < 4 && closes == 0)
        return;
    uint32_t ahead = 0, behind = 0, both = 0;
    for (uint32_t word = 0; word <= r / 32; word++) {
        const uint32_t lower = word < r / 32 ? UINT32_MAX : (1U << r % 32) - 1;
        const uint32_t there = matrices->out[top + word] & matrices->in[other + word] & lower;
        ahead += ox_count_bits(there);
        if (longest < 4)
            continue;
        const uint32_t back = matrices->out[other + word] & matrices->in[top + word] & lower;
        behind += ox_count_bits(back);
        both += ox_count_bits(there & back);
    }
    lane->tally[OX_CYCLES_OF_3] += closes != 0 ? ahead : 0;
    lane->tally[OX_CYCLES_WALKS_OF_4] += ahead * behind - both;
}

typedef struct {
    ox_local_graph local;
    uint32_t longest; // cycle
    const ox_ends *ranges;
    ox_index first;
    ox_ends *roots; // in and out: the vertices from `first`. A range's first is taken out
} ox_cycles_dense_work;

// Item: a dense block.
OX_ITEM bool ox_cycles_dense(const ox_cycles_dense_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends ends = work->ranges[i];
    ox_ends *root = &work->roots[ends.start - work->first];
    const uint32_t size = ends.goal + 1 - ends.start;
    if (root->start == OX_NO_INDEX)
        return true;
    if (ox_dense_words(size) > ox_shared_words(lane) ||
        ox_beyond_reach(lane, ox_dense_cost(size) / 4))
        return ox_decline(lane, 1, 0);
    const ox_dense_block matrices = ox_dense_copy(&work->local, ends.start, size, lane);
    // The lanes take the pairs in turn, row after row.
    for (uint32_t r = 1, w = ox_lane_index(lane);; w += ox_team_size(lane)) {
        for (; w >= r && r < size; r++)
            w -= r;
        if (r >= size)
            break;
        ox_dense_pair(&matrices, r, w, work->longest, lane);
    }
    if (ox_lane_index(lane) == 0)
        root->start = OX_NO_INDEX;
    return true;
}

OX_ITEM bool ox_cycles_dense_small(const ox_cycles_dense_work *work, uint64_t i, ox_lane *lane) {
    return false;
}

#endif
