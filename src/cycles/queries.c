// In a graph that is whole, the kernels simply run on the queries, or on this rank's share of them
// if it is a replica. In a partitioned one, a rank answers in its local graph the queries whose
// cycles cannot leave it. For the others it fetches k-hop subgraphs, and runs the same kernels
// there.
#include "cycles/queries.h"

#include "cycles/passes.h"
#include "graph/replica/overlay.h"
#include "graph/replica/shares.h"
#include "kernels/cycles/kernels.h"

enum {
    QUERY_BYTES = 40,        // of scratch for each query of a chunk, with the lists of its launches
    LEAST_QUERIES = 1 << 16, // in a single rank's chunk whatever the budget, to save launches
};

// Queries that are answered together.
typedef struct {
    ox_queries queries;
    uint64_t count;
    ox_partial_counts *partial;          // on the device, to add to
    const ox_cycles_sample_work *search; // instead, for a list
    const uint8_t *ghost_hops; // for roots on several ranks, as ox_cycles_ghost_bfs leaves them
    bool are_vertices;         // query i is the root of index `first` + i, or is left out
    double from, to;           // their stretch of the whole count, for the meter
} chunk;

static bool is_alone(const ox_cycle_counter *self) {
    return self->counted->local.partition.ranks == 1;
}

static bool has_roots(const chunk *some) {
    return some->queries.view.order != NULL;
}

// Whether its kernels follow rows both ways from any vertex, so that a subgraph must be joined.
static bool needs_joined_rows(const ox_cycle_counter *self, const chunk *some) {
    return self->longest > 4 || self->has_members || some->search != NULL;
}

// Counting in one graph.

// Only the kernel for the longest cycles moves the meter, since it takes the most time. Any launch
// moves it until it ends, so one that might be long must end first.
static void aim_meter(const ox_cycle_counter *self, const chunk *some, bool is_longest) {
    ox_device *device = self->counted->device;
    if (is_longest && (self->longest > 4 || some->from > 0))
        ox_device_note(device, ox_device_wait(device));
    ox_meter_aim(device->meter, "counting cycles", some->from, is_longest ? some->to : some->from);
}

static uint64_t workspace_bytes(const ox_cycle_counter *self) {
    return OX_MAX(
        self->memory_budget / 8 * (is_alone(self) ? 8 - OX_QUERIES_EIGHTHS : OX_TABLES_EIGHTHS), 1);
}

// For a kernel that may ask for two words for each vertex.
static ox_items items_with_tables(const ox_cycle_counter *self, const chunk *some) {
    const bool may_spill = 2 * (uint64_t)some->queries.view.vertices >=
                           ox_device_sizes(self->counted->device).words[OX_BLOCK];
    return (ox_items){.count = some->count,
                      .workspace_bytes = may_spill ? workspace_bytes(self) : 0};
}

// On several ranks, the view's vertices are other ranks' too, so their members are summed by name.
static void count_members_in_view(ox_cycle_counter *self, const chunk *some) {
    ox_device *device = self->counted->device;
    const ox_graph_view *view = &some->queries.view;
    const bool is_own = self->graph->local.partition.ranks == 1;
    const ox_frame frame = ox_scratch_frame(device);
    ox_cycles_members_work work = {some->queries, self->members};
    if (!is_own)
        work.members = ox_member_sums_begin_view(device, &self->found, view->vertices);
    work.members.subtracts = self->members.subtracts;
    ox_items items = items_with_tables(self, some);
    items.tally = some->partial->tally;
    aim_meter(self, some, self->longest <= 4);
    (has_roots(some) ? ox_launch_cycles_root_members : ox_launch_cycles_edge_members)(device, &work,
                                                                                      items);
    if (self->longest > 4) {
        const ox_cycles_long_members_work longer = {{some->queries, some->partial->dfs},
                                                    work.members};
        items.tally = some->partial->dfs + OX_DFS_TALLIES_FROM;
        items.parts_repeat_work = true;
        aim_meter(self, some, true);
        ox_launch_cycles_long_members(device, &longer, items);
    }
    if (!is_own)
        ox_device_note(device, ox_member_sums_end_view(device, &self->found, view->names));
    ox_scratch_release(device, frame);
}

