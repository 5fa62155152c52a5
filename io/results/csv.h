// Writing a table as CSV.
#ifndef OX_IO_RESULTS_CSV_H
#define OX_IO_RESULTS_CSV_H

#include <stdio.h>

#include "io/results/table.h"

// Start it zeroed but for the first two. Failures to write are left in that stream's error state.
typedef struct {
    FILE *out;
    bool is_edge_list; // so labels are written to read back as labels
    bool has_header;
} ox_csv_writer;

// Its context is such a writer.
ox_table_sink ox_csv_write;

#endif
