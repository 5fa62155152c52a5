// Running searches from many vertices. If the graph fits on each rank, the ranks share them out;
// otherwise each runs over the partition.
#ifndef OX_BETWEENNESS_SEARCHES_H
#define OX_BETWEENNESS_SEARCHES_H

#include "graph/replica.h"
#include "kernels/betweenness/kernels.h"

// Start it zeroed but for `graph` and `memory_budget`.
typedef struct {
    ox_graph *graph;
    uint64_t memory_budget;
    bool is_whole;
    uint64_t edges; // on all ranks
    ox_replica replica;
    uint64_t *tally; // in scratch
} ox_searches;

// All are collective. Opening takes scratch, which must last while the graph is searched as it is.
ox_status ox_searches_open(ox_searches *searches);
// Each rank passes its own changes, as records of two names on the device. Sets the words of
// `affected` of the owned vertices whose shortest paths they would alter.
ox_status ox_searches_affect(ox_searches *searches, ox_records changes, uint64_t *affected);
// Each rank passes the names of some sources that it owns. Adds their dependencies to the owned
// vertices' totals.
ox_status ox_searches_add(ox_searches *searches, ox_records sources, ox_totals totals);

// The same two over the partition, where all ranks pass all the changes.
ox_status ox_sliced_affect_all(const ox_searches *searches, ox_records changes, uint64_t *affected);
ox_status ox_sliced_add_all(const ox_searches *searches, ox_records sources, ox_totals totals);

#endif
