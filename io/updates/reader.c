#include "io/updates/reader.h"

#include <inttypes.h>

#include "base/memory.h"
#include "io/updates/header.h"
#include "io/updates/sniff.h"

enum { MOST_TITLES = 10 };

static ox_update_role role_of(const ox_updates *updates) {
    return updates->files[updates->at.path].role;
}

static ox_status blame_title(ox_updates *updates) {
    updates->stream.line = updates->title_line;
    return OX_REFUSE("%s", updates->title_fault);
}

// It may be a header, which files that were joined repeat, or a title above the first.
static ox_status read_other(ox_updates *updates, ox_span line, const ox_fields *fields) {
    ox_update_header header;
    if (ox_span_begins(line, "sep=") && ox_span_length(line) <= strlen("sep=;"))
        return OX_OK;
    OX_TRY(ox_find_update_header(line, fields, &header));
    const bool is_header = header != OX_NO_HEADER;
    updates->has_index |= header == OX_INDEXED_HEADER;
    if (updates->is_past_header)
        return is_header ? OX_OK : ox_refuse_update(fields);
    if (is_header) {
        updates->title_line = 0;
        updates->is_past_header = true;
    } else if (updates->title_line == 0) {
        ox_refuse_update(fields);
        snprintf(updates->title_fault, sizeof updates->title_fault, "%s", ox_message());
        updates->title_line = updates->stream.line;
    }
    const bool is_hopeless = updates->stream.line >= updates->title_line + MOST_TITLES ||
                             ox_is_numeral(fields->field[0]);
    return !is_header && is_hopeless ? blame_title(updates) : OX_OK;
}

static ox_status end_header(ox_updates *updates) {
    updates->is_past_header = true;
    return updates->title_line > 0 ? blame_title(updates) : OX_OK;
}

static ox_status shift(uint64_t *record) {
    if (ox_record_end(record, 0) == INT64_MAX || ox_record_end(record, 1) == INT64_MAX)
        return OX_REFUSE("a vertex is too large: names are below 2^63");
    record[0]++;
    record[1]++;
    return OX_OK;
}

// A resumed run goes back for the header only if a line begins with a number.
static ox_span without_index(ox_updates *updates, ox_span line) {
    if (!updates->has_index && !updates->has_unread_header)
        return line;
    const ox_span rest = ox_drop_index(line);
    if (updates->has_unread_header && rest.begin != line.begin) {
        updates->has_index |= ox_sniff_updates(&updates->files[updates->at.path]).has_index;
        updates->has_unread_header = false;
    }
    return updates->has_index ? rest : line;
}

static void count_event(ox_updates *updates, const void *bytes, size_t count) {
    ox_bookmark *mark = &updates->at.mark;
    if (!updates->may_grow || (mark->events == 0 && mark->head_lines > 0))
        return;
    mark->event_digest = ox_hash(mark->event_digest, ox_digest_of(bytes, count));
    if (mark->events++ == 0)
        mark->first_event = mark->event_digest;
}

static ox_status read_commit(ox_updates *updates, ox_span rest, ox_parsed_batch *batch) {
    const bool is_late = updates->just_cut;
    ox_text *label = is_late ? &batch->earlier_label : &batch->label;
    OX_TRY(end_header(updates));
    OX_TRY(ox_read_batch_label(rest, label));
    updates->just_cut = false;
    batch->exists = !is_late;
    if (label->length > 0 || (!is_late && batch->lines.changes.count == 0))
        count_event(updates, ox_text_string(label), label->length);
    return OX_OK;
}

// The rest of a line that had no ending when an earlier run applied it.
static ox_status read_rest_of_line(ox_updates *updates, ox_span line) {
    updates->is_in_line = false;
    updates->stream.line--;
    line = ox_trim(line);
    return line.begin == line.end
               ? OX_OK
               : OX_REFUSE("this line has grown since it was applied, and later updates have made "
                           "it final. Remove '%s' from its end; a new line can set the edge right",
                           ox_excerpt_of(line).text);
}

static ox_status read_line(ox_updates *updates, ox_span line, ox_parsed_batch *batch) {
    const ox_update_role role = role_of(updates);
    if (updates->is_in_line)
        return read_rest_of_line(updates, line);
    line = without_index(updates, line);
    ox_span rest;
    if (role == OX_OWN_LINES && ox_is_commit(line, &rest))
        return read_commit(updates, rest, batch);
    ox_fields fields;
    ox_operation operation = role == OX_INSERTIONS ? OX_INSERT : OX_DELETE;
    ox_split_update(line, updates->rules.is_text, &fields);
    if (fields.count == 0)
        return OX_OK;
    if (role == OX_OWN_LINES && !ox_find_operation(&fields, &operation))
        return read_other(updates, line, &fields);
    OX_TRY(end_header(updates));
    OX_TRY(
        ox_read_change(&updates->rules, operation, &fields, role == OX_OWN_LINES, &batch->lines));
    const size_t count = batch->lines.changes.count;
    if (role != OX_OWN_LINES && updates->shifts)
        OX_TRY(shift(ox_changes_at(&batch->lines.changes, count - 1)));
    count_event(updates, ox_changes_at(&batch->lines.changes, count - 1),
                batch->lines.changes.words * sizeof(uint64_t));
    if (updates->keeps_places) {
        OX_RESERVE(batch->places, batch->place_capacity, count);
        batch->places[count - 1] = (ox_update_place){updates->stream.path, updates->stream.line};
    }
    batch->exists = updates->just_cut = count == updates->batch_size;
    return OX_OK;
}

