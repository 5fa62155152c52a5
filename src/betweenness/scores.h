// The state of betweenness, and how it is shown, written and read back. All are collective.
#ifndef OX_BETWEENNESS_SCORES_H
#define OX_BETWEENNESS_SCORES_H

#include "engine/analytic.h"

typedef struct {
    ox_graph *graph;
    uint64_t wanted, seed; // how many sources
    uint64_t vertices;     // on all ranks
    uint64_t candidates;   // those with out-edges, if there are more vertices than are wanted
    uint64_t *totals;      // on the device: OX_TOTAL_WORDS for each vertex
} ox_scores;

// Each takes a state that begins with the scores.
void ox_scores_fill(const void *state, const ox_selection *selection, ox_records records);
ox_status ox_scores_digest(void *state, uint64_t *digest);
ox_status ox_scores_describe(void *state, ox_text *summary);
ox_status ox_scores_write(void *state, ox_h5 *file);
ox_status ox_scores_keep(void *state, ox_h5 *file);
ox_status ox_scores_restore(ox_scores *scores, const ox_h5_reader *reader);

#endif
