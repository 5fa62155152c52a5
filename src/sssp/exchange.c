// Ranks relax in *rounds*. Each runs near-far on its own vertices, owners send the distances that
// changed to the ranks that hold ghosts of them, and those go on from there, until no rank has
// anything to send. A round waits for the device once, and all the objectives share it.
//
// Ranks that each run to their own fixpoint take the fewest rounds, but spread poor distances that
// others must correct. So where many distances change, those beyond a common *bucket bound* wait,
// as in delta-stepping (Meyer and Sanders, 2003). The bound moves at a pace that gives each round
// work enough to be worth its exchange.
#include "sssp/exchange.h"

// What one round did, over all ranks.
typedef struct {
    uint64_t edges;       // that it visited, or that it gave the next
    uint64_t waiting;     // slots beyond the bound
    double least_waiting; // their least priority
    ox_ghost_totals ghosts;
    bool is_over_limit; // some rank has too many changed slots
    bool has_seeds;     // of this rank alone
} round_totals;

// The bucket bound.

enum {
    SCATTERED_PERCENT = 10, // a graph is scattered if more of its edges cross between ranks

    // These trade exchanges against edges that are relaxed twice. A round should give each rank so
    // many edges, and unless the graph is scattered also take this fraction of it.
    TARGET_WORK = 1 << 16,
    SCATTERED_HOST_TARGET_WORK = 1 << 13,
    SCATTERED_DEVICE_TARGET_WORK = 1 << 21,
    GRAPH_DIVISOR = 12,

    EDGES_A_WAITING_SLOT = 8, // the least work for each, since a round looks at them all
    MOST_LEAN_ROUNDS = 10,    // in a row; then the graph is too thin to repay a bound
    WINDOWS_A_BUCKET = 16,    // at least: the seeds are sparse up to the last bound, then dense
};

// Every rank holds the same.
typedef struct {
    double bound, delta;  // priorities; infinite and 0 if nothing is to wait
    uint64_t target_work; // edges for a round, over all ranks
    uint32_t lean_rounds; // in a row, with far less
    bool is_scattered;    // so nearly every hop takes a round
} bucket;

static const bucket unbounded = {.bound = INFINITY};

typedef struct {
    double first_delta, most_growth;
} pace;

// Among hubs the work can grow a hundredfold within one edge's weight.
static pace pace_of(const bucket *self) {
    return self->is_scattered ? (pace){1.0 / 16, 2} : (pace){16, 4};
}

static bucket first_bucket(const ox_solver *solver) {
    const ox_graph *graph = solver->graph;
    const uint64_t ranks = graph->local.partition.ranks, edges = graph->loaded.edges;
    const bool short_rounds = solver->device->tuning->short_rounds;
    if (ranks == 1 || !(solver->is_large || short_rounds))
        return unbounded;
    bucket self = {.is_scattered = 100 * graph->loaded.cut > SCATTERED_PERCENT * edges};
    if (self.is_scattered)
        self.target_work =
            ranks * (solver->device->backend->is_host ? SCATTERED_HOST_TARGET_WORK
                                                      : SCATTERED_DEVICE_TARGET_WORK);
    else
        self.target_work =
            OX_MAX(ranks * TARGET_WORK, edges * solver->forest->objectives / GRAPH_DIVISOR);
    self.delta = pace_of(&self).first_delta;
    if (short_rounds) {
        self.target_work = OX_LEAST_TARGET_WORK;
        self.delta /= 32;
    }
    self.bound = self.delta;
    return self;
}

// Steers delta towards the target work, and moves the bound on by it.
static void next_bucket(bucket *self, const round_totals *round) {
    if (round->waiting == 0)
        return;
    const double wanted = (double)OX_MAX(self->target_work, EDGES_A_WAITING_SLOT * round->waiting);
    const double factor = sqrt(wanted / (double)(round->edges + 1));
    self->delta *= fmax(0.5, fmin(factor, pace_of(self).most_growth));
    self->delta = fmin(fmax(self->delta, 1e-3), 1e300);
    if (!self->is_scattered || (double)round->edges < 2 * wanted)
        self->bound = fmax(self->bound + self->delta, round->least_waiting);
    self->lean_rounds = factor >= pace_of(self).most_growth ? self->lean_rounds + 1 : 0;
    if (self->lean_rounds > MOST_LEAN_ROUNDS)
        *self = unbounded;
}

// Sizes the near-far window for a bucket. In a scattered graph the bound orders the work well
// enough, and splitting the seeds into near and far would not pay.
static void fit_window(const bucket *self, ox_near_far *relaxation) {
    const bool is_narrow = self->delta > 0 && !self->is_scattered;
    relaxation->first_width = self->is_scattered ? 1e300 : 1;
    relaxation->widest = is_narrow ? self->delta / WINDOWS_A_BUCKET : (double)INFINITY;
}

