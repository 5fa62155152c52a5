// The layers that ox_source_open stacks. Each function puts one on top of `*source`.
#ifndef OX_IO_STREAMS_LAYERS_H
#define OX_IO_STREAMS_LAYERS_H

#include "io/streams/source.h"

enum { OX_PACKED_BYTES = 1 << 17 }; // that a layer takes from the one below at a time

#define OX_IS_SPREADSHEET "this is a spreadsheet or another office document; save its table as CSV"

typedef enum { OX_BZIP2, OX_XZ, OX_ZSTD, OX_TAR, OX_ZIP } ox_packing;

// A zeroed one of `bytes`, for the others to fill in. `*source` may be NULL.
ox_status ox_source_push(ox_source **source, size_t bytes);
ox_status ox_push_gzip(ox_source **source);
ox_status ox_push_utf16(ox_source **source);
// The layer of a tar or zip file has no bytes until it has gone to a member.
ox_status ox_push_archive(ox_source **source, ox_packing packing);

// Goes to the next regular file of an archive's layer, and gives its name; an empty one at the end.
ox_status ox_archive_next(ox_source *source, char name[PATH_MAX]);

// Chooses among an archive's names, each ended by a zero byte, or refuses with a list of them.
ox_status ox_choose_member(const char *archive, const ox_text *names, const char **chosen);

#endif
