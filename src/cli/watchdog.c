// A blocked MPI call cannot be left, so the process exits, and the launcher ends the other ranks.
#include "cli/watchdog.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum { LOOK_MICROSECONDS = 100000 };
// The others usually hear of a failure at their next meeting, and all end in good order. They never
// do if they wait for this rank inside NCCL, PT-Scotch or HDF5.
static const double FAILED_SECONDS = 20;
// The second rank waits this much longer than the first, and the others twice as much. That gives
// the launcher time to end them, so that the message comes once.
static const double DEFERENCE_SECONDS = 4;

static atomic_bool is_silent;

static void end_after_failure(const ox_comm *comm) {
    if (!is_silent)
        fprintf(stderr, "oxbow: error: %s. Rank %d ends the job, since others do not answer\n",
                comm->message, comm->rank);
    _exit(comm->known_failure);
}

static void end_after_stall(const ox_comm *comm) {
    char whom[32] = "the other ranks";
    const int awaited = comm->awaited;
    if (awaited >= 0)
        snprintf(whom, sizeof whom, "rank %d", awaited);
    fprintf(
        stderr,
        "oxbow: error: rank %d has waited more than %s for %s. If nothing died or stalled, raise "
        "--timeout. --resume goes on from any checkpoint\n",
        comm->rank, ox_show_seconds(comm->timeout).text, whom);
    _exit(OX_FAILED);
}

// Looks are counted, not timed, so that a job which was suspended as a whole goes on.
static void *watch(void *argument) {
    const ox_comm *comm = argument;
    for (uint64_t seen = 0, looks = 0;; usleep(LOOK_MICROSECONDS)) {
        const uint64_t waits = comm->waits;
        looks = waits == seen && waits % 2 == 1 ? looks + 1 : 0;
        seen = waits;
        const double waited =
            (double)looks * LOOK_MICROSECONDS * 1e-6 - DEFERENCE_SECONDS * OX_MIN(comm->rank, 2);
        const int failure = comm->known_failure;
        if (failure != OX_OK && failure != OX_STOPPED && waited >= FAILED_SECONDS)
            end_after_failure(comm);
        if (comm->timeout > 0 && waited >= comm->timeout)
            end_after_stall(comm);
    }
    return NULL;
}

ox_status ox_watchdog_start(ox_comm *comm) {
    if (comm->ranks == 1)
        return OX_OK;
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, watch, comm);
    if (error != 0)
        return OX_FAIL("cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    return OX_OK;
}

void ox_watchdog_silence(void) {
    is_silent = true;
}
