#include "io/options/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"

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

static const char *choices_of(const oxbow_option *option) {
    return option->value == NULL                      ? flag_values
           : islower((unsigned char)option->value[0]) ? option->value
                                                      : NULL;
}

const oxbow_option *ox_options_find(const ox_options *options, const char *name) {
    for (size_t i = 0; options->groups.of[i] != NULL; i++)
        for (const oxbow_option *option = options->groups.of[i]; option->name != NULL; option++)
            if (strcmp(option->name, name) == 0)
                return option;
    return NULL;
}

static const char *value_of(const oxbow_setting *setting) {
    return setting->value != NULL ? setting->value : "true";
}

ox_status ox_options_blame(const ox_options *options, const char *name) {
    const oxbow_setting *setting = ox_options_setting(options, name);
    if (setting->file == NULL)
        return OX_REFUSE("`%s`: %s", name, ox_message());
    return OX_REFUSE("%s:%zu: %s: %s", setting->file, setting->line, name, ox_message());
}

// A later value replaces an earlier one, unless that would lose a path or a list, or a line of a
// file. A failure gives the cause alone.
static ox_status check(const oxbow_option *option, const oxbow_setting *setting, bool is_set) {
    if (option->value != NULL && setting->value == NULL)
        return OX_REFUSE("it needs a value: %s", option->value);
    if (choices_of(option) != NULL)
        OX_TRY(ox_choose(value_of(setting), choices_of(option), &(int){0}));
    if (value_of(setting)[0] == '\0')
        return OX_REFUSE("the value is empty");
    if (is_set && (option->traits & OXBOW_REPEATS) == 0 &&
        (setting->file != NULL || (option->traits & (OXBOW_IS_LIST | OXBOW_IS_PATH)) != 0))
        return OX_REFUSE("it is given twice");
    return OX_OK;
}

ox_status ox_options_open(ox_options *options, ox_option_groups groups,
                          const oxbow_setting *settings) {
    *options = (ox_options){.groups = groups, .settings = settings};
    for (const oxbow_setting *setting = settings; setting != NULL && setting->name != NULL;
         setting++) {
        const oxbow_option *option = ox_options_find(options, setting->name);
        if (option == NULL)
            return OX_REFUSE("there is no option `%s` here", setting->name);
        const bool is_set = ox_options_setting(options, setting->name) != NULL;
        options->count++;
        if (check(option, setting, is_set) != OX_OK)
            return ox_options_blame(options, setting->name);
    }
    return OX_OK;
}

const oxbow_setting *ox_options_setting(const ox_options *options, const char *name) {
    for (size_t i = options->count; i-- > 0;)
        if (strcmp(options->settings[i].name, name) == 0)
            return &options->settings[i];
    return NULL;
}

const char *ox_options_text(const ox_options *options, const char *name) {
    const oxbow_setting *setting = ox_options_setting(options, name);
    return setting != NULL ? value_of(setting) : NULL;
}

int ox_options_choice(const ox_options *options, const char *name) {
    const char *text = ox_options_text(options, name);
    int place = 0;
    if (text != NULL)
        ox_choose(text, choices_of(ox_options_find(options, name)), &place);
    return place;
}

bool ox_options_flag(const ox_options *options, const char *name) {
    return ox_options_choice(options, name) % 2 == 1;
}

ox_status ox_options_require(const ox_options *options, const char *name) {
    return ox_options_setting(options, name) != NULL ? OX_OK : OX_REFUSE("`%s` is missing", name);
}

ox_status ox_options_refuse(const ox_options *options, const char *names, const char *advice) {
    for (size_t i = 0; i < options->count; i++)
        if (ox_choose(options->settings[i].name, names, &(int){0}) == OX_OK)
            return OX_REFUSE("`%s` %s", options->settings[i].name, advice);
    return OX_OK;
}

ox_status ox_options_number(const ox_options *options, const char *name, uint64_t least,
                            uint64_t most, uint64_t *number) {
    const oxbow_setting *setting = ox_options_setting(options, name);
    if (setting == NULL)
        return OX_OK;
    ox_name value;
    if (ox_parse_name(ox_span_of(setting->value), &value) != OX_OK || (uint64_t)value < least ||
        (uint64_t)value > most) {
        ox_set_message("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, setting->value,
                       least, most);
        return ox_options_blame(options, name);
    }
    *number = (uint64_t)value;
    return OX_OK;
}

const oxbow_option ox_seed_options[] = {
    {"seed", "S", "For a sample of sources, and for the hash of sketches; 1 by default", 0}, {0}};

