// Transfers by MPI: straight from the CPU backend's memory, or through the host for a GPU.
#include "base/memory.h"
#include "mpi/transport.h"

typedef struct {
    MPI_Request *requests; // two for each rank
    char *stage;
    size_t stage_capacity;
} mpi_link;

static ox_status open_link(ox_network *network) {
    mpi_link *link;
    OX_NEW(link, 1);
    network->link = link;
    link->requests = ox_allocate(2 * (size_t)network->comm->ranks, sizeof(MPI_Request));
    return link->requests != NULL ? OX_OK : OX_FAILED;
}

static void close_link(ox_network *network) {
    mpi_link *link = network->link;
    if (link == NULL)
        return;
    free((void *)link->requests);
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

// Brings `bytes` to the start of a stage of `room` bytes. Collective.
static ox_status stage(ox_network *network, const void *from, size_t bytes, size_t room) {
    mpi_link *link = network->link;
    ox_status status = ox_reserve((void *)&link->stage, &link->stage_capacity, room + 1, 1);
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
    ox_transfer on_host = *transfer;
    on_host.from = staged;
    on_host.to = staged + transfer->send_bytes;
    move_on_host(network, &on_host);
    ox_device_copy(network->device, transfer->to, on_host.to, transfer->receive_bytes);
    return OX_OK;
}

static ox_status sum(ox_network *network, uint64_t *values, size_t count) {
    const bool is_host = network->device->backend->is_host;
    if (!is_host)
        OX_TRY(stage(network, values, count * sizeof *values, count * sizeof *values));
    void *on_host = is_host ? (void *)values : ((mpi_link *)network->link)->stage;
    ox_comm_begin_wait(network->comm);
    MPI_Allreduce(MPI_IN_PLACE, on_host, (int)count, MPI_UINT64_T, MPI_SUM, network->comm->all);
    ox_comm_end_wait(network->comm);
    if (!is_host)
        ox_device_copy(network->device, values, on_host, count * sizeof *values);
    return OX_OK;
}

const ox_transport ox_mpi_transport = {"MPI", open_link, close_link, move, sum};
