// Searches of the replica by weight. A block takes a source through four phases:
//
//   1. near-far relaxation (kernels/sssp/team_search.h) finds the distances,
//   2. each reached vertex counts its predecessors, after a search for the depths if one has none,
//   3. the forward phase counts the paths in Kahn's topological order: a vertex joins the next
//      *level* when the last of its predecessors is in this one, and
//   4. the backward phase accumulates those levels, from the deepest.
//
// The keys are not in shared memory even where they would fit, so that more searches run at once.
// That gains on roads, whose searches wait at barriers, and loses on small dense graphs.
// Between searches every key is OX_UNREACHED, so the time follows what a source reaches.
#ifndef OX_KERNELS_BETWEENNESS_WEIGHTED_H
#define OX_KERNELS_BETWEENNESS_WEIGHTED_H

#include "kernels/betweenness/brandes.h"
#include "kernels/sssp/team_search.h"

// A block's workspace, in words for each vertex.
enum {
    OX_WEIGHTED_KEYS = 0,
    OX_WEIGHTED_SIGMA = 2,
    OX_WEIGHTED_DEPTHS = 4,
    OX_WEIGHTED_QUEUE = 6, // this and the next are the frontiers of phase 1 before
    OX_WEIGHTED_PENDING = 7,
    OX_WEIGHTED_LEVEL_ENDS = 8,
    OX_WEIGHTED_REACHED = 9,
    OX_WEIGHTED_WORDS = 10,
};

enum {
    // The word of shared memory, after those of phase 1, that has the length of a queue.
    OX_WEIGHTED_QUEUED = OX_TEAM_STEP_WORDS,

    // What a search has reached is listed if it visited fewer edges than one for so many vertices:
    // one more search against passes over all of them.
    OX_LISTED_REACH = 8,
};

typedef struct {
    ox_search_work search; // of the replica, whose `out` has the rows that phase 1 follows
    uint32_t objective;
    bool has_short_rows;
    ox_records roots;   // the names of sources, or changes with the lower of their weights
    uint64_t groups;    // the items: group g has roots g, g + groups, and so on
    ox_totals totals;   // added to, from sources
    uint64_t *affected; // out, from changes: becomes 1 for each affected source
} ox_weighted_work;

typedef struct {
    const ox_weighted_work *work;
    ox_bfs bfs;
    const ox_index *reached; // NULL if it stands for all vertices, reached or not
    uint32_t reached_count;
} ox_weighted_search;

OX_ITEM uint32_t *ox_weighted_array(const ox_weighted_work *work, const ox_lane *lane,
                                    uint32_t array) {
    return lane->workspace + (uint64_t)array * work->search.vertices;
}

OX_ITEM uint64_t *ox_weighted_wide_array(const ox_weighted_work *work, const ox_lane *lane,
                                         uint32_t array) {
    return (uint64_t *)(void *)ox_weighted_array(work, lane, array);
}

OX_ITEM ox_weighted_search ox_weighted_open(const ox_weighted_work *work, const ox_lane *lane) {
    ox_weighted_search self;
    memset(&self, 0, sizeof self);
    self.work = work;
    self.bfs.sigma = ox_weighted_wide_array(work, lane, OX_WEIGHTED_SIGMA);
    self.bfs.queue = ox_weighted_array(work, lane, OX_WEIGHTED_QUEUE);
    self.bfs.zones = work->search.zones;
    self.bfs.is_weighted = true;
    self.bfs.tight.adjacency = work->search.all.local.adjacency;
    self.bfs.tight.objective = work->objective;
    self.bfs.tight.keys = ox_weighted_wide_array(work, lane, OX_WEIGHTED_KEYS);
    OX_TEAM_FOR (vertex, work->search.vertices, lane)
        self.bfs.tight.keys[vertex] = OX_UNREACHED;
    return self;
}

OX_ITEM ox_index ox_weighted_reached(const ox_weighted_search *self, uint32_t i) {
    return self->reached != NULL ? self->reached[i] : i;
}

// Queues. The first two wait for the whole block.

OX_ITEM void ox_weighted_empty_queue(const ox_lane *lane) {
    if (ox_lane_index(lane) == 0)
        lane->shared[OX_WEIGHTED_QUEUED] = 0;
    ox_team_sync(lane);
}

OX_ITEM uint32_t ox_weighted_queued(const ox_lane *lane) {
    ox_team_sync(lane);
    const uint32_t queued = lane->shared[OX_WEIGHTED_QUEUED];
    ox_team_sync(lane);
    return queued;
}

OX_ITEM void ox_weighted_enqueue(ox_index *queue, ox_index vertex, const ox_lane *lane) {
    queue[ox_team_add32(lane, lane->shared + OX_WEIGHTED_QUEUED, 1)] = vertex;
}