static void sample_in_view(const ox_cycle_counter *self, const chunk *some) {
    ox_cycles_sample_work search = *some->search;
    ox_items items = items_with_tables(self, some);
    search.queries = some->queries;
    items.parts_repeat_work = true;
    ox_meter_aim(self->counted->device->meter, "listing cycles", some->from, some->to);
    ox_launch_cycles_sample(self->counted->device, &search, items);
}

// One kernel counts up to length 4, and one beyond.
static void count_cycles_in_view(const ox_cycle_counter *self, const chunk *some) {
    ox_device *device = self->counted->device;
    const ox_queries *queries = &some->queries;
    ox_items items = {.count = some->count, .tally = some->partial->tally};
    if (some->are_vertices)
        items.work_hints = queries->view.adjacency[OX_OUT].rows + queries->first;

    aim_meter(self, some, self->longest <= 4);
    if (!has_roots(some)) {
        ox_launch_cycles_through(device, queries, items);
    } else if (self->longest < 4) {
        ox_launch_cycles_triangles(device, queries, items);
    } else {
        items.workspace_bytes = queries->view.vertices > ox_device_sizes(device).words[OX_BLOCK]
                                    ? workspace_bytes(self)
                                    : 0;
        ox_launch_cycles_squares(device, queries, items);
    }
    if (self->longest <= 4)
        return;

    aim_meter(self, some, true);
    items.workspace_bytes = items_with_tables(self, some).workspace_bytes;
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

// Queues the kernels for a chunk whose view holds all its cycles.
static void count_in_view(ox_cycle_counter *self, const chunk *some) {
    if (some->search != NULL)
        sample_in_view(self, some);
    else if (self->has_members)
        count_members_in_view(self, some);
    else
        count_cycles_in_view(self, some);
}

// Counts the dense blocks among a chunk's roots as bit matrices, and takes their roots out.
static void count_dense_blocks(const ox_cycle_counter *self, const chunk *some, ox_ends *roots) {
    ox_device *device = self->counted->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_index first = some->queries.first;
    ox_cycles_find_dense_work find = {.local = self->counted->local,
                                      .first = first,
                                      .end = first + (ox_index)some->count,
                                      .largest = self->cost_model.costs.largest_dense_block,
                                      .roots = roots};
    find.ranges = OX_SCRATCH(device, ox_ends, some->count / 2);
    find.range_count = ox_scratch_zeroed(device, sizeof(uint32_t));
    aim_meter(self, some, false);
    OX_LAUNCH(device, cycles_find_dense, &find, .count = some->count,
              .tally = some->partial->for_cost_model);
    const ox_cycles_dense_work dense = {.local = self->counted->local,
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
    ox_device *device = self->counted->device;
    const bool seeks_dense_blocks =
        !self->has_members && ox_cost_model_seeks_dense_blocks(&self->cost_model);
    if (!seeks_dense_blocks && is_alone(self))
        return;
    const ox_cycles_list_roots_work list = {.local = self->counted->local,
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
    ox_passes passes = {.graph = self->counted,
                        .replica = self->replica,
                        .subgraph = &self->subgraph,
                        .longest = self->longest,
                        .memory_budget = self->memory_budget,
                        .ends = remote->queries.ends,
                        .count = remote->count,
                        .are_roots = has_roots(remote),
                        .is_joined = needs_joined_rows(self, remote),
                        .mutuals = remote->queries.view.mutuals};
    for (;;) {
        ox_pass pass;
        bool more;
        OX_TRY(ox_passes_next(&passes, &pass, &more));
        if (!more)
            return OX_OK;
        chunk some = *remote;
        some.are_vertices = false;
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

// Takes the first so many of a chunk's queries out of it.
static chunk take_from(chunk *rest, uint64_t count) {
    chunk some = *rest;
    some.count = OX_MIN(count, rest->count);
    some.to =
        rest->from + (rest->to - rest->from) * (double)some.count / (double)OX_MAX(rest->count, 1);
    rest->from = some.to;
    rest->count -= some.count;
    rest->queries.ends += some.count;
    return some;
}

// Replaces a chunk's queries by those that a rank of `among` takes, with the heaviest first. A
// root's work rises with its degree, and a changed edge's is estimated from a sample of its two-hop
// paths.
static void take_share(const ox_graph *among, chunk *all, bool reversed) {
    ox_device *device = among->device;
    ox_cycles_weigh_work weigh = {.queries = all->queries,
                                  .work = OX_SCRATCH(device, uint64_t, all->count)};
    if (all->queries.ends == NULL)
        all->queries.ends = weigh.roots = OX_SCRATCH(device, ox_ends, all->count);
    OX_LAUNCH(device, cycles_weigh, &weigh, .count = all->count);
    const ox_records share = ox_take_share(
        among, (ox_records){(uint64_t *)all->queries.ends, all->count, 1}, weigh.work, reversed);
    all->queries.ends = (const ox_ends *)share.data;
    all->count = share.count;
    all->are_vertices = false;
}

static void count_in_overlay(ox_cycle_counter *self, const ox_overlay *overlay, chunk some) {
    const ox_overlay_arrays *rows = &overlay->arrays;
    some.queries.ends = overlay->items;
    some.queries.view =
        (ox_graph_view){.adjacency = {rows->adjacency[OX_OUT], rows->adjacency[OX_IN]},
                        .own = {rows->adjacency[OX_OUT], rows->adjacency[OX_IN]},
                        .names = rows->vertices.names,
                        .order = rows->order,
                        .vertices = rows->vertices.count,
                        .is_one_way = has_roots(&some)};
    count_in_view(self, &some);
}

// Up to length 4, a query's cycles lie within two hops of its ends. All ranks try the same number
// of queries at a time, and fewer if the rows do not fit. If even one is too many, those stay in
// `remote`. Collective.
static ox_status count_over_hubs(ox_cycle_counter *self, chunk *remote, uint64_t bytes) {
    ox_device *device = self->graph->device;
    const bool are_roots = has_roots(remote), has_squares = self->longest == 4;
    ox_overlay_want_work how = {
        .follows = {has_squares || (are_roots && self->longest == 3), has_squares},
        .shorter_only = !are_roots};
    chunk rest = *remote;
    take_share(&self->replica->copy, &rest, false);
    remote->count = 0;
    ox_overlay overlay;
    OX_TRY(ox_overlay_open(&overlay, self->replica, bytes, are_roots));
    for (uint64_t size = UINT64_MAX;;) {
        const ox_frame frame = ox_scratch_frame(device);
        uint64_t most = rest.count;
        OX_TRY(ox_device_wait(device)); // counting must not pass for a transfer that hangs
        OX_TRY(ox_comm_allreduce(self->graph->network->comm, &most, 0, 1));
        remote->from = rest.from;
        if (most == 0)
            return OX_OK;
        size = OX_MIN(size, most);
        how.local_items = rest.queries.ends;
        OX_TRY(ox_overlay_fetch(&overlay, how, OX_MIN(size, rest.count)));
        if (!overlay.gave_up) {
            count_in_overlay(self, &overlay, take_from(&rest, size));
        } else if (size == 1 && rest.count > 0) {
            if (remote->count == 0) // such queries take far longer than the others
                rest.to = (rest.from + rest.to) / 2;
            ox_device_copy(device, (ox_ends *)remote->queries.ends + remote->count++,
                           rest.queries.ends++, sizeof(ox_ends));
            rest.count--;
        }
        size = overlay.gave_up ? (size + 1) / 2 : size + (size + 3) / 4;
        ox_scratch_release(device, frame);
    }
}

// Collective.
static ox_status count_across_ranks(ox_cycle_counter *self, const chunk *some) {
    enum { LOCAL = OX_SPLIT_LOCAL, REMOTE, KINDS }; // one read fetches both numbers
    ox_device *device = self->counted->device;
    uint64_t *tally = ox_scratch_tally(device), sizes[KINDS] = {0, 0};
    OX_TRY(ox_device_status(device));
    const ox_cycles_split_remote_work split = {.local = self->counted->local,
                                               .longest = self->longest,
                                               .ghost_hops = some->ghost_hops,
                                               .ends = (ox_ends *)some->queries.ends,
                                               .remote = OX_SCRATCH(device, ox_ends, some->count),
                                               .remote_count = (uint32_t *)&tally[REMOTE]};
    OX_LAUNCH(device, cycles_split_remote, &split, .count = some->count, .tally = tally);
    OX_TRY(ox_device_read(device, sizes, tally, sizeof sizes));
    self->local_queries += some->search == NULL ? sizes[LOCAL] : 0;
    self->remote_queries += some->search == NULL ? sizes[REMOTE] : 0;
    chunk local = *some, remote = *some;
    local.to = remote.from = some->from + (some->to - some->from) * (double)sizes[LOCAL] /
                                              (double)OX_MAX(sizes[LOCAL] + sizes[REMOTE], 1);
    remote.queries.ends = split.remote;
    remote.count = sizes[REMOTE];
    if (sizes[LOCAL] > 0)
        count_in_view(self, &local);
    const uint64_t bytes = self->memory_budget / 8 * OX_SUBGRAPH_EIGHTHS;
    const ox_frame frame = ox_scratch_frame(device);
    if (!needs_joined_rows(self, some) && ox_overlay_fits(self->replica, bytes))
        OX_TRY(count_over_hubs(self, &remote, bytes));
    ox_scratch_release(device, frame);
    return count_in_subgraphs(self, &remote);
}

// Answers as many at a time as the budget has lists for. Collective.
static ox_status count_in_chunks(ox_cycle_counter *self, const chunk *all) {
    ox_device *device = self->counted->device;
    const uint64_t allowed = self->memory_budget / 8 * OX_QUERIES_EIGHTHS / QUERY_BYTES;
    const uint64_t most =
        OX_MIN(OX_MAX(allowed, is_alone(self) ? LEAST_QUERIES : 1), OX_MOST_BALANCED_ITEMS);
    uint64_t chunks = (all->count + most - 1) / most;
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_comm_allreduce(self->counted->network->comm, &chunks, 0, 1));
    for (uint64_t i = 0; i < chunks; i++) {
        const ox_frame frame = ox_scratch_frame(device);
        const uint64_t first = ox_share_start(all->count, i, chunks);
        chunk some = *all;
        some.count = ox_share_start(all->count, i + 1, chunks) - first;
        some.from = (double)i / (double)chunks;
        some.to = (double)(i + 1) / (double)chunks;
        some.queries.first = (ox_index)first;
        if (all->are_vertices)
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

// The whole interface.

ox_queries ox_queries_in(const ox_graph *graph, uint32_t longest) {
    const ox_local_graph *local = &graph->local;
    const ox_graph_view view = {.adjacency = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                                .own = {local->adjacency[OX_OUT], local->adjacency[OX_IN]},
                                .names = local->id_map.names,
                                .vertices = local->id_map.count};
    return (ox_queries){.view = view, .longest = longest};
}

// A cycle through a ghost reaches each of its vertices in fewer hops than it has.
static const uint8_t *find_ghost_hops(const ox_cycle_counter *self) {
    const ox_local_graph *local = &self->counted->local;
    ox_device *device = self->counted->device;
    ox_cycles_ghost_bfs_work bfs = {.local = *local,
                                    .ghost_hops = ox_scratch_zeroed(device, local->id_map.count)};
    for (; bfs.level + 1 < self->longest; bfs.level++)
        OX_LAUNCH(device, cycles_ghost_bfs, &bfs, .count = local->id_map.count);
    return bfs.ghost_hops;
}

ox_status ox_answer_queries(ox_cycle_counter *counter, ox_queries queries, uint64_t count,
                            ox_partial_counts *partial) {
    chunk all = {.queries = queries,
                 .count = count,
                 .partial = partial,
                 .are_vertices = queries.view.order != NULL};
    if (counter->counted != counter->graph) // the halves of an update go in opposite orders
        take_share(counter->graph, &all, partial == counter->partial);
    else if (all.are_vertices && !is_alone(counter))
        all.ghost_hops = find_ghost_hops(counter);
    return count_in_chunks(counter, &all);
}

ox_status ox_sample_queries(ox_cycle_counter *counter, ox_queries queries, uint64_t count,
                            const ox_cycles_sample_work *search) {
    chunk all = {.queries = queries, .count = count, .search = search};
    if (counter->counted != counter->graph)
        take_share(counter->graph, &all, false);
    return count_in_chunks(counter, &all);
}
