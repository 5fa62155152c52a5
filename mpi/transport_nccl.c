// Transfers by NCCL, queued on the device's stream. The communicator is non-blocking, since
// only such a one can be given up while another rank has failed.
#include <nccl.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/transport.h"

// Ranks wait for their long kernels before they swap headers, so this is time for the transfer or
// the start alone. The communicator's time-out replaces it.
static const double TRANSFER_SECONDS = 600;

enum {
    START_POLL_MICROSECONDS = 2000,
    // NCCL chooses an all-reduce's algorithm by its size, so sizes this factor apart are tried.
    WARM_UP_WORDS = 1 << 20,
    WARM_UP_FACTOR = 16,
};

typedef struct {
    ncclComm_t communicator;
    ox_device *device;
    double timeout;
    double waiting_since; // for the latest transfer; 0 until the host first waits
} nccl_link;

static bool is_fine(ncclResult_t result) {
    return result == ncclSuccess || result == ncclInProgress;
}

static ox_status check(ncclResult_t result, const char *doing) {
    if (is_fine(result))
        return OX_OK;
    return OX_FAIL("NCCL failed %s: %s; NCCL_DEBUG=WARN shows more", doing,
                   ncclGetErrorString(result));
}

// Asks how NCCL's work in the background stands, and gives it up if it has failed or is overdue.
static ox_status poll_nccl(nccl_link *link, const char *doing, bool *is_busy) {
    if (link->waiting_since == 0)
        link->waiting_since = ox_now();
    ncclResult_t result = ncclSuccess;
    ox_status status = check(ncclCommGetAsyncError(link->communicator, &result), "to report");
    if (status == OX_OK)
        status = check(result, doing);
    if (status == OX_OK && ox_now() - link->waiting_since > link->timeout)
        status = OX_FAIL("NCCL failed %s within %.0f s (`timeout`)", doing, link->timeout);
    *is_busy = result == ncclInProgress;
    if (status != OX_OK) {
        ncclCommAbort(link->communicator);
        link->communicator = NULL;
    }
    return status;
}

// A failed transfer may never end, so the host polls while it waits for the device.
static ox_status poll_transfer(void *poll_context) {
    nccl_link *link = poll_context;
    return link->device->backend->event_is_done(link->device)
               ? OX_OK
               : poll_nccl(link, "to transfer", &(bool){false});
}

// Every operation is a group, between these two.
static cudaStream_t begin_group(nccl_link *link, ncclResult_t *result) {
    ox_device_enter_exchange(link->device);
    *result = ncclGroupStart();
    return link->device->backend->stream(link->device);
}

// It is on the stream only once it is no longer in progress.
static ox_status end_group(nccl_link *link, ncclResult_t result, const char *doing) {
    const ncclResult_t ended = ncclGroupEnd();
    result = is_fine(result) ? ended : result;
    link->waiting_since = 0;
    ox_status status = check(result, doing);
    for (bool is_busy = result == ncclInProgress; status == OX_OK && is_busy; sched_yield())
        status = poll_nccl(link, doing, &is_busy);
    link->waiting_since = 0;
    ox_device_note(link->device, status);
    ox_device_note(link->device, link->device->backend->record_event(link->device));
    ox_device_leave_exchange(link->device);
    return ox_device_status(link->device);
}

static ox_status move(ox_network *network, const ox_transfer *transfer) {
    nccl_link *link = network->link;
    size_t sent = 0, received = 0;
    ncclResult_t result;
    cudaStream_t stream = begin_group(link, &result);
    for (int rank = 0; rank < network->comm->ranks && is_fine(result); rank++) {
        const size_t out = network->send_counts[rank] * transfer->record_bytes;
        const size_t in = network->receive_counts[rank] * transfer->record_bytes;
        if (out > 0)
            result =
                ncclSend(transfer->from + sent, out, ncclChar, rank, link->communicator, stream);
        if (in > 0 && is_fine(result))
            result =
                ncclRecv(transfer->to + received, in, ncclChar, rank, link->communicator, stream);
        sent += out;
        received += in;
    }
    return end_group(link, result, "to exchange");
}

static ox_status sum(ox_network *network, uint64_t *values, size_t count) {
    nccl_link *link = network->link;
    ncclResult_t result;
    cudaStream_t stream = begin_group(link, &result);
    if (is_fine(result))
        result =
            ncclAllReduce(values, values, count, ncclUint64, ncclSum, link->communicator, stream);
    return end_group(link, result, "to all-reduce");
}

static ox_status broadcast(ox_network *network, char *items, size_t item_bytes) {
    nccl_link *link = network->link;
    ncclResult_t result;
    cudaStream_t stream = begin_group(link, &result);
    for (int root = 0; root < network->comm->ranks && is_fine(result); root++) {
        const size_t bytes = network->receive_counts[root] * item_bytes;
        if (bytes > 0)
            result = ncclBroadcast(items, items, bytes, ncclChar, root, link->communicator, stream);
        items += bytes;
    }
    return end_group(link, result, "to broadcast");
}