// Goes on from a bookmark of the open file. A commit there belongs to the last batch.
static ox_status catch_up(ox_updates *updates, const ox_bookmark *mark) {
    if (mark->head_lines == 0)
        return OX_OK; // it had nothing but comments
    updates->at.mark = *mark;
    updates->just_cut = mark->is_cut && !updates->has_begun;
    updates->is_past_header = true;
    updates->head = (ox_head_digest){0};
    const uint64_t offset = updates->stream.offset;
    OX_TRY(ox_resume_log_pass(mark, &updates->stream));
    updates->is_in_line = updates->stream.offset > offset && updates->stream.is_in_line;
    return OX_OK;
}

static ox_status open_next(ox_updates *updates) {
    const ox_resume_log *resume_log = updates->resume_log;
    const size_t file = updates->next_file++;
    updates->just_cut &= file > 0 && updates->files[file - 1].role == OX_FIRST_DELETIONS;
    updates->at =
        (ox_advance){.path = file, .entry = resume_log != NULL ? resume_log->files[file].entry : 0};
    updates->head = (ox_head_digest){0};
    updates->is_past_header = updates->has_index = updates->is_in_line = false;
    OX_TRY(ox_resume_log_open(&updates->stream, updates->files[file].path));
    updates->stream.holds_back = updates->may_grow && role_of(updates) == OX_OWN_LINES;
    const ox_bookmark *start =
        resume_log != NULL ? &resume_log->files[file].start : &updates->at.mark;
    updates->has_unread_header = start->bytes > 0 && role_of(updates) == OX_OWN_LINES;
    return catch_up(updates, start);
}

static void empty(ox_parsed_batch *batch) {
    batch->exists = batch->is_open = false;
    batch->lines.changes.count = batch->label.length = 0;
    ox_labels_clear(&batch->lines.inserted);
    ox_labels_clear(&batch->lines.others);
}

// A pipe cannot be read twice, so only its first batch can show that it repeats an earlier input.
static ox_status follow_head(ox_updates *updates, ox_span line, ox_parsed_batch *batch) {
    ox_head_digest *head = &updates->head;
    if (!updates->may_grow || head->has_ended)
        return OX_OK;
    head->digest = ox_hash(head->digest, ox_digest_of(line.begin, ox_span_length(line)));
    head->lines++;
    bool repeats = false;
    if (updates->resume_log != NULL)
        OX_TRY(ox_resume_log_follow(updates->resume_log, *head, &updates->at, &repeats));
    if (!repeats)
        return OX_OK;
    empty(batch);
    const ox_status status =
        catch_up(updates, &updates->resume_log->earlier[updates->at.entry].mark);
    if (status == OX_BAD_INPUT)
        return OX_REFUSE("%s. If it only begins alike, pass `updates-are` new", ox_message());
    OX_TRY(status);
    ox_resume_log_remark(&updates->resume_log->earlier[updates->at.entry], updates->stream.path,
                         &batch->remarks);
    return OX_OK;
}

static void move_bookmark(ox_updates *updates, bool has_lines) {
    ox_bookmark *mark = &updates->at.mark;
    if (has_lines && mark->head_lines == 0) {
        mark->head_lines = updates->stream.line;
        mark->head_digest = updates->head.digest;
    }
    updates->head.has_ended |= has_lines;
    mark->bytes = updates->stream.offset;
    mark->lines = updates->stream.line;
    mark->digest = ox_stream_digest(&updates->stream);
    mark->is_cut = updates->just_cut;
}

static bool has_lines(const ox_parsed_batch *batch) {
    return batch->exists || batch->lines.changes.count > 0;
}

static ox_status add_advance(ox_updates *updates, bool is_whole, ox_parsed_batch *batch) {
    updates->at.mark.is_whole = is_whole;
    if (has_lines(batch))
        updates->at.mark.is_open = batch->is_open;
    updates->has_begun |= batch->exists;
    OX_RESERVE(batch->advances, batch->advance_capacity, batch->advance_count + 1);
    batch->advances[batch->advance_count++] = updates->at;
    batch->advances_before += !has_lines(batch);
    return batch->remarks.status;
}

