// The shape of a contraction hierarchy that stops early, found on the host.
#ifndef OX_SSSP_HIERARCHY_H
#define OX_SSSP_HIERARCHY_H

#include "graph/graph.h"
#include "kernels/sssp/kernels.h"

// Start it zeroed.
typedef struct {
    ox_hierarchy_shape shape; // on the device
    // On the host: where the core and each level begin among the positions, and the last ends.
    ox_index *starts;
    uint32_t parts; // the core and the levels
    uint64_t edges, core_arcs;
} ox_hierarchy;

// Replaces the hierarchy by one of a graph that is whole on this rank, with the forests' sources in
// its core; or by one without parts, if the core would have more arcs than the most. The list is in
// host memory. The graph may have up to 2^24 vertices, and edges and core arcs may be 2^27 each.
ox_status ox_hierarchy_build(ox_hierarchy *hierarchy, ox_graph *graph,
                             const ox_whole_forest *forests, size_t count, uint64_t most_core_arcs);
void ox_hierarchy_free(ox_hierarchy *hierarchy, ox_device *device);

#endif
