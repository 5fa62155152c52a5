// The preorder of a forest, by ranking its Euler tour (Tarjan and Vishkin, 1985; Helman and JaJa,
// 1999). The tour *enters* and *leaves* each slot. Some slots are *splitters*, whose two events
// each begin a sublist. The sublists are walked, ranked by pointer jumping, and walked again.
//
// Every unreached slot is a root, and millions would contend for one list. So the roots of each
// *range* of slots have their own, which begins a sublist too, and the tour takes the ranges in
// turn.
#ifndef OX_KERNELS_SSSP_TOUR_H
#define OX_KERNELS_SSSP_TOUR_H

#include "kernels/sssp/forest.h"

// The subtree of a slot has the positions from its own up to its end. A slot that was added later
// is a tree of its own, at the position of its number.
typedef struct {
    uint32_t *position, *end; // by slot
    ox_index *parent;         // by slot, as it was then
    ox_slot *order;           // by position
} ox_tour;

enum { OX_TOUR_JUMPS = 7 }; // in one pass

#define OX_NO_SLOT UINT32_MAX
#define OX_NO_SUBLIST UINT32_MAX

typedef struct {
    ox_forest forest;
    uint32_t slots;
    ox_tour tour; // out
    // The first two begin as OX_NO_SLOT. The roots of a range are siblings.
    ox_slot *first_root;                 // by range
    ox_slot *first_child, *next_sibling; // by slot
    // For each sublist: a later one, above the number of slots that are entered until that. One
    // belongs to each range, and after those two to each splitter.
    uint64_t *links;
    uint32_t ranges, sublists;
    uint32_t range_bits; // a range has 2 to this power slots
    uint32_t group_bits; // and so has a group, with one splitter
    bool is_ranked;      // so that the walk writes the tour, instead of the links
} ox_tour_work;

OX_ITEM void ox_tour_reserve(const ox_tour *tour, ox_slot later) {
    tour->position[later] = tour->order[later] = later;
    tour->end[later] = later + 1;
    tour->parent[later] = OX_NO_INDEX;
}

// Item: a slot that the tour has room for.
OX_ITEM void ox_tour_link(const ox_tour_work *work, uint64_t item, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_slot slot = (ox_slot)item;
    if (slot >= work->slots) {
        ox_tour_reserve(&work->tour, slot);
        return;
    }
    const ox_node node = ox_node_of(forest, slot);
    const ox_index parent = work->tour.parent[slot] = ox_parent_of(forest, forest->metric, node);
    work->next_sibling[slot] = ox_atomic_swap32(
        parent == OX_NO_INDEX ? &work->first_root[slot >> work->range_bits]
                              : &work->first_child[ox_slot_of(forest, parent, node.objective)],
        slot);
}

// It is drawn at random, since a grid's paths would avoid every so-manyth slot.
OX_ITEM uint64_t ox_splitter(const ox_tour_work *work, uint32_t group) {
    return ((uint64_t)group << work->group_bits) + (group * 0x9e3779b9U >> (32 - work->group_bits));
}

typedef struct {
    ox_slot slot; // OX_NO_SLOT after the last of a range
    bool leaves;
} ox_tour_event;

OX_ITEM ox_tour_event ox_next_event(const ox_tour_work *work, ox_tour_event event) {
    const ox_slot entered = (event.leaves ? work->next_sibling : work->first_child)[event.slot];
    ox_tour_event next = {entered, entered == OX_NO_SLOT};
    if (next.leaves && !event.leaves) {
        next.slot = event.slot;
    } else if (next.leaves && work->tour.parent[event.slot] != OX_NO_INDEX) {
        next.slot = ox_slot_of(&work->forest, work->tour.parent[event.slot],
                               ox_node_of(&work->forest, event.slot).objective);
    }
    return next;
}

// The sublist that begins with an event, if any. `range` is that of the event before.
OX_ITEM uint32_t ox_sublist_from(const ox_tour_work *work, ox_tour_event event, uint32_t range) {
    const uint32_t group = event.slot >> work->group_bits;
    if (event.slot == OX_NO_SLOT)
        return range + 1 < work->ranges ? range + 1 : OX_NO_SUBLIST;
    return ox_splitter(work, group) == event.slot ? work->ranges + 2 * group + event.leaves
                                                  : OX_NO_SUBLIST;
}

// Item: a sublist.
OX_ITEM void ox_tour_walk(const ox_tour_work *work, uint64_t item, ox_lane *lane) {
    const uint32_t sublist = (uint32_t)item, of_splitters = sublist - work->ranges;
    const bool is_range = sublist < work->ranges;
    const uint64_t start =
        is_range ? work->first_root[sublist] : ox_splitter(work, of_splitters / 2);
    ox_tour_event event = {start < work->slots ? (ox_slot)start : OX_NO_SLOT,
                           !is_range && of_splitters % 2 == 1};
    uint32_t position = work->is_ranked ? work->slots - (uint32_t)work->links[sublist] : 0;
    uint32_t next = is_range ? ox_sublist_from(work, event, sublist) : OX_NO_SUBLIST;
    while (event.slot != OX_NO_SLOT && next == OX_NO_SUBLIST) {
        const uint32_t range = event.slot >> work->range_bits;
        if (work->is_ranked)
            (event.leaves ? work->tour.end : work->tour.position)[event.slot] = position;
        if (work->is_ranked && !event.leaves)
            work->tour.order[position] = event.slot;
        position += !event.leaves;
        event = ox_next_event(work, event);
        next = ox_sublist_from(work, event, range);
    }
    if (!work->is_ranked)
        work->links[sublist] = (uint64_t)next << 32 | position;
}

// Item: a sublist. Whatever it reads of others, old or new, is a true link.
OX_ITEM void ox_tour_jump(const ox_tour_work *work, uint64_t sublist, ox_lane *lane) {
    uint64_t link = work->links[sublist];
    for (uint32_t jump = 0; jump < OX_TOUR_JUMPS && link >> 32 != OX_NO_SUBLIST; jump++)
        link = ox_load64(&work->links[link >> 32]) + (uint32_t)link;
    ox_store64(&work->links[sublist], link);
}

typedef struct {
    ox_tour of_one; // tree, whose slots are the vertices
    ox_tour tour;   // out
    uint32_t vertices, objectives;
} ox_tour_repeat_work;

// Item: a slot that the tour has room for, and the position of that number. Makes the tour of a
// forest that has the same tree for every objective.
OX_ITEM void ox_tour_repeat(const ox_tour_repeat_work *work, uint64_t item, ox_lane *lane) {
    const ox_slot slot = (ox_slot)item;
    const ox_index vertex = slot / work->objectives;
    if (vertex >= work->vertices) {
        ox_tour_reserve(&work->tour, slot);
        return;
    }
    const uint32_t before = slot % work->objectives * work->vertices;
    work->tour.position[slot] = before + work->of_one.position[vertex];
    work->tour.end[slot] = before + work->of_one.end[vertex];
    work->tour.parent[slot] = work->of_one.parent[vertex];
    work->tour.order[slot] =
        work->of_one.order[slot % work->vertices] * work->objectives + slot / work->vertices;
}

#endif
