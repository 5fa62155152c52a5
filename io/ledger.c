#include "io/ledger.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { MARK_WORDS = sizeof(ox_bookmark) / sizeof(uint64_t) };

static const char *const mark_paths[MARK_WORDS] = {
    "resume/updates/bytes",      "resume/updates/lines",       "resume/updates/digest",
    "resume/updates/head_lines", "resume/updates/head_digest", "resume/updates/is_whole",
    "resume/updates/is_cut"};

ox_status ox_ledger_read(ox_ledger *ledger, const ox_h5_reader *reader) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader, "resume/updates/path", 1, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, "resume/updates/place", shape));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/path", &ledger->paths));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/place", &ledger->places));
    OX_NEW(ledger->earlier, shape.size[0]);
    ledger->earlier_count = shape.size[0];
    const char *path = ledger->paths.data, *place = ledger->places.data;
    for (size_t i = 0; i < ledger->earlier_count; i++) {
        ledger->earlier[i] = (ox_ledger_entry){.path = path, .place = place};
        path += strlen(path) + 1;
        place += strlen(place) + 1;
    }
    const ox_h5_run all = {0, 0, shape.size[0], sizeof(ox_ledger_entry) / sizeof(uint64_t)};
    for (size_t word = 0; word < MARK_WORDS; word++)
        OX_TRY(
            ox_h5_read(reader, mark_paths[word], OX_H5_COUNT, all, &ledger->earlier->mark, word));
    return OX_OK;
}

static size_t entry_count(const ox_ledger *ledger) {
    return ledger->entries != NULL ? ledger->earlier_count + ledger->file_count : 0;
}

static ox_status write_used(const ox_ledger *ledger, ox_h5 *file, ox_text names[2],
                            ox_bookmark *marks) {
    ox_h5_run all = {.record_words = MARK_WORDS};
    for (size_t i = 0; i < entry_count(ledger); i++) {
        const ox_ledger_entry *entry = &ledger->entries[i];
        if (entry->path == NULL)
            continue;
        ox_text_add_string(&names[0], entry->path);
        ox_text_add_string(&names[1], entry->place);
        marks[all.count++] = entry->mark;
    }
    OX_TRY(ox_h5_put_strings(file, "resume/updates/path", &names[0]));
    OX_TRY(ox_h5_put_strings(file, "resume/updates/place", &names[1]));
    for (size_t word = 0; word < MARK_WORDS; word++)
        OX_TRY(ox_h5_put_column(file, mark_paths[word], OX_H5_COUNT, all, marks, word));
    return OX_OK;
}

ox_status ox_ledger_write(const ox_ledger *ledger, ox_h5 *file) {
    ox_text names[2] = {{0}};
    ox_bookmark *marks;
    OX_NEW(marks, entry_count(ledger));
    const ox_status status = write_used(ledger, file, names, marks);
    free(marks);
    ox_text_free(&names[0]);
    ox_text_free(&names[1]);
    return status;
}

void ox_ledger_free(ox_ledger *ledger) {
    for (size_t i = 0; i < ledger->file_count; i++)
        free(ledger->files[i].place);
    free(ledger->files);
    free(ledger->earlier);
    free(ledger->is_taken);
    free(ledger->entries);
    ox_text_free(&ledger->paths);
    ox_text_free(&ledger->places);
    *ledger = (ox_ledger){0};
}

ox_status ox_ledger_open(ox_stream *stream, const char *path) {
    OX_TRY(ox_stream_open(stream, path));
    stream->digest = ox_digest_new();
    return stream->digest != NULL ? OX_OK : OX_FAILED;
}

ox_status ox_ledger_pass(const ox_ledger_entry *entry, ox_stream *stream) {
    const ox_bookmark *mark = &entry->mark;
    OX_TRY(ox_stream_pass(stream, mark->bytes));
    stream->line = mark->lines;
    if (stream->offset == mark->bytes && ox_stream_digest(stream) == mark->digest)
        return OX_OK;
    return OX_REFUSE("%s %s the %s lines that the checkpoint has applied from it. Restore them; "
                     "new changes go after them, or in a file of another name",
                     ox_shown_path(stream->path),
                     stream->offset < mark->bytes ? "is shorter than" : "differs from",
                     ox_show_count(mark->lines).text);
}

void ox_ledger_remark(const ox_ledger_entry *entry, const char *path, ox_text *remarks) {
    ox_text_add(remarks,
                "%s begins with the %s lines that the checkpoint has applied from %s; they are not "
                "applied again%c",
                ox_shown_path(path), ox_show_count(entry->mark.lines).text,
                ox_shown_path(entry->path), '\0');
}

static void take(ox_ledger *ledger, ox_ledger_file *file, size_t entry) {
    file->entry = entry;
    ledger->is_taken[entry] = true;
}

static bool is_gone(const ox_ledger_entry *entry) {
    return access(entry->place, F_OK) != 0;
}

static bool has_more(const ox_ledger_entry *entry) {
    struct stat about;
    return !entry->mark.is_whole && stat(entry->place, &about) == 0 &&
           (uint64_t)about.st_size != entry->mark.bytes;
}

// The same place, or the same path from a folder that has moved.
static ox_status match_by_place(ox_ledger *ledger, ox_ledger_file *file) {
    for (size_t i = 0; i < ledger->earlier_count; i++) {
        const ox_ledger_entry *entry = &ledger->earlier[i];
        if (ledger->is_taken[i] || entry->place[0] == '\0' ||
            (strcmp(entry->place, file->place) != 0 &&
             (strcmp(entry->path, file->path) != 0 || !is_gone(entry))))
            continue;
        take(ledger, file, i);
        ox_stream stream;
        ox_status status = ox_ledger_open(&stream, file->path);
        if (status == OX_OK)
            status = ox_ledger_pass(entry, &stream);
        ox_stream_close(&stream);
        return status;
    }
    return OX_OK;
}

