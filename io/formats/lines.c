// Reading the lines of a text graph by its layout.
#include <inttypes.h>
#include <stdio.h>

#include "io/formats/layout.h"
#include "io/tables/dates.h"
#include "io/tables/scan.h"

uint32_t ox_layout_words(const ox_layout *layout) {
    return (layout->names == 1 ? 1 : OX_CHANGE_HEAD) + ox_columns_objectives(&layout->columns) +
           layout->keeps_time;
}

bool ox_is_comment(const ox_layout *layout, ox_span line) {
    line = ox_trim(line);
    return line.begin == line.end || *line.begin == '#' || *line.begin == '%' ||
           (layout->comment != 0 && *line.begin == layout->comment);
}

bool ox_repeats_header(const ox_layout *layout, ox_span line) {
    return layout->header_bytes > 0 && ox_span_length(line) == layout->header_bytes &&
           ox_digest_of(line.begin, ox_span_length(line)) == layout->header_digest;
}

// Labels such as hashtags, and references such as #17, would otherwise lose their edges in silence.
static ox_status check_comment(const ox_layout *layout, ox_span line) {
    ox_dialect dialect = layout->dialect;
    ox_fields fields;
    OX_TRY(ox_check_first_cell(line, false));
    dialect.is_text |= layout->may_begin_with_text;
    ox_split(line, dialect, &fields);
    if (!dialect.is_text || fields.count < OX_MAX(layout->least_fields, 1U) ||
        fields.count > layout->most_fields)
        return OX_OK;
    const ox_span first = fields.field[0];
    const char *after = ox_trim(line).begin + 1;
    if (after == line.end || strchr(fields.separator == ' ' ? " \t#%-=" : " \t", *after) != NULL)
        return OX_OK;
    return OX_REFUSE("'%s' could be a label or begin a comment. Put a label in quotes, and a space "
                     "after the '%c' of a comment",
                     ox_excerpt_of(first).text, *first.begin);
}

static ox_status check_shape(const ox_layout *layout, const ox_fields *fields) {
    if (layout->tag != 0 &&
        (ox_span_length(fields->field[0]) != 1 || *fields->field[0].begin != layout->tag))
        return OX_REFUSE("'%s' begins no arc; after the first arc, a DIMACS line is 'a' or 'c'",
                         ox_excerpt_of(fields->field[0]).text);
    const uint32_t last = OX_MIN(fields->count, OX_MOST_FIELDS) - 1;
    const ox_span rest = fields->field[last];
    if (!fields->quoted[last] && ox_span_begins(rest, "\"") &&
        memchr(rest.begin + 1, '"', ox_span_length(rest) - 1) == NULL)
        return OX_REFUSE("the quotes in '%s' do not close; a field cannot span lines, so replace "
                         "the line breaks inside quotes by spaces",
                         ox_excerpt_of(rest).text);
    const bool is_short = fields->count < layout->least_fields;
    if (!is_short && fields->count <= layout->most_fields)
        return OX_OK;
    return OX_REFUSE("the line has %u field%s, where %s has %u", fields->count,
                     fields->count == 1 ? "" : "s",
                     layout->names == 2 ? "an edge" : "a line of this file",
                     is_short ? layout->least_fields : layout->most_fields);
}

static bool is_declared(uint64_t vertices, uint64_t name) {
    return vertices == OX_UNCOUNTED || name - 1 < vertices;
}

ox_status ox_layout_check_name(const ox_layout *layout, ox_name name) {
    return is_declared(layout->vertices, (uint64_t)name)
               ? OX_OK
               : OX_REFUSE("vertex %" PRId64 " is outside 1 to %" PRIu64 ", which line %" PRIu64
                           " declares",
                           name, layout->vertices, layout->counts_line);
}

// Adds its column to a field's refusal.
static ox_status blame_column(const ox_layout *layout, uint32_t field, ox_status status) {
    return status == OX_BAD_INPUT && layout->names == 2
               ? OX_REFUSE("%s. That is in %s", ox_message(),
                           ox_column_shown(&layout->columns.names, field).text)
               : status;
}

