// Keeping the trees of one source current, across ranks.
#ifndef OX_SSSP_FOREST_H
#define OX_SSSP_FOREST_H

#include "graph/batch.h"
#include "kernels/flood.h"

typedef struct {
    ox_graph *graph;
    ox_forest *forest;
    const double *scale; // as in ox_flood
} ox_forester;

// Gives the forest slots for all the graph's vertices; new ones are unreached.
ox_status ox_forest_fit(ox_graph *graph, ox_forest *forest);
void ox_forest_free(ox_device *device, ox_forest *forest);

// From scratch. `planted`, if not NULL, learns whether this rank owns the source. Collective.
ox_status ox_forest_compute(ox_forester forester, bool *planted);

// After the batch was applied. If `impatient`, it gives up once so much of the trees is lost that
// computing afresh is cheaper, and the caller must do that. Collective.
ox_status ox_forest_update(ox_forester forester, const ox_batch *batch, bool impatient,
                           bool *gave_up);

#endif
