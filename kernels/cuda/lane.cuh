// The GPU's side of kernels/runtime/lane.h, which is the header to include.
#ifndef OX_KERNELS_CUDA_LANE_CUH
#define OX_KERNELS_CUDA_LANE_CUH

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#define OX_ITEM static __device__ __forceinline__
#define OX_READ(at) __ldg(at)
#define OX_PREFETCH(at) ((void)(at))
#define OX_SIMD
#define OX_ROLLED _Pragma("unroll 1")
#define OX_UNROLLED _Pragma("unroll")
#define OX_IN_FLIGHT 4
#define OX_SIMD_DOUBLES OX_GPU_DOUBLES

using ox_simd_index = uint32_t;

constexpr unsigned ox_all_lanes = 0xffffffffu;
constexpr uint32_t ox_tile_lanes = 8;

OX_ITEM uint32_t ox_count_bits(uint64_t word) {
    return __popcll(word);
}

OX_ITEM unsigned long long *ox_wide(uint64_t *at) {
    return reinterpret_cast<unsigned long long *>(at);
}

OX_ITEM uint64_t ox_load64(const uint64_t *at) {
    uint64_t value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(at));
    return value;
}

OX_ITEM uint32_t ox_load32(const uint32_t *at) {
    uint32_t value;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(at));
    return value;
}

OX_ITEM void ox_store32(uint32_t *at, uint32_t value) {
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(at), "r"(value) : "memory");
}

OX_ITEM void ox_store64(uint64_t *at, uint64_t value) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(at), "l"(value) : "memory");
}

OX_ITEM ox_word128 ox_load128(const ox_word128 *at) {
    ox_word128 value;
    asm volatile("{ .reg .b128 both; ld.relaxed.gpu.b128 both, [%2]; mov.b128 {%0, %1}, both; }"
                 : "=l"(value.low), "=l"(value.high)
                 : "l"(at)
                 : "memory");
    return value;
}

OX_ITEM void ox_store128(ox_word128 *at, ox_word128 value) {
    asm volatile("{ .reg .b128 both; mov.b128 both, {%1, %2}; st.relaxed.gpu.b128 [%0], both; }"
                 :
                 : "l"(at), "l"(value.low), "l"(value.high)
                 : "memory");
}

// The active lanes that add to the same counter make one atomic.
template <typename Count> OX_ITEM Count ox_aggregated_add(Count *counter, Count amount) {
    namespace groups = cooperative_groups;
    const auto peers = groups::labeled_partition(groups::coalesced_threads(),
                                                 reinterpret_cast<unsigned long long>(counter));
    const Count inclusive = groups::inclusive_scan(peers, amount);
    const uint32_t last = peers.size() - 1;
    return peers.shfl(peers.thread_rank() == last ? atomicAdd(counter, inclusive) : 0, last) +
           inclusive - amount;
}

OX_ITEM uint32_t ox_aggregated_add32(uint32_t *counter, uint32_t amount) {
    return ox_aggregated_add(counter, amount);
}

OX_ITEM uint64_t ox_aggregated_add64(uint64_t *counter, uint64_t amount) {
    return ox_aggregated_add<unsigned long long>(ox_wide(counter), amount);
}

OX_ITEM uint32_t ox_atomic_add32(uint32_t *at, uint32_t value) {
    return atomicAdd(at, value);
}

OX_ITEM uint64_t ox_atomic_add64(uint64_t *at, uint64_t value) {
    return atomicAdd(ox_wide(at), value);
}

OX_ITEM uint32_t ox_atomic_or32(uint32_t *at, uint32_t value) {
    return atomicOr(at, value);
}

OX_ITEM uint32_t ox_atomic_swap32(uint32_t *at, uint32_t value) {
    return atomicExch(at, value);
}

OX_ITEM uint32_t ox_atomic_min32(uint32_t *at, uint32_t value) {
    return atomicMin(at, value);
}

OX_ITEM uint64_t ox_atomic_or64(uint64_t *at, uint64_t value) {
    return atomicOr(ox_wide(at), value);
}

