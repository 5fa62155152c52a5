#include "io/streams/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/streams/digest.h"
#include "io/streams/files.h"

// Samples find most differences at once. More would cost every rank of every job more seeks.
enum { SAMPLES = 8, SAMPLE_BYTES = 4096 };
enum { BLOCK_BYTES = 1 << 20 }; // of a copy: a rank's memory against the number of reads

// What a rank finds at a path. Ranks that find all the same have one file. The device is left out,
// since each host has its own number for a shared one.
typedef struct {
    uint64_t type, size, sample; // all 0 if it is missing, and the last two unless it is regular
    uint64_t inode, modified, changed;
} identity;

typedef struct {
    ox_comm *comm;
    char path[PATH_MAX];
    int descriptor;
    identity own, first;
    ox_gathered identities, digests; // of every rank
    char *block;
} comparison;

ox_status ox_name_refused_rank(ox_comm *comm, ox_status status) {
    if (comm->ranks == 1 || (status != OX_OK && status != OX_BAD_INPUT))
        return status;
    uint64_t refused = status != OX_OK;
    OX_TRY(ox_comm_allreduce(comm, &refused, 1, 0));
    if (status != OX_OK && refused < (uint64_t)comm->ranks)
        ox_set_message("rank %d: %s", comm->rank, ox_message());
    return status;
}

ox_status ox_value_of_first(ox_comm *comm, uint64_t own, uint64_t *first) {
    *first = comm->rank == 0 ? own : 0;
    return ox_comm_allreduce(comm, first, 1, 0);
}

// Adds a number that stands for some bytes at their place, so that the order of adding is free.
static ox_status add_digest(const comparison *self, uint64_t offset, size_t most, uint64_t *sum) {
    size_t count = 0;
    for (ssize_t got = 1; count < most && got > 0; count += (size_t)got) {
        got = pread(self->descriptor, self->block + count, most - count, (off_t)(offset + count));
        if (got < 0)
            return OX_FAIL("%s: %s", self->path, strerror(errno));
    }
    const uint64_t placed[] = {offset, ox_digest_of(self->block, count)};
    *sum += ox_digest_of(placed, sizeof placed);
    return OX_OK;
}

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// A regular file is opened, which makes a network file system check what it has cached.
static ox_status identify(comparison *self) {
    struct stat about;
    if (strcmp(self->path, "-") == 0)
        return OX_OK;
    if (stat(self->path, &about) != 0)
        return OX_REFUSE("%s: %s", self->path, strerror(errno));
    self->own.type = about.st_mode & S_IFMT;
    if (!S_ISREG(about.st_mode))
        return OX_OK;
    self->descriptor = open(self->path, O_RDONLY | O_CLOEXEC);
    if (self->descriptor < 0 || fstat(self->descriptor, &about) != 0)
        return OX_REFUSE("%s: %s", self->path, strerror(errno));
    const uint64_t size = (uint64_t)about.st_size, last = size - OX_MIN(size, SAMPLE_BYTES);
    self->own =
        (identity){S_IFREG, size, .inode = about.st_ino, .modified = nanoseconds(about.st_mtim),
                   .changed = nanoseconds(about.st_ctim)};
    OX_NEW(self->block, BLOCK_BYTES);
    for (uint64_t i = 0; i < SAMPLES; i++)
        OX_TRY(add_digest(self, last * i / (SAMPLES - 1), SAMPLE_BYTES, &self->own.sample));
    return OX_OK;
}

static ox_status refuse_copy(const comparison *self) {
    return OX_REFUSE(
        "%s is not the same file on rank %d as on rank 0. Ranks must share an input, or "
        "have identical copies of it",
        self->path, self->comm->rank);
}

static bool has_file(const comparison *self, int rank, const identity *file) {
    return memcmp((const identity *)self->identities.data + rank, file, sizeof *file) == 0;
}

// The ranks that have one copy take its blocks in turn.
static ox_status compare_bytes(comparison *self) {
    ox_comm *comm = self->comm;
    uint64_t sharers = 0, turn = 0, part = 0, difference = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        turn = rank == comm->rank ? sharers : turn;
        sharers += has_file(self, rank, &self->own);
    }
    if (sharers == (uint64_t)comm->ranks)
        return OX_OK;
    for (uint64_t block = turn; block * BLOCK_BYTES < self->own.size; block += sharers)
        OX_TRY(add_digest(self, block * BLOCK_BYTES, BLOCK_BYTES, &part));
    OX_TRY(ox_comm_allgatherv(comm, &part, sizeof part, &self->digests));
    const uint64_t *parts = self->digests.data;
    for (int rank = 0; rank < comm->ranks; rank++)
        difference += (has_file(self, rank, &self->own) ? parts[rank] : 0) -
                      (has_file(self, rank, &self->first) ? parts[rank] : 0);
    return difference == 0 ? OX_OK : refuse_copy(self);
}

// A path that no rank can read is left to its reader, for which it may be a prefix.
static ox_status compare(comparison *self, bool reads_all) {
    ox_comm *comm = self->comm;
    const ox_status found = identify(self);
    if (found == OX_FAILED)
        return found;
    uint64_t readers = found == OX_OK;
    OX_TRY(ox_comm_allreduce(comm, &readers, 1, 0));
    if (readers == 0)
        return OX_OK;
    if (found != OX_OK)
        return OX_REFUSE("rank %d: %s", comm->rank, ox_message());
    OX_TRY(ox_comm_allgatherv(comm, &self->own, sizeof self->own, &self->identities));
    const identity own = self->own, first = self->first = *(identity *)self->identities.data;
    const bool is_file = own.type == S_IFREG || first.type == S_IFREG;
    if (is_file && (own.type != first.type || own.size != first.size || own.sample != first.sample))
        return refuse_copy(self);
    return reads_all && is_file ? compare_bytes(self) : OX_OK;
}

static ox_status compare_and_free(ox_comm *comm, const char *path, bool reads_all) {
    if (comm->ranks == 1)
        return OX_OK;
    comparison self = {.comm = comm, .descriptor = -1};
    ox_file_of(path, self.path);
    const ox_status status = ox_comm_agree(comm, compare(&self, reads_all));
    if (self.descriptor >= 0)
        close(self.descriptor);
    free(self.identities.data);
    free(self.digests.data);
    free(self.block);
    return status;
}

ox_status ox_compare_copies(ox_comm *comm, const char *path) {
    return compare_and_free(comm, path, true);
}

ox_status ox_compare_samples(ox_comm *comm, const char *path) {
    return compare_and_free(comm, path, false);
}
