// Each hop asks about the vertices met so far, to learn whether their rows fit, and then for the
// rows. At the end the fetched edges are sorted into rows of both sides.
#include "graph/patch.h"

#include "graph/directory.h"
#include "kernels/steps.h"
#include "mpi/route.h"

void ox_patch_free(ox_device *device, ox_patch *patch) {
    ox_directory_free(device, &patch->work.directory);
    ox_device_free(device, patch->work.vertices);
    ox_device_free(device, patch->work.order);
    ox_device_free(device, patch->work.edges);
    *patch = (ox_patch){0};
}

static ox_records new_records(ox_device *device, uint64_t count, uint32_t words) {
    return (ox_records){OX_SCRATCH(device, uint64_t, count * words), count, words};
}

// Enters work->names in the patch's directory.
static ox_status meet_vertices(ox_device *device, ox_patch_work *work, uint64_t count) {
    const ox_index known = work->directory.count;
    OX_TRY(ox_directory_add(device, &work->directory, work->names, count));
    const size_t room = ox_room_for(work->directory.count);
    work->vertices =
        ox_device_grow(device, work->vertices, room * sizeof *work->vertices, OX_UNFILLED);
    work->order = ox_device_grow(device, work->order, room * sizeof *work->order, OX_UNFILLED);
    OX_TRY(ox_device_status(device));
    ox_device_fill(device, work->vertices + known, 0,
                   (work->directory.count - known) * sizeof *work->vertices);
    return OX_OK;
}

// Replaces work->questions by those for this rank. Collective.
static ox_status ask(ox_graph *graph, ox_patch_work *work, bool *anyone_asks) {
    ox_delivery delivery;
    OX_TRY(ox_route(graph->network, &graph->slice.partition, work->questions, 1, &delivery));
    work->questions = delivery.records;
    *anyone_asks = delivery.everywhere > 0;
    return OX_OK;
}

// Replaces work->answers, grouped as the network's send_counts say, by those for this rank.
static ox_status answer(ox_graph *graph, ox_patch_work *work) {
    ox_delivery delivery;
    OX_TRY(ox_exchange(graph->network, work->answers, false, &delivery));
    work->answers = delivery.records;
    return OX_OK;
}

static ox_status describe_new_vertices(ox_graph *graph, ox_patch *patch) {
    ox_device *device = graph->device;
    ox_network *network = graph->network;
    ox_patch_work *work = &patch->work;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_index count = patch->gave_up ? 0 : work->directory.count - work->first;
    work->questions = new_records(device, count, OX_QUESTION_WORDS);
    OX_LAUNCH(device, patch_ask_vertex, work, .count = count);
    work->first = work->directory.count;
    bool anyone_asks;
    OX_TRY(ask(graph, work, &anyone_asks));
    if (anyone_asks) {
        work->answers = new_records(device, work->questions.count, OX_VERTEX_ANSWER_WORDS);
        OX_LAUNCH(device, patch_tell_vertex, work, .count = work->questions.count);
        memcpy(network->send_counts, network->receive_counts,
               graph->slice.partition.ranks * sizeof(uint64_t));
        OX_TRY(answer(graph, work));
        OX_LAUNCH(device, patch_learn_vertex, work, .count = count);
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Writes the questions about this hop's rows, or none if they would not fit.
static ox_status choose_rows(ox_device *device, ox_patch *patch, uint64_t most_edges) {
    ox_patch_work *work = &patch->work;
    const uint64_t tags = patch->gave_up ? 0 : 2 * (uint64_t)work->directory.count;
    uint64_t *tally = ox_scratch_tally(device), wanted[2];
    work->places = OX_SCRATCH(device, uint64_t, tags + 1);
    OX_LAUNCH(device, patch_select, work, .count = tags, .tally = tally);
    ox_device_scan(device, work->places, tags);
    OX_TRY(ox_device_read(device, wanted, tally, sizeof wanted));
    patch->wanted_edges += wanted[1];
    patch->gave_up = patch->wanted_edges > most_edges;
    work->questions = new_records(device, patch->gave_up ? 0 : wanted[0], OX_QUESTION_WORDS);
    OX_LAUNCH(device, patch_ask_row, work, .count = patch->gave_up ? 0 : tags);
    return OX_OK;
}

static ox_status serve_rows(ox_graph *graph, ox_patch_work *work) {
    ox_device *device = graph->device;
    const uint32_t ranks = graph->slice.partition.ranks;
    uint64_t *counts = graph->network->send_counts;
    const size_t bytes = (ranks + 1) * sizeof *counts;
    counts[0] = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank + 1] = counts[rank] + graph->network->receive_counts[rank];
    work->bounds = ox_scratch_copy(device, counts, bytes);
    work->places = OX_SCRATCH(device, uint64_t, work->questions.count + 1);
    OX_LAUNCH(device, patch_size_row, work, .count = work->questions.count);
    ox_device_scan(device, work->places, work->questions.count);
    OX_LAUNCH(device, patch_bound, work, .count = ranks + 1);
    OX_TRY(ox_device_read(device, counts, work->bounds, bytes));
    work->answers = new_records(device, counts[ranks], OX_EDGE_ANSWER_WORDS);
    OX_LAUNCH(device, patch_tell_row, work, .count = work->questions.count);
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank] = counts[rank + 1] - counts[rank];
    return answer(graph, work);
}

