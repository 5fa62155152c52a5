// Telling which of a run's inputs are those that the resume log knows. docs/checkpoints.md has the
// rules.
#include <sys/stat.h>

#include "base/memory.h"
#include "io/updates/resume_log.h"

enum { TELLING_BYTES = 1024 }; // one batch that is shorter may well come again by chance

ox_status ox_resume_log_open(ox_stream *stream, const char *path) {
    OX_TRY(ox_open_updates(stream, path));
    stream->digest = ox_digest_new();
    return stream->digest != NULL ? OX_OK : OX_FAILED;
}

ox_status ox_resume_log_pass(const ox_bookmark *mark, ox_stream *stream) {
    OX_TRY(ox_stream_pass(stream, mark->bytes));
    stream->line = mark->lines;
    if (stream->offset == mark->bytes && ox_stream_digest(stream) == mark->digest)
        return OX_OK;
    return OX_REFUSE("%s %s the %s lines that the checkpoint has applied from it",
                     ox_shown_path(stream->path),
                     stream->offset < mark->bytes ? "is shorter than" : "differs from",
                     ox_show_count(mark->lines).text);
}

void ox_resume_log_remark(const ox_resume_entry *entry, const char *path, ox_text *remarks) {
    ox_text_add(remarks,
                "%s begins with the %s lines that the checkpoint has applied from %s; they are not "
                "applied again%c",
                ox_shown_path(path), ox_show_count(entry->mark.lines).text,
                ox_shown_path(entry->path), '\0');
}

static void take(ox_resume_log *resume_log, ox_resume_file *file, size_t entry) {
    file->entry = entry;
    file->start = resume_log->earlier[entry].mark;
    resume_log->is_taken[entry] = true;
}

static ox_status compare(const ox_resume_entry *entry, const char *path) {
    ox_stream stream;
    ox_status status = ox_resume_log_open(&stream, path);
    if (status == OX_OK)
        status = ox_resume_log_pass(&entry->mark, &stream);
    ox_stream_close(&stream);
    return status;
}

static bool exists(const char *place) {
    char file[PATH_MAX];
    ox_file_of(place, file);
    return ox_is_regular_file(file);
}

// Its place has other text now, or none.
static bool is_gone(const ox_resume_entry *entry) {
    return !exists(entry->place) || compare(entry, entry->place) != OX_OK;
}

static bool is_unfinished(const ox_resume_entry *entry) {
    const ox_bookmark *mark = &entry->mark;
    struct stat about;
    if (mark->bytes == 0 || stat(entry->place, &about) != 0)
        return false;
    return mark->is_whole ? mark->is_open && (uint64_t)about.st_size > mark->bytes
                          : (uint64_t)about.st_size != mark->bytes;
}

// The same place, or the same path from a folder that has moved.
static bool is_in_place_of(const ox_resume_file *file, const ox_resume_entry *entry) {
    return file->place[0] != '\0' && entry->place[0] != '\0' &&
           (strcmp(entry->place, file->place) == 0 ||
            (strcmp(entry->path, file->path) == 0 && !exists(entry->place)));
}

// A place has had several files if a log was rotated. Only the latest can still be there.
static size_t latest_in_place(const ox_resume_log *resume_log, const ox_resume_file *file) {
    size_t latest = resume_log->earlier_count;
    for (size_t i = resume_log->earlier_count; i-- > 0 && latest == resume_log->earlier_count;)
        if (!resume_log->is_taken[i] && is_in_place_of(file, &resume_log->earlier[i]))
            latest = i;
    return latest;
}

static ox_status match_by_place(ox_resume_log *resume_log, ox_resume_file *file) {
    for (size_t i = resume_log->earlier_count;
         i-- > 0 && file->entry >= resume_log->earlier_count;) {
        if (resume_log->is_taken[i] || !is_in_place_of(file, &resume_log->earlier[i]))
            continue;
        const ox_status status = compare(&resume_log->earlier[i], file->path);
        if (status == OX_OK)
            take(resume_log, file, i);
        else if (status != OX_BAD_INPUT)
            return status;
    }
    return OX_OK;
}

// The least length beyond `offset` among the entries that a file may be.
static uint64_t next_length(const ox_resume_log *resume_log, uint64_t offset) {
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < resume_log->earlier_count; i++)
        if (!resume_log->is_taken[i] && resume_log->earlier[i].mark.bytes > offset)
            least = OX_MIN(least, resume_log->earlier[i].mark.bytes);
    return least;
}

// Sets `found` to the longest entry whose text the stream begins with.
static ox_status search(const ox_resume_log *resume_log, ox_stream *stream, size_t *found) {
    for (uint64_t length = 0; (length = next_length(resume_log, length)) != UINT64_MAX;) {
        OX_TRY(ox_stream_pass(stream, length));
        for (size_t i = 0; i < resume_log->earlier_count; i++) {
            const ox_bookmark *mark = &resume_log->earlier[i].mark;
            if (!resume_log->is_taken[i] && mark->head_lines > 0 && mark->bytes == stream->offset &&
                mark->digest == ox_stream_digest(stream))
                *found = i;
        }
    }
    return OX_OK;
}

