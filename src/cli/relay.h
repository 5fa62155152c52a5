// Passes SIGTERM, and the decision to give up a batch, from any rank to the others in the middle of
// a computation. No thread may call MPI then, so it goes through a file beside an output.
#ifndef OX_CLI_RELAY_H
#define OX_CLI_RELAY_H

#include "cli/settings.h"

// Takes the place of the options' progress callback, which it goes on to call. Collective over
// MPI_COMM_WORLD.
void relay_install(oxbow_context_options *options);
// Before the call, once signals are caught. It does nothing without `checkpoint` or `out`.
void relay_start(const settings *given);
// After the call, on every rank.
void relay_finish(oxbow_status status);

#endif
