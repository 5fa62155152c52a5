// Work on other threads than the caller's, which must not depend on the process's locale.
#ifndef OX_IO_STREAMS_TASK_H
#define OX_IO_STREAMS_TASK_H

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/status.h"

// Gives this thread the C locale, until the result is passed to the second.
locale_t ox_enter_c_locale(void);
void ox_leave_c_locale(locale_t usual);

// One call of a function in the background, in the C locale. Start it zeroed.
typedef struct {
    ox_status (*work)(void *context);
    void *context;
    pthread_t thread;
    bool is_running, is_done;
    ox_status status;
    char message[OX_MESSAGE_BYTES];
} ox_task;

// The task must not move until it is finished or cancelled.
void ox_task_start(ox_task *task, ox_status (*work)(void *context), void *context);
// Waits for at most so long, and says whether to finish it now.
bool ox_task_wait(ox_task *task, double seconds);
// Waits for the work, or does it if no thread was to be had. Gives its status and its message.
ox_status ox_task_finish(ox_task *task);
// Ends the work, if there is any, where it next waits for a pipe. The context must own all that the
// work holds there.
void ox_task_cancel(ox_task *task);

#endif
