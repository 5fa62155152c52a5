#include "io/updates/input.h"

#include "base/memory.h"
#include "io/streams/task.h"
#include "io/updates/header.h"
#include "io/updates/sniff.h"

enum { MOST_TITLES = 10 }; // lines above a header
// Pieces in `defers_after` changes: even shares for the ranks against the pieces' own bytes.
enum { PIECES = 64 };

ox_status ox_input_open(ox_update_input *input, ox_update_file file, ox_update_settings settings) {
    ox_input_close(input);
    *input = (ox_update_input){.file = file,
                               .settings = settings,
                               .stream.path = file.path,
                               .is_h5 = ox_are_h5_updates(file.path),
                               .state.position.digest = ox_digest_of("", 0),
                               .scratch.lines.changes.words =
                                   OX_CHANGE_HEAD + settings.rules.objectives};
    OX_TRY(input->is_h5 ? ox_h5_updates_open(&input->h5, file.path)
                        : ox_stream_open(&input->stream, file.path));
    input->stream.digest = ox_digest_new();
    return input->stream.digest != NULL ? OX_OK : OX_FAILED;
}

void ox_input_close(ox_update_input *input) {
    ox_stream_close(&input->stream);
    ox_h5_updates_close(&input->h5);
    ox_parsed_batch_free(&input->scratch);
    input->file.path = NULL;
}

static ox_status blame_title(ox_update_input *input) {
    input->stream.line = input->state.title_line;
    return OX_REFUSE("%s", input->title_fault);
}

// It may be a header, which files that were joined repeat, or a title above the first.
static ox_status read_other(ox_update_input *input, ox_span line, const ox_fields *fields) {
    ox_update_header header;
    if (ox_span_begins(line, "sep=") && ox_span_length(line) <= strlen("sep=;"))
        return OX_OK;
    if (input->state.is_past_header && ox_begins_change(line))
        return ox_refuse_update(fields);
    OX_TRY(ox_find_update_header(line, fields, &input->settings.rules, &header));
    const bool is_header = header != OX_NO_HEADER;
    input->state.has_index |= header == OX_INDEXED_HEADER;
    if (input->state.is_past_header)
        return is_header ? OX_OK : ox_refuse_update(fields);
    if (is_header) {
        input->state.title_line = 0;
        input->state.is_past_header = true;
    } else if (input->state.title_line == 0) {
        ox_refuse_update(fields);
        snprintf(input->title_fault, sizeof input->title_fault, "%s", ox_message());
        input->state.title_line = input->stream.line;
    }
    const bool is_hopeless = input->stream.line >= input->state.title_line + MOST_TITLES ||
                             ox_is_numeral(fields->field[0]);
    return !is_header && is_hopeless ? blame_title(input) : OX_OK;
}

static ox_status end_header(ox_update_input *input) {
    input->state.is_past_header = true;
    return input->state.title_line > 0 ? blame_title(input) : OX_OK;
}

static ox_status shift(uint64_t *record) {
    if (ox_record_end(record, 0) == INT64_MAX || ox_record_end(record, 1) == INT64_MAX)
        return OX_REFUSE("a vertex is too large: names are below 2^63");
    record[0]++;
    record[1]++;
    return OX_OK;
}

// A resumed run goes back for the header only if a line begins with a number.
static ox_span without_index(ox_update_input *input, ox_span line) {
    if (!input->state.has_index && !input->state.has_unread_header)
        return line;
    const ox_span rest = ox_drop_index(line);
    if (input->state.has_unread_header && rest.begin != line.begin) {
        input->state.has_index |= ox_sniff_updates(&input->file).has_index;
        input->state.has_unread_header = false;
    }
    return input->state.has_index ? rest : line;
}

// The rest of a line that had no ending when an earlier run applied it.
static ox_status read_rest_of_line(ox_update_input *input, ox_span line) {
    input->state.is_in_line = false;
    input->stream.line--;
    line = ox_trim(line);
    return line.begin == line.end
               ? OX_OK
               : OX_REFUSE("this line has grown since it was applied, and later updates have made "
                           "it final. Remove '%s' from its end; a new line can set the edge right",
                           ox_excerpt_of(line).text);
}

static bool counts_events(const ox_update_input *input) {
    const ox_update_position *position = &input->state.position;
    return input->settings.may_grow && (position->events > 0 || position->head_lines == 0);
}

