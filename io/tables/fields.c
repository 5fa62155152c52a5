#include "io/tables/fields.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "io/tables/scan.h"
#include "kernels/graph/change.h"

static inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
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
    return ox_span_length(text) == strlen(word) &&
           memcmp(text.begin, word, ox_span_length(text)) == 0;
}

bool ox_span_begins(ox_span text, const char *prefix) {
    return ox_span_length(text) >= strlen(prefix) &&
           strncasecmp(text.begin, prefix, strlen(prefix)) == 0;
}

bool ox_spans_match(ox_span text, ox_span other) {
    return ox_span_length(text) == ox_span_length(other) &&
           strncasecmp(text.begin, other.begin, ox_span_length(text)) == 0;
}

bool ox_take_letter(ox_span *text, const char *letters) {
    const bool is_there =
        text->begin < text->end && *text->begin != '\0' && strchr(letters, *text->begin) != NULL;
    text->begin += is_there;
    return is_there;
}

// The bytes of the printable character that the text begins with; 0 if it begins with none.
static size_t printable_length(ox_span text) {
    const unsigned char first = (unsigned char)*text.begin;
    const size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    bool is_whole = length <= ox_span_length(text) &&
                    (length == 1 ? first >= ' ' && first != 127 : first >= 0xc2 && first <= 0xf4);
    for (size_t i = 1; i < length && is_whole; i++)
        is_whole = (unsigned char)text.begin[i] >> 6 == 2;
    return is_whole ? length : 0;
}

bool ox_copy_printable(ox_span text, char *to, size_t room) {
    size_t used = 0;
    while (text.begin < text.end) {
        const size_t printable = printable_length(text), length = OX_MAX(printable, 1);
        if (used + length >= room)
            break;
        memcpy(to + used, printable > 0 ? text.begin : "?", length);
        used += length;
        text.begin += length;
    }
    to[used] = '\0';
    return text.begin == text.end;
}

ox_excerpt ox_excerpt_of(ox_span text) {
    enum { SHOWN_BYTES = 40 };
    ox_excerpt excerpt;
    if (!ox_copy_printable(text, excerpt.text, SHOWN_BYTES + 1))
        memcpy(excerpt.text + strlen(excerpt.text), "...", 4);
    return excerpt;
}

static bool is_letter_of_word(char letter) {
    return (letter & 0x80) != 0 ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z' && (letter | 0x20) != 'e');
}

// Among numbers, tabs divide a line unless it has spaces too, or uses a run of them to line up its
// second column.
char ox_separator_of(ox_span line, bool has_text) {
    bool tab = false, comma = false, semicolon = false, bar = false, quoted = false, words = false;
    bool tab_before_comma = false, tab_after_comma = false, only_tabs = true;
    line = ox_trim(line);
    for (const char *at = line.begin; at < line.end; at++) {
        if (*at == '#' && !quoted &&
            (!words || (is_blank(at[-1]) && at + 1 < line.end && is_blank(at[1]))))
            break;
        quoted ^= *at == '"';
        words |= is_letter_of_word(*at);
        if (quoted)
            continue;
        only_tabs &= *at != ' ' && (tab || *at != '\t' || at[1] != '\t');
        tab |= *at == '\t';
        tab_before_comma |= *at == ',' && tab && !comma;
        tab_after_comma |= *at == '\t' && (at[-1] == ',' || at[-1] == ';');
        comma |= *at == ',';
        semicolon |= *at == ';';
        bar |= *at == '|';
    }
    if (tab && words && !tab_after_comma && (has_text || only_tabs || comma || semicolon))
        return '\t';
    if (semicolon)
        return ';';
    if (comma)
        return tab_before_comma ? '\t' : ',';
    if (tab)
        return only_tabs || has_text ? '\t' : ' ';
    return bar ? '|' : ' ';
}

// Passes the quotes that open at `at`, if any do. Inside them, two quotes stand for one.
static inline const char *pass_quotes(const char *at, const char *end) {
    while (at < end && *at == '"') {
        const char *closing = memchr(at + 1, '"', (size_t)(end - at - 1));
        at = closing != NULL ? closing + 1 : end;
    }
    return at;
}

static inline void add_field(ox_fields *fields, uint32_t number, ox_span field) {
    const bool quoted = ox_span_length(field) >= 2 && *field.begin == '"' && field.end[-1] == '"';
    if (quoted)
        field = (ox_span){field.begin + 1, field.end - 1};
    if (number < OX_MOST_FIELDS) {
        fields->field[number] = field;
        fields->quoted[number] = quoted;
    }
    if (field.begin < field.end)
        fields->count = number + 1;
}