// A MOSP folder is a batch even if it is empty.
static bool ends_empty_folder(const ox_updates *updates) {
    const ox_resume_file *file =
        updates->resume_log != NULL ? &updates->resume_log->files[updates->at.path] : NULL;
    return role_of(updates) != OX_OWN_LINES && !updates->just_cut &&
           (file == NULL || (file->start.bytes == 0 && !file->start.is_whole));
}

static ox_status take_line(ox_updates *updates, ox_span line, ox_parsed_batch *batch) {
    const ox_status status = read_line(updates, line, batch);
    OX_TRY(status == OX_BAD_INPUT ? ox_stream_blame_line(&updates->stream) : status);
    return follow_head(updates, line, batch);
}

// Whether this is a file of own lines that may grow, and no later one has anything to add.
static bool may_stay_open(const ox_updates *updates) {
    bool is_followed =
        !updates->may_grow || role_of(updates) != OX_OWN_LINES || ox_is_pipe(updates->stream.path);
    for (size_t i = updates->next_file; i < updates->file_count && !is_followed; i++) {
        const ox_resume_file *later = &updates->resume_log->files[i];
        if (later->place[0] == '\0' || ox_resume_log_has_more(later, &is_followed) != OX_OK)
            return false;
    }
    return !is_followed;
}

// A last line without its ending counts as any other. But it may be half written, so the bookmark
// stays before it unless it is in a batch, which is then open.
static ox_status end_file(ox_updates *updates, ox_parsed_batch *batch) {
    ox_span last;
    move_bookmark(updates, false);
    const ox_advance before = updates->at;
    updates->stream.holds_back = false;
    OX_TRY(ox_stream_line(&updates->stream, &last));
    if (last.begin != NULL)
        OX_TRY(take_line(updates, last, batch));
    if (end_header(updates) != OX_OK)
        return ox_stream_blame_line(&updates->stream);
    if (!batch->exists)
        updates->just_cut |= batch->exists =
            role_of(updates) != OX_FIRST_DELETIONS &&
            (batch->lines.changes.count > 0 || ends_empty_folder(updates));
    batch->is_open = batch->exists && may_stay_open(updates);
    const bool is_whole =
        last.begin == NULL || has_lines(batch) || updates->at.entry != before.entry;
    if (is_whole)
        move_bookmark(updates, has_lines(batch));
    else
        updates->at = before;
    OX_TRY(add_advance(updates, is_whole, batch));
    ox_stream_close(&updates->stream);
    return OX_OK;
}

static ox_status read_on(ox_updates *updates, ox_parsed_batch *batch) {
    ox_span line;
    OX_TRY(ox_stream_line(&updates->stream, &line));
    if (line.begin == NULL)
        return end_file(updates, batch);
    OX_TRY(take_line(updates, line, batch));
    if (!batch->exists)
        return OX_OK;
    move_bookmark(updates, true);
    return add_advance(updates, false, batch);
}

ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch) {
    empty(batch);
    batch->earlier_label.length = batch->advance_count = batch->advances_before =
        batch->remarks.length = 0;
    while (!batch->exists) {
        if (updates->stream.path == NULL && updates->next_file == updates->file_count)
            return OX_OK;
        OX_TRY(updates->stream.path == NULL ? open_next(updates) : read_on(updates, batch));
    }
    const double part = updates->stream.path != NULL ? ox_stream_progress(&updates->stream) : 1;
    batch->progress =
        part < 0 ? part : ((double)updates->next_file - 1 + part) / (double)updates->file_count;
    return OX_OK;
}

// After the last event it reads on to the end of that batch, or to the next event.
ox_status ox_updates_pass(ox_updates *updates, uint64_t events, ox_parsed_batch *scratch,
                          ox_bookmark *mark) {
    if (updates->next_file == 0)
        OX_TRY(open_next(updates));
    updates->stream.holds_back = false;
    *mark = (ox_bookmark){0};
    for (bool has_ended = false;;) {
        ox_span line;
        if (updates->at.mark.events > events) {
            mark->is_open = !has_ended;
            return OX_OK;
        }
        if (updates->at.mark.events == events) {
            move_bookmark(updates, true);
            *mark = updates->at.mark;
            has_ended |= scratch->exists || scratch->lines.changes.count == 0;
            if (has_ended && !updates->just_cut)
                return OX_OK;
        }
        if (scratch->exists)
            empty(scratch);
        OX_TRY(ox_stream_line(&updates->stream, &line));
        if (line.begin == NULL)
            return OX_OK;
        OX_TRY(take_line(updates, line, scratch));
    }
}

void ox_updates_close(ox_updates *updates) {
    ox_stream_close(&updates->stream);
}

void ox_parsed_batch_free(ox_parsed_batch *batch) {
    ox_change_lines_free(&batch->lines);
    ox_text_free(&batch->label);
    ox_text_free(&batch->earlier_label);
    ox_text_free(&batch->remarks);
    free(batch->advances);
    free(batch->places);
}