// Adds how to do without it, too.
static ox_status blame_weight(const ox_layout *layout, uint32_t field) {
    const ox_roles *roles = &layout->columns.roles;
    ox_roles rest = *roles;
    rest.weights = 0;
    for (uint32_t k = 0; k < OX_MAX(roles->weights, layout->checked_weights); k++) {
        rest.weight_fields[rest.weights] = roles->weight_fields[k];
        rest.reverse_fields[rest.weights] = roles->reverse_fields[k];
        rest.weights += field != roles->weight_fields[k] && field != roles->reverse_fields[k];
    }
    blame_column(layout, field, OX_BAD_INPUT);
    return layout->names == 2 && layout->tag == 0 && layout->columns.cost.terms == 0
               ? OX_REFUSE("%s. Mend it, or do without that weight: `columns` %s", ox_message(),
                           ox_roles_spell(&rest, &layout->columns.names, true).text)
               : OX_BAD_INPUT;
}

static ox_status blame_direction(const ox_layout *layout, uint32_t field, uint32_t skipped) {
    blame_column(layout, field, OX_BAD_INPUT);
    return OX_REFUSE("%s. Mend it, or take each row as one edge: `columns` skip=%u", ox_message(),
                     skipped + 1);
}

// A date's time of day may be another field, and between blanks its zone the one after that. There
// the two are as one field, so a date may stand alone.
static ox_status read_time(const ox_layout *layout, const ox_fields *fields, ox_time *time) {
    const ox_roles *roles = &layout->columns.roles;
    const ox_span date = ox_field_at(fields, roles->time_field);
    const bool has_column = roles->clock_field != OX_NO_FIELD;
    const uint32_t clock_field = has_column ? roles->clock_field : roles->time_field + 1;
    const ox_span clock = ox_field_at(fields, clock_field),
                  after = ox_field_at(fields, clock_field + 1);
    ox_span day, zone;
    if (roles->time_stands_alone || !ox_split_day(date, &day, &zone) ||
        (!has_column && day.end < date.end) ||
        (!ox_is_clock(clock) && (!has_column || fields->separator == ' ')))
        return blame_column(layout, roles->time_field,
                            ox_parse_time(date, fields->separator, layout->time_unit, time));
    if (clock.begin == clock.end)
        return blame_column(layout, clock_field, OX_REFUSE("the time of day is missing"));
    char joined[128];
    const ox_excerpt shown[] = {ox_excerpt_of(day), ox_excerpt_of(clock), ox_excerpt_of(after),
                                ox_excerpt_of(zone)};
    snprintf(joined, sizeof joined, "%.10s %s %s", shown[0].text, shown[1].text, shown[2].text);
    const bool is_meridiem =
        ox_spans_match(after, ox_span_of("am")) || ox_spans_match(after, ox_span_of("pm"));
    if (!is_meridiem && (fields->separator != ' ' || !ox_parse_date(ox_span_of(joined), time)))
        snprintf(joined, sizeof joined, "%.10s %s%s", shown[0].text, shown[1].text, shown[3].text);
    return blame_column(layout, roles->time_field,
                        ox_parse_time(ox_span_of(joined), ' ', layout->time_unit, time));
}

static bool is_gap(ox_span field) {
    return field.begin == field.end || ox_is_missing(field) || ox_is_numeral(field);
}

static uint32_t field_of_weight(const ox_roles *roles, uint32_t k, bool is_reverse) {
    return is_reverse && roles->reverse_fields[k] != OX_NO_FIELD ? roles->reverse_fields[k]
                                                                 : roles->weight_fields[k];
}

static ox_status read_weights(const ox_layout *layout, const ox_fields *fields, bool is_reverse,
                              bool for_paths, uint64_t *weights) {
    const ox_roles *roles = &layout->columns.roles;
    const ox_cost *cost = &layout->columns.cost;
    double values[OX_MAX_OBJECTIVES];
    for (uint32_t k = 0; k < OX_MAX(roles->weights, layout->checked_weights); k++) {
        const uint32_t field = field_of_weight(roles, k, is_reverse);
        const ox_span text = ox_field_at(fields, field);
        values[k] = 0;
        if (ox_parse_weight(text, fields->separator, for_paths && cost->terms == 0, &values[k]) !=
                OX_OK &&
            (k < roles->weights || !is_gap(text)))
            return blame_weight(layout, field);
        if (layout->has_decimal_commas && ox_may_mark_thousands(text)) {
            ox_set_message("other weights have a decimal comma or no point, so the point in '%s' "
                           "could mark thousands",
                           ox_excerpt_of(text).text);
            return blame_weight(layout, field);
        }
    }
    if (cost->terms > 0 && roles->weights > 0)
        OX_TRY(ox_cost_sum(cost, values, for_paths, &values[0]));
    for (uint32_t k = 0; k < ox_columns_objectives(&layout->columns); k++) {
        if (layout->symmetry == OX_SKEW && for_paths && values[k] != 0)
            return OX_REFUSE("in a skew-symmetric matrix the reverse of this edge has a negative "
                             "weight; shortest paths need weights from 0 to 1e280");
        weights[k] = ox_bits_of(values[k]);
    }
    return OX_OK;
}

