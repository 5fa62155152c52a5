// Computing trees side by side, each on one thread. kernels/sssp/stepping.h has the search.
#ifndef OX_SSSP_STEPPING_H
#define OX_SSSP_STEPPING_H

#include "graph/graph.h"
#include "kernels/sssp/kernels.h"

// For forests whose graph is whole on this rank, writes the distances and the parents that are
// nearer, unless it gives up. Both lists are in host memory. Fewer threads work if their scratch
// would pass the budget.
ox_status ox_step_forests(ox_graph *graph, const ox_whole_forest *forests, size_t count,
                          uint64_t budget, ox_forest_outcome *outcomes);

#endif
