#include "io/maps/edge_labels.h"

#include <inttypes.h>

#include "base/memory.h"

typedef struct {
    const char *path;
    ox_schema schema;
    uint32_t label_column;
    ox_naming naming;
    uint64_t *records;
    size_t capacity;
    ox_table_sink *sink;
    void *context;
} widener;

bool ox_has_edge_labels(const ox_schema *schema) {
    return ox_schema_find(schema, "label", OX_H5_TEXT) != OX_NO_FIELD &&
           ox_schema_find(schema, "added_cost", OX_H5_REAL) != OX_NO_FIELD;
}

ox_schema ox_schema_with_ends(const ox_schema *schema) {
    ox_schema wider = *schema;
    wider.columns[wider.count++] = (ox_column){"source", OX_H5_NAME};
    wider.columns[wider.count++] = (ox_column){"target", OX_H5_NAME};
    return wider;
}

// A label that the graph lacks ends up among those mentioned.
static bool parse_between(ox_naming *naming, ox_span label, char separator, uint64_t ends[2]) {
    ox_fields fields;
    ox_labels_clear(&naming->mentioned);
    ox_split(label, (ox_dialect){.separator = separator, .is_text = true, .has_guards = true},
             &fields);
    bool is_edge = fields.count == 2;
    for (uint32_t i = 0; i < 2 && is_edge; i++) {
        ox_name end = 0;
        is_edge =
            (naming->is_text ? ox_labels_read(&naming->mentioned, &naming->labels, &fields, i, &end)
                             : ox_parse_name(fields.field[i], &end)) == OX_OK;
        ends[i] = (uint64_t)end;
    }
    return is_edge && naming->mentioned.count == 0;
}

// A label does not tell what divided the cells of its file.
static bool parse_ends(ox_naming *naming, ox_span label, uint64_t ends[2]) {
    for (const char *separator = OX_SEPARATORS; *separator != '\0'; separator++)
        if (parse_between(naming, label, *separator, ends))
            return true;
    return false;
}

static ox_status widen_rows(void *context, const ox_table_rows *rows) {
    widener *self = context;
    const size_t words = rows->schema->count, wider = self->schema.count;
    OX_RESERVE(self->records, self->capacity, (rows->count + 1) * wider);
    for (size_t row = 0; row < rows->count; row++) {
        uint64_t *record = self->records + row * wider;
        memcpy(record, rows->records + row * words, words * sizeof *record);
        const ox_span label = ox_span_of(rows->strings + record[self->label_column]);
        if (!parse_ends(&self->naming, label, record + words))
            return OX_REFUSE("%s: the label of batch %" PRIu64 ", '%s', is no edge. For a map, "
                             "each must be the two vertices of one, as 'oxbow generate updates' "
                             "writes them with `kind` each-edge",
                             self->path, record[0], ox_excerpt_of(label).text);
    }
    return self->sink(self->context,
                      &(ox_table_rows){&self->schema, self->records, rows->count,
                                       self->naming.is_text ? &self->naming.labels : NULL,
                                       rows->strings});
}

ox_status ox_scan_with_ends(ox_table_reader *table, ox_table_sink *sink, void *context) {
    widener self = {.path = table->file->path,
                    .schema = ox_schema_with_ends(&table->schema),
                    .label_column = ox_schema_find(&table->schema, "label", OX_H5_TEXT),
                    .sink = sink,
                    .context = context};
    ox_status status = ox_naming_read(table->file, 0, 1, &self.naming);
    if (status == OX_OK)
        status = ox_table_scan(table, widen_rows, &self);
    ox_naming_free(&self.naming);
    free(self.records);
    return status;
}
