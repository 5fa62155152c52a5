// Sizes at which work is split, and switches for checking. No result depends on them. Tests lower
// the sizes, equally on every rank, so that small inputs take the paths of large ones.
#ifndef OX_BASE_TUNING_H
#define OX_BASE_TUNING_H

#include "base/ids.h"

// For shortest paths. Any but the first is used wherever it can be, on any backend.
typedef enum {
    OX_PATHS_CHOSEN,
    OX_PATHS_NEAR_FAR,
    OX_PATHS_SHIFTED,
    OX_PATHS_STEPPED,
    OX_PATHS_BY_TEAMS,
    OX_PATHS_CONTRACTED
} ox_path_method;

typedef struct {
    size_t text_block_bytes; // text that one rank parses at a time: balance against seeks
    size_t chunk_records;    // edges that a rank loads or saves at a time: scratch against passes
    size_t message_bytes;    // the largest single MPI message or HDF5 transfer
    // Changes of a batch that the first rank parses before all ranks share the rest: its time
    // against a few collectives. OXBOW_LARGE_BATCH sets it.
    size_t large_batch;
    ox_path_method path_method;
    bool cooperative;    // use grids that synchronise, where the device allows it
    bool short_rounds;   // near-far takes one hop in a round, and shifting soon gives way to it
    bool rounds_as_nccl; // ghost exchanges are sized and queued as for NCCL, on any transport
    bool loads_as_gpu;   // the CPU backend merges a graph's chunks as batches
    bool small_teams;    // a balanced kernel splits small items as if they were hubs
    bool small_memory;   // and its tables overflow shared memory as theirs do
    // Give each piece of scratch its own poisoned allocation, so that memory checkers see its
    // ends, and take CPU teams through the GPU's sizes. OXBOW_CHECK=1 turns it on.
    bool checking;
} ox_tuning;

ox_tuning ox_default_tuning(void);

#endif
