// Changing a local graph's rows, and the arenas that hold them.
#ifndef OX_GRAPH_ROWS_H
#define OX_GRAPH_ROWS_H

#include "graph/graph.h"
#include "kernels/graph/rows.h"

// Makes a direction's arena, for empty rows whose capacities say how many edges they will get.
ox_status ox_rows_lay_out(ox_graph *graph, uint32_t direction, uint32_t weight_bytes);

// Merges net updates, whose weights need `weight_bytes`, into the rows that they touch. Only when
// an arena is full, or its weights are too narrow, are all its rows repacked, with room for many
// more batches.
ox_status ox_rows_merge(ox_graph *graph, ox_row_updates updates, uint32_t weight_bytes);

#endif
