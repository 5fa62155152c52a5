// What the library's caller has lent it: the ranks, and the callbacks through which it speaks.
#ifndef OX_ENGINE_CONTEXT_H
#define OX_ENGINE_CONTEXT_H

#include <locale.h>
#include <pthread.h>

#include "base/text.h"
#include "include/oxbow.h"
#include "mpi/network.h"

typedef struct {
    ox_comm comm;
    oxbow_context_options options;
    locale_t locale;      // C, in which every thread of the library reads and writes numbers
    pthread_mutex_t lock; // around each callback
} ox_context;

ox_device_choice ox_context_device(const ox_context *context);

// Each gives the first rank's log a line. Any thread may call all that follow.
void ox_say(ox_context *context, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ox_warn(ox_context *context, const char *format, ...) __attribute__((format(printf, 2, 3)));
// A warning for each of a list of strings.
void ox_warn_of_each(ox_context *context, const ox_text *warnings);
// Gives it whole lines, and empties them.
ox_status ox_report(ox_context *context, ox_text *lines);

// Tells how far the work has come, and returns what the caller wants. The second only asks.
oxbow_answer ox_progress(ox_context *context, oxbow_progress progress, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
oxbow_answer ox_ask(ox_context *context);

#endif
