// Kernels for multi-objective paths. The combined graph is never built: a vertex's in-edges there
// are its parents in the guide's trees, and a path's costs follow the one parent in the combined
// tree.
#ifndef OX_KERNELS_MOSP_MOSP_H
#define OX_KERNELS_MOSP_MOSP_H

#include "kernels/sssp/update.h"

// What the combined edge from `source`, which may be no vertex, offers `target`.
OX_ITEM ox_label ox_combined_from(const ox_forest *forest, ox_index source, ox_index target) {
    const ox_link link = {source, target, 0, 0};
    return source == OX_NO_INDEX
               ? OX_UNREACHED
               : ox_offer(forest, OX_COMBINED, link, ox_load64(&forest->distance[source]));
}

// Item: an objective of an net update.
OX_ITEM void ox_mosp_introduce(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const uint32_t objectives = work->flood.forest.objectives;
    ox_forest_introduce(work, work->net_updates[i / objectives], (uint32_t)(i % objectives));
}

// Item: a slot of the guide, whose parent may have changed. Cuts its vertex if the combined tree's
// edge to it is gone or heavier.
OX_ITEM void ox_combined_sever(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_slot slot = ox_trail_slot(&work->cause, i);
    const ox_index vertex = slot / forest->guide.trees, parent = forest->parent[vertex];
    const ox_index rival = forest->guide.parent[slot];
    const ox_label label = ox_load64(&forest->distance[vertex]);
    if (parent != OX_NO_INDEX && ox_combined_from(forest, parent, vertex) > label &&
        ox_cut(&forest->distance[vertex]))
        ox_forest_seed(&work->flood, vertex, vertex);
    const ox_label offer = ox_combined_from(forest, rival, vertex);
    lane->tally[OX_FOREST_OFFERS] +=
        offer < label || (offer == label && offer != OX_UNREACHED && rival != parent);
}

// Item: a slot of the guide, as above. Relaxes the edge from its parent.
OX_ITEM void ox_combined_offer(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_slot slot = ox_trail_slot(&work->cause, i);
    const ox_index vertex = slot / forest->guide.trees, rival = forest->guide.parent[slot];
    const ox_label offer = ox_combined_from(forest, rival, vertex);
    if (rival != forest->parent[vertex] || offer != ox_load64(&forest->distance[vertex]))
        ox_forest_propose(&work->flood, vertex, vertex, offer);
}

// Item: a vertex that was cut. It takes the best that its in-edges offer.
OX_ITEM void ox_combined_pull(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_index vertex = ox_forest_dirty(&work->flood, i);
    ox_label best = OX_UNREACHED;
    for (uint32_t k = 0; k < forest->guide.trees; k++) {
        const ox_index source = forest->guide.parent[vertex * forest->guide.trees + k];
        const ox_label offer = ox_combined_from(forest, source, vertex);
        if (offer < best && !ox_forest_is_seed(forest, source))
            best = offer;
    }
    ox_forest_regrow(&work->flood, vertex, vertex, best);
}

// Item: a dirty vertex. Its parent is the lowest-named in-neighbour whose offer is its label.
OX_ITEM void ox_combined_settle(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_name *names = work->flood.local.id_map.names;
    const ox_index vertex = ox_forest_dirty(&work->flood, i);
    const ox_label label = forest->distance[vertex];
    ox_index parent = OX_NO_INDEX;
    for (uint32_t k = 0; k < forest->guide.trees && label != OX_UNREACHED; k++) {
        const ox_index source = forest->guide.parent[vertex * forest->guide.trees + k];
        if (source != parent && ox_combined_from(forest, source, vertex) == label &&
            (parent == OX_NO_INDEX || names[source] < names[parent]))
            parent = source;
    }
    forest->parent[vertex] = parent;
}

// An owned slot's cost as its parent's gives it.
OX_ITEM ox_label ox_costs_due(const ox_near_far *flood, ox_place place) {
    const ox_forest *forest = &flood->forest;
    const ox_adjacency *in = &flood->local.adjacency[OX_IN];
    const ox_index parent = forest->guide.parent[place.vertex];
    if (parent == OX_NO_INDEX)
        return ox_forest_is_source(flood, place.vertex) ? 0 : OX_UNREACHED;
    const ox_label label =
        ox_load64(&forest->distance[ox_slot_of(forest, parent, place.objective)]);
    const ox_offset edge =
        label != OX_UNREACHED ? ox_row_find(in, in->rows[place.vertex], parent) : OX_NO_EDGE;
    if (edge == OX_NO_EDGE)
        return OX_UNREACHED;
    return ox_bits_of(ox_double_of(label) + ox_weight(&in->arena, edge, place.objective));
}

// Cuts a cost that is not what is due. One that was unreached must still be pulled.
OX_ITEM void ox_costs_audit(const ox_near_far *flood, ox_place place) {
    const ox_slot slot = ox_slot_of(&flood->forest, place.vertex, place.objective);
    ox_label *label = &flood->forest.distance[slot];
    if (!ox_is_owned(&flood->local, place.vertex))
        return;
    const bool is_reached = flood->forest.guide.parent[place.vertex] != OX_NO_INDEX;
    const ox_label cost = ox_load64(label);
    if (cost == OX_UNREACHED && is_reached)
        ox_flood_enlist(flood, slot, OX_MARK(OX_DIRTY));
    else if (cost != ox_costs_due(flood, place) && ox_cut(label))
        ox_forest_seed(flood, place.vertex, slot);
}

// Item: an objective of a vertex whose parent in the guide may have changed.
OX_ITEM void ox_costs_sever(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const uint32_t objectives = work->flood.forest.objectives;
    const ox_place place = {ox_trail_slot(&work->cause, i / objectives),
                            (uint32_t)(i % objectives)};
    ox_costs_audit(&work->flood, place);
}

// Item: an objective of an net update. An edge can get new weights and stay in the tree.
OX_ITEM void ox_costs_reweigh(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_net_update net_update = work->net_updates[i / forest->objectives];
    const ox_place place = {net_update.neighbour, (uint32_t)(i % forest->objectives)};
    if (forest->guide.parent[net_update.neighbour] == net_update.row)
        ox_costs_audit(&work->flood, place);
}

// Item: a slot that was cut.
OX_ITEM void ox_costs_pull(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    const ox_slot slot = ox_forest_dirty(flood, i);
    const ox_place place = ox_place_of(&flood->forest, slot);
    const ox_index parent = flood->forest.guide.parent[place.vertex];
    if (parent != OX_NO_INDEX &&
        !ox_forest_is_seed(&flood->forest, ox_slot_of(&flood->forest, parent, place.objective)))
        ox_forest_regrow(flood, place.vertex, slot, ox_costs_due(flood, place));
}

#endif
