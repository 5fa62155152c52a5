// Dividing a graph's names into consecutive blocks.
#ifndef OX_GRAPH_BLOCKS_H
#define OX_GRAPH_BLOCKS_H

#include "io/changes.h"
#include "mpi/world.h"

// Writes the last name of each of `blocks` ranges with about equal shares of the edges' ends. In a
// collection of small components with consecutive names, the ranges end between two. Collective.
ox_status ox_divide_into_blocks(ox_world *world, const ox_changes *lines, uint32_t blocks,
                                uint64_t *last_names);

#endif
