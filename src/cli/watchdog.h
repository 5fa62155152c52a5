// A thread that ends the process when it has waited too long for another rank.
#ifndef OX_CLI_WATCHDOG_H
#define OX_CLI_WATCHDOG_H

#include "mpi/world.h"

// It runs, and the world must last, until the process ends. Collective.
ox_status ox_watchdog_start(ox_world *world, double seconds);

#endif
