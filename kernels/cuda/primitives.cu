// Sorting and prefix sums, by CUB.
//
// Its device-wide calls take a launch or more for each pass, and for a batch of ordinary size the
// launches are most of the time. So small inputs go through its block-wide ones, in one or two.
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/cuda.cuh"

namespace {

constexpr uint32_t tile_threads = 512;
constexpr uint32_t thread_items = 4;
constexpr uint32_t tile_items = tile_threads * thread_items;
constexpr uint32_t most_tiles = 48; // ranking a pair takes a search in each
constexpr uint32_t searchers = 8;   // threads that share one pair's searches
constexpr uint32_t few_pairs = 256; // up to here, each pair just counts those before it

__global__ void __launch_bounds__(few_pairs) sort_few(ox_pairs pairs, uint32_t count) {
    __shared__ uint64_t keys[few_pairs];
    const bool has_pair = threadIdx.x < count;
    const uint64_t key = keys[threadIdx.x] = has_pair ? pairs.keys[threadIdx.x] : 0;
    const uint32_t value = has_pair ? pairs.values[threadIdx.x] : 0;
    __syncthreads();
    uint32_t position = 0;
    for (uint32_t i = 0; i < count; i++)
        position += keys[i] < key || (keys[i] == key && i < threadIdx.x);
    if (has_pair) {
        pairs.keys[position] = key;
        pairs.values[position] = value;
    }
}

__global__ void __launch_bounds__(tile_threads) sort_tiles(ox_pairs pairs, uint32_t count) {
    using block_sort = cub::BlockMergeSort<uint64_t, tile_threads, thread_items, uint32_t>;
    __shared__ block_sort::TempStorage storage;
    const uint32_t first = blockIdx.x * tile_items + threadIdx.x * thread_items;
    uint64_t keys[thread_items];
    uint32_t values[thread_items];
    for (uint32_t i = 0; i < thread_items; i++) {
        keys[i] = first + i < count ? pairs.keys[first + i] : UINT64_MAX;
        values[i] = first + i < count ? pairs.values[first + i] : 0;
    }
    block_sort(storage).StableSort(keys, values, [](uint64_t a, uint64_t b) { return a < b; });
    for (uint32_t i = 0; i < thread_items && first + i < count; i++) {
        pairs.keys[first + i] = keys[i];
        pairs.values[first + i] = values[i];
    }
}

// A pair's position is the number of those before it in all the sorted tiles. Neighbouring lanes
// have neighbouring keys, so their searches read the same memory.
__global__ void __launch_bounds__(32 * searchers)
    merge_tiles(ox_pairs from, ox_pairs to, uint32_t count) {
    __shared__ uint32_t before[searchers][32];
    const uint32_t i = min(blockIdx.x * 32 + threadIdx.x, count - 1), own = i / tile_items;
    const uint64_t key = from.keys[i];
    uint32_t position = 0;
    for (uint32_t tile = threadIdx.y; tile * tile_items < count; tile += searchers) {
        const uint64_t *keys = from.keys + tile * tile_items;
        const uint32_t length = min(count - tile * tile_items, tile_items);
        if (tile == own)
            position += i % tile_items;
        else if (tile < own && key == UINT64_MAX)
            position += length;
        else
            position += static_cast<uint32_t>(ox_lower_bound(keys, length, key + (tile < own)));
    }
    before[threadIdx.y][threadIdx.x] = position;
    __syncthreads();
    if (threadIdx.y != 0 || blockIdx.x * 32 + threadIdx.x >= count)
        return;
    for (uint32_t other = 1; other < searchers; other++)
        position += before[other][threadIdx.x];
    to.keys[position] = key;
    to.values[position] = from.values[i];
}

__global__ void __launch_bounds__(tile_threads) scan_tile(uint64_t *values, uint32_t count) {
    using block_scan = cub::BlockScan<uint64_t, tile_threads>;
    __shared__ block_scan::TempStorage storage;
    const uint32_t first = threadIdx.x * thread_items;
    uint64_t mine[thread_items];
    for (uint32_t i = 0; i < thread_items; i++)
        mine[i] = first + i + 1 < count ? values[first + i] : 0;
    block_scan(storage).ExclusiveSum(mine, mine);
    for (uint32_t i = 0; i < thread_items && first + i < count; i++)
        values[first + i] = mine[i];
}

// CUB's device-wide calls first say how much scratch they want, then run.
template <typename Call> ox_status with_scratch(ox_device *device, const char *doing, Call call) {
    size_t bytes = 0;
    OX_TRY(ox_cuda_check(call(nullptr, bytes), doing));
    void *scratch = ox_scratch(device, bytes);
    OX_TRY(ox_device_status(device));
    return ox_cuda_check(call(scratch, bytes), doing);
}

ox_status sort_by_tiles(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint32_t count) {
    const cudaStream_t stream = ox_cuda(device)->stream;
    const ox_pairs given = *pairs;
    if (count <= few_pairs)
        sort_few<<<1, few_pairs, 0, stream>>>(given, count);
    else
        sort_tiles<<<(count - 1) / tile_items + 1, tile_threads, 0, stream>>>(given, count);
    if (count > tile_items) {
        merge_tiles<<<(count + 31) / 32, dim3(32, searchers), 0, stream>>>(given, *spare, count);
        *pairs = *spare;
        *spare = given;
    }
    return ox_cuda_check(cudaGetLastError(), "to sort");
}

} // namespace

ox_status ox_cuda_sort(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint64_t count,
                       uint32_t bits) {
    if (count <= most_tiles * tile_items)
        return sort_by_tiles(device, pairs, spare, static_cast<uint32_t>(count));
    cub::DoubleBuffer<uint64_t> keys(pairs->keys, spare->keys);
    cub::DoubleBuffer<uint32_t> values(pairs->values, spare->values);
    OX_TRY(with_scratch(device, "to sort", [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values,
                                               static_cast<int>(count), 0, static_cast<int>(bits),
                                               ox_cuda(device)->stream);
    }));
    *pairs = {keys.Current(), values.Current()};
    *spare = {keys.Alternate(), values.Alternate()};
    return OX_OK;
}

ox_status ox_cuda_scan(ox_device *device, uint64_t *values, uint64_t count) {
    const cudaStream_t stream = ox_cuda(device)->stream;
    if (count <= tile_items) {
        scan_tile<<<1, tile_threads, 0, stream>>>(values, static_cast<uint32_t>(count));
        return ox_cuda_check(cudaGetLastError(), "to scan");
    }
    return with_scratch(device, "to scan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, count, stream);
    });
}
