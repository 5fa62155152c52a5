// The ways to refer to a vertex or an edge, and small functions that host and device share.
#ifndef OX_BASE_IDS_H
#define OX_BASE_IDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define OX_INLINE static __host__ __device__ __forceinline__
#else
#define OX_INLINE static inline
#endif

typedef int64_t ox_name;    // a vertex as the user's files write it; the same on every rank
typedef uint32_t ox_index;  // a vertex's place on one rank
typedef uint64_t ox_offset; // an edge's place in one rank's arena

#define OX_NO_NAME ((ox_name)-1)
#define OX_NO_INDEX UINT32_MAX
#define OX_MAX_INDICES ((ox_index)INT32_MAX) // an index leaves its top bit free for a mark
#define OX_MAX_PATH_WEIGHT 1e280

enum { OX_MAX_OBJECTIVES = 16, OX_MAX_CYCLE_LENGTH = 64 };

#define OX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define OX_MAX(a, b) ((a) > (b) ? (a) : (b))
#define OX_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A bijective scramble (the SplitMix64 finaliser). Digests and generated graphs depend on it.
OX_INLINE uint64_t ox_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

// Folds one more value into a hash.
OX_INLINE uint64_t ox_hash(uint64_t hash, uint64_t value) {
    return ox_mix(ox_mix(hash + 0x9e3779b97f4a7c15ULL) ^ value);
}

// The number of binary digits of x; 0 for 0.
OX_INLINE uint32_t ox_bit_width(uint64_t x) {
    uint32_t width = 0;
    for (; x != 0; x >>= 1)
        width++;
    return width;
}

OX_INLINE uint64_t ox_bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

OX_INLINE double ox_double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// The first place in ascending `values` that holds `wanted` or more.
OX_INLINE uint64_t ox_lower_bound(const uint64_t *values, uint64_t count, uint64_t wanted) {
    uint64_t low = 0;
    while (low < count) {
        const uint64_t middle = low + (count - low) / 2;
        if (values[middle] < wanted)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Where part `part` begins when `total` things are dealt into `parts` even, consecutive parts.
OX_INLINE uint64_t ox_share_start(uint64_t total, uint64_t part, uint64_t parts) {
    return total / parts * part + OX_MIN(part, total % parts);
}

#endif
