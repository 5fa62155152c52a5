// Compiles one folder's kernels for the CPU, and defines their ox_kernel. The build names the
// folder's list in OX_MODULE_HEADER and OX_MODULE_KERNELS.
#include OX_MODULE_HEADER

#include "kernels/cpu/cpu.h"

#ifdef OX_WITH_CUDA
#define DEFINE(name)                   \
    ox_launcher ox_cuda_launch_##name; \
    const ox_kernel ox_kernel_##name = {launch_##name, ox_cuda_launch_##name};
#else
#define DEFINE(name) const ox_kernel ox_kernel_##name = {launch_##name, NULL};
#endif

#define DEFINE_BY_RANGES(name)                                                                   \
    static ox_status launch_##name(ox_device *device, const void *work, const ox_items *items) { \
        return ox_cpu_launch(device, run_##name, work, items);                                   \
    }                                                                                            \
    DEFINE(name)

// The lane is copied, so that the compiler can keep its tallies in registers.
#define PLAIN(name, type)                                                                   \
    static void run_##name(const void *work, uint64_t begin, uint64_t end, ox_lane *kept) { \
        ox_lane lane = *kept;                                                               \
        const type arguments = *(const type *)work;                                         \
        lane.tier = OX_THREAD;                                                              \
        for (uint64_t i = begin; i < end; i++)                                              \
            ox_##name(&arguments, i, &lane);                                                \
        *kept = lane;                                                                       \
    }                                                                                       \
    DEFINE_BY_RANGES(name)

// The lane comes with the first tier to try.
#define TEAM(name, type)                                                                    \
    static void run_##name(const void *work, uint64_t begin, uint64_t end, ox_lane *kept) { \
        ox_lane lane = *kept;                                                               \
        const type arguments = *(const type *)work;                                         \
        const ox_tier first = lane.tier;                                                    \
        for (uint64_t i = begin; i < end; i++)                                              \
            for (lane.tier = first; !ox_##name(&arguments, i, &lane);)                      \
                lane.tier = lane.tier == OX_THREAD ? OX_WARP : OX_BLOCK;                    \
        lane.tier = first;                                                                  \
        *kept = lane;                                                                       \
    }                                                                                       \
    DEFINE_BY_RANGES(name)

// Each tier is compiled whole and apart, so that the tests of the tier vanish from its loops.
#define TIER(function, kernel, its_tier)                                           \
    __attribute__((flatten)) static bool function(const void *work, uint64_t item, \
                                                  ox_lane *kept) {                 \
        kept->tier = its_tier;                                                     \
        ox_lane lane = *kept;                                                      \
        const bool accepted = kernel(work, item, &lane);                           \
        *kept = lane;                                                              \
        return accepted;                                                           \
    }
#define BALANCED(name, type)                                                                     \
    TIER(name##_thread, ox_##name##_small, OX_THREAD)                                            \
    TIER(name##_warp, ox_##name, OX_WARP)                                                        \
    TIER(name##_block, ox_##name, OX_BLOCK)                                                      \
    static ox_status launch_##name(ox_device *device, const void *work, const ox_items *items) { \
        static ox_cpu_tier *const tiers[] = {name##_thread, name##_warp, name##_block};          \
        return ox_cpu_launch_balanced(device, tiers, work, items);                               \
    }                                                                                            \
    DEFINE(name)

#define GRID(name, type)                                                                         \
    __attribute__((flatten)) static void run_##name(const void *work, ox_lane *kept) {           \
        ox_lane lane = *kept;                                                                    \
        const type arguments = *(const type *)work;                                              \
        ox_##name(&arguments, &lane);                                                            \
        *kept = lane;                                                                            \
    }                                                                                            \
    static ox_status launch_##name(ox_device *device, const void *work, const ox_items *items) { \
        return ox_cpu_launch_grid(device, run_##name, work, items);                              \
    }                                                                                            \
    DEFINE(name)

OX_MODULE_KERNELS(PLAIN, TEAM, BALANCED, GRID)
