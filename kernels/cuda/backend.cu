// The CUDA backend: devices, memory and the stream.
#include <cstdio>
#include <cstdlib>

#include "kernels/cuda/cuda.cuh"

namespace {

int count() {
    int devices = 0;
    const cudaError_t error = cudaGetDeviceCount(&devices);
    if (error == cudaErrorInsufficientDriver)
        ox_set_message("no NVIDIA driver for CUDA %d was found", CUDART_VERSION / 1000);
    else if (error != cudaSuccess || devices == 0)
        ox_set_message("%s", cudaGetErrorString(error != cudaSuccess ? error : cudaErrorNoDevice));
    cudaGetLastError();
    return error == cudaSuccess ? devices : 0;
}

ox_status open_device(ox_device *device, int number) {
    auto *context = static_cast<ox_cuda_context *>(std::calloc(1, sizeof(ox_cuda_context)));
    if (context == nullptr)
        return OX_FAIL("out of host memory while opening GPU %d", number);
    device->context = context;
    context->number = number;
    const char *doing = "to open the GPU";
    cudaDeviceProp properties;
    OX_TRY(ox_cuda_check(cudaSetDevice(number), doing));
    OX_TRY(ox_cuda_check(cudaGetDeviceProperties(&properties, number), doing));
    OX_TRY(
        ox_cuda_check(cudaStreamCreateWithFlags(&context->stream, cudaStreamNonBlocking), doing));
    OX_TRY(ox_cuda_check(cudaEventCreateWithFlags(&context->milestone, cudaEventDisableTiming),
                         doing));
    std::snprintf(device->model, sizeof device->model, "%.90s", properties.name);
    for (int i = 0; i < 16; i++)
        std::snprintf(device->id + 2 * i, 3, "%02x", properties.uuid.bytes[i] & 0xff);
    context->processors = properties.multiProcessorCount;
    context->cooperative = properties.cooperativeLaunch != 0;
    if (ox_cuda_size_floods(context) != OX_OK || ox_cuda_size_teams(device, properties) != OX_OK)
        return OX_FAIL("%s; is this build for compute capability %d.%d? The release preset covers "
                       "all GPUs",
                       ox_message(), properties.major, properties.minor);
    return OX_OK;
}

void close_device(ox_device *device) {
    ox_cuda_context *context = ox_cuda(device);
    if (context != nullptr && context->milestone != nullptr)
        cudaEventDestroy(context->milestone);
    if (context != nullptr && context->stream != nullptr)
        cudaStreamDestroy(context->stream);
    std::free(context);
}

void *allocate(ox_device *, size_t bytes) {
    void *memory = nullptr;
    // Whole words, since marks are changed a word at a time.
    if (cudaMalloc(&memory, (bytes + 3) / 4 * 4) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return nullptr;
}

void release(ox_device *, void *memory) {
    cudaFree(memory);
}

void *allocate_host(const ox_device *device, size_t bytes) {
    void *memory = nullptr;
    if (cudaSetDevice(ox_cuda(device)->number) == cudaSuccess &&
        cudaHostAlloc(&memory, bytes, cudaHostAllocDefault) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return nullptr;
}

void release_host(const ox_device *, void *memory) {
    cudaFreeHost(memory);
}

ox_status copy(ox_device *device, void *to, const void *from, size_t bytes) {
    return ox_cuda_check(
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, ox_cuda(device)->stream), "to copy");
}

ox_status fill(ox_device *device, void *to, int byte, size_t bytes) {
    return ox_cuda_check(cudaMemsetAsync(to, byte, bytes, ox_cuda(device)->stream), "to fill");
}

// Without a watch there is nothing to do between polls, and blocking returns sooner.
ox_status is_idle(ox_device *device, bool *idle) {
    const cudaStream_t stream = ox_cuda(device)->stream;
    const cudaError_t error =
        device->watch != nullptr ? cudaStreamQuery(stream) : cudaStreamSynchronize(stream);
    *idle = error == cudaSuccess;
    return error == cudaErrorNotReady ? OX_OK : ox_cuda_check(error, "in a kernel");
}

void *stream(ox_device *device) {
    return ox_cuda(device)->stream;
}

ox_status set_milestone(ox_device *device) {
    return ox_cuda_check(cudaEventRecord(ox_cuda(device)->milestone, ox_cuda(device)->stream),
                         "to record an event");
}

bool passed_milestone(ox_device *device) {
    return cudaEventQuery(ox_cuda(device)->milestone) != cudaErrorNotReady;
}

constexpr ox_backend table() {
    ox_backend backend{};
    backend.name = "cuda";
    backend.count = count;
    backend.open = open_device;
    backend.close = close_device;
    backend.allocate = allocate;
    backend.release = release;
    backend.allocate_host = allocate_host;
    backend.release_host = release_host;
    backend.copy = copy;
    backend.fill = fill;
    backend.is_idle = is_idle;
    backend.sort = ox_cuda_sort;
    backend.scan = ox_cuda_scan;
    backend.launch = ox_cuda_launch;
    backend.flood = ox_cuda_flood;
    backend.stream = stream;
    backend.set_milestone = set_milestone;
    backend.passed_milestone = passed_milestone;
    return backend;
}

} // namespace

extern "C" const ox_backend ox_cuda_backend = table();
