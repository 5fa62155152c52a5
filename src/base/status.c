#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[OX_MESSAGE_BYTES];

const char *ox_message(void) {
    return message;
}

void ox_mark_options(const char *format, char marked[OX_MESSAGE_BYTES]) {
    snprintf(marked, OX_MESSAGE_BYTES, "%s", format);
    int count = 0;
    for (char *tick = marked; (tick = strchr(tick, '`')) != NULL; count++)
        *tick = *(count % 2 == 0 ? OX_OPTION_BEGIN : OX_OPTION_END);
}

void ox_set_message(const char *format, ...) {
    char marked[OX_MESSAGE_BYTES], fresh[OX_MESSAGE_BYTES] = "";
    ox_mark_options(format, marked);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, marked, arguments);
    va_end(arguments);
    memcpy(message, fresh, sizeof message);
}

void ox_spell_options(const char *text, const ox_spelling *spelling,
                      char spelled[OX_MESSAGE_BYTES]) {
    size_t length = 0;
    for (; *text != '\0'; text++) {
        const char letter[] = {*text, '\0'};
        const char *part = *text == *OX_OPTION_BEGIN ? spelling->before
                           : *text == *OX_OPTION_END ? spelling->after
                                                     : letter;
        while (*part != '\0' && length + 1 < OX_MESSAGE_BYTES)
            spelled[length++] = *part++;
    }
    spelled[length] = '\0';
}
