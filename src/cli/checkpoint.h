// A run's checkpoint: what it records of the run, and whether another run may go on from it.
#ifndef OX_CLI_CHECKPOINT_H
#define OX_CLI_CHECKPOINT_H

#include "cli/job.h"
#include "engine/engine.h"
#include "io/updates/resume_log.h"

// The group in which a checkpoint whose last batch is open has the one before that batch.
#define OX_BEFORE_OPEN_BATCH "committed"

// Start it zeroed. A run without --checkpoint has one too, for its origin and its resume log.
typedef struct {
    const char *path; // NULL without --checkpoint
    uint64_t every;   // batches; or 0
    double interval,
        saved_at; // the least seconds between two, and the time of the last or the start
    bool is_resumed;
    size_t rows_found, rows_saved; // of the table of batches: at the start, and on disk now
    double write_seconds;          // of the last that this run wrote

    ox_text terms;              // the options that must match, as "name=value"
    ox_text origin;             // the summary's lines on the graph of batch 0
    ox_text graph_input;        // the digest and path of that graph's file
    ox_h5_reader reader;        // while resuming
    char source[PATH_MAX + 16]; // what that reads: the file, or its state before an open batch
    ox_h5 file;                 // while writing, which lasts through an open batch
    // These are the first rank's.
    ox_resume_log resume_log;
    bool has_read_on; // the resume log has moved without a batch
} ox_checkpoint;

// Reads the options, and finds out whether the run resumes. Refuses a checkpoint that must not or
// cannot be written. Closing is safe after a failure that was agreed on. Collective.
ox_status ox_checkpoint_open(ox_checkpoint *checkpoint, ox_job *job);
void ox_checkpoint_close(ox_checkpoint *checkpoint);

// For a run that resumes: opens the checkpoint, which tells job->naming's kind, and the graph's
// file if that can still be read.
ox_status ox_checkpoint_look(ox_checkpoint *checkpoint, ox_job *job, const ox_input *input);
// Notes the run's terms. If it resumes, refuses other terms or another graph than the checkpoint's,
// and reads the resume log.
ox_status ox_checkpoint_check(ox_checkpoint *checkpoint, const ox_job *job,
                              const ox_request *request, uint64_t batch_size);
// Then finds where each file goes on. If an open batch has grown, turns to the state before it.
// Collective.
ox_status ox_checkpoint_match(ox_checkpoint *checkpoint, const ox_job *job,
                              const ox_update_files *files);
// Loads the job's graph from a checkpoint that was checked, and resumes the engine. Collective.
ox_status ox_checkpoint_resume(ox_checkpoint *checkpoint, ox_job *job, const ox_request *request,
                               ox_engine *engine);
// Instead, after the job has loaded the graph of batch 0.
ox_status ox_checkpoint_note_origin(ox_checkpoint *checkpoint, ox_job *job);

// Whether one is to be written now, with this many rows. Ranks may differ, by their clocks.
bool ox_checkpoint_is_due(const ox_checkpoint *checkpoint, size_t rows);
// Collective.
ox_status ox_checkpoint_write(const ox_checkpoint *checkpoint, const ox_engine *engine,
                              ox_h5 *file);

#endif
