#include "graph/halo.h"

#include "base/memory.h"
#include "graph/directory.h"
#include "kernels/steps.h"
#include "mpi/route.h"

ox_status ox_halo_open(ox_halo *halo, ox_network *network) {
    ox_device *device = &network->device;
    const size_t ranks = (size_t)network->world->ranks;
    const ox_frame frame = ox_scratch_frame(device);
    halo->network = network;
    OX_NEW(halo->counts, 2 * ranks);
    const ox_records names = {(uint64_t *)halo->held.names, halo->held.count, 1};
    ox_delivery delivery;
    OX_TRY(
        ox_route_in_order(network, &(ox_partition){.ranks = (uint32_t)ranks}, names, 1, &delivery));
    memcpy(halo->counts, network->send_counts, ranks * sizeof *halo->counts);
    memcpy(halo->counts + ranks, network->receive_counts, ranks * sizeof *halo->counts);
    halo->sent_count = names.count;
    halo->arrived_count = delivery.records.count;
    halo->sent = ox_device_grow(device, NULL, names.count * sizeof(ox_index), OX_UNFILLED);
    ox_device_copy(device, halo->sent, delivery.order, names.count * sizeof(ox_index));

    ox_directory_clear(device, &halo->homed);
    OX_TRY(ox_directory_add(device, &halo->homed, (const ox_name *)delivery.records.data,
                            halo->arrived_count));
    halo->arrived =
        ox_device_grow(device, NULL, halo->arrived_count * sizeof(ox_index), OX_UNFILLED);
    const ox_halo_work work = {
        .directory = halo->homed, .names = delivery.records, .indices = halo->arrived};
    OX_LAUNCH(device, halo_find, &work, .count = halo->arrived_count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

void ox_halo_free(ox_halo *halo, ox_device *device) {
    ox_directory_free(device, &halo->held);
    ox_directory_free(device, &halo->homed);
    ox_device_free(device, halo->sent);
    ox_device_free(device, halo->arrived);
    free(halo->counts);
    *halo = (ox_halo){0};
}

static ox_status move(const ox_halo *halo, bool homewards, const uint64_t *from, uint64_t *to,
                      ox_merging merging) {
    ox_network *network = halo->network;
    ox_device *device = &network->device;
    const size_t ranks = (size_t)network->world->ranks;
    const uint64_t count = homewards ? halo->sent_count : halo->arrived_count;
    const ox_frame frame = ox_scratch_frame(device);
    ox_halo_work work = {.indices = homewards ? halo->sent : halo->arrived,
                         .from = from,
                         .to = OX_SCRATCH(device, uint64_t, count)};
    OX_LAUNCH(device, halo_take, &work, .count = count);
    memcpy(network->send_counts, halo->counts + (homewards ? 0 : ranks), ranks * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_exchange(network, (ox_records){work.to, count, 1}, false, &delivery));
    work = (ox_halo_work){.indices = homewards ? halo->arrived : halo->sent,
                          .from = delivery.records.data,
                          .to = to,
                          .merging = merging};
    OX_LAUNCH(device, halo_bring, &work, .count = delivery.records.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_halo_push(const ox_halo *halo, const uint64_t *held, uint64_t *homed,
                       ox_merging merging) {
    return move(halo, true, held, homed, merging);
}

ox_status ox_halo_pull(const ox_halo *halo, const uint64_t *homed, uint64_t *held) {
    return move(halo, false, homed, held, OX_REPLACE);
}
