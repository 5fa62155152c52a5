// Digests of text and of files.
#ifndef OX_IO_STREAMS_DIGEST_H
#define OX_IO_STREAMS_DIGEST_H

#include "base/text.h"

// An XXH3 digest under way. NULL, with the message set, if memory runs out; release it with free().
typedef struct ox_digest ox_digest;
ox_digest *ox_digest_new(void);
void ox_digest_add(ox_digest *digest, const void *bytes, size_t count);
uint64_t ox_digest_value(const ox_digest *digest);
// What the value would be with these bytes added.
uint64_t ox_digest_value_with(const ox_digest *digest, const void *bytes, size_t count);
uint64_t ox_digest_of(const void *bytes, size_t count);
ox_status ox_digest_of_file(const char *path, uint64_t *value);
// Both append lines with a digest and a path. The second digests each whole regular file, or the
// archive that holds an input.
void ox_digest_describe(uint64_t digest, const char *path, ox_text *lines);
ox_status ox_describe_inputs(const char *const *inputs, size_t count, ox_text *lines);

#endif