// The row by which the search goes on from a vertex; empty for OX_NO_INDEX.
OX_ITEM ox_run ox_weighted_onward(const ox_weighted_search *self, const ox_adjacency *adjacency,
                                  ox_index vertex) {
    ox_run run = ox_run_of(adjacency, vertex);
    run.length = run.length > 0 && ox_bfs_may_leave(&self->bfs, vertex) ? run.length : 0;
    return run;
}

// Phase 1.

// Lists what the search has reached, by another that clears the lowest bit of each key.
OX_ITEM void ox_weighted_list_reached(ox_weighted_search *self, const ox_lane *lane) {
    ox_index *list = ox_weighted_array(self->work, lane, OX_WEIGHTED_REACHED);
    ox_distance *keys = self->bfs.tight.keys;
    ox_weighted_empty_queue(lane);
    if (ox_lane_index(lane) == 0) {
        keys[self->bfs.tight.source] = 0;
        ox_weighted_enqueue(list, self->bfs.tight.source, lane);
    }
    uint32_t begin = 0;
    for (uint32_t end; begin < (end = ox_weighted_queued(lane)); begin = end) {
        OX_TEAM_ROUNDS (i, end - begin, lane) {
            const ox_run run = ox_weighted_onward(self, &self->work->search.out,
                                                  i < end - begin ? list[begin + i] : OX_NO_INDEX);
            OX_SHARE_EDGES(run, 0, lane, at, unused, {
                const ox_distance key = ox_team_load64(lane, &keys[*at]);
                if (key % 2 == 1 && ox_team_lower64(lane, &keys[*at], key - 1) == key)
                    ox_weighted_enqueue(list, *at, lane);
            });
        }
    }
    self->reached = list;
    self->reached_count = begin;
}

// Finds the keys. After a cancellation, it may return false instead.
OX_ITEM bool ox_weighted_relax(ox_weighted_search *self, ox_name root, ox_lane *lane) {
    const ox_search_work *work = &self->work->search;
    const uint64_t visited = lane->tally[OX_SEARCH_VISITED];
    const ox_team_step empty = {0, UINT32_MAX, 0, 0};
    ox_team_search search;
    memset(&search, 0, sizeof search);
    search.work = work;
    search.source = self->bfs.tight.source = ox_id_map_find(&work->all.local.id_map, root);
    search.objective = self->work->objective;
    search.keys = self->bfs.tight.keys;
    search.frontiers = self->bfs.queue;
    search.steps = (ox_team_step *)(void *)lane->shared;
    search.least = UINT32_MAX;
    OX_TEAM_FOR (i, OX_TEAM_STEPS, lane)
        search.steps[i] = empty;
    ox_team_sync(lane);
    if (ox_lane_index(lane) == 0)
        ox_team_offer(&search, search.source, 0, lane);
    ox_team_relax(&search, lane);
    if (ox_team_any(lane, ox_lane_index(lane) == 0 && ox_is_cancelled(lane)))
        return false;
    self->reached = NULL;
    self->reached_count = work->vertices;
    if (ox_team_any(lane, ox_lane_index(lane) == 0 && lane->tally[OX_SEARCH_VISITED] - visited <
                                                          work->vertices / OX_LISTED_REACH))
        ox_weighted_list_reached(self, lane);
    return true;
}

OX_ITEM void ox_weighted_clear(const ox_weighted_search *self, const ox_lane *lane) {
    ox_team_sync(lane);
    OX_TEAM_FOR (i, self->reached_count, lane)
        self->bfs.tight.keys[ox_weighted_reached(self, i)] = OX_UNREACHED;
}

// Phase 2.

// Returns whether a vertex other than the source has none.
OX_ITEM bool ox_weighted_count_pending(const ox_weighted_search *self, uint32_t *pending,
                                       ox_lane *lane) {
    const ox_tight_edges *tight = &self->bfs.tight;
    bool has_orphans = false;
    for (uint32_t first = 0; first < self->reached_count; first += ox_team_size(lane)) {
        const uint32_t i = first + ox_lane_index(lane);
        const ox_index vertex = i < self->reached_count ? ox_weighted_reached(self, i) : 0;
        const bool is_mine = i < self->reached_count && tight->keys[vertex] != OX_UNREACHED;
        const ox_run in = ox_run_of(&tight->adjacency[OX_IN], is_mine ? vertex : OX_NO_INDEX);
        uint32_t count = 0;
        OX_BY_TILES(count, in, lane, row, tile, ox_count_predecessors(&self->bfs, row, tile));
        if (is_mine)
            pending[vertex] = count;
        has_orphans |= is_mine && count == 0 && vertex != tight->source;
        lane->tally[OX_BRANDES_EDGES] += in.length;
    }
    ox_team_sync(lane);
    return ox_team_any(lane, has_orphans);
}

