// The whole graph on every rank, without its weights, for work that the ranks share out otherwise
// than by vertex. On a single rank it is the local graph itself.
#ifndef OX_GRAPH_REPLICA_H
#define OX_GRAPH_REPLICA_H

#include "graph/graph.h"

// Start it zeroed but for `graph`.
typedef struct {
    ox_graph *graph;
    ox_local_graph local; // its rows are in scratch
    ox_id_map id_map;
} ox_replica;

// The most memory that making one takes, or UINT64_MAX if none can be made.
uint64_t ox_replica_bytes(uint64_t vertices, uint64_t edges);
// Copies the graph as it is now. The copy lasts until the caller releases its frame. Collective.
ox_status ox_replica_make(ox_replica *replica);
void ox_replica_free(ox_replica *replica);

// The array in which work on the replica adds to `words` for each of its vertices. It is zeroed
// scratch, or on a single rank `totals` itself, which is over the local graph and on the device.
uint64_t *ox_replica_accumulator(const ox_replica *replica, uint64_t *totals, uint32_t words);
// All-reduces that array, and adds each owned vertex's sums to `totals`. Collective.
ox_status ox_replica_reduce(const ox_replica *replica, uint64_t *partial, uint64_t *totals,
                            uint32_t words);

#endif
