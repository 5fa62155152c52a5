// How far each source of updates has been applied, so that a later run can go on from there.
//
// An entry stands for a file or a pipe. A resumed run knows a file by its place, or if that has
// changed by its text, and a pipe by its first batch.
#ifndef OX_IO_UPDATES_RESUME_LOG_H
#define OX_IO_UPDATES_RESUME_LOG_H

#include "io/hdf5/reader.h"
#include "io/hdf5/writer.h"
#include "io/updates/files.h"

// Every member is one 64-bit word.
typedef struct {
    uint64_t bytes, lines, digest;    // of the text that is consumed
    uint64_t head_lines, head_digest; // of the lines up to the end of its first batch
    uint64_t is_whole;                // nothing followed
    uint64_t is_cut;                  // the latest batch ended here, and not with a commit
    uint64_t is_open;                 // and more text would have been part of it
    // An event is a change, a label, or the commit of an empty batch. Their hashes do not depend on
    // how they are written. There are none if an older checkpoint has passed over some.
    uint64_t events, first_event, event_digest;
} ox_bookmark;

// The bookmark of the file `path`, by its number among a run's, and of the entry `entry`.
typedef struct {
    size_t path, entry;
    ox_bookmark mark;
} ox_advance;

typedef struct {
    const char *path;  // as the user gave it; NULL while the entry is unused
    const char *place; // its real path, or "" for a pipe
    ox_bookmark mark;
} ox_resume_entry;

// What the user says of an input that begins with the text of one that was applied elsewhere.
#define OX_KINSHIP_CHOICES "auto|new|continued"
typedef enum { OX_KINSHIP_AUTO, OX_ALL_NEW, OX_ALL_CONTINUED } ox_kinship;

// Of some lines, from the start of an input or from its bookmark.
typedef struct {
    uint64_t lines, digest;
    bool has_ended;
} ox_head_digest;

// One of the run's files.
typedef struct {
    const char *path;
    char *place;
    size_t entry;
    ox_bookmark start; // where it goes on
    bool is_known_by_text;
} ox_resume_file;

// Start it zeroed.
typedef struct {
    ox_kinship kinship;
    bool has_taken_copy; // so it differs from the checkpoint's before anything is read
    // Once it is matched, only the thread that reads the updates may change `is_taken` and
    // `is_known_by_text`, and only another `entries`.
    ox_resume_entry *earlier; // from a checkpoint
    bool *is_taken;           // of those: by one of the files
    size_t earlier_count;
    ox_resume_file *files;
    size_t file_count;
    ox_resume_entry *entries; // the earlier ones, then one for each file
    ox_text paths, places;    // that `earlier` points into
} ox_resume_log;

ox_status ox_resume_log_read(ox_resume_log *resume_log, const ox_h5_reader *reader);
// The first rank's counts. Collective.
ox_status ox_resume_log_write(const ox_resume_log *resume_log, ox_h5 *file);
void ox_resume_log_free(ox_resume_log *resume_log);

// Gives each file its entry, and refuses one whose consumed text has changed. Appends warnings to
// `remarks`, each ended by a zero byte.
ox_status ox_resume_log_match(ox_resume_log *resume_log, const ox_update_files *list,
                              ox_text *remarks);

// In place of that, for a study that goes on without files: an open batch becomes final.
ox_status ox_resume_log_settle(ox_resume_log *resume_log);

// Whether a file, which must be no pipe, has text after its start.
ox_status ox_resume_log_has_more(const ox_resume_file *file, bool *has_more);
// Once it is matched: whether the latest batch is open, and its file goes on, with no new one
// before.
ox_status ox_resume_log_reopens(const ox_resume_log *resume_log, bool *reopens);
bool ox_resume_log_has_open_batch(const ox_resume_log *resume_log);

// Opens a stream with a digest. Close it after a failure too.
ox_status ox_resume_log_open(ox_stream *stream, const char *path);
// Moves such a stream on to a bookmark, and refuses it if its text is another.
ox_status ox_resume_log_pass(const ox_bookmark *mark, ox_stream *stream);
// Compares the latest lines of an input with the heads of the earlier entries. If it `repeats` one,
// `at` becomes that entry's, and the caller passes on to its bookmark.
ox_status ox_resume_log_follow(ox_resume_log *resume_log, ox_head_digest head, ox_advance *at,
                               bool *repeats);
// Warns that a file's first lines count as applied.
void ox_resume_log_remark(const ox_resume_entry *entry, const char *path, ox_text *remarks);

// Enters what reading one batch has consumed, or reading on to the end if `is_batch` is false.
// Returns whether that changed anything.
bool ox_resume_log_advance(ox_resume_log *resume_log, const ox_advance *advances, size_t count,
                           bool is_batch);

// The entry of a pipe that this run has not read to its end, or NULL.
const ox_resume_entry *ox_resume_log_open_pipe(const ox_resume_log *resume_log);

// Appends a line with the digest of each file that was read to its end.
void ox_resume_log_describe(const ox_resume_log *resume_log, ox_text *lines);

#endif
