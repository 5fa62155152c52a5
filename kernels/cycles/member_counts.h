// *Members*: for each vertex, how many cycles of each length pass through it. They are moved
// between ranks and tables as records of a name and its counts.
#ifndef OX_KERNELS_CYCLES_MEMBER_COUNTS_H
#define OX_KERNELS_CYCLES_MEMBER_COUNTS_H

#include "kernels/partition/id_map.h"
#include "kernels/runtime/lane.h"

// The vertices that have any count, in no order.
typedef struct {
    uint32_t *is_listed; // by vertex
    ox_index *vertices;
    uint32_t *count;
} ox_counted_vertices;

// On the device. The sums are modulo 2^64, so they may be negative on the way.
typedef struct {
    uint64_t *counts; // by vertex, and then by length from 2
    uint32_t lengths;
    bool subtracts;              // the cycles that are found are lost ones
    ox_counted_vertices counted; // optional
} ox_members;

OX_ITEM void ox_members_add(const ox_members *members, ox_index vertex, uint32_t length,
                            uint64_t cycles) {
    const ox_counted_vertices *counted = &members->counted;
    if (cycles == 0)
        return;
    ox_atomic_add64(&members->counts[(uint64_t)vertex * members->lengths + length - 2],
                    members->subtracts ? 0 - cycles : cycles);
    if (counted->is_listed != NULL && ox_load32(&counted->is_listed[vertex]) == 0 &&
        ox_atomic_swap32(&counted->is_listed[vertex], 1) == 0)
        counted->vertices[ox_atomic_add32(counted->count, 1)] = vertex;
}

typedef struct {
    ox_members members;
    const ox_name *names;
    uint32_t *count;   // out, from 0: the records
    ox_records listed; // out, optional, in no order
} ox_members_list_work;

// Item: a vertex. It has a record if any of its counts is not 0.
OX_ITEM void ox_members_list(const ox_members_list_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *counts = work->members.counts + i * work->members.lengths;
    uint64_t any = 0;
    for (uint32_t k = 0; k < work->members.lengths; k++)
        any |= counts[k];
    if (any == 0)
        return;
    const uint32_t at = ox_aggregated_add32(work->count, 1);
    for (uint32_t word = 0; word < work->listed.words; word++)
        ox_record(&work->listed, at)[word] =
            word == 0 ? (uint64_t)work->names[i] : counts[word - 1];
}

typedef struct {
    ox_members members;
    const ox_name *names;
    ox_records records; // out
} ox_members_take_work;

// Item: a counted vertex. Its counts move to a record, and it is listed no more.
OX_ITEM void ox_members_take(const ox_members_take_work *work, uint64_t i, ox_lane *lane) {
    const ox_index vertex = work->members.counted.vertices[i];
    uint64_t *counts = work->members.counts + (uint64_t)vertex * work->members.lengths;
    uint64_t *record = ox_record(&work->records, i);
    record[0] = (uint64_t)work->names[vertex];
    for (uint32_t k = 0; k < work->members.lengths; k++) {
        record[1 + k] = counts[k];
        counts[k] = 0;
    }
    work->members.counted.is_listed[vertex] = 0;
}

// Item: one of the counts. Its tally is the number of those that are not 0.
OX_ITEM void ox_members_count_rows(const ox_members *members, uint64_t i, ox_lane *lane) {
    lane->tally[0] += members->counts[i] != 0;
}

typedef struct {
    ox_members members;
    ox_id_map vertices;
    ox_records records;
} ox_members_move_work;

// Item: a record. Its counts are added to its vertex's. Only a damaged file has one without a
// vertex.
OX_ITEM void ox_members_absorb(const ox_members_move_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *record = ox_record(&work->records, i);
    const ox_index vertex = ox_id_map_find(&work->vertices, (ox_name)record[0]);
    for (uint32_t k = 0; k < work->members.lengths && vertex != OX_NO_INDEX; k++)
        ox_members_add(&work->members, vertex, k + 2, record[1 + k]);
}

// Item: a record. It is filled with its vertex's counts.
OX_ITEM void ox_members_fill(const ox_members_move_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *record = ox_record(&work->records, i);
    const uint64_t vertex = ox_id_map_find(&work->vertices, (ox_name)record[0]);
    for (uint32_t k = 0; k < work->members.lengths; k++)
        record[1 + k] = work->members.counts[vertex * work->members.lengths + k];
}

#endif
