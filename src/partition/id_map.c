#include "partition/id_map.h"

#include "kernels/partition/kernels.h"

enum { SMALLEST_TABLE = 64 };

// The next multiple of about a sixteenth of the count.
ox_index ox_room_for(ox_index count) {
    const uint64_t grain = (uint64_t)1 << (OX_MAX(ox_bit_width(count), 9U) - 5);
    return (ox_index)OX_MIN((count / grain + 1) * grain, OX_MAX_INDICES);
}

static void empty_table(ox_device *device, ox_id_map *id_map, uint64_t size) {
    id_map->table = ox_device_grow(device, id_map->table, size * sizeof(ox_index), OX_UNFILLED);
    id_map->mask = size - 1;
    ox_device_fill(device, id_map->table, 0xff, size * sizeof(ox_index));
}

void ox_id_map_clear(ox_device *device, ox_id_map *id_map) {
    id_map->count = 0;
    empty_table(device, id_map, SMALLEST_TABLE);
}

void ox_id_map_enter_all(ox_device *device, ox_id_map *id_map) {
    empty_table(device, id_map, OX_MAX((uint64_t)2 << ox_bit_width(id_map->count), SMALLEST_TABLE));
    OX_LAUNCH(device, id_map_enter, &(ox_id_map_work){.id_map = *id_map}, .count = id_map->count);
}

void ox_id_map_free(ox_device *device, ox_id_map *id_map) {
    ox_device_free(device, id_map->names);
    ox_device_free(device, id_map->table);
    *id_map = (ox_id_map){0};
}

// Leaves the new names in work->unknown, sorted, and their distinct ranks in work->places.
static ox_status sort_unknown(ox_device *device, ox_id_map_work *work, uint64_t count,
                              uint64_t *unknown) {
    work->places = OX_SCRATCH(device, uint64_t, count + 2);
    OX_TRY(ox_device_status(device));
    work->all_bits = work->places + count + 1;
    ox_device_fill(device, work->all_bits, 0, sizeof(uint64_t));
    OX_LAUNCH(device, id_map_sift, work, .count = count);
    ox_device_scan(device, work->places, count);
    uint64_t found[2];
    OX_TRY(ox_device_read(device, found, work->places + count, sizeof found));
    *unknown = found[0];
    work->unknown = ox_scratch_pairs(device, *unknown);
    OX_LAUNCH(device, id_map_collect, work, .count = *unknown > 0 ? count : 0);
    ox_device_sort(device, &work->unknown, *unknown, ox_bit_width(found[1]));
    OX_LAUNCH(device, id_map_distinguish, work, .count = *unknown);
    ox_device_scan(device, work->places, *unknown);
    return OX_OK;
}

ox_status ox_id_map_add(ox_device *device, ox_id_map *id_map, const ox_name *names,
                        uint64_t count) {
    if (count == 0)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    ox_id_map_work work = {.id_map = *id_map, .wanted = names, .first = id_map->count};
    uint64_t unknown, added = 0;
    OX_TRY(sort_unknown(device, &work, count, &unknown));
    if (unknown > 0)
        OX_TRY(ox_device_read(device, &added, work.places + unknown, sizeof added));
    if (id_map->count + added >= OX_MAX_INDICES)
        return OX_FAIL("one rank cannot hold 2^31 vertices, ghosts included; use more ranks");

    const ox_index total = id_map->count + (ox_index)added;
    id_map->names =
        ox_device_grow(device, id_map->names, ox_room_for(total) * sizeof(ox_name), OX_UNFILLED);
    work.id_map = *id_map;
    OX_LAUNCH(device, id_map_append, &work, .count = unknown);
    id_map->count = total;
    work.id_map = *id_map;
    if (2 * (uint64_t)total > id_map->mask) // at most half full keeps the probes short
        ox_id_map_enter_all(device, id_map);
    else
        OX_LAUNCH(device, id_map_enter, &work, .count = added);
    ox_scratch_release(device, frame);
    return OX_OK;
}
