// The CUDA backend of a build without CUDA: it finds no device.
#include "kernels/runtime/backend.h"

static int count(void) {
    ox_set_message("this build has no CUDA");
    return 0;
}

const ox_backend ox_cuda_backend = {.name = "cuda", .count = count};
