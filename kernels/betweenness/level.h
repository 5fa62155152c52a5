// How a block takes one level of a search through a graph that its device holds whole. An edge
// costs one look at a bitmap, and only an edge of a shortest path costs more.
#ifndef OX_KERNELS_BETWEENNESS_LEVEL_H
#define OX_KERNELS_BETWEENNESS_LEVEL_H

#include "kernels/betweenness/visit.h"

typedef struct {
    ox_local_graph local;
    uint64_t edges;
    ox_records tasks; // names of sources, or changes
    uint64_t groups;  // items; each takes every so-manyth task
    ox_totals totals;
    uint64_t *affected; // for each vertex
} ox_whole_work;

enum { OX_LONG_ROWS = 62 }; // of a level that the whole block takes; warps take any more
enum { OX_FAST_TAIL, OX_FAST_LONG_COUNT, OX_FAST_LONG_ROWS, OX_FAST_FREE = 2 + OX_LONG_ROWS };

typedef enum {
    OX_SPREAD_OUT, // the level in hand finds the next
    OX_SPREAD_IN,  // the same, against the edges
    OX_COUNT,      // it counts its paths
    OX_PULL,       // all other vertices count theirs, and those that have any are the next level
    OX_CLOSE,      // it sums its dependencies
    OX_CLOSE_LAST, // it has none
} ox_phase;

// Outwards, `seen` gains a level as it is found, and `settled` as it spreads. On the way back, a
// level reads the one as `near`, and leaves the other.
typedef struct {
    ox_search search;
    uint32_t *seen, *settled;
    uint32_t begin, end; // the level in hand, in the queue
} ox_whole_search;

OX_INLINE uint32_t ox_bitmap_words(uint32_t vertices) {
    return vertices / 32 + 1;
}

// Returns whether the bit was clear.
OX_ITEM bool ox_set_bit(const ox_lane *lane, uint32_t *bits, ox_index vertex) {
    return (ox_team_or32(lane, &bits[vertex / 32], 1U << vertex % 32) >> vertex % 32 & 1) == 0;
}

OX_ITEM void ox_whole_enter(const ox_whole_search *self, ox_index vertex, const ox_lane *lane) {
    if (ox_set_bit(lane, self->seen, vertex))
        self->search.queue[ox_team_add32(lane, lane->shared + OX_FAST_TAIL, 1)] = vertex;
}

// A team scans a row. A count of paths comes back as the upper word.
OX_ITEM ox_fixed ox_whole_scan(const ox_whole_search *self, ox_phase phase, ox_run run,
                               const ox_lane *team) {
    ox_fixed found = {0, 0};
    if (phase >= OX_CLOSE)
        return ox_depend(&self->search, run, team);
    if (phase >= OX_COUNT) {
        found.high = ox_count_paths(&self->search, run, team);
        return found;
    }
    OX_TEAM_FETCHES (first, run, team) {
        ox_index ends[OX_IN_FLIGHT];
        ox_fetch_ends(run, first, team, ends);
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++)
            if (!ox_has_bit(self->seen, ends[i]))
                ox_whole_enter(self, ends[i], team);
    }
    return found;
}

// One lane keeps what the scan found. Returns the row's length if that was a count of paths.
OX_ITEM uint32_t ox_whole_keep(const ox_whole_work *work, const ox_whole_search *self,
                               ox_phase phase, ox_run run, ox_fixed found, ox_lane *lane) {
    lane->tally[OX_SEARCH_WORK] += run.length;
    if (phase == OX_SPREAD_OUT)
        ox_set_bit(lane, self->settled, run.tag);
    if (phase >= OX_CLOSE) {
        ox_team_and32(lane, &self->seen[run.tag / 32], ~(1U << run.tag % 32));
        ox_close(&self->search, run.tag, found, work->totals);
    }
    if ((phase != OX_COUNT && phase != OX_PULL) || found.high == 0)
        return 0;
    ox_keep_paths(&self->search, run.tag, found.high, lane->tally);
    if (phase == OX_PULL)
        ox_whole_enter(self, run.tag, lane);
    return run.length;
}

