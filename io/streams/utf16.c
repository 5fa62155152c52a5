// UTF-16 with a byte-order mark, as spreadsheets and PowerShell write it.
#include <errno.h>
#include <iconv.h>

#include "io/streams/layers.h"

typedef struct {
    ox_source source;
    iconv_t converter;
    size_t held;       // bytes of a character that the last read cut
    size_t begin, end; // of the text that is not handed out
    char wide[OX_PACKED_BYTES];
    char text[2 * OX_PACKED_BYTES];
} utf16;

static ox_status convert_more(utf16 *self, bool *is_over) {
    size_t got, room = sizeof self->text;
    OX_TRY(ox_source_read(self->source.inner, self->wide + self->held,
                          sizeof self->wide - self->held, &got));
    char *from = self->wide, *to = self->text;
    self->held += got;
    if (iconv(self->converter, &from, &self->held, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || got == 0))
        return OX_REFUSE("the UTF-16 text is truncated or damaged");
    memmove(self->wide, from, self->held);
    self->begin = 0;
    self->end = (size_t)(to - self->text);
    *is_over = got == 0;
    return OX_OK;
}

static ox_status read_utf16(ox_source *source, char *to, size_t room, size_t *got) {
    utf16 *self = (utf16 *)source;
    for (bool is_over = false; self->begin == self->end && !is_over;)
        OX_TRY(convert_more(self, &is_over));
    *got = OX_MIN(room, self->end - self->begin);
    memcpy(to, self->text + self->begin, *got);
    self->begin += *got;
    return OX_OK;
}

static void close_utf16(ox_source *source) {
    iconv_close(((utf16 *)source)->converter);
}

ox_status ox_push_utf16(ox_source **source) {
    OX_TRY(ox_source_push(source, sizeof(utf16)));
    utf16 *self = (utf16 *)*source;
    self->converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)self->converter == -1)
        return OX_REFUSE("this system cannot convert UTF-16; save the file as UTF-8");
    self->source.was_utf16 = true;
    self->source.read = read_utf16;
    self->source.close = close_utf16;
    return OX_OK;
}
