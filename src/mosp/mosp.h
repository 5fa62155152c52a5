// Multi-objective paths from one of the sources of shortest paths.
#ifndef OX_MOSP_MOSP_H
#define OX_MOSP_MOSP_H

#include "engine/analytic.h"
#include "graph/listing.h"

extern const ox_analytic ox_mosp_analytic;

// The least common multiple of preferences, each from 1; refused above OX_MOST_PREFERENCE.
enum { OX_MOST_PREFERENCE = 1 << 20 };
ox_status ox_mosp_scale(const uint64_t *preferences, size_t count, uint64_t *scale);

// A record is a vertex's name, the bits of its combined distance, its parent's name or OX_NO_NAME,
// and the bits of each cost. Collective.
ox_status ox_mosp_list(void *state, ox_listing_sink *sink, void *context);

#endif
