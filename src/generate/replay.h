// Batches from a list of events, each an edge with a time.
#ifndef OX_GENERATE_REPLAY_H
#define OX_GENERATE_REPLAY_H

#include <stdio.h>

#include "io/formats/edge_list.h"

// In seconds. Intervals start at multiples of `every` since 1970.
typedef struct {
    uint64_t every;
    uint64_t window;      // 0 if edges never expire
    bool lists_both_ways; // for undirected events
} ox_replay_recipe;

// The list was read `for_replay`, and is used up. Rank 0 gathers it and writes to `out`.
// Collective.
ox_status ox_generate_replay(ox_comm *comm, ox_edge_list *events, ox_replay_recipe recipe,
                             FILE *out);

#endif
