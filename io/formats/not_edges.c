// Rows that only look like edges: text above them, a header, or a matrix.
#include <ctype.h>
#include <inttypes.h>

#include "io/formats/edges.h"

enum { TELLING_ROWS = 3 }; // fewer show nothing of what is usual in a file

// How a line is divided by its own separator, and whether it begins with two numbers.
static uint64_t shape_of(const ox_edge_table *self, size_t row, bool *has_numbers) {
    const ox_span text = ox_row_line(self, row)->text;
    ox_fields fields;
    ox_split(text, (ox_dialect){.separator = ox_separator_of(text, false)}, &fields);
    *has_numbers = ox_is_numeral(ox_field_at(&fields, 0)) && ox_is_numeral(ox_field_at(&fields, 1));
    return 2 * (uint64_t)fields.count + *has_numbers;
}

// Refuses lines of words that are all unlike the rows below them, and are no titles or header.
ox_status ox_check_preamble(const ox_edge_table *self) {
    const size_t count = self->rows.count;
    bool has_numbers, begins_with_numbers;
    if (count < TELLING_ROWS || self->rows.header.count > 0 ||
        self->head->input->header == OX_HEADER_NO)
        return OX_OK;
    const uint64_t usual = shape_of(self, count - 1, &has_numbers);
    if (shape_of(self, 0, &begins_with_numbers) == usual || begins_with_numbers)
        return OX_OK;
    size_t first = count - 1;
    while (shape_of(self, first - 1, &begins_with_numbers) == usual)
        first--;
    ox_fields top;
    ox_row_split(self, 0, &top);
    // Labels may be numbers now and then, and a row's last fields may be empty.
    if (count - first < 2 || usual < 4 ||
        (top.separator != ' ' && top.count >= 2 && !has_numbers) ||
        (self->layout->dialect.is_text && top.count == usual / 2))
        return OX_OK;
    ox_fields above;
    ox_row_split(self, first - 1, &above);
    const bool may_be_header = above.count == usual / 2 && first > 1;
    ox_set_message("'%s' is unlike the edges that begin at line %" PRIu64
                   ". If it is no edge, pass `skip-lines` %" PRIu64 "; if it is one, `header` no",
                   ox_excerpt_of(ox_row_line(self, 0)->text).text, ox_row_line(self, first)->number,
                   ox_row_line(self, first - may_be_header)->number - 1);
    return ox_sample_blame(&self->head->sample, self->rows.lines[0]);
}

// Between blanks, a header with more words than any row has fields may have names of two words.
ox_status ox_check_header_width(const ox_edge_table *self) {
    const uint32_t named = self->rows.header.count;
    if (named == 0 || self->rows.count == 0 || self->layout->dialect.separator != ' ' ||
        self->table.columns[named - 1].values.filled > 0 || self->head->input->columns != NULL)
        return OX_OK;
    return OX_REFUSE(
        "%s:%" PRIu64 ": the header has more words than the rows have fields, so it does not "
        "show which is which. Give the roles in their order, as in `columns` source,target,weight",
        self->table.path, self->table.line);
}

// A square of numbers with zeros on its diagonal, or rows that are called as the columns are.
ox_status ox_check_matrix(const ox_edge_table *self) {
    ox_fields top = self->rows.header, fields;
    if (self->rows.count < TELLING_ROWS || self->head->input->columns != NULL)
        return OX_OK;
    if (top.count == 0)
        ox_row_split(self, 0, &top);
    const uint32_t named = self->rows.header.count > 0 || ox_span_length(ox_field_at(&top, 0)) == 0;
    const size_t first = named && self->rows.header.count == 0;
    bool is_matrix = self->rows.count - first + named == self->fields ||
                     OX_MIN(self->rows.count, self->fields) >= OX_TABLE_ROWS;
    for (uint32_t row = 0; first + row < OX_MIN(self->rows.count, OX_MOST_COLUMNS) && is_matrix;
         row++) {
        double value;
        ox_row_split(self, first + row, &fields);
        is_matrix = named ? ox_spans_match(ox_field_at(&top, row + 1), ox_field_at(&fields, 0))
                          : ox_parse_weight(ox_field_at(&fields, row), fields.separator, false,
                                            &value) == OX_OK &&
                                value == 0;
    }
    if (!is_matrix)
        return OX_OK;
    ox_set_message(
        "this looks like an adjacency matrix, which Oxbow does not read; scipy.io.mmwrite "
        "writes a sparse matrix as Matrix Market. If each row is an edge, give the "
        "columns their roles, as in `columns` source,target,weight");
    return ox_sample_blame(&self->head->sample, self->rows.lines[0]);
}

