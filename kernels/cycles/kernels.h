// The kernels of cycle counts. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_CYCLES_KERNELS_H
#define OX_KERNELS_CYCLES_KERNELS_H

#include "kernels/cycles/dense_blocks.h"
#include "kernels/cycles/dfs.h"
#include "kernels/cycles/intersect.h"
#include "kernels/cycles/long_members.h"
#include "kernels/cycles/members.h"
#include "kernels/cycles/new_cycles.h"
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
    BALANCED(cycles_dfs, ox_cycles_dfs_work) \
    BALANCED(cycles_root_members, ox_cycles_members_work) \
    BALANCED(cycles_edge_members, ox_cycles_members_work) \
    BALANCED(cycles_long_members, ox_cycles_long_members_work) \
    PLAIN(members_list, ox_members_list_work) \
    PLAIN(members_take, ox_members_take_work) \
    PLAIN(members_count_rows, ox_members) \
    PLAIN(members_absorb, ox_members_move_work) \
    PLAIN(members_fill, ox_members_move_work) \
    PLAIN(cycles_count_edges, ox_cycles_all_edges_work) \
    TEAM(cycles_list_edges, ox_cycles_all_edges_work) \
    PLAIN(cycles_flag_wanted, ox_cycles_choose_work) \
    PLAIN(cycles_copy_wanted, ox_cycles_choose_work) \
    BALANCED(cycles_sample, ox_cycles_sample_work) \
    PLAIN(cycles_find_weights, ox_cycles_weights_work)
// clang-format on
OX_DECLARE_KERNELS(OX_CYCLES_KERNELS)

#endif
