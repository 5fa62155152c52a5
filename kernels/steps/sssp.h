// Steps around the floods of kernels/flood.h: their seeds, their news, and the parents.
#ifndef OX_KERNELS_STEPS_SSSP_H
#define OX_KERNELS_STEPS_SSSP_H

#include "kernels/change.h"
#include "kernels/flood.h"

// A slot's labels, from its owner to the ranks that hold it as a ghost.
typedef struct {
    ox_name name;
    ox_label distance;
    uint32_t objective;
    uint32_t depth; // UINT32_MAX for OX_UNREACHED
} ox_bulletin;

typedef struct {
    ox_flood flood;
    const ox_edit *edits; // of the out-rows
    ox_records lines;
    uint64_t *cursors; // for each rank: a count of bulletins, or where the next one goes
    ox_bulletin *bulletins;
    const uint64_t *starts; // of a sweep
    ox_records records;
    uint32_t objective;
    uint64_t *farthest;
} ox_sssp_work;

// A slot, taken apart.
typedef struct {
    ox_slot slot;
    ox_index vertex;
    uint32_t objective;
} ox_place;

// Dirty slot number i.
OX_ITEM ox_place ox_sssp_dirty(const ox_flood *flood, uint64_t i) {
    const ox_slot slot = flood->dirty != NULL ? flood->dirty[i] : (ox_slot)i;
    const ox_place place = {slot, slot / flood->forest.objectives, slot % flood->forest.objectives};
    return place;
}

// Makes a slot whose label has changed a seed of the next flood.
OX_ITEM void ox_sssp_seed(const ox_flood *flood, ox_index vertex, ox_slot slot) {
    ox_flood_enlist(flood, slot, OX_MARK(OX_FAR) | ox_flood_news(flood, vertex));
}

OX_ITEM bool ox_sssp_is_source(const ox_flood *flood, ox_place place) {
    return flood->forest.distance[place.slot] == 0 &&
           flood->slice.directory.names[place.vertex] == flood->forest.source;
}

// Item: an objective. Tally 0 counts the trees whose source this rank owns.
OX_ITEM void ox_sssp_plant(const ox_sssp_work *work, uint64_t objective, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_index source = ox_directory_find(&flood->slice.directory, flood->forest.source);
    if (source == OX_NO_INDEX || !ox_is_owned(&flood->slice, source))
        return;
    const ox_slot slot = source * flood->forest.objectives + (uint32_t)objective;
    flood->forest.distance[slot] = 0;
    ox_sssp_seed(flood, source, slot);
    lane->tally[0]++;
}

// Item: a sample of the rows. Tallies the rows that have edges and their edges, then for a first
// edge that is not 0: its count and its weight's logarithm, in 256ths of a binary order.
OX_ITEM void ox_sssp_gauge(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_slice *slice = &work->flood.slice;
    const ox_index vertex = (ox_index)(ox_mix(i) % slice->directory.count);
    const ox_row row = slice->side[OX_OUT].rows[vertex];
    if (row.length == 0)
        return;
    const double weight = ox_weight(&slice->side[OX_OUT].arena, row.start, work->objective);
    lane->tally[0]++;
    lane->tally[1] += row.length;
    lane->tally[2] += weight > 0;
    lane->tally[3] += ox_bits_of(weight) >> 44;
}

// One objective of one edit.
typedef struct {
    ox_edit edit;
    ox_slot from, to;
    ox_label offer; // what the edge now offers its target
} ox_edited;

OX_ITEM ox_edited ox_sssp_edited(const ox_sssp_work *work, uint64_t i) {
    const ox_forest *forest = &work->flood.forest;
    const ox_edit edit = work->edits[i / forest->objectives];
    const uint32_t objective = (uint32_t)(i % forest->objectives);
    ox_edited edited = {edit, edit.row * forest->objectives + objective,
                        edit.end * forest->objectives + objective, OX_UNREACHED};
    if (edit.operation != OX_DELETE)
        edited.offer = ox_flood_offer(
            &work->flood, edited.from, ox_load64(&forest->distance[edited.from]), edited.to,
            ox_double_of(ox_record(&work->lines, edit.record)[OX_CHANGE_HEAD + objective]));
    return edited;
}

// Item: an objective of an edit. Cuts a vertex whose tree edge is gone or heavier, and sends the
// source of a new edge between ranks to the rank that may not have heard of it.
OX_ITEM void ox_sssp_sever(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_edited edited = ox_sssp_edited(work, i);
    if (edited.edit.operation == OX_INSERT) {
        if (!ox_is_owned(&flood->slice, edited.edit.end))
            ox_flood_enlist(flood, edited.from, OX_MARK(OX_OUTBOX));
    } else if (flood->forest.parent[edited.to] == edited.edit.row &&
               edited.offer > ox_load64(&flood->forest.distance[edited.to]) &&
               ox_flood_cut(flood, edited.to)) {
        ox_sssp_seed(flood, edited.edit.end, edited.to);
    }
}

