// Kernels that group records by the rank they go to, and put records in order.
#ifndef OX_KERNELS_PARTITION_ROUTE_H
#define OX_KERNELS_PARTITION_ROUTE_H

#include "kernels/graph/change.h"
#include "kernels/graph/local_graph.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_records from, to;
    ox_partition partition;
    uint32_t ends;    // how many leading names of a record are addresses: 1 or 2
    uint32_t word;    // the word to sort by
    ox_pairs pairs;   // a sort key, and the record it stands for
    uint64_t *starts; // for each rank and one more: where its pairs begin
} ox_route_work;

// Item: an end of a record. A rank that owns both ends gets the record once.
OX_ITEM void ox_route_address(const ox_route_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t end = work->ends == 2 ? i % 2 : 0, number = work->ends == 2 ? i / 2 : i;
    const uint32_t owner = ox_owner_of_end(&work->partition, &work->from, number, end);
    const bool twice =
        end == 1 && owner == ox_owner_of_end(&work->partition, &work->from, number, 0);
    work->pairs.keys[i] = twice ? work->partition.ranks : owner;
    work->pairs.values[i] = (uint32_t)number;
}

// Item: a rank, or one past the last.
OX_ITEM void ox_route_bound(const ox_route_work *work, uint64_t rank, ox_lane *lane) {
    work->starts[rank] = ox_lower_bound(work->pairs.keys, work->from.count * work->ends, rank);
}

// Item: a record.
OX_ITEM void ox_route_key(const ox_route_work *work, uint64_t i, ox_lane *lane) {
    work->pairs.keys[i] = ox_record(&work->from, i)[work->word];
    work->pairs.values[i] = (uint32_t)i;
}

// Item: a record of `to`.
OX_ITEM void ox_route_gather(const ox_route_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *from = ox_record(&work->from, work->pairs.values[i]);
    uint64_t *to = ox_record(&work->to, i);
    for (uint32_t word = 0; word < work->to.words; word++)
        to[word] = from[word];
}

#endif
