// The pace of a flood (kernels/sssp/near_far.h): which slots each round expands.
//
// It is near-far (Davidson, Baxter, Garland and Owens, IPDPS 2014) with a sliding window. A slot
// whose priority is within the window is near, and is expanded at once; others wait in the far
// pile. The window starts at the nearest slot that is waiting, and its width follows the work that
// the rounds find. While the pile is cheap to sift the window moves every round, so no round is
// spent on a few stragglers alone.
#ifndef OX_KERNELS_SSSP_WINDOW_H
#define OX_KERNELS_SSSP_WINDOW_H

#include <math.h>

#include "base/ids.h"

enum {
    OX_EDGES_A_SIFT = 4, // work for each slot of the pile: fewer sifts against edges relaxed twice
    OX_LEAST_APPETITE = 8, // for ox_tuning.short_rounds
};

// What one round found. A least priority is kept as complemented bits, so that 0 is none.
typedef struct {
    uint32_t near, far; // slots added to those lists
    uint32_t pieces;    // of long rows, which a backend has put off to the next round
    uint64_t work;      // edges visited
    uint64_t nearest;   // the least priority sent far
    uint64_t laggard;   // the least priority that was near, but was put off
} ox_round;

// Where a flood stands. Every worker derives the same value from the same rounds, but for
// `swamped`: that comes from a live count, so nothing that all must agree on may depend on it.
typedef struct {
    uint32_t number;            // of the round
    uint32_t pile;              // which far list is being filled
    uint32_t piled;             // its length before this round
    uint32_t near, far, pieces; // to take this round; `far` is from the other far list
    bool swamped;               // so many slots are dirty that listing more is not worth it
    double done_up_to;          // far slots at or below this priority were expanded already
    double base, width;         // slots up to base + width are near
    uint64_t nearest, work;     // as in ox_round, since the window last moved
    uint64_t effort;            // edges visited, or that the rounds could have visited
    uint64_t visited;           // edges
} ox_tide;

OX_INLINE ox_tide ox_tide_start(uint32_t seeds, double width) {
    const ox_tide tide = {0, 1, 0, 0, seeds, 0, false, -1.0, 0.0, width, 0, 0, 0, 0};
    return tide;
}

OX_INLINE uint64_t ox_tide_count(const ox_tide *tide) {
    return (uint64_t)tide->near + tide->far + tide->pieces;
}

// Steers the width towards the work wanted. A window that holds nothing back does not grow.
OX_INLINE void ox_tide_steer(ox_tide *tide, uint64_t work, uint64_t wanted, bool may_grow) {
    const float factor = sqrtf((float)wanted / (float)(work + 1));
    tide->width *= (double)OX_MAX(0.5F, OX_MIN(factor, may_grow ? 4.0F : 1.0F));
    tide->width = OX_MAX(1.0 / 64, OX_MIN(tide->width, 1e300));
}

// Moves on after a round. `appetite` is the work, in edges, that keeps the backend busy for one:
// narrower windows leave it idle, wider ones relax the same edges again.
OX_INLINE void ox_tide_turn(ox_tide *tide, const ox_round *round, uint64_t appetite) {
    tide->number++;
    tide->near = round->near;
    tide->pieces = round->pieces;
    tide->far = 0;
    tide->piled += round->far;
    tide->work += round->work;
    tide->visited += round->work;
    tide->effort += OX_MAX(round->work, appetite);
    tide->nearest = OX_MAX(tide->nearest, round->nearest);
    const uint64_t wanted = OX_MAX(appetite, (uint64_t)OX_EDGES_A_SIFT * tide->piled);
    if (tide->piled > appetite && ox_tide_count(tide) > 0) {
        ox_tide_steer(tide, round->work, 2 * wanted, false);
        return;
    }
    tide->done_up_to = tide->base + tide->width;
    ox_tide_steer(tide, tide->work, wanted, tide->piled > 0);
    const uint64_t least = OX_MAX(tide->nearest, round->laggard);
    tide->base = least != 0 ? ox_double_of(~least) : tide->base;
    tide->far = tide->piled;
    tide->pile ^= 1;
    tide->piled = 0;
    tide->nearest = tide->work = 0;
}

#endif
