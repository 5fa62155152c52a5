// Changing the rows of one side of a local graph.
#ifndef OX_GRAPH_ROWS_H
#define OX_GRAPH_ROWS_H

#include "graph/batch.h"

void ox_arena_free(ox_device *device, ox_arena *arena);

// Gives each row, still empty, a place for the edges that its capacity foresees.
ox_status ox_rows_lay_out(ox_graph *graph, uint32_t direction, uint32_t weight_bytes);

// Merges a batch's net updates into the rows that they touch. Only when an arena is full, or its
// weights are too narrow, are all its rows laid out again, with room for many more batches.
ox_status ox_rows_merge(ox_graph *graph, const ox_batch *batch);

#endif