// The digests of deferred events are entered later, by ox_updates_enter_deferred.
static void count_deferred_events(ox_update_input *input, uint64_t count) {
    ox_update_position *position = &input->state.position;
    if (!counts_events(input))
        return;
    if (!input->state.has_changes)
        position->commit_digest = ox_hash(position->commit_digest, position->events);
    position->events += count;
}

static void count_event(ox_update_input *input, const void *bytes, size_t count) {
    ox_update_position *position = &input->state.position;
    if (!counts_events(input))
        return;
    if (!input->state.has_changes)
        position->commit_digest = ox_hash(position->commit_digest, position->events);
    const uint64_t digest = ox_digest_of(bytes, count);
    ox_recent_set(&input->state.recent, position->events, digest);
    position->event_digest = ox_hash(position->event_digest, digest);
    if (position->events++ == 0)
        position->first_event = position->event_digest;
}

// A commit that comes straight after a cut belongs to the batch before.
static ox_text *label_of_commit(const ox_update_input *input, ox_parsed_batch *batch) {
    return input->state.just_cut ? &batch->earlier_label : &batch->label;
}

// Once its label is read.
static void enter_commit(ox_update_input *input, ox_parsed_batch *batch) {
    const ox_text *label = label_of_commit(input, batch);
    if (batch->deferred.changes > 0)
        count_deferred_events(input, label->length > 0);
    else if (label->length > 0 || !input->state.has_changes)
        count_event(input, ox_text_string(label), label->length);
    batch->exists = !input->state.just_cut;
    input->state.just_cut = input->state.has_changes = false;
}

static void cut_if_full(ox_update_input *input, ox_parsed_batch *batch) {
    input->state.has_changes = true;
    batch->exists = input->state.just_cut = ox_batch_changes(batch) == input->settings.batch_size;
}

// Once it is the batch's last.
static ox_status enter_change(ox_update_input *input, ox_parsed_batch *batch) {
    const ox_changes *changes = &batch->lines.changes;
    uint64_t *record = ox_changes_at(changes, changes->count - 1);
    if (input->file.role != OX_OWN_LINES && input->settings.shifts)
        OX_TRY(shift(record));
    count_event(input, record, changes->words * sizeof *record);
    if (input->settings.keeps_places) {
        OX_RESERVE(batch->places, batch->place_capacity, changes->count);
        batch->places[changes->count - 1] = (ox_update_place){input->file.path, input->stream.line};
    }
    cut_if_full(input, batch);
    return OX_OK;
}

static bool defers(const ox_update_input *input, const ox_parsed_batch *batch) {
    return input->settings.defers_after > 0 &&
           batch->lines.changes.count == input->settings.defers_after && batch != &input->scratch;
}

static uint64_t piece_changes(const ox_update_input *input) {
    return OX_MAX(input->settings.defers_after / PIECES, 1);
}

// Without splitting it.
static bool is_plainly_change(ox_update_role role, ox_span line) {
    return role == OX_OWN_LINES ? ox_begins_change(line)
                                : line.begin < line.end && *line.begin >= '0' && *line.begin <= '9';
}

static ox_status defer_line(ox_update_input *input, ox_span line, ox_parsed_batch *batch) {
    const ox_piece start = {.first_line = input->stream.line, .role = input->file.role};
    OX_TRY(ox_defer_line(&batch->deferred, input->file.path, &start, piece_changes(input), line));
    count_deferred_events(input, 1);
    cut_if_full(input, batch);
    return OX_OK;
}

// All that is left of the batch.
static ox_status defer_h5_changes(ox_update_input *input, ox_parsed_batch *batch) {
    ox_h5_updates *h5 = &input->h5;
    uint64_t count = ox_h5_updates_left_in_batch(h5);
    if (input->settings.batch_size > 0)
        count = OX_MIN(count, input->settings.batch_size - ox_batch_changes(batch));
    const ox_piece start = {.first_line = input->stream.line + 1,
                            .first_change = h5->cursor.change,
                            .stamp = h5->stamp,
                            .role = input->file.role};
    OX_TRY(ox_defer_range(&batch->deferred, input->file.path, start, piece_changes(input), count));
    h5->cursor.change += count;
    input->stream.line += count;
    count_deferred_events(input, count);
    cut_if_full(input, batch);
    return OX_OK;
}

