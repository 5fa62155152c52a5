// A source starts as its file. While its first bytes are those of a packing, a layer that unpacks
// it goes on top.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/streams/files.h"
#include "io/streams/layers.h"

enum { MOST_LAYERS = 4, TAR_MAGIC_AT = 257, PIECE_BYTES = 1 << 17, LEAST_PIECES = 8 };

// Threads copy pieces of a regular file. Returns the bytes before the first gap, which may be none.
static size_t read_in_pieces(int descriptor, char *to, size_t room) {
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    size_t whole = room;
#pragma omp parallel for reduction(min : whole)
    for (size_t at = 0; at < room; at += PIECE_BYTES) {
        const size_t wanted = OX_MIN(room - at, (size_t)PIECE_BYTES);
        const ssize_t count = pread(descriptor, to + at, wanted, start + (off_t)at);
        if (count < (ssize_t)wanted)
            whole = OX_MIN(whole, at + (size_t)OX_MAX(count, 0));
    }
    return start >= 0 && lseek(descriptor, start + (off_t)whole, SEEK_SET) >= 0 ? whole : 0;
}

static ox_status read_file(ox_source *self, char *to, size_t room, size_t *got) {
    if (!self->is_live && room >= (size_t)LEAST_PIECES * PIECE_BYTES) {
        *got = read_in_pieces(self->descriptor, to, room);
        if (*got > 0)
            return OX_OK;
    }
    int state;
    ssize_t count;
    pthread_setcancelstate(self->is_live ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, &state);
    do
        count = read(self->descriptor, to, room);
    while (count < 0 && errno == EINTR);
    const int error = errno;
    pthread_setcancelstate(state, NULL);
    *got = (size_t)OX_MAX(count, 0);
    return count >= 0 ? OX_OK : OX_REFUSE("%s", strerror(error));
}

static ox_status push_file(ox_source **source, const char *path) {
    OX_TRY(ox_source_push(source, sizeof **source));
    ox_source *self = *source;
    self->read = read_file;
    int state; // opening a pipe waits for its writer
    pthread_setcancelstate(ox_is_pipe(path) ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE,
                           &state);
    self->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_RDONLY | O_CLOEXEC);
    const int error = errno;
    pthread_setcancelstate(state, NULL);
    struct stat about;
    if (self->descriptor < 0 || fstat(self->descriptor, &about) != 0)
        return OX_REFUSE("%s", strerror(error));
    self->is_live = !S_ISREG(about.st_mode);
    return OX_OK;
}

bool ox_source_pauses(const ox_source *source, double seconds) {
    while (source->inner != NULL && source->peeked_begin == source->peeked_end)
        source = source->inner;
    struct pollfd pipe = {.fd = source->descriptor, .events = POLLIN};
    return source->is_live && source->peeked_begin == source->peeked_end &&
           poll(&pipe, 1, (int)(1000 * seconds)) == 0;
}

static ox_status peek(ox_source *self) {
    size_t got;
    do {
        OX_TRY(self->read(self, self->peeked + self->peeked_end, OX_PEEKED_BYTES - self->peeked_end,
                          &got));
        self->peeked_end += got;
    } while (got > 0 && !self->is_live && self->peeked_end < OX_PEEKED_BYTES);
    return OX_OK;
}

static bool has_magic(const ox_source *self, size_t at, const char *magic, size_t length) {
    return self->peeked_end >= at + length && memcmp(self->peeked + at, magic, length) == 0;
}

#define BEGINS_WITH(source, magic) has_magic(source, 0, magic, sizeof(magic) - 1)

static bool find_packing(const ox_source *self, ox_packing *packing) {
    const bool matches[] = {
        [OX_BZIP2] = BEGINS_WITH(self, "BZh") &&
                     (has_magic(self, 4, "1AY&SY", 6) || has_magic(self, 4, "\x17rE8", 4)),
        [OX_XZ] = BEGINS_WITH(self, "\xfd\x37zXZ"),
        [OX_ZSTD] = BEGINS_WITH(self, "\x28\xb5\x2f\xfd") || BEGINS_WITH(self, "\x50\x2a\x4d\x18"),
        [OX_TAR] = has_magic(self, TAR_MAGIC_AT, "ustar", 5) && self->peeked[TAR_MAGIC_AT - 1] == 0,
        [OX_ZIP] = BEGINS_WITH(self, "PK\3\4") || BEGINS_WITH(self, "PK\5\6")};
    for (*packing = OX_BZIP2; *packing <= OX_ZIP; ++*packing)
        if (matches[*packing])
            return true;
    return false;
}

