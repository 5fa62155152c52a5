// The tables of an HDF5 file, as CSV.
#ifndef OX_IO_TABLES_H
#define OX_IO_TABLES_H

#include <stdio.h>

#include "io/h5_read.h"

// Which shortest-path tree is meant.
typedef struct {
    ox_name source; // OX_NO_NAME for the first
    uint64_t objective;
} ox_tree_choice;

#define OX_TABLE_NAMES "distances|cycles|edges|batches"

// `table` is a place in OX_TABLE_NAMES. Failures to write are left in the stream's error state.
ox_status ox_export_table(const ox_h5_reader *reader, int table, ox_tree_choice tree, FILE *out);

// The rows of the distances table along the path from the source to a vertex. Only the header if
// the vertex is not reached, which `reached` then says.
ox_status ox_export_path(const ox_h5_reader *reader, ox_tree_choice tree, ox_name to, FILE *out,
                         bool *reached);

#endif
