// An input is an entry's if it begins with what was applied from that: the same text, which is
// quick to check and all that release 0.1.0 has recorded, or else the same events. A file is
// compared with the entries of its place, and then with all. A pipe can be read only once, so its
// head must tell. What follows that part, or all of a new input, may still overlap with others.
#include "io/updates/matching.h"

#include <sys/stat.h>

#include "base/memory.h"
#include "io/updates/overlap.h"

// One batch that is shorter than both may well come again by chance.
enum { TELLING_BYTES = 1024, TELLING_EVENTS = 100 };

// The entry that an input begins as, or NULL.
typedef struct {
    const ox_resume_entry *entry;
    bool is_by_text;
} original;

static bool is_pipe(const ox_resume_file *file) {
    return file->place[0] == '\0';
}

static bool is_new(const ox_resume_log *log, const ox_resume_file *file) {
    return file->entry >= log->earlier_count;
}

// Whether earlier runs have applied some of it.
static bool is_begun(const ox_resume_file *file) {
    return file->start.head_lines > 0;
}

// Whether no run has been given the updates that it has now.
static bool is_unseen(const ox_resume_log *log, const ox_resume_file *file) {
    return is_new(log, file) ||
           (file->source.role == OX_OWN_LINES && !is_begun(file) && file->start.is_whole);
}

static bool is_taken(const ox_resume_log *log, const ox_resume_entry *entry) {
    return log->is_taken[entry - log->earlier];
}

static const char *name_of(const ox_resume_file *file) {
    return ox_shown_path(file->source.path);
}

static ox_status open_file(const ox_resume_log *log, ox_resume_file *file) {
    return ox_input_open(&file->input, file->source, log->settings);
}

static bool exists(const char *place) {
    char file[PATH_MAX];
    ox_file_of(place, file);
    return ox_is_regular_file(file);
}

static void find_place(const char *path, char place[PATH_MAX]) {
    char file[PATH_MAX];
    const char *member = ox_file_of(path, file);
    if (!ox_is_regular_file(file) || realpath(file, place) == NULL)
        place[0] = '\0';
    else if (member != NULL)
        snprintf(place + strlen(place), PATH_MAX - strlen(place), "/%s", member);
}

// Going to an entry's position.

static ox_status pass(ox_update_input *input, const ox_update_position *position, bool is_by_text,
                      bool *is_same) {
    OX_TRY((is_by_text ? ox_input_pass_text : ox_input_pass_events)(input, position, is_same));
    *is_same = *is_same && (is_by_text || position->head_lines == 0 ||
                            input->state.position.commit_digest == position->commit_digest);
    return OX_OK;
}

// From the input's start. Refuses it if it differs.
static ox_status go_to(const ox_resume_log *log, ox_resume_file *file, original found) {
    const ox_update_position *position = &found.entry->position;
    ox_update_input *input = &file->input;
    bool is_same = true;
    if (position->is_open) {
        OX_TRY(pass(input, &log->committed, found.is_by_text, &is_same));
        file->committed = ox_input_keep(input);
    }
    if (is_same && position->is_open && !found.is_by_text) {
        // Its last line may have been half written, and so another event in the same text.
        OX_TRY(pass(input, position, true, &is_same));
        if (is_same)
            return OX_OK;
        ox_input_rewind(input, &file->committed);
        is_same = true;
    }
    if (is_same)
        OX_TRY(pass(input, position, found.is_by_text, &is_same));
    if (is_same)
        return OX_OK;
    const ox_update_position *own = &input->state.position;
    const bool is_shorter = found.is_by_text
                                ? input->stream.offset < position->bytes
                                : own->events < position->events && input->stream.exhausted;
    return OX_REFUSE("%s %s the %s lines that the checkpoint has applied from it", name_of(file),
                     is_shorter ? "is shorter than" : "differs from",
                     ox_show_count(position->lines).text);
}

// For a file, which it opens.
static ox_status compare(const ox_resume_log *log, ox_resume_file *file,
                         const ox_resume_entry *entry) {
    OX_TRY(open_file(log, file));
    const bool has_events = entry->position.events > 0 && file->source.role == OX_OWN_LINES;
    if (!has_events || !file->input.is_h5) {
        const ox_status status = go_to(log, file, (original){entry, true});
        if (status != OX_BAD_INPUT || !has_events)
            return status;
        OX_TRY(open_file(log, file));
    }
    return go_to(log, file, (original){entry, false});
}

// Whether its place has other updates now, or none.
static ox_status find_if_gone(const ox_resume_log *log, const ox_resume_entry *entry,
                              bool *is_gone) {
    ox_resume_file there = {.source.path = (char *)entry->place};
    const ox_status status = exists(entry->place) ? compare(log, &there, entry) : OX_BAD_INPUT;
    ox_input_close(&there.input);
    *is_gone = status != OX_OK;
    return status == OX_FAILED ? status : OX_OK;
}

// Finding the entry that an input begins as.

