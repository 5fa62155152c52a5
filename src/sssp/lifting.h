// The graph that stands for a hierarchy's core, with the edges that came after it was built.
#ifndef OX_SSSP_LIFTING_H
#define OX_SSSP_LIFTING_H

#include "sssp/hierarchy.h"

// Makes `core`, which starts zeroed, that of the graph's present edges. It is on the device, and
// holds until an edge is inserted. The graph must have the hierarchy's vertices. If that would take
// more arcs than the most, it leaves `core` without vertices.
ox_status ox_lift_new_edges(ox_core_graph *core, const ox_hierarchy *hierarchy,
                            const ox_graph *graph, uint64_t most_arcs);
void ox_core_graph_free(ox_core_graph *core, ox_device *device);

#endif
