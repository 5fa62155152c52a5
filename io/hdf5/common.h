// What reading and writing Oxbow's HDF5 files share. docs/hdf5.md describes the schema.
#ifndef OX_IO_HDF5_COMMON_H
#define OX_IO_HDF5_COMMON_H

#include "base/text.h"
#include "base/tuning.h"

// A file has the oldest version that can hold it, so that older readers refuse only what they must.
enum {
    OX_FORMAT_WITH_LABELS = 2,
    OX_FORMAT_WITH_ZONES = 3,
    OX_FORMAT_WITH_CANDIDATES = 3,
    OX_FORMAT_WITH_OPEN_BATCH = 3,
    OX_FORMAT_WITH_LATE_ANALYTICS = 3,
    OX_FORMAT_VERSION = 3
};

// Every number is 8 bytes: int64_t, uint64_t or double.
typedef enum { OX_H5_NAME, OX_H5_COUNT, OX_H5_REAL, OX_H5_TEXT } ox_h5_type;

typedef struct {
    int dimensions;
    uint64_t size[3];
} ox_h5_shape;

// Consecutive values along a dataset's last dimension. In memory they are one word of each of
// `count` records.
typedef struct {
    uint64_t row; // the other dimensions, as one number
    uint64_t first, count;
    uint64_t record_words;
} ox_h5_run;

typedef int64_t ox_h5_id; // HDF5's hid_t

// Silences HDF5, and turns off its file locks, which some cluster file systems lack.
void ox_h5_prepare(void);
// Only one thread may be in HDF5. A file that is being written holds this lock, and a second thread
// must take it.
void ox_h5_lock(void);
void ox_h5_unlock(void);
// The cause of the HDF5 call that just failed.
const char *ox_h5_cause(void);
ox_h5_id ox_h5_memory_type(ox_h5_type type);
// A new type for UTF-8 strings of a fixed width.
ox_h5_id ox_h5_string_type(size_t width);
ox_h5_shape ox_h5_shape_of(ox_h5_id dataset);

uint64_t ox_h5_size(ox_h5_shape shape);
// The place of a run's first value among all of its dataset's, or false if it leaves its row.
bool ox_h5_locate(ox_h5_shape shape, ox_h5_run run, uint64_t *first);

// Consecutive values of a dataset, counted through all its rows, and the memory that holds them.
typedef struct {
    uint64_t first, count;
    uint64_t *values;
} ox_h5_piece;

// How many values to move at a time: a whole number of blocks.
uint64_t ox_h5_piece_size(const ox_tuning *tuning);
// Moves a piece between memory and its dataset. False on failure.
bool ox_h5_transfer(ox_h5_id dataset, ox_h5_id type, ox_h5_piece piece, bool writing);

// Moves the strings of a run, padded to `width`.
bool ox_h5_transfer_strings(ox_h5_id dataset, ox_h5_run run, size_t width, char *padded,
                            bool writing);
// The width of a dataset's strings.
size_t ox_h5_width_of(ox_h5_id dataset);

// A dataset's checksums are in this group, under its own path: one for each block of values.
#define OX_H5_CHECKSUMS "checksum"
enum { OX_H5_BLOCK = 8192, OX_H5_PATH_BYTES = 96 };
enum { OX_H5_SHARED_BLOCKS = 4 }; // the fewest that are worth waking the threads for

// Adds a piece's share to the checksums of its blocks, of which the first is at `sums`. The shares
// of a block add up, so ranks can divide it anywhere.
void ox_h5_add_checksums(ox_h5_piece piece, uint64_t *sums);

const char *ox_h5_library_version(void);

// A group's path from the root, which may be that of a nested file.
static inline const char *ox_h5_relative(const char *group) {
    return strcmp(group, "/") == 0 ? "." : group;
}

#endif