// Item: an objective of an edit. Relaxes a new or reweighted edge.
OX_ITEM void ox_sssp_offer(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_edited edited = ox_sssp_edited(work, i);
    const ox_outcome outcome =
        ox_flood_lower(&work->flood, edited.edit.end, edited.to, edited.offer, false);
    if (outcome == OX_TAKEN)
        ox_sssp_seed(&work->flood, edited.edit.end, edited.to);
    else if (outcome == OX_TIED)
        ox_flood_enlist(&work->flood, edited.to, OX_MARK(OX_DIRTY));
}

// Whether a reached slot has depth 0, once ox_sssp_settle has looked for a nearer parent.
OX_ITEM bool ox_sssp_is_anchor(const ox_flood *flood, ox_place place) {
    const ox_forest *forest = &flood->forest;
    const ox_index parent = forest->parent[place.slot];
    if (parent == OX_NO_INDEX)
        return ox_sssp_is_source(flood, place);
    return forest->distance[parent * forest->objectives + place.objective] <
           forest->distance[place.slot];
}

// Item: a dirty slot. Cuts its depth, unless that was 0 and stays 0.
OX_ITEM void ox_sssp_unanchor(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_place place = ox_sssp_dirty(flood, i);
    if (flood->forest.distance[place.slot] == OX_UNREACHED ||
        !ox_is_owned(&flood->slice, place.vertex) ||
        (flood->forest.depth[place.slot] == 0 && ox_sssp_is_anchor(flood, place)))
        return;
    if (ox_flood_cut(flood, place.slot))
        ox_sssp_seed(flood, place.vertex, place.slot);
}

// Team item: a dirty slot. If its label was cut, it takes the best that its in-edges offer.
OX_ITEM bool ox_sssp_pull(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_place place = ox_sssp_dirty(flood, i);
    const ox_side *in = &flood->slice.side[OX_IN];
    ox_label *labels = ox_flood_labels(flood);
    if (ox_load64(&labels[place.slot]) != OX_UNREACHED || !ox_is_owned(&flood->slice, place.vertex))
        return true;
    const ox_row row = in->rows[place.vertex];
    if (ox_team_too_small(lane, row.length))
        return false;
    ox_label best = flood->on_depth && ox_sssp_is_anchor(flood, place) ? 0 : OX_UNREACHED;
    OX_TEAM_FOR (j, row.length, lane) {
        const ox_slot from =
            in->arena.ends[row.start + j] * flood->forest.objectives + place.objective;
        const ox_label offer =
            ox_flood_offer(flood, from, ox_load64(&labels[from]), place.slot,
                           ox_weight(&in->arena, row.start + j, place.objective));
        best = OX_MIN(best, offer);
    }
    best = ox_team_min(lane, best);
    if (ox_lane_index(lane) == 0 && best != OX_UNREACHED) {
        ox_atomic_min64(&labels[place.slot], best);
        ox_sssp_seed(flood, place.vertex, place.slot);
    }
    return true;
}

// Team item: a dirty slot. Its parent is the lowest-named in-neighbour whose offer is its label.
// On distances only nearer neighbours qualify, and tally 0 counts the slots that have none; on
// depths those slots are settled.
OX_ITEM bool ox_sssp_settle(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_place place = ox_sssp_dirty(flood, i);
    const ox_side *in = &flood->slice.side[OX_IN];
    const ox_name *names = flood->slice.directory.names;
    const ox_label *labels = ox_flood_labels(flood), label = labels[place.slot];
    if (!ox_is_owned(&flood->slice, place.vertex) || (flood->on_depth && label == 0))
        return true;
    const ox_row row = in->rows[place.vertex];
    const uint32_t length = label == OX_UNREACHED ? 0 : row.length;
    if (ox_team_too_small(lane, length))
        return false;
    ox_index parent = OX_NO_INDEX;
    OX_TEAM_FOR (j, length, lane) {
        const ox_index vertex = in->arena.ends[row.start + j];
        const ox_slot from = vertex * flood->forest.objectives + place.objective;
        if (labels[from] < label &&
            ox_flood_offer(flood, from, labels[from], place.slot,
                           ox_weight(&in->arena, row.start + j, place.objective)) == label &&
            (parent == OX_NO_INDEX || names[vertex] < names[parent]))
            parent = vertex;
    }
    if (ox_team_size(lane) > 1) {
        const uint64_t name = parent == OX_NO_INDEX ? UINT64_MAX : (uint64_t)names[parent];
        const uint64_t lowest = ox_team_min(lane, name);
        parent = (ox_index)ox_team_min(lane, name == lowest ? parent : OX_NO_INDEX);
    }
    if (ox_lane_index(lane) == 0) {
        flood->forest.parent[place.slot] = parent;
        lane->tally[0] +=
            parent == OX_NO_INDEX && label != OX_UNREACHED && !ox_sssp_is_source(flood, place);
    }
    return true;
}