// The least length beyond `offset` among the entries that a file may be.
static uint64_t next_length(const ox_ledger *ledger, const bool *may_be, uint64_t offset) {
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < ledger->earlier_count; i++)
        if (may_be[i] && ledger->earlier[i].mark.bytes > offset)
            least = OX_MIN(least, ledger->earlier[i].mark.bytes);
    return least;
}

// Sets `found` to the longest entry whose text the stream begins with.
static ox_status search(const ox_ledger *ledger, const bool *may_be, ox_stream *stream,
                        size_t *found) {
    for (uint64_t length = 0; (length = next_length(ledger, may_be, length)) != UINT64_MAX;) {
        OX_TRY(ox_stream_pass(stream, length));
        for (size_t i = 0; i < ledger->earlier_count; i++) {
            const ox_bookmark *mark = &ledger->earlier[i].mark;
            if (may_be[i] && mark->bytes == stream->offset &&
                mark->digest == ox_stream_digest(stream))
                *found = i;
        }
    }
    return OX_OK;
}

// A file that was moved, or copied to another folder. With the original still there under another
// name, the same text is new changes.
static ox_status match_by_text(ox_ledger *ledger, ox_ledger_file *file, ox_text *remarks) {
    bool *may_be;
    OX_NEW(may_be, ledger->earlier_count);
    for (size_t i = 0; i < ledger->earlier_count; i++) {
        const ox_ledger_entry *entry = &ledger->earlier[i];
        may_be[i] =
            !ledger->is_taken[i] && entry->mark.head_lines > 0 &&
            (is_gone(entry) || strcmp(ox_base_name(entry->path), ox_base_name(file->path)) == 0);
    }
    size_t found = ledger->earlier_count;
    ox_stream stream;
    ox_status status = ox_ledger_open(&stream, file->path);
    if (status == OX_OK)
        status = search(ledger, may_be, &stream, &found);
    ox_stream_close(&stream);
    free(may_be);
    if (found < ledger->earlier_count) {
        take(ledger, file, found);
        ox_ledger_remark(&ledger->earlier[found], file->path, remarks);
    }
    return status;
}

static ox_status list_files(ox_ledger *ledger, const char *const *paths, size_t count) {
    OX_NEW(ledger->is_taken, ledger->earlier_count);
    OX_NEW(ledger->files, count);
    ledger->file_count = count;
    for (size_t i = 0; i < count; i++) {
        char place[PATH_MAX];
        if (!ox_is_regular_file(paths[i]) || realpath(paths[i], place) == NULL)
            place[0] = '\0';
        ox_ledger_file *file = &ledger->files[i];
        *file = (ox_ledger_file){paths[i], NULL, ledger->earlier_count + i};
        OX_NEW(file->place, strlen(place) + 1);
        memcpy(file->place, place, strlen(place) + 1);
    }
    OX_NEW(ledger->entries, ledger->earlier_count + count);
    for (size_t i = 0; i < ledger->earlier_count; i++)
        ledger->entries[i] = ledger->earlier[i];
    return OX_OK;
}

ox_status ox_ledger_match(ox_ledger *ledger, const char *const *paths, size_t count,
                          ox_text *remarks) {
    OX_TRY(list_files(ledger, paths, count));
    const size_t earlier = ledger->earlier_count;
    for (ox_ledger_file *file = ledger->files; file < ledger->files + count; file++)
        if (file->place[0] != '\0')
            OX_TRY(match_by_place(ledger, file));
    for (ox_ledger_file *file = ledger->files; file < ledger->files + count; file++)
        if (file->place[0] != '\0' && earlier > 0 && file->entry >= earlier)
            OX_TRY(match_by_text(ledger, file, remarks));
    for (size_t i = 0; i < earlier; i++) {
        const ox_ledger_entry *entry = &ledger->earlier[i];
        if (!ledger->is_taken[i] && has_more(entry))
            ox_text_add(remarks, "%s is left out, so nothing after its line %s is applied%c",
                        entry->path, ox_show_count(entry->mark.lines).text, '\0');
    }
    return remarks->status;
}

bool ox_ledger_take_by_head(ox_ledger *ledger, uint64_t lines, uint64_t digest, size_t *entry) {
    for (size_t i = ledger->earlier_count; i-- > 0;) {
        const ox_bookmark *mark = &ledger->earlier[i].mark;
        if (mark->head_lines == lines && mark->head_digest == digest && !ledger->is_taken[i]) {
            ledger->is_taken[ *entry = i] = true;
            return true;
        }
    }
    return false;
}

bool ox_ledger_advance(ox_ledger *ledger, const ox_advance *advances, size_t count, bool is_batch) {
    bool changed = is_batch;
    for (size_t i = 0; i < count; i++) {
        const ox_ledger_file *file = &ledger->files[advances[i].path];
        ox_ledger_entry *entry = &ledger->entries[advances[i].entry];
        changed |= memcmp(&entry->mark, &advances[i].mark, sizeof entry->mark) != 0;
        *entry = (ox_ledger_entry){file->path, file->place, advances[i].mark};
    }
    for (size_t i = 0; is_batch && count > 0 && i < entry_count(ledger); i++)
        if (i != advances[count - 1].entry)
            ledger->entries[i].mark.is_cut = false;
    return changed;
}

void ox_ledger_describe(const ox_ledger *ledger, ox_text *lines) {
    for (size_t i = 0; i < entry_count(ledger); i++)
        if (ledger->entries[i].mark.is_whole)
            ox_digest_describe(ledger->entries[i].mark.digest, ledger->entries[i].path, lines);
}
