// The owner table, and the kernels that fill and read it; see src/partition/owner_table.h.
#ifndef OX_KERNELS_PARTITION_OWNER_TABLE_H
#define OX_KERNELS_PARTITION_OWNER_TABLE_H

#include "kernels/partition/id_map.h"
#include "kernels/partition/partition.h"
#include "kernels/runtime/lane.h"

// One rank's shard of a table from names to placements, on the device. Names hash to shards.
typedef struct {
    ox_id_map id_map;
    uint64_t *placements; // by index
    uint64_t parts;       // 0 if there is no table
} ox_owner_table;

typedef struct {
    ox_records entries;   // a name, which the id map has, and its placement
    ox_owner_table table; // its placements are written
} ox_owner_table_store_work;

// Item: an entry. A file may repeat a name, so the store is atomic.
OX_ITEM void ox_owner_table_store(const ox_owner_table_store_work *work, uint64_t i,
                                  ox_lane *lane) {
    const uint64_t *entry = ox_record(&work->entries, i);
    const ox_index index = ox_id_map_find(&work->table.id_map, ox_record_end(entry, 0));
    ox_atomic_swap64(&work->table.placements[index], entry[1]);
}

typedef struct {
    ox_owner_table table;
    const ox_name *names; // that hash to this shard
    uint64_t *placements; // out
} ox_owner_table_find_work;

// Item: a name.
OX_ITEM void ox_owner_table_find(const ox_owner_table_find_work *work, uint64_t i, ox_lane *lane) {
    const ox_index index = ox_id_map_find(&work->table.id_map, work->names[i]);
    work->placements[i] = index != OX_NO_INDEX ? work->table.placements[index] : OX_NO_PLACEMENT;
}

typedef struct {
    ox_records records;
    uint32_t ends;              // 1 or 2
    const uint64_t *placements; // `ends` for each record
    uint64_t parts;
    ox_partition shards;
    ox_records with_owners; // out: the records, with their ends' owners in one more word
} ox_owner_table_append_work;

// Item: a record. A name without a placement is owned by the rank of its shard.
OX_ITEM void ox_owner_table_append(const ox_owner_table_append_work *work, uint64_t i,
                                   ox_lane *lane) {
    const uint64_t *record = ox_record(&work->records, i);
    uint64_t *copy = ox_record(&work->with_owners, i), owners = 0;
    for (uint32_t end = 0; end < work->ends; end++) {
        const uint64_t placement = work->placements[i * work->ends + end];
        const uint64_t owner = placement == OX_NO_PLACEMENT
                                   ? ox_owner_of(&work->shards, ox_record_end(record, end))
                                   : ox_part_of(placement) * work->shards.ranks / work->parts;
        owners |= owner << 32 * end;
    }
    for (uint32_t word = 0; word < work->records.words; word++)
        copy[word] = record[word];
    copy[work->records.words] = owners;
}

#endif
