#include "cycles/member_sums.h"

#include "kernels/cycles/kernels.h"
#include "kernels/partition/kernels.h"
#include "partition/id_map.h"

ox_status ox_members_records(ox_device *device, ox_members members, const ox_name *names,
                             ox_index count, ox_records *records) {
    uint32_t listed = 0;
    ox_members_list_work work = {
        members, names, ox_scratch_zeroed(device, sizeof listed), {NULL, 0, 0}};
    OX_LAUNCH(device, members_list, &work, .count = count);
    if (count > 0)
        OX_TRY(ox_device_read(device, &listed, work.count, sizeof listed));
    *records = work.listed = ox_scratch_records(device, listed, 1 + members.lengths);
    ox_device_fill(device, work.count, 0, sizeof listed);
    OX_LAUNCH(device, members_list, &work, .count = listed > 0 ? count : 0);
    return OX_OK;
}

ox_status ox_member_sums_add(ox_device *device, ox_member_sums *sums, ox_records records) {
    if (sums->vertices.table == NULL)
        ox_id_map_clear(device, &sums->vertices);
    const ox_frame frame = ox_scratch_frame(device);
    const ox_gather_ends_work ends = {records, 1, OX_SCRATCH(device, ox_name, records.count)};
    OX_LAUNCH(device, gather_ends, &ends, .count = records.count);
    OX_TRY(ox_id_map_add(device, &sums->vertices, ends.names, records.count));
    sums->members.counts =
        ox_device_grow(device, sums->members.counts,
                       ox_members_bytes(sums->members, ox_room_for(sums->vertices.count)), 0);
    const ox_members_move_work work = {sums->members, sums->vertices, records};
    OX_LAUNCH(device, members_absorb, &work, .count = records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_member_sums_add_counts(ox_device *device, ox_member_sums *sums, ox_members members,
                                    const ox_name *names, ox_index count) {
    const ox_frame frame = ox_scratch_frame(device);
    ox_records records;
    OX_TRY(ox_members_records(device, members, names, count, &records));
    OX_TRY(ox_member_sums_add(device, sums, records));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_members ox_member_sums_begin_view(ox_device *device, ox_member_sums *sums, ox_index vertices) {
    ox_members *members = &sums->in_view;
    ox_counted_vertices *counted = &members->counted;
    const size_t room = ox_room_for(vertices);
    members->lengths = sums->members.lengths;
    members->counts = ox_device_grow(device, members->counts, ox_members_bytes(*members, room), 0);
    counted->is_listed = ox_device_grow(device, counted->is_listed, room * sizeof(uint32_t), 0);
    counted->vertices = OX_SCRATCH(device, ox_index, vertices);
    counted->count = ox_scratch_zeroed(device, sizeof *counted->count);
    return *members;
}

ox_status ox_member_sums_end_view(ox_device *device, ox_member_sums *sums, const ox_name *names) {
    uint32_t count;
    OX_TRY(ox_device_read(device, &count, sums->in_view.counted.count, sizeof count));
    const ox_members_take_work work = {
        sums->in_view, names, ox_scratch_records(device, count, 1 + sums->members.lengths)};
    OX_LAUNCH(device, members_take, &work, .count = count);
    return ox_member_sums_add(device, sums, work.records);
}

ox_status ox_member_sums_take(ox_device *device, ox_member_sums *sums, ox_records *records) {
    OX_TRY(ox_members_records(device, sums->members, sums->vertices.names, sums->vertices.count,
                              records));
    ox_device_fill(device, sums->members.counts, 0,
                   ox_members_bytes(sums->members, sums->vertices.count));
    ox_id_map_clear(device, &sums->vertices);
    return OX_OK;
}

void ox_member_sums_free(ox_device *device, ox_member_sums *sums) {
    ox_id_map_free(device, &sums->vertices);
    ox_device_free(device, sums->members.counts);
    ox_device_free(device, sums->in_view.counts);
    ox_device_free(device, sums->in_view.counted.is_listed);
    sums->members.counts = NULL;
    sums->in_view = (ox_members){0};
}
