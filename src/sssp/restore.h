// Taking a forest from a checkpoint instead of computing it.
#ifndef OX_SSSP_RESTORE_H
#define OX_SSSP_RESTORE_H

#include "io/hdf5/reader.h"
#include "sssp/forest.h"

// The datasets of a forest. All but the first have a row for each objective.
typedef struct {
    const char *vertex, *distance;
    const char *parent; // NULL if the forest has none of its own
    uint64_t first_row; // of those two
    const char *depth;  // NULL if every depth is 0
} ox_stored_forest;

// The forester must be new. Any rank count may have stored the forest. Collective.
ox_status ox_forest_load(ox_forester *forester, const ox_h5_reader *reader,
                         const ox_stored_forest *stored);

#endif
