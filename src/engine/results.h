// An engine's results, for people and in HDF5.
#ifndef OX_ENGINE_RESULTS_H
#define OX_ENGINE_RESULTS_H

#include "engine/engine.h"

// Appends lines on the batches and on each analytic to a summary. Collective.
ox_status ox_results_describe(const ox_engine *engine, ox_text *summary);

// Writes the table of batches and each analytic's group. Collective.
ox_status ox_results_write(const ox_engine *engine, ox_h5 *file);

// Writes the same, the graph, and all else that ox_engine_resume needs. Collective.
ox_status ox_results_write_state(const ox_engine *engine, ox_h5 *file);

#endif
