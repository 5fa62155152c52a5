// Kernels that reorder a local graph's vertices while its rows are counted but still empty: two
// stable sorts, by name and then by placement with the ghosts last, and a permutation.
#ifndef OX_KERNELS_GRAPH_REORDER_H
#define OX_KERNELS_GRAPH_REORDER_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

// All that a vertex has at that stage.
typedef struct {
    ox_name name;
    uint32_t capacity[OX_DIRECTIONS];
    uint32_t owner; // of a ghost
} ox_counted_vertex;

typedef struct {
    ox_local_graph local;
    ox_counted_vertex *copies; // out
    ox_pairs pairs;            // out: a name and its index
} ox_reorder_by_name_work;

// Item: a vertex.
OX_ITEM void ox_reorder_by_name(const ox_reorder_by_name_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_counted_vertex copy = {
        local->id_map.names[i],
        {local->adjacency[OX_OUT].rows[i].capacity, local->adjacency[OX_IN].rows[i].capacity},
        local->ghosts != NULL ? local->ghosts[i].owner : 0};
    work->copies[i] = copy;
    work->pairs.keys[i] = (uint64_t)copy.name;
    work->pairs.values[i] = (uint32_t)i;
}

typedef struct {
    ox_local_graph local;
    const uint64_t *placements; // optional
    ox_pairs pairs;             // the keys are replaced
} ox_reorder_by_placement_work;

// Item: a vertex in order of name.
OX_ITEM void ox_reorder_by_placement(const ox_reorder_by_placement_work *work, uint64_t i,
                                     ox_lane *lane) {
    const ox_index vertex = work->pairs.values[i];
    const uint64_t key = work->placements != NULL ? OX_MIN(work->placements[vertex], INT64_MAX) : 0;
    work->pairs.keys[i] = ox_is_owned(&work->local, vertex) ? key : key | (uint64_t)1 << 63;
}

typedef struct {
    const ox_counted_vertex *copies;
    const uint32_t *order; // the old index of each new one
    ox_index owned;        // vertices, which come first
    ox_local_graph local;  // its names, capacities, `is_ghost` and owners are written
} ox_reorder_permute_work;

// Item: a new index.
OX_ITEM void ox_reorder_permute(const ox_reorder_permute_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_counted_vertex copy = work->copies[work->order[i]];
    local->id_map.names[i] = copy.name;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++)
        local->adjacency[direction].rows[i].capacity = copy.capacity[direction];
    if (local->is_ghost == NULL)
        return;
    local->is_ghost[i] = i >= work->owned;
    local->ghosts[i].owner = copy.owner;
}

#endif
