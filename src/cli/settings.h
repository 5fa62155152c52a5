// A command's settings, from its arguments and from a study file. The library checks their values.
#ifndef OX_CLI_SETTINGS_H
#define OX_CLI_SETTINGS_H

#include <oxbow.h>

#define TRY(call)                          \
    do {                                   \
        const oxbow_status tried = (call); \
        if (tried != OXBOW_OK)             \
            return tried;                  \
    } while (0)
#define REFUSE(...) oxbow_fail(OXBOW_BAD_INPUT, __VA_ARGS__)

enum { MOST_OPERANDS = 2 };

// Start it zeroed but for the first two.
typedef struct {
    const char *function; // of the library, whose options these are
    bool may_be_quiet;    // so it has the program's own option too
    const char *operands[MOST_OPERANDS];
    size_t operand_count;
    const oxbow_option *before_operand; // the option right before the latest operand, if any
    oxbow_setting *list;                // for the library; NULL while it is empty
    size_t count;
    bool has_quiet, is_quiet;
} settings;

// The groups of its options, and then NULL.
const oxbow_option *settings_group(const settings *self, size_t group);
// An unknown name is refused, with the nearest known one.
oxbow_status settings_find(const settings *self, const char *name, const char *dashes,
                           const oxbow_option **option);

// Takes --name value, --name=value, flags and up to `most_operands` other words.
oxbow_status settings_parse(settings *self, char **words, size_t most_operands);
// For a refusal of the latest operand, which may have been meant for the option before it: adds
// what that option takes to the message.
oxbow_status settings_blame_operand(const settings *self);
// Adds a study file's settings, except those that the command line has made.
oxbow_status settings_read_study(settings *given, const char *path);
// It copies the value.
oxbow_status settings_add(settings *self, oxbow_setting setting);
// The last setting of an option, or NULL.
const oxbow_setting *settings_get(const settings *self, const char *name);
void settings_free(settings *self);

#endif
