#include "io/hdf5/plain.h"

#include <hdf5.h>
#include <unistd.h>

// Of the dataset's own file, which a link may have led to. Negative if there is none.
static int descriptor_of(hid_t dataset) {
    const hid_t file = H5Iget_file_id(dataset), access = H5Fget_access_plist(file);
    void *handle = NULL;
    const bool found =
        H5Pget_driver(access) == H5FD_SEC2 && H5Fget_vfd_handle(file, access, &handle) >= 0;
    H5Pclose(access);
    H5Fclose(file);
    return found ? *(const int *)handle : -1;
}

bool ox_h5_find_plain(ox_h5_id dataset, ox_h5_id type, ox_h5_plain *plain) {
    const hid_t stored = H5Dget_type(dataset);
    const bool is_alike = H5Tequal(stored, type) > 0;
    H5Tclose(stored);
    *plain = (ox_h5_plain){descriptor_of(dataset), H5Dget_offset(dataset)};
    return is_alike && plain->descriptor >= 0 && plain->offset != HADDR_UNDEF &&
           H5Dget_storage_size(dataset) == ox_h5_size(ox_h5_shape_of(dataset)) * sizeof(uint64_t);
}

bool ox_h5_read_plain(const ox_h5_plain *plain, ox_h5_piece piece) {
    const size_t bytes = piece.count * sizeof *piece.values;
    const uint64_t offset = plain->offset + piece.first * sizeof *piece.values;
    return pread(plain->descriptor, piece.values, bytes, (off_t)offset) == (ssize_t)bytes;
}
