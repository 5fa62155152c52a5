// Kernels that renumber a local graph's vertices before it has edges, and that take stock of it.
#ifndef OX_KERNELS_GRAPH_ARRANGE_H
#define OX_KERNELS_GRAPH_ARRANGE_H

#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

// What a vertex has while its rows are only counted.
typedef struct {
    ox_name name;
    uint32_t capacity[OX_DIRECTIONS];
} ox_newcomer;

typedef struct {
    ox_local_graph local;
    const uint64_t *places; // optional
    ox_pairs pairs;
    ox_newcomer *newcomers;
    ox_index owned;
} ox_arrange_work;

// Item: a vertex.
OX_ITEM void ox_arrange_by_name(const ox_arrange_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_newcomer newcomer = {
        local->id_map.names[i],
        {local->adjacency[OX_OUT].rows[i].capacity, local->adjacency[OX_IN].rows[i].capacity}};
    work->newcomers[i] = newcomer;
    work->pairs.keys[i] = (uint64_t)newcomer.name;
    work->pairs.values[i] = (uint32_t)i;
}

// Item: a vertex in order of name.
OX_ITEM void ox_arrange_by_place(const ox_arrange_work *work, uint64_t i, ox_lane *lane) {
    const ox_index vertex = work->pairs.values[i];
    const uint64_t place = work->places != NULL ? OX_MIN(work->places[vertex], INT64_MAX) : 0;
    work->pairs.keys[i] = ox_is_owned(&work->local, vertex) ? place : place | (uint64_t)1 << 63;
}

// Item: a new index.
OX_ITEM void ox_arrange_move(const ox_arrange_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_newcomer newcomer = work->newcomers[work->pairs.values[i]];
    local->id_map.names[i] = newcomer.name;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++)
        local->adjacency[direction].rows[i].capacity = newcomer.capacity[direction];
    if (local->is_ghost != NULL)
        local->is_ghost[i] = i >= work->owned;
}

enum { OX_STOCK_IN_EDGES, OX_STOCK_CUT_EDGES };

// Item: a vertex. A cut edge counts where its target is owned.
OX_ITEM void ox_arrange_take_stock(const ox_arrange_work *work, uint64_t i, ox_lane *lane) {
    if (ox_is_owned(&work->local, (ox_index)i))
        lane->tally[OX_STOCK_IN_EDGES] += work->local.adjacency[OX_IN].rows[i].length;
    else
        lane->tally[OX_STOCK_CUT_EDGES] += work->local.adjacency[OX_OUT].rows[i].length;
}

#endif
