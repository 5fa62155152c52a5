// The exchanges of mpi/network.h. Counts, status and termination ride in the ranks' meeting, on the
// host; the records then go from device to device, and nobody waits for them until they are used.
#include "mpi/network.h"
#include "mpi/transport.h"

// The words of a header.
enum {
    COUNT,   // records for the receiver
    TOTAL,   // records for all ranks
    LARGEST, // the most records for any one rank
    ROOM,    // bytes that the sender can receive without allocating
    FLAG,
};

static void write_headers(ox_network *network, uint64_t total, bool flag) {
    const ox_world *world = network->world;
    uint64_t largest = 0;
    for (int rank = 0; rank < world->ranks; rank++)
        largest = OX_MAX(largest, network->send_counts[rank]);
    for (int rank = 0; rank < world->ranks; rank++) {
        uint64_t *words = world->sent[rank].words;
        words[COUNT] = network->send_counts[rank];
        words[TOTAL] = total;
        words[LARGEST] = largest;
        words[ROOM] = ox_scratch_room(&network->device);
        words[FLAG] = flag;
    }
}

// Returns whether every rank is sure to have room, which all ranks conclude alike.
static bool read_headers(ox_network *network, ox_delivery *delivery) {
    uint64_t most_records = 0, least_room = UINT64_MAX;
    for (int rank = 0; rank < network->world->ranks; rank++) {
        const uint64_t *words = network->world->received[rank].words;
        network->receive_counts[rank] = words[COUNT];
        delivery->records.count += words[COUNT];
        delivery->everywhere += words[TOTAL];
        delivery->flagged |= words[FLAG] != 0;
        most_records += words[LARGEST];
        least_room = OX_MIN(least_room, words[ROOM]);
    }
    return most_records * delivery->records.words * sizeof(uint64_t) <= least_room;
}

ox_status ox_exchange(ox_network *network, ox_records records, bool flag, ox_delivery *delivery) {
    ox_device *device = &network->device;
    OX_TRY(ox_device_status(device));
    if (network->transport == NULL) {
        network->receive_counts[0] = records.count;
        *delivery = (ox_delivery){records, records.count, flag};
        return OX_OK;
    }
    *delivery = (ox_delivery){.records.words = records.words};
    write_headers(network, records.count, flag);
    OX_TRY(ox_world_meet(network->world));
    const bool has_room = read_headers(network, delivery);
    network->rounds++;
    if (delivery->everywhere == 0)
        return OX_OK;

    const size_t record_bytes = records.words * sizeof(uint64_t);
    delivery->records.data = ox_scratch(device, delivery->records.count * record_bytes);
    if (!has_room)
        OX_TRY(ox_world_agree(network->world, ox_device_status(device)));
    network->bytes += (records.count - network->send_counts[network->world->rank]) * record_bytes;
    const ox_transfer transfer = {(const char *)records.data, (char *)delivery->records.data,
                                  record_bytes, records.count * record_bytes,
                                  delivery->records.count * record_bytes};
    return network->transport->move(network, &transfer);
}

ox_status ox_network_sum(ox_network *network, uint64_t *values, size_t count) {
    OX_TRY(ox_device_status(&network->device));
    if (network->transport == NULL)
        return OX_OK;
    OX_TRY(ox_world_meet(network->world));
    network->rounds++;
    network->bytes += count * sizeof *values;
    return network->transport->sum(network, values, count);
}
