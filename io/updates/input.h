// One file or pipe of updates, read a line at a time. In HDF5, a line is a change or a batch's end.
#ifndef OX_IO_UPDATES_INPUT_H
#define OX_IO_UPDATES_INPUT_H

#include "io/updates/batch.h"
#include "io/updates/files.h"
#include "io/updates/h5.h"

typedef struct {
    ox_update_rules rules;
    uint64_t batch_size; // also end a batch after this many changes; 0 for no limit
    bool shifts;         // MOSP's vertices by one
    bool keeps_places;   // of the changes
    bool may_grow;       // a later run may go on from its positions, so they need heads and events
    uint64_t defers_after; // so many changes of a batch, the rest are only counted; 0 for never
} ox_update_settings;

// What the lines so far have left.
typedef struct {
    ox_update_position position; // its head and events are current, and the rest once it is settled
    ox_recent_events recent;     // but for those that were deferred, or passed over as text
    uint64_t line_digest;        // of the head so far
    uint64_t title_line;         // a line that only a header after it can excuse; or 0
    bool is_past_header;
    bool has_index;         // the header says that the lines are numbered
    bool has_unread_header; // it was passed over, with the lines that an earlier run applied
    bool has_changes;       // since the last commit
    bool just_cut;          // the last batch was not ended by a commit
    bool is_in_line;        // the text that was passed over did not end with its line
} ox_input_state;

// Start it zeroed. It may be moved.
typedef struct {
    ox_update_file file; // its path is NULL unless the input is open
    ox_update_settings settings;
    ox_stream stream; // of HDF5, only its path and its line are used
    bool is_h5;
    ox_h5_updates h5;
    uint64_t file_digest; // of HDF5, once it has been needed
    bool is_broken;       // its text could not be read, and so it cannot be rewound
    ox_input_state state;
    char title_fault[OX_MESSAGE_BYTES / 4];
    ox_parsed_batch scratch; // for the lines that are passed over
} ox_update_input;

// Closes it first. Close it after a failure too.
ox_status ox_input_open(ox_update_input *input, ox_update_file file, ox_update_settings settings);
void ox_input_close(ox_update_input *input);

// Adds the next line to a batch, which then exists if that line has ended it. It waits for no more
// than that line.
ox_status ox_input_read(ox_update_input *input, ox_parsed_batch *batch, bool *has_line);
// Parses the batch's next pieces of deferred changes, until it has `goal` changes or none is left.
// `input` is one for this alone: it starts zeroed, and keeps an HDF5 file open until it is closed.
ox_status ox_input_parse_deferred(ox_update_input *input, ox_update_settings settings,
                                  ox_parsed_batch *batch, uint64_t goal);
// After the last line: refuses a title that no header has followed.
ox_status ox_input_end(ox_update_input *input);
// Brings state.position up to the last line. `ends_head` if any batch has lines up to there.
ox_status ox_input_settle(ox_update_input *input, bool ends_head);
// The part that has been read, from 0 to 1; negative for a pipe.
double ox_input_progress(const ox_update_input *input);

typedef struct {
    ox_input_state state;
    ox_stream_cursor stream;
    ox_h5_cursor h5;
} ox_input_cursor;

// As ox_stream_keep and ox_stream_rewind. The third ends the keeping.
ox_input_cursor ox_input_keep(ox_update_input *input);
void ox_input_rewind(ox_update_input *input, const ox_input_cursor *cursor);
void ox_input_release(ox_update_input *input);

// What a line is to someone who only looks.
typedef enum { OX_NO_LINE, OX_IDLE_LINE, OX_UPDATE_LINE, OX_BAD_LINE } ox_line_kind;

// Passes over a line. `scratch` then holds its batch so far.
ox_status ox_input_skip(ox_update_input *input, ox_line_kind *kind);
// Gives back the memory of that. The input can still pass over lines.
void ox_input_free_scratch(ox_update_input *input);
// Passes over comments and headers, and the next line that is neither.
ox_status ox_input_skip_update(ox_update_input *input, ox_line_kind *kind);

// Both go on to a position that some input had, and say whether this one is the same up to there:
// in its text, or in its events. If so, state.position is that position as this input has it.
ox_status ox_input_pass_text(ox_update_input *input, const ox_update_position *position,
                             bool *is_same);
ox_status ox_input_pass_events(ox_update_input *input, const ox_update_position *position,
                               bool *is_same);

#endif
