// Reading batches of changes from text files.
#ifndef OX_IO_UPDATES_H
#define OX_IO_UPDATES_H

#include "base/text.h"
#include "io/changes.h"
#include "io/ledger.h"

// Fill in the first group and leave the rest zeroed.
typedef struct {
    const char *const *paths;
    size_t path_count;
    uint64_t batch_size; // also end a batch after this many changes; 0 for no limit
    uint32_t objectives;
    bool weighted; // false if '+' may leave the weights out
    bool for_paths;
    ox_ledger *ledger; // optional; matched with the paths
    bool may_grow;     // with a ledger: a last line without its ending waits for a later run

    size_t next_path;
    ox_stream stream;
    ox_advance at;  // in the open file
    uint64_t head;  // a digest of its lines, until its first batch ends
    bool just_cut;  // the last batch was not ended by a commit
    bool has_begun; // some batch was read
} ox_updates;

// Start it zeroed but for changes.words and changes.device.
typedef struct {
    bool exists; // false after the last batch
    ox_changes changes;
    double progress; // through all the files, from 0 to 1; negative if unknown
    ox_text label;
    ox_text earlier_label; // from a commit that came straight after the batch before was cut
    ox_advance *advances;  // for the ledger: one for each file that was read from
    size_t advance_count, advance_capacity;
    ox_text remarks; // warnings, each ended by a zero byte
} ox_parsed_batch;

// Replaces `batch` by the next one. It waits for no input beyond that batch's end.
ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch);
void ox_updates_close(ox_updates *updates);
void ox_parsed_batch_free(ox_parsed_batch *batch);

// Appends a change as a line that ox_updates_read reads back, with or without its weights.
void ox_updates_format(ox_text *text, const uint64_t *record, uint32_t weights);

#endif
