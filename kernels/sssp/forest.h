// Trees from one source, and what an edge offers their labels.
#ifndef OX_KERNELS_SSSP_FOREST_H
#define OX_KERNELS_SSSP_FOREST_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

typedef uint32_t ox_slot;  // vertex * objectives + objective
typedef uint64_t ox_label; // the bits of a double that is not negative, so they order as integers

#define OX_UNREACHED UINT64_MAX

// What labels measure.
typedef enum {
    OX_DISTANCES, // along the graph's edges, by their weights
    OX_DEPTHS,    // along the tight edges between vertices at one distance, in hops
    OX_COMBINED,  // along the edges of the guide's trees, by which of them hold each
    OX_COSTS,     // along the edges of the guide's one tree, by their weights
} ox_measure;

// The trees that the labels of another forest follow.
typedef struct {
    const ox_index *parent; // by vertex, then tree
    uint32_t trees;
    uint32_t full, discount[OX_MAX_OBJECTIVES]; // a combined edge weighs `full`, less its trees'
} ox_guide;

// By slot, on the device. A ghost holds its owner's labels, and no parent.
typedef struct {
    ox_measure measure; // of `distance`
    uint32_t objectives;
    ox_name source;
    ox_label *distance;
    ox_label *depth;  // NULL while every depth is 0
    ox_index *parent; // NULL for costs, whose parents are the guide's
    uint8_t *marks;   // all clear between batches
    ox_guide guide;
    ox_zones zones; // set for the time of a pass
} ox_forest;

// A slot, taken apart.
typedef struct {
    ox_index vertex;
    uint32_t objective;
} ox_place;

OX_ITEM ox_slot ox_slot_of(const ox_forest *forest, ox_index vertex, uint32_t objective) {
    return vertex * forest->objectives + objective;
}

OX_ITEM ox_place ox_place_of(const ox_forest *forest, ox_slot slot) {
    const ox_place place = {slot / forest->objectives, slot % forest->objectives};
    return place;
}

// The slots whose label or parent an update may have changed. Some are ghosts.
typedef struct {
    const ox_slot *slots; // on the device; NULL for the slots from 0 on
    uint64_t count;
} ox_trail;

OX_ITEM ox_slot ox_trail_slot(const ox_trail *trail, uint64_t i) {
    return trail->slots != NULL ? trail->slots[i] : (ox_slot)i;
}

// One objective of one edge.
typedef struct {
    ox_index source, target;
    uint32_t objective;
    double weight;
} ox_link;

OX_ITEM ox_label *ox_labels(const ox_forest *forest, ox_measure measure) {
    return measure == OX_DEPTHS ? forest->depth : forest->distance;
}

OX_ITEM ox_index ox_parent_of(const ox_forest *forest, ox_measure measure, ox_place place) {
    return measure == OX_COSTS ? forest->guide.parent[place.vertex]
                               : forest->parent[ox_slot_of(forest, place.vertex, place.objective)];
}

// The edge's weight in the combined graph; 0 if it is not there.
OX_ITEM uint32_t ox_combined_weight(const ox_guide *guide, ox_index source, ox_index target) {
    uint32_t discount = 0;
    for (uint32_t k = 0; k < guide->trees; k++)
        discount += guide->parent[target * guide->trees + k] == source ? guide->discount[k] : 0;
    return discount != 0 ? guide->full - discount : 0;
}

// Whether paths may go on from a vertex: from no zone but their source.
OX_ITEM bool ox_forest_may_leave(const ox_forest *forest, ox_index vertex) {
    return !ox_is_zone(forest->zones, vertex) || forest->zones.names[vertex] == forest->source;
}

// What a link offers its target when its source has this label, and may be left.
OX_ITEM ox_label ox_offer_onward(const ox_forest *forest, ox_measure measure, ox_link link,
                                 ox_label label) {
    bool is_open = true;
    if (measure == OX_DEPTHS) {
        const ox_label distance = forest->distance[ox_slot_of(forest, link.source, link.objective)];
        is_open = distance != OX_UNREACHED &&
                  forest->distance[ox_slot_of(forest, link.target, link.objective)] == distance &&
                  ox_bits_of(ox_double_of(distance) + link.weight) == distance;
        link.weight = 1;
    } else if (measure == OX_COMBINED) {
        link.weight = ox_combined_weight(&forest->guide, link.source, link.target);
        is_open = link.weight != 0;
    } else if (measure == OX_COSTS) {
        is_open = forest->guide.parent[link.target] == link.source;
    }
    const ox_label sum = ox_bits_of(ox_double_of(label) + link.weight);
    return is_open && label != OX_UNREACHED ? sum : OX_UNREACHED;
}

// The same for any source. A guide's trees pass through no zone, so what follows one need not look.
OX_ITEM ox_label ox_offer(const ox_forest *forest, ox_measure measure, ox_link link,
                          ox_label label) {
    const bool is_closed = measure <= OX_DEPTHS && !ox_forest_may_leave(forest, link.source);
    return ox_offer_onward(forest, measure, link, is_closed ? OX_UNREACHED : label);
}

// Whether the target's label rests on the source's.
OX_ITEM bool ox_hangs_from(const ox_forest *forest, ox_measure measure, ox_link link) {
    const ox_place child = {link.target, link.objective};
    return ox_parent_of(forest, measure, child) == link.source &&
           (measure != OX_DEPTHS ||
            forest->distance[ox_slot_of(forest, link.target, link.objective)] ==
                forest->distance[ox_slot_of(forest, link.source, link.objective)]);
}

// A label as results show it: infinite if unreached.
OX_ITEM uint64_t ox_shown_label(ox_label label) {
    return OX_MIN(label, (ox_label)0x7ff0000000000000ULL);
}

OX_ITEM ox_name ox_name_of(const ox_local_graph *local, ox_index vertex) {
    return vertex == OX_NO_INDEX ? OX_NO_NAME : local->id_map.names[vertex];
}

#endif
