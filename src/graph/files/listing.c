// A sample sort. Each rank orders its vertices by name, and the names are divided into one range
// for each rank and pass. In a pass, every rank lists what it owns of that pass's ranges and routes
// it to the range's rank, which sorts it.
#include "graph/files/listing.h"

#include "base/memory.h"
#include "kernels/graph/kernels.h"
#include "partition/route.h"

enum { MOST_SAMPLES = 1 << 14 };                   // from one rank
enum { PASSES_A_SHARE = 2, LEAST_PASS = 1 << 16 }; // records: memory against the number of passes
// In words. A pass of wider records than the first has the bytes of a pass of the second.
enum { WIDE_RECORD = 20, USUAL_RECORD = 4 };
enum { CACHED_WORDS = 1 << 19 }; // in a pass of a single CPU rank: cache misses against calls

typedef struct {
    ox_graph *graph;
    const ox_listing *listing;
    uint64_t total, done, passes;
    ox_listing_order order;   // in scratch
    uint64_t *last_names;     // of each range, on the host
    ox_listing_bound *bounds; // where each pass begins and the last ends, there too
    ox_name *samples;
    uint64_t *records;
    size_t record_capacity;
} lister;

ox_pairs ox_graph_sort_owned(const ox_graph *graph) {
    const ox_index all = graph->local.id_map.count;
    ox_listing_pair_work work = {graph->local, ox_scratch_pairs(graph->device, all)};
    OX_LAUNCH(graph->device, listing_pair, &work, .count = all);
    ox_device_sort(graph->device, &work.pairs, all, 64);
    return work.pairs;
}

static ox_status order_vertices(lister *self) {
    ox_device *device = self->graph->device;
    const ox_local_graph *local = &self->graph->local;
    const ox_index all = local->id_map.count;
    uint64_t *tally = ox_scratch_tally(device), found[OX_LISTING_TALLIES];
    OX_LAUNCH(device, listing_check_order, local, .count = all, .tally = tally);
    OX_TRY(ox_device_read(device, found, tally, sizeof found));
    self->order = (ox_listing_order){.local = *local, .count = (ox_index)found[OX_LISTED_VERTICES]};
    if (found[OX_LISTED_OUT_OF_ORDER] == 0)
        return OX_OK;
    ox_index *vertices = OX_SCRATCH(device, ox_index, self->order.count);
    const ox_frame frame = ox_scratch_frame(device);
    const ox_pairs sorted = ox_graph_sort_owned(self->graph);
    ox_device_copy(device, vertices, sorted.values, self->order.count * sizeof *vertices);
    ox_scratch_release(device, frame);
    self->order.vertices = vertices;
    return ox_device_status(device);
}

static ox_status count_records(lister *self, uint64_t *count) {
    ox_device *device = self->graph->device;
    ox_listing_order *order = &self->order;
    *count = order->count;
    if (!self->listing->by_edge)
        return OX_OK;
    order->starts = OX_SCRATCH(device, uint64_t, order->count + 1);
    OX_LAUNCH(device, listing_count, order, .count = order->count);
    return ox_device_scan_total(device, order->starts, order->count, count);
}

// With a block partition, a whole pass may come from one rank. So on several ranks it is a part of
// a rank's share, for memory to shrink with them.
static uint64_t most_in_a_pass(const lister *self) {
    const ox_comm *comm = self->graph->network->comm;
    const uint64_t ranks = (uint64_t)comm->ranks, words = self->listing->words;
    uint64_t most = comm->tuning.chunk_records * ((ranks + 15) / 16);
    if (ranks > 1)
        most = OX_MIN(most, self->total / ranks / PASSES_A_SHARE + LEAST_PASS);
    if (words > WIDE_RECORD)
        most = most * USUAL_RECORD / words + 1;
    return ranks == 1 && self->graph->device->backend->is_host
               ? OX_MIN(most, CACHED_WORDS / words + 1)
               : most;
}

// Collective.
static ox_status choose_ranges(lister *self) {
    ox_device *device = self->graph->device;
    ox_comm *comm = self->graph->network->comm;
    uint64_t mine;
    OX_TRY(count_records(self, &mine));
    self->total = mine;
    OX_TRY(ox_comm_allreduce(comm, &self->total, 1, 0));
    self->passes = self->total / most_in_a_pass(self) + 1;
    const size_t parts = self->passes * (size_t)comm->ranks;

    const uint32_t samples =
        (uint32_t)OX_MIN(mine, OX_MIN(OX_SAMPLES_A_PART * parts, MOST_SAMPLES));
    const ox_listing_sample_work work = {self->order, samples,
                                         OX_SCRATCH(device, ox_name, samples)};
    OX_LAUNCH(device, listing_sample, &work, .count = samples);
    OX_NEW(self->samples, samples);
    OX_NEW(self->last_names, parts);
    OX_TRY(ox_device_read(device, self->samples, work.samples, samples * sizeof(ox_name)));
    return ox_divide_names(comm, (ox_name_sample){self->samples, samples, mine}, parts,
                           self->last_names);
}

