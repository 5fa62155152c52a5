// Computing the trees of many sources over a contraction hierarchy. The graph must be whole on this
// rank, and its sums exact.
#ifndef OX_SSSP_CONTRACTION_H
#define OX_SSSP_CONTRACTION_H

#include "sssp/lifting.h"
#include "sssp/whole_forests.h"

// Writes the forests' distances, and the parents that are nearer. The hierarchy must have the
// graph's vertices and the sources in its core, and its core graph the edges that it lacks.
ox_status ox_sweep_list(const ox_forest_list *list, const ox_hierarchy *hierarchy,
                        const ox_core_graph *core);

#endif
