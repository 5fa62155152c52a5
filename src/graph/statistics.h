// Facts about a graph that the CPU backend holds, from one pass over its local graphs.
#ifndef OX_GRAPH_STATISTICS_H
#define OX_GRAPH_STATISTICS_H

#include "graph/graph.h"

typedef struct {
    uint64_t isolated; // vertices without edges
    ox_name hub;       // the lowest-named vertex with the most out-edges; OX_NO_NAME if none
    uint64_t hub_degree;
    // For each objective; 1 in a graph without edges.
    double least[OX_MAX_OBJECTIVES], most[OX_MAX_OBJECTIVES];
    bool whole[OX_MAX_OBJECTIVES];
} ox_statistics;

// Collective.
ox_status ox_graph_statistics(const ox_graph *graph, ox_statistics *statistics);

#endif
