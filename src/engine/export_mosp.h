// Results as the files of MOSP-CUDA and TruCy.
#ifndef OX_ENGINE_EXPORT_MOSP_H
#define OX_ENGINE_EXPORT_MOSP_H

#include <stdio.h>

#include "io/results/table.h"

// A source's trees, in `folder`. Without a selected source, it is that of the multi-objective paths
// if `prefers_combined`, and else the first.
ox_status ox_export_mosp_trees(const ox_h5_reader *file, ox_selection selection,
                               bool prefers_combined, const char *folder);
// The last batch's cycle counts.
ox_status ox_export_mosp_cycles(const ox_h5_reader *file, FILE *out);

#endif
