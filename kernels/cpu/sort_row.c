// The CPU's ox_team_sort_row: by insertion, or by digits through a buffer on the stack.
#include <stdlib.h>

#include "kernels/runtime/lane.h"

enum {
    FEW_ENDS = 20,       // up to here, insertion is faster
    MOST_ENDS = 1 << 17, // that the buffer holds
    MOST_DIGIT_BITS = 11,
};

static ox_index key_of(ox_index end) {
    return end & ~OX_EDGE_MARK;
}

static int by_key(const void *a, const void *b) {
    const ox_index left = key_of(*(const ox_index *)a), right = key_of(*(const ox_index *)b);
    return (left > right) - (left < right);
}

static void sort_by_insertion(ox_index *ends, uint32_t length) {
    for (uint32_t i = 1; i < length; i++) {
        const ox_index end = ends[i];
        uint32_t j = i;
        for (; j > 0 && key_of(ends[j - 1]) > key_of(end); j--)
            ends[j] = ends[j - 1];
        ends[j] = end;
    }
}

// A digit has about as many values as the row has ends, so that clearing its counts costs little.
static void sort_by_digits(ox_index *ends, uint32_t length, uint32_t bits) {
    ox_index buffer[MOST_ENDS], *from = ends, *to = buffer;
    uint32_t places[1 << MOST_DIGIT_BITS];
    const uint32_t widest = OX_MIN(ox_bit_width(length) + 1, MOST_DIGIT_BITS);
    const uint32_t passes = (bits + widest - 1) / widest, digit_bits = (bits + passes - 1) / passes;
    const uint32_t mask = (1U << digit_bits) - 1;
    for (uint32_t shift = 0; shift < bits; shift += digit_bits) {
        memset(places, 0, (mask + 1) * sizeof *places);
        for (uint32_t i = 0; i < length; i++)
            places[key_of(from[i]) >> shift & mask]++;
        for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
            const uint32_t count = places[digit];
            places[digit] = total;
            total += count;
        }
        for (uint32_t i = 0; i < length; i++)
            to[places[key_of(from[i]) >> shift & mask]++] = from[i];
        ox_index *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != ends)
        memcpy(ends, from, length * sizeof *ends);
}

void ox_team_sort_row(const ox_lane *lane, ox_index *ends, uint32_t length, uint32_t bits) {
    if (length <= FEW_ENDS)
        sort_by_insertion(ends, length);
    else if (length <= MOST_ENDS)
        sort_by_digits(ends, length, bits);
    else
        qsort(ends, length, sizeof *ends, by_key);
}
