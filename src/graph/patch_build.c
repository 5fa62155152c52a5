#include "graph/patch_build.h"

#include "kernels/steps.h"

// The rows of one side, from the hops from `first` to before `end`.
typedef struct {
    uint32_t side, first, end;
} selection;

// Counts the fetched edges that go into those rows, and makes their keys once there is room.
static void list_edges(ox_device *device, const ox_patch *patch, selection rows,
                       ox_build_work *work) {
    work->edge_count = 0;
    for (uint32_t i = OX_SIDES * rows.first; i < OX_SIDES * rows.end; i++) {
        const ox_stretch *stretch = &patch->fetched[i / OX_SIDES][i % OX_SIDES];
        work->edges = stretch->edges;
        work->turned = i % OX_SIDES != rows.side;
        const uint64_t count =
            work->turned && !patch->request.joined ? 0 : stretch->end - stretch->begin;
        OX_LAUNCH(device, patch_key, work, .count = work->sorted.keys != NULL ? count : 0);
        work->edge_count += count;
    }
}

static ox_side build_side(ox_device *device, const ox_patch *patch, selection rows) {
    const ox_index vertices = patch->work.directory.count;
    ox_build_work work = {.index_bits = ox_bit_width(vertices)};
    list_edges(device, patch, rows, &work);
    const uint64_t count = work.edge_count;
    work.built.rows = OX_SCRATCH(device, ox_row, vertices);
    work.built.arena.ends = OX_SCRATCH(device, ox_index, count);
    const ox_frame frame = ox_scratch_frame(device);
    work.sorted = ox_scratch_pairs(device, count);
    work.places = OX_SCRATCH(device, uint64_t, count + 1);
    list_edges(device, patch, rows, &work);
    ox_device_sort(device, &work.sorted, count, 2 * work.index_bits + 1);
    OX_LAUNCH(device, patch_distinguish, &work, .count = count);
    ox_device_scan(device, work.places, count);
    OX_LAUNCH(device, patch_build_end, &work, .count = count);
    OX_LAUNCH(device, patch_build_row, &work, .count = vertices);
    ox_scratch_release(device, frame);
    return work.built;
}

void ox_patch_build(ox_device *device, ox_patch *patch) {
    const uint32_t split = patch->work.portion != OX_WHOLE_PORTION;
    for (uint32_t side = 0; side < OX_SIDES; side++) {
        patch->side[side] = build_side(device, patch, (selection){side, split, patch->work.hop});
        patch->own[side] =
            split ? build_side(device, patch, (selection){side, 0, 1}) : patch->side[side];
    }
}
