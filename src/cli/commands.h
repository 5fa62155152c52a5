// The commands of `oxbow`, each of which is a function of the library.
#ifndef OX_CLI_COMMANDS_H
#define OX_CLI_COMMANDS_H

#include "cli/settings.h"

typedef struct {
    const char *name;     // one word, or two
    const char *function; // the library's
    const char *operands; // as the usage line shows them, with the options that are required
    const char *purpose;
    const char *examples;
    size_t least_operands, most_operands;
    bool takes_table; // as its last operand
    bool may_be_quiet;
    bool is_terse;      // it shows its report, but no notes
    bool on_first_rank; // the other ranks, if any, have nothing to do
    // Optional: completes the settings, on each rank by itself.
    oxbow_status (*prepare)(settings *given);
    oxbow_status (*call)(oxbow_context *context, const settings *given);
} command;

// They end with a NULL name.
extern const command commands[];

#endif
