// Random numbers are hashes of a seed and of what they are for, so that any rank can compute any of
// them, in any order.
#ifndef OX_GENERATE_RANDOM_H
#define OX_GENERATE_RANDOM_H

#include "base/ids.h"

static inline uint64_t ox_hash2(uint64_t seed, uint64_t a, uint64_t b) {
    return ox_hash(ox_hash(seed, a), b);
}

// From 0 up to, but not including, 1.
static inline double ox_fraction(uint64_t hash) {
    return (double)(hash >> 11) * 0x1p-53;
}

#endif
