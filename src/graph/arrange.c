#include "graph/arrange.h"

#include "kernels/graph/kernels.h"
#include "partition/id_map.h"

ox_status ox_graph_arrange(ox_graph *graph) {
    ox_device *device = graph->device;
    ox_local_graph *local = &graph->local;
    const ox_owner_table *owner_table = &graph->partitioning.owner_table;
    const ox_index count = local->id_map.count;
    if (local->partition.ranks == 1 && owner_table->parts == 0)
        return OX_OK;
    ox_scratch_reset(device);
    uint64_t *places = NULL;
    if (owner_table->parts > 0)
        OX_TRY(ox_owner_table_look_up(owner_table, graph->network, local->id_map.names, count,
                                      &places));
    ox_arrange_work work = {.local = *local,
                            .places = places,
                            .pairs = ox_scratch_pairs(device, count),
                            .newcomers = OX_SCRATCH(device, ox_newcomer, count),
                            .owned = (ox_index)graph->owned_vertices};
    OX_LAUNCH(device, arrange_by_name, &work, .count = count);
    ox_device_sort(device, &work.pairs, count, 63);
    OX_LAUNCH(device, arrange_by_place, &work, .count = count);
    ox_device_sort(device, &work.pairs, count, 64);
    OX_LAUNCH(device, arrange_move, &work, .count = count);
    ox_id_map_enter_all(device, &local->id_map);
    local->first_ghost = work.owned;
    local->ghosts_end = count;
    ox_scratch_reset(device);
    return ox_device_status(device);
}
