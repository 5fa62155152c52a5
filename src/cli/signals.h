// Requests from outside to stop after the batch in hand.
#ifndef OX_CLI_SIGNALS_H
#define OX_CLI_SIGNALS_H

#include <stdbool.h>

// From now on SIGUSR1 and SIGTERM are only noted.
void ox_signals_catch(void);
// Whether this process has had one.
bool ox_signals_caught(void);

#endif
