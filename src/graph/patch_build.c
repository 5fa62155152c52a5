#include "graph/patch_build.h"

#include "kernels/steps.h"

static ox_side fetched_side(const ox_patch *patch, ox_row *rows) {
    return (ox_side){rows, {.ends = patch->work.ends}};
}

static ox_side sort_side(ox_device *device, const ox_patch *patch, ox_row *rows, ox_index count) {
    const ox_build_work work = {.fetched = fetched_side(patch, rows),
                                .index_bits = ox_bit_width(patch->work.directory.count)};
    OX_LAUNCH(device, patch_sort_row, &work, .count = count);
    return work.fetched;
}

static ox_side join_side(ox_device *device, const ox_patch *patch, uint32_t side) {
    const ox_index vertices = patch->work.directory.count;
    const uint64_t count = patch->fetched_edges;
    ox_build_work work = {.edge_count = count, .index_bits = ox_bit_width(vertices)};
    work.built.rows = OX_SCRATCH(device, ox_row, vertices);
    work.built.arena.ends = OX_SCRATCH(device, ox_index, count);
    const ox_frame frame = ox_scratch_frame(device);
    work.sorted = ox_scratch_pairs(device, count);
    work.places = OX_SCRATCH(device, uint64_t, count + 1);
    for (uint32_t from = 0; from < OX_SIDES; from++) {
        work.fetched = fetched_side(patch, patch->work.rows[from]);
        work.turned = from != side;
        OX_LAUNCH(device, patch_key, &work, .count = vertices);
    }
    ox_device_sort(device, &work.sorted, count, 2 * work.index_bits + 1);
    OX_LAUNCH(device, patch_distinguish, &work, .count = count);
    ox_device_scan(device, work.places, count);
    OX_LAUNCH(device, patch_build_end, &work, .count = count);
    OX_LAUNCH(device, patch_build_row, &work, .count = vertices);
    ox_scratch_release(device, frame);
    return work.built;
}

void ox_patch_build(ox_device *device, ox_patch *patch) {
    const ox_patch_work *work = &patch->work;
    for (uint32_t side = 0; side < OX_SIDES; side++) {
        patch->side[side] = patch->request.joined
                                ? join_side(device, patch, side)
                                : sort_side(device, patch, work->rows[side], work->directory.count);
        patch->own[side] = work->portion == OX_WHOLE_PORTION
                               ? patch->side[side]
                               : sort_side(device, patch, patch->own[side].rows, patch->own_count);
    }
}
