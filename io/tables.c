#include "io/tables.h"

#include <inttypes.h>

#include "base/memory.h"
#include "io/changes.h"

enum { ROWS_AT_A_TIME = 1 << 16 };

// An export under way, and the memory that it must free.
typedef struct {
    const ox_h5_reader *reader;
    ox_tree_choice tree;
    FILE *out;
    ox_text text, columns, strings;
    uint64_t *words;
    size_t word_capacity;
} exporter;

static ox_status flush(exporter *self) {
    OX_TRY(self->text.status);
    fwrite(ox_text_string(&self->text), 1, self->text.length, self->out);
    self->text.length = 0;
    return OX_OK;
}

static ox_status finish(exporter *self, ox_status status) {
    if (status == OX_OK)
        status = flush(self);
    ox_text_free(&self->text);
    ox_text_free(&self->columns);
    ox_text_free(&self->strings);
    free(self->words);
    return status;
}

static ox_status require(const exporter *self, const char *group, const char *advice) {
    return ox_h5_has(self->reader, group) ? OX_OK
                                          : OX_REFUSE("%s has no %s", self->reader->path, advice);
}

// Sets `tree` to all the rows of the chosen tree.
static ox_status find_tree(exporter *self, ox_h5_run *tree) {
    const ox_h5_reader *reader = self->reader;
    ox_h5_shape shape;
    OX_TRY(require(self, "sssp", "shortest paths; 'oxbow run --sssp V' computes them"));
    OX_TRY(ox_h5_inspect(reader, "sssp/distance", 3, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, "sssp/parent", shape));
    OX_TRY(ox_h5_expect(reader, "sssp/vertex", (ox_h5_shape){1, {shape.size[2]}}));
    const uint64_t sources = shape.size[0], objectives = shape.size[1];
    OX_RESERVE(self->words, self->word_capacity, sources + 1);
    OX_TRY(ox_h5_read(reader, "sssp/source", OX_H5_NAME, (ox_h5_run){0, 0, sources, 1}, self->words,
                      0));
    uint64_t source = 0;
    for (; source < sources; source++) {
        if (self->tree.source == OX_NO_NAME || self->words[source] == (uint64_t)self->tree.source)
            break;
        ox_text_add(&self->strings, "%s%" PRIu64, source > 0 ? ", " : "", self->words[source]);
    }
    if (source == sources)
        return OX_REFUSE("%s has no paths from %" PRId64 "; its sources are %s", reader->path,
                         self->tree.source, ox_text_string(&self->strings));
    if (self->tree.objective >= objectives)
        return OX_REFUSE("%s has no objective %" PRIu64 "; its objectives run from 0 to %" PRIu64,
                         reader->path, self->tree.objective, objectives - 1);
    *tree = (ox_h5_run){source * objectives + self->tree.objective, 0, shape.size[2], 3};
    return OX_OK;
}

// Into records of vertex, distance and parent.
static ox_status read_tree(const exporter *self, ox_h5_run run, uint64_t *records) {
    OX_TRY(ox_h5_read(self->reader, "sssp/distance", OX_H5_REAL, run, records, 1));
    OX_TRY(ox_h5_read(self->reader, "sssp/parent", OX_H5_NAME, run, records, 2));
    run.row = 0;
    return ox_h5_read(self->reader, "sssp/vertex", OX_H5_NAME, run, records, 0);
}

static void add_field(ox_text *text, const char *field, char after) {
    ox_text_add_bytes(text, field, strlen(field));
    ox_text_add_bytes(text, &after, 1);
}

static void add_tree_row(ox_text *text, const uint64_t *record) {
    add_field(text, ox_show_whole(record[0]).text, ',');
    add_field(text, ox_show_exact(ox_double_of(record[1])).text, ',');
    add_field(text, (ox_name)record[2] == OX_NO_NAME ? "" : ox_show_whole(record[2]).text, '\n');
}

static const char tree_header[] = "vertex,distance,parent\n";

