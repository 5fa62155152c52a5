// In place of archive.c, in a build without libarchive.
#include "io/streams/layers.h"

static ox_status refuse(void) {
    return OX_REFUSE(
        "this build has no libarchive, so it reads no packing but gzip; unpack the file, or "
        "if it is a spreadsheet, save its table as CSV");
}

ox_status ox_push_archive(ox_source **source, ox_packing packing) {
    return refuse();
}

ox_status ox_archive_next(ox_source *source, char name[PATH_MAX]) {
    name[0] = '\0';
    return refuse();
}