// Item: a dirty slot.
OX_ITEM void ox_sssp_clean(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    work->flood.forest.marks[work->flood.dirty[i]] = 0;
}

// Item: a slot of the outbox. Counts its bulletins, or writes them once there is room.
OX_ITEM void ox_sssp_publish(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    const ox_slot slot = flood->outbox[i];
    const ox_index vertex = slot / forest->objectives;
    const ox_label depth = forest->depth != NULL ? forest->depth[slot] : 0;
    const ox_bulletin bulletin = {
        flood->slice.directory.names[vertex], forest->distance[slot], slot % forest->objectives,
        depth == OX_UNREACHED ? UINT32_MAX : (uint32_t)ox_double_of(depth)};
    const uint64_t audience = flood->slice.audience[vertex];
    for (uint32_t rank = 0; rank < flood->slice.partition.ranks; rank++) {
        if ((audience >> rank % 64 & 1) == 0 || rank == flood->slice.rank)
            continue;
        const uint64_t at = ox_atomic_add64(&work->cursors[rank], 1);
        if (work->bulletins != NULL)
            work->bulletins[at] = bulletin;
    }
    if (work->bulletins != NULL)
        ox_marks_clear(forest->marks, slot, OX_MARK(OX_OUTBOX));
}

// Item: a bulletin that has arrived.
OX_ITEM void ox_sssp_receive(const ox_sssp_work *work, uint64_t i, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_bulletin bulletin = work->bulletins[i];
    const ox_index ghost = ox_directory_find(&flood->slice.directory, bulletin.name);
    if (ghost == OX_NO_INDEX)
        return;
    const ox_slot slot = ghost * flood->forest.objectives + bulletin.objective;
    flood->forest.distance[slot] = bulletin.distance;
    if (flood->forest.depth != NULL)
        flood->forest.depth[slot] =
            bulletin.depth == UINT32_MAX ? OX_UNREACHED : ox_bits_of(bulletin.depth);
    if (flood->cutting == (ox_flood_labels(flood)[slot] == OX_UNREACHED))
        ox_flood_enlist(flood, slot, OX_MARK(OX_FAR));
}

OX_ITEM ox_name ox_sssp_parent_name(const ox_flood *flood, ox_slot slot) {
    const ox_index parent = flood->forest.parent[slot];
    return parent == OX_NO_INDEX ? OX_NO_NAME : flood->slice.directory.names[parent];
}

// Item: a vertex. For one objective, tally 0 counts the reached and tally 1 digests the tree.
OX_ITEM void ox_sssp_survey(const ox_sssp_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_flood *flood = &work->flood;
    const ox_slot slot = (ox_slot)vertex * flood->forest.objectives + work->objective;
    const ox_label distance = flood->forest.distance[slot];
    if (!ox_is_owned(&flood->slice, (ox_index)vertex))
        return;
    lane->tally[1] += ox_hash(ox_hash((uint64_t)flood->slice.directory.names[vertex], distance),
                              (uint64_t)ox_sssp_parent_name(flood, slot));
    if (distance == OX_UNREACHED)
        return;
    lane->tally[0]++;
    if (distance > ox_load64(work->farthest))
        ox_atomic_max64(work->farthest, distance);
}

// Item: a vertex. Adds each objective's distance and parent to its record in a sweep.
OX_ITEM void ox_sssp_list(const ox_sssp_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    if (work->starts[vertex + 1] == work->starts[vertex])
        return;
    uint64_t *record = ox_record(&work->records, work->starts[vertex]);
    for (uint32_t k = 0; k < forest->objectives; k++) {
        const ox_slot slot = (ox_slot)vertex * forest->objectives + k;
        const ox_label infinity = 0x7ff0000000000000ULL;
        record[1 + 2 * k] = OX_MIN(forest->distance[slot], infinity);
        record[2 + 2 * k] = (uint64_t)ox_sssp_parent_name(&work->flood, slot);
    }
}

#endif
