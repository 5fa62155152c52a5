#include "sssp/heuristics.h"

// The scale of the weights.

enum {
    SAMPLED_ROWS = 2048,
    EDGES_IN_A_WIDTH = 8, // the first near-far window spans this many edges, over the degree
};

ox_weight_scale ox_unit_weight_scale(void) {
    ox_weight_scale scale = {.sampled_edges = 0};
    for (uint32_t k = 0; k < OX_MAX_OBJECTIVES; k++)
        scale.of_objective[k] = 1;
    return scale;
}

// It goes by the geometric means, which a few huge weights do not upset, and is due again when a
// local graph has doubled. Ranks must share it for their bucket bound to mean the same, so several
// do it only from scratch.
ox_status ox_fit_weight_scale(ox_weight_scale *scale, ox_graph *graph, bool is_update) {
    ox_device *device = graph->device;
    ox_comm *comm = graph->network->comm;
    uint64_t is_due = graph->owned_edges > 2 * scale->sampled_edges;
    if (is_update && comm->ranks > 1)
        return OX_OK;
    OX_TRY(ox_comm_allreduce(comm, &is_due, 0, 1));
    if (!is_due)
        return OX_OK;
    scale->sampled_edges = graph->owned_edges;
    const ox_frame frame = ox_scratch_frame(device);
    for (uint32_t k = 0; k < graph->objectives; k++) {
        const ox_sample_weights_work work = {.local = graph->local, .objective = k};
        uint64_t *tally = ox_scratch_tally(device), sums[OX_WEIGHTS_TALLIES];
        OX_LAUNCH(device, sample_weights, &work, .count = graph->owned_edges > 0 ? SAMPLED_ROWS : 0,
                  .tally = tally);
        OX_TRY(ox_device_read(device, sums, tally, sizeof sums));
        OX_TRY(ox_comm_allreduce(comm, sums, OX_COUNT_OF(sums), 0));
        if (sums[OX_WEIGHTS_POSITIVE] == 0)
            continue;
        const double degree = (double)sums[OX_WEIGHTS_EDGES] / (double)sums[OX_WEIGHTS_ROWS];
        const uint64_t logarithm = sums[OX_WEIGHTS_LOGARITHMS] / sums[OX_WEIGHTS_POSITIVE];
        const double weight = ox_double_of(logarithm << OX_LOGARITHM_SHIFT);
        scale->of_objective[k] = degree / (EDGES_IN_A_WIDTH * fmax(weight, 1e-290));
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

enum { SCATTERED_PERCENT = 10 }; // of the edges, that are cut in a *scattered* graph

// Ranks that work on one source together are about half as efficient, at best, so up to half of
// them may as well be idle. Unless the graph is scattered, a GPU's time follows the hops, and
// several would only add rounds.
bool ox_sharing_sources_pays(const ox_graph *graph, size_t sources) {
    const uint32_t ranks = graph->local.partition.ranks;
    const bool follows_hops = !graph->device->backend->is_host && graph->loaded.cut > 0 &&
                              !ox_graph_cuts_over(graph, SCATTERED_PERCENT);
    return ranks > 1 && (follows_hops || (sources > 1 && 2 * sources >= ranks));
}

enum { THREADS_WORTH = 2 }; // in near-far, of one that steps

// Stepping takes a fraction of the time that near-far takes on one thread, since it needs no
// atomics. A GPU's threads are far too slow for it, and it begins at a single source.
bool ox_prefers_stepping(const ox_solver *solver) {
    const ox_device *device = solver->device;
    if (ox_solver_is_distributed(solver) || solver->forest->metric != OX_DISTANCES ||
        solver->forest->site_count > 0)
        return false;
    if (device->tuning->path_method != OX_PATHS_CHOSEN)
        return device->tuning->path_method == OX_PATHS_STEPPED;
    return device->backend->is_host && solver->forest->objectives * THREADS_WORTH >= device->teams;
}

// The pace of rounds.

// Of the first bucket. All trade exchanges against edges that are relaxed twice.
typedef struct {
    double delta, most_growth; // these three as in ox_bucket
    uint32_t most_lean;
    uint64_t work_a_rank;   // a round should give each rank so many edges,
    uint64_t graph_divisor; // and unless the graph is scattered, this fraction of it
} pace;

enum { FEW_RANKS = 4 }; // up to which longer rounds save more than they cost in balance

// Among hubs the work can grow a hundredfold within one edge's weight. A CPU's rounds cost little,
// and its bound must not run ahead while an update's changes are still few.
static pace pace_for(bool is_scattered, bool is_host, uint32_t ranks) {
    if (is_scattered)
        return (pace){1.0 / 16, 2, 10, is_host ? 1 << 13 : 1 << 21, 0};
    return is_host ? (pace){4, 1.1, 40, 1 << 13, ranks <= FEW_RANKS ? 40 : 80}
                   : (pace){16, 4, 10, 1 << 16, 12};
}

ox_round_pace ox_pace_of_rounds(const ox_solver *solver) {
    const ox_graph *graph = solver->graph;
    const bool is_host = solver->device->backend->is_host,
               short_rounds = solver->device->tuning->short_rounds,
               is_scattered = ox_graph_cuts_over(graph, SCATTERED_PERCENT);
    if (!solver->is_large && !short_rounds)
        return (ox_round_pace){.first_bucket = ox_unbounded_bucket()};
    const pace chosen = pace_for(is_scattered, is_host, graph->local.partition.ranks);
    const uint64_t arcs = graph->loaded.edges * solver->forest->objectives;
    ox_bucket first = {.delta = chosen.delta,
                       .most_growth = chosen.most_growth,
                       .target_work = OX_MAX(graph->local.partition.ranks * chosen.work_a_rank,
                                             is_scattered ? 0 : arcs / chosen.graph_divisor),
                       .most_lean = chosen.most_lean,
                       .is_scattered = is_scattered};
    if (short_rounds) {
        first.target_work = OX_LEAST_TARGET_WORK;
        first.delta /= 32;
    }
    first.bound = first.delta;
    // Otherwise a GPU's time follows the hops, which a second relaxation would take again.
    return (ox_round_pace){.first_bucket = first,
                           .overlaps =
                               !solver->relaxation.rule.invalidates && (is_scattered || is_host),
                           .has_long_rounds = is_scattered && !short_rounds};
}

// How to update.

enum {
    LARGE_UPDATE = 1 << 14, // affected: rounds against edges that are relaxed twice
    CHANGED_DIVISOR = 4,    // of the slots: random accesses against a pass in order
    LEAST_CHANGED = 64,     // that are always listed
};

// What a hop along a tree is worth against a pass over the slots.
typedef struct {
    uint64_t slots_a_hop;        // a sample climbs one hop further for this many
    uint64_t work_limit_percent; // of the slots, for a traversal that invalidates
} hop_cost;

static hop_cost hop_cost_of(const ox_solver *solver) {
    return solver->device->backend->is_host ? (hop_cost){1024, 100} : (hop_cost){65536, 25};
}

// A CPU's rounds cost little, and in a deep graph a few changes reach far.
bool ox_is_large_update(const ox_graph *graph, uint64_t affected) {
    return affected >= LARGE_UPDATE ||
           (graph->device->backend->is_host && !ox_graph_cuts_over(graph, SCATTERED_PERCENT));
}

uint32_t ox_changed_list_limit(const ox_solver *solver) {
    return (uint32_t)OX_MAX(solver->slots / CHANGED_DIVISOR, LEAST_CHANGED);
}

// A traversal down the trees costs what it invalidates, but takes a hop's latency for each level.
// Pointer jumping costs a few passes over all slots, whatever the depth. So the traversal gets a
// part of that time first, and the cost of both still follows the change.
uint64_t ox_invalidation_work_limit(const ox_solver *solver) {
    return solver->slots * hop_cost_of(solver).work_limit_percent / 100;
}

// When to recompute.

enum {
    MOST_INVALIDATED_PERCENT = 50, // such a slot takes about twice the visits of a recomputed one
    MOST_CHANGED_PERCENT = 60,     // and a changed one a little more
    LEAST_INVALIDATED = 16,        // on one of several ranks, before all give up
    LEAST_AFFECTED = 64, // with less, a batch's reach is chance, and no guide to the next's
    USELESS_UPDATES = 2, // in a row, before the next is expected to be the same
    SAMPLES = 128,
    LEAST_SAMPLES = 16, // fewer that are reached decide nothing
    LEAST_HOPS = 64,    // that a sample may climb
};

// Those shares hold against near-far. Stepping recomputes sooner, if it keeps every thread busy.
static uint64_t percent_for(const ox_solver *solver, uint64_t percent) {
    const bool is_sooner =
        ox_prefers_stepping(solver) && solver->forest->objectives % solver->device->teams == 0;
    return is_sooner ? percent / THREADS_WORTH : percent;
}

bool ox_invalidates_too_much(const ox_solver *solver, uint64_t invalidated, uint64_t reached) {
    return 100 * invalidated > percent_for(solver, MOST_INVALIDATED_PERCENT) * reached;
}

uint64_t ox_invalidated_limit(const ox_solver *solver) {
    const uint64_t owned = solver->graph->owned_vertices * solver->forest->objectives;
    return OX_MAX(owned * MOST_INVALIDATED_PERCENT / 100, LEAST_INVALIDATED);
}

// Runs a kernel on the samples, or none if it is NULL, and says whether all ranks together have
// found more than `percent` of the reached ones changed. Collective.
static ox_status poll_samples(ox_solver *solver, const ox_kernel *kernel, const void *work,
                              uint64_t percent, bool *is_most) {
    ox_device *device = solver->device;
    uint64_t sums[OX_TALLIES] = {0};
    if (kernel != NULL) {
        const ox_frame frame = ox_scratch_frame(device);
        uint64_t *tally = ox_scratch_tally(device);
        ox_device_launch(device, kernel, work, (ox_items){.count = SAMPLES, .tally = tally});
        OX_TRY(ox_device_read(device, sums, tally, sizeof sums));
        ox_scratch_release(device, frame);
    }
    sums[OX_SAMPLE_REACHED] = OX_MAX(sums[OX_SAMPLE_REACHED], LEAST_SAMPLES);
    OX_TRY(ox_comm_allreduce(solver->graph->network->comm, sums, OX_SAMPLE_TALLIES, 0));
    *is_most =
        100 * sums[OX_SAMPLE_CHANGED] > percent_for(solver, percent) * sums[OX_SAMPLE_REACHED];
    return OX_OK;
}

// Whether most slots lie under the invalidated roots. Samples climb only where those are so many
// that a short climb can meet them. Collective.
static ox_status predict_invalidation(ox_solver *solver, bool *is_most) {
    const uint64_t roots = solver->counters.state.seeds;
    const uint64_t most_hops = LEAST_HOPS + solver->slots / hop_cost_of(solver).slots_a_hop;
    const bool climbs = roots * most_hops > solver->slots * 2 / 3;
    const ox_sample_ancestors_work work = {
        .local = solver->graph->local,
        .forest = *solver->forest,
        .hops = (uint32_t)OX_MIN(1 + 2 * solver->slots / (roots + 1), most_hops)};
    return poll_samples(solver, climbs ? &ox_kernel_sample_ancestors : NULL, &work,
                        MOST_INVALIDATED_PERCENT, is_most);
}

static ox_sample_distances_work sample_of(const ox_predictor *predictor, const ox_solver *solver) {
    return (ox_sample_distances_work){.forest = *solver->forest,
                                      .vertices = solver->graph->local.id_map.count,
                                      .before = predictor->sample};
}

// How far new edges will reach cannot be told before they are relaxed, but a run's batches tend to
// be alike. After some in a row have changed most distances, one at least half as large is not
// tried.
ox_status ox_predict_recompute(ox_predictor *predictor, ox_solver *solver, uint64_t affected,
                               bool *recompute) {
    predictor->sample = OX_SCRATCH(solver->device, ox_distance, SAMPLES);
    const ox_sample_distances_work work = sample_of(predictor, solver);
    OX_LAUNCH(solver->device, sample_distances, &work, .count = solver->slots > 0 ? SAMPLES : 0);
    *recompute = predictor->useless_updates >= USELESS_UPDATES && affected >= LEAST_AFFECTED &&
                 2 * affected >= predictor->last_affected;
    return *recompute ? OX_OK : predict_invalidation(solver, recompute);
}

ox_status ox_predictor_learn(ox_predictor *predictor, ox_solver *solver, uint64_t affected) {
    const ox_sample_distances_work work = sample_of(predictor, solver);
    bool has_most_changed;
    OX_TRY(poll_samples(solver, solver->slots > 0 ? &ox_kernel_sample_changes : NULL, &work,
                        MOST_CHANGED_PERCENT, &has_most_changed));
    *predictor =
        (ox_predictor){.useless_updates = has_most_changed ? predictor->useless_updates + 1 : 0,
                       .last_affected = affected};
    return OX_OK;
}

// When to shift.

enum {
    DEEP_HOPS = 64,        // from which a tree counts as deep
    USES_AN_ESTIMATE = 64, // of the depth
    AFFECTED_DIVISOR = 64, // of the slots: with more, most parents change
    SLOTS_A_CHANGE = 64,   // that shifting passes over while an update changes one
    TOUCHED_DIVISOR = 8,   // of the slots: with more, too many are affected as a rule
    // A round takes as long as ten hops of near-far, and on a large graph as fifty.
    MOST_ROUNDS = 32,
    LEAST_MOVED = 64,
    MOVED_DIVISOR = 1 << 14, // of the slots, that are added to that
    MOST_FAILURES = 6,       // each doubles the pause
    CUT_SHORT_FAILURES = 3,
};

// A deep graph is taken to be a map.
ox_status ox_estimate_depth(ox_depth_estimate *depth, const ox_graph *graph,
                            const ox_forest *forest) {
    if (depth->uses_left-- > 0)
        return OX_OK;
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_sample_ancestors_work work = {graph->local, *forest, DEEP_HOPS};
    uint64_t *tally = ox_scratch_tally(device), sums[OX_CLIMB_TALLIES];
    OX_LAUNCH(device, sample_depths, &work, .count = SAMPLES, .tally = tally);
    OX_TRY(ox_device_read(device, sums, tally, sizeof sums));
    ox_scratch_release(device, frame);
    *depth = (ox_depth_estimate){2 * sums[OX_CLIMB_UNFINISHED] > sums[OX_CLIMB_REACHED]
                                     ? fmax(sqrt(graph->local.id_map.count), DEEP_HOPS)
                                     : (double)sums[OX_CLIMB_HOPS] /
                                           (double)(sums[OX_CLIMB_REACHED] + 1),
                                 USES_AN_ESTIMATE};
    return OX_OK;
}

bool ox_is_deep(const ox_depth_estimate *depth) {
    return depth->hops >= DEEP_HOPS;
}

// A CPU's time follows the slots that move and not the hops, and shifting visits some of them again
// and again. A round takes a change one hop against the tree, and behind a shortcut it goes far
// that way. Costs take a single round.
ox_status ox_limit_shifting(ox_shift_history *history, const ox_solver *solver,
                            ox_shift_limits *limits) {
    const ox_tuning *tuning = solver->device->tuning;
    const uint64_t touched = ox_solver_touched(solver), slots = solver->slots;
    *limits = (ox_shift_limits){0};
    if (tuning->path_method == OX_PATHS_SHIFTED)
        *limits = (ox_shift_limits){.most_affected = UINT64_MAX,
                                    .takes_shortcuts = true,
                                    .is_doubtful = history->failures > 0,
                                    .most_rounds = tuning->short_rounds ? 2 : 200};
    if (tuning->path_method != OX_PATHS_CHOSEN || solver->device->backend->is_host ||
        touched == 0 || touched > slots / TOUCHED_DIVISOR)
        return OX_OK;
    if (history->pause > 0) {
        history->pause--;
        return OX_OK;
    }
    OX_TRY(ox_estimate_depth(&history->depth, solver->graph, solver->forest));
    if (!ox_is_deep(&history->depth))
        return OX_OK;
    const uint64_t least = (uint64_t)((double)slots / SLOTS_A_CHANGE / history->depth.hops);
    if (touched >= least)
        *limits = (ox_shift_limits){
            .least_affected = least,
            .most_affected = solver->forest->metric == OX_COSTS ? slots : slots / AFFECTED_DIVISOR,
            .is_doubtful = history->failures > 0,
            .most_rounds = MOST_ROUNDS,
            .least_moved = LEAST_MOVED + (uint32_t)(slots / MOVED_DIVISOR)};
    return OX_OK;
}

static void note_failures(ox_shift_history *history, uint32_t count) {
    history->failures = OX_MIN(history->failures + count, MOST_FAILURES);
    history->pause = (1U << history->failures) / 4;
}

// The attempt was wasted, and the update will outdate the tour.
void ox_note_declined(ox_shift_history *history) {
    note_failures(history, 1);
}

// Rounds that are cut short waste as much as many surveys do, but once may be chance. A tour pays
// only if it serves more than once.
void ox_note_shifted(ox_shift_history *history, const ox_shifting *shifting,
                     const ox_solver *solver) {
    if (solver->counters.tally[OX_SSSP_CUT_SHORT] > 0)
        note_failures(history, history->failures > 0 ? CUT_SHORT_FAILURES : 1);
    else if (shifting->uses > 1)
        history->failures = 0;
}
