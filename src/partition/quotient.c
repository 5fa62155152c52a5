#include "partition/quotient.h"

#include "base/memory.h"
#include "partition/route.h"
#include "partition/scotch.h"

ox_status ox_quotient_open(ox_quotient *quotient, ox_network *network, const uint64_t *weights,
                           uint64_t count) {
    *quotient = (ox_quotient){.network = network, .count = count};
    uint64_t total = 0;
    OX_TRY(ox_comm_exscan(network->comm, count, &quotient->first, &total));
    if (total > INT32_MAX)
        return OX_FAIL("the graph has too many clusters to divide; use `partition` block or hash");
    OX_NEW(quotient->weights, 3 * count);
    quotient->parts = quotient->weights + count;
    quotient->values = quotient->parts + count;
    for (uint64_t i = 0; i < count; i++)
        quotient->values[i] = quotient->first + i;
    return ox_device_read(network->device, quotient->weights, weights, count * sizeof *weights);
}

void ox_quotient_free(ox_quotient *quotient) {
    free(quotient->weights);
    free(quotient->arcs);
    *quotient = (ox_quotient){0};
}

// An arc goes to its source's rank as a name would. No arc is a loop, so none is 0, and the last
// that a rank could have is the one before the first of the next.
ox_status ox_quotient_add_arcs(ox_quotient *quotient, ox_records arcs) {
    ox_network *network = quotient->network;
    const uint64_t last = OX_MAX((quotient->first + quotient->count) << 32, 1) - 1;
    const ox_frame frame = ox_scratch_frame(network->device);
    ox_gathered lasts;
    OX_TRY(ox_comm_allgatherv(network->comm, &last, sizeof last, &lasts));
    const ox_partition by_source = {.ranks = (uint32_t)network->comm->ranks,
                                    .last_names =
                                        ox_scratch_copy(network->device, lasts.data, lasts.bytes)};
    free(lasts.data);
    ox_delivery delivery;
    OX_TRY(ox_route(network, &by_source, arcs, 1, &delivery));
    arcs = delivery.records;
    OX_RESERVE(quotient->arcs, quotient->arc_capacity, quotient->arc_count + arcs.count + 1);
    OX_TRY(ox_device_read(network->device, quotient->arcs + quotient->arc_count, arcs.data,
                          arcs.count * sizeof last));
    quotient->arc_count += arcs.count;
    ox_scratch_release(network->device, frame);
    return OX_OK;
}

// Leaves no scratch pooled, since PT-Scotch needs the room next.
static ox_status sort_arcs(const ox_quotient *quotient) {
    ox_device *device = quotient->network->device;
    const size_t count = quotient->arc_count, bytes = count * sizeof *quotient->arcs;
    ox_pairs pairs = {.keys = ox_scratch_copy(device, quotient->arcs, bytes)};
    pairs.values = ox_scratch_zeroed(device, count * sizeof *pairs.values);
    ox_device_sort(device, &pairs, count, 63);
    OX_TRY(ox_device_read(device, quotient->arcs, pairs.keys, bytes));
    ox_scratch_reset(device);
    return OX_OK;
}

// Cuts the sequence of all clusters into parts of equal weight. Collective.
static ox_status balance(ox_quotient *quotient, uint32_t parts) {
    uint64_t weight = 0, before, total = 0;
    for (uint64_t i = 0; i < quotient->count; i++)
        weight += quotient->weights[i];
    OX_TRY(ox_comm_exscan(quotient->network->comm, weight, &before, &total));
    for (uint64_t i = 0; i < quotient->count; before += quotient->weights[i++])
        quotient->parts[i] = (before + quotient->weights[i] / 2) * parts / total;
    return OX_OK;
}

ox_status ox_quotient_partition(ox_quotient *quotient, uint32_t parts, bool *used_scotch) {
    ox_comm *comm = quotient->network->comm;
    uint64_t arcs = quotient->arc_count;
    OX_TRY(ox_comm_allreduce(comm, &arcs, 1, 0));
    *used_scotch = arcs > 0 && parts > 1 && ox_scotch_version() != NULL;
    if (!*used_scotch)
        return balance(quotient, parts);
    OX_TRY(sort_arcs(quotient));
    const ox_scotch_graph graph = {quotient->first, quotient->count, quotient->weights,
                                   quotient->arcs, quotient->arc_count};
    return ox_scotch_partition(comm, &graph, parts, quotient->parts);
}
