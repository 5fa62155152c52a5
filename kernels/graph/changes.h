// Kernels that list the edges that a batch inserts or deletes, and the batch's inverse.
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

// The same item, before the batch is applied. The owner lists the change that will take it back,
// with the weights that the edge has now.
OX_ITEM void ox_changes_invert(const ox_changes_list_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update update = work->net_updates[i];
    if (!ox_is_owned(&work->local, update.row))
        return;
    const ox_name *names = work->local.id_map.names;
    const ox_adjacency *out = &work->local.adjacency[OX_OUT];
    const ox_offset edge = ox_row_find(out, out->rows[update.row], update.neighbour);
    uint64_t *record = ox_record(&work->changes, ox_aggregated_add32(work->count, 1));
    ox_change_set(record, edge != OX_NO_EDGE ? OX_INSERT : OX_DELETE, names[update.row],
                  names[update.neighbour]);
    for (uint32_t k = 0; OX_CHANGE_HEAD + k < work->changes.words; k++)
        record[OX_CHANGE_HEAD + k] =
            ox_bits_of(edge != OX_NO_EDGE ? ox_weight(&out->arena, edge, k) : 1);
}

#endif