// The longer is the better original, and of equals the one that is free, or else the later.
static void consider(const ox_resume_log *log, original candidate, original *found) {
    if (found->entry != NULL) {
        const ox_update_position *best = &found->entry->position,
                                 *other = &candidate.entry->position;
        const bool has_events = best->events > 0 && other->events > 0;
        const uint64_t lengths[] = {has_events ? best->events : best->lines,
                                    has_events ? other->events : other->lines};
        if (candidate.entry == found->entry || lengths[1] < lengths[0] ||
            (lengths[1] == lengths[0] && is_taken(log, candidate.entry)))
            return;
    }
    *found = candidate;
}

static uint64_t length_of(const ox_resume_entry *entry, bool is_by_text) {
    return entry->position.head_lines == 0 ? 0
           : is_by_text                    ? entry->position.bytes
                                           : entry->position.events;
}

// Passes over an input once, and stops at each of the entries' lengths, up to `most`, in turn.
typedef struct {
    const ox_resume_entry *entries, *end;
    bool is_by_text;
    uint64_t most;
    uint64_t length;               // the latest to stop at
    const ox_resume_entry *latest; // the latest entry of that length to be tried
} search;

// Gives the next entry that the input begins as, or NULL.
static ox_status search_on(search *self, ox_update_input *input, const ox_resume_entry **found) {
    for (*found = NULL;;) {
        const ox_resume_entry *next = NULL;
        for (const ox_resume_entry *entry = self->entries; entry < self->end; entry++) {
            const uint64_t length = length_of(entry, self->is_by_text);
            if (length > 0 && length <= self->most &&
                (length > self->length || (length == self->length && entry > self->latest)) &&
                (next == NULL || length < length_of(next, self->is_by_text)))
                next = entry;
        }
        if (next == NULL)
            return OX_OK;
        bool is_same;
        self->latest = next;
        self->length = length_of(next, self->is_by_text);
        OX_TRY((self->is_by_text ? ox_input_pass_text
                                 : ox_input_pass_events)(input, &next->position, &is_same));
        if (is_same) {
            *found = next;
            return OX_OK;
        }
    }
}

// A file that an earlier run was given and did not come to may repeat the inputs from before it.
// And two MOSP folders may well share a file.
static ox_status search_earlier(const ox_resume_log *log, ox_resume_file *file, bool is_by_text,
                                uint64_t most, original *found) {
    search self = {.entries = log->earlier + (is_unseen(log, file) ? 0 : file->entry + 1),
                   .end = log->earlier + log->earlier_count,
                   .is_by_text = is_by_text,
                   .most = most};
    for (const ox_resume_entry *entry;;) {
        OX_TRY(search_on(&self, &file->input, &entry));
        if (entry == NULL)
            return OX_OK;
        if (file->source.role == OX_OWN_LINES || !is_taken(log, entry))
            consider(log, (original){entry, is_by_text}, found);
    }
}

// Reads a batch as if the input began here, and compares each of its beginnings with the heads.
static ox_status search_heads(const ox_resume_log *log, ox_update_input *input, original *found) {
    const ox_input_state *state = &input->state;
    input->state.position = (ox_update_position){0};
    input->state.line_digest = 0;
    for (ox_line_kind kind; !input->scratch.exists;) {
        OX_TRY(ox_input_skip(input, &kind));
        if (kind == OX_NO_LINE || kind == OX_BAD_LINE)
            break;
        for (size_t i = 0; i < log->earlier_count; i++) {
            const ox_update_position *other = &log->earlier[i].position;
            const bool is_by_text = other->events == 0;
            if (is_by_text ? other->head_lines > 0 && other->head_digest == state->line_digest
                           : other->head_event_digest == state->position.event_digest)
                consider(log, (original){&log->earlier[i], is_by_text}, found);
        }
    }
    return OX_OK;
}

// Taking an entry.

// The same place, or the same path from a folder that has moved.
static bool is_in_place_of(const ox_resume_file *file, const ox_resume_entry *entry) {
    return !is_pipe(file) && entry->place[0] != '\0' &&
           (strcmp(entry->place, file->place) == 0 ||
            (strcmp(entry->path, file->source.path) == 0 && !exists(entry->place)));
}

// Whether another of the run's files is where the entry's was, as when a log is rotated.
static bool has_successor(const ox_resume_log *log, const ox_resume_entry *entry) {
    bool has = false;
    for (size_t i = 0; i < log->file_count; i++)
        has |= is_in_place_of(&log->files[i], entry);
    return has;
}

