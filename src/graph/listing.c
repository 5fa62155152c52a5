// The names are divided into one range for each rank and wave. In a wave, every rank lists what it
// owns of that wave's ranges and routes it to the range's rank, which sorts it.
#include "graph/listing.h"

#include "base/memory.h"
#include "kernels/graph/kernels.h"
#include "mpi/route.h"

enum { MOST_SAMPLES = 1 << 14 };                  // from one rank
enum { WAVES_A_SHARE = 2, LEAST_WAVE = 1 << 16 }; // memory against passes over the vertices

typedef struct {
    ox_graph *graph;
    const ox_listing *sweep;
    uint64_t total, done, waves;
    uint64_t *last_names; // of each range, on the host
    ox_name *samples;
    uint64_t *records;
    size_t record_capacity;
} sweeper;

// Queues the count of each vertex's records in a range of names, and reads their total.
static ox_status measure(const sweeper *self, ox_listing_work *work, uint64_t *count) {
    ox_device *device = self->graph->device;
    const ox_index vertices = self->graph->local.id_map.count;
    work->local = self->graph->local;
    work->by_edge = self->sweep->by_edge;
    work->starts = OX_SCRATCH(device, uint64_t, vertices + 1);
    OX_LAUNCH(device, listing_measure, work, .count = vertices);
    ox_device_scan(device, work->starts, vertices);
    OX_TRY(ox_device_status(device));
    return ox_device_read(device, count, work->starts + vertices, sizeof *count);
}

static ox_status divide(sweeper *self) {
    ox_device *device = self->graph->device;
    ox_comm *comm = self->graph->network->comm;
    const ox_frame frame = ox_scratch_frame(device);
    ox_listing_work work = {.after = OX_NO_NAME, .last = INT64_MAX};
    uint64_t mine;
    OX_TRY(measure(self, &work, &mine));
    self->total = mine;
    OX_TRY(ox_comm_allreduce(comm, &self->total, 1, 0));
    // With a block partition, a whole wave may come from one rank. So on several ranks it is a part
    // of a rank's share, for memory to shrink with them.
    const uint64_t ranks = (uint64_t)comm->ranks;
    uint64_t wave = comm->tuning.chunk_records * ((ranks + 15) / 16);
    if (ranks > 1)
        wave = OX_MIN(wave, self->total / ranks / WAVES_A_SHARE + LEAST_WAVE);
    self->waves = self->total / wave + 1;
    const size_t parts = self->waves * (size_t)comm->ranks;

    work.sample_count = (uint32_t)OX_MIN(mine, OX_MIN(OX_SAMPLES_A_PART * parts, MOST_SAMPLES));
    work.samples = OX_SCRATCH(device, ox_name, work.sample_count);
    OX_LAUNCH(device, listing_sample, &work, .count = work.sample_count);
    OX_NEW(self->samples, work.sample_count);
    OX_NEW(self->last_names, parts);
    OX_TRY(
        ox_device_read(device, self->samples, work.samples, work.sample_count * sizeof(ox_name)));
    ox_scratch_release(device, frame);
    return ox_divide_names(comm, (ox_name_sample){self->samples, work.sample_count, mine}, parts,
                           self->last_names);
}

// A CPU finds this out much faster than it would sort them.
static bool are_in_order(const sweeper *self, ox_records records) {
    const ox_device *device = self->graph->device;
    if (!device->backend->is_host || device->status != OX_OK)
        return false;
    const bool by_edge = self->sweep->by_edge;
    bool descends = false;
#pragma omp parallel for reduction(| : descends) if (records.count > LEAST_WAVE)
    for (uint64_t i = 1; i < records.count; i++) {
        const uint64_t *record = ox_record(&records, i), *before = record - records.words;
        descends |=
            record[0] < before[0] || (by_edge && record[0] == before[0] && record[1] < before[1]);
    }
    return !descends;
}

static ox_status hand_over(sweeper *self, ox_records records) {
    ox_comm *comm = self->graph->network->comm;
    ox_device *device = self->graph->device;
    ox_listed part = {records.data, records.count, records.words, 0, self->total};
    if (!device->backend->is_host) {
        OX_RESERVE(self->records, self->record_capacity, records.count * records.words);
        OX_TRY(ox_device_read(device, self->records, records.data,
                              records.count * records.words * sizeof(uint64_t)));
        part.records = self->records;
    }
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_comm_exscan(comm, records.count, &part.first, &self->done));
    return self->sweep->sink(self->sweep->sink_context, &part);
}

static ox_status run_wave(sweeper *self, uint64_t wave) {
    ox_device *device = self->graph->device;
    const ox_listing *sweep = self->sweep;
    const uint32_t ranks = self->graph->local.partition.ranks;
    const uint64_t *last_names = self->last_names + wave * ranks;
    const ox_frame frame = ox_scratch_frame(device);
    ox_listing_work work = {.after = wave == 0 ? OX_NO_NAME : (ox_name)last_names[-1],
                            .last = (ox_name)last_names[ranks - 1]};
    uint64_t count;
    OX_TRY(measure(self, &work, &count));
    work.records =
        (ox_records){OX_SCRATCH(device, uint64_t, count * sweep->words), count, sweep->words};
    OX_LAUNCH(device, listing_list, &work, .count = work.local.id_map.count);
    if (sweep->fill != NULL)
        sweep->fill(sweep->fill_context, work.starts, work.records);

    const ox_partition ranges = {
        .ranks = ranks,
        .last_names = ox_scratch_copy(device, last_names, ranks * sizeof *last_names)};
    ox_delivery delivery;
    OX_TRY(ox_route(self->graph->network, &ranges, work.records, 1, &delivery));
    if (!are_in_order(self, delivery.records)) {
        if (sweep->by_edge)
            delivery.records = ox_sort_records(device, delivery.records, 1);
        delivery.records = ox_sort_records(device, delivery.records, 0);
    }
    OX_TRY(hand_over(self, delivery.records));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_graph_list(ox_graph *graph, const ox_listing *sweep) {
    sweeper self = {.graph = graph, .sweep = sweep};
    ox_status status = divide(&self);
    for (uint64_t wave = 0; wave < self.waves && status == OX_OK; wave++)
        status = run_wave(&self, wave);
    free(self.last_names);
    free(self.samples);
    free(self.records);
    return status;
}
