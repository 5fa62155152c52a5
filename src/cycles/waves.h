// Taking items in waves, each of whose rows fit in a subgraph within the memory budget.
#ifndef OX_CYCLES_WAVES_H
#define OX_CYCLES_WAVES_H

#include "cycles/census.h"

// The budget, in eighths: for the list of the items in hand, the subgraph, and the blocks' tables.
enum { OX_ITEMS_EIGHTHS = 1, OX_SUBGRAPH_EIGHTHS = 6, OX_TABLES_EIGHTHS = 1 };

// Start it zeroed but for the first five.
typedef struct {
    ox_census *census;
    const ox_ends *items; // on the device, in the local graph's indices
    uint64_t count;
    bool are_roots;
    const uint32_t *mutuals; // the local graph's, if pentagons are counted

    uint64_t vertices; // of the whole graph
    ox_subgraph_request request;
    uint64_t done, size; // items before this wave, and in the next try
    uint64_t needed;     // edges, by an item that did not fit
    ox_frame frame;
} ox_waves;

// One wave, or one portion of its second hops.
typedef struct {
    ox_scene scene;
    uint64_t count;  // of items; 0 while this rank only serves the others
    bool is_later;   // portion than the first
    double from, to; // its stretch of all the items' work
} ox_wave;

// Fetches the next wave, into scratch that lasts until the next call, or clears `more` once every
// rank is through. An item that cannot be made to fit is refused. Collective.
ox_status ox_waves_next(ox_waves *waves, ox_wave *wave, bool *more);

#endif
