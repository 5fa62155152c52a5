// The kernels of shortest paths. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_SSSP_KERNELS_H
#define OX_KERNELS_SSSP_KERNELS_H

#include "kernels/runtime/launch.h"
#include "kernels/sssp/contraction.h"
#include "kernels/sssp/depths.h"
#include "kernels/sssp/exactness.h"
#include "kernels/sssp/pointer_jumping.h"
#include "kernels/sssp/results.h"
#include "kernels/sssp/rounds.h"
#include "kernels/sssp/samples.h"
#include "kernels/sssp/seed.h"
#include "kernels/sssp/shifting.h"
#include "kernels/sssp/sssp.h"
#include "kernels/sssp/stepping.h"
#include "kernels/sssp/team_search.h"

// clang-format off
#define OX_SSSP_KERNELS(PLAIN, TEAM, BALANCED, GRID) \
    PLAIN(seed_source, ox_near_far) \
    PLAIN(clear_marks, ox_clear_marks_work) \
    PLAIN(sssp_invalidate_roots, ox_sssp_invalidate_roots_work) \
    TEAM(sssp_pull, ox_near_far) \
    PLAIN(sssp_push, ox_sssp_push_work) \
    TEAM(sssp_find_parents, ox_sssp_find_parents_work) \
    PLAIN(sssp_invalidate_depths, ox_near_far) \
    PLAIN(tour_link, ox_tour_work) \
    PLAIN(tour_walk, ox_tour_work) \
    PLAIN(tour_jump, ox_tour_work) \
    PLAIN(tour_repeat, ox_tour_repeat_work) \
    PLAIN(shift_survey, ox_shift_work) \
    PLAIN(shift_cut, ox_shift_work) \
    GRID(shift_rounds, ox_shift_work) \
    PLAIN(shift_apply, ox_shift_work) \
    PLAIN(shift_seed, ox_shift_work) \
    PLAIN(survey_forests, ox_forests_work) \
    BALANCED(step_trees, ox_search_work) \
    BALANCED(search_by_teams, ox_search_work) \
    TEAM(find_nearer_parents, ox_forests_work) \
    BALANCED(search_depths, ox_forests_work) \
    PLAIN(find_weight_range, ox_weight_range_work) \
    PLAIN(find_new_edges, ox_find_new_edges_work) \
    PLAIN(clear_arcs, ox_customized) \
    PLAIN(count_in_edges, ox_customized) \
    PLAIN(load_edges, ox_customized) \
    PLAIN(customize_rows, ox_customized) \
    PLAIN(customize_arcs, ox_customized) \
    PLAIN(weigh_core, ox_customized) \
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
    PLAIN(sample_depths, ox_sample_ancestors_work) \
    PLAIN(sample_weights, ox_sample_weights_work) \
    PLAIN(forest_summarize, ox_forest_summarize_work) \
    PLAIN(forest_fill, ox_forest_fill_work) \
    PLAIN(tree_columns, ox_tree_columns_work) \
    PLAIN(forest_trace, ox_forest_trace_work) \
    PLAIN(forest_restore, ox_forest_restore_work)
// clang-format on
OX_DECLARE_KERNELS(OX_SSSP_KERNELS)

#endif