static ox_status export_distances(exporter *self) {
    ox_h5_run tree;
    OX_TRY(find_tree(self, &tree));
    OX_RESERVE(self->words, self->word_capacity, 3 * (size_t)ROWS_AT_A_TIME);
    ox_text_add(&self->text, tree_header);
    for (ox_h5_run run = tree; run.first < tree.count; run.first += run.count) {
        run.count = OX_MIN(ROWS_AT_A_TIME, tree.count - run.first);
        OX_TRY(read_tree(self, run, self->words));
        for (uint64_t i = 0; i < run.count; i++)
            add_tree_row(&self->text, self->words + 3 * i);
        OX_TRY(flush(self));
    }
    return OX_OK;
}

static ox_status export_cycles(exporter *self) {
    ox_h5_shape shape;
    OX_TRY(require(self, "cycles", "cycle counts; 'oxbow run --cycles K' computes them"));
    OX_TRY(ox_h5_inspect(self->reader, "cycles/count", 2, &shape, NULL));
    OX_RESERVE(self->words, self->word_capacity, shape.size[1] + 1);
    ox_text_add(&self->text, "batch,length,count\n");
    for (ox_h5_run run = {0, 0, shape.size[1], 1}; run.row < shape.size[0]; run.row++) {
        OX_TRY(ox_h5_read(self->reader, "cycles/count", OX_H5_COUNT, run, self->words, 0));
        for (uint64_t i = 0; i < run.count; i++)
            ox_text_add(&self->text, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", run.row, i + 2,
                        self->words[i]);
        OX_TRY(flush(self));
    }
    return OX_OK;
}

static ox_status export_edges(exporter *self) {
    const ox_h5_reader *reader = self->reader;
    OX_TRY(require(self, "graph",
                   "edges; they are in files from 'oxbow convert' and 'oxbow generate graph'"));
    const bool weighted = ox_h5_has(reader, "graph/weight");
    ox_h5_shape edges, weights = {2, {1, 0}};
    OX_TRY(ox_h5_inspect(reader, "graph/source", 1, &edges, NULL));
    if (weighted)
        OX_TRY(ox_h5_inspect(reader, "graph/weight", 2, &weights, NULL));
    const uint32_t objectives = (uint32_t)OX_MIN(weights.size[0], OX_MAX_OBJECTIVES);
    const size_t words = OX_CHANGE_HEAD + objectives;
    OX_RESERVE(self->words, self->word_capacity, words * ROWS_AT_A_TIME);
    for (size_t i = 0; i < words * ROWS_AT_A_TIME; i++)
        self->words[i] = ox_bits_of(1);
    ox_text_add(&self->text, "source,target");
    for (uint32_t k = 0; k < objectives; k++)
        ox_text_add(&self->text, ",weight_%u", k);
    ox_text_add(&self->text, "\n");
    for (uint64_t first = 0; first < edges.size[0]; first += ROWS_AT_A_TIME) {
        ox_h5_run run = {0, first, OX_MIN(ROWS_AT_A_TIME, edges.size[0] - first), words};
        OX_TRY(ox_h5_read(reader, "graph/source", OX_H5_NAME, run, self->words, 0));
        OX_TRY(ox_h5_read(reader, "graph/target", OX_H5_NAME, run, self->words, 1));
        for (; weighted && run.row < objectives; run.row++)
            OX_TRY(ox_h5_read(reader, "graph/weight", OX_H5_REAL, run, self->words,
                              OX_CHANGE_HEAD + run.row));
        for (uint64_t i = 0; i < run.count; i++)
            ox_format_edge(&self->text, self->words + i * words, objectives, ',');
        OX_TRY(flush(self));
    }
    return OX_OK;
}

