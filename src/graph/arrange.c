#include "graph/arrange.h"

#include "graph/directory.h"
#include "kernels/steps.h"

ox_status ox_graph_arrange(ox_graph *graph) {
    ox_device *device = graph->device;
    ox_slice *slice = &graph->slice;
    const ox_registry *registry = &graph->division.registry;
    const ox_index count = slice->directory.count;
    if (slice->partition.ranks == 1 && registry->parts == 0)
        return OX_OK;
    ox_scratch_reset(device);
    uint64_t *places = NULL;
    if (registry->parts > 0)
        OX_TRY(
            ox_registry_look_up(registry, graph->network, slice->directory.names, count, &places));
    ox_arrange_work work = {.slice = *slice,
                            .places = places,
                            .pairs = ox_scratch_pairs(device, count),
                            .newcomers = OX_SCRATCH(device, ox_newcomer, count),
                            .owned = (ox_index)graph->owned_vertices};
    OX_LAUNCH(device, arrange_by_name, &work, .count = count);
    ox_device_sort(device, &work.pairs, count, 63);
    OX_LAUNCH(device, arrange_by_place, &work, .count = count);
    ox_device_sort(device, &work.pairs, count, 64);
    OX_LAUNCH(device, arrange_move, &work, .count = count);
    ox_directory_enter_all(device, &slice->directory);
    slice->first_ghost = work.owned;
    slice->ghosts_end = count;
    ox_scratch_reset(device);
    return ox_device_status(device);
}
