// A wave that does not fit is tried again smaller, and one with room to spare is followed by a
// larger. Up to length 4, the counts are sums over the vertex two hops from an item. So only the
// items' own rows must fit: the second hops can come in portions, by where they lead.
#include "cycles/waves.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

enum { LONGEST_SPLIT = 4 };

static ox_subgraph_limits limits_of(const ox_waves *waves, uint64_t budget) {
    return ox_subgraph_limits_of(budget / 8 * OX_SUBGRAPH_EIGHTHS, waves->vertices,
                                 waves->census->graph->local.partition.ranks,
                                 waves->census->longest > LONGEST_SPLIT);
}

// The rows within h hops of an end hold the h + 1 edges of a path next to that end. A root's count
// of false squares also needs both of its own rows, which hop 0 gives.
static void begin(ox_waves *waves) {
    const ox_census *census = waves->census;
    const uint32_t path_edges = waves->are_roots ? census->longest : census->longest - 1;
    const uint32_t hops = OX_MAX(path_edges, 2U) - 2;
    const bool either_way = !waves->are_roots && census->longest == LONGEST_SPLIT;
    waves->request = (ox_subgraph_request){.reach = {(hops + 1) / 2, (hops + either_way) / 2},
                                           .shorter_only = either_way,
                                           .joined = census->longest > LONGEST_SPLIT,
                                           .ordered = waves->are_roots,
                                           .mutuals = waves->mutuals,
                                           .limits = limits_of(waves, census->memory_budget),
                                           .most_hashes = OX_ALL_HASHES};
    waves->size = OX_MAX(waves->request.limits.edges / 4, 1);
}

// The least budget of two digits or so that lets a subgraph have these edges, as an option's value.
static ox_shown budget_for(const ox_waves *waves, uint64_t edges) {
    uint64_t number = 1;
    int unit = 1;
    while (limits_of(waves, number << 10 * unit).edges < OX_MIN(edges, INT32_MAX)) {
        number += 1 + number / 32;
        if (number >= 10 << 10)
            number = (number >> 10) + 1, unit++;
    }
    ox_shown shown;
    snprintf(shown.text, sizeof shown.text, "%" PRIu64 "%c", number, " KMGTP"[unit]);
    return shown;
}

// Collective.
static ox_status refuse(const ox_waves *waves, uint64_t needed) {
    ox_graph *graph = waves->census->graph;
    uint64_t enough = graph->owned_edges;
    if (waves->request.joined) {
        OX_TRY(ox_comm_allreduce(graph->network->comm, &enough, 1, 0));
        enough = 2 * enough + 2;
    } else {
        OX_TRY(ox_subgraph_longest_row(graph, &enough));
        enough = 4 * enough + 4;
    }
    return OX_REFUSE("the cycles of one %s need a `memory-budget` of at least %s; %s is sure to do "
                     "for the graph as it is, and more is faster",
                     waves->are_roots ? "vertex" : "changed edge", budget_for(waves, needed).text,
                     budget_for(waves, enough).text);
}

// The edges that the limit had to allow for the last try. Own rows may take half of it, where the
// rest can come in portions.
static uint64_t edges_needed(const ox_waves *waves) {
    const ox_subgraph *subgraph = &waves->census->subgraph;
    return waves->request.joined ? subgraph->wanted_edges : 2 * subgraph->own_edges;
}

// Describes the subgraph as a wave, and moves on to the next portion or the next items.
static void accept(ox_waves *waves, ox_wave *wave) {
    const ox_subgraph *subgraph = &waves->census->subgraph;
    const ox_subgraph_arrays *made = &subgraph->arrays;
    ox_subgraph_request *request = &waves->request;
    const double each = (double)request->item_count / (double)OX_ALL_HASHES;
    const double from = (double)waves->done + each * (double)request->first_hash;
    *wave =
        (ox_wave){.scene = {.adjacency = {subgraph->adjacency[OX_OUT], subgraph->adjacency[OX_IN]},
                            .own = {subgraph->own[OX_OUT], subgraph->own[OX_IN]},
                            .names = made->id_map.names,
                            .order = request->ordered ? made->order : NULL,
                            .mutuals = made->mutuals,
                            .vertices = made->id_map.count,
                            .is_one_way = !request->joined && !request->shorter_only,
                            .items = made->items},
                  .count = request->item_count,
                  .is_later = request->first_hash > 0,
                  .from = from / (double)OX_MAX(waves->count, 1),
                  .to = (from + each * (double)subgraph->hashes) / (double)OX_MAX(waves->count, 1)};
    request->first_hash = (request->first_hash + subgraph->hashes) % OX_ALL_HASHES;
    request->most_hashes = OX_MIN(2 * request->most_hashes, OX_ALL_HASHES);
    if (request->first_hash > 0)
        return;
    waves->done += request->item_count;
    if (edges_needed(waves) < request->limits.edges / 2)
        waves->size = OX_MAX(OX_MIN(2 * waves->size, request->limits.edges / 4), 1);
}

// Plans a narrower portion or fewer items, or notes what a single one needs.
static void retreat(ox_waves *waves) {
    const ox_subgraph *subgraph = &waves->census->subgraph;
    ox_subgraph_request *request = &waves->request;
    const uint64_t needed = edges_needed(waves);
    if (subgraph->hashes > 1 && subgraph->hashes < OX_ALL_HASHES)
        request->most_hashes = subgraph->hashes / 2;
    else if (subgraph->hashes == 1) // several names have this hash, and each is in most rows
        waves->needed = subgraph->wanted_edges;
    else if (request->item_count > 1)
        waves->size =
            OX_MAX(request->item_count / (needed / OX_MAX(request->limits.edges, 1) + 1), 1);
    else
        waves->needed = needed;
}

ox_status ox_waves_next(ox_waves *waves, ox_wave *wave, bool *more) {
    ox_graph *graph = waves->census->graph;
    ox_subgraph *subgraph = &waves->census->subgraph;
    ox_subgraph_request *request = &waves->request;
    if (waves->size == 0)
        waves->frame = ox_scratch_frame(graph->device);
    ox_scratch_release(graph->device, waves->frame);
    // Counting can take hours, which must not pass for a transfer that hangs.
    OX_TRY(ox_device_wait(graph->device));
    enum { VERTICES, SUMS, UNFINISHED = SUMS, NEEDED, NEWS };
    uint64_t news[NEWS] = {graph->owned_vertices, waves->done < waves->count, waves->needed};
    ox_meter_set(&graph->device->meter->is_waiting, 1);
    OX_TRY(ox_comm_allreduce(graph->network->comm, news, SUMS, NEWS - SUMS));
    ox_meter_set(&graph->device->meter->is_waiting, 0);
    waves->vertices = news[VERTICES];
    if (waves->size == 0)
        begin(waves);
    if (news[NEEDED] > 0)
        return refuse(waves, news[NEEDED]);
    *wave = (ox_wave){0};
    *more = news[UNFINISHED] > 0;
    if (!*more)
        return OX_OK;

    request->items = waves->done < waves->count ? waves->items + waves->done : NULL;
    request->item_count = OX_MIN(waves->size, waves->count - waves->done);
    OX_TRY(ox_subgraph_fetch(graph, request, subgraph));
    if (subgraph->gave_up)
        retreat(waves);
    else
        accept(waves, wave);
    return OX_OK;
}
