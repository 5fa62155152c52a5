// Sending a large output to the disk while it is still being made, so that little is left for the
// sync at its end.
#ifndef OX_IO_STREAMS_WRITEBACK_H
#define OX_IO_STREAMS_WRITEBACK_H

#include <aio.h>

#include "io/streams/temporary.h"

// It begins zeroed, and must not move until it is finished.
typedef struct {
    uint64_t unstarted, unsynced; // bytes
    bool is_syncing;
    struct aiocb sync;
} ox_writeback;

// Says that so many more bytes have been written, through any descriptor. It waits for no sync, and
// fails if an earlier one has.
ox_status ox_writeback_add(ox_writeback *writeback, const ox_temporary_file *file, uint64_t bytes);
// Waits for a sync that is under way, which must end before the file is closed. Returns `status`,
// unless that is OX_OK and the sync has failed: the system tells of that only once.
ox_status ox_writeback_finish(ox_writeback *writeback, const ox_temporary_file *file,
                              ox_status status);

#endif