// Ghost updates.

// An outbox with more than this share of the slots is taken in their order, by its marks. Then its
// reads are in order, and so are the receivers'.
enum { FULL_OUTBOX_DIVISOR = 32 };

// What the one read of a round brings, after the count for each rank.
typedef struct {
    uint64_t tally[OX_TALLIES]; // by OX_OUTBOX_EDGES and OX_OUTBOX_WAITING
    uint64_t least_waiting;
    ox_near_far_counters counters;
} outbox_summary;

_Static_assert(sizeof(outbox_summary) <= OX_SPARE_COUNTS * sizeof(uint64_t),
               "raise OX_SPARE_COUNTS");

// The outbox holds only slots below this.
static uint64_t owned_slots_end(const ox_solver *solver) {
    const ox_local_graph *local = &solver->relaxation.local;
    return local->ghosts_end < local->id_map.count
               ? solver->slots
               : (uint64_t)local->first_ghost * solver->forest->objectives;
}

// Going by the counters as last read.
static bool is_outbox_full(const ox_solver *solver) {
    return solver->counters.state.outbox > owned_slots_end(solver) / FULL_OUTBOX_DIVISOR;
}

// Counts the updates for each rank into `counts`, on the device, and into the network's
// send_counts.
static ox_status count_outbox(ox_solver *solver, double next_bound, uint64_t **counts,
                              outbox_summary *summary) {
    ox_device *device = solver->device;
    ox_near_far_counters *counters = solver->relaxation.counters;
    const uint32_t ranks = solver->graph->local.partition.ranks;
    const size_t bytes = ranks * sizeof(uint64_t) + sizeof *summary;
    uint64_t *send_counts = solver->graph->network->send_counts;
    *counts = ox_scratch_zeroed(device, bytes);
    OX_TRY(ox_device_status(device));
    outbox_summary *on_device = (outbox_summary *)(*counts + ranks);
    const ox_ghosts_count_work count = {.relaxation = solver->relaxation,
                                        .by_marks = is_outbox_full(solver),
                                        .next_bound = next_bound,
                                        .counts = *counts,
                                        .least_waiting = &on_device->least_waiting};
    OX_LAUNCH(device, ghosts_count, &count, .count = owned_slots_end(solver),
              .limit = count.by_marks ? NULL : &counters->state.outbox, .tally = on_device->tally);
    ox_device_copy(device, &on_device->counters, counters, sizeof *counters);
    OX_TRY(ox_device_read(device, send_counts, *counts, bytes));
    memcpy(summary, send_counts + ranks, sizeof *summary);
    ox_solver_set_counters(solver, &summary->counters);
    return OX_OK;
}

// Writes the updates that were counted, in scratch. What must wait goes to a near queue, which is
// idle between relaxations, and that becomes the outbox.
static ox_records pack_outbox(ox_solver *solver, double next_bound, uint64_t *counts,
                              uint64_t sent) {
    ox_device *device = solver->device;
    ox_near_far *relaxation = &solver->relaxation;
    const uint32_t ranks = solver->graph->local.partition.ranks;
    uint64_t total = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        total += solver->graph->network->send_counts[rank];
    const ox_ghosts_pack_work pack = {
        .relaxation = *relaxation,
        .by_marks = is_outbox_full(solver),
        .next_bound = next_bound,
        .cursors = counts,
        .updates = OX_SCRATCH(device, ox_ghost_update, total),
        .waiting = {relaxation->near[0], &relaxation->counters->state.outbox}};
    if (sent > 0) {
        ox_device_fill(device, pack.waiting.count, 0, sizeof *pack.waiting.count);
        ox_device_scan(device, counts, ranks);
        OX_LAUNCH(device, ghosts_pack, &pack,
                  .count = pack.by_marks ? owned_slots_end(solver) : solver->counters.state.outbox);
        relaxation->near[0] = relaxation->outbox;
        relaxation->outbox = pack.waiting.slots;
    }
    return (ox_records){.data = (uint64_t *)pack.updates,
                        .count = total,
                        .words = sizeof(ox_ghost_update) / sizeof(uint64_t)};
}

