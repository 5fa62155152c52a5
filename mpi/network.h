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

struct ox_transport;

typedef struct {
    ox_comm *comm;
    ox_device *device;
    ox_device own_device;                 // unless it has another network's
    const struct ox_transport *transport; // NULL on a single rank
    void *link;                           // the transport's own
    char remark[256];                     // why the backend or transport is not the fastest, or ""
    // Records for each rank and from each rank, on the host; each has room for one more.
    uint64_t *send_counts, *receive_counts;
    // In bytes, for rounds of messages, which adapt them: to each rank, from each, and the largest
    // between any two ranks.
    uint64_t *send_capacities, *receive_capacities, most_capacity;
    uint32_t device_ranks;  // that use this rank's device, itself included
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

// As ox_exchange, with one record for each that the last exchange brought, to the rank that sent
// that.
ox_status ox_reply(ox_network *network, ox_records records, bool flag, ox_delivery *delivery);

// Replaces values on the device by their sums over the ranks, modulo 2^64. The second also reduces
// some numbers on the host, in its header. Collective.
ox_status ox_network_allreduce(ox_network *network, uint64_t *values, size_t count);
ox_status ox_network_allreduce_with(ox_network *network, uint64_t *values, size_t count,
                                    ox_piggyback *piggyback);

// Replaces this rank's records by all ranks', in rank order and in scratch, and fills
// receive_counts. If they are more than `most`, it only gives their count. Collective.
ox_status ox_network_allgatherv(ox_network *network, ox_records *records, uint64_t most);

// Completes an array on the device, of which each rank r has the receive_counts[r] items after
// those of the lower ranks. All pass the same counts. Collective.
ox_status ox_network_allgatherv_in_place(ox_network *network, void *items, size_t item_bytes);

// One message to every other rank and one from each, on the device, `stride` bytes apart by rank. A
// message's first word is its length in bytes, which is within the network's capacity for it.
typedef struct {
    const char *from;
    char *to;
    size_t stride;
    bool overlaps; // work is queued between the beginning and the end
} ox_messages;

// Whether messages are sent at their full capacity, so that the host need not wait for the device.
bool ox_network_pads(const ox_network *network);
// Makes room in the transport for a stride. It is not collective.
ox_status ox_network_reserve(ox_network *network, size_t stride);
// A round of messages has no header: every rank must take part, whatever has failed. It is begun
// and ended on the device's queue, and its own failure sticks there.
void ox_network_begin_round(ox_network *network, const ox_messages *messages);
void ox_network_end_round(ox_network *network, const ox_messages *messages);

#endif
