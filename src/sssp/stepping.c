#include "sssp/stepping.h"

ox_status ox_step_forests(ox_graph *graph, const ox_whole_forest *forests, size_t count,
                          uint64_t budget, uint32_t *have_orphans) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    ox_step_trees_work work = {.local = graph->local, .objectives = graph->objectives};
    work.forests = ox_scratch_copy(device, forests, count * sizeof *forests);
    work.have_orphans = ox_scratch_zeroed(device, count * sizeof *have_orphans);
    const uint64_t trees = count * graph->objectives;
    const uint64_t needed = trees * ox_stepping_words(graph->local.id_map.count) * sizeof(uint32_t);
    uint64_t *tally = ox_scratch_tally(device), visited;
    OX_LAUNCH(device, step_trees, &work, .count = trees, .tally = tally,
              .workspace_bytes = OX_MIN(needed, budget));
    OX_TRY(ox_device_read(device, &visited, tally, sizeof visited));
    OX_TRY(ox_device_read(device, have_orphans, work.have_orphans, count * sizeof *have_orphans));
    graph->work += visited;
    ox_scratch_release(device, frame);
    return OX_OK;
}
