// Searches of a graph that one device holds whole. A block takes a source through all its levels,
// so a deep graph costs no launches, and as many sources run at once as there are blocks.
//
// Where few edges are left, the vertices that are not yet reached look for the level themselves
// (after Beamer, Asanovic and Patterson, SC 2012), and count their paths in the same scan.
#ifndef OX_KERNELS_BETWEENNESS_WHOLE_H
#define OX_KERNELS_BETWEENNESS_WHOLE_H

#include "kernels/betweenness/level.h"

enum {
    OX_WHOLE_ARRAYS = 4, // of a word for each vertex, in a block's workspace; two bitmaps follow
    OX_PULL_EDGES = 2, // that may be left for each of a level's own, if vertices are to look for it
};

typedef enum { OX_NOTHING_FITS, OX_BITS_FIT, OX_PATHS_FIT } ox_fit; // in shared memory

OX_INLINE uint64_t ox_whole_words(uint64_t vertices) {
    return OX_WHOLE_ARRAYS * vertices + 2 * (vertices / 32 + 1);
}

OX_ITEM uint32_t *ox_whole_array(const ox_whole_work *work, const ox_lane *lane, uint32_t number) {
    return lane->workspace + (uint64_t)number * work->local.id_map.count;
}

OX_ITEM ox_whole_search ox_whole_open(const ox_whole_work *work, const ox_lane *lane, ox_fit fit,
                                      bool has_zones) {
    const uint32_t vertices = work->local.id_map.count, words = ox_bitmap_words(vertices);
    uint32_t *bits = fit >= OX_BITS_FIT ? lane->shared + OX_FAST_FREE
                                        : ox_whole_array(work, lane, OX_WHOLE_ARRAYS);
    uint32_t *paths = fit == OX_PATHS_FIT ? bits + 2 * (uint64_t)words : lane->workspace;
    const ox_whole_search self = {
        {NULL,
         bits + words,
         (ox_vast *)(void *)paths,
         ox_whole_array(work, lane, 2),
         NULL,
         {work->local.id_map.names, has_zones ? work->local.first_thru : 0}},
        bits,
        bits + words,
        0,
        0};
    OX_TEAM_FOR (word, 2 * words, lane)
        bits[word] = 0;
    ox_team_sync(lane);
    return self;
}

OX_ITEM ox_fit ox_whole_fit(const ox_whole_work *work, const ox_lane *lane) {
    const uint64_t vertices = work->local.id_map.count, words = ox_bitmap_words((uint32_t)vertices);
    const uint64_t room = (ox_shared_words(lane) - OX_FAST_FREE) / 2;
    return words + vertices <= room ? OX_PATHS_FIT : words <= room ? OX_BITS_FIT : OX_NOTHING_FITS;
}

OX_ITEM void ox_whole_plant(const ox_whole_work *work, ox_whole_search *self, ox_name name,
                            const ox_lane *lane) {
    if (ox_lane_index(lane) == 0) {
        lane->shared[OX_FAST_TAIL] = lane->shared[OX_FAST_LONG_COUNT] = 0;
        ox_whole_enter(self, ox_id_map_find(&work->local.id_map, name), lane);
    }
    self->begin = 0;
    self->end = 1;
    ox_team_sync(lane);
}

// Clears the bitmaps of the first `count` vertices of the queue, or whole if that is less work.
OX_ITEM void ox_whole_forget(const ox_whole_work *work, const ox_whole_search *self, uint32_t count,
                             const ox_lane *lane) {
    const uint32_t words = ox_bitmap_words(work->local.id_map.count);
    OX_TEAM_FOR (i, OX_MIN(count, words), lane) {
        const uint32_t word = count < words ? self->search.queue[i] / 32 : i;
        self->seen[word] = self->settled[word] = 0;
    }
    ox_team_sync(lane);
}

// Counts the paths from the planted source, notes where each level ends, and returns their number.
OX_ITEM uint32_t ox_whole_go_out(const ox_whole_work *work, ox_whole_search *self,
                                 uint32_t *level_ends, ox_lane *lane) {
    const uint32_t vertices = work->local.id_map.count;
    uint64_t left = work->edges, latest = 0; // in-edges: of no level yet, and of the one in hand
    uint32_t levels = 0;
    if (ox_lane_index(lane) == 0)
        self->search.paths[self->search.queue[0]] = ox_vast_of(1, 0);
    for (; self->begin < self->end; levels++, left -= latest) {
        if (ox_lane_index(lane) == 0)
            level_ends[levels] = self->end;
        if (left + vertices / 2 < OX_PULL_EDGES * latest) {
            OX_TEAM_FOR (word, ox_bitmap_words(vertices), lane)
                self->settled[word] = self->seen[word];
            ox_team_sync(lane);
            latest = ox_whole_level(work, self, OX_PULL, lane);
            ox_whole_advance(self, lane);
        } else {
            ox_whole_level(work, self, OX_SPREAD_OUT, lane);
            ox_whole_advance(self, lane);
            ox_whole_arrange(work, self, lane);
            latest = ox_whole_level(work, self, OX_COUNT, lane);
        }
        latest = ox_team_sum(lane, latest);
    }
    return levels;
}

