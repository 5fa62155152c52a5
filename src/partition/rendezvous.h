// Reductions and broadcasts by name, where many ranks hold a copy of a name's value. One rank,
// chosen by the name's hash, holds the *root* value, and the copies are its *leaves*: a star
// forest, as in PETSc.
#ifndef OX_PARTITION_RENDEZVOUS_H
#define OX_PARTITION_RENDEZVOUS_H

#include "kernels/partition/gather.h"
#include "kernels/partition/id_map.h"
#include "mpi/network.h"

// Consecutive leaves whose values travel in one exchange.
typedef struct {
    uint64_t first_leaf;
    // On the device, for a reduction: the leaf of each value sent, counted from the first, and the
    // root of each received.
    ox_index *sent, *received;
    uint64_t sent_count, received_count;
    uint64_t *counts; // on the host: sent to each rank, and then received from each
} ox_rendezvous_slice;

// Start it zeroed. Values are on the device, indexed as the leaves or `roots` are.
typedef struct {
    ox_network *network;
    uint64_t leaf_count;
    ox_id_map roots; // the names that hash to this rank, ascending
    ox_rendezvous_slice *slices;
    uint64_t slice_count; // the same on every rank
} ox_rendezvous;

// Connects `count` leaves, whose distinct names are on the device, to their roots. Collective.
ox_status ox_rendezvous_open(ox_rendezvous *rendezvous, ox_network *network, const ox_name *leaves,
                             uint64_t count);
void ox_rendezvous_free(ox_rendezvous *rendezvous, ox_device *device);

// Reduces all ranks' leaf values into the root values. Collective.
ox_status ox_rendezvous_reduce(const ox_rendezvous *rendezvous, const uint64_t *leaves,
                               uint64_t *roots, ox_reduction reduction);
// Replaces the leaf values by their roots'. Collective.
ox_status ox_rendezvous_broadcast(const ox_rendezvous *rendezvous, const uint64_t *roots,
                                  uint64_t *leaves);

#endif