OX_ITEM uint64_t ox_atomic_swap64(uint64_t *at, uint64_t value) {
    return atomicExch(ox_wide(at), value);
}

OX_ITEM uint64_t ox_atomic_min64(uint64_t *at, uint64_t value) {
    return atomicMin(ox_wide(at), value);
}

OX_ITEM uint64_t ox_atomic_max64(uint64_t *at, uint64_t value) {
    return atomicMax(ox_wide(at), value);
}

OX_ITEM uint32_t ox_atomic_cas32(uint32_t *at, uint32_t expected, uint32_t value) {
    return atomicCAS(at, expected, value);
}

OX_ITEM uint32_t ox_marks_get(const uint8_t *marks, uint32_t at) {
    return ox_load32(reinterpret_cast<const uint32_t *>(marks) + at / 4) >> at % 4 * 8 & 0xff;
}

// There are no atomics on bytes, so marks are changed through the word that holds them.
OX_ITEM uint32_t ox_marks_set(uint8_t *marks, uint32_t at, uint32_t bits) {
    const uint32_t shift = at % 4 * 8;
    return atomicOr(reinterpret_cast<uint32_t *>(marks) + at / 4, bits << shift) >> shift & 0xff;
}

OX_ITEM uint32_t ox_marks_clear(uint8_t *marks, uint32_t at, uint32_t bits) {
    const uint32_t shift = at % 4 * 8;
    return atomicAnd(reinterpret_cast<uint32_t *>(marks) + at / 4, ~(bits << shift)) >> shift &
           0xff;
}

// The flag lies across the bus, so only the first lane to ask in each period of 67 ms reads it.
OX_ITEM bool ox_is_cancelled(const ox_lane *lane) {
    uint32_t nanoseconds;
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(nanoseconds));
    const uint32_t period = 1 + (nanoseconds >> 26);
    ox_cancel_copy *copy = lane->cancel_copy;
    if (ox_load32(&copy->period) != period && atomicExch(&copy->period, period) != period &&
        *const_cast<const volatile uint32_t *>(lane->is_cancelled) != 0)
        ox_store32(&copy->is_cancelled, 1);
    return ox_load32(&copy->is_cancelled) != 0;
}

OX_ITEM uint32_t ox_lane_index(const ox_lane *lane) {
    return lane->index;
}

// A warp shares runs only among its own lanes, so a block interleaves them over its warps.
OX_ITEM uint32_t ox_lane_interleaved(const ox_lane *lane) {
    return lane->size <= 32 ? lane->index : lane->index % 32 * (lane->size / 32) + lane->index / 32;
}

OX_ITEM uint32_t ox_tile_interleaved(const ox_lane *lane) {
    const uint32_t tile = lane->index % 32 / ox_tile_lanes * (lane->size / 32) + lane->index / 32;
    return tile * ox_tile_lanes + lane->index % ox_tile_lanes;
}

OX_ITEM uint32_t ox_team_size(const ox_lane *lane) {
    return lane->size;
}

OX_ITEM void ox_team_sync(const ox_lane *lane) {
    if (lane->size == 32)
        __syncwarp();
    else if (lane->size > 32)
        __syncthreads();
}

// Batcher's bitonic network, in the form whose comparisons all point one way, so that the positions
// past the row's end can be left out.
OX_ITEM void ox_team_sort_row(const ox_lane *lane, ox_index *neighbours, uint32_t length,
                              uint32_t bits) {
    for (uint32_t half = 1; half < length; half *= 2) {
        for (uint32_t span = half; span > 0; span /= 2) {
            for (uint32_t pair = lane->index;; pair += lane->size) {
                const uint32_t low = (pair & ~(span - 1)) * 2 + (pair & (span - 1));
                const uint32_t high = low ^ (span == half ? 2 * span - 1 : span);
                if (low >= length)
                    break;
                if (high >= length)
                    continue;
                const ox_index first = neighbours[low], second = neighbours[high];
                if (first << 1 > second << 1)
                    neighbours[low] = second, neighbours[high] = first;
            }
            ox_team_sync(lane);
        }
    }
}

