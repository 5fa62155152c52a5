// New weights on a deep graph move many distances, but change few parents. So this takes turns, as
// Howard's policy iteration does, between giving every slot its distance along the present tree and
// letting slots switch to better parents. Neither takes time in proportion to the tree's depth.
//
// The tree is cut into *pieces* at the few slots whose edge has changed. All distances in a piece
// move by one *shift*, and none is written until the end. In a preorder of the tree a piece is a
// few intervals, so a slot's position tells its shift. A round:
//
//   1. Number the intervals. Each root switches to a better parent, if the last round gave it one.
//   2. Find where each piece begins and ends among the intervals.
//   3. Link each piece to the piece of its root's parent.
//   4. Sum the shifts down that tree of pieces. Under a deleted edge they are infinite.
//   5. Check the edges that leave the intervals that moved, and cut each slot that is offered less
//      than its distance.
//
// Every distance is that of a real path, and they only fall after the first round. So near-far can
// take over at any time, and does when a round moves little. Parents that switch only for the
// better form no loop. A shift adds weights in another order than a path has them, so sums must be
// exact.
//
// The preorder may be that of an earlier tree, since the slots that have had a new parent since are
// cut too. It is made again when those cost more than that.
#include "sssp/shifting.h"

enum {
    SLOTS_A_PIECE = 16,   // at least, on average: scratch against batches that are too large
    LEAST_PIECES = 4096,  // that there is room for
    STALE_DIVISOR = 4,    // of the slots: rounds with more pieces against making the tour again
    SMALL_TOUR = 1 << 23, // slots, below which the longest walk takes longer than all the ranking
    LEAST_SECTION = 1024, // words
    RANGE_BITS = 12,      // of a tour's ranges: sublists against contention among their roots
};

void ox_shifting_free(ox_shifting *shifting, ox_device *device) {
    ox_device_free(device, shifting->tour.position);
    *shifting = (ox_shifting){0};
}

// A forest can do without its tour, so that must leave as much memory free.
static bool allocate_tour(ox_shifting *shifting, const ox_graph *graph, size_t slots) {
    ox_device *device = graph->device;
    const size_t bytes = slots * OX_SHIFTING_BYTES;
    ox_shifting_free(shifting, device);
    if (2 * bytes > device->backend->free_bytes(device) / graph->network->device_ranks)
        return false;
    uint32_t *words = ox_device_grow(device, NULL, bytes, OX_UNFILLED);
    if (words != NULL)
        *shifting = (ox_shifting){
            .tour = {words, words + slots, words + 2 * slots, words + 3 * slots}, .slots = slots};
    return words != NULL;
}

// `work` has its forest, its slots and its arrays by slot. Its tour has room for `capacity` slots.
static void rank_tour(ox_device *device, ox_tour_work work, size_t capacity) {
    const ox_frame frame = ox_scratch_frame(device);
    work.range_bits = device->tuning->short_rounds ? 2 : RANGE_BITS;
    work.group_bits = work.slots < SMALL_TOUR ? 3 : 5;
    work.ranges = (work.slots >> work.range_bits) + 1;
    work.sublists = work.ranges + 2 * ((work.slots >> work.group_bits) + 1);
    work.first_root = OX_SCRATCH(device, ox_slot, work.ranges);
    work.links = OX_SCRATCH(device, uint64_t, work.sublists);
    ox_device_fill(device, work.first_root, 0xff, work.ranges * sizeof(ox_slot));
    ox_device_fill(device, work.first_child, 0xff, work.slots * sizeof(ox_slot));
    OX_LAUNCH(device, tour_link, &work, .count = capacity);
    OX_LAUNCH(device, tour_walk, &work, .count = work.sublists, .grain = 256);
    for (uint64_t reach = 1; reach < work.sublists; reach *= 1 + OX_TOUR_JUMPS)
        OX_LAUNCH(device, tour_jump, &work, .count = work.sublists);
    work.is_ranked = true;
    OX_LAUNCH(device, tour_walk, &work, .count = work.sublists, .grain = 256);
    ox_scratch_release(device, frame);
}

// It works in the queues, which are idle between relaxations. Costs follow one tree for all
// objectives, so that is ranked once, and each queue then holds two arrays.
static void make_tour(ox_shifting *shifting, const ox_solver *solver) {
    ox_slot *const *near = solver->relaxation.near, *const *far = solver->relaxation.far;
    const uint32_t vertices = solver->graph->local.id_map.count,
                   objectives = solver->forest->objectives;
    ox_tour_work work = {.forest = *solver->forest,
                         .slots = (uint32_t)solver->slots,
                         .tour = shifting->tour,
                         .first_child = near[0],
                         .next_sibling = near[1]};
    shifting->stale = shifting->uses = 0;
    if (work.forest.metric != OX_COSTS || objectives == 1) {
        rank_tour(solver->device, work, shifting->slots);
        return;
    }
    work.forest.objectives = 1;
    work.slots = vertices;
    work.tour = (ox_tour){far[0], far[0] + vertices, far[1], far[1] + vertices};
    rank_tour(solver->device, work, vertices);
    const ox_tour_repeat_work repeat = {work.tour, shifting->tour, vertices, objectives};
    OX_LAUNCH(solver->device, tour_repeat, &repeat, .count = shifting->slots);
}

static ox_shift_work touched_by(const ox_solver *solver) {
    return (ox_shift_work){.relaxation = solver->relaxation,
                           .net_updates = solver->edges.net_updates,
                           .input_changed = solver->input_changed.slots,
                           .updated_arcs = solver->updated_arcs,
                           .touched = ox_solver_touched(solver)};
}

