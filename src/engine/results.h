// An engine's results, for people and in HDF5.
#ifndef OX_ENGINE_RESULTS_H
#define OX_ENGINE_RESULTS_H

#include "engine/engine.h"

// Appends the partition's kind, cut and imbalance, as they are now. Collective.
ox_status ox_results_describe_partition(const ox_graph *graph, ox_text *summary);
// Appends lines on the batches and on each analytic to a summary. Collective.
ox_status ox_results_describe(const ox_engine *engine, ox_text *summary);

// Appends the analytics' warnings for the end of a run. Collective.
ox_status ox_results_warn(const ox_engine *engine, ox_text *warnings);

// Writes the table of batches and each analytic's group. Collective.
ox_status ox_results_write(const ox_engine *engine, ox_h5 *file);

// Writes the same, the graph, and all else that restoring needs. Collective.
ox_status ox_results_write_state(const ox_engine *engine, ox_h5 *file);
// In place of ox_engine_start: takes the results and the rows from such a file. The graph must have
// been loaded from it, and the request must be for the same results. Collective.
ox_status ox_results_restore(ox_engine *engine, ox_graph *graph, const ox_request *request,
                             const ox_h5_reader *reader);

#endif
