// Finding an edge list's header, and the titles above it.
//
// A header is a line of words that names a source and a target, or that stands above a column of
// numbers, and whose words do not come again as vertices. The lines before it must be unlike an
// edge.
#include <stdio.h>

#include "io/dates.h"
#include "io/formats/formats.h"

enum { MOST_TITLES = 10, SUREST_WORDS = 3 };

typedef struct {
    ox_head *head;
    const ox_rows_of_sample *rows;
    ox_dialect dialect;
} search;

static ox_span text_of(const search *self, size_t row) {
    return self->head->sample.lines[self->rows->lines[row]].text;
}

static void split(const search *self, size_t row, ox_fields *fields) {
    ox_split(row < self->rows->count ? text_of(self, row) : ox_span_of(""), self->dialect, fields);
    fields->count = OX_MIN(fields->count, OX_MOST_FIELDS);
}

static bool has_value(const ox_fields *fields, uint32_t field) {
    return field < fields->count && (ox_is_numeral(fields->field[field]) ||
                                     ox_parse_date(fields->field[field], &(double){0}));
}

static bool is_all_words(const ox_fields *fields) {
    for (uint32_t field = 0; field < fields->count; field++)
        if (has_value(fields, field))
            return false;
    return true;
}

// Splits a row by its own separator, which then serves for the others. Between tabs, words may hold
// spaces.
static void try_row(search *self, size_t row, ox_fields *fields) {
    const ox_span text = text_of(self, row);
    const ox_span unnumbered = {text.begin + (*text.begin == '#'), text.end};
    self->dialect =
        (ox_dialect){.separator = ox_separator_of(unnumbered, self->head->input->columns != NULL)};
    split(self, row, fields);
    bool has_words = false;
    for (uint32_t field = 0; field < fields->count; field++)
        has_words |= !has_value(fields, field);
    const bool spaces_numbers =
        has_value(fields, 0) && has_value(fields, 1) && *fields->field[0].end == ' ';
    if (self->dialect.separator == ' ' && has_words && !spaces_numbers &&
        ox_separator_of(text, true) == '\t')
        self->dialect.separator = '\t';
    self->dialect.is_text = true;
    split(self, row, fields);
}

// As pandas writes a frame whose columns have no names: ",0,1,2".
static bool numbers_columns(const ox_fields *fields) {
    bool numbers = fields->count > 2 && ox_span_length(fields->field[0]) == 0;
    for (uint32_t field = 1; field < fields->count; field++)
        numbers &= ox_span_is(fields->field[field], ox_show_whole(field - 1).text);
    return numbers;
}

// By words among the first `surest` for each.
static bool names_ends(const ox_fields *fields, size_t surest) {
    unsigned meanings = 0;
    for (uint32_t field = 0; field < fields->count; field++) {
        size_t order = 0;
        const ox_meaning meaning = ox_meaning_of(fields->field[field], &order);
        meanings |= (unsigned)(order < surest) << meaning;
    }
    return (meanings & 1U << OX_SOURCE) != 0 && (meanings & 1U << OX_TARGET) != 0;
}

// Such as "node1,node2": one word with two numbers after it could be two labels, so only these
// count.
static bool numbers_ends(const ox_fields *fields) {
    static const char *const pairs[][2] = {{"node1", "node2"},
                                           {"node_1", "node_2"},
                                           {"id_1", "id_2"},
                                           {"id1", "id2"},
                                           {"vertex1", "vertex2"}};
    for (size_t i = 0; i < OX_COUNT_OF(pairs); i++)
        if (ox_spans_match(fields->field[0], ox_span_of(pairs[i][0])) &&
            ox_spans_match(fields->field[1], ox_span_of(pairs[i][1])))
            return true;
    return false;
}

// Compares a row of words with the rows below it.
static void look_below(const search *self, size_t row, const ox_fields *words, bool *heads_values,
                       bool *recurs) {
    size_t values[OX_MOST_FIELDS] = {0};
    ox_fields fields;
    *heads_values = *recurs = false;
    for (size_t below = row + 1; below < self->rows->count; below++) {
        split(self, below, &fields);
        const bool repeats = ox_spans_match(text_of(self, below), text_of(self, row));
        for (uint32_t field = 0; field < OX_MIN(fields.count, words->count); field++)
            values[field] += repeats || has_value(&fields, field);
        for (uint32_t i = 0; i < 4 && fields.count >= 2 && !repeats; i++)
            *recurs |= ox_span_length(words->field[i / 2]) > 0 &&
                       ox_spans_match(fields.field[i % 2], words->field[i / 2]);
    }
    split(self, row + 1, &fields);
    for (uint32_t field = 0; field < words->count && fields.count >= 2; field++)
        *heads_values |=
            has_value(&fields, field) && 3 * values[field] >= 2 * (self->rows->count - row - 1) &&
            ox_span_length(words->field[field]) > 0 && !ox_is_missing(words->field[field]);
}

