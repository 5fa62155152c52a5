// Kernels that merge sorted net updates into the rows, of both sides at once.
//
// The net updates of a row cut it into stretches of surviving edges, each of which shifts by the
// net growth before it. Stretches that move are cut into pieces, copied out and copied back, so a
// hub is as parallel as many small rows, and edges before a row's first net update are not touched.
// A short row with few net updates is merged in place by one thread instead.
#ifndef OX_KERNELS_GRAPH_ROWS_H
#define OX_KERNELS_GRAPH_ROWS_H

#include "kernels/graph/change.h"
#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

enum {
    OX_PIECE_EDGES = 512, // balance against the number of pieces
    OX_SHORT_ROW = 8,     // edges, and net updates: no staging against one thread's latency
};

typedef struct {
    ox_offset from, staged;
    uint32_t first_net_update, to; // the row, and the place in it
    uint32_t length;
} ox_piece;

// What a plan claims.
typedef struct {
    uint64_t appended[OX_DIRECTIONS]; // edges at an arena's end, for rows that outgrow their place
    uint64_t staged;
    uint32_t pieces;
} ox_claims;

typedef struct {
    ox_adjacency sides[OX_DIRECTIONS];
    ox_offset arena_used[OX_DIRECTIONS];
    const ox_net_update *net_updates; // of each side in turn, ascending by row and then end
    uint32_t out_count, net_update_count;
    ox_records lines;
    uint32_t *places; // for each net update: its place in the old row
    uint64_t *growth; // for each net update: +1, 0 or -1; then the prefix sums, modulo 2^64
    uint32_t
        *firsts; // for each net update: the first net update of its row; OX_NO_INDEX in a short row
    ox_row *new_rows; // for each first net update
    ox_piece *pieces;
    ox_claims *claims;
    ox_arena stage;
} ox_merge_work;

OX_ITEM uint32_t ox_rows_side(const ox_merge_work *work, uint64_t net_update) {
    return net_update < work->out_count ? OX_OUT : OX_IN;
}

OX_ITEM bool ox_rows_share_row(const ox_merge_work *work, uint64_t net_update, uint64_t other) {
    return other < work->net_update_count &&
           work->net_updates[other].row == work->net_updates[net_update].row &&
           ox_rows_side(work, other) == ox_rows_side(work, net_update);
}

// Item: an net update.
OX_ITEM void ox_rows_locate(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net_update = work->net_updates[i];
    const ox_adjacency *adjacency = &work->sides[ox_rows_side(work, i)];
    work->places[i] =
        ox_row_position(adjacency, adjacency->rows[net_update.row], net_update.neighbour);
    work->growth[i] = net_update.operation == OX_INSERT   ? 1
                      : net_update.operation == OX_DELETE ? UINT64_MAX
                                                          : 0;
}

// The last net update of net update i's row in the direction `way` (1 or -1), by galloping.
OX_ITEM uint32_t ox_rows_last_net_update(const ox_merge_work *work, int64_t i, int64_t way) {
    bool widening = true;
    for (int64_t stride = 1; stride > 0; stride = widening ? stride * 2 : stride / 2) {
        const int64_t next = i + way * stride;
        if (ox_rows_share_row(work, (uint64_t)i, (uint64_t)next))
            i = next;
        else
            widening = false;
    }
    return (uint32_t)i;
}

OX_ITEM void ox_rows_add_stretch(const ox_merge_work *work, ox_piece stretch) {
    if (stretch.length == 0)
        return;
    const uint32_t count = (stretch.length + OX_PIECE_EDGES - 1) / OX_PIECE_EDGES;
    ox_piece *pieces = work->pieces + ox_claim32(&work->claims->pieces, count);
    const ox_offset staged = ox_claim64(&work->claims->staged, stretch.length);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t done = i * OX_PIECE_EDGES;
        const ox_piece piece = {stretch.from + done, staged + done, stretch.first_net_update,
                                stretch.to + done,
                                OX_MIN(stretch.length - done, (uint32_t)OX_PIECE_EDGES)};
        pieces[i] = piece;
    }
}

