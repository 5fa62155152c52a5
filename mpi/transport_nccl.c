// Transfers by NCCL, queued on the device's one stream.
#include <nccl.h>

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/transport.h"

// Ranks wait for their long kernels before they meet, so this is time for the transfer alone. The
// communicator's time-out replaces it.
static const double TRANSFER_SECONDS = 600;

typedef struct {
    ncclComm_t communicator;
    ox_device *device;
    double timeout;
    double waiting_since; // for the latest transfer; 0 until the host first waits
} nccl_link;

static ox_status check(ncclResult_t result, const char *doing) {
    if (result == ncclSuccess || result == ncclInProgress)
        return OX_OK;
    return OX_FAIL("NCCL failed %s: %s; NCCL_DEBUG=WARN shows more", doing,
                   ncclGetErrorString(result));
}

// A failed transfer may never end, so while the host waits it asks NCCL, and keeps the time.
static ox_status watch(void *watcher) {
    nccl_link *link = watcher;
    if (link->device->backend->event_is_done(link->device))
        return OX_OK;
    if (link->waiting_since == 0)
        link->waiting_since = ox_now();
    ncclResult_t result = ncclSuccess;
    ox_status status = check(ncclCommGetAsyncError(link->communicator, &result), "to report");
    if (status == OX_OK)
        status = check(result, "in a transfer");
    if (status == OX_OK && ox_now() - link->waiting_since > link->timeout)
        status = OX_FAIL("an NCCL transfer did not end within %.0f s (`timeout`)", link->timeout);
    if (status != OX_OK) {
        ncclCommAbort(link->communicator);
        link->communicator = NULL;
    }
    return status;
}

static ox_status queued(nccl_link *link, ncclResult_t result, const char *doing) {
    link->waiting_since = 0;
    ox_device_note(link->device, check(result, doing));
    ox_device_note(link->device, link->device->backend->record_event(link->device));
    return ox_device_status(link->device);
}

static ox_status move(ox_network *network, const ox_transfer *transfer) {
    nccl_link *link = network->link;
    cudaStream_t stream = link->device->backend->stream(link->device);
    size_t sent = 0, received = 0;
    ncclResult_t result = ncclGroupStart();
    for (int rank = 0; rank < network->comm->ranks && result == ncclSuccess; rank++) {
        const size_t out = network->send_counts[rank] * transfer->record_bytes;
        const size_t in = network->receive_counts[rank] * transfer->record_bytes;
        if (out > 0)
            result =
                ncclSend(transfer->from + sent, out, ncclChar, rank, link->communicator, stream);
        if (in > 0 && result == ncclSuccess)
            result =
                ncclRecv(transfer->to + received, in, ncclChar, rank, link->communicator, stream);
        sent += out;
        received += in;
    }
    const ncclResult_t ended = ncclGroupEnd();
    return queued(link, result != ncclSuccess ? result : ended, "to exchange");
}

static ox_status sum(ox_network *network, uint64_t *values, size_t count) {
    nccl_link *link = network->link;
    return queued(link,
                  ncclAllReduce(values, values, count, ncclUint64, ncclSum, link->communicator,
                                link->device->backend->stream(link->device)),
                  "to all-reduce");
}

// NCCL connects two ranks when they first talk. That belongs to the start, not to some batch.
static ox_status connect_all(ox_network *network) {
    ox_device *device = &network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    const ox_frame frame = ox_scratch_frame(device);
    for (size_t rank = 0; rank < ranks; rank++)
        network->send_counts[rank] = 1;
    const ox_records greetings = {ox_scratch_zeroed(device, ranks * sizeof(uint64_t)), ranks, 1};
    ox_delivery delivery;
    OX_TRY(ox_exchange(network, greetings, false, &delivery));
    OX_TRY(ox_network_allreduce(network, greetings.data, 1));
    ox_scratch_release(device, frame);
    return ox_device_wait(device);
}

static ox_status open_link(ox_network *network) {
    ox_comm *comm = network->comm;
    nccl_link *link;
    OX_NEW(link, 1);
    network->link = link;
    link->device = &network->device;
    link->timeout = comm->timeout > 0 ? comm->timeout : TRANSFER_SECONDS;
    ncclUniqueId id;
    if (comm->rank == 0)
        OX_TRY(check(ncclGetUniqueId(&id), "to start"));
    ox_gathered shared;
    OX_TRY(ox_comm_allgatherv(comm, &id, comm->rank == 0 ? sizeof id : 0, &shared));
    memcpy(&id, shared.data, sizeof id);
    free(shared.data);
    ox_comm_begin_wait(comm);
    const ncclResult_t result = ncclCommInitRank(&link->communicator, comm->ranks, id, comm->rank);
    ox_comm_end_wait(comm);
    OX_TRY(check(result, "to start"));
    network->device.watch = watch;
    network->device.watcher = link;
    return connect_all(network);
}

static void close_link(ox_network *network) {
    nccl_link *link = network->link;
    if (link == NULL)
        return;
    const bool healthy = network->comm->failure != OX_FAILED && network->device.status == OX_OK &&
                         ox_device_wait(&network->device) == OX_OK;
    if (link->communicator != NULL && healthy)
        ncclCommDestroy(link->communicator);
    else if (link->communicator != NULL)
        ncclCommAbort(link->communicator);
    network->device.watch = NULL;
    free(link);
}

const ox_transport ox_nccl_transport = {"NCCL", open_link, close_link, move, sum};