// Whether another of the run's files is where the entry's was, as when a log is rotated.
static bool has_successor(const ox_resume_log *resume_log, const ox_resume_entry *entry) {
    bool has = false;
    for (size_t i = 0; i < resume_log->file_count; i++)
        has |= is_in_place_of(&resume_log->files[i], entry);
    return has;
}

// Refuses an input that begins with an entry's text, unless it evidently continues that.
static ox_status judge(const ox_resume_log *resume_log, const ox_resume_file *file,
                       const ox_resume_entry *entry) {
    const ox_bookmark *mark = &entry->mark;
    const bool is_pipe = file->place[0] == '\0';
    if (resume_log->kinship == OX_ALL_CONTINUED || !mark->is_whole ||
        (!is_pipe && strcmp(entry->path, file->path) == 0) ||
        ((is_pipe || is_gone(entry)) &&
         (mark->lines > mark->head_lines || mark->bytes >= TELLING_BYTES ||
          (!is_pipe && has_successor(resume_log, entry)))))
        return OX_OK;
    return OX_REFUSE(
        "%s begins with the %s line%s that the checkpoint has applied from %s. Pass `updates-are` "
        "continued to go on after them, or `updates-are` new to apply it all",
        ox_shown_path(file->path), ox_show_count(mark->lines).text, mark->lines == 1 ? "" : "s",
        ox_shown_path(entry->path));
}

static ox_status match_by_text(ox_resume_log *resume_log, ox_resume_file *file, ox_text *remarks) {
    size_t found = resume_log->earlier_count;
    ox_stream stream;
    ox_status status = ox_resume_log_open(&stream, file->path);
    if (status == OX_OK)
        status = search(resume_log, &stream, &found);
    ox_stream_close(&stream);
    if (status != OX_OK || found == resume_log->earlier_count)
        return status;
    const ox_resume_entry *entry = &resume_log->earlier[found];
    OX_TRY(judge(resume_log, file, entry));
    file->is_known_by_text = true;
    take(resume_log, file, found);
    ox_resume_log_remark(entry, file->path, remarks);
    return OX_OK;
}

// A file that is new must not stand where one was that no other file has turned out to be.
static ox_status check_new(const ox_resume_log *resume_log, const ox_resume_file *file) {
    const size_t latest = latest_in_place(resume_log, file);
    if (latest == resume_log->earlier_count)
        return OX_OK;
    const ox_status status = compare(&resume_log->earlier[latest], file->path);
    return status != OX_BAD_INPUT
               ? status
               : OX_REFUSE("%s. Restore them, and put new changes after them. If it is another "
                           "file now, give the old one before it, or pass `updates-are` new",
                           ox_message());
}

// If one file of a MOSP folder has been replaced, the other is new with it, even if it is the same.
static void keep_folder_together(ox_resume_log *resume_log, ox_resume_file pair[2]) {
    for (size_t i = 0; i < 2; i++) {
        ox_resume_file *other = &pair[1 - i];
        if (pair[i].entry >= resume_log->earlier_count &&
            latest_in_place(resume_log, &pair[i]) < resume_log->earlier_count) {
            other->entry = resume_log->earlier_count + (size_t)(other - resume_log->files);
            other->start = (ox_bookmark){0};
        }
    }
}

ox_status ox_resume_log_has_more(const ox_resume_file *file, bool *has_more) {
    ox_stream stream;
    ox_status status = ox_open_updates(&stream, file->path);
    if (status == OX_OK)
        status = ox_stream_pass(&stream, file->start.bytes + 1);
    *has_more = stream.offset > file->start.bytes;
    ox_stream_close(&stream);
    return status;
}

static ox_status check_folder_file(const ox_resume_log *resume_log, const ox_resume_file *file) {
    bool has_grown = false;
    if (file->start.is_whole && resume_log->kinship == OX_KINSHIP_AUTO)
        OX_TRY(ox_resume_log_has_more(file, &has_grown));
    return has_grown
               ? OX_REFUSE("%s has grown since its folder was applied as one batch. Put the "
                           "new changes in another folder, or pass `updates-are` continued to "
                           "make them a batch of their own",
                           file->path)
               : OX_OK;
}

static void find_place(const char *path, char place[PATH_MAX]) {
    char file[PATH_MAX];
    const char *member = ox_file_of(path, file);
    if (!ox_is_regular_file(file) || realpath(file, place) == NULL)
        place[0] = '\0';
    else if (member != NULL)
        snprintf(place + strlen(place), PATH_MAX - strlen(place), "/%s", member);
}

