// Steps that fetch rows from their owners and join them into a patch; see src/graph/patch.h.
#ifndef OX_KERNELS_STEPS_PATCH_H
#define OX_KERNELS_STEPS_PATCH_H

#include "kernels/backend.h"
#include "kernels/change.h"
#include "kernels/lane.h"
#include "kernels/slice.h"

// The ends of the paths that an item looks for; OX_NO_INDEX twice for an item to skip.
typedef struct {
    ox_index start, goal;
} ox_ends;

// An owned vertex's place in one order over all ranks: by degree, to 7 bits, then by position.
OX_INLINE uint64_t ox_order_of(const ox_slice *slice, ox_index vertex) {
    const double degree = (double)slice->side[OX_OUT].rows[vertex].length +
                          (double)slice->side[OX_IN].rows[vertex].length + 1;
    return (ox_bits_of(degree) - ox_bits_of(1)) >> 45 << 51 |
           ((uint64_t)vertex * slice->partition.ranks + slice->rank);
}

typedef struct {
    uint32_t length[OX_SIDES]; // of the vertex's whole rows
    uint8_t hops[OX_SIDES];    // 1 + its hops from the starts, and to the goals; 0 if not reached
} ox_patch_vertex;

// A question is a name and a tag; the tag of a question about a row is index * 2 + side.
// The answer about a vertex is its tag, its row lengths and its order. The answer about a row is,
// for each edge, the far end's name with the edge's mark in the top bit, and the tag.
enum { OX_QUESTION_WORDS = 2, OX_VERTEX_ANSWER_WORDS = 3, OX_EDGE_ANSWER_WORDS = 2 };

typedef struct {
    ox_slice slice;
    ox_directory directory; // the patch's
    ox_patch_vertex *vertices;
    uint64_t *order;
    const ox_ends *items;
    ox_ends *patch_items;
    ox_name *names;
    ox_index first;           // the first vertex to ask about
    uint32_t hop;             // the rows this many hops away are being fetched
    uint32_t reach[OX_SIDES]; // the last hop of each side
    ox_records questions, answers;
    uint64_t *places; // a count for each item, then the prefix sums
    uint64_t *bounds; // for each rank and one more: where its questions, then answers, begin
    uint64_t *edges;  // source << 33 | target << 1 | mark
    uint64_t edge_count;
    uint32_t side, index_bits;
    ox_pairs sorted;
    ox_side built;
} ox_patch_work;

// Item: an item of the wave.
OX_ITEM void ox_patch_name_ends(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const ox_ends ends = work->items[i];
    const bool skipped = ends.start == OX_NO_INDEX;
    work->names[2 * i] = skipped ? OX_NO_NAME : work->slice.directory.names[ends.start];
    work->names[2 * i + 1] = skipped ? OX_NO_NAME : work->slice.directory.names[ends.goal];
}

// Item: an item of the wave.
OX_ITEM void ox_patch_seed(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    ox_ends ends = work->items[i];
    if (ends.start != OX_NO_INDEX) {
        ends.start = ox_directory_find(&work->directory, work->names[2 * i]);
        ends.goal = ox_directory_find(&work->directory, work->names[2 * i + 1]);
        work->vertices[ends.start].hops[OX_OUT] = 1;
        work->vertices[ends.goal].hops[OX_IN] = 1;
    }
    work->patch_items[i] = ends;
}

// Item: a vertex from `first`.
OX_ITEM void ox_patch_ask_vertex(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *question = ox_record(&work->questions, i);
    question[0] = (uint64_t)work->directory.names[work->first + i];
    question[1] = work->first + i;
}

// Item: a question that has arrived.
OX_ITEM void ox_patch_tell_vertex(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const ox_slice *slice = &work->slice;
    const uint64_t *question = ox_record(&work->questions, i);
    const ox_index vertex = ox_directory_find(&slice->directory, (ox_name)question[0]);
    uint64_t *answer = ox_record(&work->answers, i);
    answer[0] = question[1];
    answer[1] = (uint64_t)slice->side[OX_OUT].rows[vertex].length << 32 |
                slice->side[OX_IN].rows[vertex].length;
    answer[2] = ox_order_of(slice, vertex);
}

// Item: an answer that has arrived.
OX_ITEM void ox_patch_learn_vertex(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *answer = ox_record(&work->answers, i);
    work->vertices[answer[0]].length[OX_OUT] = (uint32_t)(answer[1] >> 32);
    work->vertices[answer[0]].length[OX_IN] = (uint32_t)answer[1];
    work->order[answer[0]] = answer[2];
}

