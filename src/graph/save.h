// Writing a graph from all ranks, in ascending order of source and target.
#ifndef OX_GRAPH_SAVE_H
#define OX_GRAPH_SAVE_H

#include "graph/graph.h"
#include "io/h5.h"

// Writes the group "graph", with a partition unless `stored` is zeroed. Collective.
ox_status ox_graph_write_h5(ox_graph *graph, const ox_division *stored, ox_h5 *file);

// Writes an edge list, which cannot hold a vertex without edges. Collective.
ox_status ox_graph_write_text(ox_graph *graph, const char *path, char separator);

#endif