// Adds layers until the top one is text, or else is an archive that has yet to go to a member.
static ox_status unpack(ox_source **source, bool *is_archive) {
    *is_archive = false;
    for (int layers = 0; layers < MOST_LAYERS; layers++) {
        ox_packing packing;
        OX_TRY(peek(*source));
        if (BEGINS_WITH(*source, "\x1f\x8b")) {
            OX_TRY(ox_push_gzip(source));
        } else if (BEGINS_WITH(*source, "\xff\xfe") || BEGINS_WITH(*source, "\xfe\xff")) {
            return ox_push_utf16(source);
        } else if (BEGINS_WITH(*source, "\xd0\xcf\x11\xe0")) {
            return OX_REFUSE(OX_IS_SPREADSHEET);
        } else if (find_packing(*source, &packing)) {
            OX_TRY(ox_push_archive(source, packing));
            *is_archive = packing >= OX_TAR;
            if (*is_archive)
                return OX_OK;
        } else {
            (*source)->peeked_begin =
                BEGINS_WITH(*source, OX_BYTE_ORDER_MARK) ? strlen(OX_BYTE_ORDER_MARK) : 0;
            return BEGINS_WITH(*source, "\x89HDF")
                       ? OX_REFUSE("HDF5 must be a file of its own, and not packed or piped")
                       : OX_OK;
        }
    }
    return OX_REFUSE("it is packed more than %d times over; unpack it", MOST_LAYERS - 1);
}

static ox_status go_to(ox_source **source, const char *member) {
    char name[PATH_MAX];
    do
        OX_TRY(ox_archive_next(*source, name));
    while (name[0] != '\0' && strcmp(name, member) != 0);
    if (name[0] == '\0')
        return OX_REFUSE("the archive has no such file");
    bool is_archive;
    OX_TRY(unpack(source, &is_archive));
    return is_archive ? OX_REFUSE("this is an archive in an archive; unpack the outer one") : OX_OK;
}

static ox_status list(ox_source **source, const char *file, bool *is_archive, ox_text *names) {
    OX_TRY(push_file(source, file));
    OX_TRY(unpack(source, is_archive));
    char name[PATH_MAX];
    while (*is_archive) {
        OX_TRY(ox_archive_next(*source, name));
        if (name[0] == '\0')
            break;
        ox_text_add_string(names, name);
    }
    return names->status;
}

static ox_status list_members(const char *file, bool *is_archive, ox_text *names) {
    ox_source *source = NULL;
    const ox_status status = list(&source, file, is_archive, names);
    ox_source_close(source);
    return ox_blame_file(file, status);
}

ox_status ox_source_find(const char *path, char found[PATH_MAX]) {
    ox_text names = {0};
    bool is_archive = false;
    const char *member = "";
    ox_status status = ox_is_regular_file(path) ? list_members(path, &is_archive, &names) : OX_OK;
    if (status == OX_OK && is_archive)
        status = ox_choose_member(path, &names, &member);
    if (status == OX_OK &&
        snprintf(found, PATH_MAX, "%s%s%s", path, is_archive ? "/" : "", member) >= PATH_MAX)
        status = OX_REFUSE("%.200s...: the path is too long", path);
    ox_text_free(&names);
    return status;
}

static ox_status open_found(ox_source **source, const char *path) {
    char file[PATH_MAX];
    const char *member = ox_file_of(path, file);
    bool is_archive;
    OX_TRY(push_file(source, file));
    OX_TRY(unpack(source, &is_archive));
    if (is_archive && member == NULL)
        return OX_REFUSE("an archive cannot come through a pipe; unpack it");
    if (!is_archive && member != NULL)
        return OX_REFUSE("%s is neither a folder nor an archive", file);
    return is_archive ? go_to(source, member) : OX_OK;
}

ox_status ox_source_open(ox_source **source, const char *path) {
    char found[PATH_MAX];
    *source = NULL;
    OX_TRY(ox_check_input(path));
    OX_TRY(ox_source_find(path, found));
    return ox_blame_file(path, open_found(source, found));
}

// The archive that was listed last. Listing one can take as long as unpacking it.
typedef struct {
    char file[PATH_MAX];
    ox_text names;
} listing;

static ox_status look(const char *path, listing *listed, bool *exists) {
    char file[PATH_MAX];
    const char *member = ox_file_of(path, file);
    *exists = ox_is_regular_file(path);
    if (member == NULL)
        return OX_OK;
    if (strcmp(file, listed->file) != 0) {
        memcpy(listed->file, file, strlen(file) + 1);
        listed->names.length = 0;
        OX_TRY(list_members(file, &(bool){false}, &listed->names));
    }
    OX_EACH_STRING (name, &listed->names)
        *exists |= strcmp(name, member) == 0;
    return OX_OK;
}

ox_status ox_source_find_beside(const char *path, const char *ending, const char *other,
                                char found[PATH_MAX]) {
    const size_t length = *ending != '\0' ? ox_bare_length(path) : strlen(path);
    const char *const packings[] = {path + length, "", ".gz"};
    listing listed = {0};
    bool exists = false;
    ox_status status = OX_OK;
    for (size_t i = 0; i < OX_COUNT_OF(packings) && !exists && status == OX_OK; i++) {
        if (!ox_has_ending(path, ending) ||
            snprintf(found, PATH_MAX, "%.*s%s%s", (int)(length - strlen(ending)), path, other,
                     packings[i]) >= PATH_MAX)
            break;
        status = look(found, &listed, &exists);
    }
    ox_text_free(&listed.names);
    if (!exists)
        found[0] = '\0';
    return status;
}