template <uint32_t lanes = 32, typename Operation>
OX_ITEM uint64_t ox_warp_reduce(uint64_t value, Operation operation) {
#pragma unroll
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value = operation(value, __shfl_xor_sync(ox_all_lanes, value, distance));
    return value;
}

// The sum of this lane's value and those of the lanes before it.
OX_ITEM uint32_t ox_warp_inclusive_sum(uint32_t value) {
#pragma unroll
    for (uint32_t distance = 1; distance < 32; distance *= 2) {
        const uint32_t before = __shfl_up_sync(ox_all_lanes, value, distance);
        value += threadIdx.x % 32 >= distance ? before : 0;
    }
    return value;
}

// Every lane of the team gets the result.
template <typename Operation>
OX_ITEM uint64_t ox_team_reduce(const ox_lane *lane, uint64_t value, Operation operation) {
    if (lane->size == 1)
        return value;
    if (lane->size == ox_tile_lanes)
        return ox_warp_reduce<ox_tile_lanes>(value, operation);
    value = ox_warp_reduce(value, operation);
    if (lane->size == 32)
        return value;
    __shared__ uint64_t of_warp[32];
    if (lane->index % 32 == 0)
        of_warp[lane->index / 32] = value;
    __syncthreads();
    value = of_warp[0];
    for (uint32_t warp = 1; warp < lane->size / 32; warp++)
        value = operation(value, of_warp[warp]);
    __syncthreads();
    return value;
}

OX_ITEM bool ox_team_any(const ox_lane *lane, bool flag) {
    if (lane->size == 1)
        return flag;
    return lane->size <= 32 ? __any_sync(ox_all_lanes, flag) : __syncthreads_or(flag);
}

OX_ITEM uint64_t ox_team_min(const ox_lane *lane, uint64_t value) {
    return ox_team_reduce(lane, value, [](uint64_t a, uint64_t b) { return OX_MIN(a, b); });
}

OX_ITEM uint32_t ox_team_max32(const ox_lane *lane, uint32_t value) {
#if __CUDA_ARCH__ >= 800
    if (lane->size == 32)
        return __reduce_max_sync(ox_all_lanes, value);
#endif
    return ox_team_reduce(lane, value, [](uint64_t a, uint64_t b) { return OX_MAX(a, b); });
}

OX_ITEM uint64_t ox_team_sum(const ox_lane *lane, uint64_t value) {
    return ox_team_reduce(lane, value, [](uint64_t a, uint64_t b) { return a + b; });
}

OX_ITEM uint32_t ox_warp_count_before(const ox_lane *lane, bool flag) {
    return lane->size == 1 ? 0
                           : __popc(__ballot_sync(ox_all_lanes, flag) & ((1u << lane->index) - 1));
}

OX_ITEM uint32_t ox_team_add32(const ox_lane *lane, uint32_t *at, uint32_t value) {
    return atomicAdd(at, value);
}

OX_ITEM uint32_t ox_team_or32(const ox_lane *lane, uint32_t *at, uint32_t bits) {
    return atomicOr(at, bits);
}

OX_ITEM void ox_team_and32(const ox_lane *lane, uint32_t *at, uint32_t bits) {
    atomicAnd(at, bits);
}

OX_ITEM uint32_t ox_team_cas32(const ox_lane *lane, uint32_t *at, uint32_t expected,
                               uint32_t value) {
    return atomicCAS(at, expected, value);
}

// The first cache may answer, which it may not for ox_load64.
OX_ITEM uint64_t ox_team_load64(const ox_lane *lane, const uint64_t *at) {
    uint64_t value;
    asm volatile("ld.relaxed.cta.u64 %0, [%1];" : "=l"(value) : "l"(at) : "memory");
    return value;
}

OX_ITEM uint64_t ox_team_or64(const ox_lane *lane, uint64_t *at, uint64_t bits) {
    return atomicOr_block(ox_wide(at), bits);
}

OX_ITEM void ox_team_lower32(const ox_lane *lane, uint32_t *at, uint32_t value) {
    atomicMin_block(at, value);
}

