#include "io/updates/prefetch.h"

#include <stdio.h>

// Pinning more memory stalls the GPU, so the buffers start large enough for ordinary batches.
enum { FIRST_CAPACITY = 1 << 16 };

static void fill(ox_prefetch *prefetch) {
    prefetch->status = ox_updates_read(&prefetch->updates, &prefetch->batches[prefetch->filling]);
    snprintf(prefetch->message, sizeof prefetch->message, "%s", ox_message());
}

// The stream allows cancelling where it waits for input, and nothing is half done there.
static void *fill_in_background(void *prefetch) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    fill(prefetch);
    return NULL;
}

static void begin_filling(ox_prefetch *prefetch) {
    prefetch->running = pthread_create(&prefetch->thread, NULL, fill_in_background, prefetch) == 0;
}

ox_status ox_prefetch_start(ox_prefetch *prefetch, ox_updates updates, const ox_device *device) {
    *prefetch = (ox_prefetch){.updates = updates};
    ox_h5_prepare(); // the library calls MPI when it starts, which only this thread may
    for (int i = 0; i < 2; i++) {
        ox_changes *changes = &prefetch->batches[i].lines.changes;
        *changes =
            (ox_changes){.words = OX_CHANGE_HEAD + updates.rules.objectives, .device = device};
        OX_TRY(ox_changes_reserve(changes, updates.file_count > 0 ? FIRST_CAPACITY : 0));
    }
    begin_filling(prefetch);
    return OX_OK;
}

bool ox_prefetch_is_ready(ox_prefetch *prefetch, double seconds) {
    if (!prefetch->running)
        return true;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const long nanoseconds = until.tv_nsec + (long)(seconds * 1e9);
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    prefetch->is_filled = pthread_timedjoin_np(prefetch->thread, NULL, &until) == 0;
    prefetch->running = !prefetch->is_filled;
    return prefetch->is_filled;
}

ox_status ox_prefetch_next(ox_prefetch *prefetch, const ox_parsed_batch **batch) {
    if (prefetch->running)
        pthread_join(prefetch->thread, NULL);
    else if (!prefetch->is_filled)
        fill(prefetch); // no thread was to be had
    prefetch->running = prefetch->is_filled = false;
    *batch = &prefetch->batches[prefetch->filling];
    if (prefetch->status != OX_OK) {
        ox_set_message("%s", prefetch->message);
        return prefetch->status;
    }
    prefetch->filling ^= 1;
    if ((*batch)->exists)
        begin_filling(prefetch);
    return OX_OK;
}

void ox_prefetch_stop(ox_prefetch *prefetch) {
    if (prefetch->running) {
        pthread_cancel(prefetch->thread);
        pthread_join(prefetch->thread, NULL);
    }
    ox_updates_close(&prefetch->updates);
    for (int i = 0; i < 2; i++)
        ox_parsed_batch_free(&prefetch->batches[i]);
    *prefetch = (ox_prefetch){0};
}
