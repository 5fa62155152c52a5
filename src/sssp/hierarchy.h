// The shape of a contraction hierarchy that stops early, found on the host.
#ifndef OX_SSSP_HIERARCHY_H
#define OX_SSSP_HIERARCHY_H

#include "graph/graph.h"
#include "kernels/sssp/kernels.h"

// Where the core or a level begins.
typedef struct {
    ox_index position;
    uint32_t lower_arc;
} ox_part_start;

// Start it zeroed.
typedef struct {
    ox_hierarchy_shape shape;   // on the device
    ox_hierarchy_shape on_host; // its positions, names, rows and heads
    ox_part_start *starts;      // on the host: those of the core and each level, and the end
    uint32_t parts;             // the core and the levels
    uint64_t core_arcs;
} ox_hierarchy;

// Replaces the hierarchy by one of a graph that is whole on this rank, with the sources in
// its core; or by one without parts, if the core would have more arcs than the most. They are in
// host memory, and it sorts them. The graph may have up to 2^24 vertices, and edges and core arcs
// may be 2^27 each.
ox_status ox_hierarchy_build(ox_hierarchy *hierarchy, ox_graph *graph, ox_name *sources,
                             size_t count, uint64_t most_core_arcs);
void ox_hierarchy_free(ox_hierarchy *hierarchy, ox_device *device);

#endif
