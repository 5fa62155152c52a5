// The OpenMP backend: the device is this process's threads, and nothing is ever queued.
#include <malloc.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/free_memory.h"
#include "kernels/cpu/cpu.h"

enum {
    HUGE_PAGE = 2 << 20,
    LEAST_RETURNED = 1 << 18, // bytes whose pages go back to the system: idle memory against faults
    PARALLEL_BYTES = 1 << 20, // copies and fills from this size on are shared among the threads
};

static int count(void) {
    return 1;
}

static ox_status open_device(ox_device *device, int number, void *stream) {
    device->teams = (uint32_t)omp_get_max_threads();
    device->sizes = (ox_team_sizes){{0, 1 << 13, OX_CPU_BLOCK_WORDS}, {64, 1 << 15, 1 << 20}};
    snprintf(device->model, sizeof device->model, "%u CPU thread%s", device->teams,
             device->teams == 1 ? "" : "s");
    return OX_OK;
}

static void close_device(ox_device *device) {
}

// Large arrays are read at random, so huge pages save most of their address translation.
static void *allocate_host(const ox_device *device, size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : 64, bytes) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

// malloc keeps the pages of freed blocks of up to tens of megabytes, and seldom finds a use for
// aligned ones. Where huge pages stayed advised, a small block would bring a whole one back.
static void release_host(const ox_device *device, void *memory) {
    const size_t bytes = malloc_usable_size(memory), page = (size_t)getpagesize();
    if (bytes >= LEAST_RETURNED) {
        const size_t head = -(uintptr_t)memory % page, whole = (bytes - head) / page * page;
        if (bytes >= HUGE_PAGE)
            madvise((char *)memory + head, whole, MADV_NOHUGEPAGE);
        madvise((char *)memory + head, whole, MADV_DONTNEED);
    }
    free(memory);
}

static size_t free_bytes(ox_device *device) {
    return ox_free_host_bytes();
}

static void *allocate(ox_device *device, size_t bytes) {
    return allocate_host(device, bytes);
}

static void release(ox_device *device, void *memory) {
    release_host(device, memory);
}

// Copies, or without a source fills.
static void write_bytes(char *to, const char *from, int byte, size_t bytes) {
#pragma omp parallel if (bytes >= PARALLEL_BYTES)
    {
        const uint64_t thread = (uint64_t)omp_get_thread_num();
        const uint64_t threads = (uint64_t)omp_get_num_threads();
        const size_t start = ox_share_start(bytes, thread, threads);
        const size_t length = ox_share_start(bytes, thread + 1, threads) - start;
        if (from != NULL)
            memcpy(to + start, from + start, length);
        else
            memset(to + start, byte, length);
    }
}

static ox_status copy(ox_device *device, void *to, const void *from, size_t bytes) {
    write_bytes(to, from, 0, bytes);
    return OX_OK;
}

static ox_status fill(ox_device *device, void *to, int byte, size_t bytes) {
    write_bytes(to, NULL, byte, bytes);
    return OX_OK;
}

static ox_status is_idle(ox_device *device, bool *idle) {
    *idle = true;
    return OX_OK;
}

static ox_status launch(ox_device *device, const ox_kernel *kernel, const void *arguments,
                        const ox_items *items) {
    return kernel->cpu(device, arguments, items);
}

const ox_backend ox_cpu_backend = {
    .name = "cpu",
    .is_host = true,
    .count = count,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .free_bytes = free_bytes,
    .allocate_host = allocate_host,
    .release_host = release_host,
    .copy = copy,
    .fill = fill,
    .is_idle = is_idle,
    .sort = ox_cpu_sort,
    .scan = ox_cpu_scan,
    .launch = launch,
    .near_far = ox_cpu_near_far,
};
