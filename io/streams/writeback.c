#include "io/streams/writeback.h"

#include <fcntl.h>
#include <unistd.h>

// The bytes after which the kernel is told to start writing, and after which a sync in the
// background also empties the caches of the disk or the file server: system calls against an idle
// disk.
enum { STARTED_BYTES = 16 << 20, SYNCED_BYTES = 64 << 20 };

// Evicting can take as long as writing did, so it too is left to the background.
static ox_status sync_and_evict(void *context) {
    const ox_writeback *writeback = context;
    if (fdatasync(writeback->syncing->descriptor) != 0)
        return ox_cannot_write(writeback->syncing);
    if (writeback->evicts)
        posix_fadvise(writeback->syncing->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return OX_OK;
}

ox_status ox_writeback_finish(ox_writeback *writeback, ox_status status) {
    if (writeback->syncing == NULL)
        return status;
    if (status == OX_OK)
        status = ox_task_finish(&writeback->sync);
    else
        ox_task_cancel(&writeback->sync); // it only waits, and keeps the message
    writeback->syncing = NULL;
    return status;
}

ox_status ox_writeback_add(ox_writeback *writeback, const ox_temporary_file *file, uint64_t bytes) {
    writeback->unstarted += bytes;
    writeback->unsynced += bytes;
    if (writeback->unstarted < STARTED_BYTES)
        return OX_OK;
    writeback->unstarted = 0;
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (writeback->unsynced < SYNCED_BYTES || !ox_task_wait(&writeback->sync, 0))
        return OX_OK;
    OX_TRY(ox_writeback_finish(writeback, OX_OK));
    writeback->unsynced = 0;
    writeback->syncing = file;
    ox_task_start(&writeback->sync, sync_and_evict, writeback);
    return OX_OK;
}
