// The one interface that every analytic implements. It holds types alone, so the analytics may
// include it although they lie below the engine.
#ifndef OX_ENGINE_ANALYTIC_H
#define OX_ENGINE_ANALYTIC_H

#include "base/text.h"
#include "graph/batch.h"
#include "io/hdf5/reader.h"
#include "io/hdf5/writer.h"

typedef enum { OX_STRATEGY_AUTO, OX_STRATEGY_INCREMENTAL, OX_STRATEGY_RECOMPUTE } ox_strategy;

// What the user wants computed. It outlives the analytics.
typedef struct {
    const ox_name *sources; // of shortest paths
    size_t source_count;
    bool wants_mosp;
    size_t mosp_source;      // its place among the sources
    size_t preference_count; // 0 for all 1
    uint64_t preferences[OX_MAX_OBJECTIVES];
    bool watches_all;
    const ox_name *watched; // without repeats
    size_t watched_count;
    uint32_t longest_cycle;       // 0 for no cycles
    uint64_t betweenness_sources; // 0 for no betweenness, and UINT64_MAX for all
    uint64_t seed;                // that samples them
    ox_strategy strategy;
    uint64_t memory_budget; // bytes of scratch on each rank, for work that can be split to fit
} ox_request;

// All but `wanted`, `create` and `destroy` are collective.
typedef struct ox_analytic {
    const char *name; // of its group in HDF5 files, and of its stage in the table of batches
    size_t state_bytes;
    // Optional: an analytic whose results this one reads. It is wanted whenever this one is, and
    // comes before it in every batch. `create` gets its state.
    const struct ox_analytic *basis;
    bool (*wanted)(const ox_request *request);
    // The state arrives zeroed, and `destroy` is called even if this fails.
    ox_status (*create)(void *state, ox_graph *graph, const ox_request *request, const void *basis);
    void (*destroy)(void *state);

    // An update: `before`, which is optional, sees the old edges and `after` the new. Both see the
    // batch's new vertices. `after` sets `recomputed` if it found that cheaper, which it may only
    // under OX_STRATEGY_AUTO. Without a batch, `after` alone computes the results from scratch.
    // Scratch that it leaves lasts to the batch's end.
    ox_status (*before)(void *state, const ox_batch *batch);
    ox_status (*after)(void *state, const ox_batch *batch, bool *recomputed);

    // A hash of the current results that depends on nothing else.
    ox_status (*digest)(void *state, uint64_t *digest);
    // Appends lines to the summary.
    ox_status (*describe)(void *state, ox_text *summary);
    ox_status (*write)(void *state, ox_h5 *file);

    // For a checkpoint. `keep`, which is optional, writes under "resume/" what `write` leaves out.
    // `restore` takes the place of the first `after`, and reads both back, on any rank count.
    // `batches` counts batch 0 too.
    ox_status (*keep)(void *state, ox_h5 *file);
    ox_status (*restore)(void *state, const ox_h5_reader *reader, uint64_t batches);
    // Optional: whether what was restored from a file of this format must be computed again.
    bool (*is_outdated)(const void *state, uint64_t version);
} ox_analytic;

#endif