static ox_status keep_edges(ox_device *device, ox_patch *patch) {
    ox_patch_work *work = &patch->work;
    const uint64_t count = work->answers.count;
    work->names = OX_SCRATCH(device, ox_name, count);
    OX_LAUNCH(device, patch_name_far_end, work, .count = count);
    OX_TRY(meet_vertices(device, work, count));
    if (work->edge_count + count > patch->edge_capacity) {
        patch->edge_capacity = (work->edge_count + count) * 3 / 2;
        work->edges = ox_device_grow(device, work->edges, patch->edge_capacity * sizeof(uint64_t),
                                     OX_UNFILLED);
    }
    OX_LAUNCH(device, patch_learn_edge, work, .count = count);
    work->edge_count += count;
    return OX_OK;
}

static ox_status fetch_hop(ox_graph *graph, ox_patch *patch, uint64_t most_edges,
                           bool *anyone_asks) {
    OX_TRY(describe_new_vertices(graph, patch));
    const ox_frame frame = ox_scratch_frame(graph->device);
    OX_TRY(choose_rows(graph->device, patch, most_edges));
    OX_TRY(ask(graph, &patch->work, anyone_asks));
    if (*anyone_asks) {
        OX_TRY(serve_rows(graph, &patch->work));
        OX_TRY(keep_edges(graph->device, patch));
    }
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_side build_side(ox_device *device, ox_patch_work *work, uint32_t side) {
    const uint64_t count = work->edge_count;
    work->side = side;
    work->index_bits = ox_bit_width(work->directory.count);
    work->built = (ox_side){.rows = OX_SCRATCH(device, ox_row, work->directory.count)};
    work->built.arena.ends = OX_SCRATCH(device, ox_index, count);
    const ox_frame frame = ox_scratch_frame(device);
    work->sorted = ox_scratch_pairs(device, count);
    work->places = OX_SCRATCH(device, uint64_t, count + 1);
    OX_LAUNCH(device, patch_key, work, .count = count);
    ox_device_sort(device, &work->sorted, count, 2 * work->index_bits + 1);
    OX_LAUNCH(device, patch_distinguish, work, .count = count);
    ox_device_scan(device, work->places, count);
    OX_LAUNCH(device, patch_build_end, work, .count = count);
    OX_LAUNCH(device, patch_build_row, work, .count = work->directory.count);
    ox_scratch_release(device, frame);
    return work->built;
}

static ox_status seed(ox_graph *graph, const ox_patch_request *request, ox_patch *patch) {
    ox_device *device = graph->device;
    ox_patch_work *work = &patch->work;
    patch->wanted_edges = work->edge_count = work->first = 0;
    patch->gave_up = false;
    work->slice = graph->slice;
    work->items = request->items;
    memcpy(work->reach, request->reach, sizeof work->reach);
    ox_directory_clear(device, &work->directory);
    work->patch_items = OX_SCRATCH(device, ox_ends, request->item_count);
    work->names = OX_SCRATCH(device, ox_name, 2 * request->item_count);
    OX_LAUNCH(device, patch_name_ends, work, .count = request->item_count);
    OX_TRY(meet_vertices(device, work, 2 * request->item_count));
    OX_LAUNCH(device, patch_seed, work, .count = request->item_count);
    return OX_OK;
}

ox_status ox_patch_fetch(ox_graph *graph, const ox_patch_request *request, ox_patch *patch) {
    ox_patch_work *work = &patch->work;
    OX_TRY(seed(graph, request, patch));
    bool anyone_asks = true;
    const uint32_t last_hop = OX_MAX(request->reach[OX_OUT], request->reach[OX_IN]);
    for (work->hop = 0; work->hop <= last_hop && anyone_asks; work->hop++)
        OX_TRY(fetch_hop(graph, patch, request->most_edges, &anyone_asks));
    if (request->ordered && anyone_asks)
        OX_TRY(describe_new_vertices(graph, patch));
    for (uint32_t side = 0; side < OX_SIDES && !patch->gave_up; side++)
        patch->side[side] = build_side(graph->device, work, side);
    return OX_OK;
}
