#include "partition/route.h"

#include "base/memory.h"
#include "kernels/partition/kernels.h"

enum { MOST_SLICES = 8, LEAST_SLICE = 1 << 15 }; // scratch against the number of exchanges

typedef struct {
    ox_name name;
    double weight;
} weighted_name;

static void choose_splitters(weighted_name *names, size_t count, size_t parts,
                             uint64_t *last_names) {
    qsort(names, count, sizeof *names, ox_by_word);
    double total = 0, passed = 0;
    for (size_t i = 0; i < count; i++)
        total += names[i].weight;
    size_t part = 0;
    for (size_t i = 0; i < count; i++) {
        passed += names[i].weight;
        while (part + 1 < parts && passed >= total * (double)(part + 1) / (double)parts)
            last_names[part++] = (uint64_t)names[i].name;
    }
    while (part < parts)
        last_names[part++] = INT64_MAX;
}

ox_status ox_divide_names(ox_comm *comm, ox_name_sample sample, size_t parts,
                          uint64_t *last_names) {
    weighted_name *mine;
    OX_NEW(mine, sample.count);
    for (size_t i = 0; i < sample.count; i++)
        mine[i] = (weighted_name){sample.names[i], (double)sample.weight / (double)sample.count};
    ox_gathered all;
    const ox_status status = ox_comm_allgatherv(comm, mine, sample.count * sizeof *mine, &all);
    free(mine);
    OX_TRY(status);
    choose_splitters(all.data, all.bytes / sizeof(weighted_name), parts, last_names);
    free(all.data);
    return OX_OK;
}

// The `count` records that `order` numbers, in scratch.
static ox_records permute(ox_device *device, ox_records from, const uint32_t *order,
                          uint64_t count) {
    const ox_gather_records_work work = {
        .order = order, .from = from, .to = ox_scratch_records(device, count, from.words)};
    OX_LAUNCH(device, gather_records, &work, .count = count);
    return work.to;
}

ox_status ox_route(ox_network *network, const ox_partition *partition, ox_records records,
                   uint32_t ends, ox_delivery *delivery) {
    if (partition->ranks == 1)
        return ox_exchange(network, records, false, delivery);
    return ox_route_in_order(network, partition, records, ends, delivery);
}

ox_status ox_route_in_order(ox_network *network, const ox_partition *partition, ox_records records,
                            uint32_t ends, ox_delivery *delivery) {
    ox_device *device = network->device;
    const uint32_t ranks = partition->ranks;
    uint64_t *counts = network->send_counts;
    memset(counts, 0, (ranks + 1) * sizeof *counts);
    if (records.count == 0)
        return ox_exchange(network, records, false, delivery);

    const uint64_t count = records.count * ends;
    ox_pairs pairs = ox_scratch_pairs(device, count);
    const ox_route_key_by_owner_work key = {
        .partition = *partition, .records = records, .ends = ends, .pairs = pairs};
    OX_LAUNCH(device, route_key_by_owner, &key, .count = count);
    ox_device_sort(device, &pairs, count, ox_bit_width(ranks));
    const ox_route_bound_work bound = {
        .owners = pairs.keys, .count = count, .starts = OX_SCRATCH(device, uint64_t, ranks + 1)};
    OX_LAUNCH(device, route_bound, &bound, .count = ranks + 1);
    OX_TRY(ox_device_read(device, counts, bound.starts, (ranks + 1) * sizeof *counts));
    const ox_records grouped = permute(device, records, pairs.values, counts[ranks]);
    for (uint32_t rank = 0; rank < ranks; rank++)
        counts[rank] = counts[rank + 1] - counts[rank];
    OX_TRY(ox_exchange(network, grouped, false, delivery));
    delivery->order = pairs.values;
    return OX_OK;
}

ox_status ox_count_slices(ox_comm *comm, uint64_t count, uint64_t *slices) {
    *slices = OX_MIN(count / OX_MIN(LEAST_SLICE, comm->tuning.chunk_records) + 1, MOST_SLICES);
    return ox_comm_allreduce(comm, slices, 0, 1);
}

ox_records ox_slice_of(ox_records records, uint64_t slice, uint64_t slices) {
    const uint64_t first = ox_share_start(records.count, slice, slices);
    const uint64_t end = ox_share_start(records.count, slice + 1, slices);
    return (ox_records){first > 0 ? ox_record(&records, first) : records.data, end - first,
                        records.words};
}

ox_records ox_sort_records(ox_device *device, ox_records records, uint32_t word) {
    ox_pairs pairs = ox_scratch_pairs(device, records.count);
    const ox_route_key_by_word_work key = {.records = records, .word = word, .pairs = pairs};
    OX_LAUNCH(device, route_key_by_word, &key, .count = records.count);
    ox_device_sort(device, &pairs, records.count, 63);
    return permute(device, records, pairs.values, records.count);
}