// Refuses an input that begins as an entry's from elsewhere did, unless it evidently continues
// that.
static ox_status judge(const ox_resume_log *log, const ox_resume_file *file,
                       const ox_resume_entry *entry) {
    const ox_update_position *applied = &entry->position;
    if (is_taken(log, entry))
        return OX_REFUSE(
            "%s begins with the changes that the checkpoint has applied from %s, which "
            "this run has too. Leave one out, or pass `updates-are` new to apply it all",
            name_of(file), ox_shown_path(entry->path));
    if (log->updates_are == OX_UPDATES_ARE_AUTO && entry->place[0] == '\0' && entry->awaited != 0 &&
        ox_hash(0, entry->awaited) == applied->first_event)
        return OX_REFUSE("%s begins as %s did both at its start and after its line %s, where the "
                         "checkpoint stands. Pass `updates-are` continued if it is sent from the "
                         "start, or `updates-are` new if it is the rest",
                         name_of(file), ox_shown_path(entry->path),
                         ox_show_whole(applied->lines).text);
    const bool is_telling = applied->lines > applied->head_lines ||
                            applied->bytes >= TELLING_BYTES || applied->events >= TELLING_EVENTS ||
                            (!is_pipe(file) && has_successor(log, entry));
    bool is_gone;
    OX_TRY(find_if_gone(log, entry, &is_gone));
    if (log->updates_are == OX_UPDATES_ARE_CONTINUED || !applied->is_whole ||
        (!is_pipe(file) && strcmp(entry->path, file->source.path) == 0) ||
        (is_telling && (is_pipe(file) || is_gone)))
        return OX_OK;
    return OX_REFUSE(
        "%s begins with the %s line%s that the checkpoint has applied from %s. Pass `updates-are` "
        "continued to go on after them, or `updates-are` new to apply it all",
        name_of(file), ox_show_count(applied->lines).text, applied->lines == 1 ? "" : "s",
        ox_shown_path(entry->path));
}

// Looks at what follows in the file's input, and leaves that where it was. It stays open only if it
// has text left.
static ox_status look_ahead(const ox_resume_log *log, ox_resume_file *file) {
    ox_update_input *input = &file->input;
    const ox_input_cursor start = ox_input_keep(input);
    ox_line_kind kind;
    OX_TRY(ox_input_skip_update(input, &kind));
    file->is_examined = true;
    file->has_more = kind != OX_NO_LINE || file->has_regrown;
    if (file->start.is_sealed && file->start.is_cut && input->scratch.lines.changes.count > 0 &&
        file->source.role == OX_OWN_LINES && log->updates_are != OX_UPDATES_ARE_CONTINUED)
        return OX_REFUSE(
            "%s adds to its last batch, which is final since another input followed it. "
            "Put a commit after its line %s, or pass `updates-are` continued",
            name_of(file), ox_show_whole(file->start.lines).text);
    const bool has_text = file->has_more || input->stream.line != start.stream.line ||
                          (!input->is_h5 && input->stream.offset != start.stream.offset);
    ox_input_rewind(input, &start);
    ox_input_free_scratch(input);
    if (!has_text || !is_begun(file))
        ox_input_close(input);
    return OX_OK;
}

// For a file whose input has reached the entry's position.
static ox_status take(ox_resume_log *log, ox_resume_file *file, const ox_resume_entry *entry) {
    file->entry = (size_t)(entry - log->earlier);
    file->start = entry->position.head_lines > 0 ? file->input.state.position : entry->position;
    file->reached = is_begun(file) ? entry->reached : 0;
    log->is_taken[file->entry] = true;
    return look_ahead(log, file);
}

static ox_status take_from_elsewhere(ox_resume_log *log, ox_resume_file *file, original found) {
    OX_TRY(judge(log, file, found.entry));
    const ox_status status = go_to(log, file, found);
    if (status == OX_BAD_INPUT)
        return OX_REFUSE("%s, as %s. If it only begins alike, pass `updates-are` new", ox_message(),
                         ox_shown_path(found.entry->path));
    OX_TRY(status);
    file->has_moved = true;
    return take(log, file, found.entry);
}

// Warns that an input's first lines count as applied.
static void remark_on_move(const ox_resume_log *log, const ox_resume_file *file, ox_text *remarks) {
    const ox_update_position *start =
        file->start.is_open && file->has_more ? &file->committed.state.position : &file->start;
    if (file->overlapped != NULL && start->head_lines > 0)
        ox_text_add(remarks,
                    "%s repeats up to its line %s what the checkpoint has applied from %s; "
                    "those lines are not applied again%c",
                    name_of(file), ox_show_whole(start->lines).text,
                    ox_shown_path(file->overlapped->path), '\0');
    else if (file->has_moved && start->head_lines > 0)
        ox_text_add(remarks,
                    "%s begins with the %s lines that the checkpoint has applied from %s; they are "
                    "not applied again%c",
                    name_of(file), ox_show_count(start->lines).text,
                    ox_shown_path(log->earlier[file->entry].path), '\0');
}

// Overlaps and gaps.

// The entry that a stretch is from, or one that has it too.
static const ox_resume_entry *entry_with(const ox_resume_log *log, size_t stretch) {
    const ox_resume_entry *found = log->earlier;
    for (const ox_resume_entry *entry = log->earlier; entry < log->earlier + log->earlier_count;
         entry++)
        if (entry->reached > stretch &&
            (found->reached <= stretch || entry->reached < found->reached))
            found = entry;
    return found;
}

static bool is_first_with_more(const ox_resume_log *log, const ox_resume_file *file) {
    for (const ox_resume_file *other = log->files; other < file; other++)
        if (other->has_more)
            return false;
    return true;
}

