#include "io/results/table.h"

#include <stdio.h>

#include "base/memory.h"
#include "io/results/batch_labels.h"

enum { ROWS_AT_A_TIME = 1 << 16 }; // memory against calls of HDF5

ox_schema ox_schema_of(const ox_table_layout *layout, uint32_t objectives) {
    ox_schema schema = {.count = 0};
    for (const ox_column *column = layout->columns; column->name[0] != '\0'; column++) {
        const bool repeats = column->name[strlen(column->name) - 1] == '_';
        for (uint32_t k = 0; k < (repeats ? OX_MIN(objectives, OX_MAX_OBJECTIVES) : 1); k++) {
            ox_column *made = &schema.columns[schema.count++];
            *made = *column;
            if (repeats)
                snprintf(made->name, sizeof made->name, "%.20s%u", column->name, k);
        }
    }
    return schema;
}

uint32_t ox_schema_find(const ox_schema *schema, const char *name, ox_h5_type type) {
    for (uint32_t i = 0; i < schema->count; i++)
        if (schema->columns[i].type == type && strcmp(schema->columns[i].name, name) == 0)
            return i;
    return OX_NO_FIELD;
}

const char *ox_column_path(const ox_table_layout *layout, const ox_column *column,
                           char path[OX_H5_PATH_BYTES]) {
    snprintf(path, OX_H5_PATH_BYTES, "%.31s/%.31s", layout->group, column->name);
    return path;
}

ox_status ox_table_read_rows(const ox_h5_reader *file, const ox_table_layout *layout,
                             uint64_t first, uint64_t count, ox_changes *rows) {
    rows->count = 0;
    OX_TRY(ox_changes_reserve(rows, count + 1));
    rows->count = count;
    memset(rows->records, 0, count * rows->words * sizeof *rows->records);
    for (size_t i = 0; i < rows->words; i++) {
        const ox_column *column = &layout->columns[i];
        char path[OX_H5_PATH_BYTES];
        if (column->type != OX_H5_TEXT)
            OX_TRY(ox_h5_read(file, ox_column_path(layout, column, path), column->type,
                              (ox_h5_slab){0, first, count, rows->words}, rows->records, i));
    }
    return OX_OK;
}

static ox_status read_labels(ox_table_reader *reader) {
    OX_TRY(ox_naming_read(reader->file, 0, 1, &reader->naming));
    return ox_labels_sort(&reader->naming.labels);
}

ox_status ox_table_open_columns(ox_table_reader *reader) {
    char path[OX_H5_PATH_BYTES];
    ox_h5_shape shape;
    const ox_column *columns = reader->schema.columns;
    OX_TRY(ox_h5_inspect(reader->file, ox_column_path(reader->layout, columns, path), 1, &shape,
                         NULL));
    for (uint32_t i = 1; i < reader->schema.count; i++)
        OX_TRY(columns[i].type == OX_H5_TEXT
                   ? ox_h5_read_strings(reader->file, "batches/label", &reader->strings)
                   : ox_h5_expect(reader->file, ox_column_path(reader->layout, &columns[i], path),
                                  shape));
    reader->rows = shape.size[0];
    return OX_OK;
}

ox_status ox_write_reversal(ox_h5 *file, const char *group) {
    file->version = OX_MAX(file->version, OX_FORMAT_WITH_REVERSE);
    return ox_h5_put_count_attribute(file, group, "reverse", 1);
}

ox_status ox_read_reversal(const ox_h5_reader *file, const char *group, bool *is_reversed) {
    ox_text mark = {0};
    const ox_status status = ox_h5_read_attribute(file, group, "reverse", &mark, NULL);
    *is_reversed = strcmp(ox_text_string(&mark), "1") == 0;
    ox_text_free(&mark);
    return status;
}

ox_status ox_table_refuse_absent(const ox_table_layout *layout, const char *where) {
    char absent[OX_MESSAGE_BYTES];
    ox_mark_options(layout->absent, absent);
    return OX_REFUSE("%s has no %s", where, absent);
}

ox_status ox_table_check_selection(const ox_table_layout *layout, const ox_selection *selection) {
    if (layout->has_selection || (selection->source == OX_NO_NAME && !selection->has_objective))
        return OX_OK;
    return OX_REFUSE("the table %s takes no `%s`: there is only the one that was computed",
                     layout->name, selection->has_objective ? "objective" : "source");
}

ox_status ox_table_open(ox_table_reader *reader, const ox_h5_reader *file,
                        const ox_table_layout *layout, ox_selection selection) {
    *reader = (ox_table_reader){
        .file = file, .layout = layout, .selection = selection, .schema = ox_schema_of(layout, 1)};
    if (!ox_h5_has(file, layout->group))
        return ox_table_refuse_absent(layout, file->path);
    OX_TRY(ox_table_check_selection(layout, &selection));
    OX_TRY(ox_read_reversal(file, layout->group, &reader->is_reversed));
    bool has_vertices = false;
    for (uint32_t i = 0; i < reader->schema.count; i++)
        has_vertices |= reader->schema.columns[i].type == OX_H5_NAME;
    if (has_vertices)
        OX_TRY(read_labels(reader));
    return (layout->open != NULL ? layout->open : ox_table_open_columns)(reader);
}

void ox_table_close(ox_table_reader *reader) {
    ox_naming_free(&reader->naming);
    ox_text_free(&reader->strings);
    free(reader->records);
    *reader = (ox_table_reader){0};
}