ox_span ox_next_word(ox_span *line) {
    const char *at = line->begin;
    while (at < line->end && is_blank(*at))
        at++;
    const char *begin = at;
    for (at = pass_quotes(at, line->end); at < line->end && !is_blank(*at);)
        at++;
    line->begin = at;
    return (ox_span){begin, at};
}

bool ox_is_among(ox_span word, const char *words) {
    for (ox_span rest = ox_span_of(words != NULL ? words : ""); rest.begin < rest.end;)
        if (ox_spans_match(word, ox_next_word(&rest)))
            return true;
    return false;
}

bool ox_has_word(ox_span text, const char *words) {
    for (const char *at = text.begin; at < text.end; at += at < text.end) {
        const char *begin = at;
        while (at < text.end && (isalnum((unsigned char)*at) || (*at & 0x80) != 0))
            at++;
        if (ox_is_among((ox_span){begin, at}, words))
            return true;
    }
    return false;
}

static void split_at_blanks(ox_span line, bool is_text, ox_fields *fields) {
    for (uint32_t number = 0;; number++) {
        const ox_span word = ox_next_word(&line);
        if (word.begin == word.end ||
            (*word.begin == '#' && (!is_text || ox_span_length(word) == 1)))
            return;
        add_field(fields, number, word);
    }
}

// For a '#' at `at`, after the part `before` of a field.
static bool begins_comment(ox_span before, ox_span line, ox_dialect dialect) {
    const char *at = before.end;
    if (at + 1 == line.end || is_blank(at[1]))
        return ox_span_length(ox_trim(before)) == 0 || !is_letter_of_word(*before.begin);
    if (before.begin == at)
        return ox_trim(line).begin == at ||
               memchr(at, dialect.separator, (size_t)(line.end - at)) == NULL;
    return !is_letter_of_word(*before.begin) && (is_blank(at[-1]) || !dialect.has_header);
}

void ox_split(ox_span line, ox_dialect dialect, ox_fields *fields) {
    const char separator = fields->separator = dialect.separator;
    fields->count = 0;
    fields->has_guards = dialect.has_guards;
    // Files with tabs are often continued by hand, with spaces.
    if (separator == ' ' ||
        (separator == '\t' && memchr(line.begin, '\t', ox_span_length(line)) == NULL)) {
        split_at_blanks(line, dialect.is_text, fields);
        return;
    }
    const char *at = line.begin;
    for (uint32_t number = 0;; number++, at++) {
        while (at < line.end && *at == ' ')
            at++;
        const char *begin = at;
        for (at = pass_quotes(at, line.end);
             at < line.end && *at != separator &&
             (*at != '#' || dialect.is_text ||
              !begins_comment((ox_span){begin, at}, line, dialect));)
            at++;
        add_field(fields, number, ox_trim((ox_span){begin, at}));
        if (at == line.end || *at != separator)
            return;
    }
}

ox_span ox_without_terminator(ox_span line) {
    const ox_span trimmed = ox_trim(line);
    if (trimmed.begin < trimmed.end && trimmed.end[-1] == ';')
        line.end = trimmed.end - 1;
    return line;
}

void ox_split_alone(ox_span line, bool has_text, ox_fields *fields) {
    line = ox_without_terminator(line);
    ox_split(line, (ox_dialect){.separator = ox_separator_of(line, has_text), .is_text = true},
             fields);
}

bool ox_uncomment(ox_span *line, bool is_text) {
    ox_span rest = ox_trim(*line);
    if (!ox_take_letter(&rest, "#%~") ||
        (is_text && rest.begin != rest.end && !is_blank(*rest.begin)))
        return false;
    *line = rest;
    return true;
}

// It is one word in capitals. Most end in '!' or '?', and the rest are as #N/A, or German's #NV.
bool ox_is_error_value(ox_span cell) {
    enum { LONGEST_WITH_SLASH = 6 }; // bytes, with two letters in UTF-8
    const size_t length = ox_span_length(cell);
    if (length < 3 || *cell.begin != '#')
        return false;
    for (const char *at = cell.begin + 1; at < cell.end - 1; at++)
        if (!isupper((unsigned char)*at) && (unsigned char)*at <= 127 && *at != '/' && *at != '0')
            return false;
    return cell.end[-1] == '!' || cell.end[-1] == '?' || ox_span_is(cell, "#NV") ||
           (length <= LONGEST_WITH_SLASH && memchr(cell.begin, '/', length) != NULL);
}

