// Choosing each rank's device, and the transport between them.
#include "mpi/network.h"

#include <stdio.h>

#include "base/memory.h"
#include "mpi/transport.h"

static ox_status open_device(ox_network *network, ox_device_choice choice) {
    ox_comm *comm = network->comm;
    const int gpus = choice.backend == OX_BACKEND_CPU ? 0 : ox_cuda_backend.count();
    if (choice.backend == OX_BACKEND_CUDA && gpus == 0)
        return OX_FAIL("`backend` cuda needs a GPU: %s", ox_message());
    if (choice.backend == OX_BACKEND_AUTO)
        snprintf(network->remark, sizeof network->remark, "no GPU: %.200s",
                 gpus == 0 ? ox_message() : "some ranks see none");
    uint64_t without = gpus == 0;
    OX_TRY(ox_comm_allreduce(comm, &without, 1, 0));
    if (without > 0 || gpus == 0)
        return ox_device_open(network->device, &ox_cpu_backend, 0, NULL, &comm->tuning);
    network->remark[0] = '\0';
    const int number = choice.has_number ? choice.number : comm->local_rank % gpus;
    if (number < 0 || number >= gpus)
        return OX_REFUSE("there is no GPU %d; they run from 0 to %d", number, gpus - 1);
    if (ox_device_open(network->device, &ox_cuda_backend, number, choice.stream, &comm->tuning) !=
        OX_OK)
        return OX_FAIL("%s. `backend` cpu runs without the GPU", ox_message());
    return OX_OK;
}

#ifdef OX_WITH_CUDA
static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text != NULL && *text != '\0'; text++)
        hash = ox_hash(hash, (uint64_t)*text);
    return hash;
}

// NCCL refuses two ranks at one address of a host's bus, so also on two MIG slices of a card,
// unless NCCL_HOSTID makes it take them for different hosts. Containers may hide that a host is
// shared, but not a GPU's id.
static ox_status count_sharers(ox_network *network, uint64_t *sharers) {
    ox_comm *comm = network->comm;
    const uint64_t host = hash_text(0, getenv("NCCL_HOSTID"));
    const uint64_t by_id = hash_text(host, network->device->id),
                   by_bus = hash_text(ox_hash(host, (uint64_t)comm->first_on_host),
                                      network->device->bus);
    for (int rank = 0; rank < comm->ranks; rank++) {
        comm->sent[rank].words[0] = by_id;
        comm->sent[rank].words[1] = by_bus;
        comm->sent[rank].words[2] = hash_text(0, network->device->id);
    }
    OX_TRY(ox_comm_alltoall(comm));
    *sharers = 0;
    network->device_ranks = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        const uint64_t *words = comm->received[rank].words;
        *sharers += rank != comm->rank && (words[0] == by_id || words[1] == by_bus);
        network->device_ranks += words[2] == comm->sent[rank].words[2];
    }
    return ox_comm_allreduce(comm, sharers, 1, 0);
}
#endif

static ox_status open_transport(ox_network *network) {
    const ox_transport *transport = &ox_mpi_transport;
    network->device_ranks = (uint32_t)network->comm->local_ranks;
#ifdef OX_WITH_CUDA
    if (!network->device->backend->is_host) {
        uint64_t sharers;
        OX_TRY(count_sharers(network, &sharers));
        if (sharers == 0)
            transport = &ox_nccl_transport;
        else
            snprintf(network->remark, sizeof network->remark,
                     "ranks share a GPU, which NCCL refuses; one rank for each GPU is far faster");
    }
#endif
    network->transport = transport;
    return transport->open(network);
}

static ox_status allocate_counts(ox_network *network) {
    const size_t ranks = (size_t)network->comm->ranks;
    OX_NEW(network->send_counts, 4 * (ranks + 1));
    network->receive_counts = network->send_counts + ranks + 1;
    network->send_capacities = network->receive_counts + ranks + 1;
    network->receive_capacities = network->send_capacities + ranks + 1;
    network->device_ranks = 1;
    return OX_OK;
}

ox_status ox_network_open(ox_network *network, ox_comm *comm, ox_device_choice choice) {
    *network = (ox_network){.comm = comm, .device = &network->own_device};
    OX_TRY(allocate_counts(network));
    OX_TRY(ox_comm_agree(comm, open_device(network, choice)));
    if (comm->ranks > 1)
        OX_TRY(ox_comm_agree(comm, open_transport(network)));
    network->idle_host_bytes = ox_peak_host_bytes();
    return OX_OK;
}

ox_status ox_network_open_self(ox_network *self, ox_comm *comm, const ox_network *network) {
    OX_TRY(ox_comm_open(comm, NULL));
    comm->tuning = network->comm->tuning;
    *self = (ox_network){.comm = comm, .device = network->device};
    return allocate_counts(self);
}

void ox_network_close(ox_network *network) {
    if (network->transport != NULL)
        network->transport->close(network);
    ox_device_close(&network->own_device);
    free(network->send_counts);
    *network = (ox_network){0};
}

const char *ox_network_transport_name(const ox_network *network) {
    return network->transport != NULL ? network->transport->name : "none";
}