// For a file that has passed the overlap. Only a log whose pieces were piped is evidently
// continued.
static ox_status judge_overlap(const ox_resume_log *log, const ox_resume_file *file,
                               const ox_overlap *overlap) {
    const ox_resume_entry *other = entry_with(log, overlap->first);
    const char *name = name_of(file), *other_name = ox_shown_path(other->path);
    const ox_shown last = ox_show_whole(file->start.lines),
                   next = ox_show_whole(file->start.lines + 1);
    if (overlap->runs_out)
        return OX_REFUSE(
            "%s repeats what the checkpoint has applied from %s, and ends inside one of "
            "those batches. Leave it out, or pass `updates-are` new to apply it again",
            name, other_name);
    if (!overlap->is_exact || !is_first_with_more(log, file) ||
        (overlap->has_regrown && !file->start.is_open))
        return OX_REFUSE(
            "%s seems to repeat, up to its line %s, what the checkpoint has applied from "
            "%s. Give only what is new, or pass `updates-are` new to apply it all",
            name, last.text, other_name);
    if (log->updates_are == OX_UPDATES_ARE_CONTINUED ||
        (overlap->is_anchored && other->place[0] == '\0'))
        return OX_OK;
    if (overlap->is_anchored)
        return OX_REFUSE(
            "%s goes on as %s began, and the checkpoint has applied it up to its line %s. "
            "Pass `updates-are` continued to go on from line %s",
            name, other_name, last.text, next.text);
    return OX_REFUSE(
        "%s repeats, up to its line %s, what the checkpoint has applied from %s. Pass "
        "`updates-are` continued to go on from line %s, or `updates-are` new to apply it all",
        name, last.text, other_name, next.text);
}

static ox_status pass_overlap(const ox_resume_log *log, ox_resume_file *file) {
    ox_update_input *input = &file->input;
    ox_overlap overlap;
    bool is_same;
    OX_TRY(ox_find_overlap(log, file, &overlap));
    if (!overlap.exists)
        return OX_OK;
    const bool may_take_back = overlap.has_open && !is_taken(log, ox_resume_log_open_entry(log));
    if (may_take_back) {
        OX_TRY(ox_input_pass_events(input, &overlap.committed, &is_same));
        file->committed = ox_input_keep(input);
        overlap.position.is_open = true;
    }
    OX_TRY(ox_input_pass_events(input, &overlap.position, &is_same));
    input->state.position.is_open |= may_take_back && overlap.has_regrown;
    file->start = input->state.position;
    OX_TRY(judge_overlap(log, file, &overlap));
    file->overlapped = entry_with(log, overlap.first);
    file->reached = overlap.end;
    file->has_regrown = overlap.has_regrown;
    file->has_awaited = overlap.end == log->earlier_stretch_count;
    return look_ahead(log, file);
}

// What the stretches cannot show: inputs that were joined in another order, or that an older
// checkpoint has applied.
static ox_status check_joined(const ox_resume_log *log, ox_resume_file *file) {
    const ox_input_cursor start = ox_input_keep(&file->input);
    original next = {0};
    OX_TRY(search_heads(log, &file->input, &next));
    ox_input_rewind(&file->input, &start);
    if (next.entry == NULL || is_taken(log, next.entry))
        return OX_OK;
    return OX_REFUSE("%s goes on as %s began, at its line %s, and the checkpoint has applied %s "
                     "lines of that too. Give only what follows them",
                     name_of(file), ox_shown_path(next.entry->path),
                     ox_show_whole(file->start.lines + 1).text,
                     ox_show_count(next.entry->position.lines).text);
}

static const ox_resume_entry *awaiting_entry(const ox_resume_log *log) {
    for (size_t i = 0; i < log->earlier_count; i++)
        if (log->earlier[i].awaited != 0)
            return &log->earlier[i];
    return NULL;
}

// One that has a bad line before any change is left to the reader.
static ox_status seek_awaited(const ox_resume_entry *entry, ox_resume_file *file) {
    ox_update_input *input = &file->input;
    const ox_input_cursor start = ox_input_keep(input);
    ox_line_kind kind;
    do
        OX_TRY(ox_input_skip_update(input, &kind));
    while (kind == OX_UPDATE_LINE && input->scratch.lines.changes.count == 0);
    file->has_awaited =
        kind == OX_BAD_LINE ||
        (kind == OX_UPDATE_LINE && ox_batch_first_digest(&input->scratch) == entry->awaited);
    file->follows_cut = file->has_awaited && entry->position.is_cut;
    ox_input_rewind(input, &start);
    return OX_OK;
}

// For an input whose entry is settled. A new one that an earlier run was given too may repeat
// others, as it may in one run.
static ox_status examine_rest(const ox_resume_log *log, ox_resume_file *file) {
    if (!file->has_more || file->source.role != OX_OWN_LINES ||
        log->updates_are == OX_UPDATES_ARE_NEW)
        return OX_OK;
    const ox_resume_entry *awaiting = awaiting_entry(log);
    const bool was_open = file->input.file.path != NULL,
               may_overlap = file->reached < log->earlier_stretch_count &&
                             (is_begun(file) ? file->start.events > 0 && !file->start.is_open
                                             : is_unseen(log, file));
    if (!was_open && (awaiting != NULL || may_overlap))
        OX_TRY(open_file(log, file));
    if (awaiting != NULL)
        OX_TRY(seek_awaited(awaiting, file));
    if (may_overlap && !file->has_awaited)
        OX_TRY(pass_overlap(log, file));
    if (file->has_moved && file->has_more && !file->has_awaited)
        OX_TRY(check_joined(log, file));
    ox_input_free_scratch(&file->input);
    if (!was_open && !is_begun(file))
        ox_input_close(&file->input);
    return OX_OK;
}