// Whether the rows before `row` are all unlike the edge in `edge_row`.
static bool follows_titles(const search *self, size_t row, size_t edge_row) {
    ox_fields edge, title;
    split(self, edge_row, &edge);
    while (row-- > 0) {
        split(self, row, &title);
        bool is_alike = title.count == edge.count;
        for (uint32_t field = 0; field < edge.count; field++)
            is_alike &= has_value(&title, field) == has_value(&edge, field);
        if (is_alike || (has_value(&title, 0) && has_value(&title, 1)))
            return false;
    }
    return true;
}

// R quotes its header, and leaves out the column of the rows' quoted names. This puts that back.
static bool mend_r_header(const search *self, size_t row, ox_fields *fields) {
    ox_fields next;
    split(self, row + 1, &next);
    if (fields->count < 2 || next.count != fields->count + 1 ||
        fields->quoted != ((uint64_t)1 << fields->count) - 1 || (next.quoted & 1) == 0 ||
        !has_value(&next, 0) || !is_all_words(fields))
        return false;
    memmove(fields->field + 1, fields->field, fields->count++ * sizeof *fields->field);
    fields->field[0] = ox_span_of("");
    return true;
}

static bool is_header(search *self, size_t row, ox_fields *fields) {
    const char *columns = self->head->input->columns;
    try_row(self, row, fields);
    const bool is_from_r = mend_r_header(self, row, fields);
    if (ox_names_columns(columns))
        return ox_has_named_columns(columns, fields);
    if (fields->count < 2 || !follows_titles(self, row, row + 1))
        return false;
    if (is_from_r || numbers_columns(fields))
        return true;
    bool heads_values, recurs;
    look_below(self, row, fields, &heads_values, &recurs);
    ox_fields next;
    split(self, row + 1, &next);
    const bool is_sure =
        names_ends(fields, fields->count > 2 && heads_values ? SIZE_MAX : SUREST_WORDS);
    return is_all_words(fields) && (!recurs || is_sure) &&
           (names_ends(fields, SIZE_MAX) || numbers_ends(fields) ||
            (heads_values && fields->count >= next.count));
}

// Without a header, lines of words above an edge with numbers are titles.
static size_t count_titles(search *self) {
    ox_fields fields;
    for (size_t row = 0; row < OX_MIN(self->rows->count, MOST_TITLES); row++) {
        try_row(self, row, &fields);
        if (has_value(&fields, 0) && has_value(&fields, 1))
            return row;
        if (has_value(&fields, 0) || has_value(&fields, 1) ||
            (fields.count >= 2 && self->head->input->header == OX_HEADER_NO))
            break;
        ox_fields next;
        split(self, row + 1, &next);
        if (fields.count >= 2 && fields.count == next.count)
            break;
    }
    return 0;
}

// The header's row, or the count of rows.
static size_t find(search *self, ox_fields *header) {
    const ox_input *input = self->head->input;
    const size_t rows = input->header == OX_HEADER_NO ? 0 : OX_MIN(self->rows->count, MOST_TITLES);
    for (size_t row = 0; row < rows; row++)
        if (is_header(self, row, header))
            return row;
    for (size_t row = 0;
         row < rows && (input->header == OX_HEADER_YES || ox_names_columns(input->columns));
         row++) {
        try_row(self, row, header);
        if (header->count >= 2)
            return row;
    }
    header->count = 0;
    return self->rows->count;
}

bool ox_is_numbered_header(const ox_head *head, size_t line) {
    const ox_span text = head->sample.lines[line].text;
    const size_t next = ox_head_find_data(head, line);
    if (*text.begin != '#' || text.begin[1] == '\0' || strchr(",;\t", text.begin[1]) == NULL ||
        next == head->sample.count || head->input->columns != NULL)
        return false;
    const ox_dialect dialect = {.separator = text.begin[1], .is_text = true};
    ox_fields header, first;
    ox_split(text, dialect, &header);
    ox_split(head->sample.lines[next].text, dialect, &first);
    return header.count == first.count && header.count < OX_MOST_FIELDS &&
           names_ends(&header, SIZE_MAX);
}

ox_status ox_find_header(ox_head *head, ox_rows_of_sample *rows) {
    ox_layout *layout = head->layout;
    search self = {head, rows, {.separator = ' ', .is_text = true}};
    const size_t row = find(&self, &rows->header);
    const size_t passed = row < rows->count ? row + 1 : count_titles(&self);
    if (row < rows->count) {
        const ox_sampled *line = &head->sample.lines[rows->lines[row]];
        snprintf(layout->header, sizeof layout->header, "%s", line->text.begin);
        layout->header_may_repeat = is_all_words(&rows->header);
        layout->first_line = line->next_offset;
        layout->dialect.has_header = true;
    } else {
        ox_head_begin_at(head, passed < rows->count ? rows->lines[passed] : head->sample.count);
        if (passed < rows->count)
            try_row(&self, passed, &(ox_fields){0});
    }
    layout->dialect.separator = self.dialect.separator;
    if (rows->header.count == OX_MOST_FIELDS) {
        ox_set_message("there are more columns than the limit of %d", OX_MOST_FIELDS - 1);
        return ox_sample_blame(&head->sample, rows->lines[row]);
    }
    rows->lines += passed;
    rows->count -= passed;
    return OX_OK;
}
