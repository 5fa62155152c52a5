// The choices that change the speed of shortest paths, and never their results.
//
// `affected` is what a batch touches directly, over all ranks: the slots that it invalidates, and
// its offers that may matter.
#ifndef OX_SSSP_HEURISTICS_H
#define OX_SSSP_HEURISTICS_H

#include "sssp/shifting.h"

// What makes the objectives' distances comparable as priorities.
typedef struct {
    double of_objective[OX_MAX_OBJECTIVES]; // as ox_near_far's `scale`
    uint64_t sampled_edges;                 // that this rank had when they were set
} ox_weight_scale;

ox_weight_scale ox_unit_weight_scale(void);
// Samples the weights again, if that is due. Collective.
ox_status ox_fit_weight_scale(ox_weight_scale *scale, ox_graph *graph, bool is_update);

// Whether the ranks should each take whole sources, rather than all work on every one.
bool ox_sharing_sources_pays(const ox_graph *graph, size_t sources);

// Whether the solver's trees are computed sooner by a thread each than by near-far.
bool ox_prefers_stepping(const ox_solver *solver);

// Whether an update should take more rounds to save work.
bool ox_is_large_update(const ox_graph *graph, uint64_t affected);

// How several ranks should take the solver's next relaxation. It is the same on all.
typedef struct {
    ox_bucket first_bucket;
    bool overlaps;        // a rank has work of its own that is worth doing during each transfer
    bool has_long_rounds; // so that waiting for each costs little, and sizes its messages
} ox_round_pace;

ox_round_pace ox_pace_of_rounds(const ox_solver *solver);

// With more changed slots than this, a pass over all is faster than their list.
uint32_t ox_changed_list_limit(const ox_solver *solver);
// On one rank, the work after which pointer jumping should finish an invalidation.
uint64_t ox_invalidation_work_limit(const ox_solver *solver);

// The hops from a typical vertex to the source, which is also the size of a typical subtree. It is
// sampled now and then, and starts zeroed.
typedef struct {
    double hops;
    uint32_t uses_left;
} ox_depth_estimate;

// For a forest on a whole graph.
ox_status ox_estimate_depth(ox_depth_estimate *depth, const ox_graph *graph,
                            const ox_forest *forest);

// Whether a GPU's time for such a tree follows its hops.
bool ox_is_deep(const ox_depth_estimate *depth);

// How a forest's shifting has gone. It starts zeroed.
typedef struct {
    ox_depth_estimate depth;
    uint32_t failures, pause; // in a row, and the updates that are still to go without
} ox_shift_history;

// For the solver's update of a forest that may be shifted. With no rounds, it should not be.
ox_status ox_limit_shifting(ox_shift_history *history, const ox_solver *solver,
                            ox_shift_limits *limits);
void ox_note_declined(ox_shift_history *history);
// Once the counters have been read again.
void ox_note_shifted(ox_shift_history *history, const ox_shifting *shifting,
                     const ox_solver *solver);

// What a forest's past updates suggest of the next. It starts zeroed.
typedef struct {
    uint64_t useless_updates; // in a row, that changed most distances
    uint64_t last_affected;
    ox_distance *sample; // from before the present update, in its scratch
} ox_predictor;

// Whether to recompute instead of updating, once the roots are invalidated and the counters read.
// After either, ox_predictor_learn must follow within the same scratch frame. Both are collective.
ox_status ox_predict_recompute(ox_predictor *predictor, ox_solver *solver, uint64_t affected,
                               bool *recompute);
ox_status ox_predictor_learn(ox_predictor *predictor, ox_solver *solver, uint64_t affected);

// When an invalidation that has begun should give way to recomputing: on one rank, once it will
// take so many of the reached slots, and on several, once one rank has invalidated more than the
// limit.
bool ox_invalidates_too_much(const ox_solver *solver, uint64_t invalidated, uint64_t reached);
uint64_t ox_invalidated_limit(const ox_solver *solver);

#endif
