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
// A rank answers in its local graph the queries whose cycles cannot leave it, which on a single
// rank are all. For the others it fetches k-hop subgraphs, and runs the same kernels there. The
// ranks' partial counts are all-reduced once.
#include "cycles/cycles.h"

#include "base/clock.h"
#include "cycles/passes.h"
#include "kernels/cycles/kernels.h"

enum { LOST, GAINED, PARTIALS };

enum {
    QUERY_BYTES = 40,        // of scratch for each query of a chunk, with the lists of its launches
    LEAST_QUERIES = 1 << 16, // in a single rank's chunk whatever the budget, to save launches
};

// Queries that are answered together.
typedef struct {
    ox_queries queries;
    uint64_t count;
    ox_partial_counts *partial; // on the device, to add to
    const uint8_t *ghost_hops;  // for roots on several ranks, as ox_cycles_ghost_bfs leaves them
    bool is_in_subgraph;
    double from, to; // their stretch of the whole count, for the meter
} chunk;

static bool is_alone(const ox_cycle_counter *self) {
    return self->graph->local.partition.ranks == 1;
}

static bool has_roots(const chunk *some) {
    return some->queries.view.order != NULL;
}

// Counting in one graph.

// Only the kernel for the longest cycles moves the meter, since it takes the most time. Any launch
// moves it until it ends, so one that might be long must end first.
static void aim_meter(const ox_cycle_counter *self, const chunk *some, bool is_longest) {
    ox_device *device = self->graph->device;
    if (is_longest && (self->longest > 4 || some->from > 0))
        ox_device_note(device, ox_device_wait(device));
    ox_meter_aim(device->meter, "counting cycles", some->from, is_longest ? some->to : some->from);
}

// Queues the kernels for a chunk whose view holds all its cycles: one up to length 4, and one
// beyond.
static void count_in_view(const ox_cycle_counter *self, const chunk *some) {
    ox_device *device = self->graph->device;
    const ox_queries *queries = &some->queries;
    const uint64_t table_bytes = OX_MAX(
        self->memory_budget / 8 * (is_alone(self) ? 8 - OX_QUERIES_EIGHTHS : OX_TABLES_EIGHTHS), 1);
    const uint64_t vertices = queries->view.vertices;
    const uint64_t shared_words = ox_device_sizes(device).words[OX_BLOCK];
    ox_items items = {.count = some->count, .tally = some->partial->tally};
    if (has_roots(some) && !some->is_in_subgraph)
        items.work_hints = queries->view.adjacency[OX_OUT].rows + queries->first;

    aim_meter(self, some, self->longest <= 4);
    if (!has_roots(some)) {
        ox_launch_cycles_through(device, queries, items);
    } else if (self->longest < 4) {
        ox_launch_cycles_triangles(device, queries, items);
    } else {
        items.workspace_bytes = vertices > shared_words ? table_bytes : 0;
        ox_launch_cycles_squares(device, queries, items);
    }
    if (self->longest <= 4)
        return;

    aim_meter(self, some, true);
    items.workspace_bytes = 2 * vertices >= shared_words ? table_bytes : 0;
    items.parts_repeat_work = true;
    if (has_roots(some) && self->longest == 5) {
        ox_launch_cycles_pentagons(device, queries, items);
    } else {
        const ox_cycles_dfs_work dfs = {.queries = *queries, .by_length = some->partial->dfs};
        items.work_hints = NULL; // its warps should meet the large balls one at a time
        items.tally = dfs.by_length + OX_DFS_TALLIES_FROM;
        ox_launch_cycles_dfs(device, &dfs, items);
    }
}

// Counts the dense blocks among a chunk's roots as bit matrices, and takes their roots out.
static void count_dense_blocks(const ox_cycle_counter *self, const chunk *some, ox_ends *roots) {
    ox_device *device = self->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_index first = some->queries.first;
    ox_cycles_find_dense_work find = {.local = self->graph->local,
                                      .first = first,
                                      .end = first + (ox_index)some->count,
                                      .largest = self->cost_model.costs.largest_dense_block,
                                      .roots = roots};
    find.ranges = OX_SCRATCH(device, ox_ends, some->count / 2);
    find.range_count = ox_scratch_zeroed(device, sizeof(uint32_t));
    aim_meter(self, some, false);
    OX_LAUNCH(device, cycles_find_dense, &find, .count = some->count,
              .tally = some->partial->for_cost_model);
    const ox_cycles_dense_work dense = {.local = self->graph->local,
                                        .longest = self->longest,
                                        .ranges = find.ranges,
                                        .first = first,
                                        .roots = roots};
    OX_LAUNCH(device, cycles_dense, &dense, .count = some->count / 2, .limit = find.range_count,
              .tally = some->partial->tally);
    ox_scratch_release(device, frame);
}

