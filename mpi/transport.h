// How bytes get from one rank's device to another's.
#ifndef OX_MPI_TRANSPORT_H
#define OX_MPI_TRANSPORT_H

#include "mpi/network.h"

// Device memory, in rank order, as the network's send_counts and receive_counts divide it.
typedef struct {
    const char *from;
    char *to;
    size_t record_bytes;
    size_t send_bytes, receive_bytes;
} ox_transfer;

// These do the work of the functions of mpi/network.h. `open`, `move`, `sum` and `broadcast` are
// called only after all ranks have swapped headers without failure.
typedef struct ox_transport {
    const char *name;
    bool pads;
    ox_status (*open)(ox_network *network);
    void (*close)(ox_network *network);
    ox_status (*move)(ox_network *network, const ox_transfer *transfer);
    ox_status (*sum)(ox_network *network, uint64_t *values, size_t count);
    ox_status (*broadcast)(ox_network *network, char *items, size_t item_bytes); // from each rank
    ox_status (*reserve)(ox_network *network, size_t stride);                    // optional
    // These count the bytes that they send.
    ox_status (*begin_round)(ox_network *network, const ox_messages *messages);
    ox_status (*end_round)(ox_network *network, const ox_messages *messages);
} ox_transport;

extern const ox_transport ox_mpi_transport;
extern const ox_transport ox_nccl_transport; // only in a build with CUDA

#endif
