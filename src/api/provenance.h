// Keeps an export from replacing a file that its results were made from.
#ifndef OX_API_PROVENANCE_H
#define OX_API_PROVENANCE_H

#include "io/hdf5/reader.h"

// Refuses `out` if `file` records it as an input. The graph, updates and events are known by their
// digests, wherever they are now. All inputs are known by their paths, as those lead from the
// current folder.
ox_status ox_spare_recorded_inputs(const ox_h5_reader *file, const char *out);

#endif
