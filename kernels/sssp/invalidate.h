// Kernels that find what hangs under a forest's cut slots by climbing parents, where a flood down
// the tree would take too many hops: for a few samples, or for all slots by pointer jumping.
#ifndef OX_KERNELS_SSSP_INVALIDATE_H
#define OX_KERNELS_SSSP_INVALIDATE_H

#include "kernels/sssp/update.h"

// In place of an ancestor: the climb has ended at a root, or at a cut.
#define OX_ROOTED (UINT32_MAX - 1)
#define OX_FELLED UINT32_MAX

enum { OX_LEAPS = 7 }; // in one pass: fewer passes against reading what others are yet to shorten

OX_ITEM ox_slot ox_prune_above(const ox_forest *forest, ox_place place) {
    const ox_index parent = ox_parent_of(forest, forest->measure, place);
    const ox_label label = forest->distance[ox_slot_of(forest, place.vertex, place.objective)];
    const ox_slot above =
        parent == OX_NO_INDEX ? OX_ROOTED : ox_slot_of(forest, parent, place.objective);
    return above | (label == OX_UNREACHED ? OX_FELLED : 0); // no branch, so both loads fly at once
}

OX_ITEM ox_place ox_prune_sampled(const ox_near_far *flood, uint64_t i) {
    const ox_place place = {(ox_index)(ox_mix(i) % flood->local.id_map.count),
                            (uint32_t)(i % flood->forest.objectives)};
    return place;
}

OX_ITEM ox_label ox_prune_sampled_label(const ox_near_far *flood, uint64_t i) {
    const ox_place place = ox_prune_sampled(flood, i);
    return flood->forest.distance[ox_slot_of(&flood->forest, place.vertex, place.objective)];
}

// Item: a sample.
OX_ITEM void ox_prune_remember(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    work->samples[i] = ox_prune_sampled_label(&work->flood, i);
}

// Item: a sample. It counts as lost if its label is not the one remembered.
OX_ITEM void ox_prune_compare(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_label label = ox_prune_sampled_label(&work->flood, i);
    lane->tally[OX_FOREST_REACHED] += label != OX_UNREACHED;
    lane->tally[OX_FOREST_LOST] += label != OX_UNREACHED && label != work->samples[i];
}

// Item: a sample. It climbs only work->hops, so the lost are never overestimated but by chance.
OX_ITEM void ox_prune_sample(const ox_forest_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_place start = ox_prune_sampled(&work->flood, i);
    ox_slot above = ox_prune_above(forest, start);
    if (above == OX_FELLED || !ox_is_owned(&work->flood.local, start.vertex))
        return;
    for (uint32_t hop = 0; hop < work->hops && above < OX_ROOTED; hop++)
        above = ox_prune_above(forest, ox_place_of(forest, above));
    lane->tally[OX_FOREST_REACHED]++;
    lane->tally[OX_FOREST_LOST] += above == OX_FELLED;
}

// Each slot's known ancestor is kept in a list that is idle between floods.
OX_ITEM ox_slot *ox_prune_ancestors(const ox_forest_work *work) {
    return work->flood.near[0];
}

// Item: a slot, after an unfinished flood.
OX_ITEM void ox_prune_point(const ox_forest_work *work, uint64_t slot, ox_lane *lane) {
    const ox_forest *forest = &work->flood.forest;
    const ox_slot above = ox_prune_above(forest, ox_place_of(forest, (ox_slot)slot));
    ox_prune_ancestors(work)[slot] = above;
    lane->tally[OX_FOREST_REACHED] += above != OX_FELLED;
    const uint32_t waiting = OX_MARK(OX_NEAR_0) | OX_MARK(OX_NEAR_1) | OX_MARK(OX_FAR);
    if (above == OX_FELLED && (forest->marks[slot] & waiting) != 0)
        forest->marks[slot] &= (uint8_t)~waiting;
}

// Item: a slot. Whatever it reads of others, old or new, is an ancestor.
OX_ITEM void ox_prune_leap(const ox_forest_work *work, uint64_t slot, ox_lane *lane) {
    ox_slot *ancestors = ox_prune_ancestors(work), above = ancestors[slot];
    if (above >= OX_ROOTED)
        return;
    for (uint32_t leap = 0; leap < OX_LEAPS && above < OX_ROOTED; leap++)
        above = ox_load32(&ancestors[above]);
    ox_store32(&ancestors[slot], above);
    lane->tally[OX_FOREST_LOST] += above == OX_FELLED;
    lane->tally[OX_FOREST_CLIMBING] += above < OX_ROOTED;
}

// Item: a slot.
OX_ITEM void ox_prune_fell(const ox_forest_work *work, uint64_t slot, ox_lane *lane) {
    const ox_near_far *flood = &work->flood;
    if (ox_prune_ancestors(work)[slot] != OX_FELLED || flood->forest.distance[slot] == OX_UNREACHED)
        return;
    flood->forest.distance[slot] = OX_UNREACHED;
    ox_flood_enlist(flood, (ox_slot)slot,
                    ox_flood_news(flood, ox_place_of(&flood->forest, (ox_slot)slot).vertex));
}

#endif