// Item: a tag. Flags the rows of this hop; tally 0 counts them and tally 1 their edges.
OX_ITEM void ox_patch_select(const ox_patch_work *work, uint64_t tag, ox_lane *lane) {
    const ox_patch_vertex *vertex = &work->vertices[tag / 2];
    const bool wanted = vertex->hops[tag % 2] == work->hop + 1 && work->hop <= work->reach[tag % 2];
    work->places[tag] = wanted;
    lane->tally[0] += wanted;
    lane->tally[1] += wanted ? vertex->length[tag % 2] : 0;
}

// Item: a tag.
OX_ITEM void ox_patch_ask_row(const ox_patch_work *work, uint64_t tag, ox_lane *lane) {
    if (work->places[tag + 1] == work->places[tag])
        return;
    uint64_t *question = ox_record(&work->questions, work->places[tag]);
    question[0] = (uint64_t)work->directory.names[tag / 2];
    question[1] = tag;
}

OX_ITEM ox_row ox_patch_row_asked(const ox_patch_work *work, const uint64_t *question) {
    const ox_index vertex = ox_directory_find(&work->slice.directory, (ox_name)question[0]);
    return work->slice.side[question[1] % 2].rows[vertex];
}

// Item: a question that has arrived.
OX_ITEM void ox_patch_size_row(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = ox_patch_row_asked(work, ox_record(&work->questions, i)).length;
}

// Item: a rank, or one past the last.
OX_ITEM void ox_patch_bound(const ox_patch_work *work, uint64_t rank, ox_lane *lane) {
    work->bounds[rank] = work->places[work->bounds[rank]];
}

// Team item: a question that has arrived.
OX_ITEM bool ox_patch_tell_row(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    if (ox_team_too_small(lane, work->places[i + 1] - work->places[i]))
        return false;
    const uint64_t *question = ox_record(&work->questions, i);
    const ox_row row = ox_patch_row_asked(work, question);
    OX_TEAM_FOR (j, row.length, lane) {
        const ox_index end = work->slice.side[question[1] % 2].arena.ends[row.start + j];
        uint64_t *answer = ox_record(&work->answers, work->places[i] + j);
        answer[0] = (uint64_t)work->slice.directory.names[end & ~OX_EDGE_MARK] |
                    (uint64_t)(end & OX_EDGE_MARK) << 32;
        answer[1] = question[1];
    }
    return true;
}

// Item: an answer that has arrived.
OX_ITEM void ox_patch_name_far_end(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    work->names[i] = ox_change_end(ox_record(&work->answers, i), 0);
}

// Item: an answer that has arrived. Items that reach the same vertex all write the same hops.
OX_ITEM void ox_patch_learn_edge(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *answer = ox_record(&work->answers, i);
    const uint64_t side = answer[1] % 2, near = answer[1] / 2;
    const uint64_t far = ox_directory_find(&work->directory, work->names[i]);
    work->edges[work->edge_count + i] =
        (side == OX_OUT ? near << 33 | far << 1 : far << 33 | near << 1) | answer[0] >> 63;
    if (work->vertices[far].hops[side] == 0)
        work->vertices[far].hops[side] = (uint8_t)(work->hop + 2);
}

// Item: a fetched edge. Its key is row, end and mark.
OX_ITEM void ox_patch_key(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t edge = work->edges[i], source = edge >> 33, target = (uint32_t)(edge >> 1);
    const uint64_t row = work->side == OX_OUT ? source : target;
    work->sorted.keys[i] = (row << work->index_bits | (row ^ source ^ target)) << 1 | (edge & 1);
    work->sorted.values[i] = 0;
}

// Item: a sorted edge. An edge may have come in both an out-row and an in-row.
OX_ITEM void ox_patch_distinguish(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = i == 0 || work->sorted.keys[i] != work->sorted.keys[i - 1];
}

// Item: a sorted edge.
OX_ITEM void ox_patch_build_end(const ox_patch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t key = work->sorted.keys[i];
    if (work->places[i + 1] != work->places[i])
        work->built.arena.ends[work->places[i]] =
            (ox_index)(key >> 1 & (((uint64_t)1 << work->index_bits) - 1)) |
            (key & 1 ? OX_EDGE_MARK : 0);
}

// Item: a vertex of the patch.
OX_ITEM void ox_patch_build_row(const ox_patch_work *work, uint64_t vertex, ox_lane *lane) {
    const uint32_t shift = work->index_bits + 1;
    const uint64_t *keys = work->sorted.keys;
    const ox_offset start = work->places[ox_lower_bound(keys, work->edge_count, vertex << shift)];
    const uint32_t length =
        (uint32_t)(work->places[ox_lower_bound(keys, work->edge_count, (vertex + 1) << shift)] -
                   start);
    const ox_row row = {start, length, length};
    work->built.rows[vertex] = row;
}

#endif
