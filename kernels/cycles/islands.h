// Cycles of lengths 2 to 4 in islands: short runs of vertices that no edge leaves or enters.
//
// A collection of small graphs is made of them. A team copies an island into two bit matrices, of
// out-rows and in-rows, and takes each pair of a top vertex r and a lower w. The wedges between the
// two are then the set bits of two rows' intersection, 32 at a time.
#ifndef OX_KERNELS_CYCLES_ISLANDS_H
#define OX_KERNELS_CYCLES_ISLANDS_H

#include "kernels/cycles/cycles.h"

enum {
    OX_ISLAND_GROWTHS = 8,    // a run that still grows after so many looks is too sparse to gain
    OX_ISLAND_EDGE_COST = 16, // what an edge costs the other kernels, in wedges
};

// The tallies of a survey.
enum {
    OX_ISLANDS_VERTICES,
    OX_ISLANDS_EDGES,
    OX_ISLANDS_WEDGES,
    OX_ISLANDS_WORK,
    OX_ISLANDS_COUNT,
};

typedef struct {
    ox_local_graph local;
    ox_index first, end; // the vertices to search
    uint32_t largest;    // island
    uint32_t longest;    // cycle
    ox_ends *roots;      // the items of those vertices. An island's are taken out
    ox_ends *islands;    // each one's first vertex and its last
    uint32_t *island_count;
} ox_island_work;

// Of a row of a matrix; odd, so that a column lies in all the banks of a GPU's shared memory.
OX_INLINE uint32_t ox_island_row_words(uint32_t size) {
    return (size + 31) / 32 | 1;
}

OX_INLINE uint32_t ox_island_words(uint32_t size) {
    return 2 * size * ox_island_row_words(size);
}

OX_ITEM uint64_t ox_island_work_of(uint64_t size) {
    return size * size * (size / 32 + 3) / 4;
}

// The vertex's highest neighbour, or itself; OX_NO_INDEX if it has one below `first` or is a ghost.
OX_ITEM ox_index ox_island_reach(const ox_local_graph *local, ox_index first, ox_index vertex) {
    ox_index last = ox_is_owned(local, vertex) ? vertex : OX_NO_INDEX;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS && last != OX_NO_INDEX; direction++) {
        const ox_run row = ox_run_of(&local->adjacency[direction], vertex);
        if (row.length > 0)
            last = row.neighbours[0] < first ? OX_NO_INDEX
                                             : OX_MAX(last, row.neighbours[row.length - 1]);
    }
    return last;
}

// Team item: a vertex from `first`. Lists the shortest island that begins there, if it is dense
// enough. Two such islands are apart, or one lies inside the other and loses its first root.
OX_ITEM bool ox_cycles_survey(const ox_island_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_index first = work->first + (ox_index)i,
                   end = OX_MIN(first + work->largest, work->end);
    ox_index last = ox_island_reach(local, first, first), seen = first;
    if (last == first || last >= end)
        return true;
    if (lane->tier == OX_THREAD)
        return false;
    uint64_t edges = 0, wedges = 0;
    for (uint32_t growth = 0; seen <= last; growth++) {
        ox_index reach = last;
        OX_TEAM_FOR (j, last + 1 - seen, lane) {
            const ox_index its = ox_island_reach(local, first, seen + j);
            const uint64_t out = local->adjacency[OX_OUT].rows[seen + j].length;
            reach = OX_MAX(reach, its);
            edges += out;
            wedges += out * local->adjacency[OX_IN].rows[seen + j].length;
        }
        seen = last + 1;
        last = ox_team_max32(lane, reach);
        if (last >= end || growth == OX_ISLAND_GROWTHS)
            return true;
    }
    const uint32_t size = last + 1 - first;
    if (ox_island_work_of(size) > ox_team_sum(lane, wedges + OX_ISLAND_EDGE_COST * edges))
        return true;
    OX_TEAM_FOR (j, size - 1, lane)
        ox_store32(&work->roots[i + 1 + j].start, OX_NO_INDEX);
    lane->tally[OX_ISLANDS_EDGES] += edges;
    lane->tally[OX_ISLANDS_WEDGES] += wedges;
    if (ox_lane_index(lane) == 0) {
        const ox_ends island = {first, last};
        work->islands[ox_atomic_add32(work->island_count, 1)] = island;
        lane->tally[OX_ISLANDS_VERTICES] += size;
        lane->tally[OX_ISLANDS_WORK] += ox_island_work_of(size);
        lane->tally[OX_ISLANDS_COUNT]++;
    }
    return true;
}

