// Reading batches of changes from files and pipes.
#ifndef OX_IO_UPDATES_READER_H
#define OX_IO_UPDATES_READER_H

#include "io/updates/matching.h"

// Fill in the first group and leave the rest zeroed.
typedef struct {
    const ox_update_file *files;
    size_t file_count;
    uint64_t batch_size; // also end a batch after this many changes; 0 for no limit
    ox_update_rules rules;
    bool shifts;               // MOSP's vertices by one
    bool keeps_places;         // of the changes
    ox_resume_log *resume_log; // optional; matched with the files
    bool may_grow;             // with that: a later run may go on from it
    uint64_t defers_after;     // so many changes of a batch; 0 for never

    size_t next_file;
    ox_update_input input;     // the file before that, while it is open
    ox_update_position before; // in it: before the batch in hand
    bool just_cut;             // as the last file has ended
    bool has_begun;            // some batch was read
} ox_updates;

ox_update_settings ox_updates_settings(const ox_updates *updates);

// Replaces `batch` by the next one. It waits for no input beyond that batch's end. With may_grow,
// the caller must have zeroed the batch's origin.
ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch);
// With may_grow, this must follow a batch with deferred changes before the next is read. It takes
// the digest of each of their records, and completes the batch's advances.
void ox_updates_enter_deferred(ox_updates *updates, ox_parsed_batch *batch,
                               const uint64_t *digests);
void ox_updates_close(ox_updates *updates);

#endif
