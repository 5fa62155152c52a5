#include "graph/ghosts.h"

#include "kernels/graph/kernels.h"

void ox_ghosts_count_loaded_edges(const ox_graph *graph) {
    const ox_local_graph *local = &graph->local;
    if (local->partition.ranks > 1)
        OX_LAUNCH(graph->device, ghosts_count_in_edges, local, .count = local->first_ghost);
}
