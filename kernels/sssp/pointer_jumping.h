// Kernels that invalidate subtrees by pointer jumping, on one rank. Every slot points to an
// ancestor, and then to that one's, until it has met a root or an invalidated slot.
#ifndef OX_KERNELS_SSSP_POINTER_JUMPING_H
#define OX_KERNELS_SSSP_POINTER_JUMPING_H

#include "kernels/sssp/seed.h"

// Instead of an ancestor: what the way up has ended at.
#define OX_AT_ROOT (UINT32_MAX - 1)
#define OX_AT_INVALID UINT32_MAX

enum { OX_JUMPS = 7 }; // in one pass: fewer passes against reading what others are yet to shorten

// The first step of a node's way up.
OX_ITEM ox_slot ox_slot_above(const ox_forest *forest, ox_node node) {
    const ox_index parent = ox_parent_of(forest, forest->metric, node);
    const ox_distance distance = forest->distance[ox_slot_of(forest, node.vertex, node.objective)];
    const ox_slot above =
        parent == OX_NO_INDEX ? OX_AT_ROOT : ox_slot_of(forest, parent, node.objective);
    // Without a branch, both loads are in flight at once.
    return above | (distance == OX_UNREACHED ? OX_AT_INVALID : 0);
}

typedef struct {
    ox_forest forest;   // in and out: the marks
    ox_slot *ancestors; // out
} ox_jump_start_work;

// Item: a slot. Points it to its parent, and clears what marks an unfinished invalidation has left.
OX_ITEM void ox_jump_start(const ox_jump_start_work *work, uint64_t slot, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_slot above = ox_slot_above(forest, ox_node_of(forest, (ox_slot)slot));
    work->ancestors[slot] = above;
    lane->tally[OX_SSSP_REACHED] += above != OX_AT_INVALID;
    const uint32_t queued = OX_MARK(OX_NEAR_0) | OX_MARK(OX_NEAR_1) | OX_MARK(OX_FAR);
    if (above == OX_AT_INVALID && (forest->marks[slot] & queued) != 0)
        forest->marks[slot] &= (uint8_t)~queued;
}

typedef struct {
    ox_slot *ancestors; // in and out
} ox_jump_pass_work;

// Item: a slot. Whatever it reads of others, old or new, is an ancestor.
OX_ITEM void ox_jump_pass(const ox_jump_pass_work *work, uint64_t slot, ox_lane *lane) {
    ox_slot *ancestors = work->ancestors, above = ancestors[slot];
    if (above >= OX_AT_ROOT)
        return;
    for (uint32_t jump = 0; jump < OX_JUMPS && above < OX_AT_ROOT; jump++)
        above = ox_load32(&ancestors[above]);
    ox_store32(&ancestors[slot], above);
    lane->tally[OX_SSSP_DOOMED] += above == OX_AT_INVALID;
    lane->tally[OX_SSSP_UNRESOLVED] += above < OX_AT_ROOT;
}

typedef struct {
    ox_near_far relaxation; // out: distances, and the changed list
    const ox_slot *ancestors;
} ox_jump_invalidate_work;

// Item: a slot, after the last pass.
OX_ITEM void ox_jump_invalidate(const ox_jump_invalidate_work *work, uint64_t slot, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    if (work->ancestors[slot] != OX_AT_INVALID || forest->distance[slot] == OX_UNREACHED)
        return;
    forest->distance[slot] = OX_UNREACHED;
    ox_enlist(relaxation, (ox_slot)slot,
              ox_change_marks(relaxation, ox_node_of(forest, (ox_slot)slot).vertex));
}

#endif
