// Records: arrays of 64-bit words, which are what ranks exchange and files are parsed into.
//
// A record begins with one or two vertex names, its *ends*. A name leaves its word's top bit free.
#ifndef OX_KERNELS_RUNTIME_RECORDS_H
#define OX_KERNELS_RUNTIME_RECORDS_H

#include "base/ids.h"

// A view, which owns nothing. The memory is on the device unless a function says otherwise.
typedef struct {
    uint64_t *data;
    uint64_t count;
    uint32_t words; // in each record
} ox_records;

// Numbers that ride in a message's header, and are reduced over the ranks.
typedef struct {
    uint64_t sums[6], maxima[2];
} ox_piggyback;

OX_INLINE void ox_piggyback_add(ox_piggyback *all, const ox_piggyback *some) {
    for (size_t i = 0; i < OX_COUNT_OF(some->sums); i++)
        all->sums[i] += some->sums[i];
    for (size_t i = 0; i < OX_COUNT_OF(some->maxima); i++)
        all->maxima[i] = OX_MAX(all->maxima[i], some->maxima[i]);
}

OX_INLINE uint64_t *ox_record(const ox_records *records, uint64_t i) {
    return records->data + i * records->words;
}

// The name at end 0 or 1: of an edge, the source or the target.
OX_INLINE ox_name ox_record_end(const uint64_t *record, uint64_t end) {
    return (ox_name)(record[end] & INT64_MAX);
}

#endif
