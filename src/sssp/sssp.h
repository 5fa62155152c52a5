// Shortest-path trees, one for each source and objective.
#ifndef OX_SSSP_SSSP_H
#define OX_SSSP_SSSP_H

#include "engine/analytic.h"
#include "graph/listing.h"
#include "sssp/forest.h"

extern const ox_analytic ox_sssp_analytic;

// The trees of the request's source number `source`. Their trail's slots last until the batch ends
// if the request has multi-objective paths from that source, or watches all vertices.
const ox_forester *ox_sssp_forester(const void *state, size_t source);

// Sweeps the trees of the request's source number `source`. A record is a vertex's name, then for
// each objective the bits of its distance and its parent's name or OX_NO_NAME. Collective.
ox_status ox_sssp_list(void *state, size_t source, ox_listing_sink *sink, void *context);

#endif
