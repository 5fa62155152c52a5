#include "cli/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 32 };

static const oxbow_option own_options[] = {
    {"quiet", NULL, "No progress or summary; warnings stay", 0}, {0}};

const oxbow_option *settings_group(const settings *self, size_t group) {
    const oxbow_option *options = oxbow_options(self->function, group);
    const bool follows_last = options == NULL && oxbow_options(self->function, group - 1) != NULL;
    return follows_last && self->may_be_quiet ? own_options : options;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's, on the start of `typed`.
static size_t edit_distance(const char *typed, const char *name) {
    const size_t length = least(strlen(typed), LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name != '\0'; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (tolower((unsigned char)typed[i - 1]) != *name);
            diagonal = row[i];
            row[i] = least(replaced, least(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

oxbow_status settings_find(const settings *self, const char *name, const char *dashes,
                           const oxbow_option **option) {
    const char *nearest = "help";
    for (size_t i = 0; settings_group(self, i) != NULL; i++) {
        for (*option = settings_group(self, i); (*option)->name != NULL; ++*option) {
            if (strcmp((*option)->name, name) == 0)
                return OXBOW_OK;
            if (strcmp(nearest, "help") == 0 ||
                edit_distance(name, (*option)->name) < edit_distance(name, nearest))
                nearest = (*option)->name;
        }
    }
    if (dashes[0] != '\0' && 2 * edit_distance(name, nearest) > strlen(name))
        REFUSE("unknown option '%s%s'; --help lists the options", dashes, name);
    else
        REFUSE("unknown option '%s%s'; the nearest is '%s%s'", dashes, name, dashes, nearest);
    return OXBOW_BAD_INPUT; // in full, so that the analyzer sees that this is no success
}

// The command line comes first, and overrides a study file.
static oxbow_status set_quiet(settings *self, oxbow_setting setting) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(setting.value, words[i]) != 0)
            continue;
        if (setting.file == NULL || !self->has_quiet)
            self->is_quiet = i % 2 == 1;
        self->has_quiet = true;
        return OXBOW_OK;
    }
    return setting.file == NULL ? REFUSE("--quiet: '%s' is neither true nor false", setting.value)
                                : REFUSE("%s:%zu: quiet: '%s' is neither true nor false",
                                         setting.file, setting.line, setting.value);
}

oxbow_status settings_add(settings *self, oxbow_setting setting) {
    if (strcmp(setting.name, "quiet") == 0)
        return set_quiet(self, setting);
    oxbow_setting *list = reallocarray(self->list, self->count + 2, sizeof *list);
    if (list == NULL)
        return oxbow_fail(OXBOW_FAILED, "out of memory for the options");
    self->list = list;
    list[self->count] = list[self->count + 1] = (oxbow_setting){0};
    setting.value = strdup(setting.value);
    if (setting.value == NULL)
        return oxbow_fail(OXBOW_FAILED, "out of memory for the options");
    list[self->count++] = setting;
    return OXBOW_OK;
}

// Takes the option at `**words`, and moves to its last word.
static oxbow_status parse_option(settings *self, char ***words, const oxbow_option **taken) {
    const char *word = **words + strspn(**words, "-"), *equals = strchr(word, '=');
    char name[2 * LONGEST_NAME];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    TRY(settings_find(self, name, "--", taken));
    const oxbow_option *option = *taken;
    if (equals != NULL || option->value == NULL)
        return settings_add(self, (oxbow_setting){.name = option->name,
                                                  .value = equals != NULL ? equals + 1 : "true"});
    const char *value = *++*words;
    if (value == NULL || strncmp(value, "--", 2) == 0)
        return REFUSE("--%s needs a value: %s", name, option->value);
    return settings_add(self, (oxbow_setting){.name = option->name, .value = value});
}

oxbow_status settings_blame_operand(const settings *self) {
    const oxbow_option *option = self->before_operand;
    if (option == NULL)
        return OXBOW_BAD_INPUT;
    const char *takes =
        option->value == NULL                   ? "no value, unless it is joined to it by '='"
        : (option->traits & OXBOW_IS_LIST) != 0 ? "a list between commas, without spaces"
        : (option->traits & OXBOW_REPEATS) != 0 ? "one value, and may be repeated for each"
                                                : "one value, which needs quotes if it has spaces";
    return REFUSE("%s. --%s takes %s", oxbow_message(), option->name, takes);
}

oxbow_status settings_parse(settings *self, char **words, size_t most_operands) {
    for (const oxbow_option *previous = NULL; *words != NULL; words++) {
        if ((*words)[0] == '-' && (*words)[1] != '\0') {
            TRY(parse_option(self, &words, &previous));
            continue;
        }
        if (self->operand_count == most_operands) {
            self->before_operand = previous != NULL ? previous : self->before_operand;
            REFUSE("'%s' is one argument too many", *words);
            return settings_blame_operand(self);
        }
        self->operands[self->operand_count++] = *words;
        self->before_operand = previous;
        previous = NULL;
    }
    return OXBOW_OK;
}

const oxbow_setting *settings_get(const settings *self, const char *name) {
    for (size_t i = self->count; i-- > 0;)
        if (strcmp(self->list[i].name, name) == 0)
            return &self->list[i];
    return NULL;
}

void settings_free(settings *self) {
    for (size_t i = 0; i < self->count; i++)
        free((void *)self->list[i].value);
    free(self->list);
}
