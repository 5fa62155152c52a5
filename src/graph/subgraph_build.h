// The last stage of ox_subgraph_fetch.
#ifndef OX_GRAPH_SUBGRAPH_BUILD_H
#define OX_GRAPH_SUBGRAPH_BUILD_H

#include "graph/subgraph.h"

// Sorts the fetched edges into the subgraph's `side` and `own`, in scratch.
void ox_subgraph_build(ox_device *device, ox_subgraph *subgraph);

#endif
