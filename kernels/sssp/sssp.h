// Kernels for shortest-path trees: what a batch does to them, and their parents.
#ifndef OX_KERNELS_SSSP_SSSP_H
#define OX_KERNELS_SSSP_SSSP_H

#include "kernels/sssp/update.h"

// Item: a sample of the rows. Tallies the rows that have edges and their edges, then for a first
// edge that is not 0: its count and its weight's logarithm, in 256ths of a binary order.
OX_ITEM void ox_sssp_gauge(const ox_report_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_index vertex = (ox_index)(ox_mix(i) % local->id_map.count);
    const ox_row row = local->adjacency[OX_OUT].rows[vertex];
    if (row.length == 0 || !ox_is_owned(local, vertex))
        return;
    const double weight = ox_weight(&local->adjacency[OX_OUT].arena, row.start, work->objective);
    lane->tally[0]++;
    lane->tally[1] += row.length;
    lane->tally[2] += weight > 0;
    lane->tally[3] += ox_bits_of(weight) >> 44;
}

// One objective of one net update.
typedef struct {
    ox_net_update net_update;
    uint32_t objective;
    ox_slot to;
    ox_label offer; // what the edge now offers its target
} ox_edited;

OX_ITEM ox_edited ox_sssp_edited(const ox_forest_work *work, uint64_t i) {
    const ox_forest *forest = &work->flood.forest;
    const ox_net_update net_update = work->net_updates[i / forest->objectives];
    const uint32_t objective = (uint32_t)(i % forest->objectives);
    ox_edited edited = {net_update, objective, ox_slot_of(forest, net_update.neighbour, objective),
                        OX_UNREACHED};
    if (net_update.operation == OX_DELETE)
        return edited;
    const ox_link link = {
        net_update.row, net_update.neighbour, objective,
        ox_double_of(ox_record(&work->lines, net_update.record)[OX_CHANGE_HEAD + objective])};
    edited.offer =
        ox_offer(forest, OX_DISTANCES, link,
                 ox_load64(&forest->distance[ox_slot_of(forest, net_update.row, objective)]));
    return edited;
}

// Whether an offer that is no worse than its target's label may change that, or the parent.
OX_ITEM bool ox_sssp_may_matter(const ox_near_far *flood, ox_edited edited, ox_label label) {
    if (edited.offer == OX_UNREACHED || !ox_is_owned(&flood->local, edited.net_update.neighbour))
        return false;
    if (edited.offer < label || flood->forest.depth != NULL)
        return true;
    // With every depth 0, the parent stays unless a lower name ties, or its edge is now absorbed.
    const ox_index parent = flood->forest.parent[edited.to];
    const ox_slot from = ox_slot_of(&flood->forest, edited.net_update.row, edited.objective);
    return ox_load64(&flood->forest.distance[from]) == label ||
           ox_name_of(&flood->local, edited.net_update.row) < ox_name_of(&flood->local, parent);
}

// Item: an objective of an net update. Cuts a vertex whose tree edge is gone or heavier.
OX_ITEM void ox_sssp_sever(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_edited edited = ox_sssp_edited(work, i);
    ox_label *label = &flood->forest.distance[edited.to];
    ox_forest_introduce(work, edited.net_update, edited.objective);
    const ox_label held = ox_load64(label);
    if (edited.offer <= held)
        lane->tally[OX_FOREST_OFFERS] += ox_sssp_may_matter(flood, edited, held);
    else if (flood->forest.parent[edited.to] == edited.net_update.row && ox_cut(label))
        ox_forest_seed(flood, edited.net_update.neighbour, edited.to);
}

// Item: an objective of an net update. Relaxes a new or reweighted edge.
OX_ITEM void ox_sssp_offer(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_edited edited = ox_sssp_edited(work, i);
    ox_forest_propose(&work->flood, edited.net_update.neighbour, edited.to, edited.offer);
}

// Whether a reached slot has depth 0, once ox_sssp_settle has looked for a nearer parent.
OX_ITEM bool ox_sssp_is_anchor(const ox_near_far *flood, ox_place place) {
    const ox_forest *forest = &flood->forest;
    const ox_slot slot = ox_slot_of(forest, place.vertex, place.objective);
    const ox_index parent = forest->parent[slot];
    if (parent == OX_NO_INDEX)
        return ox_forest_is_source(flood, place.vertex);
    return forest->distance[ox_slot_of(forest, parent, place.objective)] < forest->distance[slot];
}

