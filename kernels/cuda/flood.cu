// Schedules a flood (kernels/flood.h) on the GPU, as one persistent cooperative kernel.
//
// On a road graph a flood is thousands of hops deep and a few thousand slots wide, so its time is
// the latency of a hop. A block therefore keeps what it improves in a queue in shared memory and
// expands it for several hops between grid barriers. Nothing on that path waits for a global list:
// marks are noted in shared memory, and all filed at once afterwards.
#include <cooperative_groups.h>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/cuda.cuh"
#include "kernels/flood.h"

namespace {

constexpr uint32_t block_threads = 512;
constexpr uint32_t blocks_per_processor = 2; // latency hidden against the cost of a grid barrier
constexpr uint32_t queue_size = 1536;        // the two sizes fill the static shared memory
constexpr uint32_t notes_size = 3072;
constexpr uint32_t local_hops = 32; // fewer barriers against blocks that drift out of balance
constexpr uint64_t light_hop = 8 * block_threads; // edges; what a heavier hop finds is shared out
constexpr uint64_t edges_a_thread = 2;            // the appetite of ox_tide_turn

using block_scan = cub::BlockScan<uint64_t, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;

struct block_state {
    ox_label labels[queue_size];
    ox_slot slots[queue_size];
    ox_slot noted_slots[notes_size];
    uint8_t noted_marks[notes_size];
    uint32_t queued, noted;               // both go on counting when their arrays are full
    uint64_t edges_before[block_threads]; // of each slot of the hop
    ox_offset row_starts[block_threads];
    block_scan::TempStorage scan;
    ox_tide tide;
};

constexpr uint32_t carried_note = 0x80; // the note's lists take the slot without marking it

// Marks a slot and appends it to the lists that lacked it, one atomic for each list and warp.
__device__ void file(const ox_flood &flood, const ox_tide &tide, ox_slot slot, uint32_t note) {
    const uint32_t lists = (note & carried_note) != 0 ? note : ox_flood_mark(&flood, slot, note);
#pragma unroll
    for (uint32_t list = 0; list < OX_LISTS; list++) {
        if ((lists & OX_MARK(list)) == 0)
            continue;
        const auto peers = cooperative_groups::coalesced_threads();
        const ox_list end = ox_flood_list(&flood, &tide, list);
        const uint32_t first = peers.thread_rank() == 0 ? atomicAdd(end.count, peers.size()) : 0;
        end.slots[peers.shfl(first, 0) + peers.thread_rank()] = slot;
    }
}

__device__ __forceinline__ void act_on(const ox_flood &flood, block_state &block, ox_visit visit) {
    if (visit.expand) {
        const uint32_t at = atomicAdd(&block.queued, 1);
        if (at < queue_size) {
            block.slots[at] = visit.slot;
            block.labels[at] = visit.label;
        } else {
            visit.marks |= ox_tide_next_mark(&block.tide);
        }
    }
    const uint32_t note = visit.carried != 0 ? visit.carried | carried_note : visit.marks;
    if (note == 0)
        return;
    const uint32_t at = atomicAdd(&block.noted, 1);
    if (at < notes_size) {
        block.noted_slots[at] = visit.slot;
        block.noted_marks[at] = static_cast<uint8_t>(note);
    } else {
        file(flood, block.tide, visit.slot, note);
    }
}

// The slots that one hop expands, at most one for each thread.
struct hop {
    uint32_t head, count;
};

// The row of the hop's slot number i; empty if someone has improved the slot, and will expand it.
__device__ __forceinline__ ox_row row_to_expand(const ox_flood &flood, const block_state &block,
                                                hop slots, uint32_t i) {
    ox_row row = {0, 0, 0};
    if (i < slots.count) {
        const ox_slot slot = block.slots[slots.head + i];
        const ox_label label = ox_load64(&ox_flood_labels(&flood)[slot]);
        row = flood.slice.side[OX_OUT].rows[slot / flood.forest.objectives];
        if (label != block.labels[slots.head + i])
            row.length = 0;
    }
    return row;
}

__device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

// For a few short rows, where only latency counts. Each slot has `lanes` threads, which fetch the
// next hop's row while they wait for the atomic.
__device__ __forceinline__ void hop_by_slots(const ox_flood &flood, block_state &block, hop slots,
                                             ox_row row, uint32_t lanes, ox_round &found) {
    const ox_side &out = flood.slice.side[OX_OUT];
    const uint32_t at = slots.head + threadIdx.x / lanes;
    for (uint32_t i = threadIdx.x % lanes; i < row.length; i += lanes) {
        const ox_offset next =
            *const_cast<volatile ox_offset *>(&out.rows[out.arena.ends[row.start + i]].start);
        const ox_origin from = {block.slots[at], block.labels[at], true};
        const ox_visit visit = ox_flood_follow(&flood, &block.tide, from, row.start + i, &found);
        if (visit.expand) {
            prefetch(&out.rows[out.arena.ends[row.start + i]]);
            prefetch(out.arena.ends + next);
            if (out.arena.weight_bytes != 0)
                prefetch(static_cast<const char *>(out.arena.weights) +
                         next * out.arena.objectives * out.arena.weight_bytes);
        }
        found.work++;
        act_on(flood, block, visit);
    }
}

// For any rows: their edges are spread evenly over the threads. Returns their number.
__device__ __forceinline__ uint64_t hop_by_edges(const ox_flood &flood, block_state &block,
                                                 hop slots, ox_round &found) {
    const ox_row row = row_to_expand(flood, block, slots, threadIdx.x);
    uint64_t before = 0, edges = 0;
    block_scan(block.scan).ExclusiveSum(uint64_t{row.length}, before, edges);
    block.edges_before[threadIdx.x] = before;
    block.row_starts[threadIdx.x] = row.start - before;
    found.work += row.length;
    __syncthreads();
    for (uint64_t edge = threadIdx.x; edge < edges; edge += block_threads) {
        uint32_t owner = 0;
        for (uint32_t step = 1u << (31 - __clz(slots.count)); step > 0; step /= 2)
            if (owner + step < slots.count && block.edges_before[owner + step] <= edge)
                owner += step;
        const ox_origin from = {block.slots[slots.head + owner], block.labels[slots.head + owner],
                                false};
        act_on(flood, block,
               ox_flood_follow(&flood, &block.tide, from, block.row_starts[owner] + edge, &found));
    }
    return edges;
}

// Either way passes a barrier before the queue grows, so all threads have read its length.
// Returns whether the hop was light enough that the block should keep its results to itself.
__device__ __forceinline__ bool expand(const ox_flood &flood, block_state &block, hop slots,
                                       ox_round &found) {
    const uint32_t lanes = 1u << (31 - __clz(block_threads / slots.count));
    if (lanes > 1) {
        const ox_row row = row_to_expand(flood, block, slots, threadIdx.x / lanes);
        if (__syncthreads_and(row.length <= 2 * lanes)) {
            hop_by_slots(flood, block, slots, row, lanes, found);
            return true;
        }
    }
    return hop_by_edges(flood, block, slots, found) <= light_hop;
}

// Expands the queue while that is quicker than sharing it out, then files what is left.
__device__ __forceinline__ void drain_queue(const ox_flood &flood, block_state &block,
                                            ox_round &found) {
    uint32_t head = 0, tail = 0;
    for (uint32_t hops = 0;; hops++) {
        __syncthreads();
        tail = min(block.queued, queue_size);
        if (head == tail || hops == local_hops || tail - head > block_threads)
            break;
        if (!expand(flood, block, hop{head, tail - head}, found))
            hops = local_hops - 1;
        head = tail;
    }
    const uint32_t noted = min(block.noted, notes_size), left = tail - head;
    for (uint32_t i = threadIdx.x; i < left + noted; i += block_threads)
        file(flood, block.tide, i < left ? block.slots[head + i] : block.noted_slots[i - left],
             i < left ? ox_tide_next_mark(&block.tide) : block.noted_marks[i - left]);
    __syncthreads();
    if (threadIdx.x == 0)
        block.queued = block.noted = 0;
    __syncthreads();
}

// This block's part of the round in block.tide.
__device__ __forceinline__ void run_round(const ox_flood &flood, block_state &block) {
    const ox_tide &tide = block.tide;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        flood.counters->rounds[(tide.number + 1) % 3] = ox_round{};
    const uint32_t tile = min((tide.count - 1) / gridDim.x + 1, block_threads);
    if (blockIdx.x * tile >= tide.count)
        return;
    ox_round found = {};
    for (uint64_t first = blockIdx.x * tile; first < tide.count; first += gridDim.x * tile) {
        const uint64_t i = first + threadIdx.x;
        if (threadIdx.x < tile && i < tide.count)
            act_on(flood, block, ox_flood_take(&flood, &tide, static_cast<uint32_t>(i), &found));
        drain_queue(flood, block, found);
    }
    // The block's sums go through the scan's arrays, which are idle now.
    const auto add = [](uint64_t a, uint64_t b) { return a + b; };
    const auto larger = [](uint64_t a, uint64_t b) { return OX_MAX(a, b); };
    const uint32_t warp = threadIdx.x / 32, lane = threadIdx.x % 32, warps = block_threads / 32;
    uint64_t *of_warp = block.edges_before;
    found = {0, 0, ox_warp_reduce(found.work, add), ox_warp_reduce(found.nearest, larger),
             ox_warp_reduce(found.changes, add)};
    if (lane == 0) {
        of_warp[warp] = found.work;
        of_warp[warps + warp] = found.nearest;
        of_warp[2 * warps + warp] = found.changes;
    }
    __syncthreads();
    if (warp != 0)
        return;
    found = {0, 0, ox_warp_reduce(lane < warps ? of_warp[lane] : 0, add),
             ox_warp_reduce(lane < warps ? of_warp[warps + lane] : 0, larger),
             ox_warp_reduce(lane < warps ? of_warp[2 * warps + lane] : 0, add)};
    if (lane == 0)
        ox_flood_report(&flood, &tide, &found);
}

__host__ __device__ uint64_t appetite(uint32_t blocks) {
    return edges_a_thread * blocks * block_threads;
}

__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    whole_flood(const __grid_constant__ ox_flood flood) {
    __shared__ block_state block;
    const auto grid = cooperative_groups::this_grid();
    if (threadIdx.x == 0) {
        block.tide = ox_tide_start(flood.counters->seeds);
        block.queued = block.noted = 0;
    }
    __syncthreads();
    while (ox_flood_goes_on(&flood, &block.tide)) {
        run_round(flood, block);
        grid.sync();
        if (threadIdx.x == 0) {
            const ox_round round = flood.counters->rounds[block.tide.number % 3];
            ox_tide_turn(&block.tide, &round, appetite(gridDim.x));
        }
        __syncthreads();
    }
    // With seeds there was a barrier since every block read their number.
    if (blockIdx.x == 0 && threadIdx.x == 0 && block.tide.number > 0) {
        flood.counters->seeds = 0;
        flood.counters->gave_up = block.tide.count > 0;
    }
}

__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    one_round(const __grid_constant__ ox_flood flood, const ox_tide tide) {
    __shared__ block_state block;
    if (threadIdx.x == 0) {
        block.tide = tide;
        block.queued = block.noted = 0;
    }
    __syncthreads();
    run_round(flood, block);
}

// For devices that refuse a cooperative launch: the host turns the tide.
ox_status flood_round_by_round(ox_device *device, const ox_flood *flood) {
    const ox_cuda_context *context = ox_cuda(device);
    const auto blocks = static_cast<uint32_t>(context->flood_blocks);
    ox_flood_counters counters;
    OX_TRY(ox_device_read(device, &counters, flood->counters, sizeof counters));
    ox_tide tide = ox_tide_start(counters.seeds);
    while (ox_flood_goes_on(flood, &tide)) {
        one_round<<<blocks, block_threads, 0, context->stream>>>(*flood, tide);
        OX_TRY(ox_cuda_check(cudaGetLastError(), "to launch a flood"));
        OX_TRY(ox_device_read(device, &counters, flood->counters, sizeof counters));
        ox_tide_turn(&tide, &counters.rounds[tide.number % 3], appetite(blocks));
    }
    counters.seeds = 0;
    counters.gave_up = tide.count > 0;
    ox_device_copy(device, flood->counters, &counters, sizeof counters);
    return OX_OK;
}

} // namespace

ox_status ox_cuda_size_floods(ox_cuda_context *context) {
    int resident = 0;
    OX_TRY(ox_cuda_check(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, whole_flood, block_threads, 0),
        "to load its kernels"));
    context->flood_blocks =
        context->processors * OX_MAX(1, OX_MIN(resident, static_cast<int>(blocks_per_processor)));
    return OX_OK;
}

ox_status ox_cuda_flood(ox_device *device, const ox_flood *flood) {
    ox_cuda_context *context = ox_cuda(device);
    if (context->cooperative && ox_tuning.cooperative) {
        void *arguments[] = {const_cast<ox_flood *>(flood)};
        const cudaError_t error = cudaLaunchCooperativeKernel(reinterpret_cast<void *>(whole_flood),
                                                              context->flood_blocks, block_threads,
                                                              arguments, 0, context->stream);
        if (error != cudaErrorCooperativeLaunchTooLarge && error != cudaErrorNotSupported)
            return ox_cuda_check(error, "to launch a flood");
        cudaGetLastError();
        context->cooperative = false;
    }
    return flood_round_by_round(device, flood);
}
