// Tables of results: their columns, and reading them from an HDF5 file.
//
// In memory a row is a record with one 64-bit word for each column: a name, a count, the bits of a
// real, or the offset of a text among some strings.
#ifndef OX_IO_RESULTS_TABLE_H
#define OX_IO_RESULTS_TABLE_H

#include "io/hdf5/writer.h"
#include "io/records/changes.h"
#include "io/records/naming.h"

enum { OX_MOST_TABLE_COLUMNS = 48 };

typedef struct {
    char name[32];
    ox_h5_type type;
} ox_column;

typedef struct {
    ox_column columns[OX_MOST_TABLE_COLUMNS];
    uint32_t count;
} ox_schema;

// Some consecutive rows, in host memory.
typedef struct {
    const ox_schema *schema;
    const uint64_t *records;
    size_t count;
    const ox_label_set *labels; // of their vertices; NULL if those are numbers
    const char *strings;
} ox_table_rows;

// It is called at least once for a table.
typedef ox_status ox_table_sink(void *context, const ox_table_rows *rows);

// Which tree is meant. Without a choice it is the first, or all for a table that can hold them.
typedef struct {
    ox_name source; // or OX_NO_NAME
    bool has_objective;
    uint64_t objective;     // 0 unless it is chosen
    const ox_naming *typed; // shows the names that the user gave
} ox_selection;

typedef struct ox_table_reader ox_table_reader;

// What is declared of a table, once.
typedef struct {
    const char *name;
    const char *group;  // in HDF5
    const char *absent; // what a file without that group has not, and how to get it
    // They end with an empty name. A last one whose name ends in '_' is one for each objective.
    const ox_column *columns;
    uint32_t keys;      // rows are in the order of so many first columns
    bool is_read_whole; // since the file does not have that order, or has text
    bool is_estimate;   // and not exact, which whatever shows it says
    bool has_selection; // it is of sources or objectives, among which a selection chooses
    // For a tree: the columns of a vertex's distance and parent. Otherwise both are 0.
    uint32_t distance_column, parent_column;

    // Optional: whether a row belongs to the selection.
    bool (*selects)(const ox_selection *selection, const uint64_t *record);
    // Optional, for a table that is not one dataset GROUP/COLUMN for each column. The first checks
    // the selection and sets the reader's `rows`, and may change its schema.
    ox_status (*open)(ox_table_reader *reader);
    ox_status (*read)(ox_table_reader *reader, ox_h5_slab run, uint64_t *records);
} ox_table_layout;

ox_schema ox_schema_of(const ox_table_layout *layout, uint32_t objectives);
// The column of that name and type, or OX_NO_FIELD.
uint32_t ox_schema_find(const ox_schema *schema, const char *name, ox_h5_type type);
// The dataset GROUP/COLUMN.
const char *ox_column_path(const ox_table_layout *layout, const ox_column *column,
                           char path[OX_H5_PATH_BYTES]);
// Replaces `rows`, which have a word for each column, by those of a table that is stored by its
// columns. A column of text is left 0.
ox_status ox_table_read_rows(const ox_h5_reader *file, const ox_table_layout *layout,
                             uint64_t first, uint64_t count, ox_changes *rows);

struct ox_table_reader {
    const ox_h5_reader *file;
    const ox_table_layout *layout;
    ox_selection selection;
    ox_naming naming; // with all the labels
    ox_schema schema;
    bool is_reversed; // its paths lead to their sources
    uint64_t rows;
    uint64_t dataset_row; // for the layout's use: the selection's row of its datasets
    uint64_t *records;
    size_t capacity;
    ox_text strings;
};

// A group's mark that its paths lead to their sources. Writing is collective.
ox_status ox_write_reversal(ox_h5 *file, const char *group);
ox_status ox_read_reversal(const ox_h5_reader *file, const char *group, bool *is_reversed);

// The word between paths and their source.
static inline const char *ox_from_or_to(bool is_reversed) {
    return is_reversed ? "to" : "from";
}

// Says that a file or a graph does not have a table.
ox_status ox_table_refuse_absent(const ox_table_layout *layout, const char *where);

// Refuses a choice that would leave the table as it is, since the reader would take it as made.
ox_status ox_table_check_selection(const ox_table_layout *layout, const ox_selection *selection);

// Closing is safe after a failed open, and on a zeroed reader.
ox_status ox_table_open(ox_table_reader *reader, const ox_h5_reader *file,
                        const ox_table_layout *layout, ox_selection selection);
void ox_table_close(ox_table_reader *reader);
// What opening does for a layout without `open`. A column of text is then the label of the batch in
// the first column, and has no dataset.
ox_status ox_table_open_columns(ox_table_reader *reader);

// Reads all of a tree's rows into reader->records. Their vertices ascend, or the file is refused.
ox_status ox_table_load_tree(ox_table_reader *reader);
// Hands over the selected rows in order, labels by their bytes.
ox_status ox_table_scan(ox_table_reader *reader, ox_table_sink *sink, void *context);
// Hands over a tree's rows along the path between its source and a vertex, in the order of travel,
// or none if that is not `reached`.
ox_status ox_table_trace(ox_table_reader *reader, ox_name to, ox_table_sink *sink, void *context,
                         bool *reached);

// Moves the rows that belong to a selection to the front, and returns how many they are.
size_t ox_table_select(const ox_table_layout *layout, const ox_selection *selection,
                       ox_records records);

#endif
