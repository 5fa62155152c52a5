// Each hop asks about the vertices met so far, to learn whether their rows fit, and then for the
// rows, which arrive as names and go straight to their places. At the end each row is sorted.
//
// Questions go out in turns of a bounded size, so that a rank can answer even if all the others ask
// it at once.
#include "graph/subgraph.h"

#include "graph/subgraph_build.h"
#include "kernels/graph/kernels.h"
#include "partition/id_map.h"

// The most bytes that each thing can take, with a third to spare for the pool's gaps.
enum {
    EDGE_BYTES = 12,        // its end, and a copy as the arena grows
    JOINED_EDGE_BYTES = 72, // also its ends in both sides, and sorting it
    VERTEX_BYTES = 192,     // its entries in the resident arrays, a copy as they grow, and its rows
    ASKING_BYTES = 220,     // for each record that a rank asks for in a turn
    SERVING_BYTES = 96,     // and for each that it is asked for
    TURN_DIVISOR = 6,       // a turn has this fraction of the memory
    LONGEST_TURN = 1 << 20, // longer ones would save few exchanges
};

ox_subgraph_limits ox_subgraph_limits_of(uint64_t bytes, uint64_t vertices, uint32_t ranks,
                                         bool joined) {
    const uint64_t turn = bytes / TURN_DIVISOR / (ASKING_BYTES + (uint64_t)SERVING_BYTES * ranks);
    const uint64_t rest = bytes - bytes / TURN_DIVISOR,
                   each = joined ? JOINED_EDGE_BYTES : EDGE_BYTES;
    const uint64_t edges =
        OX_MAX(rest / (each + VERTEX_BYTES), (rest - OX_MIN(rest, vertices * VERTEX_BYTES)) / each);
    return (ox_subgraph_limits){turn < OX_DIRECTIONS ? 0 : OX_MIN(edges, INT32_MAX),
                                OX_MIN(OX_MAX(turn, OX_DIRECTIONS), LONGEST_TURN)};
}

ox_status ox_subgraph_widest_row(ox_graph *graph, uint64_t *length) {
    const ox_frame frame = ox_scratch_frame(graph->device);
    const ox_subgraph_work work = {.local = graph->local,
                                   .places = ox_scratch_zeroed(graph->device, sizeof *length)};
    OX_LAUNCH(graph->device, subgraph_widest, &work, .count = graph->local.id_map.count);
    OX_TRY(ox_device_read(graph->device, length, work.places, sizeof *length));
    ox_scratch_release(graph->device, frame);
    return ox_comm_allreduce(graph->network->comm, length, 0, 1);
}

void ox_subgraph_free(ox_device *device, ox_subgraph *subgraph) {
    const ox_subgraph_work *work = &subgraph->work;
    ox_id_map_free(device, &subgraph->work.id_map);
    void *arrays[] = {work->vertices,     work->order,       work->mutuals, work->starts,
                      work->rows[OX_OUT], work->rows[OX_IN], work->ends};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        ox_device_free(device, arrays[i]);
    *subgraph = (ox_subgraph){0};
}

static ox_records new_records(ox_device *device, uint64_t count, uint32_t words) {
    return (ox_records){OX_SCRATCH(device, uint64_t, count * words), count, words};
}

// Enters work->names in the subgraph's id map.
static ox_status meet_vertices(ox_device *device, ox_subgraph_work *work, uint64_t count) {
    const ox_index known = work->id_map.count;
    OX_TRY(ox_id_map_add(device, &work->id_map, work->names, count));
    const size_t room = ox_room_for(work->id_map.count);
    work->vertices =
        ox_device_grow(device, work->vertices, room * sizeof *work->vertices, OX_UNFILLED);
    work->order = ox_device_grow(device, work->order, room * sizeof *work->order, OX_UNFILLED);
    work->mutuals =
        ox_device_grow(device, work->mutuals, room * sizeof *work->mutuals, OX_UNFILLED);
    work->starts =
        ox_device_grow(device, work->starts, (2 * room + 1) * sizeof *work->starts, OX_UNFILLED);
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++)
        work->rows[direction] =
            ox_device_grow(device, work->rows[direction], room * sizeof(ox_row), OX_UNFILLED);
    OX_TRY(ox_device_status(device));
    const size_t added = work->id_map.count - known;
    ox_device_fill(device, work->vertices + known, 0, added * sizeof *work->vertices);
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++)
        ox_device_fill(device, work->rows[direction] + known, 0, added * sizeof(ox_row));
    return OX_OK;
}

