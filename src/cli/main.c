// Finds the command, starts MPI if it has several ranks, calls the library, and reports a failure
// once.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/agreement.h"
#include "cli/help.h"
#include "cli/launcher.h"
#include "cli/log.h"
#include "cli/relay.h"
#include "cli/watchdog.h"

typedef struct {
    int rank;
    bool has_mpi;
    logger log;
    oxbow_context *context; // NULL until a command needs it
} process;

static oxbow_status open_context(process *self, const command *chosen) {
    const launch launched = find_launch();
    oxbow_context_options options = logger_options(&self->log);
    if (chosen->on_first_rank || launched.processes == 1)
        return oxbow_context_create(&options, &self->context);
    int provided, ranks;
    prepare_mpi();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &self->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    self->has_mpi = true;
    relay_install(&options);
    TRY(oxbow_context_create_mpi(MPI_COMM_WORLD, &options, &self->context));
    if (ranks == 1)
        return launched.processes > 1 ? refuse_launch(launched) : OXBOW_OK;
    return oxbow_context_agree(self->context, watchdog_start(self->context, self->rank));
}

static oxbow_status read_settings(const command *chosen, char **words, settings *given) {
    TRY(settings_parse(given, words, chosen->most_operands));
    if (given->operand_count < chosen->least_operands)
        return REFUSE("usage: %s; --help shows examples", usage_of(chosen).text);
    return chosen->prepare != NULL ? chosen->prepare(given) : OXBOW_OK;
}

static oxbow_status run_command(process *self, const command *chosen, char **words) {
    if (chosen->on_first_rank && self->rank != 0)
        return OXBOW_OK;
    settings given = {.function = chosen->function, .may_be_quiet = chosen->may_be_quiet};
    oxbow_status status = open_context(self, chosen);
    if (status == OXBOW_OK) {
        status = read_settings(chosen, words, &given);
        status = oxbow_context_agree(self->context,
                                     self->has_mpi ? compare_settings(&given, status) : status);
    }
    self->log = (logger){.speaks = self->rank == 0,
                         .shows_notes = !given.is_quiet && !chosen->is_terse,
                         .shows_report = !given.is_quiet};
    if (status == OXBOW_OK) {
        relay_start(&given);
        status = chosen->call(self->context, &given);
        relay_finish(status);
    }
    logger_end(&self->log);
    settings_free(&given);
    return status;
}

static bool asks_for_help(char **words) {
    for (; *words != NULL; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

// How many words of the command's name the arguments begin with; `whole` says if that is all.
static size_t words_matched(const command *each, char **words, bool *whole) {
    const char *name = each->name;
    size_t count = 0;
    for (; *name != '\0' && words[count] != NULL; count++) {
        const size_t length = strcspn(name, " ");
        if (strlen(words[count]) != length || strncmp(words[count], name, length) != 0)
            break;
        name += length + (name[length] == ' ');
    }
    *whole = *name == '\0';
    return count;
}

// With no command, or half of one, only help can be meant.
static oxbow_status explain(const process *self, char **words, bool help) {
    const bool prints = self->rank == 0;
    bool known = false, whole;
    for (const command *each = commands; each->name != NULL; each++) {
        if (words_matched(each, words, &whole) == 0)
            continue;
        if (help && prints) {
            printf("%s", known ? "\n" : "");
            print_help(each);
        }
        known = true;
    }
    if (known)
        return help ? OXBOW_OK : REFUSE("'oxbow %s' needs 'graph' or 'updates' next", words[0]);
    if (words[0] != NULL && words[0][0] != '-')
        return REFUSE("'%s' is not a command; 'oxbow --help' lists them", words[0]);
    if (prints)
        print_overview(help ? stdout : stderr);
    return help ? OXBOW_OK : REFUSE("a command is missing");
}

static oxbow_status dispatch(process *self, char **words) {
    if (words[0] != NULL && strcmp(words[0], "--version") == 0) {
        if (self->rank == 0)
            printf("oxbow %s\n", oxbow_version());
        return OXBOW_OK;
    }
    const bool help_first = words[0] != NULL && strcmp(words[0], "help") == 0;
    const bool help = help_first || asks_for_help(words);
    words += help_first;
    for (const command *each = commands; each->name != NULL; each++) {
        bool whole;
        const size_t count = words_matched(each, words, &whole);
        if (whole && !help)
            return run_command(self, each, words + count);
        if (whole && self->rank == 0)
            print_help(each);
        if (whole)
            return OXBOW_OK;
    }
    return explain(self, words, help);
}

int main(int count, char **words) {
    process self = {.rank = find_launch().rank}; // until a command needs MPI
    signal(SIGXFSZ, SIG_IGN); // a write past the limit on file size then fails like any other
    oxbow_status status = count > 0 ? dispatch(&self, words + 1) : OXBOW_OK;
    const bool has_written = fflush(stdout) == 0 && !ferror(stdout);
    if (status == OXBOW_OK && !has_written)
        status = oxbow_fail(OXBOW_FAILED, "cannot write standard output: %s", strerror(errno));
    if (status != OXBOW_OK && self.rank == 0)
        fprintf(stderr, "oxbow: %s%s\n", status != OXBOW_STOPPED ? "error: " : "",
                oxbow_message_with_prefix("--"));
    // No rank ends before the first has said why, or a launcher might end that one too.
    if (!self.has_mpi && self.rank != 0)
        status = OXBOW_OK;
    watchdog_finish(status);
    const bool finalizes =
        self.has_mpi && (self.context == NULL || oxbow_context_may_finalize(self.context));
    oxbow_context_destroy(self.context);
    if (finalizes)
        MPI_Finalize();
    return (int)status;
}
