// Kernels that fetch rows from their owners for a subgraph; see src/graph/subgraph.h.
#ifndef OX_KERNELS_GRAPH_SUBGRAPH_H
#define OX_KERNELS_GRAPH_SUBGRAPH_H

#include "kernels/graph/change.h"
#include "kernels/graph/local_graph.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

// The ends of the paths that an item looks for; OX_NO_INDEX twice for an item to skip.
typedef struct {
    ox_index start, goal;
} ox_ends;

enum { OX_SMALL_ROW = 16 }; // a thread takes no root with a longer row

// An owned vertex's place in one order over all ranks: by degree, to 7 bits, then by position. The
// lowest bit is set if `twins` is, and the vertex's two rows are small and alike.
OX_INLINE uint64_t ox_order_of(const ox_local_graph *local, ox_index vertex, bool twins) {
    const ox_run out = ox_run_of(&local->adjacency[OX_OUT], vertex),
                 in = ox_run_of(&local->adjacency[OX_IN], vertex);
    twins = twins && out.length == in.length && out.length <= OX_SMALL_ROW;
    uint32_t unlike = 0;
    for (uint32_t i = 0; twins && i < out.length; i++)
        unlike |= out.neighbours[i] ^ in.neighbours[i];
    const double degree = (double)out.length + (double)in.length + 1;
    return (ox_bits_of(degree) - ox_bits_of(1)) >> 45 << 51 |
           ((uint64_t)vertex * local->partition.ranks + local->rank) << 1 | (twins && unlike == 0);
}

typedef struct {
    uint32_t length[OX_DIRECTIONS]; // of the vertex's whole rows
    uint8_t hops[OX_DIRECTIONS]; // 1 + its hops from the starts, and to the goals; 0 if not reached
    bool is_middle[OX_DIRECTIONS]; // an item's own row leads to it
    bool is_near[OX_DIRECTIONS];   // it is the end of an item with the shorter row, on this side
    uint64_t ceiling;              // the highest order of the roots next to it
} ox_subgraph_vertex;

// A portion of the vertices: those whose names hash from its high half to its low half.
typedef uint64_t ox_portion;

#define OX_WHOLE_PORTION ((ox_portion)UINT32_MAX)

OX_INLINE bool ox_portion_holds(ox_portion portion, ox_name name) {
    const uint32_t hash = (uint32_t)ox_mix((uint64_t)name);
    return hash >= portion >> 32 && hash <= (uint32_t)portion;
}

// A question about a vertex is its name and its index in the subgraph. The answer is that index,
// its rows' lengths, its order and its mutual neighbours.
//
// A question about a row is the vertex's name, a label, a portion, and the first and the number
// wanted of the edges into that portion. The answer is the label and how many such edges there are;
// or for each edge, the far end's name with the edge's mark in the top bit. A label is the vertex's
// index, the side, and the first edge's place among those of this turn.
enum {
    OX_VERTEX_QUESTION_WORDS = 2,
    OX_VERTEX_ANSWER_WORDS = 4,
    OX_ROW_QUESTION_WORDS = 4,
    OX_LENGTH_ANSWER_WORDS = 2,
};

OX_INLINE uint32_t ox_label_side(uint64_t label) {
    return label >> 31 & 1;
}

// Some of the edges that a hop wants of one side, which are numbered row after row.
typedef struct {
    uint64_t begin, end;

} ox_stretch;

