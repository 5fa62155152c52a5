// A rank's part of the graph, as kernels see it. Every pointer is to device memory.
//
// A rank knows the vertices that it owns, and ghosts: the remote ends of its edges. Both kinds
// share one range of indices. An owned vertex has its whole out-row and
// in-row. A ghost has an out-row of its edges to owned vertices, and no in-row. Rows are sorted by
// index.
#ifndef OX_KERNELS_GRAPH_LOCAL_GRAPH_H
#define OX_KERNELS_GRAPH_LOCAL_GRAPH_H

#include "kernels/graph/change.h"

// Which rank owns a name. Any rank can tell, for new names too, unless the partition is listed.
typedef struct {
    uint32_t ranks;
    const uint64_t *last_names; // of each rank but the last, ascending; NULL to deal by hash
    bool is_listed; // in a owner table, from which records get their owners as a last word
} ox_partition;

// A listed vertex's place is its part, and then its cluster. Ranks own consecutive parts.
enum { OX_CLUSTER_BITS = 40, OX_MOST_STORED_PARTS = 1 << 20 };
#define OX_NO_PLACE UINT64_MAX

OX_INLINE uint64_t ox_place_in(uint64_t part, uint64_t cluster) {
    return part << OX_CLUSTER_BITS | cluster;
}

OX_INLINE uint64_t ox_part_of(uint64_t place) {
    return place >> OX_CLUSTER_BITS;
}

// Not for a listed partition.
OX_INLINE uint32_t ox_owner_of(const ox_partition *partition, ox_name name) {
    if (partition->last_names != NULL)
        return (uint32_t)ox_lower_bound(partition->last_names, partition->ranks - 1,
                                        (uint64_t)name);
    return (uint32_t)((ox_mix((uint64_t)name) >> 32) * partition->ranks >> 32);
}

// The owner of a record's first or second name.
OX_INLINE uint32_t ox_owner_of_end(const ox_partition *partition, const ox_records *records,
                                   uint64_t i, uint64_t end) {
    const uint64_t *record = ox_record(records, i);
    return partition->is_listed ? (uint32_t)(record[records->words - 1] >> 32 * end)
                                : ox_owner_of(partition, ox_change_end(record, end));
}

// Names by index, and an open-addressed table of indices by name.
typedef struct {
    ox_name *names;
    ox_index *table;
    uint64_t mask; // the table's size, less one
    ox_index count;
} ox_id_map;

