// What the start of a file of updates suggests, before there is a graph to read it by.
#ifndef OX_IO_UPDATES_SNIFF_H
#define OX_IO_UPDATES_SNIFF_H

#include "io/updates/files.h"

typedef struct {
    bool has_updates; // it begins as updates do, and as no graph does
    bool has_changes, is_text;
    bool has_index; // its header says that the lines are numbered
    uint32_t weights;
} ox_sniffed_updates;

// A pipe is left unread. Faults are left for the reader to find.
ox_sniffed_updates ox_sniff_updates(const ox_update_file *file);

#endif
