#include "cli/help.h"

#include <string.h>

usage usage_of(const command *chosen) {
    usage line;
    snprintf(line.text, sizeof line.text, "oxbow %s%s%s", chosen->name,
             chosen->operands[0] != '\0' ? " " : "", chosen->operands);
    for (size_t i = 0; chosen->takes_table && oxbow_table_name(i) != NULL; i++) {
        const size_t length = strlen(line.text);
        snprintf(line.text + length, sizeof line.text - length, "%c%s", i == 0 ? ' ' : '|',
                 oxbow_table_name(i));
    }
    return line;
}

void print_overview(FILE *out) {
    fprintf(
        out,
        "Oxbow keeps shortest paths, cycle counts and centrality exact while a graph changes.\n\n"
        "Usage: oxbow COMMAND [options]\n\n");
    for (const command *each = commands; each->name != NULL; each++)
        fprintf(out, "  %-18s%s\n", each->name, each->purpose);
    fprintf(
        out,
        "\nExample:\n"
        "  oxbow generate graph road --vertices 100000 --out road.h5\n"
        "  oxbow generate updates --graph road.h5 --kind global --changes 1000 --out road.updates\n"
        "  mpirun -np 2 oxbow run --graph road.h5 --updates road.updates --sssp 0 --out paths.h5\n"
        "  oxbow export paths.h5 distances\n\n"
        "'oxbow COMMAND --help' shows its options and examples; 'oxbow --version' the version.\n");
}

static void print_option(const oxbow_option *option) {
    enum { HELP_COLUMN = 26 };
    const int width = printf("  --%s %s", option->name, option->value != NULL ? option->value : "");
    printf(width < HELP_COLUMN ? "%*s" : "\n%*s", HELP_COLUMN - (width < HELP_COLUMN ? width : 0),
           "");
    bool is_in_name = false;
    for (const char *letter = option->help; *letter != '\0'; letter++) {
        is_in_name ^= *letter == '`';
        if (*letter != '`')
            putchar(*letter);
        else if (is_in_name)
            fputs("--", stdout);
    }
    putchar('\n');
}

void print_help(const command *chosen) {
    const settings none = {.function = chosen->function, .may_be_quiet = chosen->may_be_quiet};
    printf("%s.\n\nUsage: %s [options]\n\n", chosen->purpose, usage_of(chosen).text);
    for (size_t i = 0; settings_group(&none, i) != NULL; i++) {
        for (const oxbow_option *option = settings_group(&none, i); option->name != NULL; option++)
            print_option(option);
        printf("\n");
    }
    printf("Examples:\n%s", chosen->examples);
}
