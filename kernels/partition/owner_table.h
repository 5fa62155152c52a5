// Kernels for a listed partition, whose places are kept at the names' homes.
#ifndef OX_KERNELS_PARTITION_OWNER_TABLE_H
#define OX_KERNELS_PARTITION_OWNER_TABLE_H

#include "kernels/graph/change.h"
#include "kernels/runtime/lane.h"

// One rank's share of a table from names to places. That rank is the names' home.
typedef struct {
    ox_id_map id_map;
    uint64_t *places;
    uint64_t parts; // 0 if there is no owner table
} ox_owner_table;

typedef struct {
    ox_owner_table owner_table;
    ox_partition homes;
    ox_records records, addressed;
    uint32_t ends; // how many leading words of a record are names: 1 or 2
    ox_name *names;
    uint64_t *places;
} ox_owner_table_work;

// Item: an end of a record.
OX_ITEM void ox_owner_table_name(const ox_owner_table_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t end = work->ends == 2 ? i % 2 : 0, number = work->ends == 2 ? i / 2 : i;
    work->names[i] = ox_change_end(ox_record(&work->records, number), end);
}

// Item: a record of a name and its place.
OX_ITEM void ox_owner_table_enter(const ox_owner_table_work *work, uint64_t i, ox_lane *lane) {
    const ox_index index = ox_id_map_find(&work->owner_table.id_map, work->names[i]);
    ox_atomic_swap64(&work->owner_table.places[index], ox_record(&work->records, i)[1]);
}

// Item: a name that has arrived at its home.
OX_ITEM void ox_owner_table_answer(const ox_owner_table_work *work, uint64_t i, ox_lane *lane) {
    const ox_index index = ox_id_map_find(&work->owner_table.id_map, work->names[i]);
    work->places[i] = index != OX_NO_INDEX ? work->owner_table.places[index] : OX_NO_PLACE;
}

// Item: a record. Copies it, with its ends' owners in one more word. A name without a place is
// owned by its home.
OX_ITEM void ox_owner_table_address(const ox_owner_table_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *record = ox_record(&work->records, i);
    uint64_t *copy = ox_record(&work->addressed, i), owners = 0;
    for (uint32_t end = 0; end < work->ends; end++) {
        const uint64_t place = work->places[i * work->ends + end];
        const uint64_t owner =
            place == OX_NO_PLACE ? ox_owner_of(&work->homes, ox_change_end(record, end))
                                 : ox_part_of(place) * work->homes.ranks / work->owner_table.parts;
        owners |= owner << 32 * end;
    }
    for (uint32_t word = 0; word < work->records.words; word++)
        copy[word] = record[word];
    copy[work->records.words] = owners;
}

#endif
