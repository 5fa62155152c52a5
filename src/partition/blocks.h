// Dividing a graph's names into consecutive blocks.
#ifndef OX_PARTITION_BLOCKS_H
#define OX_PARTITION_BLOCKS_H

#include "io/records/changes.h"
#include "mpi/comm.h"

// Writes the last name of each of `blocks` ranges with about equal shares of the edges' ends, in
// host memory. In a collection of small components with consecutive names, the ranges end between
// two. Collective.
ox_status ox_divide_into_blocks(ox_comm *comm, const ox_changes *edges, uint32_t blocks,
                                uint64_t *last_names);

#endif