OX_ITEM uint64_t ox_team_lower64(const ox_lane *lane, uint64_t *at, uint64_t value) {
    return atomicMin_block(ox_wide(at), value);
}

OX_ITEM uint32_t ox_team_sum_before(const ox_lane *lane, uint32_t value, uint32_t *total) {
    __shared__ uint32_t of_warp[32];
    const uint32_t lane_id = lane->index % 32, inclusive = ox_warp_inclusive_sum(value);
    if (lane_id == 31)
        of_warp[lane->index / 32] = inclusive;
    __syncthreads();
    const uint32_t own = lane_id < lane->size / 32 ? of_warp[lane_id] : 0,
                   warps = ox_warp_inclusive_sum(own);
    __syncthreads();
    *total += __shfl_sync(ox_all_lanes, warps, 31);
    return __shfl_sync(ox_all_lanes, warps - own, lane->index / 32) + inclusive - value;
}

// A single block needs no cooperative launch.
OX_ITEM void ox_grid_sync(const ox_lane *lane) {
    if (lane->parts == 1)
        __syncthreads();
    else
        cooperative_groups::this_grid().sync();
}

// Successive warps are those of different blocks, so that a short loop uses every processor.
OX_ITEM uint32_t ox_grid_warp(const ox_lane *lane) {
    return lane->index / 32 * lane->parts + lane->part;
}

OX_ITEM uint32_t ox_grid_interleaved(const ox_lane *lane) {
    return lane->index % 32 * (lane->size / 32 * lane->parts) + ox_grid_warp(lane);
}

#define OX_GRID_FOR(i, count, lane)                                              \
    for (uint64_t i = ox_grid_warp(lane) * 32 + (lane)->index % 32; i < (count); \
         i += (lane)->size * (lane)->parts)
#define OX_GRID_ROUNDS(i, count, lane)                                                    \
    for (uint64_t i = ox_grid_interleaved(lane); i - ox_grid_interleaved(lane) < (count); \
         i += (lane)->size * (lane)->parts)

OX_ITEM const ox_index *ox_pointer_of_lane(const ox_index *pointer, uint32_t lane) {
    return reinterpret_cast<const ox_index *>(
        __shfl_sync(ox_all_lanes, reinterpret_cast<uintptr_t>(pointer), lane));
}

// The whole warp takes each long run's full strides of 32, with several loads in flight.
template <typename Visit> OX_ITEM void ox_share_full_strides(ox_run run, Visit visit) {
    constexpr uint32_t in_flight = 4;
    for (uint32_t left = __ballot_sync(ox_all_lanes, run.length >= 32); left != 0;
         left &= left - 1) {
        const uint32_t owner = __ffs(left) - 1, tag = __shfl_sync(ox_all_lanes, run.tag, owner);
        const ox_index *at = ox_pointer_of_lane(run.neighbours, owner) + threadIdx.x % 32;
        uint32_t strides = __shfl_sync(ox_all_lanes, run.length, owner) / 32;
        for (; strides >= in_flight; strides -= in_flight, at += 32 * in_flight) {
            ox_index neighbours[in_flight];
#pragma unroll
            for (uint32_t i = 0; i < in_flight; i++)
                neighbours[i] = __ldg(at + 32 * i);
#pragma unroll
            for (uint32_t i = 0; i < in_flight; i++)
                visit(neighbours[i], tag);
        }
#pragma unroll 1
        for (; strides > 0; strides--, at += 32)
            visit(__ldg(at), tag);
    }
}

// The last `length` neighbours of the runs are laid end to end, and a lane finds the run of its
// element by a binary search of their prefix sums.
template <typename Tag, typename Visit>
OX_ITEM void ox_share_ends(ox_run run, uint32_t length, Tag own_tag, Visit visit) {
    const uint32_t lane_id = threadIdx.x % 32, inclusive = ox_warp_inclusive_sum(length);
    const uint32_t total = __shfl_sync(ox_all_lanes, inclusive, 31);
    const ox_index *base = run.neighbours + run.length - inclusive;
    for (uint32_t at = lane_id; at - lane_id < total; at += 32) {
        uint32_t owner = 0;
#pragma unroll
        for (uint32_t stride = 16; stride > 0; stride /= 2)
            owner += __shfl_sync(ox_all_lanes, inclusive, owner + stride - 1) <= at ? stride : 0;
        const ox_index *neighbours = ox_pointer_of_lane(base, owner);
        const Tag tag = __shfl_sync(ox_all_lanes, own_tag, owner);
        if (at < total)
            visit(neighbours + at, tag);
    }
}

