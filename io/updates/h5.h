// Updates in HDF5: the group "updates" of docs/hdf5.md.
#ifndef OX_IO_UPDATES_H5_H
#define OX_IO_UPDATES_H5_H

#include "io/records/naming.h"
#include "io/streams/source.h"

// Gives the file's batches as the text that they stand for, so that one reader and one resume log
// serve both. Close the source after a failure too.
ox_source_opener ox_h5_updates_open;
// Whether an open source is such a file, and was saved with text for names.
bool ox_h5_updates_have_labels(const ox_source *source);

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

#endif
