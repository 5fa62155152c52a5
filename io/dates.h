// Moments in time, as seconds since 1970 in UTC.
#ifndef OX_IO_DATES_H
#define OX_IO_DATES_H

#include "io/fields.h"

// ISO 8601: a date, perhaps with a time of day, perhaps with an offset from UTC.
bool ox_parse_date(ox_span field, double *seconds);
// The same, or Unix seconds. A failure gives the cause alone.
ox_status ox_parse_time(ox_span field, char separator, double *seconds);
// Whether the field begins as a time of day does.
bool ox_is_clock(ox_span field);
// Whether a number would be a moment from 1989 to 2103, in seconds or milliseconds.
bool ox_is_unix_time(double value);

ox_shown ox_show_date(int64_t seconds, bool with_time);

#endif
