// Building text.
#ifndef OX_BASE_TEXT_H
#define OX_BASE_TEXT_H

#include "base/show.h"
#include "base/status.h"

// A growing string. Start it zeroed. After a failed append, `status` stays failed and later
// appends do nothing, so check it once at the end.
typedef struct {
    char *data;
    size_t length, capacity;
    ox_status status;
} ox_text;

void ox_text_add(ox_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ox_text_add_bytes(ox_text *text, const char *bytes, size_t count);
// Appends a string and its zero byte, to a text that is a list of such.
void ox_text_add_string(ox_text *text, const char *string);
// Appends a field of a CSV row, in quotes if it needs them.
void ox_text_add_csv(ox_text *text, const char *field);
// Appends a JSON string, with its quotes.
void ox_text_add_json(ox_text *text, const char *string);
// The text so far; never NULL.
const char *ox_text_string(const ox_text *text);
void ox_text_free(ox_text *text);

// Goes through the strings of a list.
// NOLINTBEGIN(bugprone-macro-parentheses): `string` is a name to declare
#define OX_EACH_STRING(string, list)        \
    for (const char *string = (list)->data; \
         string != NULL && string < (list)->data + (list)->length; string += strlen(string) + 1)
// NOLINTEND(bugprone-macro-parentheses)

#endif
