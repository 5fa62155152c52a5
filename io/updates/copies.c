#include "io/updates/copies.h"

typedef struct {
    ox_updates updates; // the one file, read from its start
    ox_parsed_batch batch;
    const ox_resume_log *resume_log;
    const ox_resume_entry *original; // the longest so far
    ox_bookmark end;                 // of that one's events, in this file
    bool is_read;                    // to its end
} search;

// The fewest events beyond `count`, among the entries that began as this file does; or 0.
static uint64_t next_count(const search *self, uint64_t count) {
    uint64_t least = 0;
    for (size_t i = 0; i < self->resume_log->earlier_count; i++) {
        const ox_bookmark *mark = &self->resume_log->earlier[i].mark;
        if (mark->first_event == self->updates.at.mark.first_event && mark->events > count &&
            (least == 0 || mark->events < least))
            least = mark->events;
    }
    return least;
}

static ox_status find_original(search *self) {
    for (uint64_t count = 1; count > 0; count = next_count(self, count)) {
        ox_bookmark mark;
        OX_TRY(ox_updates_pass(&self->updates, count, &self->batch, &mark));
        self->is_read = mark.events < count;
        if (self->is_read)
            break;
        for (size_t i = 0; i < self->resume_log->earlier_count; i++) {
            const ox_resume_entry *entry = &self->resume_log->earlier[i];
            if (entry->mark.events == count && entry->mark.event_digest == mark.event_digest)
                self->original = entry, self->end = mark;
        }
    }
    return OX_OK;
}

static search search_in(const ox_updates *updates, const ox_update_file *file) {
    search self = {.updates = *updates,
                   .batch.lines.changes.words = OX_CHANGE_HEAD + updates->rules.objectives,
                   .resume_log = updates->resume_log};
    self.updates.files = file;
    self.updates.file_count = 1;
    self.updates.resume_log = NULL;
    return self;
}

// A bad line is refused in its turn, and not here.
static ox_status end_search(search *self, ox_status status) {
    ox_updates_close(&self->updates);
    ox_parsed_batch_free(&self->batch);
    return status == OX_FAILED ? status : OX_OK;
}

// A copy from before its original grew can be told only while that is there to be read.
static ox_status check_shorter(const ox_updates *updates, const char *path, ox_bookmark all) {
    const ox_resume_log *resume_log = updates->resume_log;
    for (size_t i = 0; i < resume_log->earlier_count && all.events > 0; i++) {
        const ox_resume_entry *entry = &resume_log->earlier[i];
        if (entry->mark.first_event != all.first_event || entry->mark.events <= all.events ||
            !ox_is_regular_file(entry->place))
            continue;
        const ox_update_file original = {.path = (char *)entry->place};
        search other = search_in(updates, &original);
        OX_TRY(end_search(&other,
                          ox_updates_pass(&other.updates, all.events, &other.batch, &other.end)));
        if (other.end.events == all.events && other.end.event_digest == all.event_digest)
            return OX_REFUSE(
                "%s holds nothing but the first changes of %s, which the checkpoint has "
                "applied. Leave it out, or pass `updates-are` new to apply it again",
                path, entry->path);
    }
    return OX_OK;
}

// The copy takes its original's entry, so that no change is ever applied from both.
static ox_status continue_original(ox_resume_log *resume_log, ox_resume_file *file,
                                   const search *found) {
    const size_t entry = (size_t)(found->original - resume_log->earlier);
    const char *original = ox_shown_path(found->original->path);
    if (resume_log->is_taken[entry])
        return OX_REFUSE(
            "%s begins with all the changes that the checkpoint has applied from %s, "
            "which this run has too. Leave one out, or pass `updates-are` new to apply "
            "it all",
            file->path, original);
    if (resume_log->kinship != OX_ALL_CONTINUED)
        return OX_REFUSE(
            "%s begins with all the changes that the checkpoint has applied from %s. "
            "Pass `updates-are` continued to go on after them, or `updates-are` new to "
            "apply it all",
            file->path, original);
    if (found->end.is_open)
        return OX_REFUSE("%s adds to the last batch of %s, which can be taken back only for the "
                         "same text. Give that instead, or put a commit after line %s",
                         file->path, original, ox_show_whole(found->end.lines).text);
    resume_log->entries[file->entry] = (ox_resume_entry){0};
    file->entry = entry;
    file->start = found->end;
    file->start.is_cut = found->original->mark.is_cut;
    resume_log->entries[entry] = (ox_resume_entry){file->path, file->place, file->start};
    resume_log->is_taken[entry] = resume_log->has_taken_copy = true;
    return OX_OK;
}

static ox_status examine(const ox_updates *updates, size_t file) {
    search self = search_in(updates, &updates->files[file]);
    OX_TRY(end_search(&self, find_original(&self)));
    if (self.original != NULL)
        return continue_original(updates->resume_log, &updates->resume_log->files[file], &self);
    return self.is_read ? check_shorter(updates, updates->files[file].path, self.updates.at.mark)
                        : OX_OK;
}

ox_status ox_find_copies(const ox_updates *updates) {
    const ox_resume_log *resume_log = updates->resume_log;
    if (resume_log->earlier_count == 0 || resume_log->kinship == OX_ALL_NEW)
        return OX_OK;
    for (size_t i = 0; i < updates->file_count; i++)
        if (resume_log->files[i].entry >= resume_log->earlier_count &&
            resume_log->files[i].place[0] != '\0' && updates->files[i].role == OX_OWN_LINES)
            OX_TRY(examine(updates, i));
    return OX_OK;
}
