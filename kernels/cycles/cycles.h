// What the cycle kernels share.
//
// Every cycle belongs to one item. From scratch that is its top vertex in the order of
// ox_order_of, so hubs are visited from few roots. In an update it is its lowest-named changed
// edge; the changed edges carry OX_EDGE_MARK while they are counted.
#ifndef OX_KERNELS_CYCLES_CYCLES_H
#define OX_KERNELS_CYCLES_CYCLES_H

#include "kernels/graph/subgraph.h"

// A graph that holds every cycle of the items: a single rank's local graph, or a subgraph.
typedef struct {
    ox_adjacency adjacency[OX_DIRECTIONS];
    // The items' own rows. They differ in a subgraph whose second hops lead to one portion only.
    ox_adjacency own[OX_DIRECTIONS];
    const ox_name *names;
    const uint64_t *order;   // NULL in an update
    const uint32_t *mutuals; // for pentagons: each vertex's number of neighbours both ways
    ox_index vertices;
    bool is_one_way; // only the rows ahead of a start go beyond its own
    // A root as both ends; or for a changed edge, its target as start and its source as goal.
    const ox_ends *items; // NULL for the roots from `first` on
    ox_index first;
} ox_scene;

// Tallies 2 to 5 count the closed walks of those lengths, and these stand beside them.
enum {
    OX_CYCLES_FALSE_SQUARES = 0, // of tally 4, those that are no cycles
    OX_CYCLES_WORK = 1,          // edges visited
    OX_CYCLES_FALSE_PENTAGONS = 6,
    // Tallies 4, 5 and 6 can wrap. This far after each is what was added to it, over 2^32.
    OX_CYCLES_HIGH = 3,
    OX_CYCLES_TWICE_FALSE = 10, // of tally 6, those that it holds twice
};

// The tallies of an update's estimate.
enum { OX_ESTIMATE_WORK, OX_ESTIMATE_BRIDGES, OX_ESTIMATE_TALLIES };

// The most work that an update may take and still be cheaper than counting afresh. A bridge is an
// edge that joins two islands, which makes a recount dearer.
typedef struct {
    uint64_t work, work_a_bridge;
    int64_t bridges, most_bridges; // inserted since the last recount, less those deleted
} ox_wager;

OX_INLINE bool ox_wager_holds(const ox_wager *wager, const uint64_t *estimate) {
    const int64_t bridges = wager->bridges + (int64_t)estimate[OX_ESTIMATE_BRIDGES];
    const uint64_t harmful = bridges < 0 ? 0 : (uint64_t)OX_MIN(bridges, wager->most_bridges);
    return estimate[OX_ESTIMATE_WORK] <= wager->work + harmful * wager->work_a_bridge;
}

typedef struct {
    ox_scene scene;
    uint32_t longest;
    bool second_hops_only; // the cycles that take no second hop were counted with another portion
    uint64_t *walked;      // the counts by length of the cycles that are walked
    // Optional: unless the wager holds against this estimate, on the device, nothing is counted.
    const uint64_t *estimate;
    ox_wager wager;
} ox_cycles_work;

// One item, and what tells which edges its cycles may use.
typedef struct {
    const ox_scene *scene;
    bool is_root;
    ox_index start, goal; // OX_NO_INDEX if there is nothing to count
    uint64_t top;         // a root's order
} ox_quest;

OX_ITEM ox_quest ox_quest_of(const ox_cycles_work *work, uint64_t i, bool is_root) {
    const ox_scene *scene = &work->scene;
    ox_quest quest = {scene, is_root, OX_NO_INDEX, OX_NO_INDEX, 0};
    if (!is_root && work->estimate != NULL && !ox_wager_holds(&work->wager, work->estimate))
        return quest;
    quest.start = scene->items != NULL ? scene->items[i].start : scene->first + (ox_index)i;
    quest.goal = is_root || scene->items == NULL ? quest.start : scene->items[i].goal;
    if (is_root && quest.start != OX_NO_INDEX)
        quest.top = OX_READ(&scene->order[quest.start]);
    return quest;
}

