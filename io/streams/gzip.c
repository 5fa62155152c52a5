// Gzip goes through zlib, which checks the checksum. libarchive's gzip reader does not.
#include <zlib.h>

#include "base/memory.h"
#include "io/streams/layers.h"

enum { GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
    ox_source source;
    z_stream zlib;
    bool is_between; // members, of which a file may have several
    bool is_over;
    unsigned char packed[OX_PACKED_BYTES];
} gzip;

static ox_status take_more(gzip *self) {
    size_t got;
    OX_TRY(ox_source_read(self->source.inner, (char *)self->packed, sizeof self->packed, &got));
    self->zlib.next_in = self->packed;
    self->zlib.avail_in = (uInt)got;
    self->is_over = got == 0;
    return got > 0 || self->is_between ? OX_OK
                                       : OX_REFUSE("the gzip file is truncated; fetch it again");
}

static ox_status inflate_some(gzip *self) {
    z_stream *zlib = &self->zlib;
    if (self->is_between) {
        for (; zlib->avail_in > 0 && *zlib->next_in == 0; zlib->avail_in--)
            zlib->next_in++; // zeros may pad a file, and anything else must be a member
        if (zlib->avail_in == 0)
            return OX_OK;
        inflateReset(zlib);
    }
    const int result = inflate(zlib, Z_NO_FLUSH);
    self->is_between = result == Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return ox_out_of_memory(1, 1 << MAX_WBITS);
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR
               ? OX_OK
               : OX_REFUSE("the gzip file is damaged; fetch it again");
}

static ox_status read_gzip(ox_source *source, char *to, size_t room, size_t *got) {
    gzip *self = (gzip *)source;
    z_stream *zlib = &self->zlib;
    zlib->next_out = (Bytef *)to;
    zlib->avail_out = (uInt)(room = OX_MIN(room, INT32_MAX));
    while (!self->is_over && zlib->avail_out == room) {
        if (zlib->avail_in > 0 || !self->is_between)
            OX_TRY(inflate_some(self));
        if (zlib->avail_in == 0 && zlib->avail_out == room)
            OX_TRY(take_more(self));
    }
    *got = room - zlib->avail_out;
    return OX_OK;
}

static void close_gzip(ox_source *source) {
    inflateEnd(&((gzip *)source)->zlib);
}

ox_status ox_push_gzip(ox_source **source) {
    OX_TRY(ox_source_push(source, sizeof(gzip)));
    (*source)->read = read_gzip;
    (*source)->close = close_gzip;
    return inflateInit2(&((gzip *)*source)->zlib, GZIP_WINDOW) == Z_OK
               ? OX_OK
               : ox_out_of_memory(1, 1 << MAX_WBITS);
}
