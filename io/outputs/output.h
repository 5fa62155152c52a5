// Text that one process writes. Claim it first, with io/outputs/claims.h.
#ifndef OX_IO_OUTPUTS_OUTPUT_H
#define OX_IO_OUTPUTS_OUTPUT_H

#include <stdio.h>

#include "io/streams/temporary.h"

// It goes to a temporary file, or directly to standard output (NULL or "-"), a pipe or
// a device.
typedef struct {
    FILE *file;
    ox_temporary_file temporary;
} ox_text_output;

// Finishing is safe after a failed open, and on a zeroed output.
ox_status ox_text_output_open(ox_text_output *output, const char *path);
ox_status ox_text_output_finish(ox_text_output *output, ox_status status);

#endif