// Takes a phase through the level in hand, or through the vertices that are not settled. Tiles
// take most rows, and then the block the longest. Returns the sum of what this lane's ox_whole_keep
// did.
OX_ITEM uint64_t ox_whole_level(const ox_whole_work *work, const ox_whole_search *self,
                                ox_phase phase, ox_lane *lane) {
    const ox_adjacency *adjacency =
        &work->local.adjacency[phase == OX_SPREAD_OUT || phase >= OX_CLOSE ? OX_OUT : OX_IN];
    const uint32_t count = phase == OX_PULL ? work->local.id_map.count : self->end - self->begin,
                   longest = OX_MIN(32 * lane->sizes.reach[OX_WARP], lane->sizes.reach[OX_BLOCK]);
    uint32_t *fast = lane->shared;
    uint64_t edges = 0;
    bool has_long = false;
    for (uint32_t first = 0; first < count; first += ox_team_size(lane)) {
        const uint32_t i = first + ox_tile_interleaved(lane);
        bool is_mine = i < count && (phase != OX_PULL || !ox_has_bit(self->settled, i));
        ox_run run = ox_run_of(adjacency, !is_mine           ? OX_NO_INDEX
                                          : phase == OX_PULL ? i
                                                             : self->search.queue[self->begin + i]);
        if (is_mine && phase != OX_COUNT && phase != OX_PULL &&
            !ox_search_may_leave(&self->search, run.tag))
            run.length = 0;
        if (run.length > longest && phase != OX_CLOSE_LAST) {
            const uint32_t place = ox_team_add32(lane, fast + OX_FAST_LONG_COUNT, 1);
            has_long = true;
            is_mine = place >= OX_LONG_ROWS;
            if (!is_mine)
                fast[OX_FAST_LONG_ROWS + place] = run.tag;
        }
        run.length = is_mine && phase != OX_CLOSE_LAST ? run.length : 0;
        ox_fixed found = {0, 0};
        OX_BY_TILES(found, run, lane, row, tile, ox_whole_scan(self, phase, row, tile));
        if (is_mine)
            edges += ox_whole_keep(work, self, phase, run, found, lane);
    }
    ox_team_sync(lane);
    if (!ox_team_any(lane, has_long))
        return edges;
    for (uint32_t i = 0; i < OX_MIN(fast[OX_FAST_LONG_COUNT], (uint32_t)OX_LONG_ROWS); i++) {
        const ox_run run = ox_run_of(adjacency, fast[OX_FAST_LONG_ROWS + i]);
        const ox_fixed found = ox_whole_scan(self, phase, run, lane);
        if (ox_lane_index(lane) == 0)
            edges += ox_whole_keep(work, self, phase, run, found, lane);
    }
    ox_team_sync(lane);
    if (ox_lane_index(lane) == 0)
        fast[OX_FAST_LONG_COUNT] = 0;
    ox_team_sync(lane);
    return edges;
}

// Takes the level that has just been found in hand.
OX_ITEM void ox_whole_advance(ox_whole_search *self, const ox_lane *lane) {
    self->begin = self->end;
    self->end = lane->shared[OX_FAST_TAIL];
    ox_team_sync(lane);
}

// Lists a large level again by index, so that its rows and its paths are read in order.
OX_ITEM void ox_whole_arrange(const ox_whole_work *work, const ox_whole_search *self,
                              const ox_lane *lane) {
    const uint32_t words = ox_bitmap_words(work->local.id_map.count);
    if (self->end - self->begin < words)
        return;
    if (ox_lane_index(lane) == 0)
        lane->shared[OX_FAST_TAIL] = self->begin;
    ox_team_sync(lane);
    OX_TEAM_FOR (word, words, lane) {
        uint32_t bits = self->seen[word] & ~self->settled[word];
        uint32_t at = ox_team_add32(lane, lane->shared + OX_FAST_TAIL, ox_count_bits(bits));
        for (; bits != 0; bits &= bits - 1)
            self->search.queue[at++] = 32 * word + ox_lowest_bit(bits);
    }
    ox_team_sync(lane);
}

#endif
