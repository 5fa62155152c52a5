// Replacing an output only once it is whole. Claim it first, with io/outputs/claims.h.
#ifndef OX_IO_OUTPUTS_OUTPUT_H
#define OX_IO_OUTPUTS_OUTPUT_H

#include <stdio.h>

#include "io/streams/files.h"

// An output is written beside its final place, and takes that place when it is whole and synced.
typedef struct {
    char path[PATH_MAX], partial[PATH_MAX + 16], lock[PATH_MAX + 16];
    bool is_open;
    int descriptor; // of `partial`
} ox_temporary_file;

// Only names the files. Refuses a path that exists and is not a regular file.
ox_status ox_temporary_name(ox_temporary_file *temporary, const char *path);
// One process creates the temporary file, with the permissions of the file that it will replace,
// and the others open it after that.
ox_status ox_temporary_open(ox_temporary_file *temporary, const char *path, bool creates);
// Removes an open temporary file, unless it has lost its name to another job's.
void ox_temporary_remove(const ox_temporary_file *temporary);
// Closes the temporary file, if it is open. The process that `places` it puts it in place if
// `status` is OX_OK, and else removes it. Returns the final status.
ox_status ox_temporary_finish(ox_temporary_file *temporary, bool places, ox_status status);

// Text from one process: a temporary file, or directly to standard output (NULL or "-"), a pipe or
// a device.
typedef struct {
    FILE *file;
    ox_temporary_file temporary;
} ox_text_output;

// Finishing is safe after a failed open, and on a zeroed output.
ox_status ox_text_output_open(ox_text_output *output, const char *path);
ox_status ox_text_output_finish(ox_text_output *output, ox_status status);

#endif
