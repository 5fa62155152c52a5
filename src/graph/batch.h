// A batch of changes: from lines in the user's names to net net updates of each rank's rows.
#ifndef OX_GRAPH_BATCH_H
#define OX_GRAPH_BATCH_H

#include "graph/graph.h"
#include "kernels/graph/batch.h"

// This rank's lines of a batch, in host memory, as records of kernels/graph/change.h. The lines of
// lower ranks come first.
typedef struct {
    const uint64_t *records;
    size_t count;
    uint32_t words;
    bool keep_least; // a repeated edge keeps its least weights, not its last
} ox_edge_updates;

// All of it is in scratch, and lasts until the caller releases its frame.
typedef struct {
    ox_records lines;
    ox_net_update
        *net_updates[OX_DIRECTIONS]; // in one array, each side ascending by row and then end
    uint32_t net_counts[OX_DIRECTIONS];
    uint64_t tally[OX_TALLIES]; // this rank's, by OX_BATCH_INSERTED and the rest
} ox_batch;

// Routes the lines to the owners of their ends, creates their new vertices, and reduces them to net
// net updates against the graph, whose edges stay as they are. Collective.
ox_status ox_batch_prepare(ox_graph *graph, ox_edge_updates lines, ox_batch *batch);
ox_status ox_batch_apply(ox_graph *graph, const ox_batch *batch);

// Only the routing, which mirrors the lines of an undirected graph. Collective.
ox_status ox_batch_deliver(ox_graph *graph, ox_edge_updates lines, ox_records *delivered);

// Changes nothing, and sets `misses` if a line names a vertex that it would have to create, or
// would be ignored. Collective.
ox_status ox_batch_probe(ox_graph *graph, ox_edge_updates lines, bool *misses);

// The first pass of loading: like ox_batch_prepare, but only counts the lines into their rows'
// capacities and tallies their weights' widths. Collective.
ox_status ox_batch_count_rows(ox_graph *graph, ox_edge_updates lines, ox_batch *batch);

// The weight_bytes that the tallied weights need.
static inline uint32_t ox_batch_weight_bytes(const uint64_t *tally) {
    if (tally[OX_BATCH_DOUBLES] > 0)
        return 8;
    return tally[OX_BATCH_FLOATS] > 0 ? 4 : tally[OX_BATCH_SHORTS] > 0 ? 2 : 0;
}

#endif
