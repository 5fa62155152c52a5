// Keeping the trees of one source current, across ranks.
#ifndef OX_SSSP_FOREST_H
#define OX_SSSP_FOREST_H

#include "sssp/pass.h"

// The steps that differ from one measure to another.
typedef struct {
    // Cuts and seeds the slots that have lost their support, and tallies any OX_FOREST_OFFERS.
    void (*sever)(ox_pass *pass);
    // Has the dirty slots pull, and makes the offers.
    void (*mend)(ox_pass *pass);
    // Finds the dirty slots' parents. Optional. Collective.
    ox_status (*settle)(ox_pass *pass);
} ox_method;

// A forest and its upkeep. Fill in the first group, and zero the rest.
typedef struct {
    ox_graph *graph;
    const ox_method *method;
    const double *scale; // as in ox_near_far
    bool impatient;      // an update may compute afresh, if that is cheaper
    ox_forest forest;    // but for its arrays

    bool is_planted;    // the source was found
    uint64_t sweeps;    // updates in a row that have changed most labels
    uint64_t last_news; // the cuts and offers that the last began with
    // Of the last computation or update. The trail is in the scratch frame of its caller.
    bool recomputed;
    ox_trail trail;
} ox_forester;

// Gives the forest slots for all the graph's vertices; new ones are unreached.
ox_status ox_forest_fit(ox_forester *forester);
// Safe on a zeroed forester.
void ox_forest_free(ox_forester *forester);

// From scratch. The first time, a source that is not in the graph is refused. Collective.
ox_status ox_forest_compute(ox_forester *forester);
// After the batch was applied, and the guide, if there is one, left the trail `cause`. Collective.
ox_status ox_forest_update(ox_forester *forester, const ox_batch *batch, ox_trail cause);

// One tree, over all ranks.
typedef struct {
    uint64_t reached, vertices, digest;
    double farthest;
} ox_tree_survey;

// Collective.
ox_status ox_forest_measure(const ox_forester *forester, uint32_t objective,
                            ox_tree_survey *survey);
// Folds every tree into `digest`. Collective.
ox_status ox_forest_digest(const ox_forester *forester, uint64_t *digest);

// These queue the work of an ox_result's `fill` and `trace`.
void ox_forest_fill(const ox_forester *forester, ox_forest_columns columns, ox_records records);
void ox_forest_follow_parents(const ox_forester *forester, uint32_t objective, ox_name *names,
                              uint32_t room);

#endif
