#include "cli/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "io/tables/fields.h"

enum { LONGEST_NAME = 32 };

// Levenshtein's, on the start of `typed`.
static size_t edit_distance(const char *typed, const char *name) {
    const size_t length = OX_MIN(strlen(typed), LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name != '\0'; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (tolower((unsigned char)typed[i - 1]) != *name);
            diagonal = row[i];
            row[i] = OX_MIN(replaced, OX_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

ox_status ox_options_find(const ox_options *options, const char *name, const char *dashes,
                          const ox_option **option) {
    const char *nearest = "help";
    for (size_t i = 0; i < OX_OPTION_TABLES && options->tables[i] != NULL; i++) {
        for (*option = options->tables[i]; (*option)->name != NULL; ++*option) {
            if (strcmp((*option)->name, name) == 0)
                return OX_OK;
            if (strcmp(nearest, "help") == 0 ||
                edit_distance(name, (*option)->name) < edit_distance(name, nearest))
                nearest = (*option)->name;
        }
    }
    if (dashes[0] != '\0' && 2 * edit_distance(name, nearest) > strlen(name))
        return OX_REFUSE("unknown option '%s%s'; --help lists the options", dashes, name);
    return OX_REFUSE("unknown option '%s%s'; the nearest is '%s%s'", dashes, name, dashes, nearest);
}

ox_status ox_choose(const char *word, const char *choices, int *place) {
    const char *choice = choices;
    for (*place = 0; *choice != '\0'; ++*place) {
        const size_t length = strcspn(choice, "|");
        if (strlen(word) == length && strncasecmp(word, choice, length) == 0)
            return OX_OK;
        choice += length + (choice[length] == '|');
    }
    return OX_REFUSE("'%s' is not one of %s", word, choices);
}

static const char flag_values[] = "false|true|no|yes|off|on"; // the odd places are true

static const char *choices_of(const ox_option *option) {
    return option->value == NULL                      ? flag_values
           : islower((unsigned char)option->value[0]) ? option->value
                                                      : NULL;
}

ox_status ox_options_blame(const ox_options *options, const ox_setting *setting) {
    if (setting->line == 0)
        return OX_REFUSE("--%s: %s", setting->option->name, ox_message());
    return OX_REFUSE("%s:%zu: %s: %s", options->study, setting->line, setting->option->name,
                     ox_message());
}

ox_status ox_options_add(ox_options *options, const ox_option *option, const char *value,
                         size_t line) {
    ox_setting setting = {option, NULL, line};
    int place;
    if (choices_of(option) != NULL && ox_choose(value, choices_of(option), &place) != OX_OK)
        return ox_options_blame(options, &setting);
    const bool repeated =
        (option->traits & OX_REPEATS) == 0 && ox_options_setting(options, option->name) != NULL;
    if (value[0] == '\0' ||
        (repeated && (line != 0 || (option->traits & (OX_IS_LIST | OX_IS_PATH)) != 0))) {
        ox_set_message(value[0] == '\0' ? "the value is empty" : "it is given twice");
        return ox_options_blame(options, &setting);
    }
    OX_RESERVE(options->settings, options->capacity, options->count + 1);
    OX_NEW(setting.value, strlen(value) + 1);
    memcpy(setting.value, value, strlen(value) + 1);
    options->settings[options->count++] = setting;
    return OX_OK;
}

// Takes the option at `**words`, and moves to its last word.
static ox_status parse_option(ox_options *options, char ***words) {
    const char *word = **words + strspn(**words, "-"), *equals = strchr(word, '=');
    char name[2 * LONGEST_NAME] = "";
    memcpy(name, word, OX_MIN(strcspn(word, "="), sizeof name - 1));
    const ox_option *option;
    OX_TRY(ox_options_find(options, name, "--", &option));
    if (equals != NULL || option->value == NULL)
        return ox_options_add(options, option, equals != NULL ? equals + 1 : "true", 0);
    const char *value = *++*words;
    if (value == NULL || strncmp(value, "--", 2) == 0)
        return OX_REFUSE("--%s needs a value: %s", name, option->value);
    return ox_options_add(options, option, value, 0);
}

ox_status ox_options_parse(ox_options *options, char **words, size_t most_operands) {
    for (; *words != NULL; words++) {
        if ((*words)[0] == '-' && (*words)[1] != '\0')
            OX_TRY(parse_option(options, &words));
        else if (options->operand_count < most_operands)
            options->operands[options->operand_count++] = *words;
        else
            return OX_REFUSE("'%s' is one argument too many", *words);
    }
    return OX_OK;
}

void ox_options_free(ox_options *options) {
    for (size_t i = 0; i < options->count; i++)
        free(options->settings[i].value);
    free(options->settings);
}

const ox_setting *ox_options_setting(const ox_options *options, const char *name) {
    for (size_t i = options->count; i-- > 0;)
        if (strcmp(options->settings[i].option->name, name) == 0)
            return &options->settings[i];
    return NULL;
}

const char *ox_options_text(const ox_options *options, const char *name) {
    const ox_setting *setting = ox_options_setting(options, name);
    return setting != NULL ? setting->value : NULL;
}

int ox_options_choice(const ox_options *options, const char *name) {
    const ox_setting *setting = ox_options_setting(options, name);
    int place = 0;
    if (setting != NULL)
        ox_choose(setting->value, choices_of(setting->option), &place);
    return place;
}

bool ox_options_flag(const ox_options *options, const char *name) {
    return ox_options_choice(options, name) % 2 == 1;
}

ox_status ox_options_require(const ox_options *options, const char *name) {
    return ox_options_setting(options, name) != NULL
               ? OX_OK
               : OX_REFUSE("--%s is missing; --help shows examples", name);
}

ox_status ox_options_number(const ox_options *options, const char *name, uint64_t least,
                            uint64_t most, uint64_t *number) {
    const ox_setting *setting = ox_options_setting(options, name);
    if (setting == NULL)
        return OX_OK;
    ox_name value;
    if (ox_parse_name(ox_span_of(setting->value), &value) != OX_OK || (uint64_t)value < least ||
        (uint64_t)value > most) {
        ox_set_message("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, setting->value,
                       least, most);
        return ox_options_blame(options, setting);
    }
    *number = (uint64_t)value;
    return OX_OK;
}

ox_status ox_options_name(const ox_options *options, const char *name, ox_naming *naming,
                          ox_name *vertex) {
    const ox_setting *setting = ox_options_setting(options, name);
    const ox_status status =
        setting != NULL ? ox_naming_parse(naming, ox_span_of(setting->value), vertex) : OX_OK;
    return status == OX_BAD_INPUT ? ox_options_blame(options, setting) : status;
}

ox_status ox_options_duration(const ox_options *options, const char *name, double *seconds) {
    static const double lengths[] = {1, 1, 60, 60, 3600, 86400, 604800};
    const ox_setting *setting = ox_options_setting(options, name);
    if (setting == NULL)
        return OX_OK;
    char *unit;
    int place = 0;
    const double count = strtod(setting->value, &unit);
    unit += strspn(unit, " ");
    // A capital M may be meant for months.
    const bool is_known =
        ox_choose(unit, "|s|m|min|h|d|w", &place) == OX_OK && strcmp(unit, "M") != 0;
    *seconds = is_known ? round(count * lengths[place] * 1e6) / 1e6 : 0;
    if (*seconds > 0 && *seconds <= 0x1p40)
        return OX_OK;
    ox_set_message("'%s' is not a duration above 0, such as 90 (seconds), 15m, 2h or 30d",
                   setting->value);
    return ox_options_blame(options, setting);
}

ox_status ox_options_size(const ox_options *options, const char *name, uint64_t *bytes) {
    const ox_setting *setting = ox_options_setting(options, name);
    if (setting == NULL)
        return OX_OK;
    char *unit;
    double size = strtod(setting->value, &unit);
    int place;
    const bool known = ox_choose(unit + strspn(unit, " "),
                                 "|B|byte|K|KB|KiB|M|MB|MiB|G|GB|GiB|T|TB|TiB", &place) == OX_OK;
    for (int power = 0; power < place / 3; power++)
        size *= 1024;
    if (!known || !(size >= 1 && size < 0x1p62)) {
        ox_set_message("'%s' is not a size such as 512M or 4G", setting->value);
        return ox_options_blame(options, setting);
    }
    *bytes = (uint64_t)size;
    return OX_OK;
}

void ox_options_describe(const ox_options *options, ox_text *text) {
    for (size_t i = 0; i < options->count; i++) {
        const ox_setting *setting = &options->settings[i];
        ox_text_add(text, "%s--%s", text->length > 0 ? " " : "", setting->option->name);
        if (setting->option->value != NULL || strcmp(setting->value, "true") != 0)
            ox_text_add(text, strchr(setting->value, ' ') != NULL ? "='%s'" : "=%s",
                        setting->value);
    }
}
