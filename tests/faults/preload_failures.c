// Makes a library's call fail, when it is preloaded. OXBOW_FAIL names the call.
#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

// It starts, and fails in the background, since that device cannot be synced.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int aio_fsync(int how, struct aiocb *request) {
    FIND_REAL(aio_fsync);
    if (fails("sync"))
        request->aio_fildes = open("/dev/null", O_WRONLY);
    return real(how, request);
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
