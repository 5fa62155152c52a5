#include "io/updates/line.h"

static const char *const operation_words[] = {
    [OX_DECLARE] = "", // only graphs have it
    [OX_INSERT] = "+",      [OX_REWEIGHT] = "=",  [OX_DELETE] = "-",
    [OX_REMOVE] = "remove", [OX_CLOSE] = "close", [OX_OPEN] = "open"};

void ox_change_lines_free(ox_change_lines *lines) {
    ox_changes_free(&lines->changes);
    ox_labels_free(&lines->inserted);
    ox_labels_free(&lines->others);
}

bool ox_is_commit(ox_span line, ox_span *rest) {
    line = ox_trim(line);
    if (line.begin == line.end || ((*line.begin | 0x20) != 'c' && *line.begin != '"'))
        return false;
    const char *word = *line.begin == '"' ? "\"commit\"" : "commit";
    if (!ox_span_begins(line, word))
        return false;
    *rest = (ox_span){line.begin + strlen(word), line.end};
    if (rest->begin == rest->end)
        return true;
    const char separator = *rest->begin++;
    const char empty_field[] = {separator, '"', '"'};
    const bool divides_cells = separator == ',' || separator == ';' || separator == '|';
    while (divides_cells && rest->begin < rest->end) {
        if (rest->end[-1] == separator)
            rest->end--;
        else if (*word == '"' && ox_span_length(*rest) >= 3 &&
                 memcmp(rest->end - 3, empty_field, 3) == 0)
            rest->end -= 3;
        else
            break;
    }
    return separator == ' ' || separator == '\t' || divides_cells;
}

// As the label of a link does in `commit "Elm St" Harbour`, or in the cells of a CSV file.
static bool begins_with_quoted_name(ox_span rest) {
    size_t quotes = 0;
    bool name_has_ended = false;
    for (const char *at = rest.begin; at < rest.end; at++) {
        name_has_ended |= strchr(OX_SEPARATORS, *at) != NULL && quotes % 2 == 0;
        quotes += *at == '"';
    }
    return name_has_ended && quotes % 2 == 0;
}

