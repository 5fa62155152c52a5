#include "graph/registry.h"

#include "base/tuning.h"
#include "graph/directory.h"
#include "kernels/steps.h"
#include "mpi/route.h"

static ox_partition homes_of(const ox_network *network) {
    return (ox_partition){.ranks = (uint32_t)network->world->ranks};
}

// `records` are on the host, and each is a name and its place. Collective.
static ox_status enter(ox_registry *registry, ox_network *network, ox_records records) {
    ox_device *device = &network->device;
    const ox_partition homes = homes_of(network);
    const ox_frame frame = ox_scratch_frame(device);
    records.data = ox_scratch_copy(device, records.data, records.count * 2 * sizeof(uint64_t));
    ox_delivery delivery;
    OX_TRY(ox_route(network, &homes, records, 1, &delivery));
    const uint64_t count = delivery.records.count;
    ox_registry_work work = {
        .records = delivery.records, .ends = 1, .names = OX_SCRATCH(device, ox_name, count)};
    OX_LAUNCH(device, registry_name, &work, .count = count);
    OX_TRY(ox_directory_add(device, &registry->directory, work.names, count));
    registry->places =
        ox_device_grow(device, registry->places,
                       ox_room_for(registry->directory.count) * sizeof(uint64_t), OX_UNFILLED);
    work.registry = *registry;
    OX_LAUNCH(device, registry_enter, &work, .count = count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_registry_load(ox_registry *registry, ox_network *network, const ox_edge_list *list) {
    const ox_stored_partition *stored = &list->stored;
    uint64_t chunks = stored->count / ox_tuning.chunk_records + 1;
    OX_TRY(ox_world_combine(network->world, &chunks, 0, 1));
    registry->parts = stored->parts;
    ox_directory_clear(&network->device, &registry->directory);
    for (uint64_t i = 0; i < chunks; i++) {
        const uint64_t first = ox_share_start(stored->count, i, chunks);
        const uint64_t end = ox_share_start(stored->count, i + 1, chunks);
        OX_TRY(enter(registry, network, (ox_records){stored->records + 2 * first, end - first, 2}));
    }
    return OX_OK;
}

void ox_registry_free(ox_registry *registry, ox_device *device) {
    ox_directory_free(device, &registry->directory);
    ox_device_free(device, registry->places);
    *registry = (ox_registry){0};
}

ox_status ox_registry_look_up(const ox_registry *registry, ox_network *network,
                              const ox_name *names, uint64_t count, uint64_t **places) {
    ox_device *device = &network->device;
    const ox_partition homes = homes_of(network);
    *places = OX_SCRATCH(device, uint64_t, count);
    const ox_frame frame = ox_scratch_frame(device);
    ox_delivery asked, answered;
    OX_TRY(
        ox_route_in_order(network, &homes, (ox_records){(uint64_t *)names, count, 1}, 1, &asked));
    const ox_registry_work work = {.registry = *registry,
                                   .names = (ox_name *)asked.records.data,
                                   .places = OX_SCRATCH(device, uint64_t, asked.records.count)};
    OX_LAUNCH(device, registry_answer, &work, .count = asked.records.count);
    if (asked.everywhere > 0) {
        OX_TRY(
            ox_reply(network, (ox_records){work.places, asked.records.count, 1}, false, &answered));
        const ox_halo_work sorting = {
            .indices = asked.order, .from = answered.records.data, .to = *places};
        OX_LAUNCH(device, halo_bring, &sorting, .count = count);
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_registry_add_owners(const ox_registry *registry, ox_network *network,
                                 ox_records *records, uint32_t ends) {
    ox_device *device = &network->device;
    const uint64_t count = records->count;
    const uint32_t words = records->words + 1;
    ox_registry_work work = {
        .registry = *registry,
        .homes = homes_of(network),
        .records = *records,
        .addressed = {OX_SCRATCH(device, uint64_t, count * words), count, words},
        .ends = ends};
    const ox_frame frame = ox_scratch_frame(device);
    work.names = OX_SCRATCH(device, ox_name, count * ends);
    OX_LAUNCH(device, registry_name, &work, .count = count * ends);
    OX_TRY(ox_registry_look_up(registry, network, work.names, count * ends, &work.places));
    OX_LAUNCH(device, registry_address, &work, .count = count);
    ox_scratch_release(device, frame);
    *records = work.addressed;
    return OX_OK;
}
