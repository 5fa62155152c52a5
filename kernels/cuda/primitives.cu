// Sorting and prefix sums, by CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/cuda.cuh"

namespace {

// CUB's calls first say how much scratch they want, then run.
template <typename Call> ox_status with_scratch(ox_device *device, const char *doing, Call call) {
    size_t bytes = 0;
    OX_TRY(ox_cuda_check(call(nullptr, bytes), doing));
    void *scratch = ox_scratch(device, bytes);
    OX_TRY(ox_device_status(device));
    return ox_cuda_check(call(scratch, bytes), doing);
}

} // namespace

ox_status ox_cuda_sort(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint64_t count,
                       uint32_t bits) {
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
    return with_scratch(device, "to scan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, count,
                                             ox_cuda(device)->stream);
    });
}
