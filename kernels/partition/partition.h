// Which rank owns a vertex.
#ifndef OX_KERNELS_PARTITION_PARTITION_H
#define OX_KERNELS_PARTITION_PARTITION_H

#include "kernels/runtime/records.h"

// With blocks or the hash, the owner is a function of the name, and any rank can compute it, for
// new names too. Otherwise it is in an owner table, and routing appends a word to each record that
// holds the owners of its ends.
typedef struct {
    uint32_t ranks;
    uint32_t more_blocks;       // than ranks; the ranks take the blocks in turn
    const uint64_t *last_names; // of each block but the last, ascending; NULL for the hash
    bool has_owner_table;
} ox_partition;

// An owner table gives a vertex a *placement*: its part, above its cluster. Ranks own consecutive
// parts, and store their vertices in the order of the placements.
enum { OX_CLUSTER_BITS = 40, OX_MOST_STORED_PARTS = 1 << 20 };
#define OX_NO_PLACEMENT UINT64_MAX

OX_INLINE uint64_t ox_placement(uint64_t part, uint64_t cluster) {
    return part << OX_CLUSTER_BITS | cluster;
}

OX_INLINE uint64_t ox_part_of(uint64_t placement) {
    return placement >> OX_CLUSTER_BITS;
}

// Only for a partition without an owner table.
OX_INLINE uint32_t ox_owner_of(const ox_partition *partition, ox_name name) {
    if (partition->last_names != NULL)
        return (uint32_t)ox_lower_bound(partition->last_names,
                                        partition->ranks + partition->more_blocks - 1,
                                        (uint64_t)name) %
               partition->ranks;
    return (uint32_t)((ox_mix((uint64_t)name) >> 32) * partition->ranks >> 32);
}

// The owner of end 0 or 1 of record `i`.
OX_INLINE uint32_t ox_owner_of_end(const ox_partition *partition, const ox_records *records,
                                   uint64_t i, uint64_t end) {
    const uint64_t *record = ox_record(records, i);
    return partition->has_owner_table ? (uint32_t)(record[records->words - 1] >> 32 * end)
                                      : ox_owner_of(partition, ox_record_end(record, end));
}

#endif
