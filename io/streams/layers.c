// What all layers of a source share.
#include "io/streams/layers.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

ox_status ox_source_push(ox_source **source, size_t bytes) {
    ox_source *layer = ox_allocate(1, bytes);
    if (layer == NULL)
        return OX_FAILED;
    layer->inner = *source;
    layer->descriptor = -1;
    layer->is_live = *source != NULL && (*source)->is_live;
    *source = layer;
    return OX_OK;
}

void ox_source_close(ox_source *source) {
    while (source != NULL) {
        ox_source *inner = source->inner;
        if (source->close != NULL)
            source->close(source);
        if (source->descriptor >= 0)
            close(source->descriptor);
        free(source);
        source = inner;
    }
}

ox_status ox_source_read(ox_source *source, char *to, size_t room, size_t *got) {
    *got = OX_MIN(room, source->peeked_end - source->peeked_begin);
    if (*got == 0)
        return source->read(source, to, room, got);
    memcpy(to, source->peeked + source->peeked_begin, *got);
    source->peeked_begin += *got;
    return OX_OK;
}

ox_status ox_source_skip(ox_source *source, uint64_t bytes) {
    char passed[1 << 16];
    for (size_t got = 1; bytes > 0 && got > 0; bytes -= got) {
        if (source->peeked_begin == source->peeked_end && source->descriptor >= 0 &&
            lseek(source->descriptor, (off_t)bytes, SEEK_CUR) >= 0)
            break;
        OX_TRY(ox_source_read(source, passed, OX_MIN(bytes, sizeof passed), &got));
    }
    return OX_OK;
}

double ox_source_progress(const ox_source *source, size_t unused) {
    for (; source->inner != NULL; source = source->inner)
        unused = 0;
    struct stat about;
    if (source->is_live || source->descriptor < 0 || fstat(source->descriptor, &about) != 0)
        return -1;
    unused += source->peeked_end - source->peeked_begin;
    return ((double)lseek(source->descriptor, 0, SEEK_CUR) - (double)unused) /
           (double)OX_MAX(about.st_size, 1);
}
