// Runs the steps of kernels/steps.h on the GPU.
//
// A plain step is one kernel. So is a team step: a warp takes what its threads decline, and a block
// what its warps decline. A heavy step is three, which share the declined items out again: threads
// try every item, warps take those left, and blocks the rest.
#include "kernels/cuda/cuda.cuh"
#include "kernels/steps.h"

namespace {

constexpr uint32_t block_threads = 256;
constexpr uint32_t warps = block_threads / 32;
constexpr int blocks_per_processor = 16; // of threads: balance against the cost of adding tallies

// The items that one tier leaves to the next.
struct declined {
    uint32_t *items;
    uint32_t *count, *taken;
};

__device__ __forceinline__ ox_lane new_lane(ox_tier tier, uint32_t size, uint32_t *fast) {
    ox_lane lane = {tier, threadIdx.x % size, size, fast, nullptr, {}};
    return lane;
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

template <typename Step>
__global__ void __launch_bounds__(block_threads)
    by_threads(const __grid_constant__ typename Step::work work, ox_items items, declined left) {
    uint32_t fast[OX_THREAD_WORDS];
    ox_lane lane = new_lane(OX_THREAD, 1, fast);
    const uint64_t count = items.limit != nullptr ? *items.limit : items.count;
    const uint64_t stride = uint64_t{gridDim.x} * block_threads;
    for (uint64_t i = uint64_t{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride)
        if (!Step::run(&work, i, &lane))
            left.items[atomicAdd(left.count, 1)] = static_cast<uint32_t>(i);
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
    const uint64_t count = items.limit != nullptr ? *items.limit : items.count;
    const uint32_t all_warps = gridDim.x * warps, place = threadIdx.x % 32;
    const uint32_t tile =
        count >= 32 * all_warps ? 32 : static_cast<uint32_t>(count) / all_warps + 1;
    ox_lane lane = new_lane(OX_THREAD, 1, nullptr);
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

// A team's first item is its own number, and it draws the later ones from a counter.
template <typename Step>
__global__ void __launch_bounds__(block_threads)
    by_warps(const __grid_constant__ typename Step::work work, ox_items items, declined given,
             declined left) {
    __shared__ uint32_t fast[warps][OX_WARP_WORDS];
    ox_lane lane = new_lane(OX_WARP, 32, fast[threadIdx.x / 32]);
    const uint32_t count = *given.count, teams = gridDim.x * warps;
    // Many items are drawn several at a time, or the counter would set the pace.
    const uint32_t draw = min(1 + count / (8 * teams), 16u);
    for (uint64_t at = (blockIdx.x * warps + threadIdx.x / 32) * draw; at < count;) {
        for (uint64_t end = OX_MIN(at + draw, uint64_t{count}); at < end; at++) {
            const uint32_t item = given.items[at];
            if (!Step::run(&work, item, &lane) && lane.index == 0)
                left.items[atomicAdd(left.count, 1)] = item;
            __syncwarp();
        }
        const uint32_t drawn = lane.index == 0 ? atomicAdd(given.taken, 1) : 0;
        at = (uint64_t{teams} + __shfl_sync(ox_all_lanes, drawn, 0)) * draw;
    }
    add_tallies(lane, items.tally);
}

template <typename Step>
__global__ void __launch_bounds__(block_threads)
    by_blocks(const __grid_constant__ typename Step::work work, ox_items items, declined given) {
    __shared__ uint32_t fast[OX_BLOCK_WORDS];
    __shared__ uint32_t drawn;
    ox_lane lane = new_lane(OX_BLOCK, block_threads, fast);
    lane.workspace = items.workspace + blockIdx.x * items.workspace_words;
    const uint32_t count = *given.count;
    for (uint32_t at = blockIdx.x; at < count; at = gridDim.x + drawn) {
        Step::run(&work, given.items[at], &lane);
        __syncthreads();
        if (threadIdx.x == 0)
            drawn = atomicAdd(given.taken, 1);
        __syncthreads();
    }
    add_tallies(lane, items.tally);
}

enum class step_kind { plain, team, heavy };

unsigned blocks_for(uint64_t items, uint64_t each, uint64_t most) {
    return static_cast<unsigned>(OX_MIN((items + each - 1) / each, most));
}

template <typename Step>
ox_status launch(ox_device *device, const void *arguments, const ox_items &items) {
    const auto &work = *static_cast<const typename Step::work *>(arguments);
    const ox_cuda_context *context = ox_cuda(device);
    const uint64_t processors = static_cast<uint64_t>(context->processors);
    const unsigned blocks =
        blocks_for(items.count, block_threads, blocks_per_processor * processors);
    if constexpr (Step::kind == step_kind::plain) {
        by_threads<Step><<<blocks, block_threads, 0, context->stream>>>(work, items, declined{});
    } else if constexpr (Step::kind == step_kind::team) {
        by_teams<Step><<<blocks_for(items.count, warps, blocks_per_processor * processors),
                         block_threads, 0, context->stream>>>(work, items);
    } else {
        auto *counts = static_cast<uint32_t *>(ox_scratch_zeroed(device, 4 * sizeof(uint32_t)));
        uint32_t *lists = OX_SCRATCH(device, uint32_t, 2 * items.count);
        OX_TRY(ox_device_status(device));
        const declined to_warps = {lists, counts, counts + 1};
        const declined to_blocks = {lists + items.count, counts + 2, counts + 3};
        const uint32_t teams = items.workspace != nullptr ? items.teams : device->teams;
        by_threads<Step><<<blocks, block_threads, 0, context->stream>>>(work, items, to_warps);
        by_warps<Step>
            <<<blocks_for(items.count, warps, 8 * processors), block_threads, 0, context->stream>>>(
                work, items, to_warps, to_blocks);
        by_blocks<Step><<<blocks_for(items.count, 1, teams), block_threads, 0, context->stream>>>(
            work, items, to_blocks);
    }
    return ox_cuda_check(cudaGetLastError(), "to launch a step");
}

#define STEP(name, type, its_kind, body)                                                       \
    struct name {                                                                              \
        using work = type;                                                                     \
        static constexpr step_kind kind = step_kind::its_kind;                                 \
        static __device__ __forceinline__ bool run(const type *w, uint64_t i, ox_lane *lane) { \
            return body;                                                                       \
        }                                                                                      \
    };
#define EACH_STEP(name, type) STEP(name, type, plain, (ox_##name(w, i, lane), true))
#define TEAM_STEP(name, type) STEP(name, type, team, ox_##name(w, i, lane))
#define HEAVY_STEP(name, type) STEP(name, type, heavy, ox_##name(w, i, lane))
OX_STEPS(EACH_STEP, TEAM_STEP, HEAVY_STEP)

} // namespace

ox_status ox_cuda_launch(ox_device *device, int step, const void *arguments,
                         const ox_items *items) {
#define LAUNCHER(name, type) launch<name>,
    static constexpr ox_status (*launchers[])(ox_device *, const void *, const ox_items &) = {
        OX_STEPS(LAUNCHER, LAUNCHER, LAUNCHER)};
    return launchers[step](device, arguments, *items);
}
