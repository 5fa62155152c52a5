// The method (sssp/forest.h) of shortest-path trees.
#ifndef OX_SSSP_SHORTEST_H
#define OX_SSSP_SHORTEST_H

#include "sssp/forest.h"

extern const ox_method ox_shortest_paths;

#endif
