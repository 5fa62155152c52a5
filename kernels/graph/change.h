// A change to the graph, as parsers write it and devices read it.
//
// A record is 64-bit words: source, target, then the bits of each weight. Names leave their top
// bits free, and these two bits hold the operation. Records without weights mean a weight of 1.
#ifndef OX_KERNELS_GRAPH_CHANGE_H
#define OX_KERNELS_GRAPH_CHANGE_H

#include "base/ids.h"

typedef enum {
    OX_INSERT,   // insert the edge, or set its weights
    OX_REWEIGHT, // set the weights of an edge that exists
    OX_DELETE,
    OX_DECLARE, // create the vertex that both ends name
} ox_operation;

enum { OX_CHANGE_HEAD = 2 }; // the words before the weights

#define OX_KEEP_WEIGHT UINT64_MAX // in place of a weight's bits

OX_INLINE void ox_change_set(uint64_t *record, ox_operation operation, ox_name source,
                             ox_name target) {
    record[0] = (uint64_t)source | ((uint64_t)operation & 1) << 63;
    record[1] = (uint64_t)target | ((uint64_t)operation >> 1) << 63;
}

OX_INLINE ox_operation ox_change_operation(const uint64_t *record) {
    return (ox_operation)(record[0] >> 63 | record[1] >> 63 << 1);
}

// End 0 is the source, end 1 the target.
OX_INLINE ox_name ox_change_end(const uint64_t *record, uint64_t end) {
    return (ox_name)(record[end] & INT64_MAX);
}

// Records in device memory.
typedef struct {
    uint64_t *data;
    uint64_t count;
    uint32_t words; // in each record
} ox_records;

OX_INLINE uint64_t *ox_record(const ox_records *records, uint64_t i) {
    return records->data + i * records->words;
}

#endif
