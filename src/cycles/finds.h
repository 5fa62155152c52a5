// What the cycle steps find, and how that becomes counts.
#ifndef OX_CYCLES_FINDS_H
#define OX_CYCLES_FINDS_H

#include "base/status.h"
#include "kernels/cycles/walk.h"

// All its words are summed over the ranks.
typedef struct {
    uint64_t tally[OX_TALLIES];        // as kernels/cycles/cycles.h numbers them
    uint64_t sizing[OX_TALLIES];       // of a survey of islands, or an update's estimate
    uint64_t walked[2 * OX_WALK_HIGH]; // as kernels/cycles/walk.h lays them out
} ox_finds;

enum { OX_FINDS_WORDS = sizeof(ox_finds) / sizeof(uint64_t) };

// Takes `lost` from counts by length and adds `gained`, both summed over the ranks already. Fails
// rather than let a count pass 2^64 - 1.
ox_status ox_finds_settle(uint64_t *counts, uint32_t longest, const ox_finds *lost,
                          const ox_finds *gained);

// The edges visited, and the work in islands in like units.
uint64_t ox_finds_work(const ox_finds *finds);

#endif
