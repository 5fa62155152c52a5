#include "graph/replica.h"

#include "kernels/graph/kernels.h"
#include "partition/id_map.h"

// A vertex has its name, its slots in the id map and two rows. An edge has its key, two sorts, and
// a neighbour in each direction.
enum { BYTES_A_VERTEX = 80, BYTES_AN_EDGE = 48 };

uint64_t ox_replica_bytes(uint64_t vertices, uint64_t edges) {
    return OX_MAX(vertices, edges) < OX_MAX_INDICES
               ? BYTES_A_VERTEX * vertices + BYTES_AN_EDGE * edges
               : UINT64_MAX;
}

static bool is_alone(const ox_replica *replica) {
    return replica->graph->local.partition.ranks == 1;
}

// Gives all ranks' names, or edges, in scratch. `starts` has room for a word for each vertex of the
// local graph, and one more. Collective.
static ox_status gather_keys(const ox_replica *replica, bool by_edge, uint64_t *starts,
                             ox_records *keys) {
    const ox_graph *graph = replica->graph;
    ox_device *device = graph->device;
    const ox_index vertices = graph->local.id_map.count;
    *keys = ox_scratch_records(device, by_edge ? graph->owned_edges : graph->owned_vertices, 1);
    const ox_replica_count_work count = {
        .local = graph->local, .by_edge = by_edge, .counts = starts};
    OX_LAUNCH(device, replica_count, &count, .count = vertices);
    ox_device_scan(device, starts, vertices);
    const ox_replica_key_work key = {.local = graph->local,
                                     .by_edge = by_edge,
                                     .starts = starts,
                                     .id_map = replica->id_map,
                                     .index_bits = ox_bit_width(replica->id_map.count),
                                     .keys = keys->data};
    OX_LAUNCH(device, replica_key, &key, .count = vertices);
    return ox_network_allgatherv(graph->network, keys);
}

// Uses up the keys of the edges.
static void build_rows(ox_device *device, ox_local_graph *copy, ox_records edges) {
    const ox_index vertices = copy->id_map.count;
    const uint32_t index_bits = ox_bit_width(vertices);
    ox_pairs pairs = {edges.data, ox_scratch_zeroed(device, edges.count * sizeof(uint32_t))};
    for (int direction = 0; direction < OX_DIRECTIONS; direction++) {
        ox_adjacency *adjacency = &copy->adjacency[direction];
        adjacency->rows = OX_SCRATCH(device, ox_row, vertices);
        adjacency->arena.neighbours = OX_SCRATCH(device, ox_index, edges.count);
        ox_device_sort(device, &pairs, edges.count, 2 * index_bits);
        const ox_replica_rows_work rows = {.keys = pairs.keys,
                                           .key_count = edges.count,
                                           .index_bits = index_bits,
                                           .rows = adjacency->rows};
        OX_LAUNCH(device, replica_rows, &rows, .count = vertices);
        const ox_replica_neighbours_work neighbours = {.keys = pairs.keys,
                                                       .index_bits = index_bits,
                                                       .neighbours = adjacency->arena.neighbours};
        OX_LAUNCH(device, replica_neighbours, &neighbours, .count = edges.count);
    }
}

ox_status ox_replica_make(ox_replica *replica) {
    const ox_graph *graph = replica->graph;
    ox_device *device = graph->device;
    replica->local = graph->local;
    if (is_alone(replica))
        return OX_OK;
    uint64_t *starts = OX_SCRATCH(device, uint64_t, graph->local.id_map.count + 1);
    const ox_frame frame = ox_scratch_frame(device);
    ox_records names, edges;
    OX_TRY(gather_keys(replica, false, starts, &names));
    ox_id_map_clear(device, &replica->id_map);
    OX_TRY(ox_id_map_add(device, &replica->id_map, (const ox_name *)names.data, names.count));
    ox_scratch_release(device, frame);
    replica->local = (ox_local_graph){
        .id_map = replica->id_map, .partition.ranks = 1, .first_thru = graph->local.first_thru};
    OX_TRY(gather_keys(replica, true, starts, &edges));
    build_rows(device, &replica->local, edges);
    return ox_device_status(device);
}

void ox_replica_free(ox_replica *replica) {
    if (replica->graph != NULL)
        ox_id_map_free(replica->graph->device, &replica->id_map);
}

uint64_t *ox_replica_accumulator(const ox_replica *replica, uint64_t *totals, uint32_t words) {
    return is_alone(replica)
               ? totals
               : ox_scratch_zeroed(replica->graph->device,
                                   (size_t)replica->id_map.count * words * sizeof *totals);
}

ox_status ox_replica_reduce(const ox_replica *replica, uint64_t *partial, uint64_t *totals,
                            uint32_t words) {
    ox_graph *graph = replica->graph;
    if (is_alone(replica) || replica->id_map.count == 0)
        return OX_OK;
    // The work can take hours, which must not pass for a transfer that hangs.
    OX_TRY(ox_device_wait(graph->device));
    ox_meter_set(&graph->device->meter->is_waiting, 1);
    OX_TRY(ox_network_allreduce(graph->network, partial, (size_t)replica->id_map.count * words));
    const ox_replica_add_work work = {.local = graph->local,
                                      .id_map = replica->id_map,
                                      .from = partial,
                                      .to = totals,
                                      .words = words};
    OX_LAUNCH(graph->device, replica_add, &work, .count = graph->local.id_map.count);
    return OX_OK;
}
