// How a function reports failure: a status, and a message that the user can act on.
#ifndef OX_BASE_STATUS_H
#define OX_BASE_STATUS_H

// The values are those of oxbow_status.
typedef enum { OX_OK = 0, OX_FAILED = 1, OX_BAD_INPUT = 2, OX_STOPPED = 75 } ox_status;

enum { OX_MESSAGE_BYTES = 4096 };

// The calling thread's latest message.
const char *ox_message(void);

// Replaces the calling thread's message. ox_message() may be among the arguments.
//
// A format names an option in backticks, as in `columns`. In the message, and in what ox_text_add
// makes of such a format, the name stands between these marks, so that users' own backticks stay
// theirs. The marks are spelled in the client's way when the text leaves the library.
#define OX_OPTION_BEGIN "\x1c"
#define OX_OPTION_END "\x1d"
#define OX_OPTION(name) OX_OPTION_BEGIN name OX_OPTION_END // for text that is no format
void ox_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Copies a format, with marks for its backticks.
void ox_mark_options(const char *format, char marked[OX_MESSAGE_BYTES]);

// What stands before and after an option's name.
typedef struct {
    char before[16], after[16];
} ox_spelling;

// Copies a text, with its marks spelled.
void ox_spell_options(const char *text, const ox_spelling *spelling,
                      char spelled[OX_MESSAGE_BYTES]);

#define OX_FAIL(...) (ox_set_message(__VA_ARGS__), (ox_status)OX_FAILED)
#define OX_REFUSE(...) (ox_set_message(__VA_ARGS__), (ox_status)OX_BAD_INPUT)

// Returns from the caller on failure. Whoever owns a resource calls the fallible part as a
// function of its own and releases the resource afterwards, whatever the status.
#define OX_TRY(call)                        \
    do {                                    \
        const ox_status ox_tried_ = (call); \
        if (ox_tried_ != OX_OK)             \
            return ox_tried_;               \
    } while (0)

#endif
