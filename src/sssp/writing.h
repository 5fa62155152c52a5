// Writing the trees of all sources to HDF5.
#ifndef OX_SSSP_WRITING_H
#define OX_SSSP_WRITING_H

#include "io/hdf5/writer.h"
#include "sssp/sssp.h"

// The datasets `vertex`, `distance` and `parent` of the group `sssp`. The trees are all over
// `graph`: the partitioned one, or a replica whose ranks have taken the sources in turn.
// Collective.
ox_status ox_write_trees(const ox_sssp *trees, size_t sources, ox_graph *graph, ox_h5 *file);

#endif