static bool could_be_heading(ox_span field) {
    return ox_span_length(field) >= 3 &&
           (isalpha((unsigned char)*field.begin) || (*field.begin & 0x80) != 0);
}

// Whether a row's vertices are in no other.
static bool is_apart(const ox_edge_table *self, size_t row) {
    const uint32_t *ends = self->layout->columns.roles.ends;
    const uint64_t *sources = self->table.columns[ends[0]].hashes,
                   *targets = self->table.columns[ends[1]].hashes;
    for (size_t other = 0; other < self->table.rows; other++)
        if (other != row && (sources[other] == sources[row] || sources[other] == targets[row] ||
                             targets[other] == sources[row] || targets[other] == targets[row]))
            return false;
    return true;
}

static bool has_digit(ox_span field) {
    while (field.begin < field.end && !isdigit((unsigned char)*field.begin))
        field.begin++;
    return field.begin < field.end;
}

// Above labels alone, a header of unknown words shows only by being unlike the rows.
ox_status ox_check_first_row(const ox_edge_table *self) {
    const ox_input *input = self->head->input;
    const ox_roles *roles = &self->layout->columns.roles;
    if (!self->layout->dialect.is_text || roles->weights > 0 || self->rows.header.count > 0 ||
        self->table.rows < TELLING_ROWS || input->header != OX_HEADER_AUTO ||
        input->skip_lines > 0 || ox_roles_reach(roles) > self->table.width || !is_apart(self, 0))
        return OX_OK;
    ox_fields fields;
    ox_row_split(self, 0, &fields);
    const ox_span source = ox_field_at(&fields, roles->ends[0]),
                  target = ox_field_at(&fields, roles->ends[1]);
    const ox_heading headings[] = {ox_heading_of(source), ox_heading_of(target)};
    bool is_alone = true, lacks_digits = !has_digit(source) && !has_digit(target);
    for (size_t row = 1; row < self->table.rows && (is_alone || lacks_digits); row++) {
        ox_row_split(self, row, &fields);
        is_alone &= !is_apart(self, row);
        lacks_digits &= has_digit(ox_field_at(&fields, roles->ends[0]));
    }
    const bool has_known_words = headings[0].kind == OX_HEADING_ID &&
                                 headings[1].kind == OX_HEADING_ID && !has_digit(source) &&
                                 !has_digit(target);
    // Such as V1 and V2, or x and y, above names of another make.
    ox_row_split(self, 1, &fields);
    const ox_span next = ox_field_at(&fields, roles->ends[0]);
    const bool are_paired = (headings[0].pairs[0] & headings[1].pairs[1]) != 0 &&
                            headings[0].form == headings[1].form,
               are_numbered =
                   ox_span_length(source) > 1 && ox_span_length(source) == ox_span_length(target) &&
                   source.end[-1] == '1' &&
                   ox_span_begins(target,
                                  ox_excerpt_of((ox_span){source.begin, source.end - 1}).text) &&
                   target.end[-1] == '2',
               is_of_other_make =
                   ox_span_length(source) == 1
                       ? ox_span_length(next) > 1
                       : !ox_span_begins(next, (const char[]){*source.begin, '\0'}) ||
                             !has_digit(next);
    if (!((are_paired || are_numbered) && is_of_other_make) &&
        !(could_be_heading(source) && could_be_heading(target) &&
          (is_alone || lacks_digits || has_known_words)))
        return OX_OK;
    ox_set_message("'%s' could be an edge or a header. If it is a header, pass `header` yes; if "
                   "not, `header` no",
                   ox_excerpt_of(ox_row_line(self, 0)->text).text);
    return ox_sample_blame(&self->head->sample, self->rows.lines[0]);
}
