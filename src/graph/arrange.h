// The order of a local graph's vertices.
#ifndef OX_GRAPH_ARRANGE_H
#define OX_GRAPH_ARRANGE_H

#include "graph/graph.h"

// Renumbers the vertices of a local graph whose rows are counted but not laid out: the owned ones
// before the ghosts, and each kind by place, if they have places, and then by name. So what is near
// in the graph is near in memory, and a row lists its owned ends first. Collective.
ox_status ox_graph_arrange(ox_graph *graph);

#endif
