#include "partition/owner_table.h"

#include "kernels/partition/kernels.h"
#include "mpi/route.h"
#include "partition/id_map.h"

static ox_partition homes_of(const ox_network *network) {
    return (ox_partition){.ranks = (uint32_t)network->comm->ranks};
}

// `records` are on the host, and each is a name and its place. Collective.
static ox_status enter(ox_owner_table *owner_table, ox_network *network, ox_records records) {
    ox_device *device = &network->device;
    const ox_partition homes = homes_of(network);
    const ox_frame frame = ox_scratch_frame(device);
    records.data = ox_scratch_copy(device, records.data, records.count * 2 * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_route(network, &homes, records, 1, &delivery));
    const uint64_t count = delivery.records.count;
    ox_owner_table_work work = {
        .records = delivery.records, .ends = 1, .names = OX_SCRATCH(device, ox_name, count)};
    OX_LAUNCH(device, owner_table_name, &work, .count = count);
    OX_TRY(ox_id_map_add(device, &owner_table->id_map, work.names, count));
    owner_table->places =
        ox_device_grow(device, owner_table->places,
                       ox_room_for(owner_table->id_map.count) * sizeof(uint64_t), OX_UNFILLED);
    work.owner_table = *owner_table;
    OX_LAUNCH(device, owner_table_enter, &work, .count = count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_owner_table_load(ox_owner_table *owner_table, ox_network *network,
                              const ox_edge_list *list) {
    const ox_stored_partition *stored = &list->stored;
    uint64_t chunks = stored->count / network->device.tuning->chunk_records + 1;
    OX_TRY(ox_comm_allreduce(network->comm, &chunks, 0, 1));
    owner_table->parts = stored->parts;
    ox_id_map_clear(&network->device, &owner_table->id_map);
    for (uint64_t i = 0; i < chunks; i++) {
        const uint64_t first = ox_share_start(stored->count, i, chunks);
        const uint64_t end = ox_share_start(stored->count, i + 1, chunks);
        OX_TRY(
            enter(owner_table, network, (ox_records){stored->records + 2 * first, end - first, 2}));
    }
    return OX_OK;
}

void ox_owner_table_free(ox_owner_table *owner_table, ox_device *device) {
    ox_id_map_free(device, &owner_table->id_map);
    ox_device_free(device, owner_table->places);
    *owner_table = (ox_owner_table){0};
}

ox_status ox_owner_table_look_up(const ox_owner_table *owner_table, ox_network *network,
                                 const ox_name *names, uint64_t count, uint64_t **places) {
    ox_device *device = &network->device;
    const ox_partition homes = homes_of(network);
    *places = OX_SCRATCH(device, uint64_t, count);
    const ox_frame frame = ox_scratch_frame(device);
    ox_delivery asked, answered;
    OX_TRY(
        ox_route_in_order(network, &homes, (ox_records){(uint64_t *)names, count, 1}, 1, &asked));
    const ox_owner_table_work work = {.owner_table = *owner_table,
                                      .names = (ox_name *)asked.records.data,
                                      .places = OX_SCRATCH(device, uint64_t, asked.records.count)};
    OX_LAUNCH(device, owner_table_answer, &work, .count = asked.records.count);
    if (asked.everywhere > 0) {
        OX_TRY(
            ox_reply(network, (ox_records){work.places, asked.records.count, 1}, false, &answered));
        const ox_rendezvous_work sorting = {
            .indices = asked.order, .from = answered.records.data, .to = *places};
        OX_LAUNCH(device, rendezvous_bring, &sorting, .count = count);
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_owner_table_add_owners(const ox_owner_table *owner_table, ox_network *network,
                                    ox_records *records, uint32_t ends) {
    ox_device *device = &network->device;
    const uint64_t count = records->count;
    const uint32_t words = records->words + 1;
    ox_owner_table_work work = {
        .owner_table = *owner_table,
        .homes = homes_of(network),
        .records = *records,
        .addressed = {OX_SCRATCH(device, uint64_t, count * words), count, words},
        .ends = ends};
    const ox_frame frame = ox_scratch_frame(device);
    work.names = OX_SCRATCH(device, ox_name, count * ends);
    OX_LAUNCH(device, owner_table_name, &work, .count = count * ends);
    OX_TRY(ox_owner_table_look_up(owner_table, network, work.names, count * ends, &work.places));
    OX_LAUNCH(device, owner_table_address, &work, .count = count);
    ox_scratch_release(device, frame);
    *records = work.addressed;
    return OX_OK;
}