typedef struct {
    uint32_t size, row_words;
    uint32_t *out, *in;
} ox_island;

OX_ITEM ox_island ox_island_copy(const ox_local_graph *local, ox_index first, uint32_t size,
                                 const ox_lane *lane) {
    const uint32_t row_words = ox_island_row_words(size);
    const ox_island island = {size, row_words, lane->shared,
                              lane->shared + ox_island_words(size) / 2};
    OX_TEAM_FOR (i, ox_island_words(size), lane)
        lane->shared[i] = 0;
    ox_team_sync(lane);
    OX_TEAM_ROUNDS (i, size, lane) {
        OX_SHARE_RUNS(
            ox_run_of(&local->adjacency[OX_OUT], i < size ? first + i : OX_NO_INDEX), lane, end,
            source, {
                const uint32_t from = source - first;
                const uint32_t to = end - first;
                ox_team_or32(lane, &island.out[from * row_words + to / 32], 1U << to % 32);
                ox_team_or32(lane, &island.in[to * row_words + from / 32], 1U << from % 32);
            });
    }
    ox_team_sync(lane);
    return island;
}

// Tallies the cycles whose top is r, and whose vertex two hops after r, or whose other, is w.
OX_ITEM void ox_island_pair(const ox_island *island, uint32_t r, uint32_t w, uint32_t longest,
                            ox_lane *lane) {
    const uint32_t top = r * island->row_words, other = w * island->row_words;
    const uint32_t closes = island->in[top + w / 32] >> w % 32 & 1;
    lane->tally[2] += closes & island->out[top + w / 32] >> w % 32;
    if (longest < 4 && closes == 0)
        return;
    uint32_t ahead = 0, behind = 0, both = 0;
    for (uint32_t word = 0; word <= r / 32; word++) {
        const uint32_t lower = word < r / 32 ? UINT32_MAX : (1U << r % 32) - 1;
        const uint32_t there = island->out[top + word] & island->in[other + word] & lower;
        ahead += ox_count_bits(there);
        if (longest < 4)
            continue;
        const uint32_t back = island->out[other + word] & island->in[top + word] & lower;
        behind += ox_count_bits(back);
        both += ox_count_bits(there & back);
    }
    lane->tally[3] += closes != 0 ? ahead : 0;
    lane->tally[4] += ahead * behind - both;
}

// Heavy item: a listed island.
OX_ITEM bool ox_cycles_island(const ox_island_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends ends = work->islands[i];
    ox_ends *root = &work->roots[ends.start - work->first];
    const uint32_t size = ends.goal + 1 - ends.start;
    if (root->start == OX_NO_INDEX)
        return true;
    if (ox_island_words(size) > ox_shared_words(lane) ||
        ox_beyond_reach(lane, ox_island_work_of(size) / 4))
        return ox_decline(lane, 1, 0);
    const ox_island island = ox_island_copy(&work->local, ends.start, size, lane);
    // The lanes take the pairs in turn, row after row.
    for (uint32_t r = 1, w = ox_lane_index(lane);; w += ox_team_size(lane)) {
        for (; w >= r && r < size; r++)
            w -= r;
        if (r >= size)
            break;
        ox_island_pair(&island, r, w, work->longest, lane);
    }
    if (ox_lane_index(lane) == 0)
        root->start = OX_NO_INDEX;
    return true;
}

OX_ITEM bool ox_cycles_island_small(const ox_island_work *work, uint64_t i, ox_lane *lane) {
    return false;
}

#endif
