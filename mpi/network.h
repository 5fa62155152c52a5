// This rank's device, and moving records between the devices of all ranks.
#ifndef OX_MPI_NETWORK_H
#define OX_MPI_NETWORK_H

#include "kernels/runtime/device.h"
#include "kernels/runtime/records.h"
#include "mpi/comm.h"

typedef enum { OX_BACKEND_AUTO, OX_BACKEND_CUDA, OX_BACKEND_CPU } ox_backend_choice;

// What the caller wants of this rank's device. Zero is the default of each.
typedef struct {
    ox_backend_choice backend;
    bool has_number;
    int number;
    void *stream;
} ox_device_choice;

enum { OX_SPARE_COUNTS = 48 }; // so that one read from the device can bring more than the counts

struct ox_transport;

typedef struct {
    ox_comm *comm;
    ox_device *device;
    ox_device own_device;                 // unless it has another network's
    const struct ox_transport *transport; // NULL on a single rank
    void *link;                           // the transport's own
    char remark[256];                     // why the backend or transport is not the fastest, or ""
    // Records for each rank and from each rank, on the host; each has spare room.
    uint64_t *send_counts, *receive_counts;
    uint64_t rounds, bytes; // exchanges so far, and what they sent to other ranks
    size_t idle_host_bytes; // of the process, once all this was open
} ox_network;

// Chooses one backend for all ranks, and by default a GPU by local rank. The network must not move
// once open. Closing is safe after a failed open. Both are collective.
ox_status ox_network_open(ox_network *network, ox_comm *comm, ox_device_choice choice);
void ox_network_close(ox_network *network);

// This rank alone, as MPI_COMM_SELF is, on the device of `network`. It opens `comm` too, and the
// caller closes both.
ox_status ox_network_open_self(ox_network *self, ox_comm *comm, const ox_network *network);

// "NCCL", "MPI", or "none" on a single rank.
const char *ox_network_transport_name(const ox_network *network);

typedef struct {
    ox_records records;  // in scratch, in the order of their senders
    uint64_t everywhere; // how many all ranks sent together
    bool flagged;        // whether any rank raised the flag
    uint32_t *order;     // after routing, in scratch: the number of each record that this rank sent
} ox_delivery;

// Sends network->send_counts[r] consecutive records to each rank r, and fills receive_counts. The
// transfer is queued on the device. Collective.
ox_status ox_exchange(ox_network *network, ox_records records, bool flag, ox_delivery *delivery);

// Numbers that ride in an exchange's header.
typedef struct {
    uint64_t sums[4], maxima[2];
} ox_piggyback;

// The same, and replaces the riders by their sums and maxima over all ranks.
ox_status ox_exchange_with(ox_network *network, ox_records records, ox_piggyback *piggyback,
                           ox_delivery *delivery);

// As ox_exchange, with one record for each that the last exchange brought, to the rank that sent
// that.
ox_status ox_reply(ox_network *network, ox_records records, bool flag, ox_delivery *delivery);

// Replaces values on the device by their sums over the ranks, modulo 2^64. Collective.
ox_status ox_network_allreduce(ox_network *network, uint64_t *values, size_t count);

// Replaces this rank's records by all ranks', in rank order and in scratch. Collective.
ox_status ox_network_allgatherv(ox_network *network, ox_records *records);

#endif
