// Rows of neighbours, as far as the schedulers know them: they balance work by the rows' lengths,
// and share a row's neighbours among lanes.
#ifndef OX_KERNELS_RUNTIME_ROW_H
#define OX_KERNELS_RUNTIME_ROW_H

#include "base/ids.h"

// Where a vertex's neighbours lie in an array of them.
typedef struct __attribute__((aligned(16))) ox_row {
    ox_offset start;
    uint32_t length, capacity;
} ox_row;

// The top bit of a neighbour's index. An algorithm may set it to mark the edge, and clears it again
// before the rows change.
#define OX_EDGE_MARK 0x80000000U

// Consecutive neighbours of one row, and a word of the caller's that goes with each.
typedef struct {
    const ox_index *neighbours;
    uint32_t length, tag;
} ox_run;

// A neighbour without its mark, which another thread may be setting.
OX_INLINE ox_index ox_unmarked(const ox_index *neighbour) {
#ifdef __CUDA_ARCH__
    return *neighbour & ~OX_EDGE_MARK;
#else
    return __atomic_load_n(neighbour, __ATOMIC_RELAXED) & ~OX_EDGE_MARK;
#endif
}

#endif
