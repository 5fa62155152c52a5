// Counts directed simple cycles by length. Weights play no part.
//
// Every cycle belongs to one *query*: from scratch to its highest vertex by degree, its root, and
// in an update to its lowest-named changed edge. Triangles and the 4-cycles through an edge come
// from intersecting rows, a root's 4-cycles and 5-cycles from joining its wedges (Chiba and
// Nishizeki, 1985), and longer cycles from a bounded depth-first search.
//
// An update takes away the cycles through the deleted edges, counted on the old graph, and adds
// those through the inserted edges, counted on the new one.
//
// The ranks share the queries out (src/cycles/queries.c), and all-reduce their partial counts once.
#include "cycles/cycles.h"

#include "base/clock.h"
#include "cycles/marks.h"
#include "cycles/queries.h"
#include "kernels/cycles/kernels.h"

enum { LOST, GAINED, PARTIALS };

// The partial counts on the host.
typedef struct {
    ox_partial_counts sums[PARTIALS], own[PARTIALS]; // of all ranks, and of this one
} reduced;

// Ends a count that began at that time of ox_now, and leaves the partial counts zero. Collective.
static ox_status allreduce(ox_cycle_counter *self, double began, reduced *counts,
                           ox_count_report *report) {
    enum { VERTICES, EDGES, LOCAL_QUERIES, REMOTE_QUERIES };
    ox_graph *graph = self->graph;
    ox_device *device = graph->device;
    const bool is_alone = graph->local.partition.ranks == 1;
    if (!is_alone) { // counting can take hours, which must not pass for a transfer that hangs
        ox_device_copy(device, self->partial + PARTIALS, self->partial, sizeof counts->own);
        OX_TRY(ox_device_wait(device));
        ox_meter_set(&device->meter->is_waiting, 1);
    }
    ox_piggyback totals = {
        {graph->owned_vertices, graph->owned_edges, self->local_queries, self->remote_queries},
        {ox_bits_of(ox_now() - began)}};
    OX_TRY(ox_network_allreduce_with(graph->network, (uint64_t *)self->partial,
                                     PARTIALS * OX_PARTIAL_COUNTS_WORDS, &totals));
    OX_TRY(ox_device_read(device, counts, self->partial,
                          is_alone ? sizeof counts->sums : sizeof *counts));
    if (is_alone)
        memcpy(counts->own, counts->sums, sizeof counts->own);
    ox_device_fill(device, self->partial, 0, sizeof counts->sums);
    graph->work +=
        ox_partial_counts_work(&counts->own[LOST]) + ox_partial_counts_work(&counts->own[GAINED]);
    self->local_queries = self->remote_queries = 0;
    *report =
        (ox_count_report){.vertices = totals.sums[VERTICES],
                          .edges = totals.sums[EDGES],
                          .local_queries = totals.sums[LOCAL_QUERIES],
                          .remote_queries = totals.sums[REMOTE_QUERIES],
                          .seconds = is_alone ? ox_now() - began : ox_double_of(totals.maxima[0])};
    return OX_OK;
}

// Members.

// Gives each new vertex none.
static void fit_members(ox_cycle_counter *self) {
    if (self->has_members)
        self->members.counts =
            ox_device_grow(self->graph->device, self->members.counts,
                           ox_members_bytes(self->members, self->graph->capacity + 1), 0);
}

ox_status ox_cycles_add_members(ox_cycle_counter *counter, ox_records records) {
    ox_graph *graph = counter->graph;
    ox_delivery delivery;
    OX_TRY(ox_graph_route(graph, records, 1, &delivery));
    const ox_members_move_work work = {counter->members, graph->local.id_map, delivery.records};
    OX_LAUNCH(graph->device, members_absorb, &work, .count = delivery.records.count);
    return OX_OK;
}

