// Finding a graph's locality from its edge list, whatever its names are.
#ifndef OX_PARTITION_CLUSTERS_H
#define OX_PARTITION_CLUSTERS_H

#include "partition/owner_table.h"

typedef struct {
    uint32_t ranks, parts; // the partition is meant for so many ranks, and has so many parts
    bool may_give_up;      // on a graph with too little locality to repay the work
} ox_cluster_plan;

typedef struct {
    bool gave_up;
    bool used_scotch; // not so for separate components, nor in a build without it
    uint64_t cut;     // edges whose ends would go to different ranks, of all ranks' edges
} ox_cluster_report;

// Gives every vertex a placement, in a zeroed owner table, unless it gives up. Collective.
ox_status ox_partition_by_clusters(ox_network *network, const ox_changes *edges,
                                   ox_cluster_plan plan, ox_owner_table *owner_table,
                                   ox_cluster_report *report);

#endif
