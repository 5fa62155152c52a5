// Kernels that take samples for src/sssp/heuristics.c. No result depends on them.
#ifndef OX_KERNELS_SSSP_SAMPLES_H
#define OX_KERNELS_SSSP_SAMPLES_H

#include "kernels/sssp/pointer_jumping.h"

// The tallies of a sample of nodes.
enum {
    OX_SAMPLE_REACHED,
    OX_SAMPLE_CHANGED, // those of them whose distance has changed, or will
    OX_SAMPLE_TALLIES,
};

OX_ITEM ox_node ox_sampled_node(const ox_forest *forest, ox_index vertices, uint64_t i) {
    const ox_node node = {(ox_index)(ox_mix(i) % vertices), (uint32_t)(i % forest->objectives)};
    return node;
}

typedef struct {
    ox_forest forest;
    ox_index vertices;
    ox_distance *before; // by sample: the first kernel writes them, and the second reads them
} ox_sample_distances_work;

OX_ITEM ox_distance ox_sampled_distance(const ox_sample_distances_work *work, uint64_t i) {
    const ox_node node = ox_sampled_node(&work->forest, work->vertices, i);
    return work->forest.distance[ox_slot_of(&work->forest, node.vertex, node.objective)];
}

// Item: a sample.
OX_ITEM void ox_sample_distances(const ox_sample_distances_work *work, uint64_t i, ox_lane *lane) {
    work->before[i] = ox_sampled_distance(work, i);
}

// Item: a sample. It counts as changed if its distance is not what it was.
OX_ITEM void ox_sample_changes(const ox_sample_distances_work *work, uint64_t i, ox_lane *lane) {
    const ox_distance distance = ox_sampled_distance(work, i);
    lane->tally[OX_SAMPLE_REACHED] += distance != OX_UNREACHED;
    lane->tally[OX_SAMPLE_CHANGED] += distance != OX_UNREACHED && distance != work->before[i];
}

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t hops;
} ox_sample_ancestors_work;

// Item: a sample. It counts as changed if an ancestor within `hops` is invalidated. Those farther
// up are missed, so the change is never overestimated but by chance.
OX_ITEM void ox_sample_ancestors(const ox_sample_ancestors_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_node start = ox_sampled_node(forest, work->local.id_map.count, i);
    ox_slot above = ox_slot_above(forest, start);
    if (above == OX_AT_INVALID || !ox_is_owned(&work->local, start.vertex))
        return;
    for (uint32_t hop = 0; hop < work->hops && above < OX_AT_ROOT; hop++)
        above = ox_slot_above(forest, ox_node_of(forest, above));
    lane->tally[OX_SAMPLE_REACHED]++;
    lane->tally[OX_SAMPLE_CHANGED] += above == OX_AT_INVALID;
}

enum { OX_CLIMB_REACHED, OX_CLIMB_HOPS, OX_CLIMB_UNFINISHED, OX_CLIMB_TALLIES };

// Item: a sample, of a whole graph. It climbs towards the source.
OX_ITEM void ox_sample_depths(const ox_sample_ancestors_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    ox_slot above = ox_slot_above(forest, ox_sampled_node(forest, work->local.id_map.count, i));
    lane->tally[OX_CLIMB_REACHED] += above != OX_AT_INVALID;
    for (uint32_t hop = 0; hop < work->hops && above < OX_AT_ROOT; hop++) {
        above = ox_slot_above(forest, ox_node_of(forest, above));
        lane->tally[OX_CLIMB_HOPS]++;
    }
    lane->tally[OX_CLIMB_UNFINISHED] += above < OX_AT_ROOT;
}

typedef struct {
    ox_local_graph local;
    uint32_t objective;
} ox_sample_weights_work;

enum {
    OX_WEIGHTS_ROWS,       // that have edges
    OX_WEIGHTS_EDGES,      // of those rows
    OX_WEIGHTS_POSITIVE,   // the rows whose first edge weighs more than 0
    OX_WEIGHTS_LOGARITHMS, // of those weights
    OX_WEIGHTS_TALLIES,
};

// A double's bits, shifted by this, are about its logarithm in 256ths of a binary order, plus a
// bias.
enum { OX_LOGARITHM_SHIFT = 44 };

// Item: a sample of the rows.
OX_ITEM void ox_sample_weights(const ox_sample_weights_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_index vertex = (ox_index)(ox_mix(i) % local->id_map.count);
    const ox_row row = local->adjacency[OX_OUT].rows[vertex];
    if (row.length == 0 || !ox_is_owned(local, vertex))
        return;
    const double weight = ox_weight(&local->adjacency[OX_OUT].arena, row.start, work->objective);
    lane->tally[OX_WEIGHTS_ROWS]++;
    lane->tally[OX_WEIGHTS_EDGES] += row.length;
    lane->tally[OX_WEIGHTS_POSITIVE] += weight > 0;
    lane->tally[OX_WEIGHTS_LOGARITHMS] += ox_bits_of(weight) >> OX_LOGARITHM_SHIFT;
}

#endif
