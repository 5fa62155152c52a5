// The exchanges of mpi/network.h. Counts, status and termination ride in the all-to-all of headers,
// on the host; the records then go from device to device, and nobody waits for them until they are
// used.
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
    const ox_comm *comm = network->comm;
    uint64_t largest = 0;
    for (int rank = 0; rank < comm->ranks; rank++)
        largest = OX_MAX(largest, network->send_counts[rank]);
    for (int rank = 0; rank < comm->ranks; rank++) {
        uint64_t *words = comm->sent[rank].words;
        words[COUNT] = network->send_counts[rank];
        words[TOTAL] = total;
        words[LARGEST] = largest;
        words[ROOM] = ox_scratch_room(network->device);
        words[FLAG] = flag;
    }
}

// Returns whether every rank is sure to have room, which all ranks conclude alike.
static bool read_headers(ox_network *network, ox_delivery *delivery) {
    uint64_t most_records = 0, least_room = UINT64_MAX;
    for (int rank = 0; rank < network->comm->ranks; rank++) {
        const uint64_t *words = network->comm->received[rank].words;
        network->receive_counts[rank] = words[COUNT];
        delivery->records.count += words[COUNT];
        delivery->everywhere += words[TOTAL];
        delivery->flagged |= words[FLAG] != 0;
        most_records += words[LARGEST];
        least_room = OX_MIN(least_room, words[ROOM]);
    }
    return most_records * delivery->records.words * sizeof(uint64_t) <= least_room;
}

// Tells each rank its count of the records, and makes room for those that will arrive, unless they
// are more than `most`. Collective.
static ox_status announce(ox_network *network, ox_records records, bool flag, uint64_t most,
                          ox_delivery *delivery) {
    ox_device *device = network->device;
    *delivery = (ox_delivery){.records.words = records.words};
    write_headers(network, records.count, flag);
    OX_TRY(ox_comm_alltoall(network->comm));
    const bool has_room = read_headers(network, delivery);
    network->rounds++;
    if (delivery->everywhere == 0 || delivery->everywhere > most)
        return OX_OK;
    delivery->records = ox_scratch_records(device, delivery->records.count, records.words);
    return has_room ? OX_OK : ox_comm_agree(network->comm, ox_device_status(device));
}

ox_status ox_exchange(ox_network *network, ox_records records, bool flag, ox_delivery *delivery) {
    OX_TRY(ox_device_status(network->device));
    if (network->transport == NULL) {
        network->receive_counts[0] = records.count;
        *delivery = (ox_delivery){.records = records, .everywhere = records.count, .flagged = flag};
        return OX_OK;
    }
    OX_TRY(announce(network, records, flag, UINT64_MAX, delivery));
    if (delivery->everywhere == 0)
        return OX_OK;
    const size_t record_bytes = records.words * sizeof(uint64_t);
    network->bytes += (records.count - network->send_counts[network->comm->rank]) * record_bytes;
    const ox_transfer transfer = {(const char *)records.data, (char *)delivery->records.data,
                                  record_bytes, records.count * record_bytes,
                                  delivery->records.count * record_bytes};
    return network->transport->move(network, &transfer);
}

ox_status ox_reply(ox_network *network, ox_records records, bool flag, ox_delivery *delivery) {
    memcpy(network->send_counts, network->receive_counts,
           (size_t)network->comm->ranks * sizeof *network->send_counts);
    return ox_exchange(network, records, flag, delivery);
}

ox_status ox_network_allreduce_with(ox_network *network, uint64_t *values, size_t count,
                                    ox_piggyback *piggyback) {
    OX_TRY(ox_device_status(network->device));
    if (network->transport == NULL)
        return OX_OK;
    uint64_t words[sizeof *piggyback / sizeof(uint64_t)];
    memcpy(words, piggyback, sizeof words);
    OX_TRY(ox_comm_allreduce(network->comm, words, OX_COUNT_OF(piggyback->sums),
                             OX_COUNT_OF(piggyback->maxima)));
    memcpy(piggyback, words, sizeof words);
    network->rounds++;
    network->comm->collectives++;
    network->bytes += count * sizeof *values;
    const size_t most = OX_MAX(network->comm->tuning.message_bytes / sizeof *values, 1);
    for (size_t done = 0; done < count; done += most)
        OX_TRY(network->transport->sum(network, values + done, OX_MIN(most, count - done)));
    return OX_OK;
}

ox_status ox_network_allreduce(ox_network *network, uint64_t *values, size_t count) {
    return ox_network_allreduce_with(network, values, count, &(ox_piggyback){0});
}

static uint64_t count_before(const ox_network *network, int rank) {
    uint64_t count = 0;
    while (rank-- > 0)
        count += network->receive_counts[rank];
    return count;
}

// In a ring or a tree, ranks pass on about as much as they receive.
static ox_status broadcast(ox_network *network, void *items, size_t item_bytes) {
    const ox_comm *comm = network->comm;
    network->bytes +=
        (count_before(network, comm->ranks) - network->receive_counts[comm->rank]) * item_bytes;
    return network->transport->broadcast(network, items, item_bytes);
}

ox_status ox_network_allgatherv(ox_network *network, ox_records *records, uint64_t most) {
    const ox_comm *comm = network->comm;
    const ox_records own = *records;
    const size_t record_bytes = own.words * sizeof(uint64_t);
    OX_TRY(ox_device_status(network->device));
    network->receive_counts[0] = own.count;
    if (network->transport == NULL)
        return OX_OK;
    for (int rank = 0; rank < comm->ranks; rank++)
        network->send_counts[rank] = own.count;
    ox_delivery delivery;
    OX_TRY(announce(network, own, false, most, &delivery));
    *records = delivery.records;
    if (records->count == 0 || records->count > most)
        return OX_OK;
    ox_device_copy(network->device, ox_record(records, count_before(network, comm->rank)), own.data,
                   own.count * record_bytes);
    return broadcast(network, records->data, record_bytes);
}

ox_status ox_network_allgatherv_in_place(ox_network *network, void *items, size_t item_bytes) {
    OX_TRY(ox_device_status(network->device));
    if (network->transport == NULL)
        return OX_OK;
    OX_TRY(ox_comm_alltoall(network->comm));
    network->rounds++;
    return broadcast(network, items, item_bytes);
}

bool ox_network_pads(const ox_network *network) {
    return network->transport->pads || network->comm->tuning.rounds_as_nccl;
}

ox_status ox_network_reserve(ox_network *network, size_t stride) {
    return network->transport->reserve != NULL ? network->transport->reserve(network, stride)
                                               : OX_OK;
}

void ox_network_begin_round(ox_network *network, const ox_messages *messages) {
    network->rounds++;
    network->comm->collectives++;
    if (network->device->status == OX_OK)
        ox_device_note(network->device, network->transport->begin_round(network, messages));
}

void ox_network_end_round(ox_network *network, const ox_messages *messages) {
    if (network->device->status == OX_OK)
        ox_device_note(network->device, network->transport->end_round(network, messages));
}
