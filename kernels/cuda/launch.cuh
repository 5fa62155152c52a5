// Schedules plain, team and grid kernels on the GPU, each as one launch. In a team kernel, a warp
// takes what its threads decline, and a block what its warps decline.
#ifndef OX_KERNELS_CUDA_LAUNCH_CUH
#define OX_KERNELS_CUDA_LAUNCH_CUH

#include "kernels/cuda/cuda.cuh"
#include "kernels/runtime/lane.h"

namespace ox_schedule {

constexpr uint32_t block_threads = 256;
constexpr uint32_t warps = block_threads / 32;
constexpr int blocks_per_processor = 16; // of threads: balance against the cost of adding tallies

__device__ __forceinline__ ox_lane new_lane(ox_tier tier, uint32_t size) {
    ox_lane lane = {};
    lane.tier = tier, lane.index = threadIdx.x % size, lane.size = size;
    return lane;
}

__device__ __forceinline__ uint64_t count_of(const ox_items &items) {
    return items.limit != nullptr ? *items.limit : items.count;
}

// The tallies that a kernel never touches are constants, and cost only the vote.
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

template <typename Kernel>
__global__ void __launch_bounds__(block_threads)
    by_threads(const __grid_constant__ typename Kernel::work work, ox_items items) {
    ox_lane lane = new_lane(OX_THREAD, 1);
    const uint64_t count = count_of(items), stride = uint64_t{gridDim.x} * block_threads;
    for (uint64_t i = uint64_t{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride)
        Kernel::run(&work, i, &lane);
    add_tallies(lane, items.tally);
}

// A warp gets no more items at a time than keeps all warps busy, since it may have to take each.
template <typename Kernel>
__global__ void __launch_bounds__(block_threads)
    by_teams(const __grid_constant__ typename Kernel::work work, ox_items items) {
    __shared__ uint32_t for_block[block_threads], for_block_count;
    if (threadIdx.x == 0)
        for_block_count = 0;
    __syncthreads();
    const uint64_t count = count_of(items);
    const uint32_t all_warps = gridDim.x * warps, lane_id = threadIdx.x % 32;
    const uint32_t chunk =
        count >= 32 * all_warps ? 32 : static_cast<uint32_t>(count) / all_warps + 1;
    ox_lane lane = new_lane(OX_THREAD, 1);
    const auto run_as = [&](ox_tier tier, uint32_t size, uint64_t item) {
        lane.tier = tier, lane.size = size, lane.index = threadIdx.x % size;
        return Kernel::run(&work, item, &lane);
    };
    for (uint64_t first = (blockIdx.x * warps + threadIdx.x / 32) * chunk; first < count;
         first += all_warps * chunk) {
        const bool declines =
            lane_id < chunk && first + lane_id < count && !run_as(OX_THREAD, 1, first + lane_id);
        for (uint32_t mask = __ballot_sync(ox_all_lanes, declines); mask != 0; mask &= mask - 1) {
            const auto item = static_cast<uint32_t>(first) + __ffs(mask) - 1;
            for (ox_tier tier = OX_WARP; !run_as(tier, 32, item); tier = OX_BLOCK) {
                const uint32_t at =
                    __shfl_sync(ox_all_lanes, lane_id == 0 ? atomicAdd(&for_block_count, 1) : 0, 0);
                if (at >= block_threads)
                    continue; // the block has enough, so the warp stands in for it
                if (lane_id == 0)
                    for_block[at] = item;
                break;
            }
        }
    }
    __syncthreads();
    for (uint32_t i = 0; i < min(for_block_count, block_threads); i++)
        run_as(OX_BLOCK, block_threads, for_block[i]);
    add_tallies(lane, items.tally);
}

template <typename Kernel, bool in_teams>
ox_status launch_simple(ox_device *device, const void *arguments, const ox_items &items) {
    const auto &work = *static_cast<const typename Kernel::work *>(arguments);
    const ox_cuda_context *context = ox_cuda(device);
    const unsigned blocks = blocks_for(items.count, in_teams ? warps : block_threads,
                                       blocks_per_processor * context->processors);
    if constexpr (in_teams)
        by_teams<Kernel><<<blocks, block_threads, 0, context->stream>>>(work, items);
    else
        by_threads<Kernel><<<blocks, block_threads, 0, context->stream>>>(work, items);
    return ox_cuda_check(cudaGetLastError(), "to launch a kernel");
}

constexpr uint32_t grid_threads = 1024; // in one block for each processor, so that few must meet

template <typename Kernel>
__global__ void __launch_bounds__(grid_threads, 1)
    by_grid(const __grid_constant__ typename Kernel::work work, uint64_t *tally) {
    ox_lane lane = new_lane(OX_BLOCK, grid_threads);
    lane.part = blockIdx.x, lane.parts = gridDim.x;
    Kernel::run(&work, &lane);
    add_tallies(lane, tally);
}

// A device that refuses a cooperative launch gets a single block.
template <typename Kernel>
ox_status launch_grid(ox_device *device, const void *arguments, const ox_items &items) {
    const auto &work = *static_cast<const typename Kernel::work *>(arguments);
    ox_cuda_context *context = ox_cuda(device);
    uint64_t *tally = items.tally;
    void *list[] = {const_cast<void *>(arguments), &tally};
    if (!ox_cuda_launch_cooperatively(device, reinterpret_cast<void *>(by_grid<Kernel>),
                                      blocks_for(items.count, grid_threads, context->processors),
                                      grid_threads, list))
        by_grid<Kernel><<<1, grid_threads, 0, context->stream>>>(work, tally);
    return ox_cuda_check(cudaGetLastError(), "to launch a kernel");
}

} // namespace ox_schedule

#endif
