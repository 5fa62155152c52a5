// Kernels that move words by index: gather, scatter, and the names out of records.
#ifndef OX_KERNELS_PARTITION_GATHER_H
#define OX_KERNELS_PARTITION_GATHER_H

#include "kernels/runtime/lane.h"
#include "kernels/runtime/records.h"

typedef struct {
    const ox_index *indices;
    const uint64_t *from;
    uint64_t *to;
} ox_gather_work;

// Item: an index, at which a value is read.
OX_ITEM void ox_gather_words(const ox_gather_work *work, uint64_t i, ox_lane *lane) {
    work->to[i] = work->from[work->indices[i]];
}

typedef struct {
    const ox_index *by_old; // the new index of each old one
    ox_index *indices;      // replaced
} ox_replace_indices_work;

// Item: an index.
OX_ITEM void ox_replace_indices(const ox_replace_indices_work *work, uint64_t i, ox_lane *lane) {
    work->indices[i] = work->by_old[work->indices[i]];
}

// How a scattered value is reduced with the one that is there.
typedef enum { OX_REDUCE_REPLACE, OX_REDUCE_MIN, OX_REDUCE_SUM } ox_reduction;

typedef struct {
    const ox_index *indices; // distinct, for OX_REDUCE_REPLACE
    const uint64_t *from;
    uint64_t *to;
    ox_reduction reduction;
} ox_scatter_work;

// Item: an index, at which a value is written.
OX_ITEM void ox_scatter_words(const ox_scatter_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *to = &work->to[work->indices[i]];
    const uint64_t value = work->from[i];
    if (work->reduction == OX_REDUCE_REPLACE)
        *to = value;
    else if (work->reduction == OX_REDUCE_SUM)
        ox_atomic_add64(to, value);
    else if (value < ox_load64(to))
        ox_atomic_min64(to, value);
}

typedef struct {
    const uint32_t *order; // for each record of `to`, its number in `from`
    ox_records from, to;
} ox_gather_records_work;

// Item: a record of `to`.
OX_ITEM void ox_gather_records(const ox_gather_records_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *from = ox_record(&work->from, work->order[i]);
    uint64_t *to = ox_record(&work->to, i);
    for (uint32_t word = 0; word < work->to.words; word++)
        to[word] = from[word];
}

typedef struct {
    ox_records records;
    uint32_t ends;  // 1 or 2
    ox_name *names; // out: `ends` for each record
} ox_gather_ends_work;

// Item: an end of a record.
OX_ITEM void ox_gather_ends(const ox_gather_ends_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t end = work->ends == 2 ? i % 2 : 0, number = work->ends == 2 ? i / 2 : i;
    work->names[i] = ox_record_end(ox_record(&work->records, number), end);
}

#endif
