// Kernels that give indices to new names.
#ifndef OX_KERNELS_PARTITION_ID_MAP_H
#define OX_KERNELS_PARTITION_ID_MAP_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_id_map id_map;
    const ox_name *wanted; // in any order, with repeats, known names and OX_NO_NAME
    uint64_t *places;      // a flag for each item, then its prefix sums
    ox_pairs unknown;
    uint64_t *all_bits; // the unknown names, or-ed together
    ox_index first;     // the first index to enter in the table
} ox_id_map_work;

// Item: a wanted name.
OX_ITEM void ox_id_map_sift(const ox_id_map_work *work, uint64_t i, ox_lane *lane) {
    const ox_name name = work->wanted[i];
    const bool unknown = name != OX_NO_NAME && (i < 2 || work->wanted[i - 2] != name) &&
                         ox_id_map_find(&work->id_map, name) == OX_NO_INDEX;
    work->places[i] = unknown;
    if (unknown && ((uint64_t)name & ~ox_load64(work->all_bits)) != 0)
        ox_atomic_or64(work->all_bits, (uint64_t)name);
}

// Item: a wanted name.
OX_ITEM void ox_id_map_collect(const ox_id_map_work *work, uint64_t i, ox_lane *lane) {
    if (work->places[i + 1] == work->places[i])
        return;
    work->unknown.keys[work->places[i]] = (uint64_t)work->wanted[i];
    work->unknown.values[work->places[i]] = 0;
}

// Item: a sorted unknown name.
OX_ITEM void ox_id_map_distinguish(const ox_id_map_work *work, uint64_t i, ox_lane *lane) {
    work->places[i] = i == 0 || work->unknown.keys[i] != work->unknown.keys[i - 1];
}

// Item: a sorted unknown name.
OX_ITEM void ox_id_map_append(const ox_id_map_work *work, uint64_t i, ox_lane *lane) {
    if (work->places[i + 1] != work->places[i])
        work->id_map.names[work->id_map.count + work->places[i]] = (ox_name)work->unknown.keys[i];
}

// Item: an index from `first`. The names are distinct, so any free place will do.
OX_ITEM void ox_id_map_enter(const ox_id_map_work *work, uint64_t i, ox_lane *lane) {
    const ox_id_map *id_map = &work->id_map;
    const ox_index index = work->first + (ox_index)i;
    uint64_t attempt = 0;
    while (ox_atomic_cas32(&id_map->table[ox_id_map_probe(id_map, id_map->names[index], attempt)],
                           OX_NO_INDEX, index) != OX_NO_INDEX)
        attempt++;
}

#endif
