// What the cycle steps share, and the steps that choose their items.
//
// Every cycle belongs to one item. From scratch that is its top vertex in the order of
// ox_order_of, so hubs are visited from few roots. In an update it is its lowest-named changed
// edge; the changed edges carry OX_EDGE_MARK while they are counted.
#ifndef OX_KERNELS_STEPS_CYCLES_H
#define OX_KERNELS_STEPS_CYCLES_H

#include "kernels/steps/patch.h"

// A graph that holds every cycle of the items: a single rank's slice, or a patch.
typedef struct {
    ox_side side[OX_SIDES];
    const ox_name *names;
    const uint64_t *order; // NULL in an update
    ox_index vertices;
    // A root as both ends; or for a changed edge, its target as start and its source as goal.
    const ox_ends *items;
} ox_scene;

// Tallies 2, 3 and 4 count the cycles of those lengths, and these stand beside them.
enum {
    OX_CYCLES_FALSE_SQUARES = 0, // closed walks that tally 4 holds but that are no cycles
    OX_CYCLES_WEDGES = 1,        // two-hop paths visited
    OX_CYCLES_HIGH_SQUARES = 5,  // what was added to tally 4, over 2^32: shows if it wrapped
    OX_LONGEST_COUNTED = 4,      // longer cycles are walked
};

typedef struct {
    ox_scene scene;
    uint32_t longest;
    uint64_t *histogram; // by length, for the lengths that are walked
} ox_cycles_work;

// Whether the item's cycles may use the edge that `vertex`'s row on this side holds as `end`.
OX_ITEM bool ox_cycles_may_use(const ox_scene *scene, ox_ends item, uint32_t side, ox_index vertex,
                               ox_index end) {
    if (scene->order != NULL)
        return scene->order[end] < scene->order[item.start];
    if ((end & OX_EDGE_MARK) == 0)
        return true;
    end &= ~OX_EDGE_MARK;
    const ox_name source = scene->names[side == OX_OUT ? vertex : end];
    const ox_name target = scene->names[side == OX_OUT ? end : vertex];
    return source != scene->names[item.goal] ? source > scene->names[item.goal]
                                             : target > scene->names[item.start];
}

typedef struct {
    ox_slice slice;
    const ox_edit *edits; // of one side
    uint32_t side, operation;
    ox_ends *items;
    uint64_t *order;
    ox_offset *edges;      // for each edit: where its edge is, or OX_NO_EDGE
    uint32_t usual_length; // of a row that a two-hop path leads to
} ox_choice_work;

// Item: a vertex.
OX_ITEM void ox_cycles_choose_root(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_index root = ox_is_owned(&work->slice, (ox_index)i) ? (ox_index)i : OX_NO_INDEX;
    const ox_ends item = {root, root};
    work->items[i] = item;
    work->order[i] = ox_order_of(&work->slice, (ox_index)i);
}

// Item: an edit. Finds the edges of one operation, and from out-rows takes them as items.
OX_ITEM void ox_cycles_choose_edge(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_edit edit = work->edits[i];
    const ox_side *side = &work->slice.side[work->side];
    const bool chosen = edit.operation == work->operation;
    work->edges[i] = chosen ? ox_row_find(side, side->rows[edit.row], edit.end) : OX_NO_EDGE;
    if (work->side != OX_OUT)
        return;
    const bool ours = chosen && ox_is_owned(&work->slice, edit.row);
    const ox_ends item = {ours ? edit.end : OX_NO_INDEX, ours ? edit.row : OX_NO_INDEX};
    work->items[i] = item;
}

// Item: an edit.
OX_ITEM void ox_cycles_toggle_mark(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    if (work->edges[i] != OX_NO_EDGE)
        work->slice.side[work->side].arena.ends[work->edges[i]] ^= OX_EDGE_MARK;
}

// Item: an edit of an out-row. Tally 0 estimates the searches that ox_cycles_through makes for it.
// A remote target is taken to have a usual row.
OX_ITEM void ox_cycles_estimate(const ox_choice_work *work, uint64_t i, ox_lane *lane) {
    const ox_slice *slice = &work->slice;
    const ox_edit edit = work->edits[i];
    if (edit.operation == OX_REWEIGHT || !ox_is_owned(slice, edit.row))
        return;
    const uint64_t behind = slice->side[OX_IN].rows[edit.row].length;
    const uint64_t ahead = ox_is_owned(slice, edit.end) ? slice->side[OX_OUT].rows[edit.end].length
                                                        : work->usual_length;
    lane->tally[0] +=
        1 + OX_MIN(ahead, behind) * OX_MIN(OX_MAX(ahead, behind), (uint64_t)work->usual_length);
}

#endif
