// OX_BY_TILES of kernels/runtime/lane.h: a lane scans a short run itself, eight lanes a longer one,
// and the warp the longest.
#ifndef OX_KERNELS_CUDA_TILES_CUH
#define OX_KERNELS_CUDA_TILES_CUH

#include "kernels/cuda/lane.cuh"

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
    const uint32_t place = threadIdx.x % 32;
    tile.index = place % lanes, tile.size = lanes;
    uint32_t left = __ballot_sync(ox_all_lanes, is_offered);
    for (uint32_t turn = __popc(left & ((1u << place) - 1)); left != 0; turn -= 32 / lanes) {
        const uint32_t at_first = left;
        uint32_t mine = 0;
#pragma unroll
        for (uint32_t number = 0; number < 32 / lanes; number++, left &= left - 1)
            mine = number == place / lanes ? left : mine;
        ox_run taken = ox_value_of_lane(run, __ffs(mine != 0 ? mine : at_first) - 1);
        taken.length = mine != 0 ? taken.length : 0;
        Result found = scan(taken, &tile);
        if (lanes < 32)
            found = ox_value_of_lane(found, turn * lanes % 32);
        if (is_offered && turn < 32 / lanes)
            *result = found;
    }
}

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
