// Breadth-first searches that shape a generated batch, in a graph that the CPU backend holds.
#ifndef OX_GENERATE_SEARCH_H
#define OX_GENERATE_SEARCH_H

#include "graph/graph.h"

// Sets `region`, by index, to a ball of about `size` vertices around a random centre, or to the
// largest ball that a few centres give. Collective.
ox_status ox_find_ball(ox_graph *graph, uint64_t size, uint64_t seed, bool *region);

// Takes out of `deletions`, which all ranks hold alike, enough that every vertex which the source
// reaches stays reached. Collective.
ox_status ox_keep_reachable(ox_graph *graph, ox_name source, ox_changes *deletions);

#endif