// Reads what a kernel has tallied of the touched slots.
static ox_status judge(ox_solver *solver, ox_shift_limits limits, ox_shift_outcome *outcome) {
    OX_TRY(ox_solver_read_counters(solver));
    const uint64_t *tally = solver->counters.tally;
    const uint64_t affected = tally[OX_SSSP_AFFECTED];
    const bool changes_too_much = affected > limits.most_affected ||
                                  (!limits.takes_shortcuts && tally[OX_SSSP_SHORTCUTS] > 0);
    *outcome = affected == 0                      ? OX_UNAFFECTED
               : changes_too_much                 ? OX_DECLINED
               : affected < limits.least_affected ? OX_NEEDLESS
                                                  : OX_SHIFTED;
    return OX_OK;
}

// Takes its arrays from scratch.
static ox_shift_work to_shift(const ox_shifting *shifting, const ox_solver *solver,
                              ox_shift_limits limits) {
    ox_device *device = solver->device;
    ox_shift_work work = touched_by(solver);
    work.tour = shifting->tour;
    work.slots = (uint32_t)solver->slots;
    work.words = work.slots / 32 + 1;
    work.section_words =
        OX_MAX(work.words / OX_MOST_SECTIONS + 1, device->tuning->short_rounds ? 1 : LEAST_SECTION);
    work.most_pieces = device->tuning->short_rounds
                           ? work.slots / 2
                           : OX_MAX(work.slots / SLOTS_A_PIECE, LEAST_PIECES);
    work.most_rounds = limits.most_rounds;
    work.least_moved = limits.least_moved;
    const size_t pieces = work.most_pieces + 1, intervals = 2 * pieces;
    work.counters =
        ox_scratch_zeroed(device, sizeof *work.counters + work.words * sizeof(uint32_t));
    work.new_boundaries = work.counters != NULL ? (uint32_t *)(work.counters + 1) : NULL;
    work.boundaries = OX_SCRATCH(device, ox_boundaries, 2 * (size_t)work.words);
    work.links = OX_SCRATCH(device, ox_word128, pieces);
    work.shifts = OX_SCRATCH(device, double, 2 * pieces);
    work.intervals = OX_SCRATCH(device, ox_interval, intervals);
    work.begun = OX_SCRATCH(device, uint32_t, intervals);
    work.enclosing = OX_SCRATCH(device, uint32_t, intervals);
    work.motions = OX_SCRATCH(device, uint8_t, intervals);
    return work;
}

static void take_rounds(const ox_solver *solver, const ox_shift_work *work) {
    ox_device *device = solver->device;
    OX_LAUNCH(device, shift_rounds, work, .count = work->slots,
              .tally = &solver->relaxation.counters->state.visited);
    OX_LAUNCH(device, shift_apply, work, .count = work->slots);
    if (solver->forest->metric != OX_COSTS)
        ox_launch_shift_seed(device, work, ox_solver_changed_items(solver));
}

// Sets `is_crowded` if it declines only for want of room for the pieces.
static ox_status shift_on_tour(ox_shifting *shifting, ox_solver *solver, ox_shift_limits limits,
                               ox_shift_outcome *outcome, bool *is_crowded) {
    ox_device *device = solver->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_shift_work work = to_shift(shifting, solver, limits);
    ox_launch_shift_cut(device, &work, ox_solver_items(solver, work.touched + work.slots));
    OX_TRY(judge(solver, limits, outcome));
    *is_crowded = *outcome == OX_SHIFTED && solver->counters.state.changed > work.most_pieces;
    *outcome = *is_crowded ? OX_DECLINED : *outcome;
    shifting->stale += solver->counters.tally[OX_SSSP_STALE];
    if (*outcome == OX_SHIFTED) {
        shifting->uses++;
        take_rounds(solver, &work);
    } else {
        ox_device_fill(device, solver->forest->marks, 0, solver->slots);
        ox_solver_clear_counters(solver);
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Judges the batch without a tour, in a time that follows its size alone.
static ox_status survey(ox_solver *solver, ox_shift_limits limits, ox_shift_outcome *outcome) {
    const ox_shift_work work = touched_by(solver);
    ox_launch_shift_survey(solver->device, &work, ox_solver_items(solver, work.touched));
    OX_TRY(judge(solver, limits, outcome));
    ox_solver_clear_counters(solver);
    return OX_OK;
}

// A survey comes first if the tour is still to be made, or may be cut up for nothing.
ox_status ox_shift(ox_shifting *shifting, ox_solver *solver, size_t capacity,
                   ox_shift_limits limits, ox_shift_outcome *outcome) {
    const bool has_room = shifting->slots == capacity,
               has_tour = has_room && shifting->stale <= solver->slots / STALE_DIVISOR;
    bool is_crowded;
    if (!has_tour || limits.is_doubtful) {
        OX_TRY(survey(solver, limits, outcome));
        if (*outcome != OX_SHIFTED)
            return OX_OK;
    }
    if (has_tour) {
        OX_TRY(shift_on_tour(shifting, solver, limits, outcome, &is_crowded));
        if (!is_crowded)
            return OX_OK;
    }
    *outcome = OX_DECLINED;
    if (!has_room && !allocate_tour(shifting, solver->graph, capacity))
        return ox_device_status(solver->device);
    make_tour(shifting, solver);
    return shift_on_tour(shifting, solver, limits, outcome, &is_crowded);
}