// Once all inputs are examined: refuses to go on without what an earlier run read and left.
static ox_status check_gap(const ox_resume_log *log) {
    const ox_resume_entry *entry = awaiting_entry(log);
    const ox_resume_file *next = NULL;
    if (entry == NULL || is_taken(log, entry) || log->updates_are == OX_UPDATES_ARE_NEW)
        return OX_OK;
    for (const ox_resume_file *file = log->files; file < log->files + log->file_count; file++) {
        if (file->has_awaited || (is_pipe(file) && !file->is_examined))
            return OX_OK;
        if (next == NULL && file->has_more)
            next = file;
    }
    const ox_shown line = ox_show_whole(entry->position.lines + 1);
    return next == NULL
               ? OX_OK
               : OX_REFUSE(
                     "an earlier run read %s from its line %s on without applying that, "
                     "and %s does not begin with those changes, so they would be lost. Give it "
                     "from line %s, or pass `updates-are` new to go on without them",
                     ox_shown_path(entry->path), line.text, name_of(next), line.text);
}

// Files.

// A place has had several files if a log was rotated, and the latest is tried first. But a file
// that is named several times takes its entries in their order.
static ox_status match_by_place(ox_resume_log *log, ox_resume_file *file) {
    bool comes_again = false;
    for (const ox_resume_file *later = file + 1; later < log->files + log->file_count; later++)
        comes_again |= strcmp(later->place, file->place) == 0;
    for (size_t i = 0; i < log->earlier_count; i++) {
        const ox_resume_entry *entry = &log->earlier[comes_again ? i : log->earlier_count - 1 - i];
        if (is_taken(log, entry) || !is_in_place_of(file, entry))
            continue;
        const ox_status status = compare(log, file, entry);
        if (status != OX_BAD_INPUT)
            return status == OX_OK ? take(log, file, entry) : status;
    }
    ox_input_close(&file->input);
    return OX_OK;
}

// Whether the file at a path begins with a position's events. One that is unreadable does not.
static ox_status begins_with(const ox_resume_log *log, const char *path,
                             const ox_update_position *position, bool *is_same) {
    ox_update_input input = {0};
    *is_same = false;
    ox_status status = ox_input_open(&input, (ox_update_file){.path = (char *)path}, log->settings);
    if (status == OX_OK)
        status = ox_input_pass_events(&input, position, is_same);
    ox_input_close(&input);
    return status == OX_FAILED ? status : OX_OK;
}

// Gives the position after all of a file's events, or those before a bad line.
static ox_status read_to_end(const ox_resume_log *log, ox_resume_file *file,
                             ox_update_position *end) {
    OX_TRY(open_file(log, file));
    for (ox_line_kind kind = OX_UPDATE_LINE; kind == OX_UPDATE_LINE;)
        OX_TRY(ox_input_skip_update(&file->input, &kind));
    OX_TRY(ox_input_settle(&file->input, true));
    *end = file->input.state.position;
    ox_input_close(&file->input);
    return OX_OK;
}

// A copy from before its original grew can be told only while that is there to be read.
static ox_status check_shorter(const ox_resume_log *log, ox_resume_file *file) {
    ox_update_position all = {0};
    for (const ox_resume_entry *entry = log->earlier; entry < log->earlier + log->earlier_count;
         entry++) {
        if (entry->position.events == 0 || entry->position.first_event != file->first_event ||
            !ox_is_regular_file(entry->place))
            continue;
        if (all.events == 0)
            OX_TRY(read_to_end(log, file, &all));
        bool is_same = false;
        if (all.events < entry->position.events)
            OX_TRY(begins_with(log, entry->place, &all, &is_same));
        if (is_same)
            return OX_REFUSE(
                "%s holds nothing but the first changes of %s, which the checkpoint has "
                "applied. Leave it out, or pass `updates-are` new to apply it again",
                name_of(file), entry->path);
    }
    return OX_OK;
}

static ox_status match_by_content(ox_resume_log *log, ox_resume_file *file) {
    original found = {0};
    OX_TRY(open_file(log, file));
    OX_TRY(search_earlier(log, file, true, UINT64_MAX, &found));
    if (file->source.role == OX_OWN_LINES) {
        OX_TRY(open_file(log, file));
        OX_TRY(search_earlier(log, file, false, UINT64_MAX, &found));
        // The last line of an open batch may have been half written, and so another event.
        const ox_resume_entry *open = ox_resume_log_open_entry(log);
        bool is_same = false;
        if (found.entry == NULL && open != NULL && log->committed.events > 0 &&
            (is_unseen(log, file) || open > log->earlier + file->entry))
            OX_TRY(begins_with(log, file->source.path, &log->committed, &is_same));
        if (is_same)
            found.entry = open;
    }
    ox_input_close(&file->input);
    if (found.entry == NULL)
        return OX_OK;
    log->entries[file->entry] = (ox_resume_entry){0};
    OX_TRY(open_file(log, file));
    return take_from_elsewhere(log, file, found);
}