static void unpack_updates(ox_solver *solver, ox_records arrived, bool seeds) {
    const ox_near_far *relaxation = &solver->relaxation;
    const ox_ghosts_unpack_work unpack = {.id_map = relaxation->local.id_map,
                                          .forest = relaxation->forest,
                                          .rule = relaxation->rule,
                                          .updates = (ox_ghost_update *)arrived.data};
    OX_LAUNCH(solver->device, ghosts_unpack, &unpack, .count = arrived.count);
    if (seeds) {
        const ox_ghosts_seed_work seed = {.relaxation = *relaxation, .updates = unpack.updates};
        OX_LAUNCH(solver->device, ghosts_seed, &seed, .count = arrived.count);
    }
}

typedef struct {
    double next_bound;      // the outbox is sent up to this, which becomes the relaxation's bound
    uint64_t most_changed;  // for `is_over_limit`
    bool seeds_if_affected; // what arrives makes seeds only if some rank is affected
} round_plan;

// The exchange that ends a round. Its totals are reduced in its header.
static ox_status exchange(ox_solver *solver, round_plan plan, round_totals *round) {
    enum { EDGES, WAITING, AFFECTED, SENT }; // the sums
    enum { LEAST_WAITING, IS_OVER_LIMIT };   // the maxima
    const ox_frame frame = ox_scratch_frame(solver->device);
    const ox_near_far_state *state = &solver->counters.state;
    const uint64_t visited_before = state->visited;
    uint64_t *counts;
    outbox_summary outbox;
    OX_TRY(count_outbox(solver, plan.next_bound, &counts, &outbox));
    const uint64_t sent = state->outbox - outbox.tally[OX_OUTBOX_WAITING];
    const bool resumes = sent > 0 && plan.next_bound > solver->relaxation.bound;
    ox_piggyback totals = {
        .sums = {[EDGES] = OX_MAX(outbox.tally[OX_OUTBOX_EDGES], state->visited - visited_before),
                 [WAITING] = outbox.tally[OX_OUTBOX_WAITING],
                 [AFFECTED] = solver->counters.tally[OX_SSSP_OFFERS] + state->changed,
                 [SENT] = sent},
        .maxima = {[LEAST_WAITING] = outbox.least_waiting,
                   [IS_OVER_LIMIT] = state->changed > plan.most_changed}};
    const ox_records updates = pack_outbox(solver, plan.next_bound, counts, sent);
    solver->relaxation.bound = plan.next_bound;
    ox_delivery delivery;
    OX_TRY(ox_exchange_with(solver->graph->network, updates, &totals, &delivery));
    *round =
        (round_totals){.edges = totals.sums[EDGES],
                       .waiting = totals.sums[WAITING],
                       .least_waiting = ox_double_of(~totals.maxima[LEAST_WAITING]),
                       .ghosts = {.affected = totals.sums[AFFECTED], .sent = totals.sums[SENT]},
                       .is_over_limit = totals.maxima[IS_OVER_LIMIT] != 0,
                       .has_seeds = resumes || delivery.records.count > 0};
    unpack_updates(solver, delivery.records, !plan.seeds_if_affected || round->ghosts.affected > 0);
    ox_scratch_release(solver->device, frame);
    return OX_OK;
}

ox_status ox_update_ghosts(ox_solver *solver, ox_ghost_totals *totals) {
    const round_plan plan = {
        .next_bound = INFINITY, .most_changed = UINT64_MAX, .seeds_if_affected = true};
    round_totals round;
    solver->relaxation.rule.invalidates = true;
    OX_TRY(exchange(solver, plan, &round));
    *totals = round.ghosts;
    return OX_OK;
}

// Rounds.

static ox_status run_rounds(ox_solver *solver, uint64_t most_changed, bool *gave_up) {
    bucket current = first_bucket(solver);
    solver->relaxation.bound = current.bound;
    fit_window(&current, &solver->relaxation);
    ox_solver_run_near_far(solver);
    *gave_up = false;
    while (ox_solver_is_distributed(solver)) {
        const round_plan plan = {.next_bound = current.bound, .most_changed = most_changed};
        round_totals round;
        OX_TRY(exchange(solver, plan, &round));
        *gave_up = round.is_over_limit;
        if (*gave_up || round.ghosts.sent + round.waiting == 0)
            break;
        fit_window(&current, &solver->relaxation);
        if (round.has_seeds)
            ox_solver_run_near_far(solver);
        next_bucket(&current, &round);
    }
    return OX_OK;
}

ox_status ox_relax_everywhere(ox_solver *solver) {
    solver->relaxation.rule.invalidates = false;
    return run_rounds(solver, UINT64_MAX, &(bool){false});
}

ox_status ox_invalidate_everywhere(ox_solver *solver, uint64_t most_changed, bool *gave_up) {
    solver->relaxation.rule.invalidates = true;
    return run_rounds(solver, most_changed, gave_up);
}
