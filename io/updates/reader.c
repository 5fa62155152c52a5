#include "io/updates/reader.h"

#include "base/memory.h"

ox_update_settings ox_updates_settings(const ox_updates *updates) {
    return (ox_update_settings){updates->rules,        updates->batch_size, updates->shifts,
                                updates->keeps_places, updates->may_grow,   updates->defers_after};
}

// Of the open file; NULL without a resume log.
static ox_resume_file *matched_file(const ox_updates *updates) {
    return updates->resume_log != NULL ? &updates->resume_log->files[updates->next_file - 1] : NULL;
}

static ox_status add_advance(ox_updates *updates, ox_update_position position, bool is_whole,
                             ox_parsed_batch *batch) {
    const ox_resume_file *file = matched_file(updates);
    position.is_whole = is_whole;
    position.is_open =
        ox_batch_has_lines(batch) ? batch->is_open : position.is_open && !updates->has_begun;
    updates->before.is_whole = updates->before.is_open = false;
    OX_RESERVE(batch->advances, batch->advance_capacity, batch->advance_count + 1);
    batch->advances[batch->advance_count++] = (ox_advance){updates->next_file - 1,
                                                           file != NULL ? file->entry : 0,
                                                           position,
                                                           updates->before,
                                                           batch->deferred.changes,
                                                           batch->origin.first_change,
                                                           updates->input.state.recent};
    batch->advances_before += !ox_batch_has_lines(batch);
    updates->before = position;
    updates->has_begun |= batch->exists;
    return OX_OK;
}

// Takes over the input that matching has left at the file's start, or else opens one there.
static ox_status open_input(ox_updates *updates, ox_resume_file *file) {
    ox_update_input *input = &updates->input;
    if (file != NULL && file->input.file.path != NULL) {
        *input = file->input;
        file->input = (ox_update_input){0};
        input->settings = ox_updates_settings(updates);
        ox_input_release(input);
        ox_input_free_scratch(input);
        return OX_OK;
    }
    bool is_same = true;
    OX_TRY(
        ox_input_open(input, updates->files[updates->next_file - 1], ox_updates_settings(updates)));
    if (file != NULL)
        OX_TRY(ox_input_pass_text(input, &file->start, &is_same));
    return is_same ? OX_OK : OX_REFUSE("%s has changed since the run began", input->file.path);
}

static ox_status open_next(ox_updates *updates, ox_parsed_batch *batch) {
    const size_t number = updates->next_file++;
    if (batch->origin.first_change == 0)
        batch->origin.is_known = false;
    const ox_update_role role = updates->files[number].role;
    ox_resume_file *file = matched_file(updates);
    if (file != NULL && file->place[0] == '\0') {
        const ox_status status =
            ox_resume_log_match_pipe(updates->resume_log, file, &batch->remarks);
        batch->is_mismatched = status == OX_BAD_INPUT;
        OX_TRY(status);
    }
    const bool goes_on = file != NULL && file->start.head_lines > 0;
    if (goes_on && role == OX_OWN_LINES && file->input.file.path == NULL) { // it has no text left
        ox_update_position end = file->start;
        end.is_cut = end.is_cut && !updates->has_begun;
        updates->before = end;
        return add_advance(updates, end, true, batch);
    }
    OX_TRY(open_input(updates, file));
    ox_input_state *state = &updates->input.state;
    if (goes_on)
        state->has_changes = state->just_cut = state->just_cut && !updates->has_begun;
    else if (file != NULL && file->follows_cut)
        state->has_changes = state->just_cut = !updates->has_begun;
    else if (number > 0 && updates->files[number - 1].role == OX_FIRST_DELETIONS)
        state->just_cut = updates->just_cut;
    updates->input.stream.holds_back = updates->may_grow && role == OX_OWN_LINES;
    updates->before = state->position;
    return OX_OK;
}

// A MOSP folder is a batch even if it is empty.
static bool ends_empty_folder(const ox_updates *updates) {
    const ox_resume_file *file = matched_file(updates);
    return updates->input.file.role != OX_OWN_LINES && !updates->input.state.just_cut &&
           (file == NULL || (file->start.bytes == 0 && !file->start.is_whole));
}

// Whether the open file may grow, and no later one has anything to add.
static bool may_stay_open(const ox_updates *updates) {
    if (!updates->may_grow || updates->input.file.role != OX_OWN_LINES)
        return false;
    for (size_t i = updates->next_file; i < updates->file_count; i++)
        if (ox_resume_file_may_add(&updates->resume_log->files[i], ox_updates_settings(updates)))
            return false;
    return true;
}

// As ox_input_read, and notes where the batch begins.
static ox_status read_line(ox_updates *updates, ox_parsed_batch *batch, bool *has_line) {
    ox_origin *origin = &batch->origin;
    if (!updates->may_grow || origin->first_change != 0)
        return ox_input_read(&updates->input, batch, has_line);
    origin->is_known = true;
    origin->file = updates->next_file - 1;
    origin->position = updates->before;
    OX_TRY(ox_input_read(&updates->input, batch, has_line));
    if (batch->lines.changes.count > 0)
        __atomic_store_n(&origin->first_change, ox_batch_first_digest(batch), __ATOMIC_RELEASE);
    return OX_OK;
}