// As R, a database or a spreadsheet writes that.
static bool stands_for_no_vertex(const ox_layout *layout, ox_span label) {
    return (layout->quotes_labels && ox_span_is(label, "NA")) ||
           (layout->keeps_time && (ox_span_is(label, "NULL") || ox_span_is(label, "\\N"))) ||
           ox_is_error_value(label);
}

static ox_status read_names(const ox_layout *layout, const ox_fields *fields, ox_parsed *parsed,
                            ox_name *names) {
    for (uint32_t i = 0; i < layout->names; i++) {
        const uint32_t field = layout->columns.roles.ends[i];
        ox_status status;
        if (!layout->dialect.is_text)
            status = ox_parse_name(fields->field[field], &names[i]);
        else if (!fields->quoted[field] && stands_for_no_vertex(layout, fields->field[field]))
            status = OX_REFUSE("a vertex is missing; if %s is its label, put that in quotes",
                               ox_excerpt_of(fields->field[field]).text);
        else
            status = ox_labels_read(&parsed->labels, parsed->known, fields, field, &names[i]);
        if (status != OX_OK)
            return blame_column(layout, field, status);
        OX_TRY(ox_layout_check_name(layout, names[i]));
    }
    return OX_OK;
}

// A weight that is in doubt is not, and so is refused later.
static bool is_passed_over(const ox_layout *layout, const ox_fields *fields, bool is_reverse) {
    if (!layout->has_min_weight || layout->columns.roles.weights == 0)
        return false;
    uint64_t cost = 0;
    if (layout->columns.cost.terms > 0)
        return read_weights(layout, fields, is_reverse, false, &cost) == OX_OK &&
               ox_double_of(cost) < layout->min_weight;
    const ox_span text =
        ox_field_at(fields, field_of_weight(&layout->columns.roles, 0, is_reverse));
    double weight;
    return ox_parse_weight(text, fields->separator, false, &weight) == OX_OK &&
           weight < layout->min_weight &&
           !(layout->has_decimal_commas && ox_may_mark_thousands(text));
}

ox_status ox_add_row(const ox_layout *layout, const ox_fields *fields, uint32_t ways,
                     ox_parsed *parsed) {
    const ox_roles *roles = &layout->columns.roles;
    ox_name names[2] = {0, 0};
    ox_time time = 0;
    for (uint32_t way = 0; way < 2; way++)
        ways &= ~((uint32_t)is_passed_over(layout, fields, way == 1) << way);
    if (ways == 0 && layout->has_min_weight)
        return OX_OK;
    OX_TRY(read_names(layout, fields, parsed, names));
    if (layout->keeps_time)
        OX_TRY(read_time(layout, fields, &time));
    const bool is_implied = layout->symmetry != OX_ONE_WAY || layout->is_undirected_anyway;
    if (ways == OX_FORWARD_AND_BACK &&
        (names[0] == names[1] || (is_implied && !ox_roles_have_reverses(roles))))
        ways = OX_FORWARD;
    for (uint32_t way = 0; way < 2 && ways == 0 && !layout->keeps_time; way++)
        OX_TRY(ox_changes_add(&parsed->changes, OX_DECLARE, names[way], names[way], NULL));
    for (uint32_t way = 0; ways != 0; way++, ways >>= 1) {
        uint64_t record[OX_CHANGE_HEAD + OX_MAX_OBJECTIVES + 1];
        if ((ways & 1) == 0)
            continue;
        ox_change_set(record, OX_INSERT, names[way], names[1 - way]);
        OX_TRY(read_weights(layout, fields, way == 1, layout->for_paths, record + OX_CHANGE_HEAD));
        record[OX_CHANGE_HEAD + ox_columns_objectives(&layout->columns)] = (uint64_t)time;
        OX_TRY(ox_changes_append(&parsed->changes, record, 1));
    }
    return OX_OK;
}

