// A blocked MPI call cannot be left, so the process exits, and the launcher ends the other ranks.
#include "cli/watchdog.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum { LOOK_MICROSECONDS = 100000 };
// The second rank waits this much longer than the first, and the others twice as much. That gives
// the launcher time to end them, so that the message comes once.
static const double DEFERENCE_SECONDS = 4;

static void give_up(const ox_world *world) {
    char whom[32] = "the other ranks";
    const int awaited = world->awaited;
    if (awaited >= 0)
        snprintf(whom, sizeof whom, "rank %d", awaited);
    fprintf(
        stderr,
        "oxbow: error: rank %d has waited more than %s for %s. If nothing died or stalled, raise "
        "--timeout. --resume goes on from any checkpoint\n",
        world->rank, ox_show_seconds(world->patience).text, whom);
    _exit(OX_FAILED);
}

// Looks are counted, not timed, so that a job which was suspended as a whole goes on.
static void *watch(void *argument) {
    const ox_world *world = argument;
    const double limit = world->patience + DEFERENCE_SECONDS * OX_MIN(world->rank, 2);
    for (uint64_t seen = 0, looks = 0;; usleep(LOOK_MICROSECONDS)) {
        const uint64_t waits = world->waits;
        looks = waits == seen ? looks + 1 : 0;
        seen = waits;
        if (waits % 2 == 1 && (double)looks * LOOK_MICROSECONDS * 1e-6 >= limit)
            give_up(world);
    }
    return NULL;
}

ox_status ox_watchdog_start(ox_world *world, double seconds) {
    if (world->ranks == 1)
        return OX_OK;
    OX_TRY(ox_world_set_patience(world, seconds));
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, watch, world);
    if (error != 0)
        return OX_FAIL("cannot start the thread for --timeout: %s", strerror(error));
    pthread_detach(thread);
    return OX_OK;
}
