// The history of chosen vertices' distances and parents, in every shortest-path tree.
#ifndef OX_WATCH_WATCH_H
#define OX_WATCH_WATCH_H

#include "engine/analytic.h"

extern const ox_analytic ox_watch_analytic;

// How many of the listed vertices the graph does not have. Collective.
ox_status ox_watch_count_missing(void *state, uint64_t *missing);

// This rank's rows so far, of OX_WATCH_WORDS each, in host memory and in the order of their
// batches.
const uint64_t *ox_watch_rows(const void *state, size_t *count);

#endif
