// Edge lists: their first rows go into a table, whose columns then get their roles.
#include "io/formats/edges.h"

#include "base/memory.h"

// SNAP's comments, "# Undirected graph" and "# Nodes: N Edges: M".
static ox_status read_comments(const ox_edge_table *self, size_t end) {
    ox_layout *layout = self->layout;
    for (size_t line = 0; line < end; line++) {
        ox_span text = ox_trim(self->head->sample.lines[line].text);
        text.begin += strspn(text.begin, "#% \t");
        if (ox_span_begins(text, "Undirected graph"))
            layout->symmetry = OX_SYMMETRIC;
        ox_fields words;
        ox_split(text, (ox_dialect){.separator = ' '}, &words);
        if (words.count == 4 && ox_span_is(words.field[0], "Nodes:") &&
            ox_span_is(words.field[2], "Edges:") &&
            ox_parse_name(words.field[3], &(ox_name){0}) == OX_OK)
            OX_TRY(ox_head_take_counts(self->head, line, NULL, &words.field[3]));
    }
    return OX_OK;
}

// The header's, unless every row has more; or else the first row's, with its empty ones at the end.
static uint32_t count_fields(const ox_edge_table *self) {
    const uint32_t named = self->rows.header.count;
    uint32_t fewest = UINT32_MAX;
    ox_fields fields;
    for (size_t row = 0;
         row < (named > 0 ? self->rows.count : OX_MIN(self->rows.count, 1)) && fewest > named;
         row++) {
        ox_row_split(self, row, &fields);
        fewest = OX_MIN(fewest, fields.count);
    }
    if (self->rows.count == 0 || named > 0)
        return OX_MAX(OX_MAX(named, 2), self->rows.count > 0 ? fewest : 0);
    const ox_span text = ox_trim(ox_row_line(self, 0)->text);
    for (const char *at = text.end;
         at > text.begin && (at[-1] == ' ' || at[-1] == fields.separator); at--)
        fewest += at[-1] != ' ';
    return OX_MAX(fewest, 2);
}

static ox_status fill_table(ox_edge_table *self) {
    ox_table *table = &self->table;
    ox_fields fields = {0};
    ox_table_clear(table);
    self->fields = count_fields(self);
    OX_TRY(ox_table_widen(table, self->fields));
    for (size_t row = 0; row < self->rows.count; row++) {
        ox_row_split(self, row, &fields);
        if (!ox_repeats_header(self->layout, ox_row_line(self, row)->text))
            OX_TRY(ox_table_add_row(table, &fields));
    }
    // Empty fields at the end of the first row are stray separators, unless most rows fill them.
    if (self->rows.count > 0)
        ox_row_split(self, 0, &fields);
    while (table->names.count == 0 && table->width > OX_MAX(fields.count, 2) &&
           2 * table->columns[table->width - 1].values.filled < table->rows)
        self->fields = --table->width;
    ox_table_finish(table);
    return OX_OK;
}

// Under its own header, Oxbow puts quotes around labels that look like numbers.
static bool is_own_header(const ox_fields *header) {
    return header->count >= 2 && !header->quoted[0] && ox_span_is(header->field[0], "source") &&
           ox_span_is(header->field[1], "target") &&
           (header->count == 2 || ox_span_is(header->field[2], "weight_0"));
}

static bool has_labels(const ox_edge_table *self) {
    const ox_table_column *columns = self->table.columns;
    return ox_has_labels(&self->table, self->head->input, &self->layout->columns.roles) ||
           (self->layout->has_own_header && self->head->input->names == OX_NAMES_AUTO &&
            columns[0].values.quoted + columns[1].values.quoted > 0);
}

// Labels may hold a '#', so their rows are split again.
static ox_status choose_columns(ox_edge_table *self) {
    ox_layout *layout = self->layout;
    layout->dialect.is_text = self->head->input->names == OX_NAMES_TEXT;
    OX_TRY(ox_check_preamble(self));
    for (;; layout->dialect.is_text = true) {
        OX_TRY(fill_table(self));
        OX_TRY(ox_check_header_width(self));
        OX_TRY(ox_check_matrix(self));
        const ox_status status =
            ox_choose_columns(&self->table, self->head->input, &layout->columns);
        if (layout->dialect.is_text || !has_labels(self))
            return status;
    }
}

// Only separators show which field a short row lacks. Between blanks, a last column of text takes
// up any number of fields.
static void set_shape(const ox_edge_table *self) {
    ox_layout *layout = self->layout;
    const ox_roles *roles = &layout->columns.roles;
    const bool has_blanks = layout->dialect.separator == ' ';
    layout->least_fields = self->table.names.count > 0 && !has_blanks
                               ? OX_MAX(roles->ends[0], roles->ends[1]) + 1
                               : ox_roles_reach(roles);
    const uint32_t last = self->table.width - 1;
    const ox_profile *values = &self->table.columns[last].values;
    const bool ends_in_words =
        has_blanks && last >= ox_roles_reach(roles) && !ox_is_most(values->numerals, values);
    layout->most_fields = layout->columns.is_in_order || ends_in_words ? UINT32_MAX : self->fields;
}

