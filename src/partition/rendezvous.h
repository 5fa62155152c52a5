// Values by name, where many ranks hold a name and one, chosen by hash, is its home.
#ifndef OX_PARTITION_RENDEZVOUS_H
#define OX_PARTITION_RENDEZVOUS_H

#include "kernels/partition/rendezvous.h"
#include "mpi/network.h"

// Start it zeroed. Held values are indexed as `held` is, and those at home as `homed`.
typedef struct {
    ox_network *network;
    ox_id_map held;  // the caller fills it before opening
    ox_id_map homed; // the names whose home is here
    // On the device: the held index of each value sent home, and the homed index of each to arrive.
    ox_index *sent, *arrived;
    uint64_t sent_count, arrived_count;
    uint64_t *counts; // on the host: sent to each rank, and then arrived from each
} ox_rendezvous;

// Tells the homes of the held names. Collective.
ox_status ox_rendezvous_open(ox_rendezvous *rendezvous, ox_network *network);
void ox_rendezvous_free(ox_rendezvous *rendezvous, ox_device *device);

// Merges every rank's held values into those at home. Collective.
ox_status ox_rendezvous_reduce(const ox_rendezvous *rendezvous, const uint64_t *held,
                               uint64_t *homed, ox_merging merging);
// Replaces the held values by those at home. Collective.
ox_status ox_rendezvous_broadcast(const ox_rendezvous *rendezvous, const uint64_t *homed,
                                  uint64_t *held);

#endif
