#include "io/streams/writeback.h"

#include <errno.h>
#include <fcntl.h>

// The bytes after which the kernel is told to start writing, and after which a sync in the
// background also empties the caches of the disk or the file server: system calls against an idle
// disk.
enum { STARTED_BYTES = 16 << 20, SYNCED_BYTES = 64 << 20 };

ox_status ox_writeback_finish(ox_writeback *writeback, const ox_temporary_file *file,
                              ox_status status) {
    if (!writeback->is_syncing)
        return status;
    const struct aiocb *sync = &writeback->sync;
    while (aio_error(sync) == EINPROGRESS)
        aio_suspend(&sync, 1, NULL);
    writeback->is_syncing = false;
    const int error = aio_error(sync);
    if (aio_return(&writeback->sync) == 0 || status != OX_OK)
        return status;
    errno = error;
    return ox_cannot_write(file);
}

ox_status ox_writeback_add(ox_writeback *writeback, const ox_temporary_file *file, uint64_t bytes) {
    writeback->unstarted += bytes;
    writeback->unsynced += bytes;
    if (writeback->unstarted < STARTED_BYTES)
        return OX_OK;
    writeback->unstarted = 0;
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (writeback->unsynced < SYNCED_BYTES ||
        (writeback->is_syncing && aio_error(&writeback->sync) == EINPROGRESS))
        return OX_OK;
    OX_TRY(ox_writeback_finish(writeback, file, OX_OK));
    writeback->unsynced = 0;
    writeback->sync =
        (struct aiocb){.aio_fildes = file->descriptor, .aio_sigevent.sigev_notify = SIGEV_NONE};
    writeback->is_syncing = aio_fsync(O_DSYNC, &writeback->sync) == 0;
    return OX_OK;
}