// If all the first rows are undirected, the graph is taken to be so until one is not.
static void presume_symmetry(const ox_edge_table *self) {
    const ox_roles *roles = &self->layout->columns.roles;
    if (roles->direction_field >= self->table.width ||
        !ox_may_be_undirected(roles->direction_code) || self->table.rows == 0 ||
        ox_roles_have_reverses(roles))
        return;
    OX_EACH_STRING (cell, &self->table.columns[roles->direction_field].cells) {
        uint32_t ways;
        if (ox_parse_direction(roles->direction_code, ox_span_of(cell), &ways) != OX_OK ||
            ways != OX_FORWARD_AND_BACK)
            return;
    }
    self->layout->symmetry = OX_SYMMETRIC;
}

// Where semicolons divide the fields, 1.950 among whole numbers is likely to be whole too.
static bool may_have_decimal_commas(const ox_profile *weights, char separator) {
    return weights->commas > 0 || (separator == ';' && weights->thousands == weights->points &&
                                   weights->points > 0 && weights->points < weights->numerals);
}

static ox_status understand_table(ox_edge_table *self) {
    ox_head *head = self->head;
    ox_layout *layout = self->layout;
    OX_TRY(ox_find_header(head, &self->rows));
    const ox_fields *header = &self->rows.header;
    for (uint32_t field = 0; field < header->count; field++)
        OX_TRY(ox_table_add_name(&self->table, header->field[field]));
    if (self->rows.header_ends_in_separator && header->count > 0 &&
        header->count < OX_MOST_COLUMNS && count_fields(self) > header->count)
        OX_TRY(ox_table_add_name(&self->table, ox_span_of("(no name)")));
    self->table.line = header->count > 0      ? self->rows.header_line
                       : self->rows.count > 0 ? ox_row_line(self, 0)->number
                                              : 1;
    layout->has_own_header = layout->dialect.has_header && is_own_header(header);
    OX_TRY(choose_columns(self));
    set_shape(self);
    for (uint32_t k = 0; k < layout->columns.roles.weights; k++)
        layout->has_decimal_commas |= may_have_decimal_commas(
            &self->table.columns[layout->columns.roles.weight_fields[k]].values,
            layout->dialect.separator);
    const ox_profile *first = &self->table.columns[0].values;
    layout->may_begin_with_text = layout->dialect.has_header && layout->dialect.separator != ' ' &&
                                  first->numerals + first->dates == 0;
    if (self->rows.count == 0 && !layout->may_begin_with_text) // which has each line checked
        OX_TRY(ox_head_check_hashtags(head));
    layout->quotes_labels = layout->dialect.has_header && self->rows.count > 0 &&
                            header->quoted[header->count - 1] &&
                            strchr(ox_row_line(self, 0)->text.begin, '"') != NULL;
    presume_symmetry(self);
    OX_TRY(ox_check_first_row(self));
    // What looked like comments may be labels that need quotes.
    if (layout->dialect.is_text && header->count == 0 && self->rows.count > 0 &&
        self->rows.lines[0] == ox_head_find_data(head, 0))
        ox_head_begin_at(head, 0);
    return OX_OK;
}

static ox_status understand(ox_edge_table *self) {
    ox_head *head = self->head;
    const size_t first = ox_head_find_data(head, 0);
    OX_TRY(read_comments(self, first));
    for (size_t line = 0; line < head->sample.count; line++) // reading may begin below these
        if (ox_check_first_cell(head->sample.lines[line].text, false) != OX_OK)
            return ox_sample_blame(&head->sample, line);
    for (size_t line = first; line < head->sample.count; line = ox_head_find_data(head, line + 1)) {
        const ox_span text = head->sample.lines[line].text;
        if (text.begin[strspn(text.begin, ",; \t\"")] != '\0') // not a spreadsheet's empty row
            self->rows.lines[self->rows.count++] = line;
    }
    return self->rows.count > 0 && ox_is_networkx_line(ox_row_line(self, 0)->text)
               ? ox_sample_networkx(head, &self->rows, &self->table)
               : understand_table(self);
}

ox_status ox_read_edges_head(ox_head *head) {
    ox_edge_table *self;
    OX_NEW(self, 1);
    size_t *lines = ox_allocate(head->sample.count, sizeof *lines);
    self->head = head;
    self->layout = head->layout;
    self->rows.lines = lines;
    self->table.path = head->layout->path;
    const ox_status status = lines != NULL ? understand(self) : OX_FAILED;
    ox_table_clear(&self->table);
    free(lines);
    free(self);
    return status;
}