static ox_status parse_line(ox_update_input *input, ox_span line, ox_parsed_batch *batch) {
    const ox_update_role role = input->file.role;
    if (input->state.is_in_line)
        return read_rest_of_line(input, line);
    line = without_index(input, line);
    if (defers(input, batch) && is_plainly_change(role, line))
        return defer_line(input, line, batch);
    ox_span rest;
    if (role == OX_OWN_LINES && ox_is_commit(line, &rest)) {
        OX_TRY(end_header(input));
        OX_TRY(ox_read_batch_label(rest, label_of_commit(input, batch)));
        enter_commit(input, batch);
        return OX_OK;
    }
    ox_fields fields;
    ox_operation operation = role == OX_INSERTIONS ? OX_INSERT : OX_DELETE;
    ox_split_update(line, input->settings.rules.is_text, &fields);
    if (fields.count == 0)
        return ox_check_first_cell(line, false);
    if (role == OX_OWN_LINES && !ox_find_operation(&fields, &operation))
        return read_other(input, line, &fields);
    OX_TRY(end_header(input));
    if (defers(input, batch))
        return defer_line(input, line, batch);
    OX_TRY(ox_read_change(&input->settings.rules, operation, &fields, role == OX_OWN_LINES,
                          &batch->lines));
    return enter_change(input, batch);
}

static ox_status read_h5_line(ox_update_input *input, ox_parsed_batch *batch) {
    ox_h5_updates *h5 = &input->h5;
    const char *label;
    if (defers(input, batch) && ox_h5_updates_left_in_batch(h5) > 0)
        return defer_h5_changes(input, batch);
    input->stream.line++;
    OX_TRY(ox_h5_updates_next(h5, &label));
    if (label != NULL) {
        OX_TRY(ox_copy_batch_label(label, label_of_commit(input, batch)));
        enter_commit(input, batch);
        return OX_OK;
    }
    OX_TRY(ox_copy_change(&input->settings.rules, h5->record, h5->weights, &h5->list.naming.labels,
                          &batch->lines));
    return enter_change(input, batch);
}

static ox_status blame(const ox_update_input *input, ox_status status) {
    return status == OX_BAD_INPUT ? ox_stream_blame_line(&input->stream) : status;
}

ox_status ox_input_read(ox_update_input *input, ox_parsed_batch *batch, bool *has_line) {
    if (input->is_h5) {
        *has_line = !ox_h5_updates_have_ended(&input->h5);
        return *has_line ? blame(input, read_h5_line(input, batch)) : OX_OK;
    }
    ox_span line;
    const ox_status status = ox_stream_line(&input->stream, &line);
    input->is_broken = status != OX_OK;
    *has_line = status == OX_OK && line.begin != NULL;
    if (!*has_line)
        return status;
    if (input->settings.may_grow && input->state.position.head_lines == 0)
        input->state.line_digest =
            ox_hash(input->state.line_digest, ox_digest_of(line.begin, ox_span_length(line)));
    return blame(input, parse_line(input, line, batch));
}

static ox_status parse_h5_piece(ox_update_input *input, const ox_piece *piece,
                                ox_parsed_batch *batch) {
    ox_h5_updates *h5 = &input->h5;
    if (h5->stamp != piece->stamp) {
        ox_h5_updates_close(h5);
        OX_TRY(ox_h5_updates_open(h5, input->file.path));
    }
    h5->reader.path = input->file.path; // an earlier piece's may be gone
    if (h5->stamp != piece->stamp)
        return OX_REFUSE("%s has changed since the run began", input->file.path);
    h5->cursor = (ox_h5_cursor){.change = piece->first_change, .batch = h5->list.count};
    for (uint64_t i = 0; i < piece->changes; i++)
        OX_TRY(blame(input, read_h5_line(input, batch)));
    return OX_OK;
}

static ox_status parse_piece(ox_update_input *input, const ox_piece *piece,
                             ox_parsed_batch *batch) {
    input->file = (ox_update_file){(char *)ox_piece_path(piece), piece->role};
    input->stream.path = input->file.path;
    input->stream.line = piece->first_line - 1;
    if (piece->stamp != 0)
        return parse_h5_piece(input, piece, batch);
    for (ox_span text = ox_piece_text(piece); text.begin < text.end;) {
        const ox_span line = {text.begin, memchr(text.begin, '\n', ox_span_length(text))};
        input->stream.line++;
        OX_TRY(blame(input, parse_line(input, line, batch)));
        text.begin = line.end + 1;
    }
    return OX_OK;
}

