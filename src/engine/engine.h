// The batch loop: applies each batch to the graph once, and keeps every analytic current.
#ifndef OX_ENGINE_ENGINE_H
#define OX_ENGINE_ENGINE_H

#include "engine/analytic.h"

enum {
    OX_MOST_ANALYTICS = 8,
    // The stages of a batch. Each analytic has one after these, in the order of ox_analytics.
    OX_STAGE_PREPARE = 0,
    OX_STAGE_APPLY,
    OX_OWN_STAGES,
    OX_STAGES = OX_OWN_STAGES + OX_MOST_ANALYTICS,
};

extern const ox_analytic *const ox_analytics[];
extern const size_t ox_analytic_count;

// A row of the table of batches; the same on every rank. Every member is one 64-bit word.
typedef struct {
    // Summed over the ranks.
    uint64_t inserted, deleted, reweighted, ignored, vertices, edges, exchanged_bytes, work;
    // The largest of any rank.
    uint64_t exchange_rounds, collectives, peak_rank_bytes;
    uint64_t updating, recomputing; // how many analytics took each way
    double seconds, stage_seconds[OX_STAGES];
} ox_batch_row;

typedef struct {
    ox_graph *graph;
    ox_request request;
    void *states[OX_MOST_ANALYTICS]; // NULL for an analytic that is not wanted
    ox_batch_row *rows;              // from batch 0
    size_t row_count, row_capacity;
    ox_text labels; // one for each row, each ended by a zero byte; only rank 0's count
    bool is_open;   // the last row is still this rank's own

    uint64_t rounds, bytes; // this rank's exchanges in all batches
} ox_engine;

// Computes the results for the graph as it is: batch 0. The engine must not move once started.
// Closing is safe after a failed start, and on a zeroed engine. Starting is collective.
ox_status ox_engine_start(ox_engine *engine, ox_graph *graph, const ox_request *request);
// Instead of starting: takes the results and the rows from what ox_results_write_state wrote. The
// graph must have been loaded from that file, and the request must be for the same results.
ox_status ox_engine_resume(ox_engine *engine, ox_graph *graph, const ox_request *request,
                           const ox_h5_reader *reader);
void ox_engine_close(ox_engine *engine);

// Applies one batch, updates the results and adds an open row. Collective.
ox_status ox_engine_apply(ox_engine *engine, ox_edge_updates lines, const char *label);

// Closes an open row, which makes it that of all ranks, and replaces `greatest` by the greatest
// that any rank passed. So ending a batch and announcing the next take one meeting. Collective.
ox_status ox_engine_allreduce(ox_engine *engine, uint64_t *greatest);

// Replaces the label of the last batch.
ox_status ox_engine_label(ox_engine *engine, const char *label);

// After work between two batches: keeps its memory out of the next batch's peak.
void ox_engine_rest(const ox_engine *engine);

// Fails unless every result equals a computation from scratch. Collective.
ox_status ox_engine_verify(ox_engine *engine);

// The state of an analytic, or NULL if it is not wanted.
void *ox_engine_state(const ox_engine *engine, const ox_analytic *analytic);

#endif
