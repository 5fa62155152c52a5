// The life of a graph: loading it, making room in it, and freeing it.
//
// Loading takes the edges a chunk at a time, twice. The first pass meets the vertices and counts
// their rows, so that the arenas are laid out once. The second applies each chunk as a batch, which
// then moves no row. Scratch stays the size of a chunk.
#include "graph/graph.h"

#include <inttypes.h>

#include "base/tuning.h"
#include "graph/arrange.h"
#include "graph/batch.h"
#include "graph/directory.h"
#include "graph/rows.h"
#include "kernels/steps.h"
#include "mpi/route.h"

// A line takes ten times more scratch than its edge will take memory, so even a small graph comes
// in several chunks. Each may move the edges of those before, which a GPU does faster.
enum { DEVICE_CHUNKS = 48, HOST_CHUNKS = 8, LEAST_CHUNK = 1 << 15 };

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

// What one pass has found on this rank.
typedef struct {
    uint64_t tally[OX_TALLIES];
} findings;

static ox_status take_chunk(ox_graph *graph, ox_lines lines, bool foreseeing, findings *found) {
    const ox_frame frame = ox_scratch_frame(graph->device);
    ox_batch batch;
    if (foreseeing) {
        OX_TRY(ox_batch_count_rows(graph, lines, &batch));
    } else {
        OX_TRY(ox_batch_prepare(graph, lines, &batch));
        OX_TRY(ox_batch_apply(graph, &batch));
    }
    for (int i = 0; i < OX_TALLIES; i++)
        found->tally[i] += batch.tally[i];
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

// Ranks that send their chunks to the same owner together must not overwhelm it.
static ox_status take_all(ox_graph *graph, const ox_changes *changes, bool foreseeing,
                          findings *found) {
    const size_t ranks = graph->slice.partition.ranks;
    const size_t parts = graph->device->backend->is_host ? HOST_CHUNKS : DEVICE_CHUNKS;
    const size_t most =
        ox_tuning.chunk_records / OX_MIN(2 * ranks - 1, 16) / (graph->undirected ? 2 : 1);
    const size_t chunk = OX_MAX(OX_MIN(most, changes->count / parts + LEAST_CHUNK), 1);
    uint64_t chunks = (changes->count + chunk - 1) / chunk;
    OX_TRY(ox_world_combine(graph->network->world, &chunks, 0, 1));
    for (uint64_t i = 0; i < chunks; i++) {
        const size_t first = OX_MIN(i * chunk, changes->count);
        const size_t count = OX_MIN(chunk, changes->count - first);
        const ox_lines lines = {count > 0 ? ox_changes_at(changes, first) : NULL, count,
                                changes->words, true};
        OX_TRY(take_chunk(graph, lines, foreseeing, found));
    }
    return OX_OK;
}

static ox_status report(ox_graph *graph, const ox_edge_list *list, const findings *found) {
    enum { VERTICES, EDGES, LINES, LOOPS, BLENDED, CUT, SUMS, NOT_LOWEST = SUMS, HIGHEST, VALUES };
    ox_holdings holdings;
    OX_TRY(ox_graph_holdings(graph, &holdings));
    uint64_t values[VALUES] = {
        graph->owned_vertices,          graph->owned_edges, 0, found->tally[OX_BATCH_IGNORED],
        found->tally[OX_BATCH_BLENDED], holdings.cut_edges};
    for (size_t i = 0; i < list->changes.count; i++) {
        const uint64_t *record = ox_changes_at(&list->changes, i);
        const ox_name source = ox_change_end(record, 0), target = ox_change_end(record, 1);
        values[LINES] += ox_change_operation(record) == OX_INSERT;
        values[NOT_LOWEST] = OX_MAX(values[NOT_LOWEST], ~(uint64_t)OX_MIN(source, target));
        values[HIGHEST] = OX_MAX(values[HIGHEST], (uint64_t)OX_MAX(source, target));
    }
    OX_TRY(ox_world_combine(graph->network->world, values, SUMS, VALUES - SUMS));
    const uint64_t loops = ox_graph_lines(graph, values[LOOPS]), lines = values[LINES] - loops;
    const uint64_t needed =
        list->lists_both_ways ? values[EDGES] : ox_graph_lines(graph, values[EDGES]);
    const uint64_t merged =
        (lines - OX_MIN(needed, lines)) / (list->was_undirected && !list->lists_both_ways ? 2 : 1);
    graph->loaded = (ox_load_report){.vertices = values[VERTICES],
                                     .edges = values[EDGES],
                                     .cut = values[CUT],
                                     .merged = merged + list->merged,
                                     .loops = loops,
                                     .blended = values[BLENDED] > 0 || list->blended,
                                     .lowest = (ox_name)~values[NOT_LOWEST],
                                     .highest = (ox_name)values[HIGHEST]};
    return OX_OK;
}

ox_status ox_graph_load(ox_graph *graph, ox_network *network, const ox_edge_list *list,
                        ox_partition_choice partition) {
    const uint32_t weights = list->changes.words - OX_CHANGE_HEAD;
    static const ox_naming numbers;
    *graph = (ox_graph){.network = network,
                        .naming = &numbers,
                        .device = &network->device,
                        .slice.rank = (uint32_t)network->world->rank,
                        .slice.partition.ranks = (uint32_t)network->world->ranks,
                        .objectives = OX_MAX(weights, 1),
                        .weighted = weights > 0,
                        .undirected = list->undirected};
    ox_division *division = &graph->division;
    OX_TRY(ox_divide_graph(network, list, partition, division));
    graph->slice.partition.last_names = division->last_names;
    graph->slice.partition.is_listed = network->world->ranks > 1 && division->registry.parts > 0;
    ox_directory_clear(graph->device, &graph->slice.directory);
    ox_graph_fit_vertices(graph);

    findings foreseen = {{0}}, merged = {{0}};
    OX_TRY(take_all(graph, &list->changes, true, &foreseen));
    OX_TRY(ox_graph_arrange(graph));
    if (!graph->slice.partition.is_listed)
        ox_registry_free(&division->registry, graph->device);
    for (uint32_t side = 0; side < OX_SIDES; side++)
        OX_TRY(ox_rows_lay_out(graph, side, ox_batch_weight_bytes(foreseen.tally)));
    OX_TRY(take_all(graph, &list->changes, false, &merged));
    ox_scratch_reset(graph->device);
    OX_TRY(ox_device_wait(graph->device));
    return report(graph, list, &merged);
}
