// The files that updates come in.
#ifndef OX_IO_UPDATES_FILES_H
#define OX_IO_UPDATES_FILES_H

#include "io/streams/stream.h"
#include "io/updates/line.h"

// A MOSP folder stands for its delete.txt and then its insert.txt, whose lines have no operation.
typedef enum {
    OX_OWN_LINES,
    OX_FIRST_DELETIONS, // the batch goes on in the next file
    OX_ONLY_DELETIONS,
    OX_INSERTIONS,
} ox_update_role;

typedef struct {
    char *path;
    ox_update_role role;
} ox_update_file;

// Start it zeroed.
typedef struct {
    ox_update_file *files;
    size_t count, capacity;
    bool has_folders;
} ox_update_files;

ox_status ox_update_files_add(ox_update_files *list, const char *path);
void ox_update_files_free(ox_update_files *list);

#endif
