// A thread that ends the process when it has waited too long for another rank: for the
// communicator's time-out, or for some seconds once this rank has failed.
#ifndef OX_CLI_WATCHDOG_H
#define OX_CLI_WATCHDOG_H

#include "mpi/comm.h"

// It runs, and the communicator must last, until the process ends.
ox_status ox_watchdog_start(ox_comm *comm);
// Any failure has been reported, and is not to be again.
void ox_watchdog_silence(void);

#endif
