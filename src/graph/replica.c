#include "graph/replica.h"

#include "kernels/graph/kernels.h"
#include "partition/id_map.h"

// Names, a id map and two rows; and keys, two sorts and two ends.
enum { BYTES_A_VERTEX = 80, BYTES_AN_EDGE = 48 };

uint64_t ox_replica_bytes(uint64_t vertices, uint64_t edges) {
    return OX_MAX(vertices, edges) < OX_MAX_INDICES
               ? BYTES_A_VERTEX * vertices + BYTES_AN_EDGE * edges
               : UINT64_MAX;
}

static bool is_alone(const ox_replica *replica) {
    return replica->graph->local.partition.ranks == 1;
}

// Leaves all ranks' names or edges in work->keys. Collective.
static ox_status gather(ox_graph *graph, ox_replica_work *work) {
    ox_device *device = graph->device;
    const ox_index vertices = graph->local.id_map.count;
    const uint64_t count = work->by_edge ? graph->owned_edges : graph->owned_vertices;
    ox_records keys = {OX_SCRATCH(device, uint64_t, count), count, 1};
    work->keys = keys.data;
    OX_LAUNCH(device, replica_measure, work, .count = vertices);
    ox_device_scan(device, work->starts, vertices);
    OX_LAUNCH(device, replica_list, work, .count = vertices);
    OX_TRY(ox_network_allgatherv(graph->network, &keys));
    work->keys = keys.data;
    work->key_count = keys.count;
    return OX_OK;
}

ox_status ox_replica_make(ox_replica *replica) {
    ox_graph *graph = replica->graph;
    ox_device *device = graph->device;
    replica->local = graph->local;
    if (is_alone(replica))
        return OX_OK;
    ox_replica_work work = {.local = graph->local,
                            .starts = OX_SCRATCH(device, uint64_t, graph->local.id_map.count + 1)};
    const ox_frame frame = ox_scratch_frame(device);
    OX_TRY(gather(graph, &work));
    ox_id_map_clear(device, &replica->id_map);
    OX_TRY(ox_id_map_add(device, &replica->id_map, (const ox_name *)work.keys, work.key_count));
    ox_scratch_release(device, frame);
    replica->local = (ox_local_graph){
        .id_map = replica->id_map, .partition.ranks = 1, .first_thru = graph->local.first_thru};
    work.id_map = replica->id_map;
    work.index_bits = ox_bit_width(work.id_map.count);
    work.by_edge = true;
    OX_TRY(gather(graph, &work));
    ox_pairs pairs = {work.keys, ox_scratch_zeroed(device, work.key_count * sizeof(uint32_t))};
    for (int direction = 0; direction < OX_DIRECTIONS; direction++) {
        work.adjacency = replica->local.adjacency[direction] =
            (ox_adjacency){.rows = OX_SCRATCH(device, ox_row, work.id_map.count),
                           .arena.neighbours = OX_SCRATCH(device, ox_index, work.key_count)};
        ox_device_sort(device, &pairs, work.key_count, 2 * work.index_bits);
        work.keys = pairs.keys;
        OX_LAUNCH(device, replica_row, &work, .count = work.id_map.count);
        OX_LAUNCH(device, replica_end, &work, .count = work.key_count);
    }
    return ox_device_status(device);
}

void ox_replica_free(ox_replica *replica) {
    if (replica->graph != NULL)
        ox_id_map_free(replica->graph->device, &replica->id_map);
}

uint64_t *ox_replica_borrow(const ox_replica *replica, uint64_t *home, uint32_t words) {
    return is_alone(replica)
               ? home
               : ox_scratch_zeroed(replica->graph->device,
                                   (size_t)replica->id_map.count * words * sizeof *home);
}

ox_status ox_replica_return(const ox_replica *replica, uint64_t *borrowed, uint64_t *home,
                            uint32_t words) {
    ox_graph *graph = replica->graph;
    if (is_alone(replica) || replica->id_map.count == 0)
        return OX_OK;
    // The work can take hours, which must not pass for a transfer that hangs.
    OX_TRY(ox_device_wait(graph->device));
    ox_meter_set(&graph->device->meter->is_waiting, 1);
    OX_TRY(ox_network_allreduce(graph->network, borrowed, (size_t)replica->id_map.count * words));
    const ox_replica_work work = {.local = graph->local,
                                  .id_map = replica->id_map,
                                  .from = borrowed,
                                  .to = home,
                                  .words = words};
    OX_LAUNCH(graph->device, replica_add_home, &work, .count = graph->local.id_map.count);
    return OX_OK;
}