ox_status ox_input_parse_deferred(ox_update_input *input, ox_update_settings settings,
                                  ox_parsed_batch *batch, uint64_t goal) {
    ox_deferred *deferred = &batch->deferred;
    const bool exists = batch->exists;
    input->settings = (ox_update_settings){
        .rules = settings.rules, .shifts = settings.shifts, .keeps_places = settings.keeps_places};
    input->state.is_past_header = true;
    const locale_t usual = ox_enter_c_locale();
    ox_status status = OX_OK;
    for (; status == OX_OK && batch->lines.changes.count < goal &&
           deferred->unparsed < deferred->pieces.length;
         deferred->unparsed = ox_piece_end(deferred, deferred->unparsed))
        status = parse_piece(input, ox_piece_at(deferred, deferred->unparsed), batch);
    ox_leave_c_locale(usual);
    batch->exists = exists;
    return status;
}

ox_status ox_input_end(ox_update_input *input) {
    return blame(input, end_header(input));
}

static void end_head(ox_update_input *input) {
    ox_update_position *position = &input->state.position;
    if (position->head_lines > 0)
        return;
    position->head_lines = input->stream.line;
    position->head_digest = input->state.line_digest;
    position->head_event_digest = position->event_digest;
}

ox_status ox_input_settle(ox_update_input *input, bool ends_head) {
    ox_update_position *position = &input->state.position;
    if (ends_head)
        end_head(input);
    position->lines = input->stream.line;
    position->is_cut = input->state.just_cut;
    position->bytes = input->is_h5 ? 0 : input->stream.offset;
    position->digest = input->is_h5 ? 0 : ox_stream_digest(&input->stream);
    if (!input->is_h5 || !ox_h5_updates_have_ended(&input->h5))
        return OX_OK;
    if (input->file_digest == 0)
        OX_TRY(ox_digest_of_file(input->file.path, &input->file_digest));
    position->digest = input->file_digest;
    return OX_OK;
}

double ox_input_progress(const ox_update_input *input) {
    return input->is_h5 ? (double)input->h5.cursor.change / (double)OX_MAX(input->h5.total, 1)
                        : ox_stream_progress(&input->stream);
}

ox_input_cursor ox_input_keep(ox_update_input *input) {
    return (ox_input_cursor){input->state,
                             input->is_h5 ? (ox_stream_cursor){.line = input->stream.line}
                                          : ox_stream_keep(&input->stream),
                             input->h5.cursor};
}

void ox_input_rewind(ox_update_input *input, const ox_input_cursor *cursor) {
    input->state = cursor->state;
    input->stream.line = cursor->stream.line;
    input->h5.cursor = cursor->h5;
    if (!input->is_h5)
        ox_stream_rewind(&input->stream, cursor->stream);
    ox_parsed_batch_clear(&input->scratch);
}

void ox_input_release(ox_update_input *input) {
    input->stream.keeps_text = false;
}

void ox_input_free_scratch(ox_update_input *input) {
    ox_parsed_batch_free(&input->scratch);
    input->scratch.lines.changes.words = OX_CHANGE_HEAD + input->settings.rules.objectives;
}

ox_status ox_input_skip(ox_update_input *input, ox_line_kind *kind) {
    ox_parsed_batch *batch = &input->scratch;
    if (batch->exists)
        ox_parsed_batch_clear(batch);
    const size_t count = batch->lines.changes.count;
    const bool was_cut = input->state.just_cut;
    bool has_line;
    const ox_status status = ox_input_read(input, batch, &has_line);
    if (status != OX_OK) {
        *kind = OX_BAD_LINE;
        return status == OX_BAD_INPUT && !input->is_broken ? OX_OK : status;
    }
    if (batch->exists)
        end_head(input);
    const bool is_update =
        batch->exists || batch->lines.changes.count > count || was_cut != input->state.just_cut;
    *kind = !has_line ? OX_NO_LINE : is_update ? OX_UPDATE_LINE : OX_IDLE_LINE;
    return OX_OK;
}

ox_status ox_input_skip_update(ox_update_input *input, ox_line_kind *kind) {
    do
        OX_TRY(ox_input_skip(input, kind));
    while (*kind == OX_IDLE_LINE);
    if (*kind == OX_NO_LINE && input->state.title_line > 0)
        *kind = OX_BAD_LINE;
    return OX_OK;
}

