// The account of a rank's ghosts after loading. Batches keep it from then on (graph/batch.h).
#ifndef OX_GRAPH_GHOSTS_H
#define OX_GRAPH_GHOSTS_H

#include "graph/graph.h"

// Queues a count of each ghost's `in_edges`, for rows that loading has filled without batches.
void ox_ghosts_count_loaded_edges(const ox_graph *graph);

#endif
