// Which slots each iteration of a relaxation (kernels/sssp/near_far.h) expands.
//
// It is near-far (Davidson, Baxter, Garland and Owens, IPDPS 2014) with a sliding window. A slot
// whose priority is within the window is near, and is expanded at once; others wait in the far
// queue. The window starts at the nearest slot that is waiting, and its width follows the work that
// the iterations find. While the far queue is cheap to split, the window moves in every iteration,
// so that none is spent on a few stragglers alone.
#ifndef OX_KERNELS_SSSP_WINDOW_H
#define OX_KERNELS_SSSP_WINDOW_H

#include <math.h>

#include "base/ids.h"

enum {
    OX_EDGES_A_FAR_SLOT = 4,  // work between splits of the queue: fewer against edges relaxed twice
    OX_LEAST_TARGET_WORK = 8, // for ox_tuning.short_rounds
};

// What one iteration found. A least priority is kept as complemented bits, so that 0 is none.
typedef struct {
    uint32_t near, far;      // slots added to those queues
    uint32_t pieces;         // of long rows, which a backend has deferred to the next iteration
    uint64_t work;           // edges visited
    uint64_t least_far;      // the least priority sent far
    uint64_t least_deferred; // the least priority that was near, but was deferred
} ox_iteration;

// What the rounds of several ranks ask of a relaxation; see kernels/sssp/rounds.h.
typedef struct {
    double bound;               // the bucket bound: slots of a higher priority wait in the outbox
    double first_width, widest; // of the window
} ox_window_limits;

// Where a relaxation stands. Every worker derives the same value from the same iterations, but for
// `skips_changed`: that comes from a live count, so nothing that all must agree on may depend on
// it.
typedef struct {
    uint32_t iteration;
    uint32_t far_queue;         // which of the two is being filled
    uint32_t far_length;        // its length before this iteration
    uint32_t near, far, pieces; // to take in this iteration; `far` is from the other far queue
    bool skips_changed;         // so many slots have changed that listing more is not worth it
    double done_up_to;          // far slots at or below this priority were expanded already
    double start, width;        // slots up to start + width are near
    uint64_t least_far, work;   // as in ox_iteration, since the window last moved
    uint64_t cost;              // edges visited, with each iteration at least the target work
    uint64_t visited;           // edges
    double bound, widest;       // as in ox_window_limits
} ox_window;

// Without limits, nothing waits.
OX_INLINE ox_window ox_window_start(uint32_t seeds, const ox_window_limits *limits) {
    ox_window window = {0,   1,   0, 0, seeds, 0, false,    -1.0,
                        0.0, 1.0, 0, 0, 0,     0, INFINITY, INFINITY};
    if (limits != NULL) {
        window.width = limits->first_width;
        window.bound = limits->bound;
        window.widest = limits->widest;
    }
    return window;
}

// How many its iteration takes.
OX_INLINE uint64_t ox_window_items(const ox_window *window) {
    return (uint64_t)window->near + window->far + window->pieces;
}

// Steers the width towards the work wanted. A window that holds nothing back does not grow.
OX_INLINE void ox_window_resize(ox_window *window, uint64_t work, uint64_t wanted, bool may_grow) {
    const float factor = sqrtf((float)wanted / (float)(work + 1));
    window->width *= (double)OX_MAX(0.5F, OX_MIN(factor, may_grow ? 4.0F : 1.0F));
    window->width = OX_MAX(1.0 / 64, OX_MIN(window->width, 1e300));
}

// Moves on after an iteration. `target_work` is the edges that keep the backend busy for one:
// narrower windows leave it idle, wider ones relax the same edges again.
OX_INLINE void ox_window_advance(ox_window *window, const ox_iteration *last,
                                 uint64_t target_work) {
    window->iteration++;
    window->near = last->near;
    window->pieces = last->pieces;
    window->far = 0;
    window->far_length += last->far;
    window->work += last->work;
    window->visited += last->work;
    window->cost += OX_MAX(last->work, target_work);
    window->least_far = OX_MAX(window->least_far, last->least_far);
    const uint64_t wanted = OX_MAX(target_work, (uint64_t)OX_EDGES_A_FAR_SLOT * window->far_length);
    if (window->far_length > target_work && ox_window_items(window) > 0) {
        ox_window_resize(window, last->work, 2 * wanted, false);
        return;
    }
    window->done_up_to = window->start + window->width;
    ox_window_resize(window, window->work, wanted, window->far_length > 0);
    const uint64_t least = OX_MAX(window->least_far, last->least_deferred);
    window->start = least != 0 ? ox_double_of(~least) : window->start;
    window->far = window->far_length;
    window->far_queue ^= 1;
    window->far_length = 0;
    window->least_far = window->work = 0;
}

#endif
