// The tables of an HDF5 file, as CSV.
#ifndef OX_IO_EXPORT_TABLES_H
#define OX_IO_EXPORT_TABLES_H

#include <stdio.h>

#include "io/records/naming.h"
#include "kernels/watch/watch.h"

// Which tree is meant. Without a choice it is the first, and the watch table has them all.
typedef struct {
    ox_name source; // or OX_NO_NAME
    bool has_objective;
    uint64_t objective;
    bool is_mosp;           // the combined tree
    const ox_naming *typed; // shows the names that the user gave
} ox_tree_choice;

#define OX_TABLE_NAMES "distances|mosp|watch|cycles|betweenness|edges|batches|effort|ranks"

// A dataset that is a column of a table.
typedef struct {
    const char *path;
    ox_h5_type type;
} ox_column;

extern const ox_column ox_watch_columns[OX_WATCH_WORDS];

// `table` is a place in OX_TABLE_NAMES. Failures to write are left in the stream's error state.
ox_status ox_export_table(const ox_h5_reader *reader, int table, ox_tree_choice tree, FILE *out);

// The rows of the tree's table along the path from the source to a vertex. Only the header if
// the vertex is not reached, which `reached` then says.
ox_status ox_export_path(const ox_h5_reader *reader, ox_tree_choice tree, ox_name to, FILE *out,
                         bool *reached);

// MOSP's own files: a source's trees in `folder`, and the last batch's cycle counts.
ox_status ox_export_mosp_trees(const ox_h5_reader *reader, ox_tree_choice tree, const char *folder);
ox_status ox_export_mosp_cycles(const ox_h5_reader *reader, FILE *out);

#endif
