#include "graph/rows.h"

#include "kernels/graph/kernels.h"

// An arena has this fraction spare for rows that move: memory against how often it is repacked.
enum { SPARE_DIVISOR = 8, LEAST_SPARE = 64 };

void ox_arena_free(ox_device *device, ox_arena *arena) {
    ox_device_free(device, arena->neighbours);
    ox_device_free(device, arena->weights);
    *arena = (ox_arena){0};
}

static size_t weights_bytes(const ox_arena *arena, ox_offset edges) {
    return edges * arena->objectives * arena->weight_bytes;
}

// `work` says how to size the rows and how wide the weights are.
static ox_status repack(ox_graph *graph, uint32_t direction, ox_repack_work work, ox_offset spare) {
    ox_device *device = graph->device;
    const ox_index vertices = graph->local.id_map.count;
    const ox_frame frame = ox_scratch_frame(device);
    work.adjacency = graph->local.adjacency[direction];
    work.starts = OX_SCRATCH(device, uint64_t, vertices + 1);
    OX_LAUNCH(device, rows_measure, &work, .count = vertices);
    ox_device_scan(device, work.starts, vertices);
    ox_offset used;
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_device_read(device, &used, work.starts + vertices, sizeof used));

    const ox_offset size = used + used / SPARE_DIVISOR + spare + LEAST_SPARE;
    work.arena.objectives = graph->objectives;
    work.arena.neighbours = ox_device_grow(device, NULL, size * sizeof(ox_index), OX_UNFILLED);
    if (work.arena.weight_bytes != 0)
        work.arena.weights =
            ox_device_grow(device, NULL, weights_bytes(&work.arena, size), OX_UNFILLED);
    OX_LAUNCH(device, rows_repack, &work, .count = vertices);
    ox_arena_free(device, &graph->local.adjacency[direction].arena);
    graph->local.adjacency[direction].arena = work.arena;
    graph->extent[direction] = (ox_arena_extent){used, size};
    ox_scratch_release(device, frame);
    return ox_device_status(device);
}

ox_status ox_rows_lay_out(ox_graph *graph, uint32_t direction, uint32_t weight_bytes) {
    return repack(graph, direction,
                  (ox_repack_work){.foreseen = true, .arena.weight_bytes = weight_bytes}, 0);
}

// Queues the plan. Each net update makes at most two stretches, and a stretch makes one piece more
// than its full ones.
static ox_merge_work plan(ox_graph *graph, const ox_batch *batch) {
    ox_device *device = graph->device;
    const uint32_t count = batch->net_counts[OX_OUT] + batch->net_counts[OX_IN];
    ox_merge_work work = {.sides = {graph->local.adjacency[OX_OUT], graph->local.adjacency[OX_IN]},
                          .arena_used = {graph->extent[OX_OUT].used, graph->extent[OX_IN].used},
                          .net_updates = batch->net_updates[OX_OUT],
                          .out_count = batch->net_counts[OX_OUT],
                          .net_update_count = count,
                          .lines = batch->lines,
                          .claims = ox_scratch_zeroed(device, sizeof(ox_claims))};
    const ox_offset edges = work.arena_used[OX_OUT] + work.arena_used[OX_IN];
    work.places = OX_SCRATCH(device, uint32_t, count);
    work.growth = OX_SCRATCH(device, uint64_t, (size_t)count + 1);
    work.firsts = OX_SCRATCH(device, uint32_t, count);
    work.new_rows = OX_SCRATCH(device, ox_row, count);
    work.pieces = OX_SCRATCH(device, ox_piece, 2 * (size_t)count + edges / OX_PIECE_EDGES);
    OX_LAUNCH(device, rows_locate, &work, .count = count);
    ox_device_scan(device, work.growth, count);
    OX_LAUNCH(device, rows_plan, &work, .count = count);
    return work;
}

static void carry_out(ox_device *device, ox_merge_work *work, ox_claims claims) {
    const ox_frame frame = ox_scratch_frame(device);
    work->stage = work->sides[OX_OUT].arena;
    work->stage.neighbours = OX_SCRATCH(device, ox_index, claims.staged);
    work->stage.weights = ox_scratch(device, weights_bytes(&work->stage, claims.staged));
    OX_LAUNCH(device, rows_stage, work, .count = claims.pieces);
    OX_LAUNCH(device, rows_unstage, work, .count = claims.pieces);
    OX_LAUNCH(device, rows_write, work, .count = work->net_update_count);
    ox_scratch_release(device, frame);
}

// Carries the plan out if both sides fit; if not, repacks so that a later try will.
static ox_status try_to_merge(ox_graph *graph, const ox_batch *batch, bool *merged) {
    ox_merge_work work = plan(graph, batch);
    ox_claims claims;
    OX_TRY(ox_device_read(graph->device, &claims, work.claims, sizeof claims));

    *merged = true;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++) {
        const uint32_t had = work.sides[direction].arena.weight_bytes;
        const uint32_t needed = OX_MAX(had, ox_batch_weight_bytes(batch->tally));
        const ox_arena_extent extent = graph->extent[direction];
        if (needed == had && extent.used + claims.appended[direction] <= extent.size)
            continue;
        *merged = false;
        OX_TRY(repack(graph, direction, (ox_repack_work){.arena.weight_bytes = needed},
                      2 * claims.appended[direction]));
    }
    if (!*merged)
        return OX_OK;
    carry_out(graph->device, &work, claims);
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++)
        graph->extent[direction].used += claims.appended[direction];
    return OX_OK;
}

ox_status ox_rows_merge(ox_graph *graph, const ox_batch *batch) {
    for (bool merged = batch->net_counts[OX_OUT] == 0; !merged;) {
        const ox_frame frame = ox_scratch_frame(graph->device);
        OX_TRY(try_to_merge(graph, batch, &merged));
        ox_scratch_release(graph->device, frame);
    }
    return OX_OK;
}