// The latest entry that no file has turned out to be, among those in a file's place; or NULL.
static const ox_resume_entry *replaced_entry(const ox_resume_log *log, const ox_resume_file *file) {
    for (size_t i = log->earlier_count; i-- > 0;)
        if (!log->is_taken[i] && is_in_place_of(file, &log->earlier[i]))
            return &log->earlier[i];
    return NULL;
}

static ox_status check_replacement(const ox_resume_log *log, ox_resume_file *file) {
    const ox_resume_entry *replaced = replaced_entry(log, file);
    const ox_status status = replaced != NULL ? compare(log, file, replaced) : OX_OK;
    ox_input_close(&file->input);
    return status != OX_BAD_INPUT
               ? status
               : OX_REFUSE("%s. Restore them, and put new changes after them. If it is another "
                           "file now, give the old one before it, or pass `updates-are` new",
                           ox_message());
}

// If one file of a MOSP folder has been replaced, the other is new with it, even if it is the same.
static void keep_folder_together(ox_resume_log *log, ox_resume_file pair[2]) {
    for (size_t i = 0; i < 2; i++) {
        ox_resume_file *other = &pair[1 - i];
        if (!is_new(log, &pair[i]) || replaced_entry(log, &pair[i]) == NULL)
            continue;
        ox_input_close(&other->input);
        *other = (ox_resume_file){.source = other->source,
                                  .place = other->place,
                                  .entry = log->earlier_count + (size_t)(other - log->files)};
    }
}

// A folder that is not finished is a batch, even if its files are empty.
static ox_status check_folder_file(const ox_resume_log *log, ox_resume_file *file) {
    if (file->start.is_whole && file->has_more && log->updates_are == OX_UPDATES_ARE_AUTO)
        return OX_REFUSE(
            "%s has grown since its folder was applied as one batch. Put the new "
            "changes in another folder, or pass `updates-are` continued to make them a "
            "batch of their own",
            file->source.path);
    file->is_examined = true;
    file->has_more |= !file->start.is_whole;
    return OX_OK;
}

// For a file of which nothing has been applied. One that cannot be read is refused in its turn.
static ox_status examine_unread(ox_resume_file *file, ox_update_settings settings) {
    ox_line_kind kind = OX_BAD_LINE;
    ox_status status = ox_input_open(&file->input, file->source, settings);
    if (status == OX_OK)
        status = ox_input_skip_update(&file->input, &kind);
    file->is_examined = true;
    file->has_more = kind != OX_NO_LINE;
    file->first_event = file->input.state.position.first_event;
    ox_input_close(&file->input);
    return status == OX_FAILED ? status : OX_OK;
}

static ox_status refuse_twins(const ox_resume_file *file, const char *other) {
    return OX_REFUSE("%s begins with the changes of %s, which this run has too. Leave one out, or "
                     "pass `updates-are` new to apply both",
                     name_of(file), other);
}

// `ends` has a zeroed entry for each file. Only files that share their first event are read.
static ox_status find_twins(const ox_resume_log *log, ox_resume_entry *ends) {
    ox_resume_file *const files = log->files;
    for (size_t i = 0; i < log->file_count; i++)
        for (size_t j = 0; j < log->file_count && ends[i].position.events == 0; j++)
            if (j != i && files[i].first_event != 0 &&
                files[j].first_event == files[i].first_event &&
                (is_unseen(log, &files[i]) || is_unseen(log, &files[j])))
                OX_TRY(read_to_end(log, &files[i], &ends[i].position));
    for (size_t i = log->file_count; i-- > 0;) {
        search self = {ends, ends + log->file_count, false, UINT64_MAX, 0, NULL};
        if (ends[i].position.events == 0)
            continue;
        OX_TRY(open_file(log, &files[i]));
        for (const ox_resume_entry *end = &ends[i]; end != NULL;) {
            const ox_resume_file *other = &files[end - ends];
            const bool is_meant = !log->is_resumed && (strcmp(other->place, files[i].place) == 0 ||
                                                       end->position.events < OX_RECENT_EVENTS);
            if (other != &files[i] && !is_meant &&
                (is_unseen(log, &files[i]) || is_unseen(log, other)))
                return refuse_twins(&files[i], name_of(other));
            OX_TRY(search_on(&self, &files[i].input, &end));
        }
        ox_input_close(&files[i].input);
    }
    return OX_OK;
}

// Refuses a file that has yet to be applied beside a copy of it, unless an earlier run had both.
static ox_status check_twins(const ox_resume_log *log) {
    ox_resume_entry *ends;
    OX_NEW(ends, log->file_count);
    const ox_status status = find_twins(log, ends);
    free(ends);
    return status;
}

