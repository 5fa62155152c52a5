#include "graph/batch.h"

#include "graph/rows.h"
#include "kernels/graph/kernels.h"
#include "partition/id_map.h"

// Leaves in work->lines the lines that touch this rank's vertices.
static ox_status deliver(ox_graph *graph, ox_edge_updates lines, ox_batch_work *work) {
    ox_device *device = graph->device;
    const size_t bytes = lines.count * lines.words * sizeof(uint64_t);
    work->words = lines.words;
    work->lines =
        (ox_records){ox_scratch_copy(device, lines.records, bytes), lines.count, lines.words};
    if (graph->undirected) {
        work->mirrored = (ox_records){ox_scratch(device, 2 * bytes), 2 * lines.count, lines.words};
        OX_LAUNCH(device, batch_mirror, work, .count = work->mirrored.count);
        work->lines = work->mirrored;
    }
    ox_delivery delivery;
    OX_TRY(ox_graph_route(graph, work->lines, 2, &delivery));
    work->lines = delivery.records;
    return OX_OK;
}

ox_status ox_batch_deliver(ox_graph *graph, ox_edge_updates lines, ox_records *delivered) {
    ox_batch_work work = {0};
    OX_TRY(deliver(graph, lines, &work));
    *delivered = work.lines;
    return OX_OK;
}

// Keys each of work->lines by its edge, and starts the tallies.
static void look_up(ox_graph *graph, ox_batch_work *work) {
    work->local = graph->local;
    work->index_bits = ox_bit_width(graph->local.id_map.count);
    work->tally = ox_scratch_tally(graph->device);
    OX_LAUNCH(graph->device, batch_look_up, work, .count = work->lines.count, .tally = work->tally);
}

static ox_status create_vertices(ox_graph *graph, ox_batch_work *work) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    work->first = graph->local.id_map.count;
    work->names = OX_SCRATCH(device, ox_name, 2 * work->lines.count);
    OX_LAUNCH(device, batch_name, work, .count = work->lines.count);
    OX_TRY(ox_id_map_add(device, &graph->local.id_map, work->names, 2 * work->lines.count));
    ox_graph_fit_vertices(graph);
    const ox_index added = graph->local.id_map.count - work->first;
    uint64_t ghosts = 0;
    if (graph->local.partition.ranks > 1) {
        uint64_t *tally = ox_scratch_tally(device);
        work->local = graph->local;
        if (work->local.partition.is_listed)
            OX_LAUNCH(device, batch_assign, work, .count = 2 * work->lines.count);
        OX_LAUNCH(device, batch_adopt, work, .count = added, .tally = tally);
        OX_TRY(ox_device_read(device, &ghosts, tally, sizeof ghosts));
    }
    graph->owned_vertices += added - ghosts;
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Queues work on the keyed lines that does nothing if some name is unknown.
typedef void line_work(ox_device *device, ox_batch_work *work);

// New vertices are rare, so the work is tried first: that saves a wait for the device.
static ox_status with_all_vertices(ox_graph *graph, ox_batch_work *work, line_work *queue,
                                   ox_batch *batch) {
    work->pairs = ox_scratch_pairs(graph->device, work->lines.count);
    for (;;) {
        look_up(graph, work);
        queue(graph->device, work);
        OX_TRY(ox_device_read(graph->device, batch->tally, work->tally, sizeof batch->tally));
        if (batch->tally[OX_BATCH_UNKNOWN] == 0)
            return OX_OK;
        OX_TRY(create_vertices(graph, work));
    }
}

static void make_room_to_fold(ox_device *device, ox_batch_work *work) {
    work->operations = OX_SCRATCH(device, uint8_t, work->lines.count);
    work->places = OX_SCRATCH(device, uint64_t, work->lines.count + 1);
}

static void fold(ox_device *device, ox_batch_work *work) {
    ox_device_sort(device, &work->pairs, work->lines.count, 2 * work->index_bits);
    OX_LAUNCH(device, batch_fold, work, .count = work->lines.count, .tally = work->tally);
}

static void foresee(ox_device *device, ox_batch_work *work) {
    OX_LAUNCH(device, batch_foresee, work, .count = work->lines.count, .tally = work->tally);
}

// Turns the folded lines into the net updates of both sides.
static void collect_net_updates(ox_graph *graph, ox_batch_work *work, ox_batch *batch) {
    ox_device *device = graph->device;
    const uint32_t out = batch->net_counts[OX_OUT] = (uint32_t)batch->tally[OX_BATCH_NET_UPDATES];
    const uint32_t in = batch->net_counts[OX_IN] = (uint32_t)batch->tally[OX_BATCH_IN_NET_UPDATES];
    if (out == 0)
        return;
    ox_net_update *net_updates = OX_SCRATCH(device, ox_net_update, (size_t)out + in);
    if (net_updates == NULL)
        return;
    work->net_updates[OX_OUT] = batch->net_updates[OX_OUT] = net_updates;
    work->net_updates[OX_IN] = batch->net_updates[OX_IN] = net_updates + out;
    const ox_frame frame = ox_scratch_frame(device);
    work->turned = ox_scratch_pairs(device, out);
    ox_device_scan(device, work->places, work->lines.count);
    OX_LAUNCH(device, batch_collect, work, .count = work->lines.count);
    // The net updates are in order of source already, so a stable sort by target alone turns them.
    ox_device_sort(device, &work->turned, out, work->index_bits);
    OX_LAUNCH(device, batch_reverse, work, .count = in);
    ox_scratch_release(device, frame);
}

ox_status ox_batch_prepare(ox_graph *graph, ox_edge_updates lines, ox_batch *batch) {
    ox_device *device = graph->device;
    ox_batch_work work = {.keep_least = lines.keep_least};
    OX_TRY(deliver(graph, lines, &work));
    *batch = (ox_batch){.lines = work.lines};
    if (work.lines.count == 0)
        return OX_OK;
    make_room_to_fold(device, &work);
    OX_TRY(with_all_vertices(graph, &work, fold, batch));
    collect_net_updates(graph, &work, batch);
    return OX_OK;
}

ox_status ox_batch_probe(ox_graph *graph, ox_edge_updates lines, bool *misses) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    ox_batch_work work = {0};
    uint64_t tally[OX_TALLIES] = {0};
    OX_TRY(deliver(graph, lines, &work));
    if (work.lines.count > 0) {
        make_room_to_fold(device, &work);
        work.pairs = ox_scratch_pairs(device, work.lines.count);
        look_up(graph, &work);
        fold(device, &work);
        OX_TRY(ox_device_read(device, tally, work.tally, sizeof tally));
    }
    ox_scratch_release(device, frame);
    uint64_t missed = tally[OX_BATCH_UNKNOWN] + tally[OX_BATCH_IGNORED];
    OX_TRY(ox_comm_allreduce(graph->network->comm, &missed, 1, 0));
    *misses = missed > 0;
    return OX_OK;
}

ox_status ox_batch_apply(ox_graph *graph, const ox_batch *batch) {
    OX_TRY(ox_rows_merge(graph, batch));
    graph->owned_edges += batch->tally[OX_BATCH_INSERTED] - batch->tally[OX_BATCH_DELETED];
    return OX_OK;
}

ox_status ox_batch_count_rows(ox_graph *graph, ox_edge_updates lines, ox_batch *batch) {
    ox_batch_work work = {0};
    OX_TRY(deliver(graph, lines, &work));
    *batch = (ox_batch){.lines = work.lines};
    return with_all_vertices(graph, &work, foresee, batch);
}
