#include "io/updates.h"

#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "io/fields.h"
#include "io/files.h"

static const char operation_letters[] = {[OX_INSERT] = '+', [OX_REWEIGHT] = '=', [OX_DELETE] = '-'};

static ox_status read_weights(const ox_updates *updates, ox_operation operation,
                              const ox_fields *fields, uint64_t *weights) {
    const uint32_t given = fields->count - 3;
    if (operation == OX_DELETE)
        return given == 0 ? OX_OK : OX_REFUSE("a deletion takes no weights: '- u v'");
    if (given == 0 && operation == OX_INSERT && !updates->weighted)
        return OX_OK;
    if (given != updates->objectives)
        return OX_REFUSE("the line has %u weight%s, but the graph's edges have %u", given,
                         given == 1 ? "" : "s", updates->objectives);
    for (uint32_t k = 0; k < given; k++) {
        double weight;
        if (ox_span_is(fields->field[3 + k], "_")) {
            if (operation != OX_REWEIGHT)
                return OX_REFUSE("'_' keeps a weight only in a line that begins with '='");
            weights[k] = OX_KEEP_WEIGHT;
        } else {
            OX_TRY(ox_parse_weight(fields->field[3 + k], fields->separator, updates->for_paths,
                                   &weight));
            weights[k] = ox_bits_of(weight);
        }
    }
    return OX_OK;
}

static ox_status read_change(const ox_updates *updates, const ox_fields *fields,
                             ox_changes *changes) {
    const ox_span first = fields->field[0];
    const char *letter = first.end - first.begin == 1
                             ? memchr(operation_letters, *first.begin, sizeof operation_letters)
                             : NULL;
    if (letter == NULL && first.begin < first.end &&
        strchr("\x1f\x89\xfe\xff", *first.begin) != NULL)
        return OX_REFUSE("this is not UTF-8 text. Updates are text, and a pipe cannot be gzipped");
    if (letter == NULL)
        return OX_REFUSE(
            "'%s' begins no update; a line is '+ u v w', '= u v w', '- u v' or 'commit'",
            ox_excerpt_of(first).text);
    if (fields->count < 3)
        return OX_REFUSE("'%c' needs two vertices", *letter);
    const ox_operation operation = (ox_operation)(letter - operation_letters);
    ox_name source, target;
    OX_TRY(ox_parse_name(fields->field[1], &source));
    OX_TRY(ox_parse_name(fields->field[2], &target));
    OX_TRY(ox_changes_add(changes, operation, source, target, NULL));
    return read_weights(updates, operation, fields,
                        ox_changes_at(changes, changes->count - 1) + OX_CHANGE_HEAD);
}

// The rest of a commit line, which may be quoted as in CSV.
static ox_status read_label(ox_span rest, ox_text *label) {
    rest = ox_trim(rest);
    if (memchr(rest.begin, '\0', (size_t)(rest.end - rest.begin)) != NULL)
        return OX_REFUSE("the label holds a zero byte");
    if (rest.begin == rest.end || *rest.begin != '"') {
        ox_text_add_bytes(label, rest.begin, (size_t)(rest.end - rest.begin));
        return label->status;
    }
    for (const char *at = rest.begin + 1; at < rest.end; at++) {
        if (*at == '"' && at + 1 == rest.end)
            return label->status;
        if (*at == '"' && *++at != '"')
            break;
        ox_text_add_bytes(label, at, 1);
    }
    return OX_REFUSE("the label's quotes do not match; inside quotes, write \" as \"\"");
}

// Whether the line is a commit, and if so what follows the word.
static bool is_commit(ox_span line, ox_span *rest) {
    const size_t length = strlen("commit");
    line = ox_trim(line);
    if ((size_t)(line.end - line.begin) < length || strncasecmp(line.begin, "commit", length) != 0)
        return false;
    *rest = (ox_span){line.begin + length, line.end};
    if (rest->begin == rest->end)
        return true;
    const char separator = *rest->begin++;
    while ((separator == ',' || separator == ';') && rest->begin < rest->end &&
           rest->end[-1] == separator)
        rest->end--;
    return separator == ' ' || separator == '\t' || separator == ',' || separator == ';';
}

static ox_status read_line(ox_updates *updates, ox_span line, ox_parsed_batch *batch) {
    ox_span rest;
    if (is_commit(line, &rest)) {
        const bool is_late = updates->just_cut;
        updates->just_cut = false;
        batch->exists = !is_late;
        return read_label(rest, is_late ? &batch->earlier_label : &batch->label);
    }
    ox_fields fields;
    ox_split(line, ox_separator_of(line, false), &fields);
    if (fields.count == 0)
        return OX_OK;
    OX_TRY(read_change(updates, &fields, &batch->changes));
    batch->exists = updates->just_cut = batch->changes.count == updates->batch_size;
    return OX_OK;
}

// Goes on from the bookmark of the open file's entry. A commit there belongs to the last batch.
static ox_status catch_up(ox_updates *updates) {
    const ox_ledger_entry *entry = &updates->ledger->earlier[updates->at.entry];
    updates->at.mark = entry->mark;
    updates->just_cut = entry->mark.is_cut && !updates->has_begun;
    return ox_ledger_pass(entry, &updates->stream);
}

