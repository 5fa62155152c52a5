// MOSP's text CSR: PREFIXRowPtr.txt has n + 1 offsets, PREFIXColInd.txt the targets from 0, and
// PREFIXValues.txt a line of weights for each edge.
#ifndef OX_IO_FORMATS_CSR_H
#define OX_IO_FORMATS_CSR_H

#include "io/formats/layout.h"

#define OX_CSR_OFFSETS "RowPtr.txt"
#define OX_CSR_TARGETS "ColInd.txt"
#define OX_CSR_WEIGHTS "Values.txt"

// Gives this rank its share of the edges, in order. The caller frees them. Collective.
ox_status ox_read_csr(ox_comm *comm, const ox_layout *layout, ox_changes *edges,
                      uint64_t *vertices);

#endif
