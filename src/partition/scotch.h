// Partitioning a distributed graph with PT-Scotch (Chevalier and Pellegrini, 2008).
#ifndef OX_PARTITION_SCOTCH_H
#define OX_PARTITION_SCOTCH_H

#include "mpi/comm.h"

// This rank's vertices, in host memory. All ranks' are numbered in rank order, below 2^31.
typedef struct {
    uint64_t first, count;
    const uint64_t *weights;
    // Source << 32 | target, ascending. An arc weighs as much as it is repeated, and so must its
    // reverse. There are no loops.
    const uint64_t *arcs;
    uint64_t arc_count;
} ox_scotch_graph;

// NULL in a build without it.
const char *ox_scotch_version(void);

// Gives each vertex one of `parts` parts of about equal weight, with few arcs between them. Parts
// come of recursive bisection, so those with nearby numbers lie together. Collective.
ox_status ox_scotch_partition(ox_comm *comm, const ox_scotch_graph *graph, uint32_t parts,
                              uint64_t *part_of);

#endif