// One run would apply an input in one piece, and before those that are named after it.
static ox_status check_order(const ox_resume_log *log) {
    const ox_resume_file *const end = log->files + log->file_count;
    for (const ox_resume_file *file = log->files; file < end; file++) {
        if (is_new(log, file) || !file->has_more || file->source.role != OX_OWN_LINES ||
            log->updates_are == OX_UPDATES_ARE_CONTINUED)
            continue;
        for (const ox_resume_file *other = log->files; other < end; other++) {
            if (other != file && is_begun(other) &&
                (other > file || (is_begun(file) && other->entry > file->entry)))
                return OX_REFUSE("%s has more to apply, but %s was applied after it, so the tables "
                                 "would not be those of one run. Pass `updates-are` continued to "
                                 "apply the rest now, or start anew",
                                 name_of(file), name_of(other));
            if (other < file && other->has_more && is_begun(file))
                return OX_REFUSE("%s would come between what was applied from %s and the rest of "
                                 "it. Give it after that, or pass `updates-are` continued",
                                 name_of(other), name_of(file));
        }
    }
    return OX_OK;
}

static ox_status recognize_files(ox_resume_log *log) {
    ox_resume_file *const end = log->files + log->file_count, *file;
    const bool seeks_copies = log->updates_are != OX_UPDATES_ARE_NEW;
    for (file = log->files; file < end; file++)
        OX_TRY(match_by_place(log, file));
    for (file = log->files; file < end && seeks_copies; file++)
        if (!is_pipe(file) &&
            (file->source.role == OX_OWN_LINES ? !is_begun(file) : is_new(log, file)))
            OX_TRY(match_by_content(log, file));
    for (file = log->files; file < end && seeks_copies; file++)
        if (is_new(log, file))
            OX_TRY(check_replacement(log, file));
    for (file = log->files; file < end; file++)
        if (file->source.role == OX_FIRST_DELETIONS)
            keep_folder_together(log, file);
    for (file = log->files; file < end; file++) {
        if (file->source.role != OX_OWN_LINES)
            OX_TRY(check_folder_file(log, file));
        else if (!is_begun(file) && !is_pipe(file))
            OX_TRY(examine_unread(file, log->settings));
        if (seeks_copies && is_unseen(log, file) && file->first_event != 0)
            OX_TRY(check_shorter(log, file));
    }
    if (seeks_copies)
        OX_TRY(check_twins(log));
    for (file = log->files; file < end; file++)
        OX_TRY(examine_rest(log, file));
    OX_TRY(check_order(log));
    return check_gap(log);
}

ox_status ox_resume_log_check_copies(ox_resume_log *resume_log, ox_update_settings settings) {
    if (resume_log->updates_are == OX_UPDATES_ARE_NEW || resume_log->file_count < 2)
        return OX_OK;
    resume_log->settings = settings;
    for (ox_resume_file *file = resume_log->files;
         file < resume_log->files + resume_log->file_count; file++)
        if (!is_pipe(file) && file->source.role == OX_OWN_LINES)
            OX_TRY(examine_unread(file, settings));
    return check_twins(resume_log);
}

static ox_status list_files(ox_resume_log *log, const ox_update_files *list) {
    OX_NEW(log->is_taken, log->earlier_count);
    OX_NEW(log->files, list->count);
    log->file_count = list->count;
    for (size_t i = 0; i < list->count; i++) {
        char place[PATH_MAX];
        find_place(list->files[i].path, place);
        ox_resume_file *file = &log->files[i];
        file->source = list->files[i];
        file->entry = log->earlier_count + i;
        OX_NEW(file->place, strlen(place) + 1);
        memcpy(file->place, place, strlen(place) + 1);
    }
    OX_NEW(log->entries, log->earlier_count + list->count);
    for (size_t i = 0; i < log->earlier_count; i++)
        log->entries[i] = log->earlier[i];
    return OX_OK;
}

static bool is_unfinished(const ox_resume_entry *entry) {
    const ox_update_position *applied = &entry->position;
    struct stat about;
    if (applied->lines == 0 || stat(entry->place, &about) != 0)
        return false;
    return applied->is_whole
               ? applied->is_open && applied->bytes > 0 && (uint64_t)about.st_size > applied->bytes
               : (uint64_t)about.st_size != applied->bytes;
}

// Where the order is not that of one run, and yet it is what the user has asked for.
static void remark_on_order(const ox_resume_log *log, const ox_resume_file *file,
                            ox_text *remarks) {
    const ox_resume_entry *before = NULL;
    for (size_t i = file->entry + 1; i < log->earlier_count && is_begun(file); i++)
        if (log->earlier[i].position.head_lines > 0)
            before = &log->earlier[i];
    for (const ox_resume_file *later = file + 1; later < log->files + log->file_count; later++)
        if (is_begun(later))
            before = &log->earlier[later->entry];
    if (before != NULL && file->has_more && !file->start.is_open && file->overlapped == NULL)
        ox_text_add(remarks, "what is new in %s comes after what was applied from %s%c",
                    name_of(file), ox_shown_path(before->path), '\0');
}

