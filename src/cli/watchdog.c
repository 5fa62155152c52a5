// A blocked MPI call cannot be left, so the process exits, and the launcher ends the other ranks.
#include "cli/watchdog.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_MICROSECONDS = 100000 };
// The others usually hear of a failure in their next collective, and all end in good order. They
// never do if they wait for this rank inside PT-Scotch or HDF5.
static const double FAILED_SECONDS = 20;
// The second rank waits this much longer than the first, and the others twice as much. That gives
// the launcher time to end them, so that the message comes once.
static const double DEFERENCE_SECONDS = 4;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the next two
static const oxbow_context *watched;                     // NULL once the process is ending
static oxbow_wait last_wait;                             // then
static int own_rank;

static void end_after_failure(oxbow_status failure, bool is_reported) {
    if (!is_reported)
        fprintf(stderr, "oxbow: error: %s. Rank %d ends the job, since others do not answer\n",
                oxbow_message_with_prefix("--"), own_rank);
    _exit((int)failure);
}

static void end_after_stall(oxbow_wait wait) {
    char whom[32] = "the other ranks";
    if (wait.awaited >= 0)
        snprintf(whom, sizeof whom, "rank %d", wait.awaited);
    fprintf(stderr,
            "oxbow: error: rank %d has waited more than %g s for %s. If nothing died or stalled, "
            "raise --timeout. --resume goes on from any checkpoint\n",
            own_rank, wait.timeout, whom);
    _exit(OXBOW_FAILED);
}

// Looks are counted, not timed, so that a job which was suspended as a whole goes on.
static void *keep_watch(void *argument) {
    for (uint64_t seen = 0, looks = 0;; usleep(LOOK_MICROSECONDS)) {
        pthread_mutex_lock(&lock);
        const bool is_ending = watched == NULL;
        const oxbow_wait wait = is_ending ? last_wait : oxbow_context_wait(watched);
        pthread_mutex_unlock(&lock);
        looks = wait.waits == seen && wait.waits % 2 == 1 ? looks + 1 : 0;
        seen = wait.waits;
        const double waited = (double)looks * LOOK_MICROSECONDS * 1e-6 -
                              DEFERENCE_SECONDS * (own_rank < 2 ? own_rank : 2);
        if (wait.failure != OXBOW_OK && (wait.failure != OXBOW_STOPPED || !is_ending) &&
            waited >= FAILED_SECONDS)
            end_after_failure(wait.failure, is_ending);
        if (wait.timeout > 0 && waited >= wait.timeout)
            end_after_stall(wait);
    }
    return NULL;
}

oxbow_status watchdog_start(const oxbow_context *context, int rank) {
    watched = context;
    own_rank = rank;
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, keep_watch, NULL);
    if (error != 0)
        return oxbow_fail(OXBOW_FAILED, "cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    return OXBOW_OK;
}

void watchdog_finish(oxbow_status status) {
    pthread_mutex_lock(&lock);
    if (watched != NULL)
        last_wait = (oxbow_wait){UINT64_MAX, -1, oxbow_context_wait(watched).timeout, status};
    watched = NULL;
    pthread_mutex_unlock(&lock);
}
