// Datasets whose values lie in their file just as in memory. HDF5 admits one thread at a time, but
// these can be read by many without it.
#ifndef OX_IO_HDF5_PLAIN_H
#define OX_IO_HDF5_PLAIN_H

#include "io/hdf5/common.h"

// Valid while the dataset is open.
typedef struct {
    int descriptor;
    uint64_t offset; // of the first value, in bytes
} ox_h5_plain;

// False if the dataset is chunked, say, or would have to be converted to `type`.
bool ox_h5_find_plain(ox_h5_id dataset, ox_h5_id type, ox_h5_plain *plain);

// False on failure.
bool ox_h5_read_plain(const ox_h5_plain *plain, ox_h5_piece piece);

#endif