static ox_status list_files(ox_resume_log *resume_log, const ox_update_files *list) {
    OX_NEW(resume_log->is_taken, resume_log->earlier_count);
    OX_NEW(resume_log->files, list->count);
    resume_log->file_count = list->count;
    for (size_t i = 0; i < list->count; i++) {
        char place[PATH_MAX];
        find_place(list->files[i].path, place);
        ox_resume_file *file = &resume_log->files[i];
        *file =
            (ox_resume_file){.path = list->files[i].path, .entry = resume_log->earlier_count + i};
        OX_NEW(file->place, strlen(place) + 1);
        memcpy(file->place, place, strlen(place) + 1);
    }
    OX_NEW(resume_log->entries, resume_log->earlier_count + list->count);
    for (size_t i = 0; i < resume_log->earlier_count; i++)
        resume_log->entries[i] = resume_log->earlier[i];
    return OX_OK;
}

ox_status ox_resume_log_match(ox_resume_log *resume_log, const ox_update_files *list,
                              ox_text *remarks) {
    OX_TRY(list_files(resume_log, list));
    const size_t earlier = resume_log->earlier_count;
    ox_resume_file *const end = resume_log->files + list->count;
    for (ox_resume_file *file = resume_log->files; file < end; file++)
        OX_TRY(match_by_place(resume_log, file));
    for (ox_resume_file *file = resume_log->files;
         file < end && earlier > 0 && resume_log->kinship != OX_ALL_NEW; file++)
        if (file->place[0] != '\0' && file->entry >= earlier)
            OX_TRY(match_by_text(resume_log, file, remarks));
    for (ox_resume_file *file = resume_log->files; file < end && resume_log->kinship != OX_ALL_NEW;
         file++)
        if (file->entry >= earlier)
            OX_TRY(check_new(resume_log, file));
    for (size_t i = 0; i < list->count; i++)
        if (list->files[i].role == OX_FIRST_DELETIONS)
            keep_folder_together(resume_log, &resume_log->files[i]);
    for (size_t i = 0; i < list->count; i++)
        if (list->files[i].role != OX_OWN_LINES)
            OX_TRY(check_folder_file(resume_log, &resume_log->files[i]));
    // A file is entered before it is read, so that a later run does not take it for a copy.
    for (ox_resume_file *file = resume_log->files; file < end; file++)
        if (file->entry >= earlier && file->place[0] != '\0')
            resume_log->entries[file->entry] =
                (ox_resume_entry){file->path, file->place, {.digest = ox_digest_of("", 0)}};
    for (size_t i = 0; i < earlier; i++) {
        const ox_resume_entry *entry = &resume_log->earlier[i];
        if (!resume_log->is_taken[i] && is_unfinished(entry))
            ox_text_add(remarks, "%s is left out, so nothing after its line %s is applied%c",
                        entry->path, ox_show_count(entry->mark.lines).text, '\0');
    }
    return remarks->status;
}

ox_status ox_resume_log_reopens(const ox_resume_log *resume_log, bool *reopens) {
    const ox_resume_file *file = resume_log->files, *end = file + resume_log->file_count;
    while (file < end && file->entry < resume_log->earlier_count && !file->start.is_open)
        file++;
    *reopens = false;
    return file < end && file->start.is_open ? ox_resume_log_has_more(file, reopens) : OX_OK;
}

ox_status ox_resume_log_follow(ox_resume_log *resume_log, ox_head_digest head, ox_advance *at,
                               bool *repeats) {
    ox_resume_file *file = &resume_log->files[at->path];
    *repeats = false;
    if (resume_log->kinship == OX_ALL_NEW || (file->place[0] != '\0' && !file->is_known_by_text))
        return OX_OK;
    for (size_t i = resume_log->earlier_count; i-- > 0;) {
        const ox_resume_entry *entry = &resume_log->earlier[i];
        if (entry->mark.head_lines != head.lines || entry->mark.head_digest != head.digest ||
            resume_log->is_taken[i])
            continue;
        if (file->is_known_by_text)
            return OX_REFUSE("%s goes on as %s began, which the checkpoint has applied too. Give "
                             "each input by itself, or only what is new",
                             ox_shown_path(file->path), ox_shown_path(entry->path));
        OX_TRY(judge(resume_log, file, entry));
        *repeats = file->is_known_by_text = resume_log->is_taken[i] = true;
        at->entry = i;
        break;
    }
    return OX_OK;
}

ox_status ox_resume_log_settle(ox_resume_log *resume_log) {
    for (size_t i = 0; i < resume_log->earlier_count; i++)
        resume_log->earlier[i].mark.is_open = resume_log->earlier[i].mark.is_cut = false;
    return ox_resume_log_match(resume_log, &(ox_update_files){0}, &(ox_text){0});
}