// Lists a chunk's roots, unless they are simply all its vertices.
static void list_roots(const ox_cycle_counter *self, chunk *some) {
    ox_device *device = self->graph->device;
    const bool seeks_dense_blocks = ox_cost_model_seeks_dense_blocks(&self->cost_model);
    if (!seeks_dense_blocks && is_alone(self))
        return;
    const ox_cycles_list_roots_work list = {.local = self->graph->local,
                                            .first = some->queries.first,
                                            .roots = OX_SCRATCH(device, ox_ends, some->count)};
    OX_LAUNCH(device, cycles_list_roots, &list, .count = some->count);
    some->queries.ends = list.roots;
    if (seeks_dense_blocks)
        count_dense_blocks(self, some, list.roots);
}

// Counting across ranks.

// Collective.
static ox_status count_in_subgraphs(ox_cycle_counter *self, const chunk *remote) {
    ox_passes passes = {.graph = self->graph,
                        .subgraph = &self->subgraph,
                        .longest = self->longest,
                        .memory_budget = self->memory_budget,
                        .ends = remote->queries.ends,
                        .count = remote->count,
                        .are_roots = has_roots(remote),
                        .mutuals = remote->queries.view.mutuals};
    for (;;) {
        ox_pass pass;
        bool more;
        OX_TRY(ox_passes_next(&passes, &pass, &more));
        if (!more)
            return OX_OK;
        chunk some = *remote;
        some.is_in_subgraph = true;
        some.queries.view = pass.view;
        some.queries.ends = pass.ends;
        some.queries.second_hops_only = pass.is_later_portion;
        some.count = pass.count;
        some.from = remote->from + pass.from * (remote->to - remote->from);
        some.to = remote->from + pass.to * (remote->to - remote->from);
        if (some.count > 0)
            count_in_view(self, &some);
    }
}

// Collective.
static ox_status count_across_ranks(ox_cycle_counter *self, const chunk *some) {
    enum { LOCAL = OX_SPLIT_LOCAL, REMOTE, KINDS }; // one read fetches both numbers
    ox_device *device = self->graph->device;
    uint64_t *tally = ox_scratch_tally(device), sizes[KINDS] = {0, 0};
    OX_TRY(ox_device_status(device));
    const ox_cycles_split_remote_work split = {.local = self->graph->local,
                                               .longest = self->longest,
                                               .ghost_hops = some->ghost_hops,
                                               .ends = (ox_ends *)some->queries.ends,
                                               .remote = OX_SCRATCH(device, ox_ends, some->count),
                                               .remote_count = (uint32_t *)&tally[REMOTE]};
    OX_LAUNCH(device, cycles_split_remote, &split, .count = some->count, .tally = tally);
    OX_TRY(ox_device_read(device, sizes, tally, sizeof sizes));
    chunk local = *some, remote = *some;
    local.to = remote.from = some->from + (some->to - some->from) * (double)sizes[LOCAL] /
                                              (double)OX_MAX(sizes[LOCAL] + sizes[REMOTE], 1);
    remote.queries.ends = split.remote;
    remote.count = sizes[REMOTE];
    if (sizes[LOCAL] > 0)
        count_in_view(self, &local);
    return count_in_subgraphs(self, &remote);
}

// So many queries in the local graph, which the caller has yet to describe.
static chunk all_queries(const ox_cycle_counter *self, uint64_t count, ox_partial_counts *partial) {
    const ox_local_graph *local = &self->graph->local;
    const ox_graph_view view = {.adjacency = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                                .own = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                                .names = local->id_map.names,
                                .vertices = local->id_map.count};
    return (chunk){
        .queries = {.view = view, .longest = self->longest}, .count = count, .partial = partial};
}

// Answers all the queries, as many at a time as the budget has lists for. It may overwrite their
// ends. Collective.
static ox_status count_in_chunks(ox_cycle_counter *self, const chunk *all) {
    ox_device *device = self->graph->device;
    const uint64_t allowed = self->memory_budget / 8 * OX_QUERIES_EIGHTHS / QUERY_BYTES;
    const uint64_t most =
        OX_MIN(OX_MAX(allowed, is_alone(self) ? LEAST_QUERIES : 1), OX_MOST_BALANCED_ITEMS);
    uint64_t chunks = (all->count + most - 1) / most;
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &chunks, 0, 1));
    for (uint64_t i = 0; i < chunks; i++) {
        const ox_frame frame = ox_scratch_frame(device);
        const uint64_t first = ox_share_start(all->count, i, chunks);
        chunk some = *all;
        some.count = ox_share_start(all->count, i + 1, chunks) - first;
        some.from = (double)i / (double)chunks;
        some.to = (double)(i + 1) / (double)chunks;
        some.queries.first = (ox_index)first;
        if (has_roots(all))
            list_roots(self, &some);
        else
            some.queries.ends += first;
        if (is_alone(self))
            count_in_view(self, &some);
        else
            OX_TRY(count_across_ranks(self, &some));
        ox_scratch_release(device, frame);
    }
    return OX_OK;
}