static ox_status open_next(ox_updates *updates) {
    const ox_ledger *ledger = updates->ledger;
    const size_t path = updates->next_path++;
    OX_TRY(ox_ledger_open(&updates->stream, updates->paths[path]));
    updates->stream.holds_back = updates->may_grow;
    updates->at =
        (ox_advance){.path = path, .entry = ledger != NULL ? ledger->files[path].entry : 0};
    updates->head = 0;
    updates->just_cut = false;
    return ledger != NULL && updates->at.entry < ledger->earlier_count ? catch_up(updates) : OX_OK;
}

static void empty(ox_parsed_batch *batch) {
    batch->exists = false;
    batch->changes.count = batch->label.length = 0;
}

// A pipe cannot be read twice, so only its first batch can show that it repeats an earlier one.
static ox_status follow_head(ox_updates *updates, ox_span line, ox_parsed_batch *batch) {
    ox_ledger *ledger = updates->ledger;
    if (!updates->may_grow || updates->at.mark.head_lines > 0)
        return OX_OK;
    updates->head =
        ox_hash(updates->head, ox_digest_of(line.begin, (size_t)(line.end - line.begin)));
    if (ledger->files[updates->at.path].place[0] != '\0' ||
        !ox_ledger_take_by_head(ledger, updates->stream.line, updates->head, &updates->at.entry))
        return OX_OK;
    empty(batch);
    ox_ledger_remark(&ledger->earlier[updates->at.entry], updates->stream.path, &batch->remarks);
    return catch_up(updates);
}

static ox_status add_bookmark(ox_updates *updates, bool is_whole, ox_parsed_batch *batch) {
    ox_bookmark *mark = &updates->at.mark;
    if (batch->exists && mark->head_lines == 0) {
        mark->head_lines = updates->stream.line;
        mark->head_digest = updates->head;
    }
    mark->bytes = updates->stream.offset;
    mark->lines = updates->stream.line;
    mark->digest = ox_stream_digest(&updates->stream);
    mark->is_whole = is_whole;
    mark->is_cut = updates->just_cut;
    updates->has_begun |= batch->exists;
    OX_RESERVE(batch->advances, batch->advance_capacity, batch->advance_count + 1);
    batch->advances[batch->advance_count++] = updates->at;
    return batch->remarks.status;
}

static ox_status end_file(ox_updates *updates, ox_parsed_batch *batch) {
    const ox_span rest = ox_stream_rest(&updates->stream), text = ox_trim(rest);
    if (text.begin < text.end)
        ox_text_add(&batch->remarks,
                    "%s:%" PRIu64 ": the last line has no newline, so it may be half written; it "
                    "waits for a run with --resume%c",
                    ox_shown_path(updates->stream.path), updates->stream.line + 1, '\0');
    batch->exists = batch->changes.count > 0;
    updates->just_cut |= batch->exists;
    OX_TRY(add_bookmark(updates, rest.begin == rest.end, batch));
    ox_stream_close(&updates->stream);
    return OX_OK;
}

static ox_status read_on(ox_updates *updates, ox_parsed_batch *batch) {
    ox_span line;
    OX_TRY(ox_stream_line(&updates->stream, &line));
    if (line.begin == NULL)
        return end_file(updates, batch);
    const ox_status status = read_line(updates, line, batch);
    OX_TRY(status == OX_BAD_INPUT ? ox_stream_blame_line(&updates->stream) : status);
    OX_TRY(follow_head(updates, line, batch));
    return batch->exists ? add_bookmark(updates, false, batch) : OX_OK;
}

ox_status ox_updates_read(ox_updates *updates, ox_parsed_batch *batch) {
    empty(batch);
    batch->earlier_label.length = batch->advance_count = batch->remarks.length = 0;
    while (!batch->exists) {
        if (updates->stream.path == NULL && updates->next_path == updates->path_count)
            return OX_OK;
        OX_TRY(updates->stream.path == NULL ? open_next(updates) : read_on(updates, batch));
    }
    const double part = updates->stream.path != NULL ? ox_stream_progress(&updates->stream) : 1;
    batch->progress =
        part < 0 ? part : ((double)updates->next_path - 1 + part) / (double)updates->path_count;
    return OX_OK;
}

void ox_updates_close(ox_updates *updates) {
    ox_stream_close(&updates->stream);
}

void ox_parsed_batch_free(ox_parsed_batch *batch) {
    ox_changes_free(&batch->changes);
    ox_text_free(&batch->label);
    ox_text_free(&batch->earlier_label);
    ox_text_free(&batch->remarks);
    free(batch->advances);
}

void ox_updates_format(ox_text *text, const uint64_t *record, uint32_t weights) {
    const ox_operation operation = ox_change_operation(record);
    const char head[] = {operation_letters[operation], ' '};
    ox_text_add_bytes(text, head, sizeof head);
    ox_format_edge(text, record, operation == OX_DELETE ? 0 : weights, ' ');
}
