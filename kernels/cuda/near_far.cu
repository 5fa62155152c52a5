// Schedules a flood (kernels/sssp/near_far.h) on the GPU, as one persistent cooperative kernel.
//
// A round deals its items to the warps. Each expands its share, and then what that improves, for a
// limited number of turns (kernels/cuda/near_far_warp.cuh). What is left is dealt again after a
// grid barrier.
#include <cooperative_groups.h>

#include "kernels/cuda/cuda.cuh"
#include "kernels/cuda/near_far_chain.cuh"

namespace {

constexpr uint32_t block_threads = 512;
constexpr uint32_t warps = block_threads / 32;
constexpr uint32_t blocks_per_processor = 2; // latency hidden against the cost of a grid barrier
constexpr uint32_t local_turns = 16;   // fewer barriers against warps that drift out of balance
constexpr uint32_t edges_a_thread = 3; // the appetite of ox_tide_turn
// Most offers from a longer row are refused, and in a wider round memory traffic sets the pace.
constexpr uint32_t hurried_edges = 32;
constexpr uint32_t hurried_items_a_warp = 64;
constexpr uint32_t lone_turns = 1024; // for a flood that is one chain, with nothing to share
constexpr uint32_t lone_items = 2 * OX_MAX_OBJECTIVES;

struct block_state {
    warp_memory of_warp[warps];
    ox_tide tide;
    ox_round found;
    uint32_t noted[OX_LISTS], claimed[OX_LISTS];
};

struct flood_launch {
    ox_near_far flood;
    piece_lists pieces;
    uint32_t turns;
    uint64_t appetite;
};

// Expands what the round gave the warp, and goes on while that is quicker than sharing the work
// out. Afterwards at most `keep` entries are queued.
__device__ __forceinline__ void drain(walker &warp, uint32_t keep, uint32_t most_turns) {
    const uint32_t given = warp.tail;
    const bool is_lone = most_turns > 0 && ox_tide_count(&warp.tide) <= lone_items;
    for (uint32_t turns = 0; warp.tail - warp.head > keep;) {
        const bool is_chain = is_lone && warp.tail - warp.head <= 2;
        if (static_cast<int32_t>(warp.head - given) >= 0 &&
            turns >= (is_chain ? lone_turns : most_turns))
            return put_off_queue(warp);
        if (is_chain && is_at_chain(warp)) {
            expand_chain(warp);
            turns++;
        } else {
            turns += expand(warp);
        }
    }
}

// Files the warps' last notes and their findings, with one atomic of each kind for the block.
__device__ __forceinline__ void report(const walker &warp, block_state &block) {
    const ox_near_far &flood = warp.flood;
    const uint32_t count = mark_notes(flood, warp.memory, warp.noted);
    const uint32_t before = count != 0 ? atomicAdd(&block.noted[my_lane()], count) : 0;
    const auto add = [](uint64_t a, uint64_t b) { return a + b; };
    const auto larger = [](uint64_t a, uint64_t b) { return OX_MAX(a, b); };
    const ox_round found = {0,
                            0,
                            0,
                            ox_warp_reduce(warp.found.work, add),
                            ox_warp_reduce(warp.found.nearest, larger),
                            ox_warp_reduce(warp.found.laggard, larger)};
    if (my_lane() == 0)
        ox_round_add(&block.found, &found);
    __syncthreads();
    if (threadIdx.x < OX_LISTS && block.noted[threadIdx.x] != 0) {
        block.claimed[threadIdx.x] = atomicAdd(ox_flood_list(&flood, &warp.tide, threadIdx.x).count,
                                               block.noted[threadIdx.x]);
    } else if (threadIdx.x == 32) {
        ox_round_add(&flood.counters->rounds[warp.tide.number % 3], &block.found);
    }
    __syncthreads();
    append_notes(flood, warp.tide, warp.memory, warp.noted,
                 count != 0 ? block.claimed[my_lane()] + before : 0);
}

// This block's part of the round in block.tide. Consecutive tiles go to different blocks.
__device__ __forceinline__ void run_round(const flood_launch &launch, ox_rule rule,
                                          block_state &block) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        launch.flood.counters->rounds[(block.tide.number + 1) % 3] = ox_round{};
    const uint64_t count = ox_tide_count(&block.tide);
    const uint32_t all_warps = gridDim.x * warps;
    const uint32_t tile =
        count >= 32 * all_warps ? 32 : (static_cast<uint32_t>(count) - 1) / all_warps + 1;
    if (blockIdx.x * tile >= count)
        return;
    walker warp = {launch.flood,
                   rule,
                   block.tide,
                   block.of_warp[threadIdx.x / 32],
                   count > hurried_items_a_warp * all_warps ? 0 : hurried_edges,
                   0,
                   0,
                   0,
                   {}};
    const uint32_t stride = all_warps * tile;
    for (uint64_t first = (threadIdx.x / 32 * gridDim.x + blockIdx.x) * tile; first < count;
         first += stride) {
        take(warp, launch.pieces, first + my_lane(), my_lane() < tile && first + my_lane() < count);
        drain(warp, first + stride < count ? queue_size - 32 : 0, launch.turns);
    }
    report(warp, block);
}

