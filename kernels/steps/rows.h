// Steps that merge sorted edits into the rows of one side.
//
// The edits of a row cut it into stretches of surviving edges, each of which shifts by the net
// growth before it. Stretches that move are cut into pieces, copied out and copied back, so a hub
// is as parallel as many small rows, and edges before a row's first edit are not touched.
#ifndef OX_KERNELS_STEPS_ROWS_H
#define OX_KERNELS_STEPS_ROWS_H

#include "kernels/change.h"
#include "kernels/lane.h"
#include "kernels/slice.h"

enum { OX_PIECE_EDGES = 512 }; // balance against the number of pieces

typedef struct {
    ox_offset from, staged;
    uint32_t first_edit, to; // the row, and the place in it
    uint32_t length;
} ox_piece;

// What a plan claims.
typedef struct {
    uint64_t appended; // edges at the arena's end, for rows that outgrow their place
    uint64_t staged;
    uint32_t pieces;
} ox_claims;

typedef struct {
    ox_side side;
    ox_offset arena_used;
    const ox_edit *edits; // ascending by row, then end
    uint32_t edit_count;
    ox_records lines;
    uint32_t *places; // for each edit: its place in the old row
    uint64_t *growth; // for each edit: +1, 0 or -1; then the prefix sums, modulo 2^64
    uint32_t *firsts; // for each edit: the first edit of its row
    ox_row *new_rows; // for each first edit
    ox_piece *pieces;
    ox_claims *claims;
    ox_arena stage;
} ox_merge_work;

// Item: an edit.
OX_ITEM void ox_rows_locate(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_edit edit = work->edits[i];
    work->places[i] = ox_row_place(&work->side, work->side.rows[edit.row], edit.end);
    work->growth[i] = edit.operation == OX_INSERT   ? 1
                      : edit.operation == OX_DELETE ? UINT64_MAX
                                                    : 0;
}

// The last edit of edit i's row in the direction `way` (1 or -1), by galloping.
OX_ITEM uint32_t ox_rows_last_edit(const ox_merge_work *work, int64_t i, int64_t way) {
    const ox_index row = work->edits[i].row;
    bool widening = true;
    for (int64_t stride = 1; stride > 0; stride = widening ? stride * 2 : stride / 2) {
        const int64_t next = i + way * stride;
        if (next >= 0 && next < work->edit_count && work->edits[next].row == row)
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
    ox_piece *pieces = work->pieces + ox_atomic_add32(&work->claims->pieces, count);
    const ox_offset staged = ox_atomic_add64(&work->claims->staged, stretch.length);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t done = i * OX_PIECE_EDGES;
        const ox_piece piece = {stretch.from + done, staged + done, stretch.first_edit,
                                stretch.to + done,
                                OX_MIN(stretch.length - done, (uint32_t)OX_PIECE_EDGES)};
        pieces[i] = piece;
    }
}

// Item: an edit. Plans the stretch after it; a row's first edit also plans the row itself.
OX_ITEM void ox_rows_plan(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_edit edit = work->edits[i];
    const ox_row old = work->side.rows[edit.row];
    const uint32_t first = ox_rows_last_edit(work, (int64_t)i, -1);
    work->firsts[i] = first;
    const bool is_last = i + 1 == work->edit_count || work->edits[i + 1].row != edit.row;
    const uint32_t from = work->places[i] + (edit.operation != OX_INSERT);
    const uint32_t until = is_last ? old.length : work->places[i + 1];
    if (i != first && from == until)
        return;

    const uint32_t last = ox_rows_last_edit(work, (int64_t)i, 1);
    const uint32_t length = old.length + (uint32_t)(work->growth[last + 1] - work->growth[first]);
    const bool moves = length > old.capacity;
    if (i == first) {
        ox_row row = {old.start, length, old.capacity};
        if (moves) {
            row.capacity = length + length / 2 + 1;
            row.start = work->arena_used + ox_atomic_add64(&work->claims->appended, row.capacity);
            const ox_piece head = {old.start, 0, first, 0, work->places[i]};
            ox_rows_add_stretch(work, head);
        }
        work->new_rows[i] = row;
    }
    const uint32_t shift = (uint32_t)(work->growth[i + 1] - work->growth[first]);
    const ox_piece stretch = {old.start + from, 0, first, from + shift, until - from};
    if (moves || shift != 0)
        ox_rows_add_stretch(work, stretch);
}