// Gives the host the sums of all ranks' partial counts, and leaves those zero. Collective.
static ox_status allreduce(const ox_cycle_counter *self, ox_partial_counts sums[PARTIALS]) {
    ox_device *device = self->graph->device;
    const size_t copies = !is_alone(self);
    ox_partial_counts read[2][PARTIALS]; // the sums, and this rank's own
    ox_device_copy(device, self->partial + PARTIALS, self->partial, copies * sizeof *read);
    OX_TRY(ox_network_allreduce(self->graph->network, (uint64_t *)self->partial,
                                PARTIALS * OX_PARTIAL_COUNTS_WORDS));
    OX_TRY(ox_device_read(device, read, self->partial, (1 + copies) * sizeof *read));
    memcpy(sums, read[0], sizeof *read);
    self->graph->work +=
        ox_partial_counts_work(&read[copies][LOST]) + ox_partial_counts_work(&read[copies][GAINED]);
    ox_device_fill(device, self->partial, 0, sizeof *read);
    return OX_OK;
}

// From scratch.

// Collective.
static ox_status count_from_roots(ox_cycle_counter *self) {
    ox_device *device = self->graph->device;
    const ox_local_graph *local = &self->graph->local;
    const ox_index vertices = local->id_map.count;
    const ox_frame frame = ox_scratch_frame(device);
    chunk roots = all_queries(self, vertices, &self->partial[GAINED]);

    const ox_cycles_order_work order = {
        .local = *local, .longest = self->longest, .order = OX_SCRATCH(device, uint64_t, vertices)};
    OX_LAUNCH(device, cycles_order, &order, .count = vertices);
    roots.queries.view.order = order.order;
    // A cycle through a ghost reaches each of its vertices in fewer hops than it has.
    if (!is_alone(self)) {
        ox_cycles_ghost_bfs_work bfs = {.local = *local,
                                        .ghost_hops = ox_scratch_zeroed(device, vertices)};
        for (; bfs.level + 1 < self->longest; bfs.level++)
            OX_LAUNCH(device, cycles_ghost_bfs, &bfs, .count = vertices);
        roots.ghost_hops = bfs.ghost_hops;
    }
    if (self->longest == 5) {
        const ox_cycles_count_mutuals_work count = {
            .adjacency = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
            .mutuals = OX_SCRATCH(device, uint32_t, vertices)};
        OX_LAUNCH(device, cycles_count_mutuals, &count, .count = vertices);
        roots.queries.view.mutuals = count.mutuals;
    }
    OX_TRY(count_in_chunks(self, &roots));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_cycles_recount(ox_cycle_counter *counter) {
    const double began = ox_now();
    ox_partial_counts sums[PARTIALS];
    memset(counter->counts, 0, sizeof counter->counts);
    OX_TRY(count_from_roots(counter));
    OX_TRY(allreduce(counter, sums));
    OX_TRY(ox_partial_counts_apply(counter->counts, counter->longest, &sums[LOST], &sums[GAINED]));
    return ox_cost_model_note_recount(&counter->cost_model, &sums[GAINED], counter->counts, began);
}

// Updates.

// A single rank knows when a batch has no edges to count through.
static bool surely_lacks(const ox_cycle_counter *self, const ox_batch *batch,
                         ox_operation operation) {
    return is_alone(self) && batch->tally[operation] == 0;
}

static bool changes_no_cycle(const ox_cycle_counter *self, const ox_batch *batch) {
    return surely_lacks(self, batch, OX_DELETE) && surely_lacks(self, batch, OX_INSERT);
}

// Marks the batch's edges of one operation, which the graph must hold, and lists them as queries in
// scratch. With `estimate`, on the device, it also estimates the whole update there.
static ox_cycles_mark_work mark(const ox_cycle_counter *self, const ox_batch *batch,
                                ox_operation operation, uint64_t *estimate) {
    ox_device *device = self->graph->device;
    const uint32_t out = batch->net_counts[OX_OUT], all = out + batch->net_counts[OX_IN];
    ox_cycles_mark_work work = {.local = self->graph->local,
                                .net_updates = batch->net_updates[OX_OUT],
                                .out_net_updates = out,
                                .operation = operation};
    if (estimate != NULL)
        work.costs = self->cost_model.costs;
    work.ends = OX_SCRATCH(device, ox_ends, out);
    work.marked = OX_SCRATCH(device, ox_offset, all);
    OX_LAUNCH(device, cycles_mark, &work, .count = all, .tally = estimate);
    return work;
}

// Counts the cycles through the marked edges, unless a recount is preferred, and takes the marks
// away. Collective.
static ox_status count_through(ox_cycle_counter *self, const ox_batch *batch,
                               const ox_cycles_mark_work *marks, ox_partial_counts *partial) {
    const ox_cost_model *model = &self->cost_model;
    if (!model->prefers_recount && !surely_lacks(self, batch, (ox_operation)marks->operation)) {
        chunk edges = all_queries(self, marks->out_net_updates, partial);
        edges.queries.ends = marks->ends;
        edges.queries.estimate = model->unread_estimate;
        edges.queries.limit = model->limit;
        OX_TRY(count_in_chunks(self, &edges));
    }
    const ox_cycles_unmark_work unmark = {
        .adjacency = {marks->local.adjacency[OX_OUT], marks->local.adjacency[OX_IN]},
        .net_updates = marks->net_updates,
        .out_net_updates = marks->out_net_updates,
        .marked = marks->marked};
    OX_LAUNCH(self->graph->device, cycles_unmark, &unmark,
              .count = batch->net_counts[OX_OUT] + batch->net_counts[OX_IN]);
    return OX_OK;
}

ox_status ox_cycles_begin_update(ox_cycle_counter *counter, const ox_batch *batch) {
    if (changes_no_cycle(counter, batch))
        return OX_OK;
    ox_device *device = counter->graph->device;
    const double began = ox_now();
    const ox_frame frame = ox_scratch_frame(device);
    uint64_t *estimate = counter->may_recount ? counter->partial[LOST].for_cost_model : NULL;
    const ox_cycles_mark_work deleted = mark(counter, batch, OX_DELETE, estimate);
    if (counter->may_recount)
        OX_TRY(ox_cost_model_choose(&counter->cost_model, estimate));
    OX_TRY(count_through(counter, batch, &deleted, &counter->partial[LOST]));
    ox_scratch_release(device, frame);
    OX_TRY(ox_device_wait(device));
    counter->seconds_before = ox_now() - began;
    return OX_OK;
}

// Leaves the counts alone if it turns out that the device has declined the update. Collective.
static ox_status finish_update(ox_cycle_counter *self, const ox_batch *batch) {
    const double began = ox_now() - self->seconds_before;
    if (!surely_lacks(self, batch, OX_INSERT)) {
        const ox_frame frame = ox_scratch_frame(self->graph->device);
        const ox_cycles_mark_work inserted = mark(self, batch, OX_INSERT, NULL);
        OX_TRY(count_through(self, batch, &inserted, &self->partial[GAINED]));
        ox_scratch_release(self->graph->device, frame);
    }
    ox_partial_counts sums[PARTIALS];
    OX_TRY(allreduce(self, sums));
    if (self->may_recount)
        OX_TRY(ox_cost_model_note_update(&self->cost_model, &sums[LOST], began));
    if (self->cost_model.prefers_recount)
        return OX_OK;
    return ox_partial_counts_apply(self->counts, self->longest, &sums[LOST], &sums[GAINED]);
}

ox_status ox_cycles_end_update(ox_cycle_counter *counter, const ox_batch *batch, bool *recounted) {
    if (changes_no_cycle(counter, batch))
        return OX_OK;
    if (!counter->cost_model.prefers_recount)
        OX_TRY(finish_update(counter, batch));
    *recounted = counter->cost_model.prefers_recount;
    return *recounted ? ox_cycles_recount(counter) : OX_OK;
}

ox_status ox_cycles_open(ox_cycle_counter *counter) {
    ox_device *device = counter->graph->device;
    counter->cost_model = ox_cost_model_new(counter->graph, counter->longest);
    counter->partial = ox_device_grow(device, NULL, sizeof(ox_partial_counts) * 2 * PARTIALS, 0);
    return ox_device_status(device);
}

void ox_cycles_close(ox_cycle_counter *counter) {
    ox_subgraph_free(counter->graph->device, &counter->subgraph);
    ox_device_free(counter->graph->device, counter->partial);
}
