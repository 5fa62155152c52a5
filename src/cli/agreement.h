// Whether the ranks have read the same settings.
#ifndef OX_CLI_AGREEMENT_H
#define OX_CLI_AGREEMENT_H

#include "cli/settings.h"

// Takes this rank's status from reading them, and returns it for the ranks to agree on. It names
// the rank if only some were refused, and refuses a study file that says something else than the
// first rank's. Collective over MPI_COMM_WORLD.
oxbow_status compare_settings(const settings *given, oxbow_status status);

#endif