template <typename Visit> OX_ITEM void ox_share_runs(ox_run run, Visit visit) {
    if (__any_sync(ox_all_lanes, run.length != 0)) {
        ox_share_full_strides(run, visit);
        ox_share_ends(run, run.length % 32, run.tag,
                      [&](const ox_index *at, uint32_t tag) { visit(__ldg(at), tag); });
    }
}

#define OX_SHARE_RUNS(run, lane, neighbour, tag, ...) \
    ox_share_runs(run, [&](ox_index neighbour, [[maybe_unused]] uint32_t tag) { __VA_ARGS__; })

template <typename Visit> OX_ITEM void ox_share_edges(ox_run run, uint64_t word, Visit visit) {
    if (__any_sync(ox_all_lanes, run.length != 0))
        ox_share_ends(run, run.length, word, visit);
}

#define OX_SHARE_EDGES(run, word, lane, at, its_word, ...) \
    ox_share_edges(run, word,                              \
                   [&](const ox_index *at, [[maybe_unused]] uint64_t its_word) { __VA_ARGS__; })

template <typename Value> OX_ITEM Value ox_value_of_lane(Value value, uint32_t lane) {
    uint32_t words[sizeof value / sizeof(uint32_t)];
    memcpy(words, &value, sizeof value);
    for (uint32_t &word : words)
        word = __shfl_sync(ox_all_lanes, word, lane);
    memcpy(&value, words, sizeof value);
    return value;
}

// Tiles of `lanes` take the offered runs in turn, and hand each result to the run's lane.
template <uint32_t lanes, typename Result, typename Scan>
OX_ITEM void ox_tiles_take(bool is_offered, ox_run run, ox_lane tile, Result *result, Scan scan) {
    const uint32_t lane_id = threadIdx.x % 32;
    tile.index = lane_id % lanes, tile.size = lanes;
    uint32_t left = __ballot_sync(ox_all_lanes, is_offered);
    for (uint32_t turn = __popc(left & ((1u << lane_id) - 1)); left != 0; turn -= 32 / lanes) {
        const uint32_t at_first = left;
        uint32_t mine = 0;
#pragma unroll
        for (uint32_t number = 0; number < 32 / lanes; number++, left &= left - 1)
            mine = number == lane_id / lanes ? left : mine;
        ox_run taken = ox_value_of_lane(run, __ffs(mine != 0 ? mine : at_first) - 1);
        taken.length = mine != 0 ? taken.length : 0;
        Result found = scan(taken, &tile);
        if (lanes < 32)
            found = ox_value_of_lane(found, turn * lanes % 32);
        if (is_offered && turn < 32 / lanes)
            *result = found;
    }
}

// A lane scans a short run itself, a sub-warp tile a longer one, and the warp the longest.
template <typename Result, typename Scan>
OX_ITEM void ox_by_tiles(Result *result, ox_run run, const ox_lane *lane, Scan scan) {
    const uint32_t for_one = lane->sizes.reach[OX_THREAD] / 4,
                   for_tile = lane->sizes.reach[OX_WARP] / 4;
    ox_lane alone = *lane;
    alone.index = 0, alone.size = 1;
    if (run.length > 0 && run.length <= for_one)
        *result = scan(run, &alone);
    ox_tiles_take<ox_tile_lanes>(run.length > for_one && run.length <= for_tile, run, alone, result,
                                 scan);
    ox_tiles_take<32>(run.length > for_tile, run, alone, result, scan);
}

#define OX_BY_TILES(result, run, lane, its_run, tile, ...) \
    ox_by_tiles(&(result), run, lane,                      \
                [&](ox_run its_run, const ox_lane *tile) { return __VA_ARGS__; })

#endif
