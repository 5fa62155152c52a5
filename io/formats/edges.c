// Edge lists: what each column holds is judged by the header, and by the first thousand rows.
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "io/dates.h"
#include "io/formats/formats.h"

enum { COUNTED_ROWS = 200 }; // a first column that counts this many rows may be row numbers

// How many of a column's fields are of each kind.
typedef struct {
    size_t filled, numerals, padded; // the last have leading zeros
    size_t figures;                  // begin as a number or a price does
    size_t dates, unix_times, undirected;
    size_t counting; // are one more than the field above
} census;

typedef struct {
    ox_head *head;
    ox_layout *layout;
    ox_rows_of_sample rows;
    census columns[OX_MOST_FIELDS];
} edge_list;

static void split(const edge_list *self, size_t row, ox_fields *fields) {
    ox_split(self->head->sample.lines[self->rows.lines[row]].text, self->layout->dialect, fields);
}

static void count_field(census *column, ox_span field, double *above) {
    double value;
    if (field.begin == field.end)
        return;
    const bool is_numeral = ox_is_numeral(field), is_date = ox_parse_date(field, &value);
    const char second = (char)(ox_span_length(field) > 1 ? field.begin[1] : ' ');
    const bool is_digit[] = {*field.begin >= '0' && *field.begin <= '9',
                             second >= '0' && second <= '9'};
    column->filled++;
    column->numerals += is_numeral;
    column->padded += is_numeral && *field.begin == '0' && is_digit[1];
    column->dates += is_date;
    column->figures +=
        is_numeral ||
        (!is_date && (is_digit[0] || (is_digit[1] && strchr("$+-.", *field.begin) != NULL)));
    column->undirected += ox_spans_match(field, ox_span_of("undirected"));
    if (!is_numeral || ox_parse_weight(field, ';', false, &value) != OX_OK)
        return;
    column->unix_times += ox_is_unix_time(value);
    column->counting += column->numerals > 1 && value == *above + 1;
    *above = value;
}

static void take_census(edge_list *self) {
    double above[OX_MOST_FIELDS] = {0};
    memset(self->columns, 0, sizeof self->columns);
    for (size_t row = 0; row < self->rows.count; row++) {
        ox_fields fields;
        split(self, row, &fields);
        if (ox_span_is(self->head->sample.lines[self->rows.lines[row]].text, self->layout->header))
            continue;
        for (uint32_t field = 0; field < OX_MIN(fields.count, OX_MOST_FIELDS); field++)
            count_field(&self->columns[field], fields.field[field], &above[field]);
    }
}

static bool is_most(size_t count, const census *column) {
    return count > 0 && 2 * count >= column->filled;
}

static bool is_all(size_t count, const census *column) {
    return count > 0 && count == column->filled;
}

// Takes the surest column for each end, or else the first that are no row numbers.
static void choose_ends(edge_list *self) {
    const ox_fields *header = &self->rows.header;
    uint32_t *ends = self->layout->ends;
    size_t orders[2] = {SIZE_MAX, SIZE_MAX};
    for (uint32_t field = 0; field < header->count; field++) {
        size_t order;
        const ox_meaning end = ox_meaning_of(header->field[field], &order);
        if (end <= OX_TARGET && order < orders[end]) {
            orders[end] = order;
            ends[end] = field;
        }
    }
    if (orders[0] != SIZE_MAX && orders[1] != SIZE_MAX)
        return;
    uint32_t found = 0;
    for (uint32_t field = 0; field < header->count && found < 2; field++) {
        const ox_meaning meaning = ox_meaning_of(header->field[field], &(size_t){0});
        const bool is_other = meaning >= OX_WEIGHT && meaning <= OX_INDEX;
        if (!is_other || header->count - field <= 2 - found)
            ends[found++] = field;
    }
    if (orders[0] != orders[1] && (orders[0] == SIZE_MAX || orders[1] == SIZE_MAX))
        snprintf(
            self->layout->remark, sizeof self->layout->remark,
            "the header names no %s, so the edges go from '%s' to '%s'; --columns chooses others",
            orders[0] == SIZE_MAX ? "source" : "target", ox_excerpt_of(header->field[ends[0]]).text,
            ox_excerpt_of(header->field[ends[1]]).text);
}

static bool is_end(const ox_layout *layout, uint32_t field) {
    return field == layout->ends[0] || field == layout->ends[1];
}

static ox_meaning meaning_of_column(const edge_list *self, uint32_t field) {
    const ox_fields *header = &self->rows.header;
    const census *column = &self->columns[field];
    const ox_meaning meaning =
        field < header->count ? ox_meaning_of(header->field[field], &(size_t){0}) : OX_UNKNOWN;
    if (is_most(column->dates, column) ||
        (meaning == OX_PERHAPS_TIME &&
         (is_all(column->unix_times, column) || self->head->input->for_replay)))
        return OX_TIME;
    return meaning <= OX_TARGET ? OX_ID : meaning == OX_PERHAPS_TIME ? OX_UNKNOWN : meaning;
}