typedef struct {
    ox_local_graph local;
    const uint32_t *local_mutuals; // optional
    // The subgraph's vertices.
    ox_id_map id_map;
    ox_subgraph_vertex *vertices;
    uint64_t *order;
    uint32_t *mutuals;
    ox_row *rows[OX_DIRECTIONS]; // as fetched
    ox_index *ends;
    const ox_ends *items;
    ox_ends *subgraph_items;

    ox_index first;                // the first vertex, or row, to ask about
    uint32_t hop;                  // the rows this many hops away are being fetched
    uint32_t reach[OX_DIRECTIONS]; // the last hop of each side
    bool shorter_only;             // follow only the shorter of an item's two rows
    bool lower_only;               // after hop 0, take only vertices below their ceilings
    ox_portion portion;            // unless it is whole, this hop takes every middle, items too
    ox_index candidates;           // the vertices that were known when the hop began
    uint64_t *starts;    // of each candidate's out-row, and then in-row, among the hop's edges
    ox_offset hop_start; // of the hop's edges in `ends`
    ox_stretch turn[OX_DIRECTIONS];
    uint32_t *asked; // questions, or strangers, so far
    ox_records questions, answers;
    const uint32_t *sent_order; // of this rank's questions
    ox_name *names;
    ox_offset *strangers; // where each of `names` goes in `ends`
    uint64_t *places;     // a count for each item, then the prefix sums
    uint64_t *bounds;     // for each rank and one more: where its questions, then answers, begin
} ox_subgraph_work;

// Item: an item of the wave.
OX_ITEM void ox_subgraph_name_ends(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends ends = work->items[i];
    work->names[2 * i] = work->local.id_map.names[ends.start];
    work->names[2 * i + 1] = work->local.id_map.names[ends.goal];
}

// Item: an item of the wave.
OX_ITEM void ox_subgraph_seed(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends ends = {ox_id_map_find(&work->id_map, work->names[2 * i]),
                          ox_id_map_find(&work->id_map, work->names[2 * i + 1])};
    work->vertices[ends.start].hops[OX_OUT] = 1;
    work->vertices[ends.goal].hops[OX_IN] = 1;
    work->subgraph_items[i] = ends;
}

// Item: a vertex from `first`.
OX_ITEM void ox_subgraph_ask_vertex(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *question = ox_record(&work->questions, i);
    question[0] = (uint64_t)work->id_map.names[work->first + i];
    question[1] = work->first + i;
}

// Item: a question that has arrived.
OX_ITEM void ox_subgraph_tell_vertex(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const uint64_t *question = ox_record(&work->questions, i);
    const ox_index vertex = ox_id_map_find(&local->id_map, (ox_name)question[0]);
    uint64_t *answer = ox_record(&work->answers, i);
    answer[0] = question[1];
    answer[1] = (uint64_t)local->adjacency[OX_OUT].rows[vertex].length << 32 |
                local->adjacency[OX_IN].rows[vertex].length;
    answer[2] = ox_order_of(local, vertex, true);
    answer[3] = work->local_mutuals != NULL ? work->local_mutuals[vertex] : 0;
}

// Item: an answer that has arrived.
OX_ITEM void ox_subgraph_learn_vertex(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *answer = ox_record(&work->answers, i);
    work->vertices[answer[0]].length[OX_OUT] = (uint32_t)(answer[1] >> 32);
    work->vertices[answer[0]].length[OX_IN] = (uint32_t)answer[1];
    work->order[answer[0]] = answer[2];
    work->mutuals[answer[0]] = (uint32_t)answer[3];
}

// Item: an item of the wave, whose ends were described.
OX_ITEM void ox_subgraph_choose_way(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    ox_subgraph_vertex *start = &work->vertices[work->subgraph_items[i].start],
                       *goal = &work->vertices[work->subgraph_items[i].goal];
    if (start->length[OX_OUT] <= goal->length[OX_IN])
        start->is_near[OX_OUT] = true;
    else
        goal->is_near[OX_IN] = true;
}

// Item: a candidate's out-row, or after those its in-row. Notes how many edges this hop wants of
// it.
OX_ITEM void ox_subgraph_select(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint32_t direction = i >= work->candidates;
    const uint64_t index = i - (uint64_t)direction * work->candidates;
    const ox_subgraph_vertex *vertex = &work->vertices[index];
    const bool is_next = work->portion == OX_WHOLE_PORTION
                             ? vertex->hops[direction] == work->hop + 1
                             : vertex->is_middle[direction];
    const bool wanted =
        is_next && work->hop <= work->reach[direction] &&
        (!work->lower_only || work->hop == 0 || work->order[index] < vertex->ceiling);
    work->starts[i] = wanted ? vertex->length[direction] : 0;
}

