// Makes a library's call fail, when it is preloaded. OXBOW_FAIL names the call.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fails(const char *call) {
    const char *chosen = getenv("OXBOW_FAIL");
    return chosen != NULL && strcmp(chosen, call) == 0;
}

// Gives `real` the next definition of the function that it stands in.
#define FIND_REAL(function)     \
    __typeof__(function) *real; \
    memcpy((void *)&real, (void *)&(void *){dlsym(RTLD_NEXT, __func__)}, sizeof real)

// As on NFS.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int fallocate(int descriptor, int mode, off_t offset, off_t length) {
    FIND_REAL(fallocate);
    errno = EOPNOTSUPP;
    return fails("fallocate") ? -1 : real(descriptor, mode, offset, length);
}

// Only the sync in the background calls it. The fsync at the end succeeds, as after a lost write.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int fdatasync(int descriptor) {
    FIND_REAL(fdatasync);
    errno = EIO;
    return fails("sync") ? -1 : real(descriptor);
}

int SCOTCH_dgraphPart(void *graph, long parts, void *strategy, void *found);
int SCOTCH_dgraphPart(void *graph, long parts, void *strategy, void *found) {
    FIND_REAL(SCOTCH_dgraphPart);
    return fails("scotch") ? 1 : real(graph, parts, strategy, found);
}

typedef struct {
    char bytes[128];
} nccl_id;

int ncclCommInitRankConfig(void *communicator, int ranks, nccl_id id, int rank, void *config);
int ncclCommInitRankConfig(void *communicator, int ranks, nccl_id id, int rank, void *config) {
    enum { SYSTEM_ERROR = 2 };
    FIND_REAL(ncclCommInitRankConfig);
    return fails("nccl") ? SYSTEM_ERROR : real(communicator, ranks, id, rank, config);
}