// The vertex that `vertex`'s row on this side holds as `end`, or OX_NO_INDEX if the item's cycles
// may not use that edge.
OX_ITEM ox_index ox_usable(const ox_quest *quest, uint32_t direction, ox_index vertex,
                           ox_index end) {
    if (quest->is_root)
        return OX_READ(&quest->scene->order[end]) < quest->top ? end : OX_NO_INDEX;
    if ((end & OX_EDGE_MARK) == 0)
        return end;
    end &= ~OX_EDGE_MARK;
    const ox_name *names = quest->scene->names;
    const ox_name source = names[direction == OX_OUT ? vertex : end];
    // No tie matters: a cycle leaves the goal by the item's own edge alone.
    return source > names[quest->goal] ? end : OX_NO_INDEX;
}

// The same for a row's edge number i, which may be past its end.
OX_ITEM ox_index ox_usable_at(const ox_quest *quest, uint32_t direction, ox_run row, uint32_t i) {
    return i < row.length ? ox_usable(quest, direction, row.tag, OX_READ(&row.neighbours[i]))
                          : OX_NO_INDEX;
}

// Whether the row has an edge to `vertex` that the item may use.
OX_ITEM bool ox_usable_in(const ox_quest *quest, uint32_t direction, ox_run row, ox_index vertex) {
    const uint32_t place = ox_neighbour_position(row.neighbours, row.length, vertex);
    return place < row.length && (row.neighbours[place] & ~OX_EDGE_MARK) == vertex &&
           ox_usable_at(quest, direction, row, place) == vertex;
}

// Whether a row without marks holds `vertex`.
OX_ITEM bool ox_run_holds(ox_run row, ox_index vertex) {
    const uint32_t place = ox_neighbour_position(row.neighbours, row.length, vertex);
    return place < row.length && row.neighbours[place] == vertex;
}

// Whether edge i of an out-row has its opposite in the in-row. In a symmetric graph it has the same
// place there.
OX_ITEM bool ox_is_mutual(ox_run out, ox_run in, uint32_t i) {
    return (i < in.length && in.neighbours[i] == out.neighbours[i]) ||
           ox_run_holds(in, out.neighbours[i]);
}

// Whether the wedge from a root through p to q closes a triangle in which q also leads back to p.
OX_ITEM bool ox_closes_mutually(const ox_quest *quest, ox_run root_in, ox_index p, ox_index q) {
    return ox_usable_in(quest, OX_IN, root_in, q) &&
           ox_run_holds(ox_run_of(&quest->scene->adjacency[OX_OUT], q), p);
}

// From a root's mutual neighbours: its 2-cycles, and the false squares of which it is the middle.
OX_ITEM void ox_tally_mutuals(ox_lane *lane, uint64_t all, uint64_t lower) {
    lane->tally[2] += lower;
    lane->tally[OX_CYCLES_FALSE_SQUARES] += (all * (all - 1) - lower * (lower - 1)) / 2;
}

// A warp sizes a long row's work from every so many of its edges.
OX_ITEM uint32_t ox_sampling_stride(uint32_t length, const ox_lane *lane) {
    return lane->tier == OX_WARP ? 1 + length / (lane->sizes.words[OX_WARP] / 2) : 1;
}

// A sum that may pass 2^64.
typedef struct {
    uint64_t low;
    uint32_t carries;
} ox_wide_sum;

OX_ITEM void ox_wide_add(ox_wide_sum *sum, uint64_t term) {
    sum->low += term;
    sum->carries += sum->low < term;
}

OX_ITEM void ox_tally_wide(ox_lane *lane, uint32_t tally, ox_wide_sum sum) {
    lane->tally[tally] += sum.low;
    lane->tally[tally + OX_CYCLES_HIGH] += sum.low >> 32 | (uint64_t)sum.carries << 32;
}

#endif
