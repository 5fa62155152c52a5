// The life of a graph: loading it, making room in it, and freeing it.
//
// Loading takes the edges a chunk at a time, twice. The first pass meets the vertices and counts
// their rows, so that the arenas are laid out once. The second applies each chunk as a batch, which
// then moves no row. Scratch stays the size of a chunk.
#include "graph/graph.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/tuning.h"
#include "graph/batch.h"
#include "graph/directory.h"
#include "graph/rows.h"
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
    slice->is_ghost = ox_device_grow(graph->device, slice->is_ghost, room, 0);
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
    ox_device_free(graph->device, (void *)slice->partition.last_names);
    *graph = (ox_graph){0};
}

ox_status ox_graph_require_source(const ox_graph *graph, ox_name source, bool owned_here) {
    const ox_load_report *loaded = &graph->loaded;
    uint64_t owners = owned_here;
    OX_TRY(ox_world_combine(graph->network->world, &owners, 1, 0));
    if (owners > 0)
        return OX_OK;
    if (loaded->vertices == 0)
        return OX_REFUSE("source %" PRId64 " is not in the graph, which has no vertices", source);
    return OX_REFUSE("source %" PRId64 " is not in the graph, whose %s vertices have names from "
                     "%" PRId64 " to %" PRId64,
                     source, ox_show_count(loaded->vertices).text, loaded->lowest, loaded->highest);
}

// Ranges of names with about equal shares of the edges' ends.
static ox_status divide_into_blocks(ox_graph *graph, const ox_changes *changes) {
    ox_world *world = graph->network->world;
    const size_t ranks = (size_t)world->ranks;
    const size_t count = changes->count == 0 ? 0 : OX_MIN(OX_SAMPLES_A_PART * ranks, 8192);
    uint64_t *words; // the samples, then the blocks' last names
    OX_NEW(words, count + ranks);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint64_t)ox_change_end(
            ox_changes_at(changes, ox_share_start(changes->count, i, count) % changes->count),
            ox_mix(i) % 2);
    const ox_sample sample = {(const ox_name *)words, count, changes->count};
    const ox_status status = ox_divide_names(world, sample, ranks, words + count);
    uint64_t *last_names = ox_device_grow(graph->device, NULL, ranks * sizeof *words, OX_UNFILLED);
    ox_device_copy(graph->device, last_names, words + count, ranks * sizeof *words);
    graph->slice.partition.last_names = last_names;
    free(words);
    return status;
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
    const size_t most = ox_tuning.chunk_records / OX_MIN(ranks, 16) / (graph->undirected ? 2 : 1);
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
    enum { VERTICES, EDGES, LINES, LOOPS, BLENDED, SUMS, NOT_LOWEST = SUMS, HIGHEST, VALUES };
    uint64_t values[VALUES] = {graph->owned_vertices, graph->owned_edges, 0,
                               found->tally[OX_BATCH_IGNORED], found->tally[OX_BATCH_BLENDED]};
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
    graph->loaded = (ox_load_report){.vertices = values[VERTICES],
                                     .edges = values[EDGES],
                                     .merged = lines - OX_MIN(needed, lines),
                                     .loops = loops,
                                     .blended = values[BLENDED] > 0,
                                     .lowest = (ox_name)~values[NOT_LOWEST],
                                     .highest = (ox_name)values[HIGHEST]};
    return OX_OK;
}

ox_status ox_graph_load(ox_graph *graph, ox_network *network, const ox_edge_list *list,
                        ox_partition_choice partition) {
    const uint32_t weights = list->changes.words - OX_CHANGE_HEAD;
    *graph = (ox_graph){.network = network,
                        .device = &network->device,
                        .slice.rank = (uint32_t)network->world->rank,
                        .slice.partition.ranks = (uint32_t)network->world->ranks,
                        .objectives = OX_MAX(weights, 1),
                        .weighted = weights > 0,
                        .undirected = list->undirected};
    if (network->world->ranks > 1 && partition != OX_PARTITION_HASH)
        OX_TRY(divide_into_blocks(graph, &list->changes));
    ox_directory_clear(graph->device, &graph->slice.directory);
    ox_graph_fit_vertices(graph);

    findings foreseen = {{0}}, merged = {{0}};
    OX_TRY(take_all(graph, &list->changes, true, &foreseen));
    for (uint32_t side = 0; side < OX_SIDES; side++)
        OX_TRY(ox_rows_lay_out(graph, side, ox_batch_weight_bytes(foreseen.tally)));
    OX_TRY(take_all(graph, &list->changes, false, &merged));
    ox_scratch_reset(graph->device);
    OX_TRY(ox_device_wait(graph->device));
    return report(graph, list, &merged);
}
