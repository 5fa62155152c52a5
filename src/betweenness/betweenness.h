// Betweenness centrality by hop count, from all vertices or from a seeded sample.
#ifndef OX_BETWEENNESS_BETWEENNESS_H
#define OX_BETWEENNESS_BETWEENNESS_H

#include "engine/analytic.h"
#include "graph/listing.h"

extern const ox_analytic ox_betweenness_analytic;

// Sweeps records of a name and the bits of its score. Collective.
ox_status ox_betweenness_list_scores(void *state, ox_listing_sink *sink, void *context);

#endif
