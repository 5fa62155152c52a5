// Kernels around the searches of betweenness: choosing their tasks, and reading and restoring the
// totals.
#ifndef OX_KERNELS_BETWEENNESS_BETWEENNESS_H
#define OX_KERNELS_BETWEENNESS_BETWEENNESS_H

#include "kernels/betweenness/numbers.h"

// Which vertices to list. The sources are those with out-edges whose seeded hash is at most
// `last_hash`.
typedef struct {
    uint64_t seed, last_hash;
    // Optional: of the vertices that are not affected, list only those whose hash is above
    // `last_kept`.
    const uint64_t *affected;
    uint64_t last_kept;
    bool omits_affected;
    bool as_hashes;
} ox_source_choice;

typedef struct {
    ox_local_graph local;
    ox_source_choice choice;
    const ox_net_update *net_updates;
    ox_records records;
    uint32_t *listed;
    double scale; // of the scores
    uint64_t *totals;
} ox_tasks_work;

// Item: a vertex.
OX_ITEM void ox_betweenness_choose(const ox_tasks_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_source_choice *choice = &work->choice;
    const uint64_t name = (uint64_t)work->local.id_map.names[vertex],
                   hash = ox_hash(choice->seed, name);
    if (ox_is_owned(&work->local, (ox_index)vertex) && hash <= choice->last_hash &&
        work->local.adjacency[OX_OUT].rows[vertex].length > 0 &&
        (choice->affected == NULL ||
         (choice->affected[vertex] != 0 ? !choice->omits_affected : hash > choice->last_kept)))
        work->records.data[ox_aggregated_add32(work->listed, 1)] = choice->as_hashes ? hash : name;
}

// Item: an net update of an out-row. Lists it by names, once over all ranks, unless it changes only
// weights.
OX_ITEM void ox_betweenness_name_change(const ox_tasks_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net_update = work->net_updates[i];
    const ox_name *names = work->local.id_map.names;
    if (net_update.operation != OX_REWEIGHT && ox_is_owned(&work->local, net_update.row))
        ox_change_set(ox_record(&work->records, ox_aggregated_add32(work->listed, 1)),
                      (ox_operation)net_update.operation, names[net_update.row],
                      names[net_update.neighbour]);
}

// Item: a vertex. Tally 0 is a digest.
OX_ITEM void ox_betweenness_digest(const ox_tasks_work *work, uint64_t vertex, ox_lane *lane) {
    uint64_t hash = (uint64_t)work->local.id_map.names[vertex];
    for (int word = 0; word < OX_TOTAL_WORDS; word++)
        hash = ox_hash(hash, work->totals[vertex * OX_TOTAL_WORDS + (uint64_t)word]);
    lane->tally[0] += ox_is_owned(&work->local, (ox_index)vertex) ? hash : 0;
}

// Item: a record of a vertex's name, and then its score. The lowest bits are rounded away, so that
// a whole score comes out whole. The products in the sum are exact, so no backend rounds otherwise.
OX_ITEM void ox_betweenness_score(const ox_tasks_work *work, uint64_t i, ox_lane *lane) {
    enum { NOISY_BITS = 12 };
    uint64_t *record = ox_record(&work->records, i);
    const uint64_t vertex = ox_find_owned(&work->local, (ox_name)record[0]);
    if (vertex == OX_NO_INDEX)
        return;
    const uint64_t *words = work->totals + vertex * OX_TOTAL_WORDS;
    const double total =
        (double)words[0] + ((double)words[1] * 0x1p-24 + (double)words[2] * 0x1p-56);
    const uint64_t rounded =
        (ox_bits_of(total) + ((uint64_t)1 << (NOISY_BITS - 1))) >> NOISY_BITS << NOISY_BITS;
    record[1] = ox_bits_of(ox_double_of(rounded) * work->scale);
}

// Item: a record of an owned vertex's name, and then its total.
OX_ITEM void ox_betweenness_list(const ox_tasks_work *work, uint64_t i, ox_lane *lane) {
    uint64_t *record = ox_record(&work->records, i);
    const uint64_t vertex = ox_id_map_find(&work->local.id_map, (ox_name)record[0]);
    for (uint64_t word = 0; word < OX_TOTAL_WORDS; word++)
        record[1 + word] = work->totals[vertex * OX_TOTAL_WORDS + word];
}

// Item: such a record.
OX_ITEM void ox_betweenness_restore(const ox_tasks_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *record = ox_record(&work->records, i);
    const uint64_t vertex = ox_id_map_find(&work->local.id_map, ox_record_end(record, 0));
    for (uint64_t word = 0; word < OX_TOTAL_WORDS && vertex != OX_NO_INDEX; word++)
        work->totals[vertex * OX_TOTAL_WORDS + word] = record[1 + word];
}

#endif
