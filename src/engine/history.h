// The tables "batches" and "effort" in HDF5: a dataset for each column, and an attribute with their
// order.
#ifndef OX_ENGINE_HISTORY_H
#define OX_ENGINE_HISTORY_H

#include "engine/engine.h"

// The last row must be closed. Collective.
ox_status ox_history_write(const ox_engine *engine, ox_h5 *file);
// Gives an engine that has no rows those of a file, with their labels.
ox_status ox_history_read(ox_engine *engine, const ox_h5_reader *reader);

#endif
