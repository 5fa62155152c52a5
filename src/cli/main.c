// Finds the command, runs it on every rank, and reports a failure once.
#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "base/version.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/watchdog.h"
#include "mpi/launcher.h"

static const ox_command *const commands[] = {
    &ox_run_command,     &ox_export_command,         &ox_path_command,
    &ox_convert_command, &ox_generate_graph_command, &ox_generate_updates_command,
    &ox_info_command,    &ox_doctor_command};

static void print_overview(FILE *out) {
    fprintf(
        out,
        "Oxbow keeps shortest paths, cycle counts and betweenness exact while a graph changes.\n\n"
        "Usage: oxbow COMMAND [options]\n\n");
    for (size_t i = 0; i < OX_COUNT_OF(commands); i++)
        fprintf(out, "  %-18s%s\n", commands[i]->name, commands[i]->purpose);
    fprintf(
        out,
        "\nExample:\n"
        "  oxbow generate graph road --vertices 100000 --out road.h5\n"
        "  oxbow generate updates --graph road.h5 --kind global --changes 1000 --out road.updates\n"
        "  mpirun -np 2 oxbow run --graph road.h5 --updates road.updates --sssp 0 --out paths.h5\n"
        "  oxbow export paths.h5 distances\n\n"
        "'oxbow COMMAND --help' shows its options and examples; 'oxbow --version' the version.\n");
}

static void print_help(const ox_command *command) {
    printf("%s.\n\nUsage: oxbow %s %s%s[options]\n\n", command->purpose, command->name,
           command->operands, command->operands[0] != '\0' ? " " : "");
    for (size_t i = 0; i < OX_OPTION_TABLES && command->tables[i] != NULL; i++) {
        for (const ox_option *option = command->tables[i]; option->name != NULL; option++) {
            const int width =
                printf("  --%s %s", option->name, option->value != NULL ? option->value : "");
            if (width < 26)
                printf("%*s%s\n", 26 - width, "", option->help);
            else
                printf("\n%26s%s\n", "", option->help);
        }
        printf("\n");
    }
    printf("Examples:\n%s", command->examples);
}

static bool asks_for_help(char **words) {
    for (; *words != NULL; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

// How many words of the command's name the arguments begin with; `whole` says if that is all.
static size_t words_matched(const ox_command *command, char **words, bool *whole) {
    const char *name = command->name;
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

static ox_status run_command(ox_comm *comm, const ox_command *command, char **words) {
    if (!command->on_first_rank) {
        OX_TRY(ox_comm_open(comm));
        OX_TRY(ox_watchdog_start(comm));
    }
    ox_options options = {.tables = command->tables};
    ox_status status = ox_options_parse(&options, words, command->most_operands);
    if (status == OX_OK && options.operand_count < command->least_operands)
        status = OX_REFUSE("usage: oxbow %s %s; --help shows examples", command->name,
                           command->operands);
    ox_progress_start(comm, ox_options_flag(&options, "quiet"));
    if (status == OX_OK && (comm->rank == 0 || !command->on_first_rank))
        status = command->run(comm, &options);
    ox_options_free(&options);
    return status;
}

// With no command, or half of one, only help can be meant.
static ox_status explain(const ox_comm *comm, char **words, bool help) {
    const bool prints = comm->rank == 0;
    bool known = false, whole;
    for (size_t i = 0; i < OX_COUNT_OF(commands); i++) {
        if (words_matched(commands[i], words, &whole) == 0)
            continue;
        if (help && prints) {
            printf("%s", known ? "\n" : "");
            print_help(commands[i]);
        }
        known = true;
    }
    if (known)
        return help ? OX_OK : OX_REFUSE("'oxbow %s' needs 'graph' or 'updates' next", words[0]);
    if (words[0] != NULL && words[0][0] != '-')
        return OX_REFUSE("'%s' is not a command; 'oxbow --help' lists them", words[0]);
    if (prints)
        print_overview(help ? stdout : stderr);
    return help ? OX_OK : OX_REFUSE("a command is missing");
}

static ox_status dispatch(ox_comm *comm, char **words) {
    if (words[0] != NULL && strcmp(words[0], "--version") == 0) {
        if (comm->rank == 0)
            printf("oxbow %s (%s)\n", ox_version, ox_commit);
        return OX_OK;
    }
    const bool help_first = words[0] != NULL && strcmp(words[0], "help") == 0;
    const bool help = help_first || asks_for_help(words);
    words += help_first;
    for (size_t i = 0; i < OX_COUNT_OF(commands); i++) {
        bool whole;
        const size_t count = words_matched(commands[i], words, &whole);
        if (whole && !help)
            return run_command(comm, commands[i], words + count);
        if (whole && comm->rank == 0)
            print_help(commands[i]);
        if (whole)
            return OX_OK;
    }
    return explain(comm, words, help);
}

int main(int count, char **words) {
    static ox_comm comm;               // the watchdog reads it to the very end
    comm.rank = ox_find_launch().rank; // until a command needs MPI
    signal(SIGXFSZ, SIG_IGN); // a write past the limit on file size then fails like any other
    ox_status status = count > 0 ? dispatch(&comm, words + 1) : OX_OK;
    if (fflush(stdout) != 0 && status == OX_OK)
        status = OX_FAIL("cannot write standard output: %s", strerror(errno));
    if (comm.ranks > 0)
        status = ox_comm_agree(&comm, status);
    else if (comm.rank != 0)
        status = OX_OK; // a launcher would end the first rank before it has said why
    ox_spell_message(&(ox_spelling){"--", ""});
    if (status != OX_OK && comm.rank == 0)
        fprintf(stderr, "oxbow: %s%s\n", status != OX_STOPPED ? "error: " : "", ox_message());
    ox_watchdog_silence();
    ox_comm_close(&comm);
    return (int)status;
}
