// The sizes of the teams that run kernels; kernels/runtime/lane.h says how a kernel uses them.
#ifndef OX_KERNELS_RUNTIME_TEAMS_H
#define OX_KERNELS_RUNTIME_TEAMS_H

#include "base/ids.h"

// The doubles that one lane works on side by side: a cache line on a CPU, and one load on a GPU.
enum { OX_CPU_DOUBLES = 8, OX_GPU_DOUBLES = 2 };

typedef enum { OX_THREAD, OX_WARP, OX_BLOCK, OX_TIERS } ox_tier;

enum { OX_MOST_THREAD_REACH = 64, OX_MOST_BALANCED_ITEMS = (1 << 24) - 1 };

// The capacities of a balanced kernel's teams. Work is counted in edges visited.
typedef struct {
    uint32_t words[OX_TIERS]; // of shared memory; a thread has none
    uint32_t reach[OX_TIERS]; // the most work for a thread and a warp, and the usual for a block
} ox_team_sizes;

#endif
