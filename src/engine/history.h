// The engine's own tables: "batches" and "effort", with a row for each batch, and "ranks". In HDF5
// each has a dataset for each column, and an attribute with their order, so that files with other
// columns are read whole.
#ifndef OX_ENGINE_HISTORY_H
#define OX_ENGINE_HISTORY_H

#include "engine/engine.h"

extern const ox_table_layout ox_batches_layout, ox_effort_layout, ox_ranks_layout;

// Writes the first two. The last row must be closed. Collective.
ox_status ox_history_write(const ox_engine *engine, ox_h5 *file);
// The peaks of memory include what was written before. Collective.
ox_status ox_history_write_ranks(const ox_engine *engine, ox_h5 *file);
// Gives an engine that has no rows those of a file, with their labels.
ox_status ox_history_read(ox_engine *engine, const ox_h5_reader *reader);

// Hands over one of the first two as it is now.
ox_status ox_history_table(const ox_engine *engine, const ox_table_layout *layout,
                           ox_table_sink *sink, void *context);

#endif
