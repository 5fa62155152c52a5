#include "cli/progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

enum { BAR_WIDTH = 20, STEPS_ALWAYS_LOGGED = 10 };
static const double BAR_SECONDS = 0.1, LOG_SECONDS = 5;

static struct {
    bool speaks, quiet, is_terminal, shows_bar;
    uint64_t steps;
    double last_shown;
} state;

static pthread_mutex_t speaking = PTHREAD_MUTEX_INITIALIZER; // guards the state

void ox_progress_start(const ox_comm *comm, bool quiet) {
    state.speaks = comm->rank == 0;
    state.quiet = quiet;
    state.is_terminal = isatty(STDERR_FILENO) == 1;
}

static void take_bar_away(void) {
    if (state.shows_bar)
        fputs("\r\033[K", stderr);
    state.shows_bar = false;
}

void ox_progress_end(void) {
    pthread_mutex_lock(&speaking);
    take_bar_away();
    pthread_mutex_unlock(&speaking);
}

// One write for each line, so that a launcher does not tear it.
static void print(const char *before, const char *format, va_list arguments, const char *after) {
    char line[OX_MESSAGE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    pthread_mutex_lock(&speaking);
    take_bar_away();
    fprintf(stderr, "%s%s%s", before, line, after);
    state.shows_bar = after[0] == '\0';
    pthread_mutex_unlock(&speaking);
}

void ox_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (state.speaks && !state.quiet)
        print("oxbow: ", format, arguments, "\n");
    va_end(arguments);
}

void ox_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (state.speaks)
        print("oxbow: warning: ", format, arguments, "\n");
    va_end(arguments);
}

static bool is_due(void) {
    const double now = ox_now();
    pthread_mutex_lock(&speaking);
    const bool due = state.is_terminal ? now - state.last_shown >= BAR_SECONDS
                                       : ++state.steps <= STEPS_ALWAYS_LOGGED ||
                                             now - state.last_shown >= LOG_SECONDS;
    state.last_shown = due ? now : state.last_shown;
    pthread_mutex_unlock(&speaking);
    return due;
}

void ox_progress(double part, const char *format, ...) {
    if (!state.speaks || state.quiet || !is_due())
        return;
    char before[64] = "oxbow: ";
    const int filled = (int)(part * BAR_WIDTH);
    if (part >= 0 && state.is_terminal)
        snprintf(before, sizeof before, "[%.*s%*s] %3.0f%% ", filled, "####################",
                 BAR_WIDTH - filled, "", 100 * part);
    else if (part >= 0)
        snprintf(before, sizeof before, "oxbow: %3.0f%% ", 100 * part);
    va_list arguments;
    va_start(arguments, format);
    print(before, format, arguments, state.is_terminal ? "" : "\n");
    va_end(arguments);
}
