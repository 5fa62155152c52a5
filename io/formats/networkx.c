// The edge lists that NetworkX writes by default: "U V {'weight': 5, 'name': 'Elm St'}". The keys
// of the dictionaries are the columns of a table.
#include <inttypes.h>

#include "io/formats/formats.h"

static const char WEIGHT[] = "weight";

// Where the dictionary begins, or NULL.
static const char *find_dictionary(ox_span line) {
    line = ox_trim(line);
    for (const char *at = line.begin + 1; at + 1 < line.end && line.end[-1] == '}'; at++)
        if (*at == '{' && strchr(OX_SEPARATORS, at[-1]) != NULL && strchr("}'\"", at[1]) != NULL)
            return at;
    return NULL;
}

static void split_ends(ox_span line, const char *dictionary, ox_fields *fields) {
    ox_split((ox_span){line.begin, dictionary},
             (ox_dialect){.separator = dictionary[-1], .is_text = true}, fields);
}

bool ox_is_networkx_line(ox_span line) {
    const char *dictionary = find_dictionary(line);
    ox_fields ends;
    if (dictionary == NULL)
        return false;
    split_ends(line, dictionary, &ends);
    return ends.count == 2 || ends.separator == ' ';
}

// Takes a Python value off the text, and the `closer` after it if there is one.
static ox_span take_value(ox_span *text, char closer) {
    const char *at = text->begin;
    char quote = 0;
    for (int depth = 0; at < text->end && (quote != 0 || depth > 0 || *at != closer); at++) {
        if (quote == 0)
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (quote != 0 && *at == '\\' && at + 1 < text->end)
            at++;
        else if (quote != 0 ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote != 0 ? 0 : *at);
    }
    ox_span value = ox_trim((ox_span){text->begin, at});
    text->begin = at + (at < text->end);
    const char *opening = memchr(value.begin, '(', ox_span_length(value));
    if (ox_span_begins(value, "np.") && opening != NULL && value.end[-1] == ')')
        value = (ox_span){opening + 1, value.end - 1}; // np.float64(2.5)
    if (ox_span_length(value) >= 2 && strchr("'\"", *value.begin) != NULL &&
        value.end[-1] == *value.begin)
        value = (ox_span){value.begin + 1, value.end - 1};
    return value;
}

// With a table, new keys become columns; without, `unknown_weight` tells of one called weight.
static ox_status split_line(ox_span line, const ox_column_names *names, ox_table *table,
                            ox_fields *fields, bool *unknown_weight) {
    const char *dictionary = find_dictionary(line);
    if (dictionary == NULL)
        return OX_REFUSE("the line does not end in a dictionary, as the first one does");
    split_ends(line, dictionary, fields);
    if (fields->count != 2)
        return OX_REFUSE("the line has %u fields before its dictionary, where an edge has 2. Names "
                         "that hold blanks need write_edgelist's delimiter='\\t'",
                         fields->count);
    for (ox_span rest = {dictionary + 1, ox_trim(line).end - 1};;) {
        // As in NetworkX, an edge without a weight has 1.
        for (; fields->count < names->count; fields->count++) {
            fields->field[fields->count] =
                ox_span_of(strcmp(names->of[fields->count].text, WEIGHT) == 0 ? "1" : "");
            fields->quoted[fields->count] = false;
        }
        if (ox_span_length(ox_trim(rest)) == 0)
            return OX_OK;
        const ox_span key = take_value(&rest, ':'), value = take_value(&rest, ',');
        uint32_t field = ox_find_column(names, key, 2);
        if (field == OX_NO_FIELD && table != NULL && key.begin < key.end) {
            OX_TRY(ox_table_add_name(table, key));
            fields->quoted[field = fields->count++] = false;
        }
        *unknown_weight |= field == OX_NO_FIELD && ox_span_is(key, WEIGHT);
        if (field != OX_NO_FIELD)
            fields->field[field] = value;
    }
}

ox_status ox_read_networkx_line(const ox_layout *layout, ox_span line, ox_parsed *parsed) {
    ox_fields fields;
    bool unknown_weight = false;
    if (ox_is_comment(layout, line) &&
        (find_dictionary(line) == NULL || strchr(" \t", ox_trim(line).begin[1]) != NULL))
        return OX_OK;
    OX_TRY(split_line(line, &layout->columns.names, NULL, &fields, &unknown_weight));
    if (unknown_weight && layout->awaits_weight)
        return OX_REFUSE("this edge has a weight, and the first thousand have none; `columns` "
                         "weight=weight gives those 1");
    return ox_add_row(layout, &fields, OX_FORWARD, parsed);
}

ox_status ox_sample_networkx(ox_head *head, const ox_rows_of_sample *rows, ox_table *table) {
    ox_layout *layout = head->layout;
    const ox_input *input = head->input;
    OX_TRY(ox_table_add_name(table, ox_span_of("source")));
    OX_TRY(ox_table_add_name(table, ox_span_of("target")));
    for (size_t row = 0; row < rows->count; row++) {
        ox_fields fields;
        const ox_status status = split_line(head->sample.lines[rows->lines[row]].text,
                                            &table->names, table, &fields, &(bool){false});
        OX_TRY(status == OX_BAD_INPUT ? ox_sample_blame(&head->sample, rows->lines[row]) : status);
        OX_TRY(ox_table_add_row(table, &fields));
    }
    const bool has_weight = ox_find_column(&table->names, ox_span_of(WEIGHT), 2) != OX_NO_FIELD;
    if (!has_weight && input->columns != NULL && strstr(input->columns, "=weight") != NULL)
        OX_TRY(ox_table_add_name(table, ox_span_of(WEIGHT)));
    ox_table_finish(table);
    table->holds_attributes = true;
    table->line = head->sample.lines[rows->lines[0]].number;
    ox_head_begin_at(head, 0);
    layout->read_line = ox_read_networkx_line;
    layout->awaits_weight = !has_weight && input->columns == NULL && input->cost.terms == 0;
    OX_TRY(ox_choose_columns(table, input, &layout->columns));
    layout->dialect.is_text = ox_has_labels(table, input, &layout->columns.roles);
    return OX_OK;
}
