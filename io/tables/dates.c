#include "io/tables/dates.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const int64_t FIRST_SECOND = -62135596800, END_SECOND = 253402300800; // the years 1 to 9999
static const int64_t LAST_PLAUSIBLE_SECOND = 10000000000;                    // in 2286
enum { DAY = 86400, DAYS_BEFORE_1970 = 25569 };

// Takes up to `most` digits, and returns how many there were.
static int take_digits(ox_span *text, int most, int *number) {
    int digits = 0;
    for (*number = 0; digits < most && ox_take_letter(text, "0123456789"); digits++)
        *number = *number * 10 + text->begin[-1] - '0';
    return digits;
}

// 2024-03-01, 2024/3/1, or 20240301 before a T.
static bool take_day(ox_span *text, ox_time *time) {
    int year, month, day;
    if (take_digits(text, 4, &year) != 4)
        return false;
    const char divider[] = {(char)(ox_take_letter(text, "-/") ? text->begin[-1] : '\0'), '\0'};
    const int least = *divider == '\0' ? 2 : 1;
    if (take_digits(text, 2, &month) < least || (least == 1 && !ox_take_letter(text, divider)) ||
        take_digits(text, 2, &day) < least || (least == 2 && !ox_span_begins(*text, "T")))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *time = timegm(&date) * OX_SECOND;
    return year > 0 && date.tm_mon == month - 1 && date.tm_mday == day; // no such day would stay
}

bool ox_is_clock(ox_span field) {
    int hour, minute;
    return take_digits(&field, 2, &hour) > 0 && hour <= 24 && ox_take_letter(&field, ":") &&
           take_digits(&field, 2, &minute) == 2;
}

static bool take_meridiem(ox_span *text, int *hour) {
    const ox_span rest = ox_trim(*text);
    if (!ox_span_begins(rest, "am") && !ox_span_begins(rest, "pm"))
        return true;
    const bool is_hour = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (ox_span_begins(rest, "pm") ? 12 : 0);
    text->begin = rest.begin + 2;
    return is_hour;
}

// 9:30, 09:30:05.25 or 093005.
static bool take_clock(ox_span *text, ox_time *time) {
    int hour, minute, second = 0;
    const int hour_digits = take_digits(text, 2, &hour);
    const bool has_colons = ox_take_letter(text, ":");
    if (hour_digits < 2 - has_colons || take_digits(text, 2, &minute) != 2)
        return false;
    const bool has_second = has_colons && ox_take_letter(text, ":");
    const int second_digits = has_second || !has_colons ? take_digits(text, 2, &second) : 0;
    if (second_digits == 1 || (has_second && second_digits == 0))
        return false;
    if (second_digits > 0 && ox_take_letter(text, ".,"))
        for (int64_t unit = OX_SECOND / 10; ox_take_letter(text, "0123456789"); unit /= 10)
            *time += (text->begin[-1] - '0') * unit;
    const bool is_hour = take_meridiem(text, &hour);
    *time += (3600 * hour + 60 * minute + second) * OX_SECOND;
    return is_hour && hour <= 24 && minute <= 59 && second <= 60;
}

static bool take_zone(ox_span *text, ox_time *time) {
    ox_take_letter(text, " ");
    if (text->begin == text->end || ox_span_is(*text, "Z") || ox_span_is(*text, "UTC"))
        return true;
    const int sign = *text->begin == '-' ? -1 : 1;
    int hours, minutes = 0;
    if (!ox_take_letter(text, "+-") || take_digits(text, 2, &hours) != 2 ||
        ((ox_take_letter(text, ":") || text->begin < text->end) &&
         take_digits(text, 2, &minutes) != 2))
        return false;
    *time -= sign * (3600 * hours + 60 * minutes) * OX_SECOND;
    return text->begin == text->end && hours <= 23 && minutes <= 59;
}

bool ox_parse_date(ox_span field, ox_time *time) {
    return take_day(&field, time) &&
           (field.begin == field.end ||
            (ox_take_letter(&field, "Tt ") && take_clock(&field, time) && take_zone(&field, time)));
}

bool ox_split_day(ox_span field, ox_span *day, ox_span *zone) {
    ox_time clock = 0;
    *zone = field;
    if (!take_day(zone, &(ox_time){0}))
        return false;
    *day = (ox_span){field.begin, zone->begin};
    return zone->begin == zone->end ||
           (ox_take_letter(zone, "Tt ") && take_clock(zone, &clock) && clock == 0);
}