// Runs of 16 names share a cache line. The golden ratio spreads consecutive runs almost without a
// collision. After one, a thorough hash takes over, and moves a whole run past the next one.
OX_INLINE uint64_t ox_id_map_probe(const ox_id_map *id_map, ox_name name, uint64_t attempt) {
    const uint64_t run = (uint64_t)name >> 4, lines = (id_map->mask >> 4) + 1;
    const uint64_t line =
        attempt == 0 ? (run * 0x9e3779b97f4a7c15ULL >> 32) * lines >> 32 : ox_mix(run);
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

typedef struct __attribute__((aligned(16))) ox_row {
    ox_offset start;
    uint32_t length, capacity;
} ox_row;

// The edges of all rows of one side, with gaps.
typedef struct {
    ox_index *neighbours; // of each edge; the top bit is a mark, set only while cycles count
    void *weights;        // an edge's objectives side by side
    uint32_t objectives;
    // 0 while every weight is 1, 2 while all are whole and below 2^16, 4 while floats lose nothing
    uint32_t weight_bytes;
} ox_arena;

#define OX_EDGE_MARK 0x80000000U

OX_INLINE double ox_weight(const ox_arena *arena, ox_offset edge, uint32_t objective) {
    const uint64_t at = edge * arena->objectives + objective;
    if (arena->weight_bytes == 2)
        return ((const uint16_t *)arena->weights)[at];
    if (arena->weight_bytes == 4)
        return (double)((const float *)arena->weights)[at];
    return arena->weight_bytes == 8 ? ((const double *)arena->weights)[at] : 1.0;
}

OX_INLINE void ox_set_weight(const ox_arena *arena, ox_offset edge, uint32_t objective,
                             double weight) {
    const uint64_t at = edge * arena->objectives + objective;
    if (arena->weight_bytes == 2)
        ((uint16_t *)arena->weights)[at] = (uint16_t)weight;
    else if (arena->weight_bytes == 4)
        ((float *)arena->weights)[at] = (float)weight;
    else if (arena->weight_bytes == 8)
        ((double *)arena->weights)[at] = weight;
}

// The least weight_bytes that holds this weight exactly.
OX_INLINE uint32_t ox_weight_bytes(double weight) {
    if (weight == 1.0)
        return 0;
    if (weight >= 0 && weight <= UINT16_MAX && ox_bits_of((uint16_t)weight) == ox_bits_of(weight))
        return 2;
    return weight > -3e38 && weight < 3e38 && (double)(float)weight == weight ? 4 : 8;
}

typedef struct {
    ox_row *rows;
    ox_arena arena;
} ox_adjacency;

enum { OX_OUT, OX_IN, OX_DIRECTIONS };

// A row's far ends, or a stretch of them, and a word that goes with each.
typedef struct {
    const ox_index *neighbours;
    uint32_t length, tag;
} ox_run;

// A vertex's row, with the vertex as its tag; empty for OX_NO_INDEX.
OX_INLINE ox_run ox_run_of(const ox_adjacency *adjacency, ox_index vertex) {
    ox_run run = {adjacency->arena.neighbours, 0, vertex};
    if (vertex != OX_NO_INDEX) {
        const ox_row row = adjacency->rows[vertex];
        run.neighbours += row.start;
        run.length = row.length;
    }
    return run;
}

// The place among ascending ends where `end` is, or would go.
OX_INLINE uint32_t ox_neighbour_position(const ox_index *ends, uint32_t length, ox_index end) {
    uint32_t low = 0, high = length;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if ((ends[middle] & ~OX_EDGE_MARK) < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

OX_INLINE uint32_t ox_row_position(const ox_adjacency *adjacency, ox_row row, ox_index end) {
    return row.length == 0
               ? 0
               : ox_neighbour_position(adjacency->arena.neighbours + row.start, row.length, end);
}

#define OX_NO_EDGE UINT64_MAX

// Where the row holds `end`, or OX_NO_EDGE.
OX_INLINE ox_offset ox_row_find(const ox_adjacency *adjacency, ox_row row, ox_index end) {
    const uint32_t place = ox_row_position(adjacency, row, end);
    return place < row.length &&
                   (adjacency->arena.neighbours[row.start + place] & ~OX_EDGE_MARK) == end
               ? row.start + place
               : OX_NO_EDGE;
}

typedef struct {
    ox_id_map id_map;
    ox_adjacency adjacency[OX_DIRECTIONS];
    ox_partition partition;
    uint32_t rank;
    ox_name first_thru;               // as in ox_zones
    ox_index first_ghost, ghosts_end; // loading leaves its ghosts here, after the owned vertices

    // The last two are NULL on a single rank.
    uint8_t *is_ghost;
    // For an owned vertex, bit (r mod 64) is set once rank r has owned one of its out-neighbours.
    uint64_t *mirror_ranks;
} ox_local_graph;

OX_INLINE bool ox_is_owned(const ox_local_graph *local, ox_index vertex) {
    return local->is_ghost == NULL || !local->is_ghost[vertex];
}

// The index of a name, or OX_NO_INDEX unless this rank owns it.
OX_INLINE ox_index ox_find_owned(const ox_local_graph *local, ox_name name) {
    const ox_index vertex = ox_id_map_find(&local->id_map, name);
    return vertex != OX_NO_INDEX && ox_is_owned(local, vertex) ? vertex : OX_NO_INDEX;
}

// A *zone* is a vertex whose name is below `first_thru`. It may begin or end a path, and is never
// in its middle.
typedef struct {
    const ox_name *names; // by index
    ox_name first_thru;   // 0 in a graph without zones
} ox_zones;

// They hold until the id map grows.
OX_INLINE ox_zones ox_zones_of(const ox_local_graph *local) {
    const ox_zones zones = {local->id_map.names, local->first_thru};
    return zones;
}

OX_INLINE bool ox_is_zone(ox_zones zones, ox_index vertex) {
    return zones.first_thru != 0 && zones.names[vertex] < zones.first_thru;
}

// One net change to a row. The weights are those of record `record` of the batch.
typedef struct __attribute__((aligned(16))) {
    ox_index row, neighbour;
    uint32_t record;
    uint32_t operation; // an ox_operation; OX_INSERT only if the edge is new
} ox_net_update;

#endif
