// Sorting and prefix sums on the CPU's threads.
#include <omp.h>

#include "kernels/cpu/cpu.h"

enum {
    MAX_DIGIT_BITS = 11, // fewer passes against write streams that still fit the cache
    FEW_PAIRS = 48,      // up to here, insertion is faster
};

typedef struct {
    uint64_t begin, end, thread, threads;
} thread_range;

static thread_range range_of_thread(uint64_t count) {
    const uint64_t thread = (uint64_t)omp_get_thread_num();
    const uint64_t threads = (uint64_t)omp_get_num_threads();
    return (thread_range){ox_share_start(count, thread, threads),
                          ox_share_start(count, thread + 1, threads), thread, threads};
}

static void sort_by_insertion(ox_pairs pairs, uint64_t count) {
    for (uint64_t i = 1; i < count; i++) {
        const uint64_t key = pairs.keys[i];
        const uint32_t value = pairs.values[i];
        uint64_t j = i;
        for (; j > 0 && pairs.keys[j - 1] > key; j--) {
            pairs.keys[j] = pairs.keys[j - 1];
            pairs.values[j] = pairs.values[j - 1];
        }
        pairs.keys[j] = key;
        pairs.values[j] = value;
    }
}

// The bits in which keys differ; 0 if they are in order already.
static uint64_t unsorted_bits(const uint64_t *keys, uint64_t count) {
    uint64_t differing = 0, descents = 0;
#pragma omp parallel for reduction(| : differing, descents) if (count > OX_CPU_GRAIN)
    for (uint64_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[i - 1];
        descents |= keys[i] < keys[i - 1];
    }
    return descents != 0 ? differing : 0;
}

// One stable pass of a radix sort, on the digit at `shift`. `offsets` has mask + 1 for each thread.
static void sort_by_digit(ox_pairs from, ox_pairs to, uint64_t count, uint32_t shift, uint64_t mask,
                          uint32_t *offsets, uint32_t threads) {
#pragma omp parallel num_threads((int)threads) if (count > 8 * (uint64_t)OX_CPU_GRAIN)
    {
        const thread_range part = range_of_thread(count);
        uint32_t *mine = offsets + part.thread * (mask + 1);
        memset(mine, 0, (mask + 1) * sizeof *mine);
        for (uint64_t i = part.begin; i < part.end; i++)
            mine[from.keys[i] >> shift & mask]++;
#pragma omp barrier
#pragma omp single
        {
            uint32_t total = 0;
            for (uint64_t digit = 0; digit <= mask; digit++) {
                for (uint64_t thread = 0; thread < part.threads; thread++) {
                    uint32_t *offset = &offsets[thread * (mask + 1) + digit];
                    total += *offset;
                    *offset = total - *offset;
                }
            }
        }
        for (uint64_t i = part.begin; i < part.end; i++) {
            const uint32_t at = mine[from.keys[i] >> shift & mask]++;
            to.keys[at] = from.keys[i];
            to.values[at] = from.values[i];
        }
    }
}

ox_status ox_cpu_sort(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint64_t count,
                      uint32_t bits) {
    if (count <= FEW_PAIRS) {
        sort_by_insertion(*pairs, count);
        return OX_OK;
    }
    const uint64_t differing = unsorted_bits(pairs->keys, count);
    const uint32_t width = ox_bit_width(differing);
    if (width == 0)
        return OX_OK;
    const uint32_t passes = (width + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
    const uint32_t digit_bits = (width + passes - 1) / passes;
    const uint64_t mask = ((uint64_t)1 << digit_bits) - 1;
    uint32_t *offsets = OX_SCRATCH(device, uint32_t, device->teams * (mask + 1));
    OX_TRY(ox_device_status(device));
    for (uint32_t shift = 0; shift < width; shift += digit_bits) {
        if ((differing >> shift & mask) == 0)
            continue;
        const ox_pairs from = *pairs;
        sort_by_digit(from, *spare, count, shift, mask, offsets, device->teams);
        *pairs = *spare;
        *spare = from;
    }
    return OX_OK;
}

ox_status ox_cpu_scan(ox_device *device, uint64_t *values, uint64_t count) {
    uint64_t *totals = OX_SCRATCH(device, uint64_t, device->teams);
    OX_TRY(ox_device_status(device));
    values[count - 1] = 0;
#pragma omp parallel num_threads((int)device->teams) if (count > 32 * (uint64_t)OX_CPU_GRAIN)
    {
        const thread_range part = range_of_thread(count);
        uint64_t sum = 0;
        for (uint64_t i = part.begin; i < part.end && part.thread + 1 < part.threads; i++)
            sum += values[i];
        totals[part.thread] = sum;
#pragma omp barrier
        sum = 0;
        for (uint64_t thread = 0; thread < part.thread; thread++)
            sum += totals[thread];
        for (uint64_t i = part.begin; i < part.end; i++) {
            const uint64_t value = values[i];
            values[i] = sum;
            sum += value;
        }
    }
    return OX_OK;
}
