// How far each input of updates has been applied, so that a later run can go on from there.
// matching.h finds out which of a run's inputs the entries are.
#ifndef OX_IO_UPDATES_RESUME_LOG_H
#define OX_IO_UPDATES_RESUME_LOG_H

#include "io/hdf5/reader.h"
#include "io/hdf5/writer.h"
#include "io/streams/task.h"
#include "io/updates/input.h"

// A file or a pipe that some run was given.
typedef struct {
    const char *path;  // as the user gave it; NULL while the entry is unused
    const char *place; // its real path, or "" for a pipe
    ox_update_position position;
    uint64_t reached; // the count of stretches up to the last that it has
    uint64_t awaited; // the digest of its next change, if that was read and must come again; or 0
} ox_resume_entry;

// What the user says of an input that begins with what was applied from another.
#define OX_UPDATES_ARE_CHOICES "auto|new|continued"
typedef enum { OX_UPDATES_ARE_AUTO, OX_UPDATES_ARE_NEW, OX_UPDATES_ARE_CONTINUED } ox_updates_are;

// One of the run's inputs.
typedef struct {
    ox_update_file source;
    char *place;
    size_t entry;
    ox_update_position start;          // where it goes on
    bool is_examined;                  // so the next is known
    bool has_more;                     // updates after its start
    uint64_t first_event;              // if nothing of it was applied; or 0
    bool has_moved;                    // it is not where its entry's input was
    uint64_t reached;                  // as in an entry, at its start
    const ox_resume_entry *overlapped; // whose last lines it has too, and has passed; or NULL
    bool has_regrown;                  // the last of those was half written there
    bool has_awaited;                  // it goes on where an earlier run broke off
    bool follows_cut;                  // and a commit at its start belongs to the batch before
    ox_update_input input;     // at its start, if it has been read up to there and has text left
    ox_input_cursor committed; // of that, before its open batch
} ox_resume_file;

// Start it zeroed.
typedef struct {
    ox_updates_are updates_are;
    bool is_resumed;             // it was read from a checkpoint
    bool has_changed;            // it differs from the checkpoint's
    ox_update_settings settings; // by which the checkpoint's runs have read their updates
    // Once it is matched, only the thread that reads the updates may change `is_taken` and `files`,
    // and only another `entries`, `stretches` and `committed`.
    ox_resume_entry *earlier; // from a checkpoint
    bool *is_taken;           // of those: by one of the files
    size_t earlier_count;
    ox_stretch *earlier_stretches; // of their batches, in the order of applying
    size_t earlier_stretch_count;
    ox_stretch *stretches; // those, and then this run's
    size_t stretch_count, stretch_capacity;
    ox_resume_file *files;
    size_t file_count;
    ox_resume_entry *entries;     // the earlier ones, then one for each file
    ox_update_position committed; // in the entry whose batch is open: before that batch
    ox_text paths, places;        // that `earlier` points into
    ox_task task;                 // finds out whether that batch goes on
    bool takes_back;              // its answer
} ox_resume_log;

// From a checkpoint whose runs had this `batch-size`, or 0.
ox_status ox_resume_log_read(ox_resume_log *resume_log, const ox_h5_reader *reader,
                             uint64_t batch_size);
// Instead, for a study that goes on without its inputs: an open batch is final.
ox_status ox_resume_log_read_as_final(ox_resume_log *resume_log, const ox_h5_reader *reader);
// The first rank's counts. Collective.
ox_status ox_resume_log_write(const ox_resume_log *resume_log, ox_h5 *file);
void ox_resume_log_free(ox_resume_log *resume_log);

// Enters what reading one batch has consumed, or reading on to the end if `is_batch` is false.
// Sets `has_changed` if that changed anything.
ox_status ox_resume_log_advance(ox_resume_log *resume_log, const ox_advance *advances, size_t count,
                                bool is_batch);
// Enters where a batch begins that has been read, wholly or in part, and is not yet applied. Until
// some batch is, later runs ask for it. That is not needed for a file, unless the batch `is_bad`.
void ox_resume_log_await(ox_resume_log *resume_log, const ox_origin *origin, bool is_bad);
// Forgets the checkpoint's open batch, which `file` is to bring again from its start. If that was
// another input's, it stays open, and so the checkpoint stays, until a batch is applied.
void ox_resume_log_take_back(ox_resume_log *resume_log, ox_resume_file *file);

// The earlier entry whose batch is open, or NULL.
const ox_resume_entry *ox_resume_log_open_entry(const ox_resume_log *resume_log);
bool ox_resume_log_has_open_batch(const ox_resume_log *resume_log);
// The entry of a pipe that this run has not read to its end, or NULL.
const ox_resume_entry *ox_resume_log_open_pipe(const ox_resume_log *resume_log);

// Appends a line with the digest of each input that was read to its end.
void ox_resume_log_describe(const ox_resume_log *resume_log, ox_text *lines);

#endif