static ox_status bound_passes(lister *self) {
    ox_device *device = self->graph->device;
    const uint32_t ranks = self->graph->local.partition.ranks;
    const ox_listing_bound_work work = {
        self->order,
        ox_scratch_copy(device, self->last_names, self->passes * ranks * sizeof *self->last_names),
        ranks, OX_SCRATCH(device, ox_listing_bound, self->passes)};
    OX_LAUNCH(device, listing_bound_pass, &work, .count = self->passes);
    OX_NEW(self->bounds, self->passes + 1);
    return ox_device_read(device, self->bounds + 1, work.ends, self->passes * sizeof *self->bounds);
}

// A single rank's are, but for the targets of a row, which follow their indices. Otherwise a CPU
// finds this out much faster than it would sort them.
static bool are_in_order(const lister *self, ox_records records) {
    const ox_device *device = self->graph->device;
    const bool by_edge = self->listing->by_edge;
    if (self->graph->local.partition.ranks == 1 && (!by_edge || self->order.vertices == NULL))
        return true;
    if (!device->backend->is_host || device->status != OX_OK)
        return false;
    bool descends = false;
#pragma omp parallel for reduction(| : descends) if (records.count > LEAST_PASS)
    for (uint64_t i = 1; i < records.count; i++) {
        const uint64_t *record = ox_record(&records, i), *before = record - records.words;
        descends |=
            record[0] < before[0] || (by_edge && record[0] == before[0] && record[1] < before[1]);
    }
    return !descends;
}

static ox_status pass_to_sink(lister *self, ox_records records) {
    ox_comm *comm = self->graph->network->comm;
    ox_device *device = self->graph->device;
    ox_listed part = {records.data, records.count, records.words, 0, self->total};
    if (!device->backend->is_host && !self->listing->stays_on_device) {
        OX_RESERVE(self->records, self->record_capacity, records.count * records.words);
        OX_TRY(ox_device_read(device, self->records, records.data,
                              records.count * records.words * sizeof(uint64_t)));
        part.records = self->records;
    }
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_comm_exscan(comm, records.count, &part.first, &self->done));
    return self->listing->sink(self->listing->sink_context, &part);
}

static ox_status run_pass(lister *self, uint64_t pass) {
    ox_device *device = self->graph->device;
    const ox_listing *listing = self->listing;
    const uint32_t ranks = self->graph->local.partition.ranks;
    const uint64_t *last_names = self->last_names + pass * ranks;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_listing_bound first = self->bounds[pass], end = self->bounds[pass + 1];
    const ox_listing_write_work work = {
        self->order, first, ox_scratch_records(device, end.record - first.record, listing->words)};
    OX_LAUNCH(device, listing_write, &work, .count = end.position - first.position);
    if (listing->fill != NULL)
        listing->fill(listing->fill_context, work.records);

    const ox_partition ranges = {
        .ranks = ranks,
        .last_names = ox_scratch_copy(device, last_names, ranks * sizeof *last_names)};
    ox_delivery delivery;
    OX_TRY(ox_route(self->graph->network, &ranges, work.records, 1, &delivery));
    if (!are_in_order(self, delivery.records)) {
        if (listing->by_edge)
            delivery.records = ox_sort_records(device, delivery.records, 1);
        delivery.records = ox_sort_records(device, delivery.records, 0);
    }
    OX_TRY(pass_to_sink(self, delivery.records));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Collective.
static ox_status list(lister *self) {
    const ox_frame frame = ox_scratch_frame(self->graph->device);
    OX_TRY(order_vertices(self));
    OX_TRY(choose_ranges(self));
    OX_TRY(bound_passes(self));
    for (uint64_t pass = 0; pass < self->passes; pass++)
        OX_TRY(run_pass(self, pass));
    ox_scratch_release(self->graph->device, frame);
    return OX_OK;
}

ox_status ox_graph_list(ox_graph *graph, const ox_listing *listing) {
    lister self = {.graph = graph, .listing = listing};
    const ox_status status = list(&self);
    free(self.bounds);
    free(self.last_names);
    free(self.samples);
    free(self.records);
    return status;
}

ox_status ox_graph_sum_owned(const ox_graph *graph, ox_records records, uint64_t *sums) {
    const size_t words = records.count * records.words;
    const ox_look_up_work work = {graph->local, records};
    OX_LAUNCH(graph->device, listing_mark_owned, &work, .count = records.count);
    OX_TRY(ox_device_read(graph->device, sums, records.data, words * sizeof *sums));
    return ox_comm_allreduce_sum(graph->network->comm, sums, words);
}
