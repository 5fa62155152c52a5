#include "io/export/tables.h"

#include <inttypes.h>

#include "base/memory.h"
#include "io/export/exporter.h"
#include "io/records/changes.h"

// Leaves the counts in self->words.
static ox_status read_cycles(ox_exporter *self, ox_h5_shape *found) {
    ox_h5_shape shape;
    OX_TRY(ox_exporter_require(
        self, "cycles", "cycle counts; 'oxbow run " OX_OPTION("cycles") " K' computes them"));
    OX_TRY(ox_h5_inspect(self->reader, "cycles/count", 2, &shape, NULL));
    OX_RESERVE(self->words, self->word_capacity, ox_h5_size(shape) + 1);
    *found = shape;
    return ox_h5_read_all(self->reader, "cycles/count", OX_H5_COUNT, shape, self->words);
}

static ox_status export_last_cycles(ox_exporter *self) {
    ox_h5_shape shape;
    OX_TRY(read_cycles(self, &shape));
    uint64_t total = 0;
    ox_text_add(&self->text, "# cycle_size, num_of_cycles\n");
    for (uint64_t i = 0; i < shape.size[1] && shape.size[0] > 0; i++) {
        const uint64_t count = self->words[ox_h5_size(shape) - shape.size[1] + i];
        if (__builtin_add_overflow(total, count, &total))
            return OX_REFUSE("the total of the cycles is past 2^64 - 1; CSV has each count");
        if (count > 0)
            ox_text_add(&self->text, "%" PRIu64 ", %" PRIu64 "\n", i + 2, count);
    }
    ox_text_add(&self->text, "Total, %" PRIu64 "\n", total);
    return OX_OK;
}

ox_status ox_export_mosp_cycles(const ox_h5_reader *reader, FILE *out) {
    ox_exporter self = {.reader = reader, .out = out};
    return ox_exporter_finish(&self, export_last_cycles(&self));
}

