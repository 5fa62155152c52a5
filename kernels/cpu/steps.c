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
OX_STEPS(EACH_RANGE, TEAM_RANGE, TEAM_RANGE)

#define LIGHT_ENTRY(name, type) {run_##name, false},
#define HEAVY_ENTRY(name, type) {run_##name, true},
static const struct {
    range_function *run;
    bool is_heavy;
} steps[OX_STEP_COUNT] = {OX_STEPS(LIGHT_ENTRY, LIGHT_ENTRY, HEAVY_ENTRY)};

ox_status ox_cpu_launch(ox_device *device, int step, const void *arguments, const ox_items *items) {
    const uint64_t count = items->limit != NULL ? *items->limit : items->count;
    const uint64_t threads = items->workspace != NULL ? items->teams : device->teams;
    // A heavy step's item can be any amount of work, so even a few are worth sharing.
    const uint64_t grain =
        steps[step].is_heavy ? OX_MIN(1 + count / (64 * threads), 256) : OX_CPU_GRAIN;
    uint64_t next = 0;
#pragma omp parallel num_threads((int)threads) if (count > OX_MAX(grain, 8))
    {
        uint32_t fast[OX_BLOCK_WORDS];
        ox_lane lane = {.size = 1, .fast = fast};
        if (items->workspace != NULL)
            lane.workspace =
                items->workspace + (uint64_t)omp_get_thread_num() * items->workspace_words;
        for (uint64_t begin; (begin = ox_atomic_add64(&next, grain)) < count;)
            steps[step].run(arguments, begin, OX_MIN(begin + grain, count), &lane);
        for (int i = 0; i < OX_TALLIES && items->tally != NULL; i++)
            if (lane.tally[i] != 0)
                ox_atomic_add64(&items->tally[i], lane.tally[i]);
    }
    return OX_OK;
}
