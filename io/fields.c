#include "io/fields.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static size_t length_of(ox_span text) {
    return (size_t)(text.end - text.begin);
}

ox_span ox_trim(ox_span text) {
    while (text.begin < text.end && is_blank(*text.begin))
        text.begin++;
    while (text.begin < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

ox_span ox_span_of(const char *string) {
    return (ox_span){string, string + strlen(string)};
}

bool ox_span_is(ox_span text, const char *word) {
    return length_of(text) == strlen(word) && memcmp(text.begin, word, length_of(text)) == 0;
}

ox_excerpt ox_excerpt_of(ox_span text) {
    ox_excerpt excerpt = {""};
    const size_t length = OX_MIN(length_of(text), 40);
    for (size_t i = 0; i < length; i++) {
        const unsigned char letter = (unsigned char)text.begin[i];
        excerpt.text[i] = (char)(letter < ' ' || letter == 127 ? '?' : letter);
    }
    if (length < length_of(text))
        memcpy(excerpt.text + length, "...", 4);
    return excerpt;
}

// Tabs divide a line unless it has spaces too, or uses a run of them to line up its second column.
char ox_separator_of(ox_span line, bool has_text) {
    bool tab = false, comma = false, tab_before_comma = false, only_tabs = true;
    line = ox_trim(line);
    for (const char *at = line.begin; at < line.end && *at != '#'; at++) {
        if (*at == ';')
            return ';';
        only_tabs &= *at != ' ' && (tab || *at != '\t' || at[1] != '\t');
        tab |= *at == '\t';
        tab_before_comma |= *at == ',' && tab && !comma;
        comma |= *at == ',';
    }
    if (comma)
        return tab_before_comma ? '\t' : ',';
    return tab && (only_tabs || has_text) ? '\t' : ' ';
}

static inline void add_field(ox_fields *fields, uint32_t number, ox_span field) {
    if (length_of(field) >= 2 && *field.begin == '"' && field.end[-1] == '"')
        field = (ox_span){field.begin + 1, field.end - 1};
    if (number < OX_MOST_FIELDS)
        fields->field[number] = field;
    if (field.begin < field.end)
        fields->count = number + 1;
}

static void split_at_blanks(ox_span line, ox_fields *fields) {
    for (uint32_t number = 0;; number++) {
        while (line.begin < line.end && is_blank(*line.begin))
            line.begin++;
        if (line.begin == line.end || *line.begin == '#')
            return;
        const char *begin = line.begin;
        while (line.begin < line.end && !is_blank(*line.begin))
            line.begin++;
        add_field(fields, number, (ox_span){begin, line.begin});
    }
}

void ox_split(ox_span line, char separator, ox_fields *fields) {
    fields->count = 0;
    fields->separator = separator;
    // Files with tabs are often continued by hand, with spaces.
    if (separator == ' ' ||
        (separator == '\t' && memchr(line.begin, '\t', length_of(line)) == NULL)) {
        split_at_blanks(line, fields);
        return;
    }
    const char *at = line.begin;
    for (uint32_t number = 0;; number++, at++) {
        const char *begin = at;
        bool quoted = false;
        for (; at < line.end && (quoted || (*at != separator && *at != '#')); at++)
            quoted ^= *at == '"';
        add_field(fields, number, ox_trim((ox_span){begin, at}));
        if (at == line.end || *at == '#')
            return;
    }
}

ox_status ox_parse_name(ox_span field, ox_name *name) {
    const char *first = field.begin + (field.begin < field.end && *field.begin == '+'), *at = first;
    uint64_t value = 0;
    for (; at < field.end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    const ptrdiff_t digits = at - first;
    if (at < field.end && *at == '.')
        for (at++; at < field.end && *at == '0';)
            at++;
    if (field.begin == field.end)
        return OX_REFUSE("a vertex is missing");
    if (digits == 0 || at < field.end)
        return OX_REFUSE("'%s' is not a vertex: names are whole numbers from 0",
                         ox_excerpt_of(field).text);
    if (digits > 1 && *first == '0')
        return OX_REFUSE("'%s' is not a vertex: names are whole numbers, without leading zeros",
                         ox_excerpt_of(field).text);
    if (digits > 19 || value > INT64_MAX)
        return OX_REFUSE("vertex %s is too large: names are below 2^63", ox_excerpt_of(field).text);
    *name = (ox_name)value;
    return OX_OK;
}

// Up to 15 digits and a power of ten are both exact, so their quotient is correctly rounded.
static bool parse_short_decimal(ox_span field, double *number) {
    uint64_t digits = 0, scale = 1;
    const char *at = field.begin;
    for (; at < field.end && is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    if (at == field.begin || length_of(field) > 15)
        return false;
    if (at < field.end && *at == '.')
        for (at++; at < field.end && is_digit(*at); at++, scale *= 10)
            digits = digits * 10 + (uint64_t)(*at - '0');
    *number = scale == 1 ? (double)digits : (double)digits / (double)scale;
    return at == field.end;
}

static bool parse_any_decimal(ox_span field, double *number) {
    char copy[400], *end;
    const size_t length = length_of(field);
    if (length >= sizeof copy)
        return false;
    for (size_t i = 0; i < length; i++) {
        copy[i] = (char)(field.begin[i] == ',' ? '.' : field.begin[i]);
        if (!is_digit(copy[i]) && (copy[i] == '\0' || strchr("+-.eE", copy[i]) == NULL))
            return false;
    }
    copy[length] = '\0';
    *number = strtod(copy, &end);
    return end == copy + length;
}

ox_status ox_check_weight(double weight, bool for_paths) {
    if (!isfinite(weight))
        return OX_REFUSE("a weight must be a finite number");
    if (for_paths && weight < 0)
        return OX_REFUSE("weight %s is negative; shortest paths need weights from 0 to 1e280",
                         ox_show_exact(weight).text);
    if (for_paths && weight > OX_MAX_PATH_WEIGHT)
        return OX_REFUSE("weight %s is too large; shortest paths need weights from 0 to 1e280",
                         ox_show_exact(weight).text);
    return OX_OK;
}

// Beside tabs, 1,200 could be either number.
static bool has_doubtful_comma(ox_span field, char separator) {
    const char *comma = memchr(field.begin, ',', length_of(field));
    if (comma == NULL || separator == ';')
        return false;
    return separator != '\t' || (field.end - comma == 4 && *field.begin != '0');
}

ox_status ox_parse_weight(ox_span field, char separator, bool for_paths, double *weight) {
    if (parse_short_decimal(field, weight))
        return OX_OK;
    if (field.begin == field.end)
        return OX_REFUSE("a weight is empty");
    if (has_doubtful_comma(field, separator))
        return OX_REFUSE("the comma in '%s' could mark thousands or decimals; write the number "
                         "without it, or with a point",
                         ox_excerpt_of(field).text);
    if (!parse_any_decimal(field, weight))
        return OX_REFUSE("'%s' is not a weight: weights are finite numbers",
                         ox_excerpt_of(field).text);
    if (*weight == 0)
        *weight = 0;
    return ox_check_weight(*weight, for_paths);
}
