// Computing trees side by side, each on one thread. kernels/sssp/stepping.h has the search.
#ifndef OX_SSSP_STEPPING_H
#define OX_SSSP_STEPPING_H

#include "graph/graph.h"
#include "kernels/sssp/kernels.h"

// For forests whose graph is whole on this rank, writes the distances and the parents that are
// nearer. Sets `have_orphans` for each in which some vertex has no such parent. Both lists are in
// host memory. Fewer threads work if their scratch would pass the budget.
ox_status ox_step_forests(ox_graph *graph, const ox_whole_forest *forests, size_t count,
                          uint64_t budget, uint32_t *have_orphans);

#endif
