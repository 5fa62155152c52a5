#include "graph/directory.h"

#include "kernels/steps.h"

enum { SMALLEST_TABLE = 64 };

// The next multiple of about a sixteenth of the count.
ox_index ox_room_for(ox_index count) {
    const uint64_t grain = (uint64_t)1 << (OX_MAX(ox_bit_width(count), 9U) - 5);
    return (ox_index)OX_MIN((count / grain + 1) * grain, OX_MAX_INDICES);
}

static void empty_table(ox_device *device, ox_directory *directory, uint64_t size) {
    directory->table =
        ox_device_grow(device, directory->table, size * sizeof(ox_index), OX_UNFILLED);
    directory->mask = size - 1;
    ox_device_fill(device, directory->table, 0xff, size * sizeof(ox_index));
}

void ox_directory_clear(ox_device *device, ox_directory *directory) {
    directory->count = 0;
    empty_table(device, directory, SMALLEST_TABLE);
}

void ox_directory_enter_all(ox_device *device, ox_directory *directory) {
    empty_table(device, directory,
                OX_MAX((uint64_t)2 << ox_bit_width(directory->count), SMALLEST_TABLE));
    OX_LAUNCH(device, directory_enter, &(ox_directory_work){.directory = *directory},
              .count = directory->count);
}

void ox_directory_free(ox_device *device, ox_directory *directory) {
    ox_device_free(device, directory->names);
    ox_device_free(device, directory->table);
    *directory = (ox_directory){0};
}

// Leaves the new names in work->unknown, sorted, and their distinct ranks in work->places.
static ox_status sort_unknown(ox_device *device, ox_directory_work *work, uint64_t count,
                              uint64_t *unknown) {
    work->places = OX_SCRATCH(device, uint64_t, count + 2);
    OX_TRY(ox_device_status(device));
    work->all_bits = work->places + count + 1;
    ox_device_fill(device, work->all_bits, 0, sizeof(uint64_t));
    OX_LAUNCH(device, directory_sift, work, .count = count);
    ox_device_scan(device, work->places, count);
    uint64_t found[2];
    OX_TRY(ox_device_read(device, found, work->places + count, sizeof found));
    *unknown = found[0];
    work->unknown = ox_scratch_pairs(device, *unknown);
    OX_LAUNCH(device, directory_collect, work, .count = *unknown > 0 ? count : 0);
    ox_device_sort(device, &work->unknown, *unknown, ox_bit_width(found[1]));
    OX_LAUNCH(device, directory_distinguish, work, .count = *unknown);
    ox_device_scan(device, work->places, *unknown);
    return OX_OK;
}

ox_status ox_directory_add(ox_device *device, ox_directory *directory, const ox_name *names,
                           uint64_t count) {
    if (count == 0)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    ox_directory_work work = {.directory = *directory, .wanted = names, .first = directory->count};
    uint64_t unknown, added = 0;
    OX_TRY(sort_unknown(device, &work, count, &unknown));
    if (unknown > 0)
        OX_TRY(ox_device_read(device, &added, work.places + unknown, sizeof added));
    if (directory->count + added >= OX_MAX_INDICES)
        return OX_FAIL("one rank cannot hold 2^31 vertices, ghosts included; use more ranks");

    const ox_index total = directory->count + (ox_index)added;
    directory->names =
        ox_device_grow(device, directory->names, ox_room_for(total) * sizeof(ox_name), OX_UNFILLED);
    work.directory = *directory;
    OX_LAUNCH(device, directory_append, &work, .count = unknown);
    directory->count = total;
    work.directory = *directory;
    if (2 * (uint64_t)total > directory->mask) // at most half full keeps the probes short
        ox_directory_enter_all(device, directory);
    else
        OX_LAUNCH(device, directory_enter, &work, .count = added);
    ox_scratch_release(device, frame);
    return OX_OK;
}