__device__ __forceinline__ void begin_round(const flood_launch &launch, block_state &block,
                                            ox_tide tide) {
    tide.pieces = min(tide.pieces, launch.pieces.room);
    block.tide = tide;
    block.found = {};
    for (uint32_t &noted : block.noted)
        noted = 0;
}

template <ox_measure measure, bool cutting, bool has_no_zones = false>
__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    whole_flood(const __grid_constant__ flood_launch launch) {
    __shared__ block_state block;
    const ox_near_far &flood = launch.flood;
    if (threadIdx.x == 0)
        begin_round(launch, block, ox_tide_start(flood.counters->state.seeds, flood.first_width));
    __syncthreads();
    while (ox_flood_goes_on(&flood, &block.tide)) {
        run_round(launch, {cutting ? flood.rule.measure : measure, cutting, has_no_zones}, block);
        cooperative_groups::this_grid().sync();
        if (threadIdx.x == 0) {
            ox_tide tide = block.tide;
            ox_flood_turn(&flood, flood.counters, &tide, launch.appetite);
            begin_round(launch, block, tide);
        }
        __syncthreads();
    }
    // With seeds there was a barrier since every block read their number.
    if (blockIdx.x == 0 && threadIdx.x == 0 && block.tide.number > 0)
        ox_flood_end(&flood.counters->state, &block.tide);
}

// One for each measure, one for distances without zones, and one that cuts any measure.
enum : size_t { without_zones = OX_COSTS + 1, cutting_any };
constexpr void (*whole_floods[])(flood_launch) = {
    whole_flood<OX_DISTANCES, false>,       whole_flood<OX_DEPTHS, false>,
    whole_flood<OX_COMBINED, false>,        whole_flood<OX_COSTS, false>,
    whole_flood<OX_DISTANCES, false, true>, whole_flood<OX_DISTANCES, true>};

__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    one_round(const __grid_constant__ flood_launch launch, const ox_tide tide) {
    __shared__ block_state block;
    if (threadIdx.x == 0)
        begin_round(launch, block, tide);
    __syncthreads();
    run_round(launch, launch.flood.rule, block);
}

// For devices that refuse a cooperative launch: the host turns the tide.
ox_status flood_round_by_round(ox_device *device, const flood_launch &launch) {
    const ox_cuda_context *context = ox_cuda(device);
    const ox_near_far *flood = &launch.flood;
    ox_flood_counters counters;
    OX_TRY(ox_device_read(device, &counters, flood->counters, sizeof counters));
    ox_tide tide = ox_tide_start(counters.state.seeds, flood->first_width);
    while (ox_flood_goes_on(flood, &tide)) {
        one_round<<<context->near_far_blocks, block_threads, 0, context->stream>>>(launch, tide);
        OX_TRY(ox_cuda_check(cudaGetLastError(), "to launch a flood"));
        OX_TRY(ox_device_read(device, &counters, flood->counters, sizeof counters));
        ox_flood_turn(flood, &counters, &tide, launch.appetite);
    }
    ox_flood_end(&counters.state, &tide);
    ox_device_copy(device, flood->counters, &counters, sizeof counters);
    return OX_OK;
}

} // namespace

ox_status ox_cuda_size_near_far(ox_cuda_context *context) {
    int fewest = blocks_per_processor;
    for (const auto kernel : whole_floods) {
        int resident = 0;
        OX_TRY(ox_cuda_check(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block_threads, 0),
            "to load its kernels"));
        fewest = OX_MIN(fewest, resident);
    }
    context->near_far_blocks = context->processors * OX_MAX(1, fewest);
    return OX_OK;
}

ox_status ox_cuda_near_far(ox_device *device, const ox_near_far *flood) {
    ox_cuda_context *context = ox_cuda(device);
    // The longest row always fits, so every round gets on.
    const auto room = static_cast<uint32_t>(flood->edges / piece_edges + 1);
    flood_launch launch = {
        *flood,
        {{OX_SCRATCH(device, piece, room), OX_SCRATCH(device, piece, room)}, room},
        device->tuning->short_rounds ? 0 : local_turns,
        device->tuning->short_rounds ? uint32_t{OX_LEAST_APPETITE}
                                     : edges_a_thread * block_threads * context->near_far_blocks};
    OX_TRY(ox_device_status(device));
    if (context->cooperative && device->tuning->cooperative) {
        const ox_rule rule = flood->rule;
        size_t kernel = rule.measure;
        if (rule.cutting || (rule.measure == OX_DISTANCES && rule.has_no_zones))
            kernel = rule.cutting ? cutting_any : without_zones;
        void *arguments[] = {&launch};
        const cudaError_t error = cudaLaunchCooperativeKernel(
            reinterpret_cast<void *>(whole_floods[kernel]), context->near_far_blocks, block_threads,
            arguments, 0, context->stream);
        if (error != cudaErrorCooperativeLaunchTooLarge && error != cudaErrorNotSupported)
            return ox_cuda_check(error, "to launch a flood");
        cudaGetLastError();
        context->cooperative = false;
    }
    return flood_round_by_round(device, launch);
}