// Closes every level but the source's own, from the last.
OX_ITEM void ox_whole_come_back(const ox_whole_work *work, ox_whole_search self,
                                const uint32_t *level_ends, uint32_t levels, ox_lane *lane) {
    for (uint32_t level = levels - 1; level > 0; level--) {
        self.begin = level_ends[level - 1];
        if (level == levels - 1)
            ox_whole_level(work, &self, OX_CLOSE_LAST, lane);
        else
            ox_whole_level(work, &self, OX_CLOSE, lane);
        uint32_t *without_level = self.seen;
        self.seen = self.settled;
        self.search.near = self.settled = without_level;
        self.end = self.begin;
    }
}

OX_ITEM void ox_whole_sources(const ox_whole_work *work, uint64_t group, ox_lane *lane, ox_fit fit,
                              bool has_zones) {
    ox_whole_search self = ox_whole_open(work, lane, fit, has_zones);
    uint32_t *level_ends = ox_whole_array(work, lane, 3);
    for (uint64_t task = group; task < work->tasks.count; task += work->groups) {
        ox_whole_plant(work, &self, (ox_name)work->tasks.data[task], lane);
        const uint32_t levels = ox_whole_go_out(work, &self, level_ends, lane);
        ox_whole_come_back(work, self, level_ends, levels, lane);
        ox_whole_forget(work, &self, self.end, lane);
    }
}

OX_ITEM bool ox_whole_group(const ox_whole_work *work, uint64_t group, ox_lane *lane,
                            bool has_zones) {
    if (lane->tier != OX_BLOCK)
        return ox_decline(lane, 1, ox_whole_words(work->local.id_map.count));
    // With a constant, the compiler knows which memory each array is in.
    const ox_fit fit = ox_whole_fit(work, lane);
    if (fit == OX_PATHS_FIT)
        ox_whole_sources(work, group, lane, OX_PATHS_FIT, has_zones);
    else if (fit == OX_BITS_FIT)
        ox_whole_sources(work, group, lane, OX_BITS_FIT, has_zones);
    else
        ox_whole_sources(work, group, lane, OX_NOTHING_FITS, has_zones);
    return true;
}

// Heavy item: a group of sources. Adds their dependencies to the totals. Looking for zones takes a
// GPU up to a quarter longer even where there are none, so those have a kernel of their own.
OX_ITEM bool ox_whole_brandes(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return ox_whole_group(work, group, lane, false);
}

OX_ITEM bool ox_whole_brandes_zoned(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return ox_whole_group(work, group, lane, true);
}

// Finds the hops to a vertex from all that reach it, which are left in the queue and in `seen`.
OX_ITEM void ox_whole_search_back(const ox_whole_work *work, ox_whole_search *self, ox_name name,
                                  uint32_t *hops, ox_lane *lane) {
    ox_whole_plant(work, self, name, lane);
    for (uint32_t level = 0; self->begin < self->end; level++) {
        OX_TEAM_FOR (i, self->end - self->begin, lane)
            hops[self->search.queue[self->begin + i]] = level;
        ox_whole_level(work, self, OX_SPREAD_IN, lane);
        ox_whole_advance(self, lane);
    }
}

// Heavy item: a group of changes. Marks the vertices that they affect as sources.
OX_ITEM bool ox_whole_affect(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return ox_decline(lane, 1, ox_whole_words(work->local.id_map.count));
    ox_whole_search source = ox_whole_open(work, lane, ox_whole_fit(work, lane), true),
                    target = source;
    uint32_t *to_source = ox_whole_array(work, lane, 0), *to_target = ox_whole_array(work, lane, 1);
    target.search.queue = ox_whole_array(work, lane, 3);
    for (uint64_t task = group; task < work->tasks.count; task += work->groups) {
        const uint64_t *change = ox_record(&work->tasks, task);
        ox_whole_search_back(work, &source, ox_record_end(change, 0), to_source, lane);
        ox_whole_forget(work, &source, source.end, lane);
        ox_whole_search_back(work, &target, ox_record_end(change, 1), to_target, lane);
        OX_TEAM_FOR (i, source.end, lane) {
            const ox_index vertex = source.search.queue[i];
            if (ox_affects(ox_change_operation(change), to_source[vertex],
                           ox_has_bit(target.seen, vertex) ? to_target[vertex] : OX_UNSEEN) &&
                ox_load64(&work->affected[vertex]) == 0)
                ox_atomic_or64(&work->affected[vertex], 1);
        }
        ox_team_sync(lane);
        ox_whole_forget(work, &target, target.end, lane);
    }
    return true;
}

OX_ITEM bool ox_whole_brandes_small(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return false;
}

OX_ITEM bool ox_whole_brandes_zoned_small(const ox_whole_work *work, uint64_t group,
                                          ox_lane *lane) {
    return false;
}

OX_ITEM bool ox_whole_affect_small(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return false;
}

#endif
