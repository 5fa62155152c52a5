#include "io/updates/resume_log.h"

#include "base/memory.h"

enum {
    MARK_WORDS = sizeof(ox_bookmark) / sizeof(uint64_t),
    REQUIRED_WORDS = offsetof(ox_bookmark, is_open) / sizeof(uint64_t),
};

static const char *const mark_paths[MARK_WORDS] = {
    "resume/updates/bytes",       "resume/updates/lines",       "resume/updates/digest",
    "resume/updates/head_lines",  "resume/updates/head_digest", "resume/updates/is_whole",
    "resume/updates/is_cut",      "resume/updates/is_open",     "resume/updates/events",
    "resume/updates/first_event", "resume/updates/event_digest"};

ox_status ox_resume_log_read(ox_resume_log *resume_log, const ox_h5_reader *reader) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader, "resume/updates/path", 1, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, "resume/updates/place", shape));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/path", &resume_log->paths));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/place", &resume_log->places));
    OX_NEW(resume_log->earlier, shape.size[0]);
    resume_log->earlier_count = shape.size[0];
    const char *path = resume_log->paths.data, *place = resume_log->places.data;
    for (size_t i = 0; i < resume_log->earlier_count; i++) {
        resume_log->earlier[i] = (ox_resume_entry){.path = path, .place = place};
        path += strlen(path) + 1;
        place += strlen(place) + 1;
    }
    const ox_h5_run all = {0, 0, shape.size[0], sizeof(ox_resume_entry) / sizeof(uint64_t)};
    for (size_t word = 0; word < MARK_WORDS; word++)
        if (word < REQUIRED_WORDS || ox_h5_has(reader, mark_paths[word]))
            OX_TRY(ox_h5_read(reader, mark_paths[word], OX_H5_COUNT, all,
                              &resume_log->earlier->mark, word));
    return OX_OK;
}

static size_t entry_count(const ox_resume_log *resume_log) {
    return resume_log->entries != NULL ? resume_log->earlier_count + resume_log->file_count : 0;
}

static ox_status write_used(const ox_resume_log *resume_log, ox_h5 *file, ox_text names[2],
                            ox_bookmark *marks) {
    ox_h5_run all = {.record_words = MARK_WORDS};
    for (size_t i = 0; i < entry_count(resume_log); i++) {
        const ox_resume_entry *entry = &resume_log->entries[i];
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

ox_status ox_resume_log_write(const ox_resume_log *resume_log, ox_h5 *file) {
    ox_text names[2] = {{0}};
    ox_bookmark *marks;
    OX_NEW(marks, entry_count(resume_log));
    const ox_status status = write_used(resume_log, file, names, marks);
    free(marks);
    ox_text_free(&names[0]);
    ox_text_free(&names[1]);
    return status;
}

void ox_resume_log_free(ox_resume_log *resume_log) {
    for (size_t i = 0; i < resume_log->file_count; i++)
        free(resume_log->files[i].place);
    free(resume_log->files);
    free(resume_log->earlier);
    free(resume_log->is_taken);
    free(resume_log->entries);
    ox_text_free(&resume_log->paths);
    ox_text_free(&resume_log->places);
    *resume_log = (ox_resume_log){0};
}

bool ox_resume_log_advance(ox_resume_log *resume_log, const ox_advance *advances, size_t count,
                           bool is_batch) {
    bool changed = is_batch || resume_log->has_taken_copy;
    for (size_t i = 0; i < count; i++) {
        const ox_resume_file *file = &resume_log->files[advances[i].path];
        ox_resume_entry *entry = &resume_log->entries[advances[i].entry];
        changed |= advances[i].entry >= resume_log->earlier_count ||
                   strcmp(entry->place, file->place) != 0 ||
                   memcmp(&entry->mark, &advances[i].mark, sizeof entry->mark) != 0;
        *entry = (ox_resume_entry){file->path, file->place, advances[i].mark};
    }
    for (size_t i = 0; is_batch && count > 0 && i < entry_count(resume_log); i++)
        if (i != advances[count - 1].entry)
            resume_log->entries[i].mark.is_cut = resume_log->entries[i].mark.is_open = false;
    return changed;
}

bool ox_resume_log_has_open_batch(const ox_resume_log *resume_log) {
    bool has = false;
    for (size_t i = 0; i < entry_count(resume_log); i++)
        has |= resume_log->entries[i].mark.is_open != 0;
    return has;
}

const ox_resume_entry *ox_resume_log_open_pipe(const ox_resume_log *resume_log) {
    for (size_t i = 0; i < entry_count(resume_log); i++) {
        const ox_resume_entry *entry = &resume_log->entries[i];
        for (size_t file = 0; file < resume_log->file_count; file++)
            if (entry->path == resume_log->files[file].path && entry->place[0] == '\0' &&
                !entry->mark.is_whole)
                return entry;
    }
    return NULL;
}

void ox_resume_log_describe(const ox_resume_log *resume_log, ox_text *lines) {
    for (size_t i = 0; i < entry_count(resume_log); i++)
        if (resume_log->entries[i].mark.is_whole)
            ox_digest_describe(resume_log->entries[i].mark.digest, resume_log->entries[i].path,
                               lines);
}