// Appends a column's cells to self->strings, each ended by a zero byte.
static ox_status read_cells(exporter *self, const char *path, uint64_t rows) {
    ox_h5_shape shape;
    ox_h5_type type;
    OX_TRY(ox_h5_expect(self->reader, path, (ox_h5_shape){1, {rows}}));
    OX_TRY(ox_h5_inspect(self->reader, path, 1, &shape, &type));
    if (type == OX_H5_TEXT)
        return ox_h5_read_strings(self->reader, path, &self->strings);
    OX_TRY(ox_h5_read(self->reader, path, type, (ox_h5_run){0, 0, rows, 1}, self->words, 0));
    for (uint64_t i = 0; i < rows; i++) {
        const uint64_t word = self->words[i];
        add_field(
            &self->strings,
            (type == OX_H5_REAL ? ox_show_exact(ox_double_of(word)) : ox_show_whole(word)).text,
            '\0');
    }
    return self->strings.status;
}

// The file says which columns it has, so files with other stages export whole.
static ox_status export_batches(exporter *self) {
    ox_h5_shape shape;
    OX_TRY(require(self, "batches", "batches; they are in the results of 'oxbow run'"));
    OX_TRY(ox_h5_read_note(self->reader, "batches", "columns", &self->columns, NULL));
    OX_TRY(ox_h5_inspect(self->reader, "batches/seconds", 1, &shape, NULL));
    const uint64_t rows = shape.size[0];
    OX_RESERVE(self->words, self->word_capacity, rows + self->columns.length + 1);
    uint64_t *next_cell = self->words + rows; // of each column
    size_t count = 0;
    for (const char *name = ox_text_string(&self->columns); *name != '\0'; count++) {
        char path[128];
        const size_t length = strcspn(name, ",");
        snprintf(path, sizeof path, "batches/%.*s", (int)length, name);
        next_cell[count] = self->strings.length;
        OX_TRY(read_cells(self, path, rows));
        name += length + (name[length] == ',');
    }
    ox_text_add(&self->text, "batch,%s\n", ox_text_string(&self->columns));
    for (uint64_t row = 0; row < rows; row++) {
        ox_text_add(&self->text, "%" PRIu64, row);
        for (size_t column = 0; column < count; column++) {
            const char *cell = self->strings.data + next_cell[column];
            ox_text_add(&self->text, ",");
            ox_text_add_csv(&self->text, cell);
            next_cell[column] += strlen(cell) + 1;
        }
        ox_text_add(&self->text, "\n");
    }
    return OX_OK;
}

ox_status ox_export_table(const ox_h5_reader *reader, int table, ox_tree_choice tree, FILE *out) {
    static ox_status (*const exporters[])(exporter *) = {export_distances, export_cycles,
                                                         export_edges, export_batches};
    exporter self = {.reader = reader, .tree = tree, .out = out};
    return finish(&self, exporters[table](&self));
}

static int by_vertex(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

// The tree's records are followed by the path's, from its end to the source.
static ox_status export_path(exporter *self, ox_name to, bool *reached) {
    ox_h5_run tree;
    OX_TRY(find_tree(self, &tree));
    OX_RESERVE(self->words, self->word_capacity, 3 * tree.count + 3);
    OX_TRY(read_tree(self, tree, self->words));
    size_t end = 3 * tree.count;
    for (ox_name vertex = to; vertex != OX_NO_NAME; vertex = (ox_name)self->words[end - 1]) {
        OX_RESERVE(self->words, self->word_capacity, end + 3);
        const uint64_t *record =
            bsearch(&vertex, self->words, tree.count, 3 * sizeof *record, by_vertex);
        if (record == NULL)
            return OX_REFUSE("%s has no vertex %" PRId64, self->reader->path, vertex);
        if (end == 6 * tree.count)
            return OX_REFUSE("%s is damaged: its parents form a loop", self->reader->path);
        memcpy(self->words + end, record, 3 * sizeof *record);
        end += 3;
    }
    *reached = end > 3 * tree.count && ox_double_of(self->words[end - 2]) == 0;
    ox_text_add(&self->text, tree_header);
    for (; *reached && end > 3 * tree.count; end -= 3)
        add_tree_row(&self->text, self->words + end - 3);
    return OX_OK;
}

ox_status ox_export_path(const ox_h5_reader *reader, ox_tree_choice tree, ox_name to, FILE *out,
                         bool *reached) {
    exporter self = {.reader = reader, .tree = tree, .out = out};
    return finish(&self, export_path(&self, to, reached));
}