// Replaces work->questions by those for this rank. Collective.
static ox_status ask(ox_graph *graph, ox_subgraph_work *work, ox_delivery *asked) {
    OX_TRY(ox_graph_route(graph, work->questions, 1, asked));
    work->questions = asked->records;
    return OX_OK;
}

// Sends work->questions, and has each answered by one record. `more` says if this rank wants
// another turn, and then if any does. Collective.
static ox_status inquire(ox_graph *graph, ox_subgraph_work *work, bool about_rows, bool *more) {
    ox_device *device = graph->device;
    ox_delivery delivery;
    OX_TRY(ask(graph, work, &delivery));
    if (delivery.everywhere == 0 && !about_rows) { // so none has any left
        *more = false;
        return OX_OK;
    }
    const ox_items asked = {.count = work->questions.count};
    work->answers = new_records(device, asked.count,
                                about_rows ? OX_LENGTH_ANSWER_WORDS : OX_VERTEX_ANSWER_WORDS);
    (about_rows ? ox_launch_subgraph_tell_length : ox_launch_subgraph_tell_vertex)(device, work,
                                                                                   asked);
    OX_TRY(ox_reply(graph->network, work->answers, *more, &delivery));
    work->answers = delivery.records;
    *more = delivery.flagged;
    const ox_items answered = {.count = work->answers.count};
    (about_rows ? ox_launch_subgraph_learn_length : ox_launch_subgraph_learn_vertex)(device, work,
                                                                                     answered);
    return OX_OK;
}

static ox_status describe_new_vertices(ox_graph *graph, ox_subgraph *subgraph) {
    ox_device *device = graph->device;
    ox_subgraph_work *work = &subgraph->work;
    for (bool more = true; more;) {
        const ox_frame frame = ox_scratch_frame(device);
        const uint64_t left = subgraph->gave_up ? 0 : work->id_map.count - subgraph->described;
        const uint64_t count = OX_MIN(left, subgraph->request.limits.turn);
        work->first = subgraph->described;
        work->questions = new_records(device, count, OX_VERTEX_QUESTION_WORDS);
        OX_LAUNCH(device, subgraph_ask_vertex, work, .count = count);
        subgraph->described += (ox_index)count;
        more = count < left;
        OX_TRY(inquire(graph, work, false, &more));
        ox_scratch_release(device, frame);
    }
    return OX_OK;
}

// Launches a kernel over `rows` of the candidates, which writes at most `most` questions.
static ox_status write_questions(ox_device *device, ox_subgraph_work *work, const ox_kernel *kernel,
                                 uint64_t rows, uint64_t most) {
    uint32_t asked = 0;
    work->questions = new_records(device, most, OX_ROW_QUESTION_WORDS);
    if (most > 0) {
        work->asked = ox_scratch_zeroed(device, sizeof asked);
        ox_device_launch(device, kernel, work, (ox_items){.count = rows});
        OX_TRY(ox_device_read(device, &asked, work->asked, sizeof asked));
    }
    work->questions.count = asked;
    return OX_OK;
}