static ox_status export_cycles(ox_exporter *self) {
    ox_h5_shape shape;
    OX_TRY(read_cycles(self, &shape));
    ox_text_add(&self->text, "batch,length,count\n");
    for (uint64_t i = 0; i < ox_h5_size(shape); i++) {
        ox_text_add(&self->text, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", i / shape.size[1],
                    i % shape.size[1] + 2, self->words[i]);
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}

static ox_status export_betweenness(ox_exporter *self) {
    const ox_h5_reader *reader = self->reader;
    ox_h5_shape shape;
    OX_TRY(ox_exporter_require(
        self, "betweenness",
        "betweenness; 'oxbow run " OX_OPTION("betweenness") " all' computes it"));
    OX_TRY(ox_h5_inspect(reader, "betweenness/vertex", 1, &shape, NULL));
    OX_TRY(ox_exporter_read_names(self));
    const uint64_t rows = ox_exporter_rows(self, shape.size[0]);
    OX_RESERVE(self->words, self->word_capacity, 2 * rows);
    ox_text_add(&self->text, "vertex,score\n");
    for (uint64_t first = 0; first < shape.size[0]; first += rows) {
        const ox_h5_run run = {0, first, OX_MIN(rows, shape.size[0] - first), 2};
        OX_TRY(ox_h5_read(reader, "betweenness/vertex", OX_H5_NAME, run, self->words, 0));
        OX_TRY(ox_h5_read(reader, "betweenness/score", OX_H5_REAL, run, self->words, 1));
        if (self->naming.is_text)
            OX_TRY(ox_exporter_sort(self, (ox_records){self->words, run.count, 2}, 1, 1));
        for (const uint64_t *pair = self->words; pair < self->words + 2 * run.count; pair += 2) {
            ox_text_add_name(&self->text, &self->naming.labels, (ox_name)pair[0], ',');
            ox_text_add(&self->text, ",%s\n", ox_show_exact(ox_double_of(pair[1])).text);
        }
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}

static ox_status export_edges(ox_exporter *self) {
    const ox_h5_reader *reader = self->reader;
    OX_TRY(ox_exporter_require(self, "graph",
                               "edges; they are in checkpoints, and files from 'oxbow convert' and "
                               "'oxbow generate graph'"));
    const bool weighted = ox_h5_has(reader, "graph/weight");
    ox_h5_shape edges, weights = {2, {1, 0}};
    OX_TRY(ox_h5_inspect(reader, "graph/source", 1, &edges, NULL));
    if (weighted)
        OX_TRY(ox_h5_inspect(reader, "graph/weight", 2, &weights, NULL));
    const uint32_t objectives = (uint32_t)OX_MIN(weights.size[0], OX_MAX_OBJECTIVES);
    const size_t words = OX_CHANGE_HEAD + objectives;
    OX_TRY(ox_exporter_read_names(self));
    const uint64_t rows = ox_exporter_rows(self, edges.size[0]);
    const ox_edge_style style = {objectives, ',', &self->naming.labels};
    OX_RESERVE(self->words, self->word_capacity, words * rows);
    for (size_t i = 0; i < words * rows; i++)
        self->words[i] = ox_bits_of(1);
    ox_format_header(&self->text, style);
    for (uint64_t first = 0; first < edges.size[0]; first += rows) {
        ox_h5_run run = {0, first, OX_MIN(rows, edges.size[0] - first), words};
        OX_TRY(ox_h5_read(reader, "graph/source", OX_H5_NAME, run, self->words, 0));
        OX_TRY(ox_h5_read(reader, "graph/target", OX_H5_NAME, run, self->words, 1));
        for (; weighted && run.row < objectives; run.row++)
            OX_TRY(ox_h5_read(reader, "graph/weight", OX_H5_REAL, run, self->words,
                              OX_CHANGE_HEAD + run.row));
        if (self->naming.is_text)
            OX_TRY(ox_exporter_sort(self, (ox_records){self->words, run.count, (uint32_t)words}, 2,
                                    3));
        for (uint64_t i = 0; i < run.count; i++)
            ox_format_edge(&self->text, self->words + i * words, style);
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}

// Appends a column's cells to self->strings, each ended by a zero byte.
static ox_status read_cells(ox_exporter *self, const char *path, uint64_t rows) {
    ox_h5_shape shape;
    ox_h5_type type;
    OX_TRY(ox_h5_expect(self->reader, path, (ox_h5_shape){1, {rows}}));
    OX_TRY(ox_h5_inspect(self->reader, path, 1, &shape, &type));
    if (type == OX_H5_TEXT)
        return ox_h5_read_strings(self->reader, path, &self->strings);
    OX_TRY(ox_h5_read(self->reader, path, type, (ox_h5_run){0, 0, rows, 1}, self->words, 0));
    for (uint64_t i = 0; i < rows; i++) {
        const uint64_t word = self->words[i];
        const ox_shown shown =
            type == OX_H5_REAL ? ox_show_exact(ox_double_of(word)) : ox_show_whole(word);
        ox_text_add_string(&self->strings, shown.text);
    }
    return self->strings.status;
}

// The file says which columns it has, so files with other stages export whole.
static ox_status export_columns(ox_exporter *self, const char *group, const char *key) {
    ox_h5_shape shape;
    char path[128];
    OX_TRY(ox_h5_read_note(self->reader, group, "columns", &self->columns, NULL));
    const char *names = ox_text_string(&self->columns);
    snprintf(path, sizeof path, "%s/%.*s", group, (int)strcspn(names, ","), names);
    OX_TRY(ox_h5_inspect(self->reader, path, 1, &shape, NULL));
    const uint64_t rows = shape.size[0];
    OX_RESERVE(self->words, self->word_capacity, rows + self->columns.length + 1);
    uint64_t *next_cell = self->words + rows; // of each column
    size_t count = 0;
    for (const char *name = names; *name != '\0'; count++) {
        const size_t length = strcspn(name, ",");
        snprintf(path, sizeof path, "%s/%.*s", group, (int)length, name);
        next_cell[count] = self->strings.length;
        OX_TRY(read_cells(self, path, rows));
        name += length + (name[length] == ',');
    }
    ox_text_add(&self->text, "%s,%s\n", key, names);
    for (uint64_t row = 0; row < rows; row++) {
        ox_text_add(&self->text, "%" PRIu64, row);
        for (size_t column = 0; column < count; column++) {
            const char *cell = self->strings.data + next_cell[column];
            ox_text_add(&self->text, ",");
            ox_text_add_cell(&self->text, cell);
            next_cell[column] += strlen(cell) + 1;
        }
        ox_text_add(&self->text, "\n");
    }
    return OX_OK;
}

static ox_status export_batches(ox_exporter *self) {
    OX_TRY(ox_exporter_require(self, "batches", "batches; they are in the results of 'oxbow run'"));
    return export_columns(self, "batches", "batch");
}

static ox_status export_effort(ox_exporter *self) {
    OX_TRY(ox_exporter_require(self, "effort", "table of effort; 'oxbow run' writes one"));
    return export_columns(self, "effort", "batch");
}

static ox_status export_ranks(ox_exporter *self) {
    OX_TRY(ox_exporter_require(self, "ranks", "table of ranks; 'oxbow run' writes one"));
    return export_columns(self, "ranks", "rank");
}

static ox_status export_mosp(ox_exporter *self) {
    self->tree.is_mosp = true;
    return ox_export_tree(self);
}

ox_status ox_export_table(const ox_h5_reader *reader, int table, ox_tree_choice tree, FILE *out) {
    static ox_status (*const exporters[])(ox_exporter *) = {
        ox_export_tree, export_mosp,    ox_export_watch, export_cycles, export_betweenness,
        export_edges,   export_batches, export_effort,   export_ranks};
    ox_exporter self = {.reader = reader, .tree = tree, .out = out};
    return ox_exporter_finish(&self, exporters[table](&self));
}