static ox_status read_ways(const ox_layout *layout, const ox_fields *fields, uint32_t *ways) {
    const ox_roles *roles = &layout->columns.roles;
    const uint32_t told = roles->direction_field;
    *ways = roles->cost_fields[0] == OX_NO_FIELD ? OX_FORWARD : 0;
    for (uint32_t way = 0; way < 2 && roles->cost_fields[0] != OX_NO_FIELD; way++) {
        double cost;
        if (ox_parse_weight(ox_field_at(fields, roles->cost_fields[way]), fields->separator, false,
                            &cost) != OX_OK) {
            ox_set_message("%s, and a negative one says that there is no edge", ox_message());
            return blame_direction(layout, roles->cost_fields[way], roles->cost_fields[1]);
        }
        *ways |= (uint32_t)(cost >= 0) << way;
    }
    if (told == OX_NO_FIELD)
        return OX_OK;
    if (ox_parse_direction(roles->direction_code, ox_field_at(fields, told), ways) != OX_OK)
        return blame_direction(layout, told, told);
    return layout->symmetry == OX_ONE_WAY || *ways == OX_FORWARD_AND_BACK
               ? OX_OK
               : OX_REFUSE("this edge is directed, and those before it are not");
}

static ox_status read_list(ox_span line, ox_changes *names) {
    for (ox_span word = ox_next_word(&line); word.begin < word.end; word = ox_next_word(&line)) {
        ox_name name;
        if (ox_parse_name(word, &name) != OX_OK)
            return OX_REFUSE("'%s' is not a whole number from 0", ox_excerpt_of(word).text);
        OX_TRY(ox_changes_append(names, &(uint64_t){(uint64_t)name}, 1));
    }
    return OX_OK;
}

ox_status ox_read_edge_line(const ox_layout *layout, ox_span line, ox_parsed *parsed) {
    if (layout->is_list)
        return ox_is_comment(layout, line) ? OX_OK : read_list(line, &parsed->changes);
    if (layout->closer != 0) {
        line = ox_trim(line);
        line.end -= line.begin < line.end && line.end[-1] == layout->closer;
    }
    if (ox_repeats_header(layout, line))
        return OX_OK;
    if (ox_is_comment(layout, line))
        return check_comment(layout, line);
    ox_fields fields;
    ox_split(line, layout->dialect, &fields);
    if (fields.count == 0)
        return OX_OK;
    OX_TRY(check_shape(layout, &fields));
    uint32_t ways;
    OX_TRY(read_ways(layout, &fields, &ways));
    return ox_add_row(layout, &fields, ways, parsed);
}

// Whether a table's ends follow one other column, such as the numbers of its rows.
static bool has_index(const ox_layout *layout) {
    return layout->names == 2 && layout->tag == 0 && layout->columns.roles.ends[0] == 1;
}

// Whether ox_scan_line gives what the layout's reader would. A time may come last, or right after
// the ends.
static bool is_plain(const ox_layout *layout) {
    const ox_roles *roles = &layout->columns.roles;
    const uint32_t first = layout->tag != 0 || has_index(layout),
                   used = layout->names + roles->weights + layout->keeps_time;
    const bool has_time_first = layout->keeps_time && roles->time_field == layout->names;
    bool plain = layout->read_line == ox_read_edge_line && !layout->dialect.is_text &&
                 (!layout->keeps_time || (first == 0 && roles->clock_field == OX_NO_FIELD &&
                                          (has_time_first || roles->time_field + 1 == used))) &&
                 layout->symmetry != OX_SKEW && !layout->has_decimal_commas &&
                 layout->columns.cost.terms == 0 && roles->direction_field == OX_NO_FIELD &&
                 roles->cost_fields[0] == OX_NO_FIELD && layout->least_fields <= first + used &&
                 first + used <= layout->most_fields;
    for (uint32_t i = 0; i < layout->names + roles->weights; i++)
        plain &= (i < layout->names
                      ? roles->ends[i]
                      : roles->weight_fields[i - layout->names] - has_time_first) == first + i;
    return plain;
}

// Takes lines for as long as they are plain and there is room, and returns the next. All must have
// their endings.
OX_SCANNER scan_lines(const ox_layout *layout, bool is_indexed, uint32_t names, uint32_t weights,
                      ox_span lines, ox_changes *changes) {
    const uint32_t words = changes->words;
    const uint64_t vertices = layout->vertices;
    const char separator = layout->dialect.separator, tag = (char)(names == 2 ? layout->tag : 0);
    uint64_t *const full = ox_changes_at(changes, changes->capacity),
                    *record = ox_changes_at(changes, changes->count);
    for (const char *at = lines.begin; at < lines.end && record < full; record += words) {
        if (tag != 0 && (at[0] != tag || at[1] != ' '))
            break;
        if (is_indexed && (at = ox_scan_index(at, separator)) == NULL)
            break;
        at = ox_scan_line(at + (tag != 0), separator, names, weights,
                          record + (names == 0 ? OX_CHANGE_HEAD : 0));
        if (at == NULL ||
            (names == 2 && !(is_declared(vertices, record[0]) && is_declared(vertices, record[1]))))
            break;
        if (__builtin_expect(at[-1] == '\r', 0))
            at += at < lines.end && *at == '\n';
        lines.begin = at;
    }
    changes->count = (size_t)(record - changes->records) / words;
    return lines.begin;
}

