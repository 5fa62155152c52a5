// HDF5's own collective calls would wait for ever for a rank that has failed, so each function here
// first agrees with the other ranks that none has. Values are written independently, in large
// hyperslabs.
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

// Strings are padded to the longest. They are compressed if that makes them so many times larger
// than they and a word for each are, and larger than the least: disk space against time.
enum { MOST_PADDING = 4, LEAST_DEFLATED_BYTES = 1 << 16, DEFLATE_LEVEL = 1 };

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

static hid_t file_access(void) {
    const hid_t access = ox_h5_file_access();
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); // any reader, and long attributes
    return access;
}

// HDF5 opens the temporary file again. Its descriptors here are for what HDF5 cannot do.
ox_status ox_h5_create(ox_h5 *file, ox_comm *comm, const char *path, const char *kind) {
    *file = (ox_h5){.comm = comm,
                    .version = 1,
                    .has_checksums = strcmp(kind, "graph") != 0 && strcmp(kind, "updates") != 0};
    OX_TRY(ox_comm_agree(comm, ox_temporary_open_shared(&file->temporary, comm, path)));
    OX_H5_GUARD;
    const hid_t access = file_access();
    if (comm->ranks > 1)
        H5Pset_fapl_mpio(access, comm->all, MPI_INFO_NULL);
    hid_t created;
    TOGETHER(file,
             created = H5Fcreate(file->temporary.partial, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    OX_TRY(ox_comm_agree(comm, check(file, created >= 0)));
    file->file = file->root = created;
    OX_TRY(claim_space(file, 0));
    OX_TRY(ox_h5_put_text_attribute(file, "/", "kind", kind));
    OX_TRY(ox_h5_put_text_attribute(file, "/", "version", ox_version));
    OX_TRY(ox_h5_put_text_attribute(file, "/", "commit", ox_commit));
    return ox_h5_put_count_attribute(file, "/", "ranks", (uint64_t)comm->ranks);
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
    OX_H5_GUARD;
    hid_t created;
    TOGETHER(file, created = H5Gcreate2(file->file, group, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    OX_TRY(check(file, created >= 0));
    file->root = created;
    return OX_OK;
}

static void leave_nested(ox_h5 *file) {
    OX_H5_GUARD;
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
    return OX_OK;
}

// Flushing syncs every rank's writes, which closing alone does not promise. A file that is broken
// on any of several ranks stays open, and so MPI_Finalize, in which HDF5 would close it, is left
// out.
static ox_status close_file(ox_h5 *file, ox_status status) {
    OX_H5_GUARD;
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

// Pads some of the strings at a time, and writes them unless `dataset` is negative. Each piece ends
// where a chunk does. `digest` may be NULL.
static ox_status write_padded(ox_h5 *file, hid_t dataset, const ox_h5_strings *share,
                              ox_digest *digest) {
    const size_t width = share->width;
    const uint64_t most = ox_h5_strings_at_a_time(width);
    const char *string = ox_text_string(&share->text), *end = string + share->text.length;
    char *padded;
    OX_NEW(padded, most * width);
    bool written = true;
    for (ox_h5_slab piece = {.first = share->first}; written && string < end;
         piece.first += piece.count) {
        for (piece.count = 0; piece.count < most - piece.first % most && string < end;
             string += strlen(string) + 1)
            strncpy(padded + piece.count++ * width, string, width);
        if (digest != NULL)
            ox_digest_add(digest, padded, piece.count * width);
        written = dataset < 0 || ox_h5_transfer_strings(dataset, piece, width, padded, true);
    }
    free(padded);
    return check(file, written);
}

// Takes over the handle.
static ox_status fill_strings(ox_h5 *file, hid_t dataset, const ox_h5_strings *share) {
    OX_TRY(check(file, dataset >= 0));
    const ox_status status = write_padded(file, dataset, share, NULL);
    const bool closed = H5Dclose(dataset) >= 0;
    return status != OX_OK ? status : check(file, closed);
}

static hid_t create_deflated(hid_t opened, const ox_h5_strings *share) {
    const hsize_t size = share->total, chunk = OX_MIN(size, ox_h5_strings_at_a_time(share->width));
    const hid_t space = H5Screate_simple(1, &size, NULL), type = ox_h5_string_type(share->width),
                creating = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creating, 1, &chunk);
    H5Pset_deflate(creating, DEFLATE_LEVEL);
    const hid_t dataset =
        H5Dcreate2(opened, share->path, type, space, H5P_DEFAULT, creating, H5P_DEFAULT);
    H5Pclose(creating);
    H5Tclose(type);
    H5Sclose(space);
    return dataset;
}

// One rank's turn with the file, which no other has open. The first creates the datasets.
static ox_status write_deflated(ox_h5 *file) {
    OX_H5_GUARD;
    const hid_t access = file_access(),
                opened = H5Fopen(file->temporary.partial, H5F_ACC_RDWR, access);
    H5Pclose(access);
    OX_TRY(check(file, opened >= 0));
    ox_status status = OX_OK;
    for (const ox_h5_strings *share = file->deflated;
         share < file->deflated + file->deflated_count && status == OX_OK; share++)
        status = fill_strings(file,
                              file->comm->rank == 0 ? create_deflated(opened, share)
                                                    : H5Dopen2(opened, share->path, H5P_DEFAULT),
                              share);
    const bool closed = H5Fclose(opened) >= 0;
    file->comm->skips_finalize |= !closed;
    OX_TRY(status);
    OX_TRY(check(file, closed));
    return fsync(file->temporary.descriptor) == 0 ? OX_OK : ox_cannot_write(&file->temporary);
}

// Parallel HDF5 compresses only in collective calls, which a failure on one rank would hang. So the
// ranks add the compressed datasets in turn, once the file is closed. Collective.
static ox_status add_deflated(ox_h5 *file, ox_status status) {
    for (int rank = 0; rank < file->comm->ranks && file->deflated_count > 0; rank++) {
        OX_TRY(ox_comm_agree(file->comm, status));
        status = rank == file->comm->rank ? write_deflated(file) : OX_OK;
    }
    return file->deflated_count > 0 ? ox_comm_agree(file->comm, status) : status;
}

ox_status ox_h5_finish(ox_h5 *file, ox_status status) {
    status = ox_comm_agree(file->comm, ox_writeback_finish(&file->writeback, status));
    if (status == OX_OK)
        status = ox_comm_agree(
            file->comm, ox_h5_put_count_attribute(file, "/", "format_version", file->version));
    if (status == OX_OK && file->has_checksums)
        status = ox_comm_agree(file->comm, write_checksums(file));
    if (file->file > 0)
        status = close_file(file, status);
    const int descriptor = file->temporary.descriptor;
    if (file->comm->rank == 0 && status == OX_OK &&
        ftruncate(descriptor, lseek(descriptor, 0, SEEK_END)) != 0) // the unused claim
        status = ox_cannot_write(&file->temporary);
    status = add_deflated(file, status);
    for (size_t i = 0; i < file->deflated_count; i++)
        ox_text_free(&file->deflated[i].text);
    free(file->deflated);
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
    OX_H5_GUARD;
    const uint64_t size = ox_h5_size(shape);
    OX_TRY(enter(file, path, (size + OX_H5_BLOCK - 1) / OX_H5_BLOCK));
    uint64_t *sums = sums_of(file, path);
    if (sums != NULL && values != NULL && file->comm->rank == 0)
        ox_h5_add_checksums((ox_h5_piece){0, size, (uint64_t *)values}, sums);
    return put(file, path, ox_h5_memory_type(type), shape, values);
}

// Its group is made now, since attributes may follow. Collective.
static ox_status defer_strings(ox_h5 *file, const char *path, const ox_h5_strings *share) {
    OX_RESERVE(file->deflated, file->deflated_capacity, file->deflated_count + 1);
    ox_h5_strings *kept = &file->deflated[file->deflated_count++];
    char root[OX_H5_PATH_BYTES] = "", group[OX_H5_PATH_BYTES];
    *kept = (ox_h5_strings){.first = share->first, .total = share->total, .width = share->width};
    if (file->root != file->file)
        H5Iget_name(file->root, root, sizeof root);
    snprintf(kept->path, sizeof kept->path, "%s/%s", root, path);
    ox_text_add_bytes(&kept->text, ox_text_string(&share->text), share->text.length);
    OX_TRY(kept->text.status);
    OX_TRY(ox_comm_alltoall(file->comm));
    snprintf(group, sizeof group, "%.*s", (int)(ox_base_name(path) - path - 1), path);
    if (H5Lexists(file->root, group, H5P_DEFAULT) > 0)
        return OX_OK;
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    hid_t created;
    TOGETHER(file, created = H5Gcreate2(file->root, group, linking, H5P_DEFAULT, H5P_DEFAULT));
    H5Pclose(linking);
    return check(file, created >= 0 && H5Gclose(created) >= 0);
}

// Fills in the rest of a share that has its text. Parallel HDF5 cannot write strings of varying
// length. Collective.
static ox_status put_strings(ox_h5 *file, const char *path, ox_h5_strings *share) {
    uint64_t count = 0, sizes[2] = {share->text.length, 1}; // all their bytes, and the width
    OX_EACH_STRING (string, &share->text) {
        count++;
        sizes[1] = OX_MAX(sizes[1], strlen(string));
    }
    OX_TRY(ox_comm_allreduce(file->comm, sizes, 1, 1));
    OX_TRY(ox_comm_exscan(file->comm, count, &share->first, &share->total));
    share->width = sizes[1];
    const uint64_t needed = sizes[0] + share->total * sizeof(uint64_t);
    OX_H5_GUARD;
    if (share->total * share->width > OX_MAX(MOST_PADDING * needed, LEAST_DEFLATED_BYTES) &&
        H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0)
        return defer_strings(file, path, share);
    const hid_t type = ox_h5_string_type(share->width);
    const ox_status status = put(file, path, type, (ox_h5_shape){1, {share->total}}, NULL);
    H5Tclose(type);
    OX_TRY(status);
    OX_TRY(ox_comm_alltoall(file->comm));
    return fill_strings(file, H5Dopen2(file->root, path, H5P_DEFAULT), share);
}

ox_status ox_h5_put_shared_strings(ox_h5 *file, const char *path, const ox_text *strings) {
    OX_TRY(strings->status);
    return put_strings(file, path, &(ox_h5_strings){.text = *strings});
}

ox_status ox_h5_put_strings(ox_h5 *file, const char *path, const ox_text *strings) {
    ox_h5_strings share = {.text = file->comm->rank == 0 ? *strings : (ox_text){0}};
    OX_TRY(strings->status);
    OX_TRY(enter(file, path, 1));
    OX_TRY(put_strings(file, path, &share));
    uint64_t *sum = sums_of(file, path);
    if (sum == NULL || file->comm->rank != 0)
        return OX_OK;
    ox_digest *digest = ox_digest_new();
    if (digest == NULL)
        return OX_FAILED;
    const ox_status status = write_padded(file, -1, &share, digest);
    *sum = ox_digest_value(digest);
    free(digest);
    return status;
}

// Fills a piece from values that are `stride` bytes apart, unless it is those very values, and adds
// it to its dataset's checksums.
static void pack(ox_h5_piece piece, const char *from, uint64_t stride, uint64_t *sums) {
    const uint64_t end = piece.first + piece.count;
    const bool is_in_place = from == (const char *)piece.values;
#pragma omp parallel for if (piece.count / OX_H5_BLOCK >= OX_H5_SHARED_BLOCKS)
    for (uint64_t block = piece.first / OX_H5_BLOCK; block <= (end - 1) / OX_H5_BLOCK; block++) {
        const uint64_t first = OX_MAX(block * OX_H5_BLOCK, piece.first), done = first - piece.first;
        const ox_h5_piece part = {first, OX_MIN((block + 1) * OX_H5_BLOCK, end) - first,
                                  piece.values + done};
        for (uint64_t i = 0; i < part.count && !is_in_place; i++)
            memcpy(&part.values[i], from + (done + i) * stride, sizeof i);
        if (sums != NULL)
            ox_h5_add_checksums(part, sums + block);
    }
}

// `from` is the hyperslab's word of its first record. Records of one word need no `packed`.
static bool write_slab(hid_t dataset, ox_h5_slab slab, const char *from, uint64_t *packed,
                       uint64_t most, uint64_t *sums) {
    const uint64_t stride = slab.record_words * sizeof *packed;
    const hid_t type = H5Dget_type(dataset);
    uint64_t first;
    bool written = ox_h5_locate(ox_h5_shape_of(dataset), slab, &first);
    for (uint64_t done = 0; written && done < slab.count; done += most) {
        const char *values = from + done * stride;
        const ox_h5_piece piece = {first + done, OX_MIN(most, slab.count - done),
                                   packed != NULL ? packed : (uint64_t *)(void *)values};
        pack(piece, values, stride, sums);
        written = ox_h5_transfer(dataset, type, piece, true);
    }
    H5Tclose(type);
    return written;
}

ox_status ox_h5_write(ox_h5 *file, const char *path, ox_h5_slab slab, const void *records,
                      size_t word) {
    OX_H5_GUARD;
    const uint64_t most = ox_h5_piece_size(&file->comm->tuning);
    uint64_t *packed = NULL;
    if (slab.record_words > 1)
        OX_NEW(packed, OX_MIN(slab.count, most));
    ox_status status = ox_comm_alltoall(file->comm);
    if (status == OX_OK) {
        const hid_t dataset = H5Dopen2(file->root, path, H5P_DEFAULT);
        bool written = dataset >= 0 &&
                       (slab.count == 0 ||
                        write_slab(dataset, slab, (const char *)records + word * sizeof *packed,
                                   packed, most, sums_of(file, path)));
        written &= dataset < 0 || H5Dclose(dataset) >= 0;
        status = check(file, written);
    }
    free(packed);
    OX_TRY(status);
    return ox_writeback_add(&file->writeback, file->comm, &file->temporary,
                            slab.count * sizeof *packed);
}

ox_status ox_h5_put_column(ox_h5 *file, const char *path, ox_h5_type type, ox_h5_slab all,
                           const void *records, size_t word) {
    uint64_t count = all.count = file->comm->rank == 0 ? all.count : 0;
    OX_TRY(ox_comm_allreduce(file->comm, &count, 1, 0));
    OX_TRY(ox_h5_put(file, path, type, (ox_h5_shape){1, {count}}, NULL));
    return ox_h5_write(file, path, all, records, word);
}

// A string's type is made here, since only rank 0 knows its length.
static ox_status put_attribute(ox_h5 *file, const char *group, const char *name, ox_h5_type kind,
                               const void *value, size_t bytes) {
    ox_gathered shared;
    OX_TRY(ox_comm_allgatherv(file->comm, value, file->comm->rank == 0 ? bytes : 0, &shared));
    OX_H5_GUARD;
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

ox_status ox_h5_put_text_attribute(ox_h5 *file, const char *group, const char *name,
                                   const char *text) {
    return put_attribute(file, group, name, OX_H5_TEXT, text, strlen(text));
}

ox_status ox_h5_put_count_attribute(ox_h5 *file, const char *group, const char *name,
                                    uint64_t count) {
    return put_attribute(file, group, name, OX_H5_COUNT, &count, sizeof count);
}

ox_status ox_h5_put_real_attribute(ox_h5 *file, const char *group, const char *name, double real) {
    return put_attribute(file, group, name, OX_H5_REAL, &real, sizeof real);
}
