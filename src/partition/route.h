// Dividing names into ranges, as a sample sort does, and sending records to the owners of their
// ends.
#ifndef OX_PARTITION_ROUTE_H
#define OX_PARTITION_ROUTE_H

#include "kernels/partition/partition.h"
#include "mpi/network.h"

// Names sampled evenly from this rank's `weight` records, in host memory.
typedef struct {
    const ox_name *names;
    size_t count;
    uint64_t weight;
} ox_name_sample;

// How many names each rank should sample for each part: balance against the cost of gathering them.
enum { OX_SAMPLES_A_PART = 256 };

// Divides all names into `parts` ranges of about equal weight, and writes the last name of each
// to `last_names`, in host memory. The last range ends at the largest possible name. Collective.
ox_status ox_divide_names(ox_comm *comm, ox_name_sample sample, size_t parts, uint64_t *last_names);

// Sends each record to the owners of its first `ends` names, 1 or 2, and to each only once. Records
// arrive in scratch, in the order of their senders, and in the order they had there. Collective.
ox_status ox_route(ox_network *network, const ox_partition *partition, ox_records records,
                   uint32_t ends, ox_delivery *delivery);

// The same, but fills delivery->order on a single rank too.
ox_status ox_route_in_order(ox_network *network, const ox_partition *partition, ox_records records,
                            uint32_t ends, ox_delivery *delivery);

// Routing takes several times its records' size in scratch. This gives the number of slices in
// which all ranks should route long lists, of which this rank's has `count` records. Collective.
ox_status ox_count_slices(ox_comm *comm, uint64_t count, uint64_t *slices);

// One of so many nearly equal slices.
ox_records ox_slice_of(ox_records records, uint64_t slice, uint64_t slices);

// Sorts records stably by one word, which must be below 2^63. The result is in scratch.
ox_records ox_sort_records(ox_device *device, ox_records records, uint32_t word);

#endif