// Without a header, one row is too few to tell a column of text from a mistake.
static bool holds_weights(const edge_list *self, uint32_t field) {
    const census *column = &self->columns[field];
    if (self->rows.header.count > 0)
        return is_most(column->figures, column) || self->rows.count == 0;
    const bool is_clock = self->layout->dialect.separator == ' ' &&
                          field - 1 == self->layout->time_field && column->numerals == 0;
    return !is_clock && (column->figures > 0 || column->filled == 1);
}

// A file to replay has times: the last column that looks so, or else the last of all.
static void choose_time(edge_list *self, uint32_t fields) {
    ox_layout *layout = self->layout;
    for (uint32_t field = fields; field-- > 0 && layout->time_field == OX_NO_FIELD;)
        if (!is_end(layout, field) &&
            is_all(self->columns[field].unix_times, &self->columns[field]))
            layout->time_field = field;
    if (layout->time_field == OX_NO_FIELD && fields > 2 && self->rows.header.count == 0)
        layout->time_field = fields - 1;
}

static ox_status choose_columns(edge_list *self, uint32_t fields) {
    ox_layout *layout = self->layout;
    bool names_weight = false;
    for (uint32_t field = fields; field-- > 0;) {
        const ox_meaning meaning = is_end(layout, field) ? OX_ID : meaning_of_column(self, field);
        names_weight |= meaning == OX_WEIGHT;
        layout->time_field = meaning == OX_TIME ? field : layout->time_field;
    }
    if (self->head->input->for_replay)
        choose_time(self, fields);
    layout->least_fields = OX_MAX(layout->ends[0], layout->ends[1]) + 1;
    for (uint32_t field = 0; field < fields; field++) {
        const ox_meaning meaning = meaning_of_column(self, field);
        if (is_end(layout, field) || field == layout->time_field ||
            !(names_weight ? meaning == OX_WEIGHT
                           : meaning == OX_UNKNOWN && holds_weights(self, field)))
            continue;
        OX_TRY(ox_layout_add_weight(layout, field));
        layout->least_fields = OX_MAX(layout->least_fields, field + 1);
    }
    return OX_OK;
}

static void find_type(edge_list *self) {
    const ox_fields *header = &self->rows.header;
    for (uint32_t field = 0; field < header->count; field++) {
        if (ox_meaning_of(header->field[field], &(size_t){0}) != OX_TYPE ||
            is_end(self->layout, field))
            continue;
        self->layout->type_field = field;
        if (is_all(self->columns[field].undirected, &self->columns[field]))
            self->layout->symmetry = OX_SYMMETRIC;
    }
}

// A few words among numbers are mistakes.
static bool has_labels(const edge_list *self) {
    const ox_names_choice choice = self->head->input->names;
    const census *sources = &self->columns[self->layout->ends[0]],
                 *targets = &self->columns[self->layout->ends[1]];
    const size_t names = sources->filled + targets->filled,
                 words = names - sources->numerals - targets->numerals;
    if (choice != OX_NAMES_AUTO)
        return choice == OX_NAMES_TEXT;
    return (words >= 2 && 3 * words > names) || sources->padded + targets->padded > 0;
}

static void add_roles(const ox_layout *layout, uint32_t as_time, ox_text *roles) {
    for (uint32_t field = 0; field < layout->least_fields; field++) {
        const char *role = field == layout->ends[0]   ? "source"
                           : field == layout->ends[1] ? "target"
                                                      : "skip";
        for (uint32_t k = 0; k < layout->weights; k++)
            role = field == layout->weight_fields[k] ? "weight" : role;
        ox_text_add(roles, "%s%s", field > 0 ? "," : "", field == as_time ? "time" : role);
    }
}

static ox_status doubt_times(edge_list *self) {
    ox_layout *layout = self->layout;
    for (uint32_t k = 0; k < layout->weights; k++) {
        const uint32_t field = layout->weight_fields[k];
        if (!is_all(self->columns[field].unix_times, &self->columns[field]) ||
            meaning_of_column(self, field) == OX_WEIGHT)
            continue;
        ox_text as_time = {0}, as_weight = {0};
        add_roles(layout, field, &as_time);
        add_roles(layout, OX_NO_FIELD, &as_weight);
        snprintf(layout->doubt, sizeof layout->doubt,
                 "column %u looks like Unix times. If it is, pass --columns %s; if it is a weight, "
                 "--columns %s",
                 field + 1, ox_text_string(&as_time), ox_text_string(&as_weight));
        ox_text_free(&as_time);
        ox_text_free(&as_weight);
        return layout->for_paths ? OX_REFUSE("%s: %s", layout->path, layout->doubt) : OX_OK;
    }
    return OX_OK;
}