// A last line without its ending counts as any other. But it may be half written, so the position
// stays before it unless it is in a batch, which is then open.
static ox_status end_file(ox_updates *updates, ox_parsed_batch *batch) {
    ox_update_input *input = &updates->input;
    bool has_line;
    OX_TRY(ox_input_settle(input, false));
    const ox_update_position before_line = input->state.position;
    input->stream.holds_back = false;
    OX_TRY(read_line(updates, batch, &has_line));
    OX_TRY(ox_input_end(input));
    const bool has_ended = batch->exists;
    if (!has_ended)
        input->state.just_cut |= batch->exists =
            input->file.role != OX_FIRST_DELETIONS &&
            (batch->lines.changes.count > 0 || ends_empty_folder(updates));
    batch->is_open = batch->exists && may_stay_open(updates);
    if (batch->exists)
        input->state.position.is_sealed = !has_ended && !batch->is_open;
    const bool is_whole = !has_line || ox_batch_has_lines(batch);
    OX_TRY(ox_input_settle(input, ox_batch_has_lines(batch)));
    OX_TRY(add_advance(updates, is_whole ? input->state.position : before_line, is_whole, batch));
    updates->just_cut = input->state.just_cut;
    if (batch->is_open) // what a later file gains from now on is for the next run
        updates->next_file = updates->file_count;
    ox_input_close(input);
    return OX_OK;
}

static ox_status read_on(ox_updates *updates, ox_parsed_batch *batch) {
    ox_update_input *input = &updates->input;
    bool has_line;
    OX_TRY(read_line(updates, batch, &has_line));
    if (!has_line)
        return end_file(updates, batch);
    if (!batch->exists)
        return OX_OK;
    input->state.position.is_sealed = false;
    OX_TRY(ox_input_settle(input, true));
    return add_advance(updates, input->state.position, false, batch);
}

// A deferred change may be a bad line too, and comes before the one that has failed.
static ox_status find_first_failure(const ox_updates *updates, ox_parsed_batch *batch,
                                    ox_status status) {
    char cause[OX_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", ox_message());
    ox_update_input input = {0};
    const ox_status earlier =
        batch->deferred.pieces.status == OX_OK
            ? ox_input_parse_deferred(&input, ox_updates_settings(updates), batch, UINT64_MAX)
            : OX_OK;
    ox_input_close(&input);
    OX_TRY(earlier);
    ox_set_message("%s", cause);
    return status;
}

ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch) {
    const ox_update_input *input = &updates->input;
    ox_parsed_batch_clear(batch);
    while (!batch->exists) {
        if (input->file.path == NULL && updates->next_file == updates->file_count)
            return OX_OK;
        const ox_status status =
            input->file.path == NULL ? open_next(updates, batch) : read_on(updates, batch);
        if (status != OX_OK)
            return find_first_failure(updates, batch, status);
    }
    const double part = input->file.path != NULL ? ox_input_progress(input) : 1;
    batch->progress =
        part < 0 ? part : ((double)updates->next_file - 1 + part) / (double)updates->file_count;
    return OX_OK;
}

static void enter_digest(ox_advance *advance, uint64_t event, uint64_t digest) {
    ox_update_position *position = &advance->position;
    ox_recent_set(&advance->recent, event, digest);
    position->event_digest = ox_hash(position->event_digest, digest);
    if (position->first_event == 0)
        position->first_event = position->event_digest;
}

static void copy_digests(ox_update_position *to, const ox_update_position *from) {
    to->first_event = from->first_event;
    to->event_digest = from->event_digest;
    to->head_event_digest = from->head_event_digest;
}

// Only a MOSP folder's batch has lines of two inputs, and it has no label.
void ox_updates_enter_deferred(ox_updates *updates, ox_parsed_batch *batch,
                               const uint64_t *digests) {
    for (size_t i = batch->advances_before; i < batch->advance_count; i++) {
        ox_advance *advance = &batch->advances[i];
        ox_update_position *position = &advance->position;
        if (position->events == 0)
            continue;
        const uint64_t end = position->events - (batch->label.length > 0); // of the changes
        for (uint64_t k = i > 0 ? advance[-1].deferred : 0; k < advance->deferred; k++)
            enter_digest(advance, end - (advance->deferred - k), digests[k]);
        if (batch->label.length > 0)
            enter_digest(advance, end, ox_digest_of(batch->label.data, batch->label.length));
        if (advance->before.head_lines == 0)
            position->head_event_digest = position->event_digest;
    }
    const ox_update_position *last = &batch->advances[batch->advance_count - 1].position;
    copy_digests(&updates->before, last);
    copy_digests(&updates->input.state.position, last);
}

void ox_updates_close(ox_updates *updates) {
    ox_input_close(&updates->input);
}
