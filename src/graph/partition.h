// Choosing how a graph's vertices go to ranks.
#ifndef OX_GRAPH_PARTITION_H
#define OX_GRAPH_PARTITION_H

#include "graph/registry.h"

// What was chosen. Start it zeroed.
typedef struct {
    ox_partition_choice kind; // never OX_PARTITION_AUTO
    bool was_stored;          // in the graph's file
    bool stored_was_unfit;    // the file has one, with too few parts for these ranks
    ox_registry registry;     // if the kind lists each vertex's place
    uint64_t *last_names;     // of the blocks, on the device
    double seconds;
} ox_division;

// For the network's ranks. A single rank needs none, but takes a stored one's order. Collective.
ox_status ox_divide_graph(ox_network *network, const ox_edge_list *list, ox_partition_choice choice,
                          ox_division *division);
// For a file, which any number of ranks may read. It is made afresh. Collective.
ox_status ox_divide_graph_to_store(ox_network *network, const ox_edge_list *list,
                                   ox_partition_choice choice, ox_division *division);
void ox_division_free(ox_division *division, ox_device *device);

#endif
