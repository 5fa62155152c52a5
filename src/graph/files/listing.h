// Taking a graph's vertices or edges off the devices in ascending order, in passes of a bounded
// size.
#ifndef OX_GRAPH_FILES_LISTING_H
#define OX_GRAPH_FILES_LISTING_H

#include "graph/graph.h"

// One rank's consecutive part of one pass, in host memory that lasts until the sink returns. It may
// be empty.
typedef struct {
    const uint64_t *records;
    size_t count;
    uint32_t words;
    uint64_t first; // the number of the first record in the whole listing
    uint64_t total; // records in the whole listing
} ox_listed;

// Rows that every rank has, as a part in which the first lists them all.
static inline ox_listed ox_listed_by_first(const ox_graph *graph, const ox_changes *rows) {
    return (ox_listed){rows->records, graph->local.rank == 0 ? rows->count : 0, rows->words, 0,
                       rows->count};
}

// Called on every rank for every pass, so it may be collective. There is at least one pass.
typedef ox_status ox_listing_sink(void *context, const ox_listed *part);

// Queues work that fills records on the device after their first word, an owned vertex's name.
typedef void ox_listing_filler(void *context, ox_records records);

typedef struct {
    bool by_edge;   // records are insertions of kernels/graph/change.h, not a name and more
    uint32_t words; // in a record
    ox_listing_filler *fill; // optional
    void *fill_context;
    ox_listing_sink *sink;
    void *sink_context;
    bool stays_on_device; // the sink gets the records there, for work that it queues
} ox_listing;

// The records, and their order, are the same for any rank count and partition. Collective.
ox_status ox_graph_list(ox_graph *graph, const ox_listing *listing);

// Queues a sort of this rank's vertices, into scratch: their names and their indices, for as many
// as the id map has. Those that it owns come first, by ascending name.
ox_pairs ox_graph_sort_owned(const ox_graph *graph);

// Sums records on the devices over all ranks, into host memory. The first word of each, a name,
// counts as 1 on the rank that owns that vertex, and is overwritten. Collective.
ox_status ox_graph_sum_owned(const ox_graph *graph, ox_records records, uint64_t *sums);

#endif
