// The numbers of betweenness. Their sums do not depend on the order of the terms, so a source gives
// the same bits on any backend and partition, and taking it away again leaves nothing behind.
//
// Every product that feeds a sum here is by a power of two, so fusing the two changes nothing.
#ifndef OX_KERNELS_BETWEENNESS_NUMBERS_H
#define OX_KERNELS_BETWEENNESS_NUMBERS_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

// A positive number with 16 bits of exponent and 48 of fraction. They order as their bits do.
typedef uint64_t ox_vast;

enum {
    OX_VAST_BITS = 48,
    OX_VAST_BIAS = 1 << 15,
    OX_DOUBLE_BIAS = 1023,
    OX_VAST_MOST_EXPONENT = 32000,
    OX_SMALL_EXPONENTS = 31, // below it, a row's counts add up within a word
};

// `value` times 2^exponent, rounded.
OX_INLINE ox_vast ox_vast_of(double value, int64_t exponent) {
    return ((ox_bits_of(value) + 8) >> 4) +
           ((uint64_t)(exponent + OX_VAST_BIAS - OX_DOUBLE_BIAS) << OX_VAST_BITS);
}

OX_INLINE int64_t ox_vast_exponent(ox_vast number) {
    return (int64_t)(number >> OX_VAST_BITS) - OX_VAST_BIAS;
}

// The number over 2^exponent, which must not be above a double's range. Far below it, 0.
OX_INLINE double ox_vast_over(ox_vast number, int64_t exponent) {
    const uint64_t moved =
        number - ((uint64_t)(exponent + OX_VAST_BIAS - OX_DOUBLE_BIAS) << OX_VAST_BITS);
    return ox_vast_exponent(number) - exponent < -900 ? 0 : ox_double_of(moved << 4);
}

// A count with a small exponent as an integer, and 0 for 0. Any other gives something below 2^32.
OX_INLINE uint32_t ox_vast_small(ox_vast count) {
    const uint32_t top = (uint32_t)(count >> (OX_VAST_BITS - 31)) | (count != 0 ? 1U << 31 : 0);
    return top >> (~(uint32_t)(count >> OX_VAST_BITS) & 31);
}

// A sum in fixed point, of up to 2^32 terms and below 2^39. Start it zeroed.
typedef struct {
    uint64_t high, low; // in units of 2^-24 and of 2^-56
} ox_fixed;

OX_INLINE void ox_fixed_add(ox_fixed *sum, double term) {
    const double units = term * 0x1p24;
    const int64_t high = (int64_t)units;
    sum->high += (uint64_t)high;
    sum->low += (uint64_t)(int64_t)((units - (double)high) * 0x1p32);
}

OX_INLINE ox_fixed ox_fixed_carried(ox_fixed sum) {
    const ox_fixed carried = {sum.high + (sum.low >> 32), sum.low & UINT32_MAX};
    return carried;
}

OX_INLINE double ox_fixed_value(ox_fixed sum) {
    sum = ox_fixed_carried(sum);
    return ((double)(int64_t)sum.high + (double)(int64_t)sum.low * 0x1p-32) * 0x1p-24;
}

OX_ITEM ox_fixed ox_team_sum_fixed(const ox_lane *lane, ox_fixed part) {
    const ox_fixed sum = {ox_team_sum(lane, part.high), ox_team_sum(lane, part.low)};
    return sum;
}

// A vertex's total over the sources is three words that never carry, in units of 1, 2^-24 and
// 2^-56.
enum { OX_TOTAL_WORDS = 3 };

// `sign` is 1, or -1 modulo 2^64.
OX_ITEM void ox_total_add(uint64_t *total, ox_fixed sum, uint64_t sign) {
    sum = ox_fixed_carried(sum);
    const uint64_t words[OX_TOTAL_WORDS] = {sum.high >> 24, sum.high & 0xffffff, sum.low};
    for (int i = 0; i < OX_TOTAL_WORDS; i++)
        if (words[i] != 0)
            ox_atomic_add64(&total[i], sign * words[i]);
}

#endif
