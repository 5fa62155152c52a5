// Messages and progress on standard error, from the first rank alone. Any thread may speak.
#ifndef OX_CLI_PROGRESS_H
#define OX_CLI_PROGRESS_H

#include "mpi/comm.h"

// Call it before the others. Being quiet leaves only warnings.
void ox_progress_start(const ox_comm *comm, bool quiet);

void ox_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ox_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A step of a long job: a bar on a terminal, and in a log a line for the first steps and then one
// every few seconds. `part` runs from 0 to 1, or is negative if the end is unknown.
void ox_progress(double part, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Takes the bar away.
void ox_progress_end(void);

#endif
