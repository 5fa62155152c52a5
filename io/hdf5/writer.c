// HDF5's own collective calls would wait for ever for a rank that has failed, so each function here
// first meets the other ranks. Values are written independently, in large consecutive runs.
#include "io/hdf5/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/version.h"
#include "io/streams/digest.h"

#ifndef H5_HAVE_PARALLEL
#error "Oxbow needs HDF5 built with MPI; on Debian, libhdf5-openmpi-dev"
#endif

static bool is_out_of_space(void) {
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
}

// Through MPI, HDF5 does not hear of the system's cause, and a write that is cut short has none.
static ox_status check(ox_h5 *file, bool succeeded) {
    struct statvfs disk;
    if (succeeded)
        return OX_OK;
    file->is_broken = true;
    if (fstatvfs(file->temporary.descriptor, &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail == 0)
        errno = ENOSPC;
    return OX_FAIL("cannot write %s: %s", file->temporary.path,
                   is_out_of_space() ? strerror(errno) : ox_h5_cause());
}

// For a call in which the ranks wait for each other.
#define TOGETHER(file, call)              \
    do {                                  \
        ox_comm_begin_wait((file)->comm); \
        (call);                           \
        ox_comm_end_wait((file)->comm);   \
    } while (0)

// HDF5 cannot close a file in step on all ranks once writing has failed on some. So the first rank
// claims the disk space before anything is written, where the file system allows that.
static ox_status claim_space(const ox_h5 *file, uint64_t bytes) {
    enum { FOR_METADATA = 1 << 17 };
    if (file->comm->rank != 0 ||
        fallocate(file->temporary.descriptor, FALLOC_FL_KEEP_SIZE, 0,
                  (off_t)(bytes + FOR_METADATA)) == 0 ||
        !is_out_of_space())
        return OX_OK;
    return OX_FAIL("cannot write %s: %s; it needs more than %s", file->temporary.path,
                   strerror(errno), ox_show_bytes((double)(bytes + FOR_METADATA)).text);
}

// HDF5 opens the temporary file again. Its descriptors here are for what HDF5 cannot do.
// Collective.
static ox_status open_temporary(ox_h5 *file, const char *path) {
    if (file->comm->rank == 0)
        OX_TRY(ox_temporary_open(&file->temporary, path, true));
    OX_TRY(ox_comm_alltoall(file->comm));
    return file->comm->rank == 0 ? OX_OK : ox_temporary_open(&file->temporary, path, false);
}

ox_status ox_h5_create(ox_h5 *file, ox_comm *comm, const char *path, const char *kind) {
    *file = (ox_h5){.comm = comm,
                    .version = 1,
                    .has_checksums = strcmp(kind, "graph") != 0 && strcmp(kind, "updates") != 0};
    ox_h5_lock();
    ox_h5_prepare();
    OX_TRY(ox_comm_agree(comm, open_temporary(file, path)));
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); // any reader, and long attributes
    if (comm->ranks > 1)
        H5Pset_fapl_mpio(access, comm->all, MPI_INFO_NULL);
    hid_t created;
    TOGETHER(file,
             created = H5Fcreate(file->temporary.partial, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    OX_TRY(ox_comm_agree(comm, check(file, created >= 0)));
    file->file = file->root = created;
    OX_TRY(claim_space(file, 0));
    OX_TRY(ox_h5_note_text(file, "/", "kind", kind));
    OX_TRY(ox_h5_note_text(file, "/", "version", ox_version));
    OX_TRY(ox_h5_note_text(file, "/", "commit", ox_commit));
    return ox_h5_note_count(file, "/", "ranks", (uint64_t)comm->ranks);
}

static ox_status write_checksums(ox_h5 *file) {
    file->has_checksums = false;
    OX_TRY(ox_comm_allreduce_sum(file->comm, file->sums, file->sum_count));
    for (const ox_h5_entry *entry = file->entries; entry < file->entries + file->entry_count;
         entry++) {
        char path[2 * OX_H5_PATH_BYTES];
        snprintf(path, sizeof path, OX_H5_CHECKSUMS "/%s", entry->path);
        OX_TRY(ox_h5_put(file, path, OX_H5_COUNT, (ox_h5_shape){1, {entry->count}},
                         file->sums + entry->first));
    }
    return OX_OK;
}

ox_status ox_h5_begin_nested(ox_h5 *file, const char *group) {
    OX_TRY(ox_comm_alltoall(file->comm));
    hid_t created;
    TOGETHER(file, created = H5Gcreate2(file->file, group, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    OX_TRY(check(file, created >= 0));
    file->root = created;
    return OX_OK;
}

static void leave_nested(ox_h5 *file) {
    if (file->root != file->file)
        H5Gclose(file->root);
    file->root = file->file;
}

ox_status ox_h5_end_nested(ox_h5 *file) {
    if (file->has_checksums) {
        OX_TRY(write_checksums(file));
        file->has_checksums = true;
    }
    file->entry_count = file->sum_count = 0;
    leave_nested(file);
    file->is_paused = true;
    ox_h5_unlock();
    return OX_OK;
}

void ox_h5_continue(ox_h5 *file) {
    if (file->is_paused)
        ox_h5_lock();
    file->is_paused = false;
}

// Flushing syncs every rank's writes, which closing alone does not promise. A file that is broken
// on any of several ranks stays open, and so MPI_Finalize, in which HDF5 would close it, is left
// out.
static ox_status close_file(ox_h5 *file, ox_status status) {
    ox_comm *comm = file->comm;
    bool succeeded;
    leave_nested(file);
    if (status == OX_OK) {
        TOGETHER(file, succeeded = H5Fflush(file->file, H5F_SCOPE_GLOBAL) >= 0);
        status = check(file, succeeded);
        if (!succeeded) // the others may never leave that call, and then the job is ended
            ox_temporary_remove(&file->temporary);
        status = ox_comm_agree(comm, status);
    }
    if (status != OX_OK && comm->ranks > 1 && ox_comm_any(comm, file->is_broken)) {
        comm->skips_finalize = true;
        return status;
    }
    TOGETHER(file, succeeded = H5Fclose(file->file) >= 0);
    comm->skips_finalize |= !succeeded;
    return status != OX_OK ? status : ox_comm_agree(comm, check(file, succeeded));
}

ox_status ox_h5_finish(ox_h5 *file, ox_status status) {
    ox_h5_continue(file);
    status = ox_comm_agree(file->comm, status);
    if (status == OX_OK)
        status =
            ox_comm_agree(file->comm, ox_h5_note_count(file, "/", "format_version", file->version));
    if (status == OX_OK && file->has_checksums)
        status = ox_comm_agree(file->comm, write_checksums(file));
    if (file->file > 0)
        status = close_file(file, status);
    ox_h5_unlock();
    const int descriptor = file->temporary.descriptor;
    if (file->comm->rank == 0 && status == OX_OK &&
        ftruncate(descriptor, lseek(descriptor, 0, SEEK_END)) != 0) // the unused claim
        status = OX_FAIL("cannot write %s: %s", file->temporary.path, strerror(errno));
    free(file->entries);
    free(file->sums);
    status = ox_temporary_finish(&file->temporary, file->comm->rank == 0, status);
    *file = (ox_h5){.comm = file->comm};
    return ox_comm_agree(file->comm, status);
}

// Gives a dataset `count` checksums, of which this rank's shares are 0 so far.
static ox_status enter(ox_h5 *file, const char *path, size_t count) {
    if (!file->has_checksums)
        return OX_OK;
    OX_RESERVE(file->entries, file->entry_capacity, file->entry_count + 1);
    OX_RESERVE(file->sums, file->sum_capacity, file->sum_count + count + 1);
    ox_h5_entry *entry = &file->entries[file->entry_count++];
    *entry = (ox_h5_entry){.first = file->sum_count, .count = count};
    snprintf(entry->path, sizeof entry->path, "%s", path);
    memset(file->sums + entry->first, 0, count * sizeof *file->sums);
    file->sum_count += count;
    return OX_OK;
}

// NULL if the dataset has no checksums.
static uint64_t *sums_of(const ox_h5 *file, const char *path) {
    for (size_t i = 0; i < file->entry_count; i++)
        if (strcmp(file->entries[i].path, path) == 0)
            return file->sums + file->entries[i].first;
    return NULL;
}

static ox_status put(ox_h5 *file, const char *path, hid_t type, ox_h5_shape shape,
                     const void *values) {
    OX_TRY(ox_comm_alltoall(file->comm));
    const hsize_t size[3] = {shape.size[0], shape.size[1], shape.size[2]};
    const hid_t space = H5Screate_simple(shape.dimensions, size, NULL);
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE), creating = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    H5Pset_fill_time(creating, H5D_FILL_TIME_NEVER);
    H5Pset_alloc_time(creating, H5D_ALLOC_TIME_EARLY);
    hid_t dataset;
    TOGETHER(file,
             dataset = H5Dcreate2(file->root, path, type, space, linking, creating, H5P_DEFAULT));
    ox_status status = check(file, dataset >= 0);
    if (status == OX_OK && ox_h5_size(shape) > 0) {
        status = claim_space(file, H5Dget_offset(dataset) + H5Dget_storage_size(dataset));
        if (status == OX_OK && values != NULL && file->comm->rank == 0)
            status =
                check(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    }
    const bool closed = dataset < 0 || H5Dclose(dataset) >= 0;
    H5Pclose(creating);
    H5Pclose(linking);
    H5Sclose(space);
    return status != OX_OK ? status : check(file, closed);
}

ox_status ox_h5_put(ox_h5 *file, const char *path, ox_h5_type type, ox_h5_shape shape,
                    const void *values) {
    const uint64_t size = ox_h5_size(shape);
    OX_TRY(enter(file, path, (size + OX_H5_BLOCK - 1) / OX_H5_BLOCK));
    uint64_t *sums = sums_of(file, path);
    if (sums != NULL && values != NULL && file->comm->rank == 0)
        ox_h5_add_checksums((ox_h5_piece){0, size, (uint64_t *)values}, sums);
    return put(file, path, ox_h5_memory_type(type), shape, values);
}

// Parallel HDF5 cannot write strings of varying length, so they are padded to the longest.
ox_status ox_h5_put_strings(ox_h5 *file, const char *path, const ox_text *strings) {
    OX_TRY(strings->status);
    OX_TRY(enter(file, path, 1));
    const size_t length = file->comm->rank == 0 ? strings->length : 0;
    uint64_t sizes[2] = {0, 1}; // count and width
    for (size_t at = 0; at < length; at += strlen(strings->data + at) + 1) {
        sizes[0]++;
        sizes[1] = OX_MAX(sizes[1], strlen(strings->data + at));
    }
    char *padded;
    OX_NEW(padded, sizes[0] * sizes[1]);
    for (size_t at = 0, i = 0; at < length; at += strlen(strings->data + at) + 1)
        memcpy(padded + i++ * sizes[1], strings->data + at, strlen(strings->data + at));
    uint64_t *sum = sums_of(file, path);
    if (sum != NULL && file->comm->rank == 0)
        *sum = ox_digest_of(padded, sizes[0] * sizes[1]);
    ox_status status = ox_comm_allreduce(file->comm, sizes, 0, 2);
    const hid_t type = ox_h5_string_type(sizes[1]);
    if (status == OX_OK)
        status = put(file, path, type, (ox_h5_shape){1, {sizes[0]}}, padded);
    H5Tclose(type);
    free(padded);
    return status;
}

ox_status ox_h5_put_wide(ox_h5 *file, const char *path, uint64_t count, size_t width) {
    const hid_t type = ox_h5_string_type(width);
    const ox_status status = put(file, path, type, (ox_h5_shape){1, {count}}, NULL);
    H5Tclose(type);
    return status;
}

static ox_status write_strings(ox_h5 *file, hid_t dataset, uint64_t first, const ox_text *strings) {
    enum { AT_A_TIME = 1 << 13 };
    const size_t width = ox_h5_width_of(dataset);
    char *padded;
    OX_NEW(padded, AT_A_TIME * width);
    ox_h5_run run = {.first = first};
    bool written = true;
    for (size_t at = 0; at < strings->length && written; run.first += run.count) {
        for (run.count = 0; run.count < AT_A_TIME && at < strings->length;
             at += strlen(strings->data + at) + 1)
            strncpy(padded + run.count++ * width, strings->data + at, width);
        written = ox_h5_transfer_strings(dataset, run, width, padded, true);
    }
    free(padded);
    return check(file, written);
}

ox_status ox_h5_write_strings(ox_h5 *file, const char *path, uint64_t first,
                              const ox_text *strings) {
    OX_TRY(ox_comm_alltoall(file->comm));
    const hid_t dataset = H5Dopen2(file->root, path, H5P_DEFAULT);
    OX_TRY(check(file, dataset >= 0));
    const ox_status status = write_strings(file, dataset, first, strings);
    const bool closed = H5Dclose(dataset) >= 0;
    return status != OX_OK ? status : check(file, closed);
}

// Fills a piece from values that are `stride` bytes apart, and adds it to its dataset's checksums.
static void pack(ox_h5_piece piece, const char *from, uint64_t stride, uint64_t *sums) {
    const uint64_t end = piece.first + piece.count;
#pragma omp parallel for if (piece.count / OX_H5_BLOCK >= OX_H5_SHARED_BLOCKS)
    for (uint64_t block = piece.first / OX_H5_BLOCK; block <= (end - 1) / OX_H5_BLOCK; block++) {
        const uint64_t first = OX_MAX(block * OX_H5_BLOCK, piece.first), done = first - piece.first;
        const ox_h5_piece part = {first, OX_MIN((block + 1) * OX_H5_BLOCK, end) - first,
                                  piece.values + done};
        for (uint64_t i = 0; i < part.count; i++)
            memcpy(&part.values[i], from + (done + i) * stride, sizeof i);
        if (sums != NULL)
            ox_h5_add_checksums(part, sums + block);
    }
}

// `from` is the run's word of its first record.
static bool write_run(hid_t dataset, ox_h5_run run, const char *from, uint64_t *packed,
                      uint64_t most, uint64_t *sums) {
    const uint64_t stride = run.record_words * sizeof *packed;
    const hid_t type = H5Dget_type(dataset);
    uint64_t first;
    bool written = ox_h5_locate(ox_h5_shape_of(dataset), run, &first);
    for (uint64_t done = 0; written && done < run.count; done += most) {
        const ox_h5_piece piece = {first + done, OX_MIN(most, run.count - done), packed};
        pack(piece, from + done * stride, stride, sums);
        written = ox_h5_transfer(dataset, type, piece, true);
    }
    H5Tclose(type);
    return written;
}

ox_status ox_h5_write(ox_h5 *file, const char *path, ox_h5_run run, const void *records,
                      size_t word) {
    uint64_t *packed;
    OX_NEW(packed, OX_MIN(run.count, ox_h5_piece_size(&file->comm->tuning)));
    ox_status status = ox_comm_alltoall(file->comm);
    if (status == OX_OK) {
        const hid_t dataset = H5Dopen2(file->root, path, H5P_DEFAULT);
        bool written =
            dataset >= 0 &&
            (run.count == 0 ||
             write_run(dataset, run, (const char *)records + word * sizeof *packed, packed,
                       ox_h5_piece_size(&file->comm->tuning), sums_of(file, path)));
        written &= dataset < 0 || H5Dclose(dataset) >= 0;
        status = check(file, written);
    }
    free(packed);
    if (run.count >=
        ox_h5_piece_size(&file->comm->tuning)) // the disk can work while the next run is made
        sync_file_range(file->temporary.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return status;
}

ox_status ox_h5_put_column(ox_h5 *file, const char *path, ox_h5_type type, ox_h5_run all,
                           const void *records, size_t word) {
    uint64_t count = all.count = file->comm->rank == 0 ? all.count : 0;
    OX_TRY(ox_comm_allreduce(file->comm, &count, 1, 0));
    OX_TRY(ox_h5_put(file, path, type, (ox_h5_shape){1, {count}}, NULL));
    return ox_h5_write(file, path, all, records, word);
}

// A string's type is made here, since only rank 0 knows its length.
static ox_status note(ox_h5 *file, const char *group, const char *name, ox_h5_type kind,
                      const void *value, size_t bytes) {
    ox_gathered shared;
    OX_TRY(ox_comm_allgatherv(file->comm, value, file->comm->rank == 0 ? bytes : 0, &shared));
    const hid_t type =
        kind == OX_H5_TEXT ? ox_h5_string_type(shared.bytes) : H5Tcopy(ox_h5_memory_type(kind));
    const hid_t space = H5Screate(H5S_SCALAR),
                object = H5Oopen(file->root, ox_h5_relative(group), H5P_DEFAULT);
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
