// Kernels around the floods of any forest: their seeds, their news for other ranks, and the
// results.
#ifndef OX_KERNELS_SSSP_UPDATE_H
#define OX_KERNELS_SSSP_UPDATE_H

#include "kernels/graph/change.h"
#include "kernels/sssp/near_far.h"

// A slot's labels, from its owner to the ranks that hold it as a ghost.
typedef struct {
    ox_name name;
    ox_label distance;
    uint32_t objective;
    uint32_t depth; // UINT32_MAX for OX_UNREACHED
} ox_bulletin;

typedef struct {
    ox_near_far flood;
    const ox_net_update *net_updates; // of the out-rows
    ox_records lines;
    ox_trail cause;    // of the guide's update
    uint64_t *cursors; // for each rank: a count of bulletins, or where the next one goes
    ox_bulletin *bulletins;
    double next_horizon;
    bool in_order;      // the outbox is found by its marks, not from its list
    uint32_t *waiting;  // counts the slots that stay in the outbox
    uint64_t *nearest;  // the least priority of those, as complemented bits
    bool is_introduced; // the sources of new edges between ranks were sent
    ox_label *samples;
    uint32_t hops; // how far a sample climbs
} ox_forest_work;

// The tallies in a flood's counters.
enum {
    OX_FOREST_OFFERS,  // offers that a batch may make
    OX_FOREST_ORPHANS, // reached slots without a nearer parent
    OX_FOREST_PLANTED, // trees whose source this rank owns
    OX_FOREST_REACHED, // slots, or samples, that had a label
    OX_FOREST_LOST,    // those of them that hang under a cut
    OX_FOREST_CLIMBING,
};

// Dirty slot number i.
OX_ITEM ox_slot ox_forest_dirty(const ox_near_far *flood, uint64_t i) {
    return flood->dirty != NULL ? flood->dirty[i] : (ox_slot)i;
}

// Makes a slot whose label has changed a seed of the next flood.
OX_ITEM void ox_forest_seed(const ox_near_far *flood, ox_index vertex, ox_slot slot) {
    ox_flood_enlist(flood, slot, OX_MARK(OX_FAR) | ox_flood_news(flood, vertex));
}

// Makes an offer from outside a flood.
OX_ITEM void ox_forest_propose(const ox_near_far *flood, ox_index vertex, ox_slot slot,
                               ox_label offer) {
    const ox_outcome outcome = ox_lower(
        &flood->local, vertex, &ox_labels(&flood->forest, flood->rule.measure)[slot], offer, false);
    if (outcome == OX_TAKEN)
        ox_forest_seed(flood, vertex, slot);
    else if (outcome == OX_TIED)
        ox_flood_enlist(flood, slot, OX_MARK(OX_DIRTY));
}

// A cut slot need not pull from a seed, which is going to push. That keeps the seeds to the rim of
// a cut region: a label that has come in by one way would otherwise be pulled all through it.
OX_ITEM bool ox_forest_is_seed(const ox_forest *forest, ox_slot slot) {
    return (ox_marks_get(forest->marks, slot) & OX_MARK(OX_FAR)) != 0;
}

// Gives a cut slot what it has pulled, which may be nothing.
OX_ITEM void ox_forest_regrow(const ox_near_far *flood, ox_index vertex, ox_slot slot,
                              ox_label label) {
    if (label == OX_UNREACHED)
        return;
    ox_forest_seed(flood, vertex, slot);
    ox_atomic_min64(&ox_labels(&flood->forest, flood->rule.measure)[slot], label);
}

OX_ITEM bool ox_forest_is_source(const ox_near_far *flood, ox_index vertex) {
    return flood->local.id_map.names[vertex] == flood->forest.source;
}

// Sends the source of a new edge between ranks to the rank that may not have heard of it.
OX_ITEM void ox_forest_introduce(const ox_forest_work *work, ox_net_update net_update,
                                 uint32_t objective) {
    const ox_near_far *flood = &work->flood;
    if (net_update.operation == OX_INSERT && !work->is_introduced &&
        !ox_is_owned(&flood->local, net_update.neighbour))
        ox_flood_enlist(flood, ox_slot_of(&flood->forest, net_update.row, objective),
                        OX_MARK(OX_OUTBOX));
}

// Item: an objective.
OX_ITEM void ox_forest_plant(const ox_forest_work *work, uint64_t objective, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_index source = ox_id_map_find(&flood->local.id_map, flood->forest.source);
    if (source == OX_NO_INDEX || !ox_is_owned(&flood->local, source))
        return;
    const ox_slot slot = ox_slot_of(&flood->forest, source, (uint32_t)objective);
    flood->forest.distance[slot] = 0;
    ox_forest_seed(flood, source, slot);
    lane->tally[OX_FOREST_PLANTED]++;
}

