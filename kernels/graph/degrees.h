// Reductions over the lengths of a local graph's rows.
#ifndef OX_KERNELS_GRAPH_DEGREES_H
#define OX_KERNELS_GRAPH_DEGREES_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

enum { OX_DEGREES_IN_EDGES, OX_DEGREES_CUT_EDGES }; // the tallies of ox_degrees_sum

// Item: a vertex. A cut edge counts where its target is owned.
OX_ITEM void ox_degrees_sum(const ox_local_graph *local, uint64_t i, ox_lane *lane) {
    if (ox_is_owned(local, (ox_index)i))
        lane->tally[OX_DEGREES_IN_EDGES] += local->adjacency[OX_IN].rows[i].length;
    else
        lane->tally[OX_DEGREES_CUT_EDGES] += local->adjacency[OX_OUT].rows[i].length;
}

typedef struct {
    const ox_row *rows[OX_DIRECTIONS];
    uint64_t *longest; // raised
} ox_degrees_max_work;

// Item: a vertex.
OX_ITEM void ox_degrees_max(const ox_degrees_max_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t length = OX_MAX(work->rows[OX_OUT][i].length, work->rows[OX_IN][i].length);
    if (length > ox_load64(work->longest))
        ox_atomic_max64(work->longest, length);
}

#endif
