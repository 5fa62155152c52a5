// The parts of the CPU backend; kernels/runtime/backend.h says what each promises.
#ifndef OX_KERNELS_CPU_CPU_H
#define OX_KERNELS_CPU_CPU_H

#include "kernels/runtime/device.h"
#include "kernels/runtime/lane.h"

// Loops shorter than this stay on one thread: waking the others would cost more.
enum { OX_CPU_GRAIN = 2048 };

// A block's shared memory is on its thread's stack, and should stay in the second-level cache.
enum { OX_CPU_BLOCK_WORDS = 1 << 17 };

static inline void ox_cpu_add_tallies(const ox_lane *lane, uint64_t *tally) {
    for (int i = 0; i < OX_TALLIES && tally != NULL; i++)
        if (lane->tally[i] != 0)
            ox_atomic_add64(&tally[i], lane->tally[i]);
}

// Runs a kernel's items from `begin` to `end` on one lane.
typedef void ox_cpu_range(const void *work, uint64_t begin, uint64_t end, ox_lane *lane);
// Offers one item of a balanced kernel to a team of one tier, and returns whether it accepts.
typedef bool ox_cpu_tier(const void *work, uint64_t item, ox_lane *lane);

// Runs a grid kernel on one of its lanes.
typedef void ox_cpu_grid(const void *work, ox_lane *lane);

ox_status ox_cpu_sort(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint64_t count,
                      uint32_t bits);
ox_status ox_cpu_scan(ox_device *device, uint64_t *values, uint64_t count);
ox_status ox_cpu_launch(ox_device *device, ox_cpu_range *range, const void *arguments,
                        const ox_items *items);
ox_status ox_cpu_launch_balanced(ox_device *device, ox_cpu_tier *const tiers[OX_TIERS],
                                 const void *arguments, const ox_items *items);
ox_status ox_cpu_launch_grid(ox_device *device, ox_cpu_grid *kernel, const void *arguments,
                             const ox_items *items);
ox_status ox_cpu_near_far(ox_device *device, const struct ox_near_far *relaxation);

#endif