// Learns how many edges of the chosen rows lead into the portion, if there is one. Collective.
static ox_status measure_portion(ox_graph *graph, ox_subgraph *subgraph) {
    ox_subgraph_work *work = &subgraph->work;
    uint64_t splits = work->portion != OX_WHOLE_PORTION;
    const uint64_t rows = splits * 2 * work->candidates;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &splits, 0, 1));
    work->first = 0;
    for (bool more = splits > 0; more;) {
        const ox_frame frame = ox_scratch_frame(graph->device);
        const uint64_t count = OX_MIN(rows - work->first, subgraph->request.limits.turn);
        OX_TRY(write_questions(graph->device, work, &ox_kernel_subgraph_ask_length, count, count));
        work->first += (uint32_t)count;
        more = work->first < rows;
        OX_TRY(inquire(graph, work, true, &more));
        ox_scratch_release(graph->device, frame);
    }
    return OX_OK;
}

// Numbers the edges that this hop wants of the candidates.
static ox_status number_edges(ox_device *device, ox_subgraph_work *work,
                              ox_stretch wanted[OX_DIRECTIONS]) {
    const uint64_t rows = 2 * (uint64_t)work->candidates;
    memset(wanted, 0, OX_DIRECTIONS * sizeof *wanted);
    if (rows == 0)
        return OX_OK;
    OX_LAUNCH(device, subgraph_select, work, .count = rows);
    ox_device_scan(device, work->starts, rows);
    OX_TRY(ox_device_read(device, &wanted[OX_OUT].end, work->starts + rows / 2, sizeof(uint64_t)));
    wanted[OX_IN].begin = wanted[OX_OUT].end;
    return ox_device_read(device, &wanted[OX_IN].end, work->starts + rows, sizeof(uint64_t));
}

// A portion's rows take the place of the whole ones of hop 0.
static void set_own_rows_apart(ox_device *device, ox_subgraph *subgraph) {
    const size_t bytes = subgraph->work.candidates * sizeof(ox_row);
    subgraph->own_count = subgraph->work.candidates;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++) {
        subgraph->own[direction].rows =
            ox_scratch_copy(device, subgraph->work.rows[direction], bytes);
        ox_device_fill(device, subgraph->work.rows[direction], 0, bytes);
    }
}

// Narrows hop 1 to a portion that should fit, if it must be and can. Collective.
static ox_status take_portion(ox_graph *graph, ox_subgraph *subgraph,
                              ox_stretch wanted[OX_DIRECTIONS]) {
    static const double FILL = 0.9; // the rest is for the luck of the hash
    ox_subgraph_work *work = &subgraph->work;
    const ox_subgraph_request *request = &subgraph->request;
    const uint64_t most = request->limits.edges, own = subgraph->own_edges;
    const bool splits = !subgraph->gave_up && 2 * own <= most &&
                        (request->first_hash > 0 || own + wanted[OX_IN].end > most);
    if (splits) {
        set_own_rows_apart(graph->device, subgraph);
        work->portion = 0;
        OX_TRY(number_edges(graph->device, work, wanted));
        const double share =
            OX_MIN(FILL * (double)(most - own) / (double)(wanted[OX_IN].end + 1), FILL);
        subgraph->hashes = OX_MAX((uint64_t)(share * (double)OX_ALL_HASHES), 1);
        subgraph->hashes = OX_MIN(OX_MIN(subgraph->hashes, request->most_hashes),
                                  OX_ALL_HASHES - request->first_hash);
        work->portion = request->first_hash << 32 | (request->first_hash + subgraph->hashes - 1);
    }
    OX_TRY(measure_portion(graph, subgraph));
    return splits ? number_edges(graph->device, work, wanted) : OX_OK;
}

