// HDF5's own collective calls would wait for ever for a rank that has failed, so each function here
// first meets the other ranks. Values are written independently, in large consecutive runs.
#include "io/h5.h"

#include <hdf5.h>

#include "base/memory.h"
#include "base/version.h"

#ifndef H5_HAVE_PARALLEL
#error "Oxbow needs HDF5 built with MPI; on Debian, libhdf5-openmpi-dev"
#endif

static ox_status check(const ox_h5 *file, bool succeeded) {
    return succeeded ? OX_OK : OX_FAIL("cannot write %s: %s", file->draft.path, ox_h5_cause());
}

ox_status ox_h5_create(ox_h5 *file, ox_world *world, const char *path, const char *kind) {
    *file = (ox_h5){.world = world};
    ox_h5_prepare();
    OX_TRY(ox_world_agree(world, ox_draft_name(&file->draft, path)));
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); // any reader, and long attributes
    if (world->ranks > 1)
        H5Pset_fapl_mpio(access, world->all, MPI_INFO_NULL);
    const hid_t created = H5Fcreate(file->draft.partial, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    OX_TRY(ox_world_agree(world, check(file, created >= 0)));
    file->file = created;
    OX_TRY(ox_h5_note_count(file, "/", "format_version", OX_FORMAT_VERSION));
    OX_TRY(ox_h5_note_text(file, "/", "kind", kind));
    OX_TRY(ox_h5_note_text(file, "/", "version", ox_version));
    OX_TRY(ox_h5_note_text(file, "/", "commit", ox_commit));
    return ox_h5_note_count(file, "/", "ranks", (uint64_t)world->ranks);
}

ox_status ox_h5_finish(ox_h5 *file, ox_status status) {
    status = ox_world_agree(file->world, status);
    if (file->file > 0) {
        // Flushing syncs every rank's writes, which closing alone does not promise.
        bool closed = status != OX_OK || H5Fflush(file->file, H5F_SCOPE_GLOBAL) >= 0;
        closed &= H5Fclose(file->file) >= 0;
        if (status == OX_OK)
            status = ox_world_agree(file->world, check(file, closed));
    }
    file->file = 0;
    if (file->world->rank == 0 && file->draft.partial[0] != '\0')
        status = ox_draft_finish(&file->draft, status);
    return ox_world_agree(file->world, status);
}

static ox_status put(ox_h5 *file, const char *path, hid_t type, ox_h5_shape shape,
                     const void *values) {
    OX_TRY(ox_world_meet(file->world));
    const hsize_t size[3] = {shape.size[0], shape.size[1], shape.size[2]};
    const hid_t space = H5Screate_simple(shape.dimensions, size, NULL);
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE), creating = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    H5Pset_fill_time(creating, H5D_FILL_TIME_NEVER);
    const hid_t dataset = H5Dcreate2(file->file, path, type, space, linking, creating, H5P_DEFAULT);
    bool done = dataset >= 0;
    if (done && values != NULL && file->world->rank == 0 && H5Sget_simple_extent_npoints(space) > 0)
        done = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    if (dataset >= 0)
        done &= H5Dclose(dataset) >= 0;
    H5Pclose(creating);
    H5Pclose(linking);
    H5Sclose(space);
    return check(file, done);
}

ox_status ox_h5_put(ox_h5 *file, const char *path, ox_h5_type type, ox_h5_shape shape,
                    const void *values) {
    return put(file, path, ox_h5_memory_type(type), shape, values);
}

// Parallel HDF5 cannot write strings of varying length, so they are padded to the longest.
ox_status ox_h5_put_strings(ox_h5 *file, const char *path, const ox_text *strings) {
    OX_TRY(strings->status);
    const size_t length = file->world->rank == 0 ? strings->length : 0;
    uint64_t sizes[2] = {0, 1}; // count and width
    for (size_t at = 0; at < length; at += strlen(strings->data + at) + 1) {
        sizes[0]++;
        sizes[1] = OX_MAX(sizes[1], strlen(strings->data + at));
    }
    char *padded;
    OX_NEW(padded, sizes[0] * sizes[1]);
    for (size_t at = 0, i = 0; at < length; at += strlen(strings->data + at) + 1)
        memcpy(padded + i++ * sizes[1], strings->data + at, strlen(strings->data + at));
    ox_status status = ox_world_combine(file->world, sizes, 0, 2);
    const hid_t type = ox_h5_string_type(sizes[1]);
    if (status == OX_OK)
        status = put(file, path, type, (ox_h5_shape){1, {sizes[0]}}, padded);
    H5Tclose(type);
    free(padded);
    return status;
}

ox_status ox_h5_write(ox_h5 *file, const char *path, ox_h5_run run, const void *records,
                      size_t word) {
    OX_TRY(ox_world_meet(file->world));
    const hid_t dataset = H5Dopen2(file->file, path, H5P_DEFAULT);
    OX_TRY(check(file, dataset >= 0));
    const hid_t type = H5Dget_type(dataset);
    const bool written = ox_h5_transfer(dataset, type, run, (void *)records, word, true);
    H5Tclose(type);
    const bool closed = H5Dclose(dataset) >= 0;
    return written ? check(file, closed)
                   : OX_FAIL("cannot write %s: %s", file->draft.path, ox_message());
}

// A string's type is made here, since only rank 0 knows its length.
static ox_status note(ox_h5 *file, const char *group, const char *name, ox_h5_type kind,
                      const void *value, size_t bytes) {
    ox_gathered shared;
    OX_TRY(ox_world_gather(file->world, value, file->world->rank == 0 ? bytes : 0, &shared));
    const hid_t type =
        kind == OX_H5_TEXT ? ox_h5_string_type(shared.bytes) : H5Tcopy(ox_h5_memory_type(kind));
    const hid_t space = H5Screate(H5S_SCALAR), object = H5Oopen(file->file, group, H5P_DEFAULT);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const ox_status status =
        check(file, attribute >= 0 && H5Awrite(attribute, type, shared.data) >= 0);
    H5Aclose(attribute);
    H5Oclose(object);
    H5Sclose(space);
    H5Tclose(type);
    free(shared.data);
    return status;
}

ox_status ox_h5_note_text(ox_h5 *file, const char *group, const char *name, const char *text) {
    return note(file, group, name, OX_H5_TEXT, text, strlen(text));
}

ox_status ox_h5_note_count(ox_h5 *file, const char *group, const char *name, uint64_t count) {
    return note(file, group, name, OX_H5_COUNT, &count, sizeof count);
}

ox_status ox_h5_note_real(ox_h5 *file, const char *group, const char *name, double real) {
    return note(file, group, name, OX_H5_REAL, &real, sizeof real);
}