// Words after a space are prose.
ox_status ox_check_first_cell(ox_span line, bool may_be_alone) {
    line = ox_trim(line);
    ox_span cell = {line.begin, line.begin};
    while (cell.end < line.end && strchr(OX_SEPARATORS, *cell.end) == NULL)
        cell.end++;
    const bool is_row = cell.end == line.end
                            ? may_be_alone
                            : *cell.end != ' ' || isdigit((unsigned char)cell.end[1]);
    if (!is_row || !ox_is_error_value(cell))
        return OX_OK;
    return OX_REFUSE("'%s' is a spreadsheet's error value. Mend or remove its row; if it begins a "
                     "comment, put a space after the '#'",
                     ox_excerpt_of(cell).text);
}

static bool parse_any_decimal(ox_span field, double *number) {
    char copy[400], *end;
    const size_t length = ox_span_length(field);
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

// As numpy and R write names. A spreadsheet's 1.23457E+11 has lost digits, and is none.
static bool parse_scientific_name(ox_span field, ox_name *name) {
    size_t digits = 0;
    double value;
    const char *at = field.begin;
    for (; at < field.end && (is_digit(*at) || *at == '.'); at++)
        digits += is_digit(*at);
    if (at == field.end || (*at | 0x20) != 'e' || !parse_any_decimal(field, &value) ||
        !(value < 0x1p53) || value != floor(value))
        return false;
    *name = (ox_name)value;
    return digits == 1 || digits >= strlen(ox_show_whole((uint64_t)*name).text);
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
    if (digits > 0 && at < field.end && parse_scientific_name(field, name))
        return OX_OK;
    if (digits == 0 || at < field.end)
        return OX_REFUSE("'%s' is not a vertex: names are whole numbers from 0, unless they are "
                         "text, as with `names` text",
                         ox_excerpt_of(field).text);
    if (digits > 1 && *first == '0')
        return OX_REFUSE("'%s' is not a vertex: whole numbers have no leading zeros. `names` text "
                         "keeps names as they are written",
                         ox_excerpt_of(field).text);
    if (digits > 19 || value > INT64_MAX)
        return OX_REFUSE("vertex %s is too large: names are below 2^63, unless they are text, as "
                         "with `names` text",
                         ox_excerpt_of(field).text);
    *name = (ox_name)value;
    return OX_OK;
}

static bool parse_short_decimal(ox_span field, double *number) {
    char copy[16] = "";
    uint64_t bits = 0;
    if (ox_span_length(field) >= sizeof copy)
        return false;
    memcpy(copy, field.begin, ox_span_length(field));
    const bool is_whole = ox_scan_weight(copy, &bits) == copy + ox_span_length(field);
    *number = ox_double_of(bits);
    return is_whole;
}

ox_status ox_check_weight(double weight, bool for_paths) {
    if (ox_is_weight(weight, for_paths))
        return OX_OK;
    if (!isfinite(weight))
        return OX_REFUSE("a weight must be a finite number");
    return OX_REFUSE("weight %s is %s; shortest paths need weights from 0 to 1e280",
                     ox_show_exact(weight).text, weight < 0 ? "negative" : "too large");
}

bool ox_may_mark_thousands(ox_span field) {
    field.begin += field.begin < field.end && (*field.begin == '-' || *field.begin == '+');
    const size_t length = ox_span_length(field);
    return length > 4 && length < 8 && field.end[-4] == '.' && *field.begin != '0' &&
           memchr(field.end - 3, 'e', 3) == NULL && memchr(field.end - 3, 'E', 3) == NULL;
}

// Beside tabs, 1,200 could be either number.
static bool has_doubtful_comma(ox_span field, char separator) {
    const char *comma = memchr(field.begin, ',', ox_span_length(field));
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

bool ox_is_numeral(ox_span field) {
    static const char *const specials[] = {"nan", "inf", "-inf", "+inf", "infinity", "-infinity"};
    for (size_t i = 0; i < OX_COUNT_OF(specials); i++)
        if (ox_spans_match(field, ox_span_of(specials[i])))
            return true;
    return field.begin < field.end && parse_any_decimal(field, &(double){0});
}

bool ox_is_comma_numeral(ox_span field) {
    return memchr(field.begin, ',', ox_span_length(field)) != NULL && ox_is_numeral(field);
}

uint32_t ox_count_numerals(const ox_fields *fields) {
    uint32_t numerals = 0;
    for (uint32_t i = 0; i < OX_MIN(fields->count, OX_MOST_FIELDS); i++)
        numerals += ox_is_numeral(fields->field[i]);
    return numerals;
}

bool ox_is_missing(ox_span field) {
    static const char *const markers[] = {"na",  "n/a", "#n/a", "null", "none",
                                          "nil", "-",   "?",    "\\N"};
    for (size_t i = 0; i < OX_COUNT_OF(markers); i++)
        if (ox_spans_match(field, ox_span_of(markers[i])))
            return true;
    return false;
}
