#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[OX_MESSAGE_BYTES];

const char *ox_message(void) {
    return message;
}

void ox_set_message(const char *format, ...) {
    char fresh[OX_MESSAGE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, sizeof message);
}
