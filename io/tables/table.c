#include "io/tables/table.h"

#include "base/memory.h"
#include "io/streams/digest.h"

enum { CELL_BYTES = 48, LISTED_VALUES = 3, LISTED_LETTERS = 20, LISTED_LINE_BYTES = 200 };

ox_column_name ox_column_name_of(ox_span text) {
    ox_column_name name;
    ox_copy_printable(ox_trim(text), name.text, sizeof name.text);
    return name;
}

uint32_t ox_find_column(const ox_column_names *names, ox_span name, uint32_t first) {
    const ox_column_name wanted = ox_column_name_of(name);
    for (uint32_t field = first; field < names->count && wanted.text[0] != '\0'; field++)
        if (ox_spans_match(ox_span_of(names->of[field].text), ox_span_of(wanted.text)))
            return field;
    return OX_NO_FIELD;
}

ox_status ox_table_widen(ox_table *table, uint32_t width) {
    for (; table->width < OX_MIN(width, OX_MOST_COLUMNS); table->width++) {
        ox_table_column *column = &table->columns[table->width];
        OX_NEW(column->hashes, 2 * (size_t)OX_TABLE_ROWS);
        column->sorted = column->hashes + OX_TABLE_ROWS;
        for (size_t row = 0; row < table->rows; row++)
            ox_text_add_string(&column->cells, "");
    }
    return OX_OK;
}

ox_status ox_table_add_name(ox_table *table, ox_span name) {
    const uint32_t field = table->names.count;
    if (field == OX_MOST_COLUMNS)
        return OX_REFUSE("there are more columns than the limit of %d", OX_MOST_COLUMNS);
    table->names.of[table->names.count++] = ox_column_name_of(name);
    table->columns[field].heading = ox_heading_of(ox_span_of(table->names.of[field].text));
    return ox_table_widen(table, table->names.count);
}

// 7.0 is 7, as pandas writes it in a column with gaps.
static uint64_t hash_of(ox_span field) {
    if (field.begin == field.end || ox_is_missing(field))
        return 0;
    if (ox_span_length(field) > 2 && ox_span_is((ox_span){field.end - 2, field.end}, ".0"))
        field.end -= 2;
    return ox_digest_of(field.begin, ox_span_length(field)) | 1;
}

ox_status ox_table_add_row(ox_table *table, const ox_fields *fields) {
    if (table->rows == OX_TABLE_ROWS)
        return OX_OK;
    for (uint32_t field = 0; field < table->width; field++) {
        ox_table_column *column = &table->columns[field];
        const ox_span cell = ox_field_at(fields, field);
        ox_profile_add(&column->values, cell, field < fields->count && fields->quoted[field]);
        column->hashes[table->rows] = hash_of(cell);
        ox_text_add_bytes(&column->cells, cell.begin, OX_MIN(ox_span_length(cell), CELL_BYTES));
        ox_text_add_string(&column->cells, "");
        OX_TRY(column->cells.status);
    }
    table->rows++;
    return OX_OK;
}

void ox_table_finish(ox_table *table) {
    for (ox_table_column *column = table->columns; column < table->columns + table->width;
         column++) {
        memcpy(column->sorted, column->hashes, table->rows * sizeof *column->sorted);
        qsort(column->sorted, table->rows, sizeof *column->sorted, ox_by_word);
    }
}

void ox_table_clear(ox_table *table) {
    for (uint32_t field = 0; field < OX_MOST_COLUMNS; field++) {
        ox_table_column *column = &table->columns[field];
        ox_text_free(&column->cells);
        free(column->hashes);
        *column = (ox_table_column){.heading = column->heading};
    }
    table->width = 0;
    table->rows = 0;
}

size_t ox_table_shared(const ox_table *table, uint32_t first, uint32_t second) {
    const uint64_t *left = table->columns[first].sorted, *right = table->columns[second].sorted;
    uint64_t last = 0;
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < table->rows && j < table->rows;) {
        if (left[i] == right[j] && left[i] != last) {
            last = left[i];
            shared++;
        }
        ++*(left[i] <= right[j] ? &i : &j);
    }
    return shared;
}

size_t ox_table_distinct(const ox_table *table, uint32_t field) {
    return ox_table_shared(table, field, field);
}

bool ox_table_are_same(const ox_table *table, uint32_t first, uint32_t second) {
    return table->rows > 0 && memcmp(table->columns[first].hashes, table->columns[second].hashes,
                                     table->rows * sizeof(uint64_t)) == 0;
}

bool ox_table_are_alike(const ox_table *table, const uint32_t first[2], const uint32_t second[2]) {
    for (size_t i = 0; i < 2 * table->rows; i++) {
        const uint64_t left = table->columns[first[i % 2]].hashes[i / 2],
                       right = table->columns[second[i % 2]].hashes[i / 2];
        for (size_t j = 0; j < i && left != 0 && right != 0; j++) {
            const uint64_t other_left = table->columns[first[j % 2]].hashes[j / 2],
                           other_right = table->columns[second[j % 2]].hashes[j / 2];
            if (other_left != 0 && other_right != 0 &&
                (left == other_left) != (right == other_right))
                return false;
        }
    }
    return true;
}

bool ox_table_counts_rows(const ox_table *table, uint32_t field) {
    return table->rows >= 2 && table->columns[field].values.counting + 1 == table->rows;
}

static void list_column(const ox_table *table, uint32_t field) {
    ox_set_message("%s\n  %3u  %-24s", ox_message(), field + 1,
                   field < table->names.count ? table->names.of[field].text : "");
    size_t listed = 0;
    OX_EACH_STRING (cell, &table->columns[field].cells) {
        char shown[LISTED_LETTERS + 1];
        ox_copy_printable(ox_span_of(cell), shown, sizeof shown);
        ox_set_message("%s%s'%s%s'", ox_message(), listed > 0 ? ", " : " ", shown,
                       strlen(cell) > LISTED_LETTERS ? "..." : "");
        if (++listed == LISTED_VALUES)
            break;
    }
}

void ox_table_list(const ox_table *table) {
    ox_set_message("%s\nThe columns, and their first values:", ox_message());
    uint32_t field = 0;
    for (; field < table->width &&
           strlen(ox_message()) + 2 * (size_t)LISTED_LINE_BYTES < OX_MESSAGE_BYTES;
         field++)
        list_column(table, field);
    if (field < table->width)
        ox_set_message("%s\n  and %u more", ox_message(), table->width - field);
}
