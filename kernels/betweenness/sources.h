// Kernels that list where the searches of betweenness start: sources, and a batch's changes.
#ifndef OX_KERNELS_BETWEENNESS_SOURCES_H
#define OX_KERNELS_BETWEENNESS_SOURCES_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

// Which *candidates*, the vertices with out-edges, to list.
typedef struct {
    uint64_t threshold; // those whose seeded hash is at most this
    // Optional, with a word for each vertex. It narrows them to the affected ones, unless those are
    // omitted, and the unaffected ones whose hash is above `unaffected_above`.
    const uint64_t *affected;
    uint64_t unaffected_above;
    bool omits_affected;
    bool as_hashes; // rather than names
} ox_source_filter;

typedef struct {
    ox_local_graph local;
    uint64_t seed;
    ox_source_filter filter;
    uint64_t *sources; // out, in no order
    uint32_t *count;   // of those; added to
} ox_betweenness_list_sources_work;

// Item: a vertex, which only its owner lists.
OX_ITEM void ox_betweenness_list_sources(const ox_betweenness_list_sources_work *work,
                                         uint64_t vertex, ox_lane *lane) {
    const ox_source_filter *filter = &work->filter;
    const uint64_t name = (uint64_t)work->local.id_map.names[vertex],
                   hash = ox_hash(work->seed, name);
    if (ox_is_owned(&work->local, (ox_index)vertex) && hash <= filter->threshold &&
        work->local.adjacency[OX_OUT].rows[vertex].length > 0 &&
        (filter->affected == NULL ||
         (filter->affected[vertex] != 0 ? !filter->omits_affected
                                        : hash > filter->unaffected_above)))
        work->sources[ox_aggregated_add32(work->count, 1)] = filter->as_hashes ? hash : name;
}

typedef struct {
    ox_local_graph local;
    const ox_net_update *net_updates; // of the out-rows
    ox_records changes;               // out, in no order: as in kernels/graph/change.h
    uint32_t *count;                  // of those; added to
} ox_betweenness_list_changes_work;

// Item: a net update. The owner of its row lists it, unless it changes only weights.
OX_ITEM void ox_betweenness_list_changes(const ox_betweenness_list_changes_work *work, uint64_t i,
                                         ox_lane *lane) {
    const ox_net_update update = work->net_updates[i];
    const ox_name *names = work->local.id_map.names;
    if (update.operation != OX_REWEIGHT && ox_is_owned(&work->local, update.row))
        ox_change_set(ox_record(&work->changes, ox_aggregated_add32(work->count, 1)),
                      (ox_operation)update.operation, names[update.row], names[update.neighbour]);
}

#endif