static bool ends_in_year(ox_span field) {
    int number;
    if (take_digits(&field, 2, &number) == 0 || !ox_take_letter(&field, "/.-"))
        return false;
    const char divider[] = {field.begin[-1], '\0'};
    if (take_digits(&field, 2, &number) == 0 || !ox_take_letter(&field, divider))
        return false;
    const int digits = take_digits(&field, 4, &number);
    return (digits == 4 || (digits == 2 && *divider == '/')) &&
           (field.begin == field.end || *field.begin == ' ');
}

bool ox_is_date(ox_span field) {
    return ox_parse_date(field, &(ox_time){0}) || ends_in_year(field);
}

// A long double holds today's nanoseconds exactly. They are rounded, and then cut to microseconds.
static bool read_number(ox_span field, ox_time_unit unit, ox_time *time) {
    enum { SLACK = 10000 }; // nanoseconds that a spreadsheet's 15 digits can miss a second by
    static const long double nanoseconds[] = {1e9L, 1e9L, 1e6L, 1e3L, 1, DAY * 1e9L};
    char copy[400];
    snprintf(copy, sizeof copy, "%.*s", (int)ox_span_length(field), field.begin);
    char *comma = strchr(copy, ',');
    if (comma != NULL)
        *comma = '.';
    long double count = strtold(copy, NULL) - (unit == OX_TIME_UNIT_DAY ? DAYS_BEFORE_1970 : 0);
    count = roundl(count * nanoseconds[unit]);
    const long double second = roundl(count / 1e9L);
    if (unit == OX_TIME_UNIT_DAY && fabsl(count - second * 1e9L) < SLACK)
        count = second * 1e9L;
    if (!(second >= FIRST_SECOND && second < END_SECOND))
        return false;
    *time = (ox_time)floorl(count / 1000);
    return true;
}

ox_status ox_parse_time(ox_span field, char separator, ox_time_unit unit, ox_time *time) {
    const ox_excerpt shown = ox_excerpt_of(field);
    double number;
    if (ox_parse_date(field, time))
        return OX_OK;
    if (ends_in_year(field))
        return OX_REFUSE("dates such as '%s' could begin with the day or with the month; write the "
                         "year first, as in 2024-03-01 12:00",
                         shown.text);
    if (ox_parse_weight(field, separator, false, &number) != OX_OK)
        return OX_REFUSE(
            "'%s' is not a time: times are numbers, or dates as in 2024-03-01T12:00:00Z",
            shown.text);
    if (unit == OX_TIME_UNIT_UNSAID && number >= (double)LAST_PLAUSIBLE_SECOND)
        return OX_REFUSE("as Unix seconds, %s is past the year 2286; say what it counts, as with "
                         "`time-unit` %s",
                         shown.text,
                         number < 1e13   ? "ms"
                         : number < 1e16 ? "us"
                                         : "ns");
    return read_number(field, unit, time)
               ? OX_OK
               : OX_REFUSE(
                     "time %s is outside the years 1 to 9999; `time-unit` says what it counts",
                     shown.text);
}

bool ox_is_unix_time(double value) {
    for (int unit = 0; unit < 3 && value >= 6e11; unit++)
        value /= 1000;
    return value >= 6e8 && value < 4.2e9;
}

ox_shown ox_show_date(int64_t seconds, bool with_time) {
    ox_shown shown = {""};
    struct tm date;
    if (gmtime_r(&(time_t){seconds}, &date) != NULL)
        strftime(shown.text, sizeof shown.text, with_time ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%d",
                 &date);
    return shown;
}

ox_shown ox_show_time(ox_time time) {
    const int64_t seconds = ox_floor_divide(time, OX_SECOND);
    ox_shown shown = ox_show_date(seconds, true);
    const size_t zone = strcspn(shown.text, "Z");
    if (time != seconds * OX_SECOND)
        snprintf(shown.text + zone, sizeof shown.text - zone, ".%06dZ",
                 (int)(time - seconds * OX_SECOND));
    return shown;
}

bool ox_is_time(ox_time time) {
    return time >= FIRST_SECOND * OX_SECOND && time < END_SECOND * OX_SECOND;
}

bool ox_time_of_count(uint64_t count, ox_time_unit unit, ox_time *time) {
    const uint64_t each = unit <= OX_TIME_UNIT_S ? OX_SECOND : unit == OX_TIME_UNIT_MS ? 1000 : 1;
    *time = (ox_time)(count * each);
    return unit <= OX_TIME_UNIT_US &&
           count < (uint64_t)LAST_PLAUSIBLE_SECOND * (unit <= OX_TIME_UNIT_S ? 1 : 1000);
}
