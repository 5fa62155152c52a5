// Searches of a graph that is divided among ranks, a level at a time. A *slot* is a vertex in one
// of the searches that run together, and all of them share a queue of slots.
#ifndef OX_KERNELS_BETWEENNESS_SLICED_H
#define OX_KERNELS_BETWEENNESS_SLICED_H

#include "kernels/betweenness/visit.h"

// A letter to another rank is four words. Those to a vertex's audience begin with the rank, the
// name, the search and the paths; those to its owner with the name, the search and a dependency.
enum { OX_LETTER_WORDS = 4 };

typedef struct {
    ox_local_graph local;
    ox_search all;          // its arrays are over the slots
    ox_fixed *dependencies; // likewise
    uint32_t direction;     // of the rows that the searches follow
    uint32_t first, depth;  // the place of item 0 in the queue, and the depth to give
    ox_records letters;
    uint32_t *posted;
    ox_records tasks; // each of whose words is the name that a search starts from
    uint32_t first_search;
    ox_totals totals;
    uint64_t *affected;
} ox_sliced_work;

typedef struct {
    uint32_t number, search;
    ox_index vertex;
} ox_sliced_slot;

OX_ITEM ox_sliced_slot ox_sliced_slot_at(const ox_sliced_work *work, uint64_t i) {
    const uint32_t number = work->all.queue[work->first + i], count = work->local.id_map.count;
    const ox_sliced_slot slot = {number, number / count, number % count};
    return slot;
}

OX_ITEM ox_search ox_search_of(const ox_sliced_work *work, uint64_t search) {
    ox_search one = work->all;
    one.depth += search * work->local.id_map.count;
    one.paths += search * work->local.id_map.count;
    return one;
}

// The edges by which a slot's search goes on, or went on.
OX_ITEM ox_run ox_sliced_onward(const ox_sliced_work *work, ox_sliced_slot slot) {
    const ox_search search = ox_search_of(work, slot.search);
    ox_run run = ox_run_of(&work->local.adjacency[work->direction], slot.vertex);
    run.length = ox_search_may_leave(&search, slot.vertex) ? run.length : 0;
    return run;
}

OX_ITEM void ox_sliced_enter(const ox_sliced_work *work, uint64_t search, ox_index vertex,
                             ox_vast paths) {
    const uint32_t slot = (uint32_t)search * work->local.id_map.count + vertex;
    uint32_t *depth = &work->all.depth[slot];
    if (ox_load32(depth) != OX_UNSEEN ||
        ox_atomic_cas32(depth, OX_UNSEEN, work->depth) != OX_UNSEEN)
        return;
    work->all.paths[slot] = paths;
    work->all.queue[ox_aggregated_add32(work->all.tail, 1)] = slot;
}

OX_ITEM void ox_sliced_post(const ox_sliced_work *work, uint64_t a, uint64_t b, uint64_t c,
                            uint64_t d) {
    uint64_t *letter = ox_record(&work->letters, ox_aggregated_add32(work->posted, 1));
    letter[0] = a;
    letter[1] = b;
    letter[2] = c;
    letter[3] = d;
}

// Item: a word of the tasks.
OX_ITEM void ox_sliced_plant(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_index vertex = ox_id_map_find(&work->local.id_map, ox_record_end(work->tasks.data, i));
    if (vertex != OX_NO_INDEX && ox_is_owned(&work->local, vertex))
        ox_sliced_enter(work, work->first_search + i, vertex, ox_vast_of(1, 0));
}

// Team item: a queued slot. Going forwards, only its owner enters a vertex.
OX_ITEM bool ox_sliced_spread(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const ox_run run = ox_sliced_onward(work, slot);
    if (ox_team_too_small(lane, run.length))
        return false;
    OX_TEAM_FOR (edge, run.length, lane) {
        lane->tally[OX_SEARCH_WORK]++;
        if (work->direction == OX_IN || ox_is_owned(&work->local, run.neighbours[edge]))
            ox_sliced_enter(work, slot.search, run.neighbours[edge], 0);
    }
    return true;
}

