#include "partition/rendezvous.h"

#include "base/memory.h"
#include "kernels/partition/kernels.h"
#include "mpi/route.h"
#include "partition/id_map.h"

ox_status ox_rendezvous_open(ox_rendezvous *rendezvous, ox_network *network) {
    ox_device *device = &network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    const ox_frame frame = ox_scratch_frame(device);
    rendezvous->network = network;
    OX_NEW(rendezvous->counts, 2 * ranks);
    const ox_records names = {(uint64_t *)rendezvous->held.names, rendezvous->held.count, 1};
    ox_delivery delivery;
    OX_TRY(
        ox_route_in_order(network, &(ox_partition){.ranks = (uint32_t)ranks}, names, 1, &delivery));
    memcpy(rendezvous->counts, network->send_counts, ranks * sizeof *rendezvous->counts);
    memcpy(rendezvous->counts + ranks, network->receive_counts, ranks * sizeof *rendezvous->counts);
    rendezvous->sent_count = names.count;
    rendezvous->arrived_count = delivery.records.count;
    rendezvous->sent = ox_device_grow(device, NULL, names.count * sizeof(ox_index), OX_UNFILLED);
    ox_device_copy(device, rendezvous->sent, delivery.order, names.count * sizeof(ox_index));

    ox_id_map_clear(device, &rendezvous->homed);
    OX_TRY(ox_id_map_add(device, &rendezvous->homed, (const ox_name *)delivery.records.data,
                         rendezvous->arrived_count));
    rendezvous->arrived =
        ox_device_grow(device, NULL, rendezvous->arrived_count * sizeof(ox_index), OX_UNFILLED);
    const ox_rendezvous_work work = {
        .id_map = rendezvous->homed, .names = delivery.records, .indices = rendezvous->arrived};
    OX_LAUNCH(device, rendezvous_find, &work, .count = rendezvous->arrived_count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

void ox_rendezvous_free(ox_rendezvous *rendezvous, ox_device *device) {
    ox_id_map_free(device, &rendezvous->held);
    ox_id_map_free(device, &rendezvous->homed);
    ox_device_free(device, rendezvous->sent);
    ox_device_free(device, rendezvous->arrived);
    free(rendezvous->counts);
    *rendezvous = (ox_rendezvous){0};
}

static ox_status move(const ox_rendezvous *rendezvous, bool homewards, const uint64_t *from,
                      uint64_t *to, ox_merging merging) {
    ox_network *network = rendezvous->network;
    ox_device *device = &network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    const uint64_t count = homewards ? rendezvous->sent_count : rendezvous->arrived_count;
    const ox_frame frame = ox_scratch_frame(device);
    ox_rendezvous_work work = {.indices = homewards ? rendezvous->sent : rendezvous->arrived,
                               .from = from,
                               .to = OX_SCRATCH(device, uint64_t, count)};
    OX_LAUNCH(device, rendezvous_take, &work, .count = count);
    memcpy(network->send_counts, rendezvous->counts + (homewards ? 0 : ranks),
           ranks * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_exchange(network, (ox_records){work.to, count, 1}, false, &delivery));
    work = (ox_rendezvous_work){.indices = homewards ? rendezvous->arrived : rendezvous->sent,
                                .from = delivery.records.data,
                                .to = to,
                                .merging = merging};
    OX_LAUNCH(device, rendezvous_bring, &work, .count = delivery.records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_rendezvous_reduce(const ox_rendezvous *rendezvous, const uint64_t *held,
                               uint64_t *homed, ox_merging merging) {
    return move(rendezvous, true, held, homed, merging);
}

ox_status ox_rendezvous_broadcast(const ox_rendezvous *rendezvous, const uint64_t *homed,
                                  uint64_t *held) {
    return move(rendezvous, false, homed, held, OX_REPLACE);
}
