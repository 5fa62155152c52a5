// The kernels of shortest paths. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_SSSP_KERNELS_H
#define OX_KERNELS_SSSP_KERNELS_H

#include "kernels/runtime/launch.h"
#include "kernels/sssp/contraction.h"
#include "kernels/sssp/depths.h"
#include "kernels/sssp/pointer_jumping.h"
#include "kernels/sssp/results.h"
#include "kernels/sssp/rounds.h"
#include "kernels/sssp/samples.h"
#include "kernels/sssp/seed.h"
#include "kernels/sssp/sssp.h"
#include "kernels/sssp/stepping.h"

// clang-format off
#define OX_SSSP_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(seed_source, ox_near_far) \
    PLAIN(clear_marks, ox_clear_marks_work) \
    PLAIN(sssp_invalidate_roots, ox_sssp_invalidate_roots_work) \
    TEAM(sssp_pull, ox_near_far) \
    PLAIN(sssp_push, ox_sssp_push_work) \
    TEAM(sssp_find_parents, ox_sssp_find_parents_work) \
    PLAIN(sssp_invalidate_depths, ox_near_far) \
    BALANCED(step_trees, ox_step_trees_work) \
    PLAIN(search_depths, ox_search_depths_work) \
    PLAIN(find_weight_range, ox_weight_range_work) \
    PLAIN(clear_arcs, ox_customized) \
    PLAIN(load_edges, ox_customized) \
    PLAIN(customize, ox_customized) \
    BALANCED(step_cores, ox_sweep_work) \
    PLAIN(sweep, ox_sweep_work) \
    PLAIN(finish_trees, ox_sweep_work) \
    PLAIN(jump_start, ox_jump_start_work) \
    PLAIN(jump_pass, ox_jump_pass_work) \
    PLAIN(jump_invalidate, ox_jump_invalidate_work) \
    PLAIN(round_plan, ox_round_work) \
    PLAIN(round_pack, ox_round_work) \
    PLAIN(round_unpack, ox_round_work) \
    PLAIN(round_seed, ox_round_work) \
    PLAIN(sample_distances, ox_sample_distances_work) \
    PLAIN(sample_changes, ox_sample_distances_work) \
    PLAIN(sample_ancestors, ox_sample_ancestors_work) \
    PLAIN(sample_weights, ox_sample_weights_work) \
    PLAIN(forest_summarize, ox_forest_summarize_work) \
    PLAIN(forest_fill, ox_forest_fill_work) \
    PLAIN(pair_names, ox_pair_names_work) \
    PLAIN(tree_columns, ox_tree_columns_work) \
    PLAIN(forest_trace, ox_forest_trace_work) \
    PLAIN(forest_restore, ox_forest_restore_work)
// clang-format on
OX_DECLARE_KERNELS(OX_SSSP_KERNELS)

#endif
