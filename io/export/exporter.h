// What the exports of io/export/tables.h share.
#ifndef OX_IO_EXPORT_EXPORTER_H
#define OX_IO_EXPORT_EXPORTER_H

#include "io/export/tables.h"
#include "io/records/naming.h"

enum { OX_ROWS_AT_A_TIME = 1 << 16 };
enum {
    OX_TREE_VERTEX,
    OX_TREE_DISTANCE,
    OX_TREE_PARENT,
    OX_TREE_COSTS
}; // the words of a tree's record

// An export under way, and the memory that it must free.
typedef struct {
    const ox_h5_reader *reader;
    ox_tree_choice tree;
    FILE *out;
    ox_text text, columns, strings;
    uint64_t *words;
    size_t word_capacity;
    ox_naming naming;
} ox_exporter;

// Writes `text` and empties it.
ox_status ox_exporter_flush(ox_exporter *self);
// Flushes if the status is OX_OK, and frees the memory.
ox_status ox_exporter_finish(ox_exporter *self, ox_status status);
// Refuses a file without this group, saying that it has no `advice`.
ox_status ox_exporter_require(const ox_exporter *self, const char *group, const char *advice);

// Reads the file's labels, if it has any.
ox_status ox_exporter_read_names(ox_exporter *self);
// How many of a table's rows to read at a time. With labels it is all of them, to be sorted.
uint64_t ox_exporter_rows(const ox_exporter *self, uint64_t rows);
// Sorts records by their first `keys` words. `names` has a bit for each of those that is a vertex,
// and labels go by their bytes.
ox_status ox_exporter_sort(const ox_exporter *self, ox_records records, uint32_t keys,
                           uint32_t names);

// Sets `tree` to all the rows of the chosen tree, and reads some of those.
ox_status ox_exporter_find_tree(ox_exporter *self, ox_h5_run *tree);
ox_status ox_exporter_read_tree(const ox_exporter *self, ox_h5_run run, uint64_t *records);

ox_status ox_export_tree(ox_exporter *self);
ox_status ox_export_watch(ox_exporter *self);

#endif
