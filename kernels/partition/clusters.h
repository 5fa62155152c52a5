// Kernels that gather the vertices of an edge list into clusters; see src/partition/clusters.c.
#ifndef OX_KERNELS_PARTITION_CLUSTERS_H
#define OX_KERNELS_PARTITION_CLUSTERS_H

#include "kernels/runtime/lane.h"

typedef struct {
    const ox_index *ends; // two for each line
    const ox_name *names;
    uint64_t *labels, *next_labels, *weights;
    const uint64_t *earlier; // labels to go back to; NULL for those of one vertex each
    uint64_t heaviest;       // cluster that may stay
    uint64_t kept_hash;      // an edge with a higher hash makes no arcs
    uint64_t *arcs;          // source cluster << 32 | target cluster; NULL to count them
    uint64_t *arc_count;
} ox_cluster_work;

enum { OX_LEAST_HUB = 32 }; // weight

// A label is a name for a cluster. Hubs get the lowest: if others' labels passed through them, they
// would come out in thin shells.
OX_ITEM uint64_t ox_cluster_of_one(const ox_cluster_work *work, uint64_t vertex) {
    const uint64_t lightness = 63 - ox_bit_width(work->weights[vertex] / OX_LEAST_HUB);
    return lightness << 57 | ox_hash(0, (uint64_t)work->names[vertex]) >> 7;
}

// Item: a vertex.
OX_ITEM void ox_cluster_seed(const ox_cluster_work *work, uint64_t i, ox_lane *lane) {
    work->labels[i] = ox_cluster_of_one(work, i);
}

// Item: an end of a line.
OX_ITEM void ox_cluster_weigh(const ox_cluster_work *work, uint64_t i, ox_lane *lane) {
    ox_atomic_add64(&work->weights[work->ends[i]], 1);
}

// Item: a line. Offers the lower label to the other end. Tally 0 counts the lines between clusters.
OX_ITEM void ox_cluster_spread(const ox_cluster_work *work, uint64_t i, ox_lane *lane) {
    const ox_index source = work->ends[2 * i], target = work->ends[2 * i + 1];
    const uint64_t first = work->labels[source], second = work->labels[target];
    if (first == second)
        return;
    lane->tally[0]++;
    if (work->next_labels != NULL)
        ox_atomic_min64(&work->next_labels[first < second ? target : source],
                        OX_MIN(first, second));
}

// Item: a vertex, with its cluster's weight in `next_labels`. It leaves a cluster that is too
// heavy. Tally 0 sums the weights of those that leave.
OX_ITEM void ox_cluster_dissolve(const ox_cluster_work *work, uint64_t i, ox_lane *lane) {
    if (work->next_labels[i] <= work->heaviest)
        return;
    work->labels[i] = work->earlier != NULL ? work->earlier[i] : ox_cluster_of_one(work, i);
    lane->tally[0] += work->weights[i];
}

// Item: a line, whose ends' labels are now their clusters' numbers.
OX_ITEM void ox_cluster_list_arcs(const ox_cluster_work *work, uint64_t i, ox_lane *lane) {
    const ox_index source = work->ends[2 * i], target = work->ends[2 * i + 1];
    const uint64_t first = work->labels[source], second = work->labels[target];
    if (first == second || ox_hash(OX_MIN(first, second), OX_MAX(first, second)) > work->kept_hash)
        return;
    const uint64_t at = ox_claim64(work->arc_count, 2);
    if (work->arcs == NULL)
        return;
    work->arcs[at] = first << 32 | second;
    work->arcs[at + 1] = second << 32 | first;
}

#endif
