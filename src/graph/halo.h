// Values by name, where many ranks hold a name and one, chosen by hash, is its home.
#ifndef OX_GRAPH_HALO_H
#define OX_GRAPH_HALO_H

#include "kernels/steps/halo.h"
#include "mpi/network.h"

// Start it zeroed. Held values are indexed as `held` is, and those at home as `homed`.
typedef struct {
    ox_network *network;
    ox_directory held;  // the caller fills it before opening
    ox_directory homed; // the names whose home is here
    // On the device: the held index of each value sent home, and the homed index of each to arrive.
    ox_index *sent, *arrived;
    uint64_t sent_count, arrived_count;
    uint64_t *counts; // on the host: sent to each rank, and then arrived from each
} ox_halo;

// Tells the homes of the held names. Collective.
ox_status ox_halo_open(ox_halo *halo, ox_network *network);
void ox_halo_free(ox_halo *halo, ox_device *device);

// Merges every rank's held values into those at home. Collective.
ox_status ox_halo_push(const ox_halo *halo, const uint64_t *held, uint64_t *homed,
                       ox_merging merging);
// Replaces the held values by those at home. Collective.
ox_status ox_halo_pull(const ox_halo *halo, const uint64_t *homed, uint64_t *held);

#endif