// A breadth-first search along tight edges, from all vertices of depth 0.
OX_ITEM void ox_weighted_find_depths(ox_weighted_search *self, const uint32_t *pending,
                                     const ox_lane *lane) {
    ox_tight_edges *tight = &self->bfs.tight;
    ox_index *queue = self->bfs.queue;
    tight->depths = ox_weighted_wide_array(self->work, lane, OX_WEIGHTED_DEPTHS);
    ox_weighted_empty_queue(lane);
    OX_TEAM_FOR (i, self->reached_count, lane) {
        const ox_index vertex = ox_weighted_reached(self, i);
        const bool is_first =
            tight->keys[vertex] != OX_UNREACHED && (pending[vertex] > 0 || vertex == tight->source);
        tight->depths[vertex] = is_first ? 0 : OX_UNREACHED;
        if (is_first)
            ox_weighted_enqueue(queue, vertex, lane);
    }
    for (uint32_t begin = 0, depth = 1, end; begin < (end = ox_weighted_queued(lane));
         begin = end, depth++) {
        OX_TEAM_ROUNDS (i, end - begin, lane) {
            const ox_run out = ox_weighted_onward(self, &tight->adjacency[OX_OUT],
                                                  i < end - begin ? queue[begin + i] : OX_NO_INDEX);
            OX_SHARE_EDGES(out, out.length > 0 ? tight->keys[out.tag] : 0, lane, at, key, {
                if (ox_is_tight(key, ox_weight_of_entry(tight, OX_OUT, at), tight->keys[*at]) &&
                    ox_team_load64(lane, &tight->depths[*at]) == OX_UNREACHED &&
                    ox_team_lower64(lane, &tight->depths[*at], depth) == OX_UNREACHED)
                    ox_weighted_enqueue(queue, *at, lane);
            });
        }
    }
}

// Phases 3 and 4.

// Which of a level's vertices a lane takes. Short rows fill as few warps as they can, and longer
// ones are spread over all.
OX_ITEM uint32_t ox_weighted_turn(const ox_weighted_search *self, const ox_lane *lane) {
    return self->work->has_short_rows ? ox_lane_index(lane) : ox_tile_interleaved(lane);
}

// Queues the successors of a row's vertex of which it is the last predecessor. Returns the row's
// length.
OX_ITEM uint32_t ox_weighted_release(const ox_weighted_search *self, uint32_t *pending, ox_run out,
                                     const ox_lane *team) {
    OX_TEAM_FETCHES (first, out, team) {
        ox_index heads[OX_IN_FLIGHT];
        bool qualify[OX_IN_FLIGHT];
        uint32_t had[OX_IN_FLIGHT];
        ox_fetch_qualified(&self->bfs, out, first, true, team, heads, qualify);
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++)
            had[i] = qualify[i] ? ox_team_add32(team, &pending[heads[i]], UINT32_MAX) : 0;
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++)
            if (had[i] == 1)
                ox_weighted_enqueue(self->bfs.queue, heads[i], team);
    }
    return out.length;
}

// A level queues the next while it sums its own sigmas: the last warps begin with the one, and the
// first with the other.
OX_ITEM void ox_weighted_forward_level(const ox_weighted_search *self, uint32_t *pending,
                                       const ox_index *level, uint32_t count, ox_lane *lane) {
    const ox_tight_edges *tight = &self->bfs.tight;
    for (uint32_t first = 0; first < count; first += ox_team_size(lane)) {
        const uint32_t i = first + ox_weighted_turn(self, lane),
                       j = first + ox_team_size(lane) - 1 - ox_weighted_turn(self, lane);
        const ox_run out =
            ox_weighted_onward(self, &tight->adjacency[OX_OUT], j < count ? level[j] : OX_NO_INDEX);
        uint32_t scanned = 0;
        OX_BY_TILES(scanned, out, lane, row, tile, ox_weighted_release(self, pending, row, tile));
        const ox_run in = ox_run_of(&tight->adjacency[OX_IN], i < count ? level[i] : OX_NO_INDEX);
        ox_extended sigma = 0;
        OX_BY_TILES(sigma, in, lane, row, tile, ox_brandes_sigma(&self->bfs, row, tile));
        if (i < count)
            ox_brandes_store_sigma(&self->bfs, in.tag,
                                   in.tag == tight->source ? ox_extended_of(1, 0) : sigma,
                                   lane->tally);
        lane->tally[OX_BRANDES_EDGES] += scanned + in.length;
    }
}

