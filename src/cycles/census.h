// Counting the cycles that belong to some items, wherever their edges lie.
#ifndef OX_CYCLES_CENSUS_H
#define OX_CYCLES_CENSUS_H

#include "graph/patch.h"
#include "kernels/steps/cycles.h"

// What the cycle steps add to. All its words are summed over the ranks.
typedef struct {
    uint64_t tally[OX_TALLIES];
    uint64_t histogram[OX_MAX_CYCLE_LENGTH + 1];
} ox_finds;

enum { OX_FINDS_WORDS = sizeof(ox_finds) / sizeof(uint64_t) };

// Start it zeroed but for the first three.
typedef struct {
    ox_graph *graph;
    uint32_t longest;
    uint64_t memory_budget;
    ox_patch patch;
    uint32_t *workspace; // for walks: resident and zero, so that an update clears nothing
} ox_census;

typedef struct {
    const ox_ends *items; // on the device, in the slice's indices
    uint64_t count;
    const uint64_t *order; // of the slice's vertices if the items are roots, else NULL
} ox_census_items;

// Adds this rank's items' cycles to `finds`, on the device. Collective.
ox_status ox_census_take(ox_census *census, ox_census_items items, ox_finds *finds);
void ox_census_free(ox_census *census);

// Takes `lost` from counts by length and adds `gained`, both summed over the ranks already. Fails
// rather than let a count pass 2^64 - 1.
ox_status ox_census_settle(uint64_t *counts, uint32_t longest, const ox_finds *lost,
                           const ox_finds *gained);

#endif