static ox_status doubt_row_numbers(const edge_list *self, uint32_t fields) {
    const census *columns = self->columns;
    const bool counts = self->rows.header.count == 0 && self->rows.count >= 2 &&
                        columns[0].counting + 1 == self->rows.count;
    const bool has_two_labels =
        fields >= 3 && columns[1].figures == 0 && columns[2].figures == 0 && columns[2].dates == 0;
    if (!counts || !(has_two_labels || (fields == 4 && self->layout->weights == 2 &&
                                        self->rows.count >= COUNTED_ROWS)))
        return OX_OK;
    return OX_REFUSE("%s: the first column counts the rows. If it is a row number, pass --columns "
                     "skip,source,target%s; if it is the source, --columns source,target,%s%s",
                     self->layout->path, fields > 3 ? ",weight" : "",
                     has_two_labels ? "skip" : "weight", fields > 3 ? ",weight" : "");
}

// Nothing but its words can show a header above labels alone.
static void doubt_first_row(edge_list *self) {
    enum { ENOUGH_ROWS = 4 };
    ox_layout *layout = self->layout;
    if (!layout->dialect.is_text || layout->weights > 0 || self->rows.header.count > 0 ||
        self->rows.count < ENOUGH_ROWS || self->head->input->header != OX_HEADER_AUTO ||
        self->head->input->skip_lines > 0)
        return;
    ox_fields first, other;
    split(self, 0, &first);
    for (size_t row = 1; row < self->rows.count; row++) {
        split(self, row, &other);
        for (uint32_t i = 0; i < 4; i++)
            if (OX_MIN(first.count, other.count) < layout->least_fields ||
                ox_spans_match(first.field[layout->ends[i / 2]], other.field[layout->ends[i % 2]]))
                return;
    }
    const ox_sampled *line = &self->head->sample.lines[self->rows.lines[0]];
    snprintf(
        layout->remark, sizeof layout->remark,
        "line %" PRIu64
        ", '%s', is read as an edge. If it is a header, pass --header yes; if not, --header no",
        line->number, ox_excerpt_of(line->text).text);
}

static ox_status guess_columns(edge_list *self) {
    ox_layout *layout = self->layout;
    ox_fields first = {.count = 2};
    if (self->rows.count > 0)
        split(self, 0, &first);
    const uint32_t fields =
        self->rows.header.count > 0 ? self->rows.header.count : OX_MAX(first.count, 2);
    if (choose_columns(self, OX_MIN(fields, OX_MOST_FIELDS)) != OX_OK)
        return ox_sample_blame(&self->head->sample, self->rows.count > 0 ? self->rows.lines[0] : 0);
    // Between blanks, a date or a remark takes up several fields.
    const bool ends_in_words = layout->dialect.separator == ' ' && layout->least_fields < fields;
    layout->most_fields =
        ends_in_words && layout->time_field + 1 >= layout->least_fields ? UINT32_MAX : fields;
    OX_TRY(doubt_row_numbers(self, fields));
    return doubt_times(self);
}

static ox_status understand(edge_list *self) {
    ox_head *head = self->head;
    ox_layout *layout = self->layout;
    for (size_t line = ox_head_find_data(head, 0); line < head->sample.count;
         line = ox_head_find_data(head, line + 1)) {
        const ox_span text = head->sample.lines[line].text;
        if (text.begin[strspn(text.begin, ",; \t\"")] != '\0') // not a spreadsheet's empty row
            self->rows.lines[self->rows.count++] = line;
    }
    OX_TRY(ox_find_header(head, &self->rows));
    layout->dialect.is_text = head->input->names == OX_NAMES_TEXT;
    take_census(self);
    if (head->input->columns != NULL)
        OX_TRY(ox_take_roles(layout, head->input->columns, &self->rows.header));
    else if (self->rows.header.count > 0)
        choose_ends(self);
    if (has_labels(self) != layout->dialect.is_text) {
        layout->dialect.is_text = true;
        take_census(self);
    }
    if (head->input->columns == NULL)
        OX_TRY(guess_columns(self));
    find_type(self);
    doubt_first_row(self);
    // What looked like comments may be labels that need quotes.
    if (layout->dialect.is_text && self->rows.header.count == 0 && head->sample.count > 0 &&
        self->rows.count > 0 && self->rows.lines[0] == ox_head_find_data(head, 0))
        ox_head_begin_at(head, 0);
    return OX_OK;
}

ox_status ox_read_edges_head(ox_head *head) {
    size_t *lines;
    OX_NEW(lines, head->sample.count);
    edge_list self = {.head = head, .layout = head->layout, .rows.lines = lines};
    const ox_status status = understand(&self);
    free(lines);
    return status;
}
