// Writing numbers, for programs and for people.
#ifndef OX_BASE_SHOW_H
#define OX_BASE_SHOW_H

#include "base/ids.h"

// A short string, returned by value so that a call can stand among printf's arguments.
typedef struct {
    char text[32];
} ox_shown;

ox_shown ox_show_whole(uint64_t value);   // 1234567
ox_shown ox_show_exact(double value);     // the shortest form that reads back exactly: 7, 0.1, inf
ox_shown ox_show_count(uint64_t value);   // 1,234,567
ox_shown ox_show_bytes(double bytes);     // 1.18 MiB
ox_shown ox_show_seconds(double seconds); // 12.3 ms

#endif