// Finds which edges this hop wants, and makes room for them; or gives up. Collective.
static ox_status choose_edges(ox_graph *graph, ox_subgraph *subgraph,
                              ox_stretch wanted[OX_DIRECTIONS]) {
    ox_subgraph_work *work = &subgraph->work;
    work->candidates = subgraph->gave_up ? 0 : work->id_map.count;
    OX_TRY(number_edges(graph->device, work, wanted));
    if (work->hop == 1 && !subgraph->request.joined)
        OX_TRY(take_portion(graph, subgraph, wanted));
    subgraph->wanted_edges += wanted[OX_IN].end;
    subgraph->own_edges = work->hop == 0 ? subgraph->wanted_edges : subgraph->own_edges;
    subgraph->gave_up = subgraph->wanted_edges > subgraph->request.limits.edges;
    if (subgraph->gave_up)
        memset(wanted, 0, OX_DIRECTIONS * sizeof *wanted);
    work->hop_start = subgraph->fetched_edges;
    subgraph->fetched_edges += wanted[OX_IN].end;
    work->ends = ox_device_grow(graph->device, work->ends,
                                ox_room_for((ox_index)subgraph->fetched_edges) * sizeof(ox_index),
                                OX_UNFILLED);
    return ox_device_status(graph->device);
}

// Takes the next turn's edges from the front of those that are left, and writes its questions.
static ox_status ask_for_edges(ox_device *device, ox_subgraph *subgraph,
                               ox_stretch left[OX_DIRECTIONS]) {
    ox_subgraph_work *work = &subgraph->work;
    uint64_t room = subgraph->request.limits.turn;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++) {
        const uint64_t count = OX_MIN(left[direction].end - left[direction].begin, room);
        work->turn[direction] = (ox_stretch){left[direction].begin, left[direction].begin + count};
        left[direction].begin += count;
        room -= count;
    }
    const uint64_t edges = subgraph->request.limits.turn - room,
                   rows = 2 * (uint64_t)work->candidates;
    return write_questions(device, work, &ox_kernel_subgraph_ask_row, rows, OX_MIN(edges, rows));
}

// Where each question's answers begin.
static void place_answers(ox_device *device, ox_subgraph_work *work) {
    work->places = OX_SCRATCH(device, uint64_t, work->questions.count + 1);
    OX_LAUNCH(device, subgraph_size_row, work, .count = work->questions.count);
    ox_device_scan(device, work->places, work->questions.count);
}

// Answers work->questions, and leaves in work->answers those to this rank's. `more` is as for
// `inquire`. Collective.
static ox_status serve_rows(ox_graph *graph, ox_subgraph_work *work, bool *more) {
    ox_device *device = graph->device;
    const uint32_t ranks = graph->local.partition.ranks;
    uint64_t *counts = graph->network->send_counts;
    const size_t bytes = (ranks + 1) * sizeof *counts;
    counts[0] = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank + 1] = counts[rank] + graph->network->receive_counts[rank];
    work->bounds = ox_scratch_copy(device, counts, bytes);
    work->sent_order = NULL;
    place_answers(device, work);
    OX_LAUNCH(device, subgraph_bound, work, .count = ranks + 1);
    OX_TRY(ox_device_read(device, counts, work->bounds, bytes));
    work->answers = new_records(device, counts[ranks], 1);
    OX_LAUNCH(device, subgraph_tell_row, work, .count = work->questions.count);
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank] = counts[rank + 1] - counts[rank];
    ox_delivery delivery;
    OX_TRY(ox_exchange(graph->network, work->answers, *more, &delivery));
    work->answers = delivery.records;
    *more = delivery.flagged;
    return OX_OK;
}

// work->questions are this rank's again, with their `sent_order`.
static ox_status keep_edges(ox_device *device, ox_subgraph_work *work) {
    uint32_t strangers;
    if (work->answers.count == 0)
        return OX_OK;
    place_answers(device, work);
    work->names = OX_SCRATCH(device, ox_name, work->answers.count);
    work->strangers = OX_SCRATCH(device, ox_offset, work->answers.count);
    work->asked = ox_scratch_zeroed(device, sizeof strangers);
    OX_LAUNCH(device, subgraph_learn_row, work, .count = work->questions.count);
    OX_TRY(ox_device_read(device, &strangers, work->asked, sizeof strangers));
    OX_TRY(meet_vertices(device, work, strangers));
    OX_LAUNCH(device, subgraph_learn_stranger, work, .count = strangers);
    return OX_OK;
}

