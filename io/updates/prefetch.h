// Parsing the next batch on another thread while this one is being applied.
#ifndef OX_IO_UPDATES_PREFETCH_H
#define OX_IO_UPDATES_PREFETCH_H

#include "io/streams/task.h"
#include "io/updates/reader.h"

typedef struct {
    ox_updates updates;
    ox_parsed_batch batches[2];
    int filling; // which of the two
    ox_task task;
} ox_prefetch;

// Starts on the first batch; the prefetch must not move afterwards. Stopping does not wait for
// input, and is safe after a failed start and on a zeroed prefetch.
ox_status ox_prefetch_start(ox_prefetch *prefetch, ox_updates updates, const ox_device *device);
void ox_prefetch_stop(ox_prefetch *prefetch);

// Waits for at most so long, and says whether the next batch is there.
bool ox_prefetch_is_ready(ox_prefetch *prefetch, double seconds);
// Where the next batch begins, once a change of it has been read. It does not wait.
ox_origin ox_prefetch_peek(const ox_prefetch *prefetch);

// Waits for the next batch, which lasts until the next call. After a failure it holds only what
// came before it: its earlier_label, advances, origin and remarks. Do not call again after a
// failure or a batch that does not exist.
ox_status ox_prefetch_next(ox_prefetch *prefetch, ox_parsed_batch **batch);
// As ox_updates_enter_deferred, for that batch. Where that is needed, reading waits for it.
void ox_prefetch_enter_deferred(ox_prefetch *prefetch, const uint64_t *digests);

#endif
