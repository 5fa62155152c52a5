// Shortest-path trees, one for each source and objective.
#ifndef OX_SSSP_SSSP_H
#define OX_SSSP_SSSP_H

#include "engine/analytic.h"
#include "graph/sweep.h"

extern const ox_analytic ox_sssp_analytic;

// Sweeps the trees of the request's source number `source`. A record is a vertex's name, then for
// each objective the bits of its distance and its parent's name or OX_NO_NAME. Collective.
ox_status ox_sssp_sweep(void *state, size_t source, ox_sweep_sink *sink, void *context);

#endif