ox_status ox_resume_log_match(ox_resume_log *resume_log, const ox_update_files *list,
                              ox_text *remarks) {
    OX_TRY(list_files(resume_log, list));
    if (resume_log->is_resumed)
        OX_TRY(recognize_files(resume_log));
    // A file is entered before it is read, so that a later run does not take it for a copy.
    for (ox_resume_file *file = resume_log->files; file < resume_log->files + list->count; file++) {
        if (is_pipe(file))
            continue;
        resume_log->has_changed |=
            !is_new(resume_log, file) &&
            (file->has_moved || file->overlapped != NULL ||
             file->start.digest != resume_log->earlier[file->entry].position.digest);
        ox_resume_entry *entry = &resume_log->entries[file->entry];
        const bool was_pipe = entry->place != NULL && entry->place[0] == '\0';
        *entry = (ox_resume_entry){file->source.path, file->place, file->start, file->reached,
                                   was_pipe ? entry->awaited : 0};
        remark_on_move(resume_log, file, remarks);
        if (file->source.role == OX_OWN_LINES)
            remark_on_order(resume_log, file, remarks);
    }
    for (size_t i = 0; i < resume_log->earlier_count; i++) {
        const ox_resume_entry *entry = &resume_log->earlier[i];
        if (!resume_log->is_taken[i] && is_unfinished(entry))
            ox_text_add(remarks, "%s is left out, so nothing after its line %s is applied%c",
                        entry->path, ox_show_count(entry->position.lines).text, '\0');
    }
    return remarks->status;
}

bool ox_resume_file_may_add(const ox_resume_file *file, ox_update_settings settings) {
    if (file->is_examined)
        return file->has_more;
    ox_resume_file copy = {.source = file->source};
    return is_pipe(file) || file->source.role != OX_OWN_LINES ||
           examine_unread(&copy, settings) != OX_OK || copy.has_more;
}

// Pipes.

// An entry that is nothing but a head may end inside a line, which only its text can show.
static ox_status find_pipe_original(const ox_resume_log *log, ox_resume_file *file,
                                    original *found) {
    ox_update_input *input = &file->input;
    const ox_input_cursor start = ox_input_keep(input);
    OX_TRY(search_heads(log, input, found));
    OX_TRY(ox_input_settle(input, true));
    const ox_update_position head = input->state.position;
    ox_input_rewind(input, &start);
    if (found->entry == NULL)
        OX_TRY(search_earlier(log, file, true, head.bytes, found));
    ox_input_rewind(input, &start);
    ox_input_release(input);
    ox_parsed_batch_clear(&input->scratch);
    file->has_more = head.bytes > 0;
    for (const ox_resume_file *other = log->files; other < log->files + log->file_count; other++) {
        bool is_same = false;
        if (found->entry == NULL && head.events > 0 && other->first_event == head.first_event)
            OX_TRY(begins_with(log, other->source.path, &head, &is_same));
        if (is_same)
            return refuse_twins(file, name_of(other));
    }
    return OX_OK;
}

static ox_status examine_pipe(ox_resume_log *log, ox_resume_file *file) {
    if (file->is_examined || !log->is_resumed)
        return OX_OK;
    original found = {0};
    file->is_examined = file->has_more = true;
    if (log->updates_are != OX_UPDATES_ARE_NEW) {
        OX_TRY(open_file(log, file));
        OX_TRY(find_pipe_original(log, file, &found));
    }
    if (found.entry != NULL)
        OX_TRY(take_from_elsewhere(log, file, found));
    OX_TRY(examine_rest(log, file));
    OX_TRY(check_order(log));
    return check_gap(log);
}

ox_status ox_resume_log_match_pipe(ox_resume_log *resume_log, ox_resume_file *file,
                                   ox_text *remarks) {
    OX_TRY(examine_pipe(resume_log, file));
    remark_on_move(resume_log, file, remarks);
    return remarks->status;
}

// The open batch goes on if its input is the first that has more.
static ox_status reopen(void *context) {
    ox_resume_log *log = context;
    for (ox_resume_file *file = log->files; file < log->files + log->file_count; file++) {
        if (is_pipe(file))
            OX_TRY(examine_pipe(log, file));
        if (!file->has_more)
            continue;
        log->takes_back = file->start.is_open;
        if (log->takes_back) {
            ox_input_rewind(&file->input, &file->committed);
            file->start = file->input.state.position;
            ox_resume_log_take_back(log, file);
        }
        break;
    }
    return OX_OK;
}

ox_status ox_resume_log_reopen(ox_resume_log *resume_log, double seconds, ox_reopening *answer) {
    ox_task *task = &resume_log->task;
    *answer = OX_CHECKPOINT_STANDS;
    if (task->work == NULL) {
        const ox_resume_entry *open = ox_resume_log_open_entry(resume_log);
        if (open == NULL)
            return OX_OK;
        for (size_t i = 0; i < resume_log->file_count; i++)
            if (resume_log->files[i].entry == (size_t)(open - resume_log->earlier) &&
                !resume_log->files[i].has_more)
                return OX_OK;
        ox_task_start(task, reopen, resume_log);
    }
    *answer = OX_AWAITS_PIPE;
    if (!ox_task_wait(task, seconds))
        return OX_OK;
    OX_TRY(ox_task_finish(task));
    *answer = resume_log->takes_back ? OX_BATCH_TAKEN_BACK : OX_CHECKPOINT_STANDS;
    return OX_OK;
}
