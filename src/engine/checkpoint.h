// A run's checkpoint: whether the run may go on from it, and when and how it is written anew.
#ifndef OX_ENGINE_CHECKPOINT_H
#define OX_ENGINE_CHECKPOINT_H

#include "engine/study.h"

typedef struct {
    const char *path; // NULL for a run without one
    bool resumes;     // if it exists; otherwise one that exists is refused
    uint64_t every;   // batches; or 0
    double interval;  // the least seconds between two; 0 for the usual
    ox_updates_are updates_are;
    const char *results; // that the run will replace; or NULL
} ox_checkpoint_plan;

// Start it zeroed but for the first two.
typedef struct {
    ox_checkpoint_plan plan;
    ox_study *study;
    bool is_resumed;
    size_t rows_found, rows_saved; // of the table of batches: at the start, and on disk now
    double saved_at;               // the time of the last, or of the start
    double write_seconds;          // of the last that this run wrote
    ox_resume_entry
        saved_pipe; // in that: one that this run has not read to its end, if it has a path

    ox_h5_reader reader;        // while resuming
    char source[PATH_MAX + 16]; // what that reads: the file, or its state before an open batch
    bool is_begun;              // `file` is being written, which lasts through an open batch
    ox_h5 file;
    double begun_seconds; // spent on it so far
} ox_checkpoint;

// All but the last are collective.
// Claims it, and finds out whether the run resumes. A run that has only its updates to start from
// passes the `results` that it must not replace. Closing is safe after a failure that was agreed
// on.
ox_status ox_checkpoint_open(ox_checkpoint *checkpoint, const char *results);
void ox_checkpoint_close(ox_checkpoint *checkpoint);

// For a run that resumes: opens the checkpoint, and the graph's file if that can still be read.
ox_status ox_checkpoint_look(ox_checkpoint *checkpoint, const ox_input *input);
// Then refuses another signature or another graph than the checkpoint's, and reads the resume log.
ox_status ox_checkpoint_check(ox_checkpoint *checkpoint, const ox_input *input,
                              uint64_t batch_size);
// For every run: finds where each file goes on. If an open batch has grown, turns to the state
// before it. It returns OX_STOPPED if it is asked to while it waits for a pipe.
ox_status ox_checkpoint_match(ox_checkpoint *checkpoint, const ox_update_files *files);
// Loads the study from a checkpoint that was checked.
ox_status ox_checkpoint_resume(ox_checkpoint *checkpoint, ox_partition_choice partition);

// Makes the job's summary for a checkpoint.
typedef ox_status ox_summariser(void *context);
// Writes it, unless it is current. The last row must be closed.
ox_status ox_checkpoint_save(ox_checkpoint *checkpoint, ox_summariser *summarise, void *context);
// Before an open batch: begins the one that will be finished after it, with the state before it.
ox_status ox_checkpoint_save_committed(ox_checkpoint *checkpoint, ox_summariser *summarise,
                                       void *context);
// Whether one is to be written now. Ranks may differ, by their clocks.
bool ox_checkpoint_is_due(const ox_checkpoint *checkpoint);

#endif
