// Runs the steps of kernels/steps.h on the CPU's threads.
#include "kernels/steps.h"

#include <omp.h>

#include "base/tuning.h"
#include "kernels/cpu/cpu.h"

// Runs the items from `begin` to `end` on one lane.
typedef void range_function(const void *work, uint64_t begin, uint64_t end, ox_lane *shared_lane);

// The lane is copied, so that the compiler can keep its tallies in registers.
#define EACH_RANGE(name, type)                                                              \
    static void run_##name(const void *work, uint64_t begin, uint64_t end, ox_lane *kept) { \
        ox_lane lane = *kept;                                                               \
        const type arguments = *(const type *)work;                                         \
        for (uint64_t i = begin; i < end; i++)                                              \
            ox_##name(&arguments, i, &lane);                                                \
        *kept = lane;                                                                       \
    }
#define TEAM_RANGE(name, type)                                                              \
    static void run_##name(const void *work, uint64_t begin, uint64_t end, ox_lane *kept) { \
        ox_lane lane = *kept;                                                               \
        const type arguments = *(const type *)work;                                         \
        const ox_tier first = ox_tuning.checking ? OX_THREAD : OX_BLOCK;                    \
        for (uint64_t i = begin; i < end; i++)                                              \
            for (lane.tier = first; !ox_##name(&arguments, i, &lane);)                      \
                lane.tier = lane.tier == OX_THREAD ? OX_WARP : OX_BLOCK;                    \
        *kept = lane;                                                                       \
    }
OX_STEPS(EACH_RANGE, TEAM_RANGE, OX_NO_STEP)

#define ENTRY(name, type) [ox_step_##name] = run_##name,
static range_function *const steps[OX_STEP_COUNT] = {OX_STEPS(ENTRY, ENTRY, OX_NO_STEP)};

ox_status ox_cpu_launch(ox_device *device, int step, const void *arguments, const ox_items *items) {
    if (steps[step] == NULL)
        return ox_cpu_launch_heavy(device, step, arguments, items);
    const uint64_t count = items->limit != NULL ? *items->limit : items->count;
    uint64_t next = 0;
#pragma omp parallel num_threads((int)device->teams) if (count > OX_CPU_GRAIN)
    {
        ox_lane lane = {.size = 1};
        for (uint64_t begin; (begin = ox_atomic_add64(&next, OX_CPU_GRAIN)) < count;)
            steps[step](arguments, begin, OX_MIN(begin + OX_CPU_GRAIN, count), &lane);
        ox_cpu_add_tallies(&lane, items->tally);
    }
    return OX_OK;
}
