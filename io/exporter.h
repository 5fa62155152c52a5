// What the exports of io/tables.h share.
#ifndef OX_IO_EXPORTER_H
#define OX_IO_EXPORTER_H

#include "io/tables.h"

enum { OX_ROWS_AT_A_TIME = 1 << 16 };

// An export under way, and the memory that it must free.
typedef struct {
    const ox_h5_reader *reader;
    ox_tree_choice tree;
    FILE *out;
    ox_text text, columns, strings;
    uint64_t *words;
    size_t word_capacity;
} ox_exporter;

// Writes `text` and empties it.
ox_status ox_exporter_flush(ox_exporter *self);
// Flushes if the status is OX_OK, and frees the memory.
ox_status ox_exporter_finish(ox_exporter *self, ox_status status);
// Refuses a file without this group, saying that it has no `advice`.
ox_status ox_exporter_require(const ox_exporter *self, const char *group, const char *advice);

ox_status ox_export_tree(ox_exporter *self);
ox_status ox_export_watch(ox_exporter *self);

#endif
