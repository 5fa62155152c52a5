// The fast way through the commonest lines, which reads them as io/tables/fields.h would. Each
// function returns what follows, or NULL for text of another kind. The text must have a line
// ending.
#ifndef OX_IO_TABLES_SCAN_H
#define OX_IO_TABLES_SCAN_H

#include "io/streams/stream.h"

#define OX_SCANNER static inline __attribute__((always_inline)) const char *

// Adds digits to a number.
OX_SCANNER ox_scan_digits(const char *at, uint64_t *number) {
    for (uint64_t digit; (digit = (unsigned char)*at - (uint64_t)'0') < 10; at++)
        *number = *number * 10 + digit;
    return at;
}

OX_SCANNER ox_scan_name(const char *begin, uint64_t *name) {
    uint64_t number = 0;
    const char *at = ox_scan_digits(begin, &number);
    *name = number;
    return (size_t)(at - begin - 1) >= 18 || (*begin == '0' && at - begin > 1) ? NULL : at;
}

// Up to 15 digits and a power of ten are both exact, so their quotient is correctly rounded.
OX_SCANNER ox_scan_weight(const char *begin, uint64_t *bits) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    uint64_t digits = 0;
    const char *point = ox_scan_digits(begin, &digits);
    if ((size_t)(point - begin - 1) >= 15)
        return NULL;
    if (__builtin_expect(*point != '.', 1)) {
        *bits = ox_bits_of((double)(int64_t)digits);
        return point;
    }
    const char *at = ox_scan_digits(point + 1, &digits);
    if (at - begin > 15)
        return NULL;
    *bits = ox_bits_of((double)(int64_t)digits / powers[at - point - 1]);
    return at;
}

OX_SCANNER ox_scan_spaces(const char *at) {
    while (__builtin_expect(*at == ' ', 0))
        at++;
    return at;
}

// A first field of digits, and its separator.
OX_SCANNER ox_scan_index(const char *begin, char separator) {
    const char *at = ox_scan_digits(begin, &(uint64_t){0});
    return at > begin && *at == separator ? at + 1 : NULL;
}

// A line of `names` plain numbers and then `weights` short decimals.
OX_SCANNER ox_scan_line(const char *at, char separator, uint32_t names, uint32_t weights,
                        uint64_t *words) {
    const char other = (char)(separator == ' ' ? '\t' : separator);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < names + weights; i++) {
        if (i > 0 && *at != separator && *at != other)
            return NULL;
        at = ox_scan_spaces(at + (i > 0));
        at = i < names ? ox_scan_name(at, &words[i]) : ox_scan_weight(at, &words[i]);
        if (at == NULL)
            return NULL;
    }
    if (__builtin_expect(*at == '\n', 1))
        return at + 1;
    at = ox_scan_spaces(at);
    return ox_ends_line(*at) ? at + 1 : NULL;
}

#endif
