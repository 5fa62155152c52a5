// The history of chosen vertices' distances and parents, in every shortest-path tree.
#ifndef OX_WATCH_WATCH_H
#define OX_WATCH_WATCH_H

#include "engine/analytic.h"

extern const ox_analytic ox_watch_analytic;

// This rank's rows so far, of OX_WATCH_WORDS each, in host memory and in the order of their
// batches.
const uint64_t *ox_watch_rows(const void *state, size_t *count);

#endif