// Team item: a slot that has just been entered.
OX_ITEM bool ox_sliced_count(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const ox_run run = ox_run_of(&work->local.adjacency[OX_IN], slot.vertex);
    if (ox_team_too_small(lane, run.length))
        return false;
    const ox_search search = ox_search_of(work, slot.search);
    const ox_vast paths = ox_count_paths(&search, run, lane);
    if (ox_lane_index(lane) == 0) {
        ox_keep_paths(&search, slot.vertex, paths, lane->tally);
        lane->tally[OX_SEARCH_WORK] += run.length;
    }
    return true;
}

// Item: a counted slot. Without room for letters, it only tallies them.
OX_ITEM void ox_sliced_announce(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    for (uint64_t bits = local->mirror_ranks[slot.vertex]; bits != 0; bits &= bits - 1) {
        for (uint32_t rank = ox_lowest_bit(bits); rank < local->partition.ranks; rank += 64) {
            if (work->letters.data == NULL)
                lane->tally[OX_SEARCH_POST]++;
            else
                ox_sliced_post(work, rank, (uint64_t)local->id_map.names[slot.vertex], slot.search,
                               work->all.paths[slot.number]);
        }
    }
}

// Item: a letter to an audience.
OX_ITEM void ox_sliced_hear(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *letter = ox_record(&work->letters, i);
    const ox_index vertex = ox_id_map_find(&work->local.id_map, (ox_name)letter[1]);
    if (vertex != OX_NO_INDEX)
        ox_sliced_enter(work, letter[2], vertex, letter[3]);
}

// Team item: a queued slot, whose successors are closed.
OX_ITEM bool ox_sliced_depend(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const ox_run run = ox_sliced_onward(work, slot);
    if (ox_team_too_small(lane, run.length))
        return false;
    const ox_search search = ox_search_of(work, slot.search);
    const ox_fixed dependency = ox_depend(&search, run, lane);
    if (ox_lane_index(lane) == 0) {
        work->dependencies[slot.number] = dependency;
        lane->tally[OX_SEARCH_WORK] += run.length;
    }
    return true;
}

// Item: a queued slot. A ghost tells its owner of its dependency, or going backwards, that it was
// reached.
OX_ITEM void ox_sliced_report(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const ox_fixed none = {0, 0},
                   part = work->direction == OX_OUT ? work->dependencies[slot.number] : none;
    if (!ox_is_owned(&work->local, slot.vertex) &&
        (work->direction == OX_IN || (part.high | part.low) != 0))
        ox_sliced_post(work, (uint64_t)work->local.id_map.names[slot.vertex], slot.search,
                       part.high, part.low);
}

// Item: a letter to an owner.
OX_ITEM void ox_sliced_accept(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *letter = ox_record(&work->letters, i);
    const ox_index vertex = ox_id_map_find(&work->local.id_map, (ox_name)letter[0]);
    if (work->direction == OX_IN) {
        ox_sliced_enter(work, letter[1], vertex, 0);
        return;
    }
    ox_fixed *dependency = &work->dependencies[letter[1] * work->local.id_map.count + vertex];
    ox_atomic_add64(&dependency->high, letter[2]);
    ox_atomic_add64(&dependency->low, letter[3]);
}

// Item: a queued slot, whose dependency is whole. A ghost carries nothing: its owner sees to that.
OX_ITEM void ox_sliced_close(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const ox_search search = ox_search_of(work, slot.search);
    if (ox_is_owned(&work->local, slot.vertex))
        ox_close(&search, slot.vertex, work->dependencies[slot.number], work->totals);
    else
        work->all.paths[slot.number] = 0;
}

// Item: a queued slot. A change has two searches, from its source and from its target.
OX_ITEM void ox_sliced_affect(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    const ox_sliced_slot slot = ox_sliced_slot_at(work, i);
    const uint32_t *depth = &work->all.depth[slot.number];
    if (slot.search % 2 == 0 &&
        ox_affects(ox_change_operation(ox_record(&work->tasks, slot.search / 2)), depth[0],
                   depth[work->local.id_map.count]))
        ox_atomic_or64(&work->affected[slot.vertex], 1);
}

// Item: a queued slot.
OX_ITEM void ox_sliced_forget(const ox_sliced_work *work, uint64_t i, ox_lane *lane) {
    work->all.depth[work->all.queue[i]] = OX_UNSEEN;
}

#endif
