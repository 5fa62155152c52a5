// A customizable contraction hierarchy that stops at a core, swept for several sources at once as
// in PHAST.
//
//   1. Customize: from the first level up, give each arc the length of the shortest way between its
//      ends through vertices that were eliminated before both. The core's arcs then keep all the
//      distances among its vertices.
//   2. Search the core from each source.
//   3. Sweep down the levels. A shortest path to an eliminated vertex ends with one of its arcs, so
//      it takes the least that their heads offer.
//   4. Find the parents, among the graph's own edges.
//
// Only the shape lasts from one batch to the next. A deleted edge is an arc of infinite weight.
// Step 1 adds weights in another order than a path has them, so the sums must be exact.
#include "sssp/contraction.h"

// Vertices that a CPU's thread takes at a time. The last levels have few, with long rows.
enum { CUSTOMIZED_TOGETHER = 64, SWEPT_TOGETHER = 512 };

// A path has fewer edges than the graph has vertices, and doubles hold every multiple of a unit up
// to 2^53 of them. A longer walk's sum may be rounded, but never to below that.
ox_status ox_are_sums_exact(ox_graph *graph, bool *are_exact) {
    ox_device *device = graph->device;
    const ox_index vertices = graph->local.id_map.count;
    *are_exact = graph->local.adjacency[OX_OUT].arena.weight_bytes <= sizeof(uint16_t);
    if (*are_exact)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    ox_weight_range range;
    const ox_weight_range_work work = {graph->local, ox_scratch_zeroed(device, sizeof range)};
    OX_LAUNCH(device, find_weight_range, &work, .count = vertices);
    OX_TRY(ox_device_read(device, &range, work.range, sizeof range));
    ox_scratch_release(device, frame);
    *are_exact = range.greatest == 0 || ox_double_of(range.greatest) * vertices <
                                            0x1p53 * ox_double_of(~range.unit_complement);
    return OX_OK;
}

// Takes its weights from scratch.
static ox_customized to_customize(const ox_hierarchy *hierarchy, const ox_graph *graph) {
    ox_customized customized = {.local = graph->local, .shape = hierarchy->shape};
    customized.arc_weights =
        OX_SCRATCH(graph->device, double, 2 * (size_t)hierarchy->shape.arcs + 1);
    customized.edge_weights = OX_SCRATCH(graph->device, double, hierarchy->edges);
    return customized;
}

ox_status ox_hierarchy_covers(const ox_hierarchy *hierarchy, ox_graph *graph, bool *covers) {
    ox_device *device = graph->device;
    *covers = hierarchy->shape.vertices == graph->local.id_map.count;
    if (!*covers)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_customized customized = to_customize(hierarchy, graph);
    uint64_t *tally = ox_scratch_tally(device), missing;
    OX_LAUNCH(device, load_edges, &customized, .count = hierarchy->shape.vertices, .tally = tally);
    OX_TRY(ox_device_read(device, &missing, tally, sizeof missing));
    ox_scratch_release(device, frame);
    *covers = missing == 0;
    return OX_OK;
}

// Step 1.
static void customize(const ox_hierarchy *hierarchy, ox_device *device, ox_customized customized) {
    OX_LAUNCH(device, clear_arcs, &customized, .count = 2 * (uint64_t)hierarchy->shape.arcs);
    OX_LAUNCH(device, load_edges, &customized, .count = hierarchy->shape.vertices);
    for (uint32_t part = hierarchy->parts - 1; part-- > 0;) {
        customized.first = hierarchy->starts[part];
        OX_LAUNCH(device, customize, &customized,
                  .count = hierarchy->starts[part + 1] - customized.first,
                  .grain = CUSTOMIZED_TOGETHER);
    }
}

// Some of the forests. Their cores are those from `first_core` on.
static ox_sweep_work part_of(ox_sweep_work work, size_t first, size_t most, size_t first_core) {
    work.forests += first;
    work.outcomes += first;
    work.count = (uint32_t)OX_MIN(work.count - first, most);
    work.of_core += first_core * work.hierarchy.shape.core;
    return work;
}

// Steps 3 and 4.
static void sweep(const ox_hierarchy *hierarchy, ox_device *device, ox_sweep_work work) {
    for (uint32_t part = 0; part < hierarchy->parts; part++) {
        work.hierarchy.first = hierarchy->starts[part];
        OX_LAUNCH(device, sweep, &work, .count = hierarchy->starts[part + 1] - work.hierarchy.first,
                  .grain = SWEPT_TOGETHER);
    }
    OX_LAUNCH(device, finish_trees, &work, .count = hierarchy->shape.vertices);
}

ox_status ox_sweep_forests(const ox_hierarchy *hierarchy, ox_graph *graph,
                           const ox_whole_forest *forests, size_t count,
                           ox_forest_outcome *outcomes) {
    ox_device *device = graph->device;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_frame frame = ox_scratch_frame(device);
    // So many cores are searched at once as take the memory of the sweep.
    const size_t at_once = OX_MIN(count, (size_t)(shape->vertices / shape->core) * OX_SWEPT);
    ox_sweep_work all = {.hierarchy = to_customize(hierarchy, graph), .count = (uint32_t)count};
    all.forests = ox_scratch_copy(device, forests, count * sizeof *forests);
    all.of_core = OX_SCRATCH(device, double, at_once * shape->core);
    all.swept = OX_SCRATCH(device, ox_departures, shape->vertices);
    all.outcomes = ox_scratch_zeroed(device, count * sizeof *outcomes);
    uint64_t *tally = ox_scratch_tally(device), visited;
    OX_TRY(ox_device_status(device));
    for (; all.hierarchy.objective < graph->objectives; all.hierarchy.objective++) {
        customize(hierarchy, device, all.hierarchy);
        for (size_t first = 0; first < count; first += at_once) {
            const ox_sweep_work some = part_of(all, first, at_once, 0);
            OX_LAUNCH(device, step_cores, &some, .count = some.count, .tally = tally,
                      .workspace_bytes =
                          at_once * ox_stepping_words(shape->core) * sizeof(uint32_t));
            for (size_t i = 0; i < some.count; i += OX_SWEPT) {
                OX_TRY(ox_device_wait(device)); // which notices a cancellation
                sweep(hierarchy, device, part_of(some, i, OX_SWEPT, i));
            }
        }
    }
    OX_TRY(ox_device_read(device, &visited, tally, sizeof visited));
    OX_TRY(ox_device_read(device, outcomes, all.outcomes, count * sizeof *outcomes));
    graph->work += visited + count * graph->objectives * (shape->arcs - hierarchy->core_arcs);
    ox_scratch_release(device, frame);
    return OX_OK;
}
