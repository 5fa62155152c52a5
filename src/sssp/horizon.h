// How far the floods of all ranks may run between two exchanges.
//
// Ranks that each run to their own fixpoint take the fewest rounds, but spread poor labels that
// others must correct. So in a flood that changes many labels, those beyond a common horizon wait,
// as in delta-stepping (Meyer and Sanders, 2003). The horizon moves at a pace that gives each round
// work enough to be worth its exchange.
#ifndef OX_SSSP_HORIZON_H
#define OX_SSSP_HORIZON_H

#include "graph/graph.h"
#include "kernels/sssp/near_far.h"

// Every rank holds the same.
typedef struct {
    double at, step;      // priorities; infinite and 0 if nothing is to wait
    uint64_t appetite;    // edges for a round, over all ranks
    uint32_t lean_rounds; // in a row, with far less
    bool is_scattered;    // so many edges are cut that nearly every hop takes a round

} ox_horizon;

// What one round did, over all ranks.
typedef struct {
    uint64_t edges;   // that its floods visited, or that it gave the next
    uint64_t waiting; // slots
    double nearest;   // the least priority among those
} ox_horizon_news;

// For a flood that is expected to change many labels, or few.
ox_horizon ox_horizon_start(const ox_graph *graph, uint32_t objectives, bool is_wide);
void ox_horizon_advance(ox_horizon *horizon, ox_horizon_news news);

// Sets how the next flood paces itself up to the horizon.
void ox_horizon_set_widths(const ox_horizon *horizon, ox_near_far *flood);

#endif
