// The number of directed simple cycles of each length, after every batch.
#ifndef OX_CYCLES_CYCLES_H
#define OX_CYCLES_CYCLES_H

#include "engine/analytic.h"

extern const ox_analytic ox_cycles_analytic;

// The current counts, by length, in host memory.
const uint64_t *ox_cycles_counts(const void *state);

#endif