// Item: a dirty slot. Cuts its depth, unless that was 0 and stays 0.
OX_ITEM void ox_sssp_unanchor(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_slot slot = ox_forest_dirty(flood, i);
    const ox_place place = ox_place_of(&flood->forest, slot);
    if (flood->forest.distance[slot] == OX_UNREACHED || !ox_is_owned(&flood->local, place.vertex) ||
        (flood->forest.depth[slot] == 0 && ox_sssp_is_anchor(flood, place)))
        return;
    if (ox_cut(&flood->forest.depth[slot]))
        ox_forest_seed(flood, place.vertex, slot);
}

OX_ITEM ox_link ox_sssp_in_link(const ox_near_far *flood, ox_place place, ox_offset edge) {
    const ox_arena *arena = &flood->local.adjacency[OX_IN].arena;
    const ox_link link = {arena->neighbours[edge], place.vertex, place.objective,
                          ox_weight(arena, edge, place.objective)};
    return link;
}

// Team item: a dirty slot. If its label was cut, it takes the best that its in-edges offer.
OX_ITEM bool ox_sssp_pull(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    const ox_measure measure = flood->rule.measure == OX_DEPTHS ? OX_DEPTHS : OX_DISTANCES;
    const ox_slot slot = ox_forest_dirty(flood, i);
    const ox_place place = ox_place_of(forest, slot);
    const ox_label *labels = ox_labels(forest, measure);
    if (ox_load64(&labels[slot]) != OX_UNREACHED || !ox_is_owned(&flood->local, place.vertex))
        return true;
    const ox_row row = flood->local.adjacency[OX_IN].rows[place.vertex];
    if (ox_team_too_small(lane, row.length))
        return false;
    ox_label best = measure == OX_DEPTHS && ox_sssp_is_anchor(flood, place) ? 0 : OX_UNREACHED;
    OX_TEAM_FOR (j, row.length, lane) {
        const ox_link link = ox_sssp_in_link(flood, place, row.start + j);
        const ox_slot from = ox_slot_of(forest, link.source, place.objective);
        const ox_label label = ox_load64(&labels[from]);
        const ox_label offer = ox_offer(forest, measure, link, label);
        if (offer < best && !ox_forest_is_seed(forest, from))
            best = offer;
    }
    best = ox_team_min(lane, best);
    if (ox_lane_index(lane) == 0)
        ox_forest_regrow(flood, place.vertex, slot, best);
    return true;
}

// Team item: a dirty slot. Its parent is the lowest-named in-neighbour whose offer is its label.
// On distances only nearer neighbours qualify, and the slots that have none are orphans; on depths
// those slots are settled.
OX_ITEM bool ox_sssp_settle(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_forest *forest = &flood->forest;
    const ox_measure measure = flood->rule.measure == OX_DEPTHS ? OX_DEPTHS : OX_DISTANCES;
    const ox_slot slot = ox_forest_dirty(flood, i);
    const ox_place place = ox_place_of(forest, slot);
    const ox_name *names = flood->local.id_map.names;
    const ox_label *labels = ox_labels(forest, measure), label = labels[slot];
    if (!ox_is_owned(&flood->local, place.vertex) || (measure == OX_DEPTHS && label == 0))
        return true;
    const ox_row row = flood->local.adjacency[OX_IN].rows[place.vertex];
    const uint32_t length = label == OX_UNREACHED ? 0 : row.length;
    if (ox_team_too_small(lane, length))
        return false;
    ox_index parent = OX_NO_INDEX;
    OX_TEAM_FOR (j, length, lane) {
        const ox_link link = ox_sssp_in_link(flood, place, row.start + j);
        if (measure == OX_DISTANCES && link.weight > ox_double_of(label))
            continue; // it cannot be tight, which saves the random read
        const ox_label nearer = labels[ox_slot_of(forest, link.source, place.objective)];
        // Which edge is tight is too hard to predict for a branch; ties are rare.
        const uint32_t is_tight =
            (nearer < label) & (ox_offer(forest, measure, link, nearer) == label);
        const ox_index candidate = link.source | (is_tight - 1);
        if (OX_MAX(parent, candidate) == OX_NO_INDEX)
            parent = OX_MIN(parent, candidate);
        else if (names[candidate] < names[parent])
            parent = candidate;
    }
    if (ox_team_size(lane) > 1) {
        const uint64_t name = parent == OX_NO_INDEX ? UINT64_MAX : (uint64_t)names[parent];
        const uint64_t lowest = ox_team_min(lane, name);
        parent = (ox_index)ox_team_min(lane, name == lowest ? parent : OX_NO_INDEX);
    }
    if (ox_lane_index(lane) == 0) {
        forest->parent[slot] = parent;
        lane->tally[OX_FOREST_ORPHANS] += parent == OX_NO_INDEX && label != OX_UNREACHED &&
                                          !ox_forest_is_source(flood, place.vertex);
    }
    return true;
}

#endif