// For an input that has just reached the same events as `position` has, in other text.
static ox_status adopt(ox_update_input *input, const ox_update_position *position, bool is_cut) {
    input->state.just_cut = input->state.has_changes = is_cut;
    input->state.position.is_whole = position->is_whole;
    input->state.position.is_sealed = position->is_sealed;
    ox_parsed_batch_clear(&input->scratch);
    return ox_input_settle(input, true);
}

// The stream's offset and digest are those of the text that the lines would be.
static ox_status pass_h5_as_text(ox_update_input *input, uint64_t bytes, ox_text *line) {
    ox_h5_updates *h5 = &input->h5;
    while (input->stream.offset < bytes && !ox_h5_updates_have_ended(h5)) {
        const ox_h5_cursor cursor = h5->cursor;
        const char *label;
        if (ox_h5_updates_next(h5, &label) != OX_OK)
            break;
        line->length = 0;
        if (label != NULL)
            ox_format_commit(line, label);
        else
            ox_format_change(line, h5->record, h5->weights, &h5->list.naming.labels);
        OX_TRY(line->status);
        ox_digest_add(input->stream.digest, line->data, line->length);
        input->stream.offset += line->length;
        h5->cursor = cursor;
        OX_TRY(ox_input_skip(input, &(ox_line_kind){0}));
    }
    return OX_OK;
}

ox_status ox_input_pass_text(ox_update_input *input, const ox_update_position *position,
                             bool *is_same) {
    ox_stream *stream = &input->stream;
    *is_same = position->head_lines == 0;
    if (*is_same || position->bytes == 0 || (input->is_h5 && position->events > 0))
        return OX_OK;
    ox_text line = {0};
    const ox_status status = input->is_h5 ? pass_h5_as_text(input, position->bytes, &line)
                                          : ox_stream_pass(stream, position->bytes);
    ox_text_free(&line);
    OX_TRY(status);
    *is_same = stream->offset == position->bytes &&
               (input->is_h5 ? ox_digest_value(stream->digest) : ox_stream_digest(stream)) ==
                   position->digest;
    if (!*is_same || input->is_h5)
        return *is_same ? adopt(input, position, position->is_cut) : OX_OK;
    stream->line = position->lines;
    input->state = (ox_input_state){.position = *position,
                                    .is_past_header = true,
                                    .has_unread_header = input->file.role == OX_OWN_LINES,
                                    .has_changes = position->is_cut,
                                    .just_cut = position->is_cut,
                                    .is_in_line = stream->is_in_line};
    return OX_OK;
}

// After a change, a commit without a label is no event. It goes with the events before it. If
// the other input did not have it, its line must be whole, since a label may yet follow.
static ox_status pass_bare_commit(ox_update_input *input, bool is_new, bool *has_passed) {
    const bool kept_text = input->stream.keeps_text;
    const ox_input_cursor cursor = ox_input_keep(input);
    ox_line_kind kind;
    input->stream.holds_back = is_new;
    OX_TRY(ox_input_skip_update(input, &kind));
    input->stream.holds_back = false;
    *has_passed =
        kind == OX_UPDATE_LINE && input->state.position.events == cursor.state.position.events;
    if (!*has_passed)
        ox_input_rewind(input, &cursor);
    input->stream.keeps_text = kept_text;
    return OX_OK;
}

ox_status ox_input_pass_events(ox_update_input *input, const ox_update_position *position,
                               bool *is_same) {
    ox_update_position *own = &input->state.position;
    ox_line_kind kind = OX_UPDATE_LINE;
    while (own->events < position->events && kind == OX_UPDATE_LINE &&
           (own->events == 0 || own->first_event == position->first_event))
        OX_TRY(ox_input_skip_update(input, &kind));
    *is_same =
        position->head_lines == 0 || (position->events > 0 && own->events == position->events &&
                                      own->event_digest == position->event_digest);
    if (!*is_same || position->head_lines == 0)
        return OX_OK;
    bool is_committed = !input->state.has_changes;
    if (!is_committed)
        OX_TRY(pass_bare_commit(input, position->is_cut, &is_committed));
    // A batch that was open for lack of a commit is closed by one.
    own->is_open = position->is_open && !(is_committed && position->is_cut);
    return adopt(input, position, position->is_cut && !is_committed);
}
