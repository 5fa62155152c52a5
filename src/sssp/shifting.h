// Updating a forest by shifting its subtrees. Its graph must be whole on this rank, and its sums
// exact both before the batch and after it.
#ifndef OX_SSSP_SHIFTING_H
#define OX_SSSP_SHIFTING_H

#include "sssp/solver.h"

// What is kept from one update to the next, whichever method makes those. Start it zeroed.
typedef struct {
    ox_tour tour;   // on the device, in one allocation
    size_t slots;   // that it has room for; 0 without one
    uint64_t stale; // slots that had another parent than there, summed over the updates
    uint64_t uses;  // updates that have shifted on it
} ox_shifting;

enum { OX_SHIFTING_BYTES = 16 }; // for each slot

typedef struct {
    // It begins only if the batch affects so many slots directly.
    uint64_t least_affected, most_affected;
    bool takes_shortcuts; // offers whose gain will turn much of the tree round
    bool is_doubtful;     // that it will begin, after attempts that have failed
    // The rounds give way to near-far after the most, or after one that moves fewer slots.
    uint32_t most_rounds, least_moved;
} ox_shift_limits;

typedef enum {
    OX_UNAFFECTED, // so the update is over
    OX_NEEDLESS,   // it has changed nothing, since too few are affected
    OX_DECLINED,   // it has changed nothing, since too much of the tree will change
    // The solver is as if it were seeded: a relaxation and a search for the changed slots' parents
    // must follow. Other slots may have new distances, but keep their parents.
    OX_SHIFTED,
} ox_shift_outcome;

// `capacity` is the slots that the forest has room for.
ox_status ox_shift(ox_shifting *shifting, ox_solver *solver, size_t capacity,
                   ox_shift_limits limits, ox_shift_outcome *outcome);
void ox_shifting_free(ox_shifting *shifting, ox_device *device);

#endif
