// The kernel that lists the edges that a batch inserts or deletes.
#ifndef OX_KERNELS_GRAPH_CHANGES_H
#define OX_KERNELS_GRAPH_CHANGES_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

typedef struct {
    ox_local_graph local;
    const ox_net_update *net_updates; // of the out-rows
    ox_records changes;               // out, in no order: as in kernels/graph/change.h
    uint32_t *count;                  // of those; added to
} ox_changes_list_work;

// Item: a net update. The owner of its row lists it, unless it changes only weights.
OX_ITEM void ox_changes_list(const ox_changes_list_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update update = work->net_updates[i];
    const ox_name *names = work->local.id_map.names;
    if (update.operation != OX_REWEIGHT && ox_is_owned(&work->local, update.row))
        ox_change_set(ox_record(&work->changes, ox_aggregated_add32(work->count, 1)),
                      (ox_operation)update.operation, names[update.row], names[update.neighbour]);
}

#endif
