// The life of a graph once it is loaded: making room in it, routing to it, and freeing it.
#include "graph/graph.h"

#include <inttypes.h>

#include "graph/directory.h"
#include "graph/rows.h"
#include "kernels/steps.h"
#include "mpi/route.h"

void ox_graph_fit_vertices(ox_graph *graph) {
    ox_slice *slice = &graph->slice;
    const size_t room = graph->capacity = ox_room_for(slice->directory.count);
    for (int side = 0; side < OX_SIDES; side++)
        slice->side[side].rows =
            ox_device_grow(graph->device, slice->side[side].rows, room * sizeof(ox_row), 0);
    if (slice->partition.ranks == 1)
        return;
    slice->is_ghost = ox_device_grow(graph->device, slice->is_ghost, (room + 3) / 4 * 4, 0);
    slice->audience = ox_device_grow(graph->device, slice->audience, room * sizeof(uint64_t), 0);
}

void ox_graph_free(ox_graph *graph) {
    ox_slice *slice = &graph->slice;
    if (graph->device == NULL)
        return;
    ox_directory_free(graph->device, &slice->directory);
    for (int side = 0; side < OX_SIDES; side++) {
        ox_device_free(graph->device, slice->side[side].rows);
        ox_arena_free(graph->device, &slice->side[side].arena);
    }
    ox_device_free(graph->device, slice->is_ghost);
    ox_device_free(graph->device, slice->audience);
    ox_division_free(&graph->division, graph->device);
    *graph = (ox_graph){0};
}

// Collective.
static ox_status refuse_label(const ox_graph *graph, ox_excerpt source) {
    ox_excerpt range[2];
    OX_TRY(ox_naming_range(graph->network->world, graph->naming, range));
    return OX_REFUSE(
        "source '%s' is not in the graph, whose %s vertices have labels from '%s' to '%s'",
        source.text, ox_show_count(graph->loaded.vertices).text, range[0].text, range[1].text);
}

ox_status ox_graph_require_source(const ox_graph *graph, ox_name source, bool owned_here) {
    const ox_load_report *loaded = &graph->loaded;
    uint64_t owners = owned_here;
    OX_TRY(ox_world_combine(graph->network->world, &owners, 1, 0));
    if (owners > 0)
        return OX_OK;
    const ox_excerpt shown = ox_naming_show(graph->naming, source);
    if (loaded->vertices == 0)
        return OX_REFUSE("source %s is not in the graph, which has no vertices", shown.text);
    if (graph->naming->is_text)
        return refuse_label(graph, shown);
    return OX_REFUSE(
        "source %s is not in the graph, whose %s vertices have names from %" PRId64 " to %" PRId64,
        shown.text, ox_show_count(loaded->vertices).text, loaded->lowest, loaded->highest);
}

ox_status ox_graph_route(ox_graph *graph, ox_records records, uint32_t ends,
                         ox_delivery *delivery) {
    if (graph->slice.partition.is_listed)
        OX_TRY(ox_registry_add_owners(&graph->division.registry, graph->network, &records, ends));
    return ox_route(graph->network, &graph->slice.partition, records, ends, delivery);
}

ox_status ox_graph_holdings(const ox_graph *graph, ox_holdings *holdings) {
    *holdings = (ox_holdings){graph->owned_edges, 0};
    if (graph->slice.partition.ranks == 1)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(graph->device);
    uint64_t *tally = ox_scratch_tally(graph->device), sums[OX_TALLIES];
    OX_LAUNCH(graph->device, arrange_take_stock, &(ox_arrange_work){.slice = graph->slice},
              .count = graph->slice.directory.count, .tally = tally);
    OX_TRY(ox_device_read(graph->device, sums, tally, sizeof sums));
    ox_scratch_release(graph->device, frame);
    *holdings = (ox_holdings){sums[OX_STOCK_IN_EDGES], sums[OX_STOCK_CUT_EDGES]};
    return OX_OK;
}
