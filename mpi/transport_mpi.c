// Transfers by MPI: straight from the CPU backend's memory, or through the host for a GPU.
#include "base/memory.h"
#include "mpi/transport.h"

typedef struct {
    MPI_Request *requests; // two for each rank
    int *counts;           // the same
    char *stage;
    size_t stage_capacity;
    int posted; // requests of the round under way
} mpi_link;

static ox_status open_link(ox_network *network) {
    mpi_link *link;
    OX_NEW(link, 1);
    network->link = link;
    OX_NEW(link->counts, 2 * (size_t)network->comm->ranks);
    link->requests = ox_allocate(2 * (size_t)network->comm->ranks, sizeof(MPI_Request));
    return link->requests != NULL ? OX_OK : OX_FAILED;
}

static void close_link(ox_network *network) {
    mpi_link *link = network->link;
    if (link == NULL)
        return;
    free((void *)link->requests);
    free(link->counts);
    free(link->stage);
    free(link);
}

// Moves the part from `done` on of each message, up to the size limit. Returns false at the end.
static bool move_parts(ox_network *network, const ox_transfer *transfer, size_t done) {
    ox_comm *comm = network->comm;
    MPI_Request *requests = ((mpi_link *)network->link)->requests;
    int posted = 0;
    size_t sent = 0, received = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        const size_t out = network->send_counts[rank] * transfer->record_bytes;
        const size_t in = network->receive_counts[rank] * transfer->record_bytes;
        if (in > done)
            MPI_Irecv(transfer->to + received + done,
                      (int)OX_MIN(in - done, network->comm->tuning.message_bytes), MPI_BYTE, rank,
                      0, comm->all, &requests[posted++]);
        if (out > done)
            MPI_Isend(transfer->from + sent + done,
                      (int)OX_MIN(out - done, network->comm->tuning.message_bytes), MPI_BYTE, rank,
                      0, comm->all, &requests[posted++]);
        sent += out;
        received += in;
    }
    ox_comm_begin_wait(comm);
    MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
    ox_comm_end_wait(comm);
    return posted > 0;
}

static void move_on_host(ox_network *network, const ox_transfer *transfer) {
    for (size_t done = 0; move_parts(network, transfer, done);)
        done += network->comm->tuning.message_bytes;
}

static ox_status reserve_stage(ox_network *network, size_t bytes) {
    mpi_link *link = network->link;
    return network->device->backend->is_host
               ? OX_OK
               : ox_reserve((void *)&link->stage, &link->stage_capacity, bytes + 1, 1);
}

// Brings `bytes` to the start of a stage of `room` bytes. Collective.
static ox_status stage(ox_network *network, const void *from, size_t bytes, size_t room) {
    mpi_link *link = network->link;
    ox_status status = reserve_stage(network, room);
    if (status == OX_OK)
        status = ox_device_read(network->device, link->stage, from, bytes);
    return ox_comm_agree(network->comm, status);
}

static ox_status move(ox_network *network, const ox_transfer *transfer) {
    if (network->device->backend->is_host) {
        move_on_host(network, transfer);
        return OX_OK;
    }
    OX_TRY(stage(network, transfer->from, transfer->send_bytes,
                 transfer->send_bytes + transfer->receive_bytes));
    char *staged = ((mpi_link *)network->link)->stage;
    ox_transfer host = *transfer;
    host.from = staged;
    host.to = staged + transfer->send_bytes;
    move_on_host(network, &host);
    ox_device_copy(network->device, transfer->to, host.to, transfer->receive_bytes);
    return OX_OK;
}

static ox_status sum(ox_network *network, uint64_t *values, size_t count) {
    const bool is_host = network->device->backend->is_host;
    if (!is_host)
        OX_TRY(stage(network, values, count * sizeof *values, count * sizeof *values));
    void *summed = is_host ? (void *)values : ((mpi_link *)network->link)->stage;
    ox_comm_begin_wait(network->comm);
    MPI_Allreduce(MPI_IN_PLACE, summed, (int)count, MPI_UINT64_T, MPI_SUM, network->comm->all);
    ox_comm_end_wait(network->comm);
    if (!is_host)
        ox_device_copy(network->device, values, summed, count * sizeof *values);
    return OX_OK;
}

