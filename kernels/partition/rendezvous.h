// Kernels that move values between a name's home and the ranks that hold the name.
#ifndef OX_KERNELS_PARTITION_RENDEZVOUS_H
#define OX_KERNELS_PARTITION_RENDEZVOUS_H

#include "kernels/graph/change.h"
#include "kernels/runtime/lane.h"

// What a value does to the one whose place it comes to.
typedef enum { OX_REPLACE, OX_KEEP_LEAST, OX_ADD } ox_merging;

typedef struct {
    ox_id_map id_map;
    ox_records names; // each record's first word
    ox_index *indices;
    const uint64_t *from;
    uint64_t *to;
    ox_merging merging;
} ox_rendezvous_work;

// Item: a record. Finds its name's index.
OX_ITEM void ox_rendezvous_find(const ox_rendezvous_work *work, uint64_t i, ox_lane *lane) {
    ox_expect_names(&work->id_map, ox_record(&work->names, i), work->names.words,
                    work->names.count - i);
    work->indices[i] = ox_id_map_find(&work->id_map, ox_change_end(ox_record(&work->names, i), 0));
}

// Item: an index. Takes the value there.
OX_ITEM void ox_rendezvous_take(const ox_rendezvous_work *work, uint64_t i, ox_lane *lane) {
    work->to[i] = work->from[work->indices[i]];
}

// Item: an index. Brings a value there.
OX_ITEM void ox_rendezvous_bring(const ox_rendezvous_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *to = &work->to[work->indices[i]];
    const uint64_t value = work->from[i];
    if (work->merging == OX_REPLACE)
        *to = value;
    else if (work->merging == OX_ADD)
        ox_atomic_add64(to, value);
    else if (value < ox_load64(to))
        ox_atomic_min64(to, value);
}

#endif
