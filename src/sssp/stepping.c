#include "sssp/stepping.h"

ox_status ox_step_forests(ox_graph *graph, const ox_whole_forest *forests, size_t count,
                          uint64_t budget, ox_forest_outcome *outcomes) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    const uint64_t trees = count * graph->objectives;
    ox_step_trees_work work = {.local = graph->local, .objectives = graph->objectives};
    // Near-far could only do better with the threads that this leaves idle, or that waste their
    // work.
    work.most_cost = 2 + (uint32_t)OX_MIN(trees, device->teams);
    work.forests = ox_scratch_copy(device, forests, count * sizeof *forests);
    work.outcomes = ox_scratch_zeroed(device, count * sizeof *outcomes);
    const uint64_t needed = trees * ox_stepping_words(graph->local.id_map.count) * sizeof(uint32_t);
    uint64_t *tally = ox_scratch_tally(device), visited;
    OX_LAUNCH(device, step_trees, &work, .count = trees, .tally = tally,
              .workspace_bytes = OX_MIN(needed, budget));
    OX_TRY(ox_device_read(device, &visited, tally, sizeof visited));
    OX_TRY(ox_device_read(device, outcomes, work.outcomes, count * sizeof *outcomes));
    graph->work += visited;
    ox_scratch_release(device, frame);
    return OX_OK;
}
