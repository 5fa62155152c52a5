// Choosing how a graph's vertices go to ranks.
#ifndef OX_PARTITION_PARTITION_H
#define OX_PARTITION_PARTITION_H

#include "partition/owner_table.h"

// What was chosen. Start it zeroed.
typedef struct {
    ox_partition_choice kind;   // never OX_PARTITION_AUTO
    bool was_stored;            // in the graph's file
    bool stored_was_unfit;      // the file has one, with too few parts for these ranks
    ox_owner_table owner_table; // if the kind needs one
    uint32_t more_blocks;       // as in ox_partition
    uint64_t *last_names;       // of the blocks, on the device
    double seconds;
} ox_partitioning;

// For the network's ranks. A single rank needs none, but takes a stored one's order. Collective.
ox_status ox_partition_graph(ox_network *network, const ox_edge_list *list,
                             ox_partition_choice choice, ox_partitioning *partitioning);
// For a file, which any number of ranks may read. It is made afresh. Collective.
ox_status ox_partition_graph_to_store(ox_network *network, const ox_edge_list *list,
                                      ox_partition_choice choice, ox_partitioning *partitioning);
void ox_partitioning_free(ox_partitioning *partitioning, ox_device *device);

#endif
