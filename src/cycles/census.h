// Counting the cycles that belong to some items, wherever their edges lie.
#ifndef OX_CYCLES_CENSUS_H
#define OX_CYCLES_CENSUS_H

#include "cycles/finds.h"
#include "graph/subgraph.h"

// Start it zeroed but for the first three.
typedef struct {
    ox_graph *graph;
    uint32_t longest;
    uint64_t memory_budget;
    ox_subgraph subgraph;
} ox_census;

typedef struct {
    ox_ends
        *items; // on the device, in the local graph's indices, to use up; their edges are marked
    uint64_t count;
    const uint64_t *estimate; // optional, with the wager, as in ox_cycles_work
    ox_wager wager;
} ox_census_changes;

// Each adds this rank's share to `finds`, on the device: of all cycles, or of those through the
// changed edges. Collective.
ox_status ox_census_of_roots(ox_census *census, ox_finds *finds);
ox_status ox_census_of_changes(ox_census *census, const ox_census_changes *changes,
                               ox_finds *finds);
void ox_census_free(ox_census *census);

// The most vertices that an island can have.
uint32_t ox_census_largest_island(const ox_census *census);

#endif