// The source has no dependency on itself, so its level is only for the totals of its edges.
OX_ITEM void ox_weighted_backward_level(const ox_weighted_search *self, const ox_index *level,
                                        uint32_t count, ox_lane *lane) {
    const ox_totals totals = self->work->totals;
    for (uint32_t first = 0; first < count; first += ox_team_size(lane)) {
        const uint32_t i = first + ox_weighted_turn(self, lane);
        const ox_run out = ox_weighted_onward(self, &self->bfs.tight.adjacency[OX_OUT],
                                              i < count ? level[i] : OX_NO_INDEX);
        ox_fixed delta = {0, 0};
        OX_BY_TILES(delta, out, lane, row, tile, ox_brandes_delta(&self->bfs, row, totals, tile));
        if (i < count && out.tag != self->bfs.tight.source)
            ox_brandes_accumulate(&self->bfs, out.tag, delta, totals);
        lane->tally[OX_BRANDES_EDGES] += out.length;
    }
    ox_team_sync(lane);
}

OX_ITEM void ox_weighted_accumulate(ox_weighted_search *self, ox_lane *lane) {
    uint32_t *pending = ox_weighted_array(self->work, lane, OX_WEIGHTED_PENDING),
             *level_ends = ox_weighted_array(self->work, lane, OX_WEIGHTED_LEVEL_ENDS), levels = 0;
    ox_index *queue = self->bfs.queue;
    self->bfs.tight.depths = NULL;
    while (ox_weighted_count_pending(self, pending, lane) && self->bfs.tight.depths == NULL)
        ox_weighted_find_depths(self, pending, lane);
    ox_weighted_empty_queue(lane);
    if (ox_lane_index(lane) == 0)
        ox_weighted_enqueue(queue, self->bfs.tight.source, lane);
    uint32_t begin = 0;
    for (uint32_t end; begin < (end = ox_weighted_queued(lane)); begin = end, levels++) {
        if (ox_lane_index(lane) == 0)
            level_ends[levels] = end;
        ox_weighted_forward_level(self, pending, queue + begin, end - begin, lane);
    }
    for (uint32_t end = begin; levels-- > 0; end = begin) {
        begin = levels > 0 ? level_ends[levels - 1] : 0;
        ox_weighted_backward_level(self, queue + begin, end - begin, lane);
    }
}

// Balanced item: a group of sources. Adds their dependencies to the totals. Tallies
// OX_BRANDES_EDGES and OX_BRANDES_OVERFLOWS.
OX_ITEM bool ox_weighted_brandes(const ox_weighted_work *work, uint64_t group, ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return ox_decline(lane, 1, (uint64_t)OX_WEIGHTED_WORDS * work->search.vertices);
    ox_weighted_search self = ox_weighted_open(work, lane);
    for (uint64_t i = group; i < work->roots.count; i += work->groups) {
        if (!ox_weighted_relax(&self, (ox_name)work->roots.data[i], lane))
            break;
        ox_weighted_accumulate(&self, lane);
        ox_weighted_clear(&self, lane);
    }
    return true;
}

// Balanced item: a group of changes. It searches in reverse from each one's tail, puts what that
// has reached aside, and then searches from its head. Tallies OX_BRANDES_EDGES.
OX_ITEM bool ox_weighted_affected(const ox_weighted_work *work, uint64_t group, ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return ox_decline(lane, 1, (uint64_t)OX_WEIGHTED_WORDS * work->search.vertices);
    ox_weighted_search self = ox_weighted_open(work, lane);
    const ox_distance *keys = self.bfs.tight.keys;
    ox_distance *to_tail = self.bfs.sigma;
    ox_index *vertices = ox_weighted_array(work, lane, OX_WEIGHTED_LEVEL_ENDS);
    for (uint64_t number = group; number < work->roots.count; number += work->groups) {
        const uint64_t *change = ox_record(&work->roots, number);
        if (!ox_weighted_relax(&self, ox_record_end(change, 0), lane))
            break;
        const uint32_t count = self.reached_count;
        OX_TEAM_FOR (i, count, lane) {
            vertices[i] = ox_weighted_reached(&self, i);
            to_tail[i] = keys[vertices[i]];
        }
        ox_weighted_clear(&self, lane);
        if (!ox_weighted_relax(&self, ox_record_end(change, 1), lane))
            break;
        OX_TEAM_FOR (i, count, lane)
            if (ox_weight_change_affects(to_tail[i], ox_double_of(change[OX_CHANGE_HEAD]),
                                         keys[vertices[i]]) &&
                ox_load64(&work->affected[vertices[i]]) == 0)
                ox_atomic_or64(&work->affected[vertices[i]], 1);
        ox_weighted_clear(&self, lane);
    }
    return true;
}

// No group is small enough for a thread.
OX_ITEM bool ox_weighted_brandes_small(const ox_weighted_work *work, uint64_t group,
                                       ox_lane *lane) {
    return false;
}

OX_ITEM bool ox_weighted_affected_small(const ox_weighted_work *work, uint64_t group,
                                        ox_lane *lane) {
    return false;
}

#endif
