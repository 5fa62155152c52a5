// Whether to update or to recount, and whether to look for dense blocks. Neither changes a count.
//
// A recount and an update each take a fixed time and a time for each edge visited, which the times
// taken then correct. Every rank notes the same figures, so all choose alike.
#ifndef OX_CYCLES_COST_MODEL_H
#define OX_CYCLES_COST_MODEL_H

#include "cycles/partial_counts.h"
#include "graph/graph.h"
#include "kernels/cycles/prepare.h"

typedef struct {
    double fixed, each; // seconds
    double ratios[2];   // of the last times taken to those expected; the lesser is trusted
} ox_linear_time;

typedef struct {
    ox_graph *graph;
    bool trusts_first; // count's time; a single GPU's goes mostly to allocating and loading kernels
    ox_linear_time recount, update;

    // From the last recount.
    uint64_t recounts;
    double work;       // that it did
    double dense_work; // what it would have done besides, had there been no dense blocks
    uint64_t dense_blocks;
    int64_t bridges; // as in ox_work_limit
    ox_update_costs costs;

    // The choice for the batch under way.
    bool prefers_recount;
    ox_work_limit limit;
    const uint64_t *unread_estimate;        // on the device, if the kernels must test the limit
    uint64_t estimate[OX_ESTIMATE_TALLIES]; // once it is read
} ox_cost_model;

ox_cost_model ox_cost_model_new(ox_graph *graph, uint32_t longest);

bool ox_cost_model_seeks_dense_blocks(const ox_cost_model *model);

// Chooses for a batch, from this rank's estimate on the device. Where an update is likely, a single
// rank saves a wait: it leaves the estimate unread, and learns with the update's result whether the
// kernels have declined it. Collective.
ox_status ox_cost_model_choose(ox_cost_model *model, const uint64_t *estimate);

// Each learns from a count that began at that time of ox_now, and whose partial counts are summed
// over the ranks. An update that was declined sets `prefers_recount` instead. Collective.
ox_status ox_cost_model_note_recount(ox_cost_model *model, const ox_partial_counts *sums,
                                     const uint64_t *counts, double began);
ox_status ox_cost_model_note_update(ox_cost_model *model, const ox_partial_counts *lost,
                                    double began);

// What the model knows of the graph, as against the machine. With it, a resumed run needs no
// recount.
enum { OX_COST_MODEL_FACTS = 6 };
void ox_cost_model_save(const ox_cost_model *model, double *facts);
void ox_cost_model_restore(ox_cost_model *model, const double *facts);

#endif
