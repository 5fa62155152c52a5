// Kernels that give indices to new names: filter out the known ones, sort the rest, give each
// distinct one a free index or the next, and insert those in the hash table.
#ifndef OX_KERNELS_PARTITION_ID_MAP_ADD_H
#define OX_KERNELS_PARTITION_ID_MAP_ADD_H

#include "kernels/partition/id_map.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_id_map id_map;
    const ox_name *names; // in any order, with repeats, known names and OX_NO_NAME
    uint64_t *flags;      // out: whether each is unknown
    uint64_t *all_bits;   // out: the unknown names, or-ed together
} ox_id_map_flag_work;

// Item: a name. Edge lists often repeat the name two words back, which need not be looked up again.
OX_ITEM void ox_id_map_flag_unknown(const ox_id_map_flag_work *work, uint64_t i, ox_lane *lane) {
    const ox_name name = work->names[i];
    const bool unknown = name != OX_NO_NAME && (i < 2 || work->names[i - 2] != name) &&
                         ox_id_map_find(&work->id_map, name) == OX_NO_INDEX;
    work->flags[i] = unknown;
    if (unknown && ((uint64_t)name & ~ox_load64(work->all_bits)) != 0)
        ox_atomic_or64(work->all_bits, (uint64_t)name);
}

typedef struct {
    const ox_name *names;
    const uint64_t *offsets; // the prefix sums of the flags
    ox_pairs unknown;        // out: a name and its position
} ox_id_map_compact_work;

// Item: a name.
OX_ITEM void ox_id_map_compact(const ox_id_map_compact_work *work, uint64_t i, ox_lane *lane) {
    if (work->offsets[i + 1] == work->offsets[i])
        return;
    work->unknown.keys[work->offsets[i]] = (uint64_t)work->names[i];
    work->unknown.values[work->offsets[i]] = (uint32_t)i;
}

typedef struct {
    const uint64_t *keys; // sorted
    uint64_t *flags;      // out: whether each is the first of its value
} ox_flag_distinct_work;

// Item: a key.
OX_ITEM void ox_flag_distinct(const ox_flag_distinct_work *work, uint64_t i, ox_lane *lane) {
    work->flags[i] = i == 0 || work->keys[i] != work->keys[i - 1];
}

// One prefix sum counts the new names, and from this bit up those that may have a free index.
enum { OX_MAY_REUSE_SHIFT = 32 };

typedef struct {
    const uint32_t *positions; // of the sorted names
    const uint8_t *may_reuse;  // by position
    uint64_t *flags;           // of ox_flag_distinct; added to
} ox_id_map_flag_reuse_work;

// Item: an unknown name.
OX_ITEM void ox_id_map_flag_reuse(const ox_id_map_flag_reuse_work *work, uint64_t i,
                                  ox_lane *lane) {
    if (work->flags[i] != 0 && work->may_reuse[work->positions[i]])
        work->flags[i] += (uint64_t)1 << OX_MAY_REUSE_SHIFT;
}

typedef struct {
    ox_pairs unknown;        // sorted
    const uint64_t *offsets; // the prefix sums of their flags
    ox_id_map id_map;        // gets the names
    ox_free_list free_list;  // its count becomes `left`, if any are taken
    ox_index left, taken;    // its indices that stay, and those above them
    ox_added_name *added;    // out, optional: the distinct names
} ox_id_map_assign_work;

// Item: an unknown name. The first that may take the free indices do, and the rest are appended.
OX_ITEM void ox_id_map_assign(const ox_id_map_assign_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t before = work->offsets[i], flag = work->offsets[i + 1] - before;
    if (flag == 0)
        return;
    const uint32_t number = (uint32_t)before;
    const ox_index taken = OX_MIN((ox_index)(before >> OX_MAY_REUSE_SHIFT), work->taken);
    const ox_added_name added = {flag >> OX_MAY_REUSE_SHIFT != 0 && taken < work->taken
                                     ? work->free_list.indices[work->left + taken]
                                     : work->id_map.count + number - taken,
                                 work->unknown.values[i]};
    work->id_map.names[added.index] = (ox_name)work->unknown.keys[i];
    if (work->added != NULL)
        work->added[number] = added;
    if (i == 0 && work->taken > 0)
        *work->free_list.count = work->left;
}

typedef struct {
    ox_id_map id_map; // its table is written
    ox_index first;
    const ox_index *listed; // optional
} ox_id_map_insert_work;

// Item: an index from `first`, or a listed one. The names are distinct, so the first free slot will
// do.
OX_ITEM void ox_id_map_insert(const ox_id_map_insert_work *work, uint64_t i, ox_lane *lane) {
    const ox_id_map *id_map = &work->id_map;
    const ox_index index = work->listed != NULL ? work->listed[i] : work->first + (ox_index)i;
    if (id_map->names[index] == OX_FREE_NAME)
        return;
#ifndef __CUDACC__ // an atomic waits for its line, and holds back the reads after it
    if (id_map->count - index > OX_PREFETCH_DISTANCE)
        __builtin_prefetch(
            &id_map->table[ox_id_map_probe(id_map, id_map->names[index + OX_PREFETCH_DISTANCE], 0)],
            1);
#endif
    uint64_t attempt = 0;
    while (ox_atomic_cas32(&id_map->table[ox_id_map_probe(id_map, id_map->names[index], attempt)],
                           OX_NO_INDEX, index) != OX_NO_INDEX)
        attempt++;
}

typedef struct {
    ox_id_map id_map;
    ox_records records;
    ox_index *indices; // out: of each record's first name
} ox_id_map_look_up_work;

// Item: a record.
OX_ITEM void ox_id_map_look_up(const ox_id_map_look_up_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *record = ox_record(&work->records, i);
    ox_id_map_prefetch(&work->id_map, record, work->records.words, work->records.count - i);
    work->indices[i] = ox_id_map_find(&work->id_map, ox_record_end(record, 0));
}

#endif
