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

void ox_id_map_rehash(ox_device *device, ox_id_map *id_map) {
    empty_table(device, id_map, OX_MAX((uint64_t)2 << ox_bit_width(id_map->count), SMALLEST_TABLE));
    OX_LAUNCH(device, id_map_insert, &(ox_id_map_insert_work){.id_map = *id_map},
              .count = id_map->count);
}

void ox_id_map_free(ox_device *device, ox_id_map *id_map) {
    ox_device_free(device, id_map->names);
    ox_device_free(device, id_map->table);
    *id_map = (ox_id_map){0};
}

// Names that an id map lacks, in scratch.
typedef struct {
    const uint64_t *names; // sorted, with repeats
    uint64_t count;
    const uint64_t *offsets; // of each among the distinct ones, and then the number of those
} unknown_names;

static ox_status sort_unknown(ox_device *device, const ox_id_map *id_map, const ox_name *names,
                              uint64_t count, unknown_names *unknown) {
    struct {
        uint64_t count, all_bits;
    } found; // they follow the offsets, so that one read brings both
    uint64_t *offsets = OX_SCRATCH(device, uint64_t, count + 2);
    OX_TRY(ox_device_status(device));
    const ox_id_map_flag_work flag = {
        .id_map = *id_map, .names = names, .flags = offsets, .all_bits = offsets + count + 1};
    ox_device_fill(device, flag.all_bits, 0, sizeof(uint64_t));
    OX_LAUNCH(device, id_map_flag_unknown, &flag, .count = count);
    ox_device_scan(device, offsets, count);
    OX_TRY(ox_device_read(device, &found, offsets + count, sizeof found));

    ox_pairs pairs = ox_scratch_pairs(device, found.count);
    const ox_id_map_compact_work compact = {.names = names, .offsets = offsets, .unknown = pairs};
    OX_LAUNCH(device, id_map_compact, &compact, .count = found.count > 0 ? count : 0);
    ox_device_sort(device, &pairs, found.count, ox_bit_width(found.all_bits));
    const ox_flag_distinct_work distinct = {.keys = pairs.keys, .flags = offsets};
    OX_LAUNCH(device, flag_distinct, &distinct, .count = found.count);
    ox_device_scan(device, offsets, found.count);
    *unknown = (unknown_names){pairs.keys, found.count, offsets};
    return OX_OK;
}

ox_status ox_id_map_add(ox_device *device, ox_id_map *id_map, const ox_name *names,
                        uint64_t count) {
    if (count == 0)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    unknown_names unknown;
    uint64_t added = 0;
    OX_TRY(sort_unknown(device, id_map, names, count, &unknown));
    if (unknown.count > 0)
        OX_TRY(ox_device_read(device, &added, unknown.offsets + unknown.count, sizeof added));
    if (id_map->count + added >= OX_MAX_INDICES)
        return OX_FAIL("one rank cannot hold 2^31 vertices, ghosts included; use more ranks");

    const ox_index first = id_map->count, total = first + (ox_index)added;
    id_map->names =
        ox_device_grow(device, id_map->names, ox_room_for(total) * sizeof(ox_name), OX_UNFILLED);
    const ox_id_map_append_work append = {
        .unknown = unknown.names, .offsets = unknown.offsets, .id_map = *id_map};
    OX_LAUNCH(device, id_map_append, &append, .count = unknown.count);
    id_map->count = total;
    const ox_id_map_insert_work insert = {.id_map = *id_map, .first = first};
    if (2 * (uint64_t)total > id_map->mask) // at most half full keeps the probes short
        ox_id_map_rehash(device, id_map);
    else
        OX_LAUNCH(device, id_map_insert, &insert, .count = added);
    ox_scratch_release(device, frame);
    return OX_OK;
}
