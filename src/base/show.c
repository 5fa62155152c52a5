#include "base/show.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
