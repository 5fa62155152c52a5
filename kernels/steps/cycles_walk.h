// Cycles longer than 4, found one by one.
//
// A team first measures, backwards from the goal, how many hops each vertex is from closing the
// cycle. Its lanes then share the two-hop prefixes from the start and search depth first, never
// stepping where the cycle could not close in time. The measuring stops three hops short of the
// longest cycle: that saves the widest levels and leaves only the first steps unpruned.
#ifndef OX_KERNELS_STEPS_CYCLES_WALK_H
#define OX_KERNELS_STEPS_CYCLES_WALK_H

#include "kernels/steps/cycles_count.h"

enum {
    // A warp measures in a hashed table and a queue in its fast memory. Each lane may add one
    // vertex past the queue's end before it notices, and the table must never fill.
    OX_WALK_TABLE = OX_WARP_WORDS / 4,
    OX_WALK_QUEUE = OX_WALK_TABLE - 48,
    OX_WALK_WORDS = 2, // of workspace for each vertex: a block's table, then its queue
};

typedef struct {
    const ox_scene *scene;
    ox_ends item;
    uint32_t extra;   // the edges of a cycle that are not on the path: 1 in an update
    uint32_t longest; // path, in edges
    ox_table hops;    // to the goal; 0 if not measured
    uint32_t beyond;  // the least hops of a vertex that was not measured
    uint32_t *queue, *queued;
    uint32_t queue_size;
} ox_walk;

// Adds the vertices that have an edge to `vertex`. False if the queue is full.
OX_ITEM bool ox_walk_widen(const ox_walk *walk, ox_index vertex, uint32_t hops, ox_crew crew,
                           const ox_lane *lane) {
    const ox_masked_row row = ox_masked_row_of(walk->scene, OX_IN, vertex);
    for (uint32_t i = crew.member; i < row.row.length; i += crew.members) {
        const ox_index other = ox_masked_end(walk->scene, walk->item, &row, i);
        if (other == OX_NO_INDEX || other == walk->item.start || other == walk->item.goal ||
            ox_team_cas32(lane, ox_table_claim(&walk->hops, other, lane), 0, hops) != 0)
            continue;
        const uint32_t at = ox_team_add32(lane, walk->queued, 1);
        if (at >= walk->queue_size)
            return false;
        walk->queue[at] = other;
    }
    return true;
}

// Breadth first from the goal. Returns the queue's length, which is past its size on overflow.
OX_ITEM uint32_t ox_walk_measure(ox_walk *walk, const ox_lane *lane) {
    if (ox_lane_index(lane) == 0) {
        walk->queue[0] = walk->item.goal;
        *walk->queued = 1;
    }
    ox_team_sync(lane);
    const ox_crew crew = ox_team_split(lane);
    const uint32_t radius = OX_MAX(walk->longest, 5U) - 3;
    uint32_t begin = 0, end = 1;
    for (uint32_t hops = 1; hops <= radius && begin < end && end <= walk->queue_size; hops++) {
        for (uint32_t i = begin + crew.crew; i < end; i += crew.crews)
            if (!ox_walk_widen(walk, walk->queue[i], hops, crew, lane))
                break;
        ox_team_sync(lane);
        begin = end;
        end = *walk->queued;
        ox_team_sync(lane);
    }
    walk->beyond = begin < end ? radius + 1 : walk->longest;
    return end;
}

// Whether a path may go on from path[0 .. depth - 1] to `vertex`, and if so its hops to the goal.
OX_ITEM uint32_t ox_walk_admits(const ox_walk *walk, const ox_index *path, uint32_t depth,
                                ox_index vertex) {
    if (vertex == OX_NO_INDEX || vertex == walk->item.goal)
        return 0;
    const uint32_t measured = ox_table_get(&walk->hops, vertex);
    const uint32_t hops = measured != 0 ? measured : walk->beyond;
    if (depth + hops > walk->longest)
        return 0;
    for (uint32_t i = 0; i < depth; i++)
        if (path[i] == vertex)
            return 0;
    return hops;
}

