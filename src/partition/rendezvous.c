#include "partition/rendezvous.h"

#include "base/memory.h"
#include "kernels/partition/kernels.h"
#include "partition/id_map.h"
#include "partition/route.h"

ox_status ox_rendezvous_open(ox_rendezvous *rendezvous, ox_network *network) {
    ox_device *device = network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    const ox_frame frame = ox_scratch_frame(device);
    rendezvous->network = network;
    OX_NEW(rendezvous->counts, 2 * ranks);
    const ox_records names = {(uint64_t *)rendezvous->leaves.names, rendezvous->leaves.count, 1};
    ox_delivery delivery;
    OX_TRY(
        ox_route_in_order(network, &(ox_partition){.ranks = (uint32_t)ranks}, names, 1, &delivery));
    memcpy(rendezvous->counts, network->send_counts, ranks * sizeof *rendezvous->counts);
    memcpy(rendezvous->counts + ranks, network->receive_counts, ranks * sizeof *rendezvous->counts);
    rendezvous->sent_count = names.count;
    rendezvous->received_count = delivery.records.count;
    rendezvous->sent = ox_device_grow(device, NULL, names.count * sizeof(ox_index), OX_UNFILLED);
    ox_device_copy(device, rendezvous->sent, delivery.order, names.count * sizeof(ox_index));

    ox_id_map_clear(device, &rendezvous->roots);
    OX_TRY(ox_id_map_add(device, &rendezvous->roots, (const ox_name *)delivery.records.data,
                         rendezvous->received_count));
    rendezvous->received =
        ox_device_grow(device, NULL, rendezvous->received_count * sizeof(ox_index), OX_UNFILLED);
    const ox_id_map_look_up_work work = {
        .id_map = rendezvous->roots, .records = delivery.records, .indices = rendezvous->received};
    OX_LAUNCH(device, id_map_look_up, &work, .count = rendezvous->received_count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

void ox_rendezvous_free(ox_rendezvous *rendezvous, ox_device *device) {
    ox_id_map_free(device, &rendezvous->leaves);
    ox_id_map_free(device, &rendezvous->roots);
    ox_device_free(device, rendezvous->sent);
    ox_device_free(device, rendezvous->received);
    free(rendezvous->counts);
    *rendezvous = (ox_rendezvous){0};
}

static ox_status exchange(const ox_rendezvous *rendezvous, bool to_roots, const uint64_t *from,
                          uint64_t *to, ox_reduction reduction) {
    ox_network *network = rendezvous->network;
    ox_device *device = network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    const uint64_t count = to_roots ? rendezvous->sent_count : rendezvous->received_count;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_gather_work gather = {.indices = to_roots ? rendezvous->sent : rendezvous->received,
                                   .from = from,
                                   .to = OX_SCRATCH(device, uint64_t, count)};
    OX_LAUNCH(device, gather_words, &gather, .count = count);
    memcpy(network->send_counts, rendezvous->counts + (to_roots ? 0 : ranks),
           ranks * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_exchange(network, (ox_records){gather.to, count, 1}, false, &delivery));
    const ox_scatter_work scatter = {.indices = to_roots ? rendezvous->received : rendezvous->sent,
                                     .from = delivery.records.data,
                                     .to = to,
                                     .reduction = reduction};
    OX_LAUNCH(device, scatter_words, &scatter, .count = delivery.records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_rendezvous_reduce(const ox_rendezvous *rendezvous, const uint64_t *leaves,
                               uint64_t *roots, ox_reduction reduction) {
    return exchange(rendezvous, true, leaves, roots, reduction);
}

ox_status ox_rendezvous_broadcast(const ox_rendezvous *rendezvous, const uint64_t *roots,
                                  uint64_t *leaves) {
    return exchange(rendezvous, false, roots, leaves, OX_REDUCE_REPLACE);
}