// Item: a line with the name of an owned vertex, and then for each objective its distance as shown,
// its parent's name and its depth, as far as the forest has those.
OX_ITEM void ox_forest_restore(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    const ox_id_map *id_map = &flood->local.id_map;
    const uint64_t *word = ox_record(&work->lines, i);
    const ox_index vertex = ox_id_map_find(id_map, (ox_name)*word++);
    for (uint32_t k = 0; k < forest->objectives && vertex != OX_NO_INDEX; k++) {
        const ox_slot slot = ox_slot_of(forest, vertex, k);
        const ox_label distance = *word++;
        const ox_name parent = forest->parent != NULL ? (ox_name)*word++ : OX_NO_NAME;
        const ox_label depth = forest->depth != NULL ? *word++ : 0;
        if (distance >= ox_shown_label(OX_UNREACHED))
            continue;
        forest->distance[slot] = distance;
        if (parent != OX_NO_NAME)
            forest->parent[slot] = ox_id_map_find(id_map, parent);
        if (forest->depth != NULL)
            forest->depth[slot] = depth;
        if (ox_flood_news(flood, vertex) != 0)
            ox_flood_enlist(flood, slot, ox_flood_news(flood, vertex));
    }
}

// Item: a dirty slot.
OX_ITEM void ox_forest_clean(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    work->flood.forest.marks[work->flood.dirty[i]] = 0;
}

enum { OX_OUTBOX_EDGES, OX_OUTBOX_WAITING };

// Whether item i stands for a slot of the outbox.
OX_ITEM bool ox_forest_outgoing(const ox_forest_work *work, uint64_t i, ox_slot *slot) {
    *slot = work->in_order ? (ox_slot)i : work->flood.outbox[i];
    return !work->in_order ||
           (ox_marks_get(work->flood.forest.marks, *slot) & OX_MARK(OX_OUTBOX)) != 0;
}

OX_ITEM double ox_forest_priority(const ox_near_far *flood, ox_slot slot) {
    return ox_flood_priority(flood, flood->rule, slot % flood->forest.objectives,
                             ox_labels(&flood->forest, flood->rule.measure)[slot]);
}

// Counts a slot's bulletin for each rank that needs it, and writes it if there is room.
OX_ITEM void ox_forest_post(const ox_forest_work *work, ox_index vertex, ox_bulletin bulletin) {
    const ox_local_graph *local = &work->flood.local;
    for (uint64_t mirror_ranks = local->mirror_ranks[vertex]; mirror_ranks != 0;
         mirror_ranks &= mirror_ranks - 1) {
        for (uint32_t rank = ox_lowest_bit(mirror_ranks); rank < local->partition.ranks;
             rank += 64) {
            if (rank == local->rank)
                continue;
            const uint64_t at = ox_aggregated_add64(&work->cursors[rank], 1);
            if (work->bulletins != NULL)
                work->bulletins[at] = bulletin;
        }
    }
}

// Item: a slot of the outbox. Counts its bulletins and its edges, or that it must wait.
OX_ITEM void ox_forest_count_post(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    ox_slot slot;
    if (!ox_forest_outgoing(work, i, &slot))
        return;
    const double priority = ox_forest_priority(flood, slot);
    if (priority > work->next_horizon) {
        lane->tally[OX_OUTBOX_WAITING]++;
        if (~ox_bits_of(priority) > ox_load64(work->nearest))
            ox_atomic_max64(work->nearest, ~ox_bits_of(priority));
        return;
    }
    const ox_index vertex = ox_place_of(&flood->forest, slot).vertex;
    const ox_bulletin none = {0, 0, 0, 0};
    lane->tally[OX_OUTBOX_EDGES] += flood->local.adjacency[OX_OUT].rows[vertex].length;
    ox_forest_post(work, vertex, none);
}

// Item: a slot of the outbox. If it must wait, it moves to a near list, which is idle. If not, it
// is sent, and becomes a seed if it has been waiting.
OX_ITEM void ox_forest_publish(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    ox_slot slot;
    if (!ox_forest_outgoing(work, i, &slot))
        return;
    const double priority = ox_forest_priority(flood, slot);
    if (priority > work->next_horizon) {
        flood->near[0][ox_aggregated_add32(work->waiting, 1)] = slot;
        return;
    }
    const ox_place place = ox_place_of(forest, slot);
    const ox_label depth = forest->depth != NULL ? forest->depth[slot] : 0;
    const ox_bulletin bulletin = {
        flood->local.id_map.names[place.vertex], forest->distance[slot], place.objective,
        depth == OX_UNREACHED ? UINT32_MAX : (uint32_t)ox_double_of(depth)};
    ox_forest_post(work, place.vertex, bulletin);
    ox_marks_clear(forest->marks, slot, OX_MARK(OX_OUTBOX));
    if (priority > flood->horizon)
        ox_flood_enlist(flood, slot, OX_MARK(OX_FAR));
}

