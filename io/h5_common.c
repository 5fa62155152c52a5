#include "io/h5_common.h"

#include <hdf5.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/tuning.h"

enum { PACKED_VALUES = 1 << 20 }; // moved at a time: memory against the number of calls

static char cause[256];

// The innermost entry knows most. A system error is quoted in the middle of it.
static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *unused) {
    static const char marker[] = "error message = '";
    if (depth != 0 || error->desc == NULL)
        return 0;
    const char *system = strstr(error->desc, marker);
    const char *text = system != NULL ? system + strlen(marker) : error->desc;
    snprintf(cause, sizeof cause, "%.*s", (int)strcspn(text, system != NULL ? "'" : "\n"), text);
    return 0;
}

// Any later call clears the stack, so the cause is kept as soon as there is one.
static herr_t on_error(hid_t stack, void *unused) {
    return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_cause, NULL);
}

void ox_h5_prepare(void) {
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    H5dont_atexit(); // it would try again to close a file whose writing failed, and crash
    H5Eset_auto2(H5E_DEFAULT, on_error, NULL);
}

const char *ox_h5_cause(void) {
    return cause[0] != '\0' ? cause : "HDF5 gave no cause";
}

ox_h5_id ox_h5_memory_type(ox_h5_type type) {
    return type == OX_H5_NAME    ? H5T_NATIVE_INT64
           : type == OX_H5_COUNT ? H5T_NATIVE_UINT64
                                 : H5T_NATIVE_DOUBLE;
}

ox_h5_id ox_h5_string_type(size_t width) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, OX_MAX(width, 1));
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

ox_h5_shape ox_h5_shape_of(ox_h5_id dataset) {
    const hid_t space = H5Dget_space(dataset);
    hsize_t size[H5S_MAX_RANK] = {0};
    const int dimensions = H5Sget_simple_extent_dims(space, size, NULL);
    H5Sclose(space);
    return (ox_h5_shape){dimensions, {size[0], size[1], size[2]}};
}

static bool transfer_packed(hid_t dataset, hid_t type, ox_h5_run run, uint64_t *values,
                            bool writing) {
    const ox_h5_shape shape = ox_h5_shape_of(dataset);
    const int last = shape.dimensions - 1;
    if (last < 0 || last > 2)
        return false;
    hsize_t start[3] = {0}, count[3] = {1, 1, 1};
    start[last] = run.first;
    count[last] = run.count;
    for (int i = last - 1; i >= 0; i--) {
        start[i] = run.row % OX_MAX(shape.size[i], 1);
        run.row /= OX_MAX(shape.size[i], 1);
    }
    const hid_t in_file = H5Dget_space(dataset),
                in_memory = H5Screate_simple(1, &count[last], NULL);
    const bool done =
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
        (writing ? H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values)
                 : H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values)) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return done;
}

bool ox_h5_transfer(ox_h5_id dataset, ox_h5_id type, ox_h5_run run, void *records, size_t word,
                    bool writing) {
    const uint64_t most =
        OX_MAX(OX_MIN(ox_tuning.message_bytes / sizeof(uint64_t), PACKED_VALUES), 1);
    uint64_t *packed = ox_allocate(OX_MIN(run.count, most), sizeof *packed);
    bool done = packed != NULL;
    for (uint64_t begin = 0; done && begin < run.count; begin += most) {
        const ox_h5_run part = {run.row, run.first + begin, OX_MIN(most, run.count - begin), 1};
        const size_t stride = run.record_words * sizeof *packed;
        char *spread = (char *)records + begin * stride + word * sizeof *packed;
        for (uint64_t i = 0; i < part.count && writing; i++)
            memcpy(&packed[i], spread + i * stride, sizeof *packed);
        done = transfer_packed(dataset, type, part, packed, writing);
        if (!done)
            ox_set_message("%s", ox_h5_cause());
        for (uint64_t i = 0; i < part.count && !writing; i++)
            memcpy(spread + i * stride, &packed[i], sizeof *packed);
    }
    free(packed);
    return done;
}

const char *ox_h5_library_version(void) {
    static char version[48];
    unsigned major, minor, release;
    H5get_libversion(&major, &minor, &release);
    snprintf(version, sizeof version, "%u.%u.%u", major, minor, release);
    return version;
}
