#include "io/streams/task.h"

#include <stdio.h>
#include <time.h>

locale_t ox_enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void ox_leave_c_locale(locale_t usual) {
    const locale_t plain = uselocale(usual);
    if (plain != usual && plain != LC_GLOBAL_LOCALE)
        freelocale(plain);
}

static void perform(ox_task *task) {
    const locale_t usual = ox_enter_c_locale();
    task->status = task->work(task->context);
    snprintf(task->message, sizeof task->message, "%s", ox_message());
    ox_leave_c_locale(usual);
}

// A source allows cancelling where it waits for a pipe, and nothing is half done there.
static void *perform_in_background(void *task) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    perform(task);
    return NULL;
}

void ox_task_start(ox_task *task, ox_status (*work)(void *context), void *context) {
    task->work = work;
    task->context = context;
    task->is_done = false;
    task->is_running = pthread_create(&task->thread, NULL, perform_in_background, task) == 0;
}

bool ox_task_wait(ox_task *task, double seconds) {
    if (!task->is_running)
        return true;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const long nanoseconds = until.tv_nsec + (long)(seconds * 1e9);
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    task->is_done = pthread_timedjoin_np(task->thread, NULL, &until) == 0;
    task->is_running = !task->is_done;
    return task->is_done;
}

ox_status ox_task_finish(ox_task *task) {
    if (task->is_running)
        pthread_join(task->thread, NULL);
    else if (!task->is_done)
        perform(task);
    task->is_running = false;
    task->is_done = true;
    if (task->status != OX_OK)
        ox_set_message("%s", task->message);
    return task->status;
}

void ox_task_cancel(ox_task *task) {
    if (!task->is_running)
        return;
    pthread_cancel(task->thread);
    pthread_join(task->thread, NULL);
    task->is_running = false;
}
