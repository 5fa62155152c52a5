// Sending a large output to the disk while it is still being made, so that little is left for the
// sync at its end.
#ifndef OX_IO_STREAMS_WRITEBACK_H
#define OX_IO_STREAMS_WRITEBACK_H

#include "io/streams/task.h"
#include "io/streams/temporary.h"

// Start it zeroed. Neither it nor the file may move until it is finished.
typedef struct {
    uint64_t written;                 // bytes, by this rank
    uint64_t started, synced;         // as many as when the last writeback and the last sync began
    const ox_temporary_file *syncing; // or NULL
    ox_task sync;
} ox_writeback;

// Says that so many more bytes have been written, through any descriptor. It waits for no sync, and
// fails if an earlier one has.
ox_status ox_writeback_add(ox_writeback *writeback, const ox_comm *comm,
                           const ox_temporary_file *file, uint64_t bytes);
// Waits for a sync that is under way, which must end before the file is closed. Returns `status`,
// unless that is OX_OK and the sync has failed: the system tells of that only once.
ox_status ox_writeback_finish(ox_writeback *writeback, ox_status status);

#endif
