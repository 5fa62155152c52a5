// Kernels that copy a partitioned graph, without its weights, to every rank. The ranks all-gather
// first their names, and then their edges as keys: the source's index in the replica, above the
// target's. Sorted keys are the out-rows, and turned round and sorted again, the in-rows.
#ifndef OX_KERNELS_GRAPH_REPLICA_H
#define OX_KERNELS_GRAPH_REPLICA_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_local_graph local;
    bool by_edge;
    uint64_t *counts; // out: the keys of each vertex
} ox_replica_count_work;

// Item: a vertex of the local graph.
OX_ITEM void ox_replica_count(const ox_replica_count_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t count = work->by_edge ? work->local.adjacency[OX_OUT].rows[vertex].length : 1;
    work->counts[vertex] = ox_is_owned(&work->local, (ox_index)vertex) ? count : 0;
}

typedef struct {
    ox_local_graph local;
    bool by_edge;
    const uint64_t *starts; // the prefix sums of the counts
    ox_id_map id_map;       // the replica's, if by edge
    uint32_t index_bits;    // the same
    uint64_t *keys;         // out: names, or edges
} ox_replica_key_work;

// Team item: a vertex of the local graph.
OX_ITEM bool ox_replica_key(const ox_replica_key_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_name *names = work->local.id_map.names;
    const uint32_t count = (uint32_t)(work->starts[vertex + 1] - work->starts[vertex]);
    if (ox_team_too_small(lane, count))
        return false;
    const ox_run run = ox_run_of(&work->local.adjacency[OX_OUT], (ox_index)vertex);
    const uint64_t row = work->by_edge ? ox_id_map_find(&work->id_map, names[vertex]) : 0;
    OX_TEAM_FOR (i, count, lane)
        work->keys[work->starts[vertex] + i] =
            work->by_edge
                ? row << work->index_bits | ox_id_map_find(&work->id_map, names[run.neighbours[i]])
                : (uint64_t)names[vertex];
    return true;
}

typedef struct {
    const uint64_t *keys; // sorted
    uint64_t key_count;
    uint32_t index_bits;
    ox_row *rows; // out
} ox_replica_rows_work;

// Item: a vertex of the replica.
OX_ITEM void ox_replica_rows(const ox_replica_rows_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t start = ox_lower_bound(work->keys, work->key_count, vertex << work->index_bits);
    const uint64_t end =
        ox_lower_bound(work->keys, work->key_count, (vertex + 1) << work->index_bits);
    const ox_row row = {start, (uint32_t)(end - start), (uint32_t)(end - start)};
    work->rows[vertex] = row;
}

typedef struct {
    uint64_t *keys; // sorted; each is turned round, for the other direction
    uint32_t index_bits;
    ox_index *neighbours; // out
} ox_replica_neighbours_work;

// Item: a key.
OX_ITEM void ox_replica_neighbours(const ox_replica_neighbours_work *work, uint64_t i,
                                   ox_lane *lane) {
    const uint64_t row = work->keys[i] >> work->index_bits;
    const uint64_t neighbour = work->keys[i] - (row << work->index_bits);
    work->neighbours[i] = (ox_index)neighbour;
    work->keys[i] = neighbour << work->index_bits | row;
}

typedef struct {
    ox_local_graph local;
    ox_id_map id_map;     // the replica's
    uint32_t words;       // for each vertex
    const uint64_t *from; // over the replica
    uint64_t *to;         // over the local graph; added to, for owned vertices
} ox_replica_add_work;

// Item: a vertex of the local graph.
OX_ITEM void ox_replica_add(const ox_replica_add_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t index = ox_id_map_find(&work->id_map, work->local.id_map.names[vertex]);
    for (uint32_t word = 0; word < work->words && ox_is_owned(&work->local, (ox_index)vertex);
         word++)
        work->to[vertex * work->words + word] += work->from[index * work->words + word];
}

#endif
