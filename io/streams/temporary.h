// Replacing an output only once it is whole: it is written beside its final place, and takes that
// place when it is synced.
#ifndef OX_IO_STREAMS_TEMPORARY_H
#define OX_IO_STREAMS_TEMPORARY_H

#include <stdio.h>

#include "io/streams/files.h"
#include "mpi/comm.h"

typedef struct {
    char path[PATH_MAX], partial[PATH_MAX + 16], lock[PATH_MAX + 16];
    bool is_open;
    int descriptor; // of `partial`
} ox_temporary_file;

// Only names the files. Refuses a path that exists and is not a regular file.
ox_status ox_temporary_name(ox_temporary_file *temporary, const char *path);
// Creates the temporary file, with the permissions of the file that it will replace.
ox_status ox_temporary_open(ox_temporary_file *temporary, const char *path);
// The first rank does that, and the others then open it. Collective.
ox_status ox_temporary_open_shared(ox_temporary_file *temporary, ox_comm *comm, const char *path);
// Fails with the cause in errno.
ox_status ox_cannot_write(const ox_temporary_file *temporary);
// Removes an open temporary file, unless it has lost its name to another job's.
void ox_temporary_remove(const ox_temporary_file *temporary);
// Closes the temporary file, if it is open. The process that `places` it puts it in place if
// `status` is OX_OK, and else removes it. Returns the final status.
ox_status ox_temporary_finish(ox_temporary_file *temporary, bool places, ox_status status);

#endif