// Item: a bulletin that has arrived. Gives the ghost its labels, and leaves in the bulletin's name
// the slot that a flood must start from, or OX_NO_NAME.
OX_ITEM void ox_forest_receive(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    const ox_bulletin bulletin = work->bulletins[i];
    const ox_index ghost = ox_id_map_find(&flood->local.id_map, bulletin.name);
    work->bulletins[i].name = OX_NO_NAME;
    if (ghost == OX_NO_INDEX)
        return;
    const ox_slot slot = ox_slot_of(forest, ghost, bulletin.objective);
    const ox_label depth = bulletin.depth == UINT32_MAX ? OX_UNREACHED : ox_bits_of(bulletin.depth);
    forest->distance[slot] = bulletin.distance;
    if (forest->depth != NULL)
        forest->depth[slot] = depth;
    const ox_label label = flood->rule.measure == OX_DEPTHS ? depth : bulletin.distance;
    if (flood->rule.cutting == (label == OX_UNREACHED))
        work->bulletins[i].name = slot;
}

// Item: a bulletin that was received. This is a kernel apart, because a CPU cannot overlap the
// random reads of the one above across these atomics.
OX_ITEM void ox_forest_take_up(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    if (work->bulletins[i].name != OX_NO_NAME)
        ox_flood_enlist(&work->flood, (ox_slot)work->bulletins[i].name, OX_MARK(OX_FAR));
}

// Reading a forest's results.
typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t objective;
    uint64_t *farthest;
} ox_report_work;

// Which of a forest's trees go into records, and where. The words are those of the first tree.
typedef struct {
    uint32_t first_objective, objectives;
    uint32_t distance_word, parent_word; // the second is 0 to leave the parents out
    uint32_t stride;                     // from one tree's words to the next's
} ox_forest_columns;

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    ox_forest_columns columns;
    ox_records records;
} ox_forest_list_work;

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t objective, room;
    ox_name *names;
} ox_forest_trace_work;

// Item: a vertex. For one objective, tally 0 counts the reached and tally 1 digests the tree.
OX_ITEM void ox_forest_survey(const ox_report_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_place place = {(ox_index)vertex, work->objective};
    if (!ox_is_owned(&work->local, place.vertex))
        return;
    const ox_label distance = forest->distance[ox_slot_of(forest, place.vertex, place.objective)];
    const ox_name parent = ox_name_of(&work->local, ox_parent_of(forest, forest->measure, place));
    lane->tally[1] +=
        ox_hash(ox_hash((uint64_t)work->local.id_map.names[vertex], distance), (uint64_t)parent);
    if (distance == OX_UNREACHED)
        return;
    lane->tally[0]++;
    if (distance > ox_load64(work->farthest))
        ox_atomic_max64(work->farthest, distance);
}

// Item: a record, which begins with a vertex's name.
OX_ITEM void ox_forest_list(const ox_forest_list_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest_columns *columns = &work->columns;
    uint64_t *record = ox_record(&work->records, i);
    const ox_index vertex = ox_find_owned(&work->local, (ox_name)record[0]);
    for (uint32_t k = 0; k < columns->objectives && vertex != OX_NO_INDEX; k++) {
        const ox_slot slot = ox_slot_of(&work->forest, vertex, columns->first_objective + k);
        record[columns->distance_word] = ox_shown_label(work->forest.distance[slot]);
        if (columns->parent_word != 0)
            record[columns->parent_word] =
                (uint64_t)ox_name_of(&work->local, work->forest.parent[slot]);
        record += columns->stride;
    }
}

// One item, which follows parents as an ox_result's `trace` does.
OX_ITEM void ox_forest_trace(const ox_forest_trace_work *work, uint64_t item, ox_lane *lane) {
    ox_index vertex = ox_find_owned(&work->local, work->names[0]);
    for (uint32_t i = 1;
         i < work->room && vertex != OX_NO_INDEX && ox_is_owned(&work->local, vertex); i++) {
        vertex = work->forest.parent[ox_slot_of(&work->forest, vertex, work->objective)];
        work->names[i] = ox_name_of(&work->local, vertex);
    }
}

#endif