// Counts, by length, the cycles whose path begins with path[0 .. 2].
OX_ITEM void ox_walk_search(const ox_walk *walk, ox_index *path, uint64_t *counts) {
    uint32_t tried[OX_MAX_CYCLE_LENGTH];
    uint32_t depth = 2;
    tried[depth] = 0;
    while (depth >= 2) {
        const ox_masked_row row = ox_masked_row_of(walk->scene, OX_OUT, path[depth]);
        ox_index deeper = OX_NO_INDEX;
        uint32_t i = tried[depth], closed = 0;
        for (; i < row.row.length && deeper == OX_NO_INDEX; i++) {
            const ox_index next = ox_masked_end(walk->scene, walk->item, &row, i);
            const uint32_t hops = ox_walk_admits(walk, path, depth + 1, next);
            closed += hops == 1;
            if (hops != 0 && depth + 2 < walk->longest)
                deeper = next;
        }
        counts[depth + 2 + walk->extra] += closed;
        tried[depth] = i;
        if (deeper == OX_NO_INDEX) {
            depth--;
        } else {
            path[++depth] = deeper;
            tried[depth] = 0;
        }
    }
}

// Deals the two-hop prefixes to the lanes in turn.
OX_ITEM void ox_walk_prefixes(const ox_walk *walk, uint64_t *histogram, const ox_lane *lane) {
    uint64_t counts[OX_MAX_CYCLE_LENGTH + 1] = {0};
    const uint32_t longest = walk->longest + walk->extra;
    ox_index path[OX_MAX_CYCLE_LENGTH];
    path[0] = walk->item.start;
    const ox_masked_row first = ox_masked_row_of(walk->scene, OX_OUT, path[0]);
    uint32_t j = ox_lane_index(lane);
    for (uint32_t i = 0; i < first.row.length; i++) {
        path[1] = ox_masked_end(walk->scene, walk->item, &first, i);
        if (ox_walk_admits(walk, path, 1, path[1]) == 0)
            continue;
        const ox_masked_row second = ox_masked_row_of(walk->scene, OX_OUT, path[1]);
        for (; j < second.row.length; j += ox_team_size(lane)) {
            path[2] = ox_masked_end(walk->scene, walk->item, &second, j);
            if (ox_walk_admits(walk, path, 2, path[2]) != 0)
                ox_walk_search(walk, path, counts);
        }
        j -= second.row.length;
    }
    for (uint32_t length = OX_LONGEST_COUNTED + 1; length <= longest; length++)
        if (counts[length] != 0)
            ox_atomic_add64(&histogram[length], counts[length]);
}

// Whether a short row shows that the item has no cycle.
OX_ITEM bool ox_walk_is_dead_end(const ox_scene *scene, ox_ends item, uint32_t side) {
    const ox_masked_row row =
        ox_masked_row_of(scene, side, side == OX_OUT ? item.start : item.goal);
    if (row.row.length > OX_THREAD_REACH)
        return false;
    for (uint32_t i = 0; i < row.row.length; i++)
        if (ox_masked_end(scene, item, &row, i) != OX_NO_INDEX)
            return false;
    return true;
}

// Team item: a root or a changed edge. Needs OX_WALK_WORDS of zeroed workspace for each vertex.
OX_ITEM bool ox_cycles_walk(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_scene *scene = &work->scene;
    ox_walk walk;
    walk.scene = scene;
    walk.item = scene->items[i];
    if (walk.item.start == OX_NO_INDEX || ox_walk_is_dead_end(scene, walk.item, OX_OUT) ||
        ox_walk_is_dead_end(scene, walk.item, OX_IN))
        return true;
    if (lane->tier == OX_THREAD)
        return false;
    const bool in_block = lane->tier == OX_BLOCK;
    walk.extra = scene->order == NULL;
    walk.longest = work->longest - walk.extra;
    walk.hops = in_block ? ox_table_in_workspace(lane, scene->vertices)
                         : ox_table_hashed(lane, OX_WALK_TABLE);
    walk.queue = in_block ? lane->workspace + scene->vertices : lane->fast + OX_WARP_WORDS / 2;
    walk.queue_size = in_block ? scene->vertices : (uint32_t)OX_WALK_QUEUE;
    walk.queued = lane->fast + OX_WARP_WORDS - 1;

    const uint32_t queued = ox_walk_measure(&walk, lane);
    if (queued > walk.queue_size)
        return false;
    ox_walk_prefixes(&walk, work->histogram, lane);
    ox_team_sync(lane);
    OX_TEAM_FOR (j, in_block ? queued : 0, lane) {
        walk.hops.values[walk.queue[j]] = 0;
        walk.queue[j] = 0;
    }
    return true;
}

#endif
