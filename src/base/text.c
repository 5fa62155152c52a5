#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

static bool make_room(ox_text *text, size_t more) {
    if (text->status == OX_OK)
        text->status = ox_reserve((void *)&text->data, &text->capacity, text->length + more + 1, 1);
    return text->status == OX_OK;
}

void ox_text_add(ox_text *text, const char *format, ...) {
    char marked[OX_MESSAGE_BYTES];
    const char *used = format;
    if (strchr(format, '`') != NULL) {
        ox_mark_options(format, marked);
        used = marked;
    }
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, used, arguments);
    va_end(arguments);
    if (length < 0 || !make_room(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, used, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void ox_text_add_bytes(ox_text *text, const char *bytes, size_t count) {
    if (!make_room(text, count))
        return;
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void ox_text_add_string(ox_text *text, const char *string) {
    ox_text_add_bytes(text, string, strlen(string) + 1);
}

void ox_text_add_csv(ox_text *text, const char *field) {
    if (strpbrk(field, ",\"\r\n") == NULL) {
        ox_text_add(text, "%s", field);
        return;
    }
    ox_text_add(text, "\"");
    for (; *field != '\0'; field++)
        ox_text_add(text, *field == '"' ? "%c\"" : "%c", *field);
    ox_text_add(text, "\"");
}

void ox_text_add_json(ox_text *text, const char *string) {
    ox_text_add(text, "\"");
    for (; *string != '\0'; string++) {
        const unsigned char letter = (unsigned char)*string;
        if (letter == '"' || letter == '\\')
            ox_text_add(text, "\\%c", letter);
        else if (letter == '\n')
            ox_text_add(text, "\\n");
        else
            ox_text_add(text, letter < ' ' ? "\\u%04x" : "%c", letter);
    }
    ox_text_add(text, "\"");
}

const char *ox_text_string(const ox_text *text) {
    return text->data != NULL && text->length > 0 ? text->data : "";
}

void ox_text_free(ox_text *text) {
    free(text->data);
    *text = (ox_text){0};
}

static ox_shown show_digits(uint64_t value, bool grouped) {
    char backwards[32];
    size_t length = 0;
    do {
        if (grouped && length % 4 == 3)
            backwards[length++] = ',';
        backwards[length++] = (char)('0' + value % 10);
        value /= 10;
    } while (value != 0);
    ox_shown shown = {""};
    for (size_t i = 0; i < length; i++)
        shown.text[i] = backwards[length - 1 - i];
    return shown;
}

ox_shown ox_show_whole(uint64_t value) {
    return show_digits(value, false);
}

ox_shown ox_show_count(uint64_t value) {
    return show_digits(value, true);
}

ox_shown ox_show_exact(double value) {
    if (value >= 0 && value < 1e16 && value == floor(value))
        return ox_show_whole((uint64_t)value);
    // A decimal of up to 15 digits survives the trip through a normal double, so %.15g finds it.
    ox_shown shown;
    for (int digits = isnormal(value) ? 15 : 1; digits <= 17; digits++) {
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, value);
        if (strtod(shown.text, NULL) == value)
            break;
    }
    return shown;
}

static ox_shown show_measure(double value, const char *unit) {
    ox_shown shown;
    const int decimals = value >= 100 ? 0 : value >= 10 ? 1 : 2;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", decimals, value, unit);
    return shown;
}

ox_shown ox_show_bytes(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < OX_COUNT_OF(units); unit++)
        bytes /= 1024;
    return show_measure(bytes, units[unit]);
}

ox_shown ox_show_seconds(double seconds) {
    static const double MINUTE = 60, HOUR = 3600, DAY = 86400, YEAR = 365.25 * 86400;
    if (seconds >= 2 * YEAR)
        return show_measure(seconds / YEAR, "years");
    if (seconds >= 2 * HOUR)
        return seconds >= 2 * DAY ? show_measure(seconds / DAY, "days")
                                  : show_measure(seconds / HOUR, "h");
    if (seconds >= 10 * MINUTE)
        return show_measure(seconds / MINUTE, "min");
    return seconds < 1 ? show_measure(seconds * 1e3, "ms") : show_measure(seconds, "s");
}
