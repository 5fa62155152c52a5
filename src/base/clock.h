#ifndef OX_BASE_CLOCK_H
#define OX_BASE_CLOCK_H

#include <time.h>

// Seconds on a clock that never jumps.
static inline double ox_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The seconds since `*mark`, which then moves to now.
static inline double ox_lap(double *mark) {
    const double before = *mark;
    *mark = ox_now();
    return *mark - before;
}

#endif
