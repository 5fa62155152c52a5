// Kernels that send the outbox's distances to the ranks that hold those vertices as ghosts.
#ifndef OX_KERNELS_SSSP_GHOSTS_H
#define OX_KERNELS_SSSP_GHOSTS_H

#include "kernels/sssp/near_far.h"

// A node's distance and depth, from its owner to a mirror rank.
typedef struct {
    ox_name name;
    ox_distance distance;
    uint32_t objective;
    uint32_t depth; // UINT32_MAX for OX_UNREACHED
} ox_ghost_update;

// The items of the next two kernels: the outbox's list, or with `by_marks` all slots, of which
// those that are not marked as in it do nothing. Returns whether item i is in the outbox.
OX_ITEM bool ox_outbox_item(const ox_near_far *relaxation, bool by_marks, uint64_t i,
                            ox_slot *slot) {
    *slot = by_marks ? (ox_slot)i : relaxation->outbox[i];
    return !by_marks || (ox_marks_get(relaxation->forest.marks, *slot) & OX_MARK(OX_OUTBOX)) != 0;
}

OX_ITEM double ox_slot_priority(const ox_near_far *relaxation, ox_slot slot) {
    return ox_priority(relaxation, relaxation->rule, slot % relaxation->forest.objectives,
                       ox_distances(&relaxation->forest, relaxation->rule.metric)[slot]);
}

// Advances the cursor of each of a vertex's mirror ranks. Unless `updates` is NULL, it writes the
// update where each cursor was.
OX_ITEM void ox_for_mirror_ranks(const ox_local_graph *local, ox_index vertex, uint64_t *cursors,
                                 ox_ghost_update *updates, ox_ghost_update update) {
    for (uint64_t mask = local->mirror_ranks[vertex]; mask != 0; mask &= mask - 1) {
        for (uint32_t rank = ox_lowest_bit(mask); rank < local->partition.ranks; rank += 64) {
            if (rank == local->rank)
                continue;
            const uint64_t at = ox_aggregated_add64(&cursors[rank], 1);
            if (updates != NULL)
                updates[at] = update;
        }
    }
}

typedef struct {
    ox_near_far relaxation; // only read
    bool by_marks;
    double next_bound;
    uint64_t *counts;        // out: the updates for each rank
    uint64_t *least_waiting; // out: the least priority beyond the bound, as complemented bits
} ox_ghosts_count_work;

enum {
    OX_OUTBOX_EDGES,   // out of the slots that are within the next bound
    OX_OUTBOX_WAITING, // the slots beyond it
};

// Item: see ox_outbox_item.
OX_ITEM void ox_ghosts_count(const ox_ghosts_count_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    ox_slot slot;
    if (!ox_outbox_item(relaxation, work->by_marks, i, &slot))
        return;
    const double priority = ox_slot_priority(relaxation, slot);
    if (priority > work->next_bound) {
        lane->tally[OX_OUTBOX_WAITING]++;
        if (~ox_bits_of(priority) > ox_load64(work->least_waiting))
            ox_atomic_max64(work->least_waiting, ~ox_bits_of(priority));
        return;
    }
    const ox_index vertex = ox_node_of(&relaxation->forest, slot).vertex;
    const ox_ghost_update none = {0, 0, 0, 0};
    lane->tally[OX_OUTBOX_EDGES] += relaxation->local.adjacency[OX_OUT].rows[vertex].length;
    ox_for_mirror_ranks(&relaxation->local, vertex, work->counts, NULL, none);
}

typedef struct {
    ox_near_far relaxation; // seeded
    bool by_marks;
    double next_bound;
    uint64_t *cursors;        // in and out: where each rank's next update goes
    ox_ghost_update *updates; // out
    ox_list_end waiting;      // out: the next outbox
} ox_ghosts_pack_work;

// Item: see ox_outbox_item. A slot beyond the next bound goes on waiting. Any other is sent, and
// becomes a seed if the last bound kept it from being expanded.
OX_ITEM void ox_ghosts_pack(const ox_ghosts_pack_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    ox_slot slot;
    if (!ox_outbox_item(relaxation, work->by_marks, i, &slot))
        return;
    const double priority = ox_slot_priority(relaxation, slot);
    if (priority > work->next_bound) {
        work->waiting.slots[ox_aggregated_add32(work->waiting.count, 1)] = slot;
        return;
    }
    const ox_node node = ox_node_of(forest, slot);
    const ox_distance depth = forest->depth != NULL ? forest->depth[slot] : 0;
    const ox_ghost_update update = {
        relaxation->local.id_map.names[node.vertex], forest->distance[slot], node.objective,
        depth == OX_UNREACHED ? UINT32_MAX : (uint32_t)ox_double_of(depth)};
    ox_for_mirror_ranks(&relaxation->local, node.vertex, work->cursors, work->updates, update);
    ox_marks_clear(forest->marks, slot, OX_MARK(OX_OUTBOX));
    if (priority > relaxation->bound)
        ox_enlist(relaxation, slot, OX_MARK(OX_FAR));
}

typedef struct {
    ox_id_map id_map;
    ox_forest forest; // out: the ghosts' distances and depths
    ox_rule rule;
    ox_ghost_update *updates; // in and out: each name becomes a slot to seed, or OX_NO_NAME
} ox_ghosts_unpack_work;

// Item: an update that has arrived. An invalidation goes on from the ghosts that have lost their
// distances, and any other relaxation from those that have one.
OX_ITEM void ox_ghosts_unpack(const ox_ghosts_unpack_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_ghost_update update = work->updates[i];
    const ox_index ghost = ox_id_map_find(&work->id_map, update.name);
    work->updates[i].name = OX_NO_NAME;
    if (ghost == OX_NO_INDEX)
        return;
    const ox_slot slot = ox_slot_of(forest, ghost, update.objective);
    const ox_distance depth = update.depth == UINT32_MAX ? OX_UNREACHED : ox_bits_of(update.depth);
    forest->distance[slot] = update.distance;
    if (forest->depth != NULL)
        forest->depth[slot] = depth;
    const ox_distance distance = work->rule.metric == OX_DEPTHS ? depth : update.distance;
    if (work->rule.invalidates == (distance == OX_UNREACHED))
        work->updates[i].name = slot;
}

typedef struct {
    ox_near_far relaxation;         // seeded
    const ox_ghost_update *updates; // as ox_ghosts_unpack left them
} ox_ghosts_seed_work;

// Item: an update. This is a kernel apart, because a CPU cannot overlap the random reads of the one
// above across these atomics.
OX_ITEM void ox_ghosts_seed(const ox_ghosts_seed_work *work, uint64_t i, ox_lane *lane) {
    if (work->updates[i].name != OX_NO_NAME)
        ox_enlist(&work->relaxation, (ox_slot)work->updates[i].name, OX_MARK(OX_FAR));
}

#endif
