// Finding out whether an input goes on with batches that earlier runs took from other inputs.
#ifndef OX_IO_UPDATES_OVERLAP_H
#define OX_IO_UPDATES_OVERLAP_H

#include "io/updates/resume_log.h"

typedef struct {
    bool exists;
    size_t first, end; // of the resume log's earlier stretches
    bool is_anchored;  // it begins with just what was applied after the input's own part
    bool is_exact;     // otherwise it is not known where it ends, or that all of it is the same
    bool runs_out;     // the input ends inside the stretch after those
    bool has_open;     // it has the open batch from its start
    bool has_regrown;  // but for the last event of that, which was half written
    // For ox_input_pass_events: its end, and with `has_open` the start of that batch.
    ox_update_position position, committed;
} ox_overlap;

// Looks at what follows in the file's open input, and leaves that where it was, with its text kept.
// It reads one batch, and then for as long as they repeat. A repeat that may well be meant, by the
// rules of docs/checkpoints.md, is no overlap.
ox_status ox_find_overlap(const ox_resume_log *resume_log, ox_resume_file *file,
                          ox_overlap *overlap);

#endif
