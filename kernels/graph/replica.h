// Kernels that copy a divided graph, without its weights, to every rank.
#ifndef OX_KERNELS_GRAPH_REPLICA_H
#define OX_KERNELS_GRAPH_REPLICA_H

#include "kernels/runtime/lane.h"

typedef struct {
    ox_local_graph local;
    ox_id_map id_map; // the replica's
    uint64_t *starts; // for each vertex of the local graph: what it lists, then the prefix sums
    bool by_edge;
    uint64_t *keys; // names, or edges as a row's index above an end's
    uint64_t key_count;
    uint32_t index_bits;
    ox_adjacency adjacency;
    const uint64_t *from; // `words` for each vertex of the replica
    uint64_t *to;         // and of the local graph
    uint32_t words;
} ox_replica_work;

// Item: a vertex of the local graph.
OX_ITEM void ox_replica_measure(const ox_replica_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t count = work->by_edge ? work->local.adjacency[OX_OUT].rows[vertex].length : 1;
    work->starts[vertex] = ox_is_owned(&work->local, (ox_index)vertex) ? count : 0;
}

// Team item: a vertex of the local graph.
OX_ITEM bool ox_replica_list(const ox_replica_work *work, uint64_t vertex, ox_lane *lane) {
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

// Item: a vertex of the replica, once the keys are sorted.
OX_ITEM void ox_replica_row(const ox_replica_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t start = ox_lower_bound(work->keys, work->key_count, vertex << work->index_bits);
    const uint32_t length =
        (uint32_t)(ox_lower_bound(work->keys, work->key_count, (vertex + 1) << work->index_bits) -
                   start);
    const ox_row row = {start, length, length};
    work->adjacency.rows[vertex] = row;
}

// Item: a sorted key, which it then turns round for the other side.
OX_ITEM void ox_replica_end(const ox_replica_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t row = work->keys[i] >> work->index_bits,
                   end = work->keys[i] - (row << work->index_bits);
    work->adjacency.arena.neighbours[i] = (ox_index)end;
    work->keys[i] = end << work->index_bits | row;
}

// Item: a vertex of the local graph. Adds its words in the replica to its own.
OX_ITEM void ox_replica_add_home(const ox_replica_work *work, uint64_t vertex, ox_lane *lane) {
    const uint64_t index = ox_id_map_find(&work->id_map, work->local.id_map.names[vertex]);
    for (uint32_t word = 0; word < work->words && ox_is_owned(&work->local, (ox_index)vertex);
         word++)
        work->to[vertex * work->words + word] += work->from[index * work->words + word];
}

#endif