// Asks for `count` edges from `first` on, of row i of the candidates.
OX_ITEM void ox_subgraph_ask(const ox_subgraph_work *work, uint64_t i, uint64_t place,
                             uint64_t first, uint64_t count) {
    const uint64_t direction = i >= work->candidates, index = i - direction * work->candidates;
    uint64_t *question = ox_record(&work->questions, ox_claim32(work->asked, 1));
    question[0] = (uint64_t)work->id_map.names[index];
    question[1] = index << 32 | direction << 31 | place;
    question[2] = work->portion;
    question[3] = first << 32 | count;
}

// Item: a row of the candidates, from `first`.
OX_ITEM void ox_subgraph_ask_length(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    if (work->starts[work->first + i + 1] > work->starts[work->first + i])
        ox_subgraph_ask(work, work->first + i, 0, 0, 0);
}

// Item: a row of the candidates. Asks for as much of it as is in this turn.
OX_ITEM void ox_subgraph_ask_row(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const ox_stretch *turn = &work->turn[i >= work->candidates];
    const uint64_t begin = OX_MAX(work->starts[i], turn->begin);
    const uint64_t end = OX_MIN(work->starts[i + 1], turn->end);
    if (begin < end)
        ox_subgraph_ask(work, i, begin - turn->begin, begin - work->starts[i], end - begin);
}

OX_ITEM ox_run ox_subgraph_row_asked(const ox_subgraph_work *work, const uint64_t *question) {
    const ox_index vertex = ox_id_map_find(&work->local.id_map, (ox_name)question[0]);
    return ox_run_of(&work->local.adjacency[ox_label_side(question[1])], vertex);
}

// Team item: a question that has arrived.
OX_ITEM bool ox_subgraph_tell_length(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *question = ox_record(&work->questions, i);
    const ox_run row = ox_subgraph_row_asked(work, question);
    if (ox_team_too_small(lane, row.length))
        return false;
    uint64_t length = 0, *answer = ox_record(&work->answers, i);
    OX_TEAM_FOR (j, row.length, lane)
        length += ox_portion_holds(question[2],
                                   work->local.id_map.names[row.neighbours[j] & ~OX_EDGE_MARK]);
    length = ox_team_sum(lane, length);
    if (ox_lane_index(lane) == 0) {
        answer[0] = question[1];
        answer[1] = length;
    }
    return true;
}

// Item: an answer that has arrived.
OX_ITEM void ox_subgraph_learn_length(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *answer = ox_record(&work->answers, i);
    work->vertices[answer[0] >> 32].length[ox_label_side(answer[0])] = (uint32_t)answer[1];
}

// Item: a question that has arrived, or with `sent_order` one that was sent.
OX_ITEM void ox_subgraph_size_row(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = (uint32_t)ox_record(&work->questions,
                                          work->sent_order != NULL ? work->sent_order[i] : i)[3];
}

// Item: a rank, or one past the last.
OX_ITEM void ox_subgraph_bound(const ox_subgraph_work *work, uint64_t rank, ox_lane *lane) {
    work->bounds[rank] = work->places[work->bounds[rank]];
}

