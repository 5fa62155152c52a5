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
    PIGGYBACK,
};

static void write_headers(ox_network *network, uint64_t total, const ox_piggyback *piggyback) {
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
        memcpy(words + PIGGYBACK, piggyback, sizeof *piggyback);
    }
}

static void reduce_piggyback(ox_piggyback *all, const uint64_t *words) {
    ox_piggyback some;
    memcpy(&some, words, sizeof some);
    for (size_t i = 0; i < OX_COUNT_OF(some.sums); i++)
        all->sums[i] += some.sums[i];
    for (size_t i = 0; i < OX_COUNT_OF(some.maxima); i++)
        all->maxima[i] = OX_MAX(all->maxima[i], some.maxima[i]);
}

// Returns whether every rank is sure to have room, which all ranks conclude alike.
static bool read_headers(ox_network *network, ox_piggyback *piggyback, ox_delivery *delivery) {
    *piggyback = (ox_piggyback){0};
    uint64_t most_records = 0, least_room = UINT64_MAX;
    for (int rank = 0; rank < network->comm->ranks; rank++) {
        const uint64_t *words = network->comm->received[rank].words;
        network->receive_counts[rank] = words[COUNT];
        delivery->records.count += words[COUNT];
        delivery->everywhere += words[TOTAL];
        reduce_piggyback(piggyback, words + PIGGYBACK);
        most_records += words[LARGEST];
        least_room = OX_MIN(least_room, words[ROOM]);
    }
    return most_records * delivery->records.words * sizeof(uint64_t) <= least_room;
}

ox_status ox_exchange_with(ox_network *network, ox_records records, ox_piggyback *piggyback,
                           ox_delivery *delivery) {
    ox_device *device = network->device;
    OX_TRY(ox_device_status(device));
    if (network->transport == NULL) {
        network->receive_counts[0] = records.count;
        *delivery = (ox_delivery){.records = records, .everywhere = records.count};
        return OX_OK;
    }
    *delivery = (ox_delivery){.records.words = records.words};
    write_headers(network, records.count, piggyback);
    OX_TRY(ox_comm_alltoall(network->comm));
    const bool has_room = read_headers(network, piggyback, delivery);
    network->rounds++;
    if (delivery->everywhere == 0)
        return OX_OK;

    const size_t record_bytes = records.words * sizeof(uint64_t);
    delivery->records.data = ox_scratch(device, delivery->records.count * record_bytes);
    if (!has_room)
        OX_TRY(ox_comm_agree(network->comm, ox_device_status(device)));
    network->bytes += (records.count - network->send_counts[network->comm->rank]) * record_bytes;
    const ox_transfer transfer = {(const char *)records.data, (char *)delivery->records.data,
                                  record_bytes, records.count * record_bytes,
                                  delivery->records.count * record_bytes};
    return network->transport->move(network, &transfer);
}

ox_status ox_exchange(ox_network *network, ox_records records, bool flag, ox_delivery *delivery) {
    ox_piggyback piggyback = {.maxima = {flag}};
    OX_TRY(ox_exchange_with(network, records, &piggyback, delivery));
    delivery->flagged = piggyback.maxima[0] != 0;
    return OX_OK;
}

ox_status ox_reply(ox_network *network, ox_records records, bool flag, ox_delivery *delivery) {
    memcpy(network->send_counts, network->receive_counts,
           (size_t)network->comm->ranks * sizeof *network->send_counts);
    return ox_exchange(network, records, flag, delivery);
}

ox_status ox_network_allreduce(ox_network *network, uint64_t *values, size_t count) {
    OX_TRY(ox_device_status(network->device));
    if (network->transport == NULL)
        return OX_OK;
    OX_TRY(ox_comm_alltoall(network->comm));
    network->rounds++;
    network->comm->collectives++;
    network->bytes += count * sizeof *values;
    const size_t most = OX_MAX(network->comm->tuning.message_bytes / sizeof *values, 1);
    for (size_t done = 0; done < count; done += most)
        OX_TRY(network->transport->sum(network, values + done, OX_MIN(most, count - done)));
    return OX_OK;
}

// As a sum, in which each rank has zeros for the others' places.
ox_status ox_network_allgatherv(ox_network *network, ox_records *records) {
    if (network->comm->ranks == 1)
        return OX_OK;
    uint64_t first, total = 0;
    OX_TRY(ox_comm_exscan(network->comm, records->count, &first, &total));
    const size_t bytes = records->words * sizeof(uint64_t);
    const ox_records all = {ox_scratch_zeroed(network->device, total * bytes), total,
                            records->words};
    OX_TRY(ox_device_status(network->device));
    if (records->count > 0)
        ox_device_copy(network->device, ox_record(&all, first), records->data,
                       records->count * bytes);
    *records = all;
    return total > 0 ? ox_network_allreduce(network, all.data, total * all.words) : OX_OK;
}
