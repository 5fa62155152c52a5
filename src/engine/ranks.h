// What each rank holds and has done: the table of ranks, and the summary's line on the partition.
#ifndef OX_ENGINE_RANKS_H
#define OX_ENGINE_RANKS_H

#include "engine/engine.h"

// Appends the partition's kind, cut and imbalance, as they are now. Collective.
ox_status ox_ranks_describe(const ox_graph *graph, ox_text *summary);

// Writes the group "ranks". Its peaks include what was written before it. Collective.
ox_status ox_ranks_write(const ox_engine *engine, ox_h5 *file);

#endif