// Team item: a question that has arrived. A portion's edges are numbered as they are met, which
// takes no team larger than a warp.
OX_ITEM bool ox_subgraph_tell_row(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *question = ox_record(&work->questions, i);
    const uint32_t first = (uint32_t)(question[3] >> 32), count = (uint32_t)question[3];
    const bool is_whole = question[2] == OX_WHOLE_PORTION;
    const ox_run row = ox_subgraph_row_asked(work, question);
    if (ox_team_too_small(lane, is_whole ? count : OX_MIN(row.length, (uint32_t)OX_WARP_REACH)))
        return false;
    uint32_t met = is_whole ? first : 0;
    for (uint32_t j = met + ox_lane_index(lane); met < first + count; j += ox_team_size(lane)) {
        const ox_index end = j < row.length ? row.neighbours[j] : row.neighbours[0];
        const ox_name name = work->local.id_map.names[end & ~OX_EDGE_MARK];
        const bool is_held = j < row.length && (is_whole || ox_portion_holds(question[2], name));
        const uint32_t place = (is_whole ? j : met + ox_warp_count_before(lane, is_held)) - first;
        met += is_whole ? ox_team_size(lane) : (uint32_t)ox_team_sum(lane, is_held);
        if (!is_held || place >= count)
            continue;
        work->answers.data[work->places[i] + place] =
            (uint64_t)name | (uint64_t)(end & OX_EDGE_MARK) << 32;
    }
    return true;
}

// Team item: a question that was sent. Enters its answers in their row, and lists the strangers:
// the far ends that the subgraph does not have yet.
OX_ITEM bool ox_subgraph_learn_row(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *question = ox_record(&work->questions, work->sent_order[i]);
    const uint32_t count = (uint32_t)question[3];
    if (ox_team_too_small(lane, count))
        return false;
    const ox_offset first =
        work->hop_start + work->turn[ox_label_side(question[1])].begin + (question[1] & INT32_MAX);
    const uint64_t *answers = work->answers.data + work->places[i];
    OX_TEAM_FOR (j, count, lane) {
        ox_expect_names(&work->id_map, answers + j, 1, work->answers.count - work->places[i] - j);
        const ox_name name = ox_change_end(answers, j);
        const ox_index far = ox_id_map_find(&work->id_map, name);
        work->ends[first + j] =
            (far != OX_NO_INDEX ? far : 0) | ((ox_index)(answers[j] >> 32) & OX_EDGE_MARK);
        if (far != OX_NO_INDEX)
            continue;
        const uint32_t at = ox_claim32(work->asked, 1);
        work->names[at] = name;
        work->strangers[at] = first + j;
    }
    return true;
}

// Item: a stranger that the subgraph now has.
OX_ITEM void ox_subgraph_learn_stranger(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    work->ends[work->strangers[i]] |= ox_id_map_find(&work->id_map, work->names[i]);
}

// Team item: a row of the candidates, after the hop. Notes where it is, and what it leads to. Rows
// that reach the same vertex all write the same hops.
OX_ITEM bool ox_subgraph_close_row(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const uint32_t direction = i >= work->candidates;
    const uint64_t near = i - (uint64_t)direction * work->candidates;
    const uint32_t length = (uint32_t)(work->starts[i + 1] - work->starts[i]);
    const bool is_wanted = !work->shorter_only || work->vertices[near].is_near[direction];
    const uint32_t followed = is_wanted && work->hop < work->reach[direction] ? length : 0;
    if (ox_team_too_small(lane, followed))
        return false;
    const ox_row row = {work->hop_start + work->starts[i], length, length};
    if (length > 0 && ox_lane_index(lane) == 0)
        work->rows[direction][near] = row;
    OX_TEAM_FOR (j, followed, lane) {
        ox_subgraph_vertex *far = &work->vertices[work->ends[row.start + j] & ~OX_EDGE_MARK];
        if (far->hops[direction] == 0)
            far->hops[direction] = (uint8_t)(work->hop + 2);
        far->is_middle[direction] = true;
        if (work->lower_only && work->order[near] > ox_load64(&far->ceiling))
            ox_atomic_max64(&far->ceiling, work->order[near]);
    }
    return true;
}

// Item: a vertex of the local graph. Leaves the length of the longest row in places[0].
OX_ITEM void ox_subgraph_widest(const ox_subgraph_work *work, uint64_t i, ox_lane *lane) {
    const ox_adjacency *adjacency = work->local.adjacency;
    const uint64_t length =
        OX_MAX(adjacency[OX_OUT].rows[i].length, adjacency[OX_IN].rows[i].length);
    if (length > ox_load64(work->places))
        ox_atomic_max64(work->places, length);
}

#endif
