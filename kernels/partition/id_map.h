// The id map: from global vertex names to local indices, and back. src/partition/id_map.h grows it.
#ifndef OX_KERNELS_PARTITION_ID_MAP_H
#define OX_KERNELS_PARTITION_ID_MAP_H

#include "kernels/runtime/records.h"

// The name of an index that has been freed. No look-up asks for it, so the index's slot in the
// table is a *tombstone*, which probes pass over. It stays one when the index gets another name.
#define OX_FREE_NAME ((ox_name)-2)

// Names by index, and an open-addressed table of indices by name. Both are on the device.
typedef struct {
    ox_name *names;
    ox_index *table;
    uint64_t mask;   // the table's size, less one
    ox_index count;  // free indices included
    ox_index reused; // times that a free index got a name and a second slot, since the last rehash
} ox_id_map;

// A stack of an id map's free indices, on the device.
typedef struct {
    ox_index *indices;
    uint64_t *count;
} ox_free_list;

// A name that has just got an index.
typedef struct {
    ox_index index;
    uint32_t position; // of one of its repeats, among the names that were given
} ox_added_name;

// The slot to try. Groups of 16 consecutive names share a cache line, and Fibonacci hashing spreads
// consecutive groups almost without a collision. After one, a thorough hash takes over, and each
// further attempt moves a whole group past the next one.
OX_INLINE uint64_t ox_id_map_probe(const ox_id_map *id_map, ox_name name, uint64_t attempt) {
    const uint64_t group = (uint64_t)name >> 4, lines = (id_map->mask >> 4) + 1;
    const uint64_t line =
        attempt == 0 ? (group * 0x9e3779b97f4a7c15ULL >> 32) * lines >> 32 : ox_mix(group);
    return (line * 16 + (uint64_t)name % 16 + attempt * 17) & id_map->mask;
}

// The index of a name, or OX_NO_INDEX.
OX_INLINE ox_index ox_id_map_find(const ox_id_map *id_map, ox_name name) {
    for (uint64_t attempt = 0;; attempt++) {
        const ox_index index = id_map->table[ox_id_map_probe(id_map, name, attempt)];
        if (index == OX_NO_INDEX || id_map->names[index] == name)
            return index;
    }
}

enum { OX_PREFETCH_DISTANCE = 8 }; // in look-ups: hidden latency against lines that leave the cache

// A hint that `left` names, `stride` words apart, are about to be looked up in turn. A look-up is
// two dependent reads, so each is prefetched at its own distance. A GPU needs no such help.
// Unless inlined, this would pass for a function without effects, and be dropped.
__attribute__((always_inline)) OX_INLINE void
ox_id_map_prefetch(const ox_id_map *id_map, const uint64_t *words, uint64_t stride, uint64_t left) {
#ifndef __CUDACC__
    if (left <= 2 * (uint64_t)OX_PREFETCH_DISTANCE)
        return;
    const ox_name later = ox_record_end(words, stride * 2 * OX_PREFETCH_DISTANCE),
                  sooner = ox_record_end(words, stride * OX_PREFETCH_DISTANCE);
    __builtin_prefetch(&id_map->table[ox_id_map_probe(id_map, later, 0)]);
    const ox_index index = id_map->table[ox_id_map_probe(id_map, sooner, 0)];
    if (index != OX_NO_INDEX)
        __builtin_prefetch(&id_map->names[index]);
#endif
}

#endif
