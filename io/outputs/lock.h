// Keeping two jobs from writing one file.
#ifndef OX_IO_OUTPUTS_LOCK_H
#define OX_IO_OUTPUTS_LOCK_H

#include "io/outputs/output.h"

typedef struct {
    int descriptor;
} ox_lock;

// Locks the temporary file's lock file until it is released or this process ends, and refuses if
// another job holds it for long. Where the file system has no locks, it succeeds without one.
// Messages call the output `shown`.
ox_status ox_lock_take(ox_lock *lock, const ox_temporary_file *temporary, const char *shown);
void ox_lock_release(const ox_lock *lock, const ox_temporary_file *temporary);

#endif