static ox_status load_rows(ox_table_reader *reader, uint64_t first, uint64_t count) {
    const ox_schema *schema = &reader->schema;
    const ox_h5_slab run = {0, first, count, schema->count};
    OX_RESERVE(reader->records, reader->capacity, (count + 1) * schema->count);
    if (reader->layout->read != NULL)
        return reader->layout->read(reader, run, reader->records);
    char path[OX_H5_PATH_BYTES];
    for (uint32_t i = 0; i < schema->count; i++) {
        if (schema->columns[i].type == OX_H5_TEXT)
            ox_label_rows(&reader->strings, reader->records, count, schema->count, i);
        else
            OX_TRY(ox_h5_read(reader->file,
                              ox_column_path(reader->layout, &schema->columns[i], path),
                              schema->columns[i].type, run, reader->records, i));
    }
    return OX_OK;
}

ox_status ox_table_load_tree(ox_table_reader *reader) {
    const size_t words = reader->schema.count;
    OX_TRY(load_rows(reader, 0, reader->rows));
    for (uint64_t row = 1; row < reader->rows; row++)
        if (reader->records[row * words] <= reader->records[(row - 1) * words])
            return OX_REFUSE("%s is damaged: the vertices of %s are not in ascending order",
                             reader->file->path, reader->layout->group);
    return OX_OK;
}

size_t ox_table_select(const ox_table_layout *layout, const ox_selection *selection,
                       ox_records records) {
    if (layout->selects == NULL)
        return records.count;
    size_t kept = 0;
    for (size_t i = 0; i < records.count; i++)
        if (layout->selects(selection, ox_record(&records, i)))
            memmove(ox_record(&records, kept++), ox_record(&records, i),
                    records.words * sizeof(uint64_t));
    return kept;
}

// Replaces the vertices in the key columns by the offsets of their labels, or back.
static ox_status swap_keys(const ox_table_reader *reader, ox_records records, bool to_offsets) {
    const ox_label_set *labels = &reader->naming.labels;
    for (uint32_t column = 0; column < reader->layout->keys && reader->naming.is_text; column++) {
        for (size_t i = 0; i < records.count && reader->schema.columns[column].type == OX_H5_NAME;
             i++) {
            uint64_t *word = ox_record(&records, i) + column;
            const char *label =
                to_offsets ? ox_labels_find(labels, (ox_name)*word) : labels->text.data + *word;
            if (label == NULL)
                return OX_REFUSE("%s is damaged: a vertex has no label", reader->file->path);
            *word = to_offsets ? (uint64_t)(label - labels->text.data)
                               : (uint64_t)ox_key_of(ox_span_of(label));
        }
    }
    return OX_OK;
}

static ox_table_rows rows_at(const ox_table_reader *reader, const uint64_t *records, size_t count) {
    return (ox_table_rows){&reader->schema, records, count,
                           reader->naming.is_text ? &reader->naming.labels : NULL,
                           reader->strings.data};
}

ox_status ox_table_scan(ox_table_reader *reader, ox_table_sink *sink, void *context) {
    const ox_table_layout *layout = reader->layout;
    const bool sorts = layout->is_read_whole || reader->naming.is_text;
    const uint64_t most = sorts ? reader->rows + 1 : ROWS_AT_A_TIME;
    for (uint64_t first = 0; first == 0 || first < reader->rows; first += most) {
        const uint64_t count = OX_MIN(most, reader->rows - first);
        OX_TRY(load_rows(reader, first, count));
        ox_records records = {reader->records, count, reader->schema.count};
        records.count = ox_table_select(layout, &reader->selection, records);
        if (sorts) {
            OX_TRY(swap_keys(reader, records, true));
            ox_sort_by_words(records.data, records.count, records.words, layout->keys);
            OX_TRY(swap_keys(reader, records, false));
        }
        const ox_table_rows rows = rows_at(reader, records.data, records.count);
        OX_TRY(sink(context, &rows));
    }
    return OX_OK;
}

// The tree's records are followed by the positions of the path's, from `to` up to the source.
ox_status ox_table_trace(ox_table_reader *reader, ox_name to, ox_table_sink *sink, void *context,
                         bool *reached) {
    const size_t words = reader->schema.count, start = words * reader->rows;
    OX_TRY(ox_table_load_tree(reader));
    size_t end = start;
    for (ox_name vertex = to; vertex != OX_NO_NAME; end++) {
        OX_RESERVE(reader->records, reader->capacity, end + 1);
        const uint64_t *record =
            bsearch(&vertex, reader->records, reader->rows, words * sizeof *record, ox_by_word);
        if (record == NULL)
            return OX_REFUSE("%s has no vertex %s", reader->file->path,
                             ox_naming_show(reader->selection.typed, vertex).text);
        if (end == start + reader->rows)
            return OX_REFUSE("%s is damaged: its parents form a loop", reader->file->path);
        reader->records[end] = (uint64_t)(record - reader->records);
        vertex = (ox_name)record[reader->layout->parent_column];
        *reached = ox_double_of(record[reader->layout->distance_column]) == 0;
    }
    for (size_t hop = 0; hop < (*reached ? end - start : 1); hop++) {
        const size_t at = reader->is_reversed ? start + hop : end - 1 - hop;
        const ox_table_rows row = rows_at(reader, reader->records + reader->records[at], *reached);
        OX_TRY(sink(context, &row));
    }
    return OX_OK;
}