static ox_status unquote(ox_span rest, ox_text *label) {
    if (rest.begin == rest.end || *rest.begin != '"' || begins_with_quoted_name(rest)) {
        ox_text_add_bytes(label, rest.begin, ox_span_length(rest));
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

ox_status ox_read_batch_label(ox_span rest, ox_text *label) {
    label->length = 0;
    OX_TRY(unquote(ox_trim(rest), label));
    return label->length > 0 ? ox_check_label((ox_span){label->data, label->data + label->length},
                                              OX_LONGEST_BATCH_LABEL)
                             : OX_OK;
}

ox_status ox_copy_batch_label(const char *stored, ox_text *label) {
    label->length = 0;
    for (; *stored != '\0'; stored++)
        ox_text_add_bytes(label, ox_ends_line(*stored) ? " " : stored, 1);
    OX_TRY(label->status);
    return ox_check_label(ox_span_of(ox_text_string(label)), OX_LONGEST_BATCH_LABEL);
}

bool ox_begins_change(ox_span line) {
    const size_t quotes = ox_span_length(line) > 3 && line.begin[0] == '"' && line.begin[2] == '"';
    if (ox_span_length(line) < 2)
        return false;
    const char operation = line.begin[quotes], next = line.begin[1 + 2 * quotes];
    if (operation == 'c' || operation == 'o')
        return ox_span_begins(line, "close ") || ox_span_begins(line, "open ");
    return (operation == '+' || operation == '=' || operation == '-') &&
           (next == ' ' || next == '\t' || next == ',' || next == ';' || next == '|');
}

// Labels may hold any separator, so among them the one after the operation counts.
void ox_split_update(ox_span line, bool is_text, ox_fields *fields) {
    line = ox_trim(line);
    fields->count = 0;
    if (line.begin == line.end || *line.begin == '#' || *line.begin == '%')
        return;
    const char *at = line.begin;
    while (is_text && at < line.end && strchr(OX_SEPARATORS, *at) == NULL)
        at++;
    while (is_text && at + 1 < line.end && *at == ' ' && strchr(" ,;|", at[1]) != NULL)
        at++;
    const char separator = (char)(!is_text                       ? ox_separator_of(line, false)
                                  : at < line.end && *at != '\0' ? *at
                                                                 : ' ');
    ox_split(line, (ox_dialect){.separator = separator, .is_text = is_text, .has_guards = true},
             fields);
}

// A spreadsheet may put an apostrophe before what it would take for a formula.
bool ox_find_operation(const ox_fields *fields, ox_operation *operation) {
    ox_span first = fields->field[0];
    first.begin += ox_span_length(first) == 2 && *first.begin == '\'';
    const bool is_letter = ox_span_length(first) == 1;
    for (ox_operation each = is_letter ? OX_INSERT : OX_REMOVE;
         each <= (is_letter ? OX_DELETE : OX_OPEN); each++) {
        if (is_letter ? *first.begin == *operation_words[each]
                      : ox_spans_match(first, ox_span_of(operation_words[each]))) {
            *operation = each;
            return true;
        }
    }
    return false;
}

ox_status ox_refuse_update(const ox_fields *fields) {
    const ox_span first = fields->field[0];
    if (first.begin < first.end &&
        ((unsigned char)*first.begin < ' ' || (unsigned char)*first.begin > 0xf4))
        return OX_REFUSE("this is not UTF-8 text");
    if (fields->separator == ',' && ox_begins_change(first))
        return OX_REFUSE("the line has both spaces and commas; separate its fields by one of them, "
                         "and write decimals with a point");
    return OX_REFUSE("'%s' begins no update; a line is '+ u v w', '= u v w', '- u v', 'remove v', "
                     "'close u v', 'open u v' or 'commit'",
                     ox_excerpt_of(first).text);
}

// Sets `*given` to the number of weights that are to be read.
static ox_status check_weight_count(const ox_update_rules *rules, ox_operation operation,
                                    uint32_t *given, uint64_t *weights) {
    if (ox_is_closure(operation) && *given > 0)
        return OX_REFUSE("'%s' takes no weights: an edge opens with those that it had, and '+' "
                         "gives it others%s",
                         operation_words[operation],
                         rules->is_text ? ". Put a name with spaces in quotes" : "");
    if (!ox_takes_weights(operation))
        return *given == 0 ? OX_OK : OX_REFUSE("a deletion takes no weights: '- u v'");
    if (rules->ignores_weights) {
        *given = 0;
        return OX_OK;
    }
    if (*given == 0 && operation == OX_INSERT && !rules->weighted) {
        if (rules->marks_omissions)
            weights[0] = OX_KEEP_WEIGHT;
        return OX_OK;
    }
    return *given == rules->objectives
               ? OX_OK
               : OX_REFUSE("the line has %u weight%s, but the graph's edges have %u", *given,
                           *given == 1 ? "" : "s", rules->objectives);
}

static ox_status keep_weight(ox_operation operation, uint64_t *weight) {
    *weight = OX_KEEP_WEIGHT;
    return operation == OX_REWEIGHT
               ? OX_OK
               : OX_REFUSE("'_' keeps a weight only in a line that begins with '='");
}

static ox_status read_weight(const ox_update_rules *rules, ox_operation operation,
                             const ox_fields *fields, uint32_t number, uint64_t *bits) {
    double weight;
    if (ox_span_is(fields->field[number], "_"))
        return keep_weight(operation, bits);
    OX_TRY(ox_parse_weight(fields->field[number], fields->separator, rules->for_paths, &weight));
    // A stream cannot be read ahead, for other weights to settle this.
    if (fields->separator == ';' && ox_may_mark_thousands(fields->field[number]))
        return OX_REFUSE("between semicolons, the point in '%s' could mark thousands or decimals; "
                         "write the number without it, or with a decimal comma",
                         ox_excerpt_of(fields->field[number]).text);
    *bits = ox_bits_of(weight);
    return OX_OK;
}

static ox_status copy_weight(const ox_update_rules *rules, ox_operation operation, uint64_t given,
                             uint64_t *bits) {
    const double weight = ox_double_of(given);
    if (given == OX_KEEP_WEIGHT)
        return keep_weight(operation, bits);
    if (isinf(weight)) // refused as its text is
        return ox_parse_weight(ox_span_of(weight > 0 ? "inf" : "-inf"), ' ', false, &(double){0});
    *bits = weight == 0 ? 0 : given; // never -0
    return ox_check_weight(weight, rules->for_paths);
}

static ox_status read_inserted(ox_change_lines *lines, const ox_fields *fields, uint32_t number,
                               ox_name *key) {
    OX_TRY(ox_labels_read(&lines->inserted, NULL, fields, number, key));
    return lines->others.count == 0
               ? OX_OK
               : ox_labels_check(&lines->others, ox_span_of(ox_labels_find(&lines->inserted, *key)),
                                 *key, &(bool){false});
}

static void note_operation(ox_change_lines *lines, ox_operation operation) {
    lines->has_removals |= operation == OX_REMOVE;
    lines->has_closures |= ox_is_closure(operation);
}

static ox_status read_ends(const ox_update_rules *rules, ox_operation operation,
                           const ox_fields *fields, uint32_t first, ox_change_lines *lines,
                           ox_name ends[2]) {
    note_operation(lines, operation);
    for (uint32_t end = 0; end < (operation == OX_REMOVE ? 1 : 2); end++) {
        if (!rules->is_text)
            OX_TRY(ox_parse_name(fields->field[first + end], &ends[end]));
        else if (operation == OX_INSERT)
            OX_TRY(read_inserted(lines, fields, first + end, &ends[end]));
        else
            OX_TRY(
                ox_labels_read(&lines->others, &lines->inserted, fields, first + end, &ends[end]));
    }
    return OX_OK;
}

static uint64_t *last_weights(const ox_changes *changes) {
    return ox_changes_at(changes, changes->count - 1) + OX_CHANGE_HEAD;
}

ox_status ox_read_change(const ox_update_rules *rules, ox_operation operation,
                         const ox_fields *fields, uint32_t first, ox_change_lines *lines) {
    const uint32_t names = operation == OX_REMOVE ? 1 : 2;
    if (operation == OX_REMOVE && fields->count != first + 1)
        return OX_REFUSE("'remove' takes one vertex; '- u v' deletes an edge");
    if (fields->count < first + names)
        return OX_REFUSE("'%s' needs two vertices", operation_words[operation]);
    ox_name ends[2] = {0, 0};
    OX_TRY(read_ends(rules, operation, fields, first, lines, ends));
    OX_TRY(ox_changes_add(&lines->changes, operation, ends[0], ends[1], NULL));
    uint64_t *weights = last_weights(&lines->changes);
    uint32_t given = fields->count - first - names;
    OX_TRY(check_weight_count(rules, operation, &given, weights));
    for (uint32_t k = 0; k < given; k++)
        OX_TRY(read_weight(rules, operation, fields, first + 2 + k, &weights[k]));
    return OX_OK;
}

static ox_operation intent_of(const uint64_t *record) {
    return ox_change_intent(record, OX_CHANGE_HEAD + 1);
}

uint32_t ox_given_weights(const uint64_t *record, uint32_t weights) {
    const ox_operation operation = intent_of(record);
    return !ox_takes_weights(operation) || (operation == OX_INSERT && weights == 1 &&
                                            record[OX_CHANGE_HEAD] == OX_KEEP_WEIGHT)
               ? 0
               : weights;
}

// A number may stand for the label that is its digits, and the other way round.
static ox_status copy_ends(const ox_update_rules *rules, ox_operation operation,
                           const ox_label_set *labels, ox_change_lines *lines, ox_name ends[2]) {
    ox_fields fields;
    ox_shown digits[2];
    fields.separator = 0;
    fields.has_guards = false;
    for (uint32_t end = 0; end < 2; end++) {
        const char *label = ox_labels_find(labels, ends[end]);
        if (label == NULL)
            digits[end] = ox_show_whole((uint64_t)ends[end]);
        fields.field[end] = ox_span_of(label != NULL ? label : digits[end].text);
        fields.quoted[end] = false;
    }
    return read_ends(rules, operation, &fields, 0, lines, ends);
}

ox_status ox_copy_change(const ox_update_rules *rules, const uint64_t *record, uint32_t weights,
                         const ox_label_set *labels, ox_change_lines *lines) {
    const ox_operation operation = intent_of(record);
    ox_name ends[2] = {ox_record_end(record, 0), ox_record_end(record, 1)};
    note_operation(lines, operation);
    if (rules->is_text || labels->count > 0)
        OX_TRY(copy_ends(rules, operation, labels, lines, ends));
    OX_TRY(ox_changes_add(&lines->changes, operation, ends[0], ends[1], NULL));
    uint64_t *copied = last_weights(&lines->changes);
    uint32_t given = ox_given_weights(record, weights);
    OX_TRY(check_weight_count(rules, operation, &given, copied));
    for (uint32_t k = 0; k < given; k++)
        OX_TRY(copy_weight(rules, operation, record[OX_CHANGE_HEAD + k], &copied[k]));
    return OX_OK;
}

void ox_format_change(ox_text *text, const uint64_t *record, uint32_t weights,
                      const ox_label_set *labels) {
    const ox_operation operation = intent_of(record);
    ox_text_add_bytes(text, operation_words[operation], strlen(operation_words[operation]));
    ox_text_add_bytes(text, " ", 1);
    if (operation == OX_REMOVE) {
        ox_text_add_name(text, labels, ox_record_end(record, 0), ' ');
        ox_text_add(text, "\n");
        return;
    }
    ox_format_edge(text, record, (ox_edge_style){ox_given_weights(record, weights), ' ', labels});
}

void ox_format_commit(ox_text *text, const char *label) {
    const size_t length = strlen(label);
    const bool quotes = length > 0 && (strchr("\" \t", label[0]) != NULL ||
                                       strchr(" \t", label[length - 1]) != NULL);
    ox_text_add(text, "commit%s%s", length > 0 ? " " : "", quotes ? "\"" : "");
    for (; *label != '\0'; label++)
        ox_text_add(text, quotes && *label == '"' ? "\"%c" : "%c",
                    ox_ends_line(*label) ? ' ' : *label);
    ox_text_add(text, "%s\n", quotes ? "\"" : "");
}
