#include "graph/changes.h"

#include "kernels/graph/kernels.h"

ox_status ox_list_changes(const ox_graph *graph, const ox_batch *batch, ox_records *changes) {
    const uint64_t updates = batch->net_counts[OX_OUT];
    uint32_t count;
    *changes = ox_scratch_records(graph->device, updates, OX_CHANGE_HEAD);
    const ox_changes_list_work work = {.local = graph->local,
                                       .net_updates = batch->net_updates[OX_OUT],
                                       .changes = *changes,
                                       .count = ox_scratch_zeroed(graph->device, sizeof count)};
    OX_LAUNCH(graph->device, changes_list, &work, .count = updates);
    OX_TRY(ox_device_read(graph->device, &count, work.count, sizeof count));
    changes->count = count;
    return OX_OK;
}
