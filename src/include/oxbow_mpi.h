// liboxbow on several ranks. The caller starts and ends MPI, at MPI_THREAD_FUNNELED or above.
#ifndef OXBOW_MPI_H
#define OXBOW_MPI_H

#include <mpi.h>

#include "oxbow.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// For the ranks of `comm`, of which it makes a duplicate. Destroy it and its graphs before MPI
// ends.
oxbow_status oxbow_context_create_mpi(MPI_Comm comm, const oxbow_context_options *options,
                                      oxbow_context **context);

// The same from the handle that Fortran has, and that other languages can get without mpi.h.
oxbow_status oxbow_context_create_fortran(int comm, const oxbow_context_options *options,
                                          oxbow_context **context);

// Gives every rank the status and message of the lowest rank that passes a failure.
oxbow_status oxbow_context_agree(oxbow_context *context, oxbow_status status);

// False after a disk has failed under parallel HDF5, when MPI_Finalize would crash or hang in
// HDF5's clean-up. The process should then exit without it.
bool oxbow_context_may_finalize(oxbow_context *context);

// A blocked MPI call cannot be left, so only ending the process ends a wait for a rank that has
// died or is stuck in another library. This tells a thread of the caller when to do that.
typedef struct {
    uint64_t waits;       // for other ranks: begun and ended, so it is odd during one
    int awaited;          // the rank that is late, or -1 if unknown
    double timeout;       // the seconds of the option `timeout`; 0 for no limit
    oxbow_status failure; // that this rank knows of; oxbow_message then tells of it
} oxbow_wait;

// Any thread may call it at any time. Not collective.
oxbow_wait oxbow_context_wait(const oxbow_context *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