// Ends a count. Collective.
static ox_status send_members(ox_cycle_counter *self) {
    ox_device *device = self->graph->device;
    if (!self->has_members || self->graph->local.partition.ranks == 1)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    ox_records records;
    OX_TRY(ox_member_sums_take(device, &self->found, &records));
    OX_TRY(ox_cycles_add_members(self, records));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// From scratch.

// Collective.
static ox_status count_from_roots(ox_cycle_counter *self) {
    ox_device *device = self->counted->device;
    const ox_local_graph *local = &self->counted->local;
    const ox_index vertices = local->id_map.count;
    const ox_frame frame = ox_scratch_frame(device);
    ox_queries roots = ox_queries_in(self->counted, self->longest);
    const ox_cycles_order_work order = {
        .local = *local, .longest = self->longest, .order = OX_SCRATCH(device, uint64_t, vertices)};
    OX_LAUNCH(device, cycles_order, &order, .count = vertices);
    roots.view.order = order.order;
    if (self->longest == 5 && !self->has_members) {
        const ox_cycles_count_mutuals_work count = {
            .adjacency = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
            .mutuals = OX_SCRATCH(device, uint32_t, vertices)};
        OX_LAUNCH(device, cycles_count_mutuals, &count, .count = vertices);
        roots.view.mutuals = count.mutuals;
    }
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_answer_queries(self, roots, vertices, &self->partial[GAINED]));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// The cost model takes its time from `began`. Collective.
static ox_status recount(ox_cycle_counter *counter, double began) {
    ox_graph *whole = ox_replica_whole(counter->replica);
    counter->counted =
        whole != NULL && counter->cost_model.has_much_remote ? whole : counter->graph;
    reduced partial;
    ox_count_report report;
    memset(counter->counts, 0, sizeof counter->counts);
    fit_members(counter);
    if (counter->has_members)
        ox_device_fill(counter->graph->device, counter->members.counts, 0,
                       ox_members_bytes(counter->members, counter->graph->local.id_map.count));
    OX_TRY(count_from_roots(counter));
    OX_TRY(allreduce(counter, began, &partial, &report));
    OX_TRY(send_members(counter));
    ox_cost_model_note_queries(&counter->cost_model, &report);
    OX_TRY(ox_partial_counts_apply(counter->counts, counter->longest, &partial.sums[LOST],
                                   &partial.sums[GAINED]));
    ox_cost_model_note_recount(&counter->cost_model, &partial.sums[GAINED], counter->counts,
                               &report);
    return OX_OK;
}

ox_status ox_cycles_recount(ox_cycle_counter *counter) {
    return recount(counter, ox_now());
}

// Updates.

// Counts the cycles through the batch's edges of one operation, unless the cost model prefers a
// recount. With `estimate`, as for ox_mark_changes, that chooses first. Collective.
static ox_status count_through(ox_cycle_counter *self, const ox_batch *batch,
                               ox_operation operation, uint64_t *estimate) {
    ox_device *device = self->graph->device;
    ox_cost_model *model = &self->cost_model;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_marks marks = ox_mark_changes(self, batch, operation, estimate);
    if (estimate != NULL)
        OX_TRY(ox_cost_model_choose(model, self->counted, estimate));
    if (!model->prefers_recount && ox_may_have(self, batch, operation)) {
        ox_queries edges = ox_queries_in(self->counted, self->longest);
        edges.ends = marks.in_counted.ends;
        edges.estimate = model->unread_estimate;
        edges.limit = model->limit;
        self->members.subtracts = operation == OX_DELETE;
        OX_TRY(ox_answer_queries(self, edges, marks.in_counted.out_net_updates,
                                 &self->partial[operation == OX_DELETE ? LOST : GAINED]));
    }
    self->members.subtracts = false;
    ox_unmark_changes(self, marks);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_cycles_begin_update(ox_cycle_counter *counter, const ox_batch *batch) {
    const double began = ox_now();
    ox_graph *whole = ox_replica_whole(counter->replica);
    counter->counted = whole != NULL ? whole : counter->graph;
    fit_members(counter);
    if (!ox_may_have(counter, batch, OX_DELETE) && !ox_may_have(counter, batch, OX_INSERT))
        return OX_OK;
    OX_TRY(count_through(counter, batch, OX_DELETE,
                         counter->may_recount ? counter->partial[LOST].for_cost_model : NULL));
    OX_TRY(ox_device_wait(counter->graph->device));
    counter->seconds_before = ox_now() - began;
    return OX_OK;
}

// Leaves the counts alone if the kernels have found the estimate over the cost model's limit.
// Collective.
static ox_status finish_update(ox_cycle_counter *self, const ox_batch *batch) {
    const double began = ox_now() - self->seconds_before;
    reduced partial;
    ox_count_report report;
    if (ox_may_have(self, batch, OX_INSERT))
        OX_TRY(count_through(self, batch, OX_INSERT, NULL));
    OX_TRY(allreduce(self, began, &partial, &report));
    OX_TRY(send_members(self));
    ox_cost_model_note_queries(&self->cost_model, &report);
    if (self->may_recount)
        ox_cost_model_note_update(&self->cost_model, &partial.own[LOST], report.seconds);
    if (self->cost_model.prefers_recount)
        return OX_OK;
    return ox_partial_counts_apply(self->counts, self->longest, &partial.sums[LOST],
                                   &partial.sums[GAINED]);
}

// An update's time includes choosing, and waiting for the batch's net updates. A recount pays for
// those too, or it would seem the cheaper where it is not, and no update would be timed again.
ox_status ox_cycles_end_update(ox_cycle_counter *counter, const ox_batch *batch, bool *recounted) {
    if (!ox_may_have(counter, batch, OX_DELETE) && !ox_may_have(counter, batch, OX_INSERT))
        return OX_OK;
    if (!counter->cost_model.prefers_recount)
        OX_TRY(finish_update(counter, batch));
    *recounted = counter->cost_model.prefers_recount;
    return *recounted ? recount(counter, ox_now() - counter->seconds_before) : OX_OK;
}

ox_status ox_cycles_open(ox_cycle_counter *counter) {
    ox_device *device = counter->graph->device;
    OX_TRY(ox_cost_model_open(&counter->cost_model, counter->graph, counter->longest));
    counter->members.lengths = counter->found.members.lengths = counter->longest - 1;
    fit_members(counter);
    counter->partial = ox_device_grow(device, NULL, sizeof(ox_partial_counts) * 2 * PARTIALS, 0);
    return ox_device_status(device);
}

void ox_cycles_close(ox_cycle_counter *counter) {
    ox_subgraph_free(counter->graph->device, &counter->subgraph);
    ox_member_sums_free(counter->graph->device, &counter->found);
    ox_device_free(counter->graph->device, counter->members.counts);
    ox_device_free(counter->graph->device, counter->partial);
}
