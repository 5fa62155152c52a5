// A command's options, from its arguments and from a study file.
#ifndef OX_CLI_OPTIONS_H
#define OX_CLI_OPTIONS_H

#include "io/records/naming.h"

enum { OX_REPEATS = 1, OX_IS_PATH = 2, OX_IS_LIST = 4, OX_HAS_NAMES = 8 };

// A table of these ends with a NULL name.
typedef struct {
    const char *name;
    const char
        *value; // its placeholder in the help; NULL for a flag, and lower-case a|b|c for a choice
    const char *help;
    int traits;
} ox_option;

enum { OX_OPTION_TABLES = 2, OX_MOST_OPERANDS = 2 };

typedef struct {
    const ox_option *option;
    char *value;
    size_t line; // in the study file; 0 on the command line
} ox_setting;

// Start it zeroed but for `tables`.
typedef struct {
    const ox_option *const *tables; // OX_OPTION_TABLES of them; the last may be NULL
    const char *operands[OX_MOST_OPERANDS];
    size_t operand_count;
    const char *study;
    ox_setting *settings;
    size_t count, capacity;
} ox_options;

// Takes --name value, --name=value, flags and up to `most_operands` other words.
ox_status ox_options_parse(ox_options *options, char **words, size_t most_operands);
// Adds a study file's settings, except those that the command line has made already.
ox_status ox_options_read_study(ox_options *options, const char *path);
void ox_options_free(ox_options *options);

// For the two readers above. An unknown name is refused, with the nearest known one.
ox_status ox_options_find(const ox_options *options, const char *name, const char *dashes,
                          const ox_option **option);
ox_status ox_options_add(ox_options *options, const ox_option *option, const char *value,
                         size_t line);

// The last setting of an option, or NULL; and its value, or NULL.
const ox_setting *ox_options_setting(const ox_options *options, const char *name);
const char *ox_options_text(const ox_options *options, const char *name);
bool ox_options_flag(const ox_options *options, const char *name);
// The place of the value among the option's choices; the first if it is not set.
int ox_options_choice(const ox_options *options, const char *name);

ox_status ox_options_require(const ox_options *options, const char *name);
// These leave their result as it is if the option is not set.
ox_status ox_options_number(const ox_options *options, const char *name, uint64_t least,
                            uint64_t most, uint64_t *number);
ox_status ox_options_name(const ox_options *options, const char *name, ox_naming *naming,
                          ox_name *vertex);
ox_status ox_options_duration(const ox_options *options, const char *name, double *seconds);
ox_status ox_options_size(const ox_options *options, const char *name, uint64_t *bytes);

// Refuses a setting, with the current message as the cause.
ox_status ox_options_blame(const ox_options *options, const ox_setting *setting);

// The place of `word` among the choices in "a|b|c", or a refusal that lists them.
ox_status ox_choose(const char *word, const char *choices, int *place);

// Appends the settings as a command line would give them.
void ox_options_describe(const ox_options *options, ox_text *text);

#endif