// The same for events, whose times must be whole. They are scanned as one more weight.
static const char *scan_events(const ox_layout *layout, ox_span lines, ox_changes *changes) {
    const uint32_t weights = layout->columns.roles.weights,
                   time_field = layout->columns.roles.time_field;
    while (lines.begin < lines.end && changes->count < changes->capacity) {
        uint64_t *record = ox_changes_at(changes, changes->count);
        const char *at =
            ox_scan_line(lines.begin, layout->dialect.separator, 2, weights + 1, record);
        const double count = at != NULL ? ox_double_of(record[time_field]) : 0;
        ox_time time;
        if (at == NULL || count != (double)(int64_t)count ||
            !ox_time_of_count((uint64_t)(int64_t)count, layout->time_unit, &time) ||
            !is_declared(layout->vertices, record[0]) || !is_declared(layout->vertices, record[1]))
            break;
        for (uint32_t word = time_field; word < OX_CHANGE_HEAD + weights; word++)
            record[word] = record[word + 1];
        record[OX_CHANGE_HEAD + weights] = (uint64_t)time;
        changes->count +=
            !layout->has_min_weight || ox_double_of(record[OX_CHANGE_HEAD]) >= layout->min_weight;
        lines.begin = at + (at[-1] == '\r' && at < lines.end && *at == '\n');
    }
    return lines.begin;
}

// The usual shapes get loops of their own.
static const char *read_plain_lines(const ox_layout *layout, ox_span lines, ox_changes *changes) {
    const uint32_t weights = layout->columns.roles.weights;
    if (changes->capacity == 0)
        return lines.begin;
    if (layout->keeps_time)
        return scan_events(layout, lines, changes);
    if (layout->names == 0)
        return scan_lines(layout, false, 0, weights, lines, changes);
    if (layout->names == 1)
        return scan_lines(layout, false, 1, 0, lines, changes);
    if (has_index(layout))
        return scan_lines(layout, true, 2, weights, lines, changes);
    return weights == 0 ? scan_lines(layout, false, 2, 0, lines, changes)
                        : scan_lines(layout, false, 2, weights, lines, changes);
}

ox_status ox_layout_read(const ox_layout *layout, ox_span lines, ox_parsed *parsed,
                         const char **bad_line) {
    const char *plain_end = is_plain(layout) ? lines.end : lines.begin;
    while (plain_end > lines.begin && !ox_ends_line(plain_end[-1]))
        plain_end--;
    for (const char *at = lines.begin; at < lines.end;) {
        if (at < plain_end)
            at = read_plain_lines(layout, (ox_span){at, plain_end}, &parsed->changes);
        if (at == lines.end)
            break;
        for (*bad_line = at; at < lines.end && !ox_ends_line(*at);)
            at++;
        OX_TRY(layout->read_line(layout, ox_without_byte_order_mark((ox_span){*bad_line, at}),
                                 parsed));
        at += lines.end - at >= 2 && at[0] == '\r' && at[1] == '\n' ? 2 : at < lines.end;
    }
    return OX_OK;
}

void ox_layout_plain(ox_layout *layout, const char *path, uint32_t names, uint32_t weights) {
    *layout = (ox_layout){.format = OX_FORMAT_EDGES,
                          .longest_line = OX_LONGEST_LINE,
                          .read_line = ox_read_edge_line,
                          .dialect.separator = ' ',
                          .least_fields = names + weights,
                          .most_fields = names + weights,
                          .names = names,
                          .vertices = OX_UNCOUNTED,
                          .edges = OX_UNCOUNTED};
    ox_roles *roles = &layout->columns.roles;
    ox_roles_clear(roles);
    roles->ends[0] = 0;
    roles->ends[1] = 1;
    for (; roles->weights < weights; roles->weights++)
        roles->weight_fields[roles->weights] = names + roles->weights;
    snprintf(layout->path, sizeof layout->path, "%s", path);
}