// Where several ranks have something to send, one all-gather is faster than their broadcasts.
// Returns false if that does not apply.
static bool gather_at_once(ox_network *network, char *items, size_t item_bytes) {
    ox_comm *comm = network->comm;
    int *counts = ((mpi_link *)network->link)->counts, *starts = counts + comm->ranks, senders = 0;
    size_t total = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        const size_t bytes = network->receive_counts[rank] * item_bytes;
        if (total + bytes > comm->tuning.message_bytes)
            return false;
        starts[rank] = (int)total;
        counts[rank] = (int)bytes;
        total += bytes;
        senders += bytes > 0;
    }
    if (senders < 2)
        return false;
    ox_comm_begin_wait(comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, items, counts, starts, MPI_BYTE, comm->all);
    ox_comm_end_wait(comm);
    return true;
}

// A GPU that fails on the way has sent nothing of use, so the ranks agree afterwards.
static ox_status broadcast(ox_network *network, char *items, size_t item_bytes) {
    enum { STAGED_BYTES = 16 << 20 }; // at a time: host memory against waits
    ox_comm *comm = network->comm;
    ox_device *device = network->device;
    const bool is_staged = !device->backend->is_host;
    const size_t most = OX_MIN(comm->tuning.message_bytes, is_staged ? STAGED_BYTES : SIZE_MAX);
    if (is_staged)
        OX_TRY(ox_comm_agree(comm, reserve_stage(network, most)));
    else if (gather_at_once(network, items, item_bytes))
        return OX_OK;
    char *staged = ((mpi_link *)network->link)->stage;
    for (int root = 0; root < comm->ranks; root++) {
        for (size_t left = network->receive_counts[root] * item_bytes; left > 0;) {
            const size_t bytes = OX_MIN(left, most);
            if (is_staged && root == comm->rank)
                ox_device_read(device, staged, items, bytes);
            ox_comm_begin_wait(comm);
            MPI_Bcast(is_staged ? staged : items, (int)bytes, MPI_BYTE, root, comm->all);
            ox_comm_end_wait(comm);
            if (is_staged && root != comm->rank)
                ox_device_copy(device, items, staged, bytes);
            items += bytes;
            left -= bytes;
        }
    }
    return is_staged ? ox_comm_agree(comm, ox_device_status(device)) : OX_OK;
}

// Rounds.

enum { ROUND_TAG = 2 };

static ox_status reserve(ox_network *network, size_t stride) {
    return reserve_stage(network, 2 * (size_t)network->comm->ranks * stride);
}

// The messages where MPI can reach them.
static ox_messages on_host(const ox_network *network, const ox_messages *messages) {
    char *staged = ((mpi_link *)network->link)->stage;
    return network->device->backend->is_host
               ? *messages
               : (ox_messages){staged, staged + (size_t)network->comm->ranks * messages->stride,
                               messages->stride, false};
}

static uint64_t length_of(const char *message) {
    uint64_t bytes;
    memcpy(&bytes, message, sizeof bytes);
    return bytes;
}

static ox_status begin_round(ox_network *network, const ox_messages *messages) {
    const ox_comm *comm = network->comm;
    mpi_link *link = network->link;
    const ox_messages host = on_host(network, messages);
    if (host.from != messages->from)
        OX_TRY(ox_device_read(network->device, link->stage, messages->from,
                              (size_t)comm->ranks * host.stride));
    link->posted = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        if (rank == comm->rank)
            continue;
        const size_t at = (size_t)rank * host.stride, bytes = length_of(host.from + at);
        MPI_Irecv(host.to + at, (int)network->receive_capacities[rank], MPI_BYTE, rank, ROUND_TAG,
                  comm->all, &link->requests[link->posted++]);
        MPI_Isend(host.from + at, (int)bytes, MPI_BYTE, rank, ROUND_TAG, comm->all,
                  &link->requests[link->posted++]);
        network->bytes += bytes;
    }
    return OX_OK;
}

static ox_status end_round(ox_network *network, const ox_messages *messages) {
    ox_comm *comm = network->comm;
    const mpi_link *link = network->link;
    const ox_messages host = on_host(network, messages);
    ox_comm_begin_wait(comm);
    MPI_Waitall(link->posted, link->requests, MPI_STATUSES_IGNORE);
    ox_comm_end_wait(comm);
    for (int rank = 0; rank < comm->ranks && host.to != messages->to; rank++) {
        const size_t at = (size_t)rank * host.stride;
        if (rank != comm->rank)
            ox_device_copy(network->device, messages->to + at, host.to + at,
                           length_of(host.to + at));
    }
    return OX_OK;
}

const ox_transport ox_mpi_transport = {.name = "MPI",
                                       .open = open_link,
                                       .close = close_link,
                                       .move = move,
                                       .sum = sum,
                                       .broadcast = broadcast,
                                       .reserve = reserve,
                                       .begin_round = begin_round,
                                       .end_round = end_round};
