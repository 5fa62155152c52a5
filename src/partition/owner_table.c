#include "partition/owner_table.h"

#include "kernels/partition/kernels.h"
#include "partition/id_map.h"
#include "partition/route.h"

static ox_partition shards_of(const ox_network *network) {
    return (ox_partition){.ranks = (uint32_t)network->comm->ranks};
}

// `records` are on the host, and each is a name and its placement. Collective.
static ox_status insert(ox_owner_table *table, ox_network *network, ox_records records) {
    ox_device *device = network->device;
    const ox_partition shards = shards_of(network);
    const ox_frame frame = ox_scratch_frame(device);
    records.data = ox_scratch_copy(device, records.data, records.count * 2 * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_route(network, &shards, records, 1, &delivery));
    const uint64_t count = delivery.records.count;
    const ox_gather_ends_work ends = {
        .records = delivery.records, .ends = 1, .names = OX_SCRATCH(device, ox_name, count)};
    OX_LAUNCH(device, gather_ends, &ends, .count = count);
    OX_TRY(ox_id_map_add(device, &table->id_map, ends.names, count));
    table->placements =
        ox_device_grow(device, table->placements,
                       ox_room_for(table->id_map.count) * sizeof(uint64_t), OX_UNFILLED);
    const ox_owner_table_store_work store = {.entries = delivery.records, .table = *table};
    OX_LAUNCH(device, owner_table_store, &store, .count = count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_owner_table_load(ox_owner_table *table, ox_network *network,
                              const ox_edge_list *list) {
    const ox_stored_partition *stored = &list->stored;
    uint64_t chunks = stored->count / network->device->tuning->chunk_records + 1;
    OX_TRY(ox_comm_allreduce(network->comm, &chunks, 0, 1));
    table->parts = stored->parts;
    ox_id_map_clear(network->device, &table->id_map);
    for (uint64_t i = 0; i < chunks; i++) {
        const uint64_t first = ox_share_start(stored->count, i, chunks);
        const uint64_t end = ox_share_start(stored->count, i + 1, chunks);
        OX_TRY(insert(table, network, (ox_records){stored->records + 2 * first, end - first, 2}));
    }
    return OX_OK;
}

void ox_owner_table_free(ox_owner_table *table, ox_device *device) {
    ox_id_map_free(device, &table->id_map);
    ox_device_free(device, table->placements);
    *table = (ox_owner_table){0};
}

ox_status ox_owner_table_look_up(const ox_owner_table *table, ox_network *network,
                                 const ox_name *names, uint64_t count, uint64_t **placements) {
    ox_device *device = network->device;
    const ox_partition shards = shards_of(network);
    *placements = OX_SCRATCH(device, uint64_t, count);
    const ox_frame frame = ox_scratch_frame(device);
    ox_delivery requests, replies;
    OX_TRY(ox_route_in_order(network, &shards, (ox_records){(uint64_t *)names, count, 1}, 1,
                             &requests));
    const ox_owner_table_find_work find = {
        .table = *table,
        .names = (const ox_name *)requests.records.data,
        .placements = OX_SCRATCH(device, uint64_t, requests.records.count)};
    OX_LAUNCH(device, owner_table_find, &find, .count = requests.records.count);
    if (requests.everywhere > 0) {
        OX_TRY(ox_reply(network, (ox_records){find.placements, requests.records.count, 1}, false,
                        &replies));
        const ox_scatter_work scatter = {.indices = requests.order,
                                         .from = replies.records.data,
                                         .to = *placements,
                                         .reduction = OX_REDUCE_REPLACE};
        OX_LAUNCH(device, scatter_words, &scatter, .count = count);
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_owner_table_add_owners(const ox_owner_table *table, ox_network *network,
                                    ox_records *records, uint32_t ends) {
    ox_device *device = network->device;
    const uint64_t count = records->count;
    const ox_records with_owners = ox_scratch_records(device, count, records->words + 1);
    const ox_frame frame = ox_scratch_frame(device);
    const ox_gather_ends_work gather = {
        .records = *records, .ends = ends, .names = OX_SCRATCH(device, ox_name, count * ends)};
    OX_LAUNCH(device, gather_ends, &gather, .count = count * ends);
    uint64_t *placements;
    OX_TRY(ox_owner_table_look_up(table, network, gather.names, count * ends, &placements));
    const ox_owner_table_append_work append = {.records = *records,
                                               .ends = ends,
                                               .placements = placements,
                                               .parts = table->parts,
                                               .shards = shards_of(network),
                                               .with_owners = with_owners};
    OX_LAUNCH(device, owner_table_append, &append, .count = count);
    ox_scratch_release(device, frame);
    *records = with_owners;
    return OX_OK;
}
