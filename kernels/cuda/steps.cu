// Runs the plain steps and the team steps of kernels/steps.h on the GPU, each as one kernel. In a
// team step, a warp takes what its threads decline, and a block what its warps decline.
#include "kernels/cuda/steps.cuh"

namespace {

template <typename Step>
__global__ void __launch_bounds__(block_threads)
    by_threads(const __grid_constant__ typename Step::work work, ox_items items) {
    ox_lane lane = new_lane(OX_THREAD, 1);
    const uint64_t count = count_of(items), stride = uint64_t{gridDim.x} * block_threads;
    for (uint64_t i = uint64_t{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride)
        Step::run(&work, i, &lane);
    add_tallies(lane, items.tally);
}

// A warp gets no more items at a time than keeps all warps busy, since it may have to take each.
template <typename Step>
__global__ void __launch_bounds__(block_threads)
    by_teams(const __grid_constant__ typename Step::work work, ox_items items) {
    __shared__ uint32_t for_block[block_threads], left;
    if (threadIdx.x == 0)
        left = 0;
    __syncthreads();
    const uint64_t count = count_of(items);
    const uint32_t all_warps = gridDim.x * warps, place = threadIdx.x % 32;
    const uint32_t tile =
        count >= 32 * all_warps ? 32 : static_cast<uint32_t>(count) / all_warps + 1;
    ox_lane lane = new_lane(OX_THREAD, 1);
    const auto run_as = [&](ox_tier tier, uint32_t size, uint64_t item) {
        lane.tier = tier, lane.size = size, lane.index = threadIdx.x % size;
        return Step::run(&work, item, &lane);
    };
    for (uint64_t first = (blockIdx.x * warps + threadIdx.x / 32) * tile; first < count;
         first += all_warps * tile) {
        const bool declines =
            place < tile && first + place < count && !run_as(OX_THREAD, 1, first + place);
        for (uint32_t mask = __ballot_sync(ox_all_lanes, declines); mask != 0; mask &= mask - 1) {
            const auto item = static_cast<uint32_t>(first) + __ffs(mask) - 1;
            for (ox_tier tier = OX_WARP; !run_as(tier, 32, item); tier = OX_BLOCK) {
                const uint32_t at =
                    __shfl_sync(ox_all_lanes, place == 0 ? atomicAdd(&left, 1) : 0, 0);
                if (at >= block_threads)
                    continue; // the block has enough, so the warp stands in for it
                if (place == 0)
                    for_block[at] = item;
                break;
            }
        }
    }
    __syncthreads();
    for (uint32_t i = 0; i < min(left, block_threads); i++)
        run_as(OX_BLOCK, block_threads, for_block[i]);
    add_tallies(lane, items.tally);
}

template <typename Step, bool in_teams>
ox_status launch(ox_device *device, const void *arguments, const ox_items &items) {
    const auto &work = *static_cast<const typename Step::work *>(arguments);
    const ox_cuda_context *context = ox_cuda(device);
    const unsigned blocks = blocks_for(items.count, in_teams ? warps : block_threads,
                                       blocks_per_processor * context->processors);
    if constexpr (in_teams)
        by_teams<Step><<<blocks, block_threads, 0, context->stream>>>(work, items);
    else
        by_threads<Step><<<blocks, block_threads, 0, context->stream>>>(work, items);
    return ox_cuda_check(cudaGetLastError(), "to launch a step");
}

#define STEP(name, type)                 \
    struct name {                        \
        OX_CUDA_STEP_MEMBERS(name, type) \
    };
OX_STEPS(STEP, STEP, OX_NO_STEP)

} // namespace

ox_status ox_cuda_launch(ox_device *device, int step, const void *arguments,
                         const ox_items *items) {
#define PLAIN(name, type) launch<name, false>,
#define IN_TEAMS(name, type) launch<name, true>,
#define ELSEWHERE(name, type) nullptr,
    static constexpr launcher *launchers[] = {OX_STEPS(PLAIN, IN_TEAMS, ELSEWHERE)};
    return launchers[step] != nullptr ? launchers[step](device, arguments, *items)
                                      : ox_cuda_launch_heavy(device, step, arguments, items);
}
