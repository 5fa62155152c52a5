#include "io/updates/prefetch.h"

// Pinning more memory stalls the GPU, so the buffers start large enough for ordinary batches.
enum { FIRST_CAPACITY = 1 << 16 };

static ox_status fill(void *context) {
    ox_prefetch *prefetch = context;
    return ox_updates_read(&prefetch->updates, &prefetch->batches[prefetch->filling]);
}

ox_status ox_prefetch_start(ox_prefetch *prefetch, ox_updates updates, const ox_device *device) {
    *prefetch = (ox_prefetch){.updates = updates};
    ox_h5_prepare();
    for (int i = 0; i < 2; i++) {
        ox_changes *changes = &prefetch->batches[i].lines.changes;
        *changes =
            (ox_changes){.words = OX_CHANGE_HEAD + updates.rules.objectives, .device = device};
        OX_TRY(ox_changes_reserve(changes, updates.file_count > 0 ? FIRST_CAPACITY : 0));
    }
    ox_task_start(&prefetch->task, fill, prefetch);
    return OX_OK;
}

bool ox_prefetch_is_ready(ox_prefetch *prefetch, double seconds) {
    return ox_task_wait(&prefetch->task, seconds);
}

ox_status ox_prefetch_next(ox_prefetch *prefetch, ox_parsed_batch **batch) {
    *batch = &prefetch->batches[prefetch->filling];
    OX_TRY(ox_task_finish(&prefetch->task));
    prefetch->filling ^= 1;
    prefetch->batches[prefetch->filling].origin = (ox_origin){0};
    if ((*batch)->exists && !((*batch)->deferred.changes > 0 && prefetch->updates.may_grow))
        ox_task_start(&prefetch->task, fill, prefetch);
    return OX_OK;
}

ox_origin ox_prefetch_peek(const ox_prefetch *prefetch) {
    const ox_origin *origin = &prefetch->batches[prefetch->filling].origin;
    return __atomic_load_n(&origin->first_change, __ATOMIC_ACQUIRE) != 0 ? *origin : (ox_origin){0};
}

void ox_prefetch_enter_deferred(ox_prefetch *prefetch, const uint64_t *digests) {
    ox_updates_enter_deferred(&prefetch->updates, &prefetch->batches[prefetch->filling ^ 1],
                              digests);
    ox_task_start(&prefetch->task, fill, prefetch);
}

void ox_prefetch_stop(ox_prefetch *prefetch) {
    ox_task_cancel(&prefetch->task);
    ox_updates_close(&prefetch->updates);
    for (int i = 0; i < 2; i++)
        ox_parsed_batch_free(&prefetch->batches[i]);
    *prefetch = (ox_prefetch){0};
}
