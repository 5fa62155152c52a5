// What the kernels that run steps share.
#ifndef OX_KERNELS_CUDA_STEPS_CUH
#define OX_KERNELS_CUDA_STEPS_CUH

#include "kernels/cuda/cuda.cuh"
#include "kernels/steps.h"

namespace {

constexpr uint32_t block_threads = 256;
constexpr uint32_t warps = block_threads / 32;
constexpr int blocks_per_processor = 16; // of threads: balance against the cost of adding tallies

using launcher = ox_status(ox_device *device, const void *arguments, const ox_items &items);

// Of a step as a type, for the kernels' templates.
#define OX_CUDA_STEP_MEMBERS(name, type)                                                   \
    using work = type;                                                                     \
    static __device__ __forceinline__ auto run(const type *w, uint64_t i, ox_lane *lane) { \
        return ox_##name(w, i, lane);                                                      \
    }

__device__ __forceinline__ ox_lane new_lane(ox_tier tier, uint32_t size) {
    ox_lane lane = {};
    lane.tier = tier, lane.index = threadIdx.x % size, lane.size = size;
    return lane;
}

__device__ __forceinline__ uint64_t count_of(const ox_items &items) {
    return items.limit != nullptr ? *items.limit : items.count;
}

// The tallies that a step never touches are constants, and cost only the vote.
__device__ __forceinline__ void add_tallies(const ox_lane &lane, uint64_t *tally) {
    if (tally == nullptr)
        return;
#pragma unroll
    for (int i = 0; i < OX_TALLIES; i++) {
        if (!__any_sync(ox_all_lanes, lane.tally[i] != 0))
            continue;
        const uint64_t sum =
            ox_warp_reduce(lane.tally[i], [](uint64_t a, uint64_t b) { return a + b; });
        if (threadIdx.x % 32 == 0)
            ox_atomic_add64(&tally[i], sum);
    }
}

inline unsigned blocks_for(uint64_t items, uint64_t each, uint64_t most) {
    return static_cast<unsigned>(OX_MIN((items + each - 1) / each, most));
}

} // namespace

#endif
