// The one tokenizer: splitting a line into fields, and reading names and weights from them.
// Failures give the cause alone; the caller adds the file and the line.
#ifndef OX_IO_TABLES_FIELDS_H
#define OX_IO_TABLES_FIELDS_H

#include <math.h>

#include "io/streams/stream.h"

enum { OX_MOST_FIELDS = 256 };
#define OX_NO_FIELD UINT32_MAX
#define OX_SEPARATORS " \t,;|" // that a file may have

// How a file writes its lines.
typedef struct {
    char separator;  // ' ' for any blanks
    bool is_text;    // the names are labels, which may hold a '#'
    bool has_header; // so a '#' that touches a number is no comment
    bool has_guards; // an apostrophe before a label such as =x is Oxbow's, and no part of it
} ox_dialect;

typedef struct {
    ox_span field[OX_MOST_FIELDS];
    bool quoted[OX_MOST_FIELDS];
    char separator; // 0 if they are not from a line, and so have no quotes
    bool has_guards;
    uint32_t count; // goes on counting past the array's end
} ox_fields;

// Empty past the last.
static inline ox_span ox_field_at(const ox_fields *fields, uint32_t field) {
    static const char nothing[] = "";
    return field < OX_MIN(fields->count, OX_MOST_FIELDS) ? fields->field[field]
                                                         : (ox_span){nothing, nothing};
}

// ';', '\t', ',' or '|' if the line is divided by that, else ' '. `has_text` says that fields may
// hold words, and so spaces, even if this line's do not.
char ox_separator_of(ox_span line, bool has_text);

// Fields lose their outer blanks and quotes, and empty ones at the end are dropped. Among numbers,
// a '#' ends the line unless it is in a column of text; among labels, only one that stands alone
// between blanks does.
void ox_split(ox_span line, ox_dialect dialect, ox_fields *fields);
// Splits a line that may be a header by its own separator, and without its terminator.
void ox_split_alone(ox_span line, bool has_text, ox_fields *fields);
// TNTP ends its rows with a semicolon.
ox_span ox_without_terminator(ox_span line);
// Takes the '#', '%' or '~' off a comment. A label may begin with one, as a hashtag does.
bool ox_uncomment(ox_span *line, bool is_text);
// Whether it looks like a spreadsheet's error value, such as #N/A or #REF!, in any language.
bool ox_is_error_value(ox_span cell);
// Refuses a row that begins with one, and would pass for a comment. Only a list's rows may have
// that cell alone.
ox_status ox_check_first_cell(ox_span line, bool may_be_alone);
// Takes the first field off a line that blanks divide. It is empty after the last.
ox_span ox_next_word(ox_span *line);
// Whether a word is one of those between blanks, in any case. NULL has none.
bool ox_is_among(ox_span word, const char *words);
// The same for any word of a name such as stop_lon, or "X (feet)".
bool ox_has_word(ox_span text, const char *words);

ox_span ox_trim(ox_span text);
ox_span ox_span_of(const char *string);
bool ox_span_is(ox_span text, const char *word);
// Takes the first letter off the text, if it is one of `letters`.
bool ox_take_letter(ox_span *text, const char *letters);
// These two take no notice of case.
bool ox_span_begins(ox_span text, const char *prefix);
bool ox_spans_match(ox_span text, ox_span other);

// Copies the whole characters that fit, with '?' for controls and for what is not UTF-8. Returns
// whether all did.
bool ox_copy_printable(ox_span text, char *to, size_t room);

// Up to 40 bytes of some text, safe to print.
typedef struct {
    char text[48];
} ox_excerpt;
ox_excerpt ox_excerpt_of(ox_span text);

// A whole number below 2^63, as in 7, +7, 7.0 or 7e3.
ox_status ox_parse_name(ox_span field, ox_name *name);
// Any finite number; for paths, between 0 and OX_MAX_PATH_WEIGHT. Never -0. A comma is a
// decimal point only beside semicolons or tabs.
ox_status ox_parse_weight(ox_span field, char separator, bool for_paths, double *weight);
ox_status ox_check_weight(double weight, bool for_paths);
// Whether the field is written as a number of any kind, which may be no name and no weight.
bool ox_is_numeral(ox_span field);
// The same with a comma in it, which ox_parse_weight explains if it refuses the field.
bool ox_is_comma_numeral(ox_span field);
uint32_t ox_count_numerals(const ox_fields *fields);

// Whether it is one of the usual ways to say that there is no value.
bool ox_is_missing(ox_span field);
// Whether a numeral is as 1.200 is.
bool ox_may_mark_thousands(ox_span field);

#endif