// The surviving edges between net update i and the next of its row, or the row's end.
OX_ITEM ox_piece ox_rows_stretch_after(const ox_merge_work *work, ox_row old, uint32_t i,
                                       uint32_t first) {
    const uint32_t from = work->places[i] + (work->net_updates[i].operation != OX_INSERT);
    const uint32_t until =
        ox_rows_share_row(work, i, (uint64_t)i + 1) ? work->places[i + 1] : old.length;
    const uint32_t shift = (uint32_t)(work->growth[i + 1] - work->growth[first]);
    const ox_piece stretch = {old.start + from, 0, first, from + shift, until - from};
    return stretch;
}

// Item: an net update. Plans the stretch after it; a row's first net update also plans the row
// itself.
OX_ITEM void ox_rows_plan(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net_update = work->net_updates[i];
    const uint32_t direction = ox_rows_side(work, i);
    const ox_row old = work->sides[direction].rows[net_update.row];
    const uint32_t first = ox_rows_last_net_update(work, (int64_t)i, -1);
    const uint32_t last = ox_rows_last_net_update(work, (int64_t)i, 1);
    const bool is_short = old.length <= OX_SHORT_ROW && last - first < OX_SHORT_ROW;
    work->firsts[i] = is_short ? OX_NO_INDEX : first;
    const uint32_t length = old.length + (uint32_t)(work->growth[last + 1] - work->growth[first]);
    const bool moves = length > old.capacity;
    if (i == first) {
        ox_row row = {old.start, length, old.capacity};
        if (moves) {
            row.capacity = length + length / 2 + 1;
            row.start = work->arena_used[direction] +
                        ox_claim64(&work->claims->appended[direction], row.capacity);
        }
        work->new_rows[i] = row;
    }
    if (is_short)
        return;
    const ox_piece head = {old.start, 0, first, 0, work->places[i]};
    if (moves && i == first)
        ox_rows_add_stretch(work, head);
    const ox_piece stretch = ox_rows_stretch_after(work, old, (uint32_t)i, first);
    if (moves || old.start + stretch.to != stretch.from)
        ox_rows_add_stretch(work, stretch);
}

// Copies `length` edges between places that do not overlap. The target's weights may be wider.
OX_ITEM void ox_rows_copy(const ox_arena *to, ox_offset to_start, const ox_arena *from,
                          ox_offset from_start, uint32_t length, const ox_lane *lane) {
    OX_TEAM_FOR (i, length, lane)
        to->neighbours[to_start + i] = from->neighbours[from_start + i];
    if (to->weight_bytes != from->weight_bytes) {
        OX_TEAM_FOR (i, length, lane)
            for (uint32_t k = 0; k < to->objectives; k++)
                ox_set_weight(to, to_start + i, k, ox_weight(from, from_start + i, k));
        return;
    }
    const uint64_t k = to->objectives, count = to->weight_bytes == 0 ? 0 : length * k;
    for (uint64_t i = ox_lane_index(lane); i < count; i += ox_team_size(lane)) {
        if (to->weight_bytes == 2)
            ((uint16_t *)to->weights)[to_start * k + i] =
                ((uint16_t *)from->weights)[from_start * k + i];
        else if (to->weight_bytes == 4)
            ((float *)to->weights)[to_start * k + i] = ((float *)from->weights)[from_start * k + i];
        else
            ((double *)to->weights)[to_start * k + i] =
                ((double *)from->weights)[from_start * k + i];
    }
}

// Copying is all memory traffic, which a warp does better from a few edges on.
OX_ITEM bool ox_rows_copy_declined(const ox_lane *lane, uint32_t length) {
    return lane->tier == OX_THREAD ? length > 8 : ox_team_too_small(lane, length);
}

// Team item: a piece.
OX_ITEM bool ox_rows_stage(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_piece piece = work->pieces[i];
    if (ox_rows_copy_declined(lane, piece.length))
        return false;
    const ox_arena *arena = &work->sides[ox_rows_side(work, piece.first_net_update)].arena;
    ox_rows_copy(&work->stage, piece.staged, arena, piece.from, piece.length, lane);
    return true;
}

// Team item: a piece.
OX_ITEM bool ox_rows_unstage(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_piece piece = work->pieces[i];
    if (ox_rows_copy_declined(lane, piece.length))
        return false;
    const ox_arena *arena = &work->sides[ox_rows_side(work, piece.first_net_update)].arena;
    ox_rows_copy(arena, work->new_rows[piece.first_net_update].start + piece.to, &work->stage,
                 piece.staged, piece.length, lane);
    return true;
}