// Copies `length` edges between places that do not overlap. The target's weights may be wider.
OX_ITEM void ox_rows_copy(const ox_arena *to, ox_offset to_start, const ox_arena *from,
                          ox_offset from_start, uint32_t length, const ox_lane *lane) {
    OX_TEAM_FOR (i, length, lane)
        to->ends[to_start + i] = from->ends[from_start + i];
    if (to->weight_bytes != from->weight_bytes) {
        OX_TEAM_FOR (i, length, lane)
            for (uint32_t k = 0; k < to->objectives; k++)
                ox_set_weight(to, to_start + i, k, ox_weight(from, from_start + i, k));
        return;
    }
    const uint64_t k = to->objectives, count = to->weight_bytes == 0 ? 0 : length * k;
    for (uint64_t i = ox_lane_index(lane); i < count; i += ox_team_size(lane)) {
        if (to->weight_bytes == 4)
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
    ox_rows_copy(&work->stage, piece.staged, &work->side.arena, piece.from, piece.length, lane);
    return true;
}

// Team item: a piece.
OX_ITEM bool ox_rows_unstage(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_piece piece = work->pieces[i];
    if (ox_rows_copy_declined(lane, piece.length))
        return false;
    ox_rows_copy(&work->side.arena, work->new_rows[piece.first_edit].start + piece.to, &work->stage,
                 piece.staged, piece.length, lane);
    return true;
}

// Item: an edit.
OX_ITEM void ox_rows_write(const ox_merge_work *work, uint64_t i, ox_lane *lane) {
    const ox_edit edit = work->edits[i];
    const uint32_t first = work->firsts[i];
    const ox_row row = work->new_rows[first];
    if (i == first)
        work->side.rows[edit.row] = row;
    if (edit.operation == OX_DELETE)
        return;
    const ox_arena *arena = &work->side.arena;
    const ox_offset edge =
        row.start + (uint32_t)(work->places[i] + work->growth[i] - work->growth[first]);
    arena->ends[edge] = edit.end;
    for (uint32_t k = 0; k < arena->objectives && arena->weight_bytes != 0; k++)
        ox_set_weight(arena, edge, k,
                      ox_double_of(ox_record(&work->lines, edit.record)[OX_CHANGE_HEAD + k]));
}

// Laying all rows of a side out afresh, in a new arena.
typedef struct {
    ox_side side;
    ox_arena arena;
    bool foreseen;    // size the rows by their capacities, which hold the lengths to come
    uint64_t *starts; // each row's new capacity, then the prefix sums
} ox_repack_work;

// Item: a vertex. The slack trades memory against rows that move.
OX_ITEM void ox_rows_measure(const ox_repack_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_row row = work->side.rows[vertex];
    const uint64_t length = work->foreseen ? row.capacity : row.length;
    work->starts[vertex] = length == 0 ? 0 : OX_MIN(length + length / 16 + 1, OX_MAX_INDICES);
}

// Team item: a vertex.
OX_ITEM bool ox_rows_repack(const ox_repack_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_row old = work->side.rows[vertex];
    if (ox_rows_copy_declined(lane, old.length))
        return false;
    const ox_row row = {work->starts[vertex], old.length,
                        (uint32_t)(work->starts[vertex + 1] - work->starts[vertex])};
    ox_rows_copy(&work->arena, row.start, &work->side.arena, old.start, old.length, lane);
    ox_team_sync(lane);
    if (ox_lane_index(lane) == 0)
        work->side.rows[vertex] = row;
    return true;
}

#endif