ox_status ox_options_seed(const ox_options *options, uint64_t *seed) {
    *seed = OX_DEFAULT_SEED;
    return ox_options_number(options, "seed", 0, INT64_MAX, seed);
}

ox_status ox_options_name(const ox_options *options, const char *name, ox_naming *naming,
                          ox_name *vertex) {
    const oxbow_setting *setting = ox_options_setting(options, name);
    const ox_status status =
        setting != NULL ? ox_naming_parse(naming, ox_span_of(setting->value), vertex) : OX_OK;
    if (status == OX_BAD_INPUT && !naming->is_text && strchr(setting->value, ',') != NULL)
        ox_set_message("it takes one vertex, not the list '%s'", setting->value);
    return status == OX_BAD_INPUT ? ox_options_blame(options, name) : status;
}

ox_status ox_options_duration(const ox_options *options, const char *name, double *seconds) {
    static const double lengths[] = {1, 1, 60, 60, 3600, 86400, 604800};
    const oxbow_setting *setting = ox_options_setting(options, name);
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
    return ox_options_blame(options, name);
}

ox_status ox_options_seconds(const ox_options *options, const char *name, uint64_t *seconds) {
    double duration = (double)*seconds;
    OX_TRY(ox_options_duration(options, name, &duration));
    *seconds = (uint64_t)duration;
    return (double)*seconds == duration ? OX_OK
                                        : OX_REFUSE("`%s` must be a whole number of seconds", name);
}

ox_status ox_options_size(const ox_options *options, const char *name, uint64_t *bytes) {
    const oxbow_setting *setting = ox_options_setting(options, name);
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
        return ox_options_blame(options, name);
    }
    *bytes = (uint64_t)size;
    return OX_OK;
}

// Takes the next item off a list between commas, which quotes may hold. `*at` is NULL after the
// last.
static ox_span next_item(const char **at) {
    const char *begin = *at + strspn(*at, " \t"), *end = begin;
    while (*end == '"') {
        end = strchrnul(end + 1, '"');
        end += *end != '\0';
    }
    end = strchrnul(end, ',');
    *at = *end == ',' ? end + 1 : NULL;
    return ox_trim((ox_span){begin, end});
}

// Such as a range, or a list with another separator.
static bool has_several_numbers(ox_span item) {
    const size_t digits = strspn(item.begin, "0123456789");
    const char *rest = item.begin + digits;
    return digits > 0 && rest < item.end &&
           (strchr(" ;:-", *rest) != NULL || strncmp(rest, "..", 2) == 0) &&
           strspn(rest, "0123456789 ;:-.") >= (size_t)(item.end - rest);
}

ox_status ox_options_names(const ox_options *options, const char *name, ox_naming *naming,
                           ox_name **list, size_t *count) {
    const char *at = ox_options_text(options, name);
    OX_NEW(*list, at != NULL ? strlen(at) + 1 : 1);
    for (*count = 0; at != NULL; ++*count) {
        const ox_span item = next_item(&at);
        const ox_status status = ox_naming_parse(naming, item, &(*list)[*count]);
        if (status == OX_BAD_INPUT && !naming->is_text && has_several_numbers(item))
            ox_set_message("'%s' is not one number; list each, between commas",
                           ox_excerpt_of(item).text);
        OX_TRY(status == OX_BAD_INPUT ? ox_options_blame(options, name) : status);
    }
    return OX_OK;
}

static bool has_label(const char *list) {
    while (list != NULL) {
        const ox_span item = next_item(&list);
        if (strspn(item.begin, "0123456789+-.\"") < ox_span_length(item))
            return true;
    }
    return false;
}

bool ox_options_have_sources(const ox_options *options, bool as_labels) {
    for (size_t i = 0; i < options->count; i++) {
        const oxbow_setting *setting = &options->settings[i];
        const oxbow_option *option = ox_options_find(options, setting->name);
        if ((option->traits & OXBOW_HAS_SOURCES) == 0)
            continue;
        if (as_labels ? (option->traits & OXBOW_IS_LIST) != 0 && has_label(setting->value)
                      : option->value != NULL || ox_options_flag(options, setting->name))
            return true;
    }
    return false;
}

void ox_options_describe(const ox_options *options, const char *prefix, ox_text *text) {
    for (size_t i = 0; i < options->count; i++) {
        const oxbow_setting *setting = &options->settings[i];
        const char *value = value_of(setting);
        ox_text_add(text, "%s%s%s", text->length > 0 ? " " : "", prefix, setting->name);
        if (ox_options_find(options, setting->name)->value != NULL || strcmp(value, "true") != 0)
            ox_text_add(text, strchr(value, ' ') != NULL ? "='%s'" : "=%s", value);
    }
}
