// Gzip goes through zlib, which checks the checksum. libarchive's gzip reader does not.
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "io/files.h"

enum { READ_BYTES = 1 << 18 };

const char *ox_shown_path(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

ox_status ox_stream_open(ox_stream *stream, const char *path) {
    *stream = (ox_stream){.path = path, .descriptor = -1};
    OX_TRY(ox_check_input(path));
    int state; // opening a pipe waits for its writer
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
    stream->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    const int error = errno;
    pthread_setcancelstate(state, NULL);
    if (stream->descriptor < 0)
        return OX_REFUSE("%s: %s", ox_shown_path(path), strerror(error));
    unsigned char magic[2];
    if (pread(stream->descriptor, magic, 2, 0) == 2 && magic[0] == 0x1f && magic[1] == 0x8b) {
        stream->gzip = gzdopen(stream->descriptor, "rb");
        if (stream->gzip == NULL)
            return ox_out_of_memory(READ_BYTES, 1);
        gzbuffer(stream->gzip, READ_BYTES / 2);
    }
    OX_RESERVE(stream->buffer, stream->capacity, READ_BYTES);
    return OX_OK;
}

void ox_stream_close(ox_stream *stream) {
    if (stream->gzip != NULL)
        gzclose(stream->gzip);
    else if (stream->path != NULL && stream->descriptor >= 0)
        close(stream->descriptor);
    free(stream->buffer);
    free(stream->digest);
    *stream = (ox_stream){0};
}

static ox_status read_gzip(ox_stream *stream, ssize_t *got) {
    *got = gzread(stream->gzip, stream->buffer + stream->end, READ_BYTES);
    int error;
    gzerror(stream->gzip, &error);
    if (error == Z_OK)
        return OX_OK;
    return OX_REFUSE("%s: %s", stream->path,
                     error == Z_ERRNO       ? strerror(errno)
                     : error == Z_BUF_ERROR ? "the gzip file is truncated; fetch it again"
                                            : "the gzip file is damaged; fetch it again");
}

static ox_status read_plain(ox_stream *stream, ssize_t *got) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
    do
        *got = read(stream->descriptor, stream->buffer + stream->end, READ_BYTES);
    while (*got < 0 && errno == EINTR);
    const int error = errno;
    pthread_setcancelstate(state, NULL);
    return *got >= 0 ? OX_OK : OX_REFUSE("%s: %s", ox_shown_path(stream->path), strerror(error));
}

static void catch_up_digest(ox_stream *stream) {
    if (stream->digest != NULL)
        ox_digest_add(stream->digest, stream->buffer + stream->digested,
                      stream->begin - stream->digested);
    stream->digested = stream->begin;
}

uint64_t ox_stream_digest(ox_stream *stream) {
    catch_up_digest(stream);
    return ox_digest_value(stream->digest);
}

// Appends some more text to the buffer, or finds that there is none.
static ox_status read_more(ox_stream *stream) {
    if (stream->begin > 0) {
        catch_up_digest(stream);
        memmove(stream->buffer, stream->buffer + stream->begin, stream->end - stream->begin);
        stream->end -= stream->begin;
        stream->begin = stream->digested = 0;
    }
    OX_RESERVE(stream->buffer, stream->capacity, stream->end + READ_BYTES);
    ssize_t got;
    OX_TRY(stream->gzip != NULL ? read_gzip(stream, &got) : read_plain(stream, &got));
    stream->end += (size_t)got;
    stream->exhausted = got == 0;
    return OX_OK;
}

// Finds the first line ending from `from` bytes ahead on, or the end of the text. If there is none
// within the longest line, `ending` is that far and the stream is not exhausted.
static ox_status find_ending(ox_stream *stream, size_t from, size_t *ending) {
    for (size_t at = from;;) {
        const char *text = stream->buffer + stream->begin;
        const size_t length = stream->end - stream->begin;
        while (at < length && !ox_ends_line(text[at]))
            at++;
        *ending = OX_MIN(at, length);
        if (at < length || stream->exhausted || at - from > OX_LONGEST_LINE)
            return OX_OK;
        OX_TRY(read_more(stream));
    }
}

static ox_span hand_out(ox_stream *stream, size_t bytes) {
    bytes = OX_MIN(bytes, stream->end - stream->begin);
    const ox_span span = {stream->buffer + stream->begin, stream->buffer + stream->begin + bytes};
    stream->begin += bytes;
    stream->offset += bytes;
    return span;
}

