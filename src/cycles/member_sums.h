// Members (kernels/cycles/member_counts.h) by name, for vertices that this rank may not own.
#ifndef OX_CYCLES_MEMBER_SUMS_H
#define OX_CYCLES_MEMBER_SUMS_H

#include "kernels/cycles/member_counts.h"
#include "kernels/runtime/device.h"

// Start it zeroed but for the members' `lengths`. Its memory is resident.
typedef struct {
    ox_id_map vertices;
    ox_members members;
    ox_members in_view; // kept zero, so that counting in a large view need not pass over it all
} ox_member_sums;

// The records of those of some vertices that have any count, in scratch.
ox_status ox_members_records(ox_device *device, ox_members members, const ox_name *names,
                             ox_index count, ox_records *records);

// Adds records on the device.
ox_status ox_member_sums_add(ox_device *device, ox_member_sums *sums, ox_records records);
// Adds the counts of some vertices.
ox_status ox_member_sums_add_counts(ox_device *device, ox_member_sums *sums, ox_members members,
                                    const ox_name *names, ox_index count);
// Members of a view's vertices, all 0 and partly in scratch, for kernels to count in. The second
// then adds what those have counted.
ox_members ox_member_sums_begin_view(ox_device *device, ox_member_sums *sums, ox_index vertices);
ox_status ox_member_sums_end_view(ox_device *device, ox_member_sums *sums, const ox_name *names);
// Gives all its records, in scratch, and is empty afterwards.
ox_status ox_member_sums_take(ox_device *device, ox_member_sums *sums, ox_records *records);
void ox_member_sums_free(ox_device *device, ox_member_sums *sums);

static inline size_t ox_members_bytes(ox_members members, size_t vertices) {
    return vertices * members.lengths * sizeof *members.counts;
}

#endif