// Sets `anyone_asked` unless no rank wanted any edge. Collective.
static ox_status fetch_hop(ox_graph *graph, ox_subgraph *subgraph, bool *anyone_asked) {
    ox_subgraph_work *work = &subgraph->work;
    ox_stretch left[OX_DIRECTIONS];
    OX_TRY(describe_new_vertices(graph, subgraph));
    if (work->hop == 0 && work->shorter_only)
        OX_LAUNCH(graph->device, subgraph_choose_way, work, .count = subgraph->request.item_count);
    OX_TRY(choose_edges(graph, subgraph, left));
    *anyone_asked = false;
    for (bool more = true; more;) {
        const ox_frame frame = ox_scratch_frame(graph->device);
        OX_TRY(ask_for_edges(graph->device, subgraph, left));
        const ox_records mine = work->questions;
        ox_delivery asked;
        OX_TRY(ask(graph, work, &asked));
        more = asked.everywhere > 0;
        *anyone_asked |= more;
        if (more) {
            more = left[OX_OUT].begin < left[OX_OUT].end || left[OX_IN].begin < left[OX_IN].end;
            OX_TRY(serve_rows(graph, work, &more));
            work->questions = mine;
            work->sent_order = asked.order;
            OX_TRY(keep_edges(graph->device, work));
        }
        ox_scratch_release(graph->device, frame);
    }
    OX_LAUNCH(graph->device, subgraph_close_row, work,
              .count = subgraph->gave_up ? 0 : 2 * (uint64_t)work->candidates);
    return OX_OK;
}

static ox_status seed(ox_graph *graph, ox_subgraph *subgraph) {
    ox_device *device = graph->device;
    const ox_subgraph_request *request = &subgraph->request;
    ox_subgraph_work *work = &subgraph->work;
    const uint64_t ends = 2 * request->item_count;
    subgraph->own_edges = subgraph->wanted_edges = ends;
    subgraph->hashes = OX_ALL_HASHES;
    subgraph->gave_up = false;
    subgraph->described = 0;
    subgraph->fetched_edges = 0;
    work->portion = OX_WHOLE_PORTION;
    work->local = graph->local;
    work->local_mutuals = request->mutuals;
    work->items = request->items;
    work->lower_only = request->ordered && !request->joined;
    work->shorter_only = request->shorter_only;
    memcpy(work->reach, request->reach, sizeof work->reach);
    ox_id_map_clear(device, &work->id_map);
    work->subgraph_items = OX_SCRATCH(device, ox_ends, request->item_count);
    const ox_frame frame = ox_scratch_frame(device);
    work->names = OX_SCRATCH(device, ox_name, ends);
    OX_LAUNCH(device, subgraph_name_ends, work, .count = request->item_count);
    OX_TRY(meet_vertices(device, work, ends));
    OX_LAUNCH(device, subgraph_seed, work, .count = request->item_count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_subgraph_fetch(ox_graph *graph, const ox_subgraph_request *request,
                            ox_subgraph *subgraph) {
    ox_subgraph_work *work = &subgraph->work;
    subgraph->request = *request;
    OX_TRY(seed(graph, subgraph));
    bool anyone_asked = true;
    const uint32_t last_hop = OX_MAX(request->reach[OX_OUT], request->reach[OX_IN]);
    for (work->hop = 0; work->hop <= last_hop && anyone_asked; work->hop++)
        OX_TRY(fetch_hop(graph, subgraph, &anyone_asked));
    if (request->ordered && anyone_asked)
        OX_TRY(describe_new_vertices(graph, subgraph));
    if (!subgraph->gave_up)
        ox_subgraph_build(graph->device, subgraph);
    return OX_OK;
}
