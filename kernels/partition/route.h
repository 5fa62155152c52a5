// Kernels that key records for sorting: by the rank that they go to, or by one of their words.
#ifndef OX_KERNELS_PARTITION_ROUTE_H
#define OX_KERNELS_PARTITION_ROUTE_H

#include "kernels/partition/partition.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_partition partition;
    ox_records records;
    uint32_t ends;  // 1 or 2
    ox_pairs pairs; // out: for each end, a rank and the record's number
} ox_route_key_by_owner_work;

// Item: an end of a record. A rank that owns both ends gets the record once, so the second key is
// then one past the last rank.
OX_ITEM void ox_route_key_by_owner(const ox_route_key_by_owner_work *work, uint64_t i,
                                   ox_lane *lane) {
    const uint64_t end = work->ends == 2 ? i % 2 : 0, number = work->ends == 2 ? i / 2 : i;
    const uint32_t owner = ox_owner_of_end(&work->partition, &work->records, number, end);
    const bool twice =
        end == 1 && owner == ox_owner_of_end(&work->partition, &work->records, number, 0);
    work->pairs.keys[i] = twice ? work->partition.ranks : owner;
    work->pairs.values[i] = (uint32_t)number;
}

typedef struct {
    const uint64_t *owners; // sorted
    uint64_t count;
    uint64_t *starts; // out: where each rank's begin
} ox_route_bound_work;

// Item: a rank, or one past the last.
OX_ITEM void ox_route_bound(const ox_route_bound_work *work, uint64_t rank, ox_lane *lane) {
    work->starts[rank] = ox_lower_bound(work->owners, work->count, rank);
}

typedef struct {
    ox_records records;
    uint32_t word;
    ox_pairs pairs; // out: that word, and the record's number
} ox_route_key_by_word_work;

// Item: a record.
OX_ITEM void ox_route_key_by_word(const ox_route_key_by_word_work *work, uint64_t i,
                                  ox_lane *lane) {
    work->pairs.keys[i] = ox_record(&work->records, i)[work->word];
    work->pairs.values[i] = (uint32_t)i;
}

#endif