// Puts an net update's edge in its place, once the stretches are in theirs.
OX_ITEM void ox_rows_put(const ox_merge_work *work, const ox_arena *arena, uint32_t i,
                         uint32_t first) {
    const ox_net_update net_update = work->net_updates[i];
    if (net_update.operation == OX_DELETE)
        return;
    const ox_offset edge = work->new_rows[first].start +
                           (uint32_t)(work->places[i] + work->growth[i] - work->growth[first]);
    arena->neighbours[edge] = net_update.neighbour;
    for (uint32_t k = 0; k < arena->objectives && arena->weight_bytes != 0; k++)
        ox_set_weight(arena, edge, k,
                      ox_double_of(ox_record(&work->lines, net_update.record)[OX_CHANGE_HEAD + k]));
}

// Stretches that go down move first, from the lowest edge on, and then those that go up, from the
// highest. So no edge is overwritten before it has moved.
OX_ITEM void ox_rows_merge_short(const ox_merge_work *work, const ox_adjacency *adjacency,
                                 uint32_t first, const ox_lane *lane) {
    const ox_arena *arena = &adjacency->arena;
    const ox_row old = adjacency->rows[work->net_updates[first].row];
    const ox_offset start = work->new_rows[first].start;
    const uint32_t end = ox_rows_last_net_update(work, first, 1) + 1;
    if (start != old.start)
        ox_rows_copy(arena, start, arena, old.start, work->places[first], lane);
    for (uint32_t i = first; i < end; i++) {
        const ox_piece stretch = ox_rows_stretch_after(work, old, i, first);
        for (uint32_t j = 0; j < stretch.length && start + stretch.to < stretch.from; j++)
            ox_rows_copy(arena, start + stretch.to + j, arena, stretch.from + j, 1, lane);
    }
    for (uint32_t i = end; i-- > first;) {
        const ox_piece stretch = ox_rows_stretch_after(work, old, i, first);
        for (uint32_t j = stretch.length; j-- > 0 && start + stretch.to > stretch.from;)
            ox_rows_copy(arena, start + stretch.to + j, arena, stretch.from + j, 1, lane);
    }
    for (uint32_t i = first; i < end; i++)
        ox_rows_put(work, arena, i, first);
}

// Item: an net update.
OX_ITEM void ox_rows_write(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_adjacency *adjacency = &work->sides[ox_rows_side(work, i)];
    const bool is_first = !ox_rows_share_row(work, i, i - 1);
    if (work->firsts[i] != OX_NO_INDEX)
        ox_rows_put(work, &adjacency->arena, (uint32_t)i, work->firsts[i]);
    else if (is_first)
        ox_rows_merge_short(work, adjacency, (uint32_t)i, lane);
    if (is_first)
        adjacency->rows[work->net_updates[i].row] = work->new_rows[i];
}

// Laying all rows of a side out afresh, in a new arena.
typedef struct {
    ox_adjacency adjacency;
    ox_arena arena;
    bool foreseen;    // size the rows by their capacities, which hold the lengths to come
    uint64_t *starts; // each row's new capacity, then the prefix sums
} ox_repack_work;

// Item: a vertex. The slack trades memory against rows that move.
OX_ITEM void ox_rows_measure(const ox_repack_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_row row = work->adjacency.rows[vertex];
    const uint64_t length = work->foreseen ? row.capacity : row.length;
    work->starts[vertex] = length == 0 ? 0 : OX_MIN(length + length / 16 + 1, OX_MAX_INDICES);
}

// Team item: a vertex.
OX_ITEM bool ox_rows_repack(const ox_repack_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_row old = work->adjacency.rows[vertex];
    if (ox_rows_copy_declined(lane, old.length))
        return false;
    const ox_row row = {work->starts[vertex], old.length,
                        (uint32_t)(work->starts[vertex + 1] - work->starts[vertex])};
    ox_rows_copy(&work->arena, row.start, &work->adjacency.arena, old.start, old.length, lane);
    ox_team_sync(lane);
    if (ox_lane_index(lane) == 0)
        work->adjacency.rows[vertex] = row;
    return true;
}

#endif
