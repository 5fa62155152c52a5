// The changes of a large batch that the first rank has counted but not parsed.
#ifndef OX_IO_UPDATES_DEFERRED_H
#define OX_IO_UPDATES_DEFERRED_H

#include "io/updates/files.h"

// Consecutive changes of one input, with all that any rank needs to parse them. Its path follows it
// in memory, and then its text, in which a line that is no change is empty.
typedef struct {
    uint64_t changes;
    uint64_t first_line, lines;
    uint64_t first_change, stamp; // of HDF5, which has no text; otherwise 0
    uint64_t bytes;               // of all three
    ox_update_role role;
} ox_piece;

// Start it zeroed.
typedef struct {
    ox_text pieces;
    uint64_t changes;      // in all of them
    size_t last, unparsed; // the offsets of two pieces
    const char *path;      // of the last
} ox_deferred;

// Both keep pieces to `piece_changes`. The first adds a change as text, and the second `count`
// changes of HDF5. `start` has the place and the role of a piece that would begin there.
ox_status ox_defer_line(ox_deferred *deferred, const char *path, const ox_piece *start,
                        uint64_t piece_changes, ox_span line);
ox_status ox_defer_range(ox_deferred *deferred, const char *path, ox_piece start,
                         uint64_t piece_changes, uint64_t count);

// NULL past the last. The offset is 0, or one that ox_piece_end has given.
const ox_piece *ox_piece_at(const ox_deferred *deferred, size_t offset);
// The offset of the piece after that one, or the length of them all.
size_t ox_piece_end(const ox_deferred *deferred, size_t offset);
const char *ox_piece_path(const ox_piece *piece);
ox_span ox_piece_text(const ox_piece *piece);

#endif