static ox_status begin_round(ox_network *network, const ox_messages *messages) {
    nccl_link *link = network->link;
    if (link->communicator == NULL)
        return OX_FAIL("NCCL was given up after a failure");
    if (messages->overlaps)
        OX_TRY(link->device->backend->fork(link->device));
    ncclResult_t result;
    cudaStream_t stream = begin_group(link, &result);
    for (int rank = 0; rank < network->comm->ranks && is_fine(result); rank++) {
        if (rank == network->comm->rank)
            continue;
        const size_t at = (size_t)rank * messages->stride;
        result = ncclSend(messages->from + at, network->send_capacities[rank], ncclChar, rank,
                          link->communicator, stream);
        if (is_fine(result))
            result = ncclRecv(messages->to + at, network->receive_capacities[rank], ncclChar, rank,
                              link->communicator, stream);
        network->bytes += network->send_capacities[rank];
    }
    return end_group(link, result, "to exchange");
}

static ox_status end_round(ox_network *network, const ox_messages *messages) {
    ox_device *device = network->device;
    if (!messages->overlaps)
        return OX_OK;
    ox_device_enter_exchange(device);
    ox_device_note(device, device->backend->join(device));
    ox_device_leave_exchange(device);
    return device->backend->record_event(device);
}

// NCCL connects ranks when they first talk, and again for each algorithm. That belongs to the
// start, not to some batch.
static ox_status warm_up(ox_network *network) {
    ox_device *device = network->device;
    const size_t ranks = (size_t)network->comm->ranks;
    for (size_t rank = 0; rank < ranks; rank++)
        network->send_counts[rank] = 1;
    const ox_records greetings = {ox_scratch_zeroed(device, ranks * sizeof(uint64_t)), ranks, 1};
    ox_delivery delivery;
    OX_TRY(ox_exchange(network, greetings, false, &delivery));
    uint64_t *zeros = ox_scratch_zeroed(device, WARM_UP_WORDS * sizeof *zeros);
    OX_TRY(ox_network_allgatherv(network, &(ox_records){zeros, 1, 1}, UINT64_MAX));
    for (size_t words = 1; words <= WARM_UP_WORDS; words *= WARM_UP_FACTOR)
        OX_TRY(ox_network_allreduce(network, zeros, words));
    ox_scratch_reset(device);
    device->peak_bytes = device->highest_bytes = device->bytes;
    return ox_device_wait(device);
}

// The ranks keep swapping headers, so all hear of it if NCCL fails on one. Collective.
static ox_status start(nccl_link *link, ox_comm *comm, ncclUniqueId id) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    OX_TRY(check(ncclCommInitRankConfig(&link->communicator, comm->ranks, id, comm->rank, &config),
                 "to start"));
    for (uint64_t starting = 1; starting > 0; usleep(START_POLL_MICROSECONDS)) {
        bool is_busy;
        OX_TRY(poll_nccl(link, "to start", &is_busy));
        starting = is_busy;
        OX_TRY(ox_comm_allreduce(comm, &starting, 1, 0));
    }
    return OX_OK;
}

static ox_status open_link(ox_network *network) {
    ox_comm *comm = network->comm;
    nccl_link *link;
    OX_NEW(link, 1);
    network->link = link;
    link->device = network->device;
    link->timeout = comm->timeout > 0 ? comm->timeout : TRANSFER_SECONDS;
    ncclUniqueId id;
    if (comm->rank == 0)
        OX_TRY(check(ncclGetUniqueId(&id), "to start"));
    ox_gathered shared;
    OX_TRY(ox_comm_allgatherv(comm, &id, comm->rank == 0 ? sizeof id : 0, &shared));
    memcpy(&id, shared.data, sizeof id);
    free(shared.data);
    OX_TRY(start(link, comm, id));
    network->device->poll = poll_transfer;
    network->device->poll_context = link;
    return warm_up(network);
}

static void close_link(ox_network *network) {
    nccl_link *link = network->link;
    if (link == NULL)
        return;
    const bool healthy = network->comm->failure != OX_FAILED && network->device->status == OX_OK &&
                         ox_device_wait(network->device) == OX_OK;
    ox_comm_begin_wait(network->comm);
    if (link->communicator != NULL && healthy)
        ncclCommDestroy(link->communicator);
    else if (link->communicator != NULL)
        ncclCommAbort(link->communicator);
    ox_comm_end_wait(network->comm);
    network->device->poll = NULL;
    free(link);
}

const ox_transport ox_nccl_transport = {.name = "NCCL",
                                        .pads = true,
                                        .open = open_link,
                                        .close = close_link,
                                        .move = move,
                                        .sum = sum,
                                        .broadcast = broadcast,
                                        .begin_round = begin_round,
                                        .end_round = end_round};
