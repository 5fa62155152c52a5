// Reading the settings that a caller gives for a function's options. A refusal names the option,
// and the file and line where it was set.
#ifndef OX_IO_OPTIONS_OPTIONS_H
#define OX_IO_OPTIONS_OPTIONS_H

#include "include/oxbow.h"
#include "io/records/naming.h"

// The groups end with NULL.
typedef struct {
    const oxbow_option *of[32];
} ox_option_groups;

// It points to the caller's settings, and owns nothing.
typedef struct {
    ox_option_groups groups;
    const oxbow_setting *settings;
    size_t count;
} ox_options;

// Refuses an unknown name, a missing value, one that is not among the choices, and a repeat.
ox_status ox_options_open(ox_options *options, ox_option_groups groups,
                          const oxbow_setting *settings);

// The declaration of an option, or NULL.
const oxbow_option *ox_options_find(const ox_options *options, const char *name);
// The last setting of an option, or NULL; and its value, or NULL.
const oxbow_setting *ox_options_setting(const ox_options *options, const char *name);
const char *ox_options_text(const ox_options *options, const char *name);
bool ox_options_flag(const ox_options *options, const char *name);
// The position of the value among the option's choices; the first if it is not set.
int ox_options_choice(const ox_options *options, const char *name);

ox_status ox_options_require(const ox_options *options, const char *name);
// Refuses the first of the options in "a|b|c" that is set, with the advice after its name.
ox_status ox_options_refuse(const ox_options *options, const char *names, const char *advice);
// These leave their result as it is if the option is not set.
ox_status ox_options_number(const ox_options *options, const char *name, uint64_t least,
                            uint64_t most, uint64_t *number);
ox_status ox_options_name(const ox_options *options, const char *name, ox_naming *naming,
                          ox_name *vertex);
ox_status ox_options_duration(const ox_options *options, const char *name, double *seconds);
// A duration that must be whole seconds.
ox_status ox_options_seconds(const ox_options *options, const char *name, uint64_t *seconds);
ox_status ox_options_size(const ox_options *options, const char *name, uint64_t *bytes);
// The vertices between its commas, with room for one more. The caller frees them, after a failure
// too.
ox_status ox_options_names(const ox_options *options, const char *name, ox_naming *naming,
                           ox_name **list, size_t *count);

// The option that analytics with a random choice share, and its value.
extern const oxbow_option ox_seed_options[];
enum { OX_DEFAULT_SEED = 1 };
ox_status ox_options_seed(const ox_options *options, uint64_t *seed);

// Whether an option with OXBOW_HAS_SOURCES is set; with `as_labels`, to something that is no
// number.
bool ox_options_have_sources(const ox_options *options, bool as_labels);

// Refuses an option that is set, with the current message as the cause.
ox_status ox_options_blame(const ox_options *options, const char *name);

// The position of `word` among the choices in "a|b|c", or a refusal that lists them.
ox_status ox_choose(const char *word, const char *choices, int *place);

// Appends the settings as a command line would give them.
void ox_options_describe(const ox_options *options, const char *prefix, ox_text *text);

#endif
