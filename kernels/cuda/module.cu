// Compiles one folder's kernels for the GPU. The build names the folder's list in OX_MODULE_HEADER
// and OX_MODULE_KERNELS, and the function that loads them in OX_MODULE_LOADER.
#include "kernels/cuda/balanced.cuh"

#include OX_MODULE_HEADER

using namespace ox_schedule;

// A kernel is a type, for the templates that schedule it.
#define DEFINE(name, type, launcher, more)                                                     \
    namespace {                                                                                \
    struct name {                                                                              \
        using work = type;                                                                     \
        static __device__ __forceinline__ auto run(const type *w, uint64_t i, ox_lane *lane) { \
            return ox_##name(w, i, lane);                                                      \
        }                                                                                      \
        more                                                                                   \
    };                                                                                         \
    }                                                                                          \
    extern "C" ox_status ox_cuda_launch_##name(ox_device *device, const void *work,            \
                                               const ox_items *items) {                        \
        return launcher(device, work, *items);                                                 \
    }
#define RUN_SMALL(name, type)                                                                    \
    static __device__ __forceinline__ bool run_small(const type *w, uint64_t i, ox_lane *lane) { \
        return ox_##name##_small(w, i, lane);                                                    \
    }
#define PLAIN(name, type) DEFINE(name, type, (launch_simple<name, false>), )
#define TEAM(name, type) DEFINE(name, type, (launch_simple<name, true>), )
#define BALANCED(name, type) DEFINE(name, type, launch_balanced<name>, RUN_SMALL(name, type))
OX_MODULE_KERNELS(PLAIN, TEAM, BALANCED)

namespace {
__global__ void nothing() {
}
} // namespace

// Asking about any kernel loads its module, which would otherwise fall into some batch.
ox_status OX_MODULE_LOADER(ox_device *device) {
#define ALLOW(name, type) OX_TRY(allow_shared_memory<name>(device));
    OX_MODULE_KERNELS(OX_NO_KERNEL, OX_NO_KERNEL, ALLOW)
    cudaFuncAttributes attributes;
    return ox_cuda_check(cudaFuncGetAttributes(&attributes, nothing), "to load the kernels");
}
