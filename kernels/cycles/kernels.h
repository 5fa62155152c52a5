// The kernels of cycle counts. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_CYCLES_KERNELS_H
#define OX_KERNELS_CYCLES_KERNELS_H

#include "kernels/cycles/dense_blocks.h"
#include "kernels/cycles/dfs.h"
#include "kernels/cycles/intersect.h"
#include "kernels/cycles/prepare.h"
#include "kernels/cycles/small_roots.h"
#include "kernels/cycles/wedges.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_CYCLES_KERNELS(PLAIN, TEAM, BALANCED, GRID) \
    PLAIN(cycles_order, ox_cycles_order_work) \
    TEAM(cycles_count_mutuals, ox_cycles_count_mutuals_work) \
    PLAIN(cycles_list_roots, ox_cycles_list_roots_work) \
    TEAM(cycles_ghost_bfs, ox_cycles_ghost_bfs_work) \
    PLAIN(cycles_split_remote, ox_cycles_split_remote_work) \
    PLAIN(cycles_mark, ox_cycles_mark_work) \
    PLAIN(cycles_weigh, ox_cycles_weigh_work) \
    PLAIN(cycles_unmark, ox_cycles_mark_work) \
    TEAM(cycles_find_dense, ox_cycles_find_dense_work) \
    BALANCED(cycles_dense, ox_cycles_dense_work) \
    BALANCED(cycles_triangles, ox_queries) \
    BALANCED(cycles_squares, ox_queries) \
    BALANCED(cycles_pentagons, ox_queries) \
    BALANCED(cycles_through, ox_queries) \
    BALANCED(cycles_dfs, ox_cycles_dfs_work)
// clang-format on
OX_DECLARE_KERNELS(OX_CYCLES_KERNELS)

#endif
