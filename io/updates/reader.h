// Reading batches of changes from files and pipes.
#ifndef OX_IO_UPDATES_READER_H
#define OX_IO_UPDATES_READER_H

#include "io/updates/resume_log.h"

// Fill in the first group and leave the rest zeroed.
typedef struct {
    const ox_update_file *files;
    size_t file_count;
    uint64_t batch_size; // also end a batch after this many changes; 0 for no limit
    ox_update_rules rules;
    bool shifts;               // MOSP's vertices by one
    bool keeps_places;         // of the changes
    ox_resume_log *resume_log; // optional; matched with the files
    bool may_grow;             // a later run may go on from the bookmarks

    size_t next_file;
    ox_stream stream;
    ox_advance at; // in the open file

    ox_head_digest head; // of its lines, until their first batch ends
    uint64_t title_line; // a line that only a header after it can excuse; or 0
    char title_fault[OX_MESSAGE_BYTES / 4];
    bool is_past_header;
    bool has_index;         // the open file's header says that its lines are numbered
    bool has_unread_header; // it was passed over, with the lines that an earlier run applied
    bool just_cut;          // the last batch was not ended by a commit
    bool is_in_line;        // the bookmark that was passed is not at the end of a line
    bool has_begun;         // some batch was read
} ox_updates;

typedef struct {
    const char *path;
    uint64_t line;
} ox_update_place;

// Start it zeroed but for lines.changes.words and lines.changes.device.
typedef struct {
    bool exists;  // false after the last batch
    bool is_open; // it ends with the last file that has any text, and more text there would be part
                  // of it
    ox_change_lines lines;
    ox_update_place *places; // of each change, if they are kept
    size_t place_capacity;
    double progress; // through all the files, from 0 to 1; negative if unknown
    ox_text label;
    ox_text earlier_label; // from a commit that came straight after the batch before was cut
    ox_advance *advances;  // for the resume log: one for each file that was read from
    size_t advance_count, advance_capacity;
    size_t advances_before; // of those: the ones that no line of this batch is in
    ox_text remarks;        // warnings, each ended by a zero byte
} ox_parsed_batch;

// Replaces `batch` by the next one. It waits for no input beyond that batch's end.
ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch);
// Instead, for one file that may grow: passes over so many events in all, or as many as there are,
// and gives the bookmark after them. It is open if their batch goes on. `scratch` is as a batch.
ox_status ox_updates_pass(ox_updates *updates, uint64_t events, ox_parsed_batch *scratch,
                          ox_bookmark *mark);
void ox_updates_close(ox_updates *updates);
void ox_parsed_batch_free(ox_parsed_batch *batch);

#endif
