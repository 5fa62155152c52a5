// The text of --help, from the commands and the library's options.
#ifndef OX_CLI_HELP_H
#define OX_CLI_HELP_H

#include <stdio.h>

#include "cli/commands.h"

typedef struct {
    char text[512];
} usage;

// Such as "oxbow convert IN OUT".
usage usage_of(const command *chosen);

void print_overview(FILE *out);
void print_help(const command *chosen);

#endif
