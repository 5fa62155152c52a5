// Checking inputs, and replacing outputs only once they are whole.
#ifndef OX_IO_FILES_H
#define OX_IO_FILES_H

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

// The path as messages give it.
const char *ox_shown_path(const char *path);
// Copies the part of the path that is on the disk, and returns the rest: the member of an archive,
// or NULL.
const char *ox_file_of(const char *path, char file[PATH_MAX]);

// Refuses a path that is missing, unreadable or a folder. "-" is standard input.
ox_status ox_check_input(const char *path);
// Refuses an output that cannot be written, or that is one of the inputs. NULL inputs are skipped.
ox_status ox_check_output(const char *path, const char *const *inputs, size_t input_count);

bool ox_is_regular_file(const char *path);
bool ox_is_folder(const char *path);
// Whether an input can be read only once.
bool ox_is_pipe(const char *path);
bool ox_has_suffix(const char *path, const char *suffix);
const char *ox_base_name(const char *path);
// Whether two paths name one file, which need not exist yet.
bool ox_is_same_place(const char *a, const char *b);

// An XXH3 digest under way. NULL, with the message set, if memory runs out; release it with free().
typedef struct ox_digest ox_digest;
ox_digest *ox_digest_new(void);
void ox_digest_add(ox_digest *digest, const void *bytes, size_t count);
uint64_t ox_digest_value(const ox_digest *digest);
uint64_t ox_digest_of(const void *bytes, size_t count);
// Both append a line with a digest and a path. The second digests a whole regular file, or the
// archive that holds the input.
void ox_digest_describe(uint64_t digest, const char *path, ox_text *lines);
ox_status ox_describe_input(const char *input, ox_text *lines);

// An output is written beside its final place, and takes that place when it is whole and synced.
typedef struct {
    char path[PATH_MAX], partial[PATH_MAX + 16];
} ox_draft;

// Only names the files. Refuses a path that exists and is not a regular file.
ox_status ox_draft_name(ox_draft *draft, const char *path);
// Puts the draft in place if `status` is OX_OK, else removes it. Returns the final status.
ox_status ox_draft_finish(const ox_draft *draft, ox_status status);

// Text from one process: a draft, or directly to standard output (NULL or "-"), a pipe or a device.
typedef struct {
    FILE *file;
    ox_draft draft;
    bool is_draft;
} ox_text_output;

// Finishing is safe after a failed open, and on a zeroed output.
ox_status ox_text_output_open(ox_text_output *output, const char *path);
ox_status ox_text_output_finish(ox_text_output *output, ox_status status);

#endif
