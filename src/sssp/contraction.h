// Computing the trees of many sources over a contraction hierarchy. The graph must be whole on this
// rank.
#ifndef OX_SSSP_CONTRACTION_H
#define OX_SSSP_CONTRACTION_H

#include "sssp/hierarchy.h"

// Whether every sum along a path is exact, and so the same in any order. Only then may the rest be
// used.
ox_status ox_are_sums_exact(ox_graph *graph, bool *are_exact);

// Whether the hierarchy has the graph's vertices, and an arc for each of its edges.
ox_status ox_hierarchy_covers(const ox_hierarchy *hierarchy, ox_graph *graph, bool *covers);

// Writes the forests' distances, and the parents that are nearer. Both lists are in host memory,
// and the hierarchy must cover the graph and have the sources in its core.
ox_status ox_sweep_forests(const ox_hierarchy *hierarchy, ox_graph *graph,
                           const ox_whole_forest *forests, size_t count,
                           ox_forest_outcome *outcomes);

#endif
