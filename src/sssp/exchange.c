// Ranks relax in *rounds*. Each runs near-far on its own vertices, up to a common bucket bound
// (kernels/sssp/bucket.h). Owners send the distances that changed to the ranks that hold ghosts of
// them, and those go on from there, until no rank has anything to send. All the objectives share a
// round. The device keeps the bound, so the host can queue several rounds before it looks.
#include "sssp/exchange.h"

#include "graph/ghost_exchange.h"
#include "sssp/heuristics.h"

_Static_assert(sizeof(ox_near_far_counters) <= OX_MOST_COUNTER_BYTES,
               "raise OX_MOST_COUNTER_BYTES");

typedef struct {
    ox_solver *solver;
    ox_ghost_exchange exchange;
    ox_round_work work;
} rounds;

// Close the exchange whether this fails or not. Collective.
static ox_status open_rounds(rounds *self, ox_solver *solver, ox_bucket first) {
    const ox_local_graph *local = &solver->graph->local;
    const ox_rounds start = {.bucket = first,
                             .limits = ox_bucket_limits(&first),
                             .visited = solver->counters.state.visited};
    *self = (rounds){.solver = solver};
    self->work =
        (ox_round_work){.rounds = solver->rounds,
                        .owned_slots = local->ghosts_end < local->id_map.count
                                           ? (uint32_t)solver->slots
                                           : local->first_ghost * solver->forest->objectives,
                        .most_changed = UINT64_MAX};
    ox_device_copy(solver->device, solver->rounds, &start, sizeof start);
    return ox_ghost_exchange_open(&self->exchange, solver->graph->network, OX_UPDATE_WORDS);
}

// What stays in the outbox goes to a near queue, which is idle between relaxations, and that
// becomes the outbox. With `overlaps`, the slots that the new bound admits are expanded during the
// transfer.
static void queue_round(rounds *self, bool overlaps) {
    ox_device *device = self->solver->device;
    ox_near_far *relaxation = &self->solver->relaxation;
    ox_round_work *work = &self->work;
    ox_slot *outbox = relaxation->outbox;
    relaxation->outbox = relaxation->near[0];
    relaxation->near[0] = outbox;
    work->outbox = outbox;
    work->relaxation = *relaxation;
    work->mailbox = self->exchange.mailbox;
    OX_LAUNCH(device, round_plan, work, .count = 1);
    OX_LAUNCH(device, round_pack, work, .count = work->owned_slots, .limit = &work->rounds->items,
              .tally = work->mailbox.report->own.sums);
    ox_ghost_exchange_begin(&self->exchange, overlaps);
    if (overlaps)
        ox_solver_run_near_far(self->solver);
    ox_ghost_exchange_end(&self->exchange);
    ox_launch_round_unpack(device, work, ox_ghost_exchange_arrivals(&self->exchange));
    ox_launch_round_seed(device, work, ox_ghost_exchange_arrivals(&self->exchange));
}

// Reads the solver's counters too.
static ox_status wait_for_rounds(rounds *self) {
    ox_near_far_counters counters;
    OX_TRY(ox_ghost_exchange_wait(&self->exchange, &counters, self->solver->relaxation.counters,
                                  sizeof counters));
    ox_solver_set_counters(self->solver, &counters);
    return OX_OK;
}

static ox_status send_outbox(rounds *self, ox_ghost_totals *totals) {
    const ox_round_report *report = &self->exchange.report;
    self->work.seeds_if_affected = true;
    do {
        queue_round(self, false);
        OX_TRY(wait_for_rounds(self));
    } while (report->deferred > 0);
    *totals = (ox_ghost_totals){.affected = report->totals.sums[OX_ROUND_AFFECTED],
                                .has_sent = report->totals.sums[OX_ROUND_SENT] > 0};
    return OX_OK;
}

ox_status ox_update_ghosts(ox_solver *solver, ox_ghost_totals *totals) {
    rounds self;
    solver->relaxation.rule.invalidates = true;
    ox_status status = open_rounds(&self, solver, ox_unbounded_bucket());
    if (status == OX_OK)
        status = send_outbox(&self, totals);
    ox_ghost_exchange_close(&self.exchange);
    return status;
}

// After a wait, what was deferred has room, and goes before the ranks relax without it.
static ox_status relax_in_rounds(rounds *self, ox_round_pace pace, bool *gave_up) {
    const ox_round_report *report = &self->exchange.report;
    const uint32_t rounds_a_wait =
        pace.has_long_rounds ? 1 : ox_ghost_exchange_rounds_a_wait(&self->exchange);
    do {
        for (uint32_t i = 0; i < rounds_a_wait; i++) {
            const bool only_sends = i == 0 && report->deferred > 0;
            if (!only_sends)
                ox_solver_run_near_far(self->solver);
            queue_round(self, pace.overlaps && !only_sends);
        }
        OX_TRY(wait_for_rounds(self));
        *gave_up = report->totals.maxima[OX_ROUND_OVER_LIMIT] != 0;
    } while (!*gave_up &&
             report->totals.sums[OX_ROUND_SENT] + report->totals.sums[OX_ROUND_WAITING] > 0);
    return OX_OK;
}

static ox_status run_everywhere(ox_solver *solver, uint64_t most_changed, bool *gave_up) {
    *gave_up = false;
    if (!ox_solver_is_distributed(solver)) {
        ox_solver_run_near_far(solver);
        return OX_OK;
    }
    const ox_round_pace pace = ox_pace_of_rounds(solver);
    rounds self;
    ox_status status = open_rounds(&self, solver, pace.first_bucket);
    self.work.most_changed = most_changed;
    if (status == OX_OK)
        status = relax_in_rounds(&self, pace, gave_up);
    ox_ghost_exchange_close(&self.exchange);
    return status;
}

ox_status ox_relax_everywhere(ox_solver *solver) {
    solver->relaxation.rule.invalidates = false;
    return run_everywhere(solver, UINT64_MAX, &(bool){false});
}

ox_status ox_invalidate_everywhere(ox_solver *solver, uint64_t most_changed, bool *gave_up) {
    solver->relaxation.rule.invalidates = true;
    return run_everywhere(solver, most_changed, gave_up);
}