static void explain_long_line(void) {
    ox_set_message("the line is longer than the limit of 1 MiB; is this a text file?");
}

ox_status ox_stream_line(ox_stream *stream, ox_span *line) {
    size_t ending;
    OX_TRY(find_ending(stream, 0, &ending));
    const bool is_empty = ending == 0 && stream->begin < stream->end;
    if (stream->after_return && is_empty && stream->buffer[stream->begin] == '\n') {
        hand_out(stream, 1);
        stream->after_return = false;
        OX_TRY(find_ending(stream, 0, &ending));
    }
    *line = (ox_span){NULL, NULL};
    const bool has_ending = stream->begin + ending < stream->end;
    if (stream->begin == stream->end || (stream->holds_back && stream->exhausted && !has_ending))
        return OX_OK;
    stream->line++;
    if (ending > OX_LONGEST_LINE) {
        explain_long_line();
        return ox_stream_blame_line(stream);
    }
    *line = hand_out(stream, ending + 1);
    stream->after_return = line->end[-1] == '\r';
    line->end = line->begin + ending;
    if (stream->line == 1 && ending >= 3 && memcmp(line->begin, "\xef\xbb\xbf", 3) == 0)
        line->begin += 3; // a byte-order mark
    return OX_OK;
}

ox_span ox_stream_rest(const ox_stream *stream) {
    return (ox_span){stream->buffer + stream->begin, stream->buffer + stream->end};
}

ox_status ox_stream_pass(ox_stream *stream, uint64_t offset) {
    while (stream->offset < offset && (stream->begin < stream->end || !stream->exhausted)) {
        if (stream->begin == stream->end)
            OX_TRY(read_more(stream));
        else
            stream->after_return = hand_out(stream, offset - stream->offset).end[-1] == '\r';
    }
    return OX_OK;
}

ox_status ox_stream_lines_before(ox_stream *stream, uint64_t offset, ox_span *lines) {
    *lines = hand_out(stream, 0);
    if (offset <= stream->offset)
        return OX_OK;
    const size_t last = offset - stream->offset - 1;
    size_t ending;
    OX_TRY(find_ending(stream, last, &ending));
    if (ending > last + OX_LONGEST_LINE) {
        explain_long_line();
        return ox_stream_blame(stream->path, offset - 1);
    }
    *lines = hand_out(stream, ending + 1);
    return OX_OK;
}

ox_status ox_stream_seek(ox_stream *stream, uint64_t offset) {
    if (stream->gzip != NULL ? gzseek(stream->gzip, (off_t)offset, SEEK_SET) < 0
                             : lseek(stream->descriptor, (off_t)offset, SEEK_SET) < 0)
        return OX_REFUSE("%s: cannot seek; the file is damaged", stream->path);
    stream->begin = stream->end = stream->digested = 0;
    stream->offset = offset;
    return OX_OK;
}

ox_status ox_stream_skip_to(ox_stream *stream, uint64_t offset) {
    const uint64_t buffered_until = stream->offset + (stream->end - stream->begin);
    if (offset > buffered_until + 1 && !stream->exhausted)
        OX_TRY(ox_stream_seek(stream, offset - 1));
    ox_span skipped;
    return ox_stream_lines_before(stream, offset, &skipped);
}

double ox_stream_progress(const ox_stream *stream) {
    struct stat about;
    if (fstat(stream->descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return -1;
    const double done =
        stream->gzip != NULL ? (double)gzoffset(stream->gzip) : (double)stream->offset;
    return done / (double)OX_MAX(about.st_size, 1);
}

ox_status ox_stream_blame_line(const ox_stream *stream) {
    return OX_REFUSE("%s:%" PRIu64 ": %s", ox_shown_path(stream->path), stream->line, ox_message());
}

static ox_status count_lines(ox_stream *stream, uint64_t offset) {
    for (ox_span line = {"", ""}; line.begin != NULL && stream->offset <= offset;)
        OX_TRY(ox_stream_line(stream, &line));
    return OX_OK;
}

ox_status ox_stream_blame(const char *path, uint64_t offset) {
    char cause[OX_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", ox_message());
    ox_stream stream;
    ox_status status = ox_stream_open(&stream, path);
    if (status == OX_OK)
        status = count_lines(&stream, offset);
    if (status == OX_OK) {
        ox_set_message("%s", cause);
        status = ox_stream_blame_line(&stream);
    }
    ox_stream_close(&stream);
    return status;
}
