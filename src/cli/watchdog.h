// A thread that ends the process when it has waited too long for another rank: for the option
// `timeout`, or for some seconds once this rank has failed.
#ifndef OX_CLI_WATCHDOG_H
#define OX_CLI_WATCHDOG_H

#include <oxbow_mpi.h>

// It runs until the process ends.
oxbow_status watchdog_start(const oxbow_context *context, int rank);
// Before the context is destroyed. The process has only to end, with this status, and has reported
// any failure. All its time from now on counts as a wait.
void watchdog_finish(oxbow_status status);

#endif
