// A patch: a small, whole graph on one rank, made of rows fetched from their owners.
//
// It holds the out-rows within some hops ahead of the items' starts and the in-rows within some
// hops behind their goals, and so every short enough path from a start to its goal. Edges keep
// their marks, and have no weights.
#ifndef OX_GRAPH_PATCH_H
#define OX_GRAPH_PATCH_H

#include "graph/graph.h"
#include "kernels/steps/patch.h"

typedef struct {
    const ox_ends *items; // on the device, in the slice's indices
    uint64_t item_count;
    uint32_t reach[OX_SIDES]; // hops from the starts, and to the goals, whose rows are wanted
    bool ordered;             // fetch ox_order_of for every vertex
    uint64_t most_edges;      // give up rather than fetch more
} ox_patch_request;

// Start it zeroed. It keeps its resident memory from one fetch to the next.
typedef struct {
    ox_patch_work work; // of which `directory`, `order` and `patch_items` describe the result
    ox_side side[OX_SIDES];
    uint64_t edge_capacity;
    uint64_t wanted_edges; // fetched, or found to be needed before giving up
    bool gave_up;
} ox_patch;

// The rows and items are in scratch. A rank with no items still serves the others. Collective.
ox_status ox_patch_fetch(ox_graph *graph, const ox_patch_request *request, ox_patch *patch);
void ox_patch_free(ox_device *device, ox_patch *patch);

#endif
