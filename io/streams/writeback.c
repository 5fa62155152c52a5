#include "io/streams/writeback.h"

#include <fcntl.h>
#include <unistd.h>

// The bytes after which the kernel is told to start writing, and after which a sync in the
// background also empties the caches of the disk or the file server: system calls against an idle
// disk.
enum { STARTED_BYTES = 16 << 20, SYNCED_BYTES = 64 << 20 };

static ox_status sync_data(void *context) {
    const ox_temporary_file *file = ((const ox_writeback *)context)->syncing;
    return fdatasync(file->descriptor) == 0 ? OX_OK : ox_cannot_write(file);
}

// The file that is being replaced leaves the page cache as fast as the new one enters it, so that
// the new one reuses its pages. That adds no work, since deleting it would free them too.
static void evict_replaced(const ox_temporary_file *file, uint64_t first_bytes) {
    const int replaced = open(file->path, O_RDONLY | O_CLOEXEC);
    if (replaced < 0)
        return;
    posix_fadvise(replaced, 0, (off_t)first_bytes, POSIX_FADV_DONTNEED);
    close(replaced);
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

ox_status ox_writeback_add(ox_writeback *writeback, const ox_comm *comm,
                           const ox_temporary_file *file, uint64_t bytes) {
    const uint64_t written = writeback->written += bytes;
    if (written - writeback->started < STARTED_BYTES)
        return OX_OK;
    writeback->started = written;
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (comm->local_rank == 0) // the others have written about as much
        evict_replaced(file, written * (uint64_t)comm->ranks);
    if (written - writeback->synced < SYNCED_BYTES || !ox_task_wait(&writeback->sync, 0))
        return OX_OK;
    OX_TRY(ox_writeback_finish(writeback, OX_OK));
    writeback->synced = written;
    writeback->syncing = file;
    ox_task_start(&writeback->sync, sync_data, writeback);
    return OX_OK;
}
