// Updates in HDF5: the group "updates" of docs/hdf5.md.
#ifndef OX_IO_UPDATES_H5_H
#define OX_IO_UPDATES_H5_H

#include "io/records/naming.h"

// Whole batches in host memory. Start it zeroed but for changes.words.
typedef struct {
    ox_changes changes;
    ox_naming naming;
    uint64_t *ends; // the count of changes up to each batch's end
    size_t count, capacity;
    ox_text labels; // of the batches, each ended by a zero byte
} ox_batch_list;

// The first rank's list counts, and the others' must be empty. Collective.
ox_status ox_h5_updates_write(const ox_batch_list *list, ox_h5 *file);
void ox_batch_list_free(ox_batch_list *list);

// The next change, the next batch to end, and the offset of that one's label.
typedef struct {
    uint64_t change;
    size_t batch, label;
} ox_h5_cursor;

// A file that is being read. Start it zeroed.
typedef struct {
    ox_h5_reader reader;
    ox_batch_list list; // its changes are one block of the file's
    uint64_t block_start, total;
    uint64_t stamp; // by which another rank tells this very file from any copy; never 0
    uint32_t weights;
    ox_h5_cursor cursor; // the caller may set it to any that it has been
    uint64_t record[OX_CHANGE_HEAD + OX_MAX_OBJECTIVES]; // the latest change
} ox_h5_updates;

// Whether a path that was given for updates is to be read by these, and not as text.
bool ox_are_h5_updates(const char *path);
// Close it after a failure too.
ox_status ox_h5_updates_open(ox_h5_updates *self, const char *path);
void ox_h5_updates_close(ox_h5_updates *self);

bool ox_h5_updates_have_ended(const ox_h5_updates *self);
// How many changes come before the next batch's end, or the file's.
uint64_t ox_h5_updates_left_in_batch(const ox_h5_updates *self);
// Until the end: moves past a batch's end and sets its label, or else past a change and sets NULL.
// A refusal gives the cause alone.
ox_status ox_h5_updates_next(ox_h5_updates *self, const char **label);

#endif
