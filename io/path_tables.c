// The tables of paths: a tree, one path in it, and the history of watched vertices.
#include <inttypes.h>

#include "base/memory.h"
#include "io/exporter.h"

enum { VERTEX, DISTANCE, PARENT, COSTS }; // the words of a tree's record

// Sets `source` to the chosen one's place in a dataset of sources.
static ox_status find_source(ox_exporter *self, const char *path, uint64_t *source) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(self->reader, path, 1, &shape, NULL));
    OX_RESERVE(self->words, self->word_capacity, shape.size[0] + 1);
    OX_TRY(ox_h5_read(self->reader, path, OX_H5_NAME, (ox_h5_run){0, 0, shape.size[0], 1},
                      self->words, 0));
    for (*source = 0; *source < shape.size[0]; ++*source) {
        if (self->tree.source == OX_NO_NAME || self->words[*source] == (uint64_t)self->tree.source)
            return OX_OK;
        ox_text_add(&self->strings, "%s%" PRIu64, *source > 0 ? ", " : "", self->words[*source]);
    }
    return OX_REFUSE("%s has no %spaths from %" PRId64 "; its sources are %s", self->reader->path,
                     self->tree.is_mosp ? "multi-objective " : "", self->tree.source,
                     ox_text_string(&self->strings));
}

// Both set `tree` to all the rows of the chosen tree.
static ox_status find_shortest(ox_exporter *self, ox_h5_run *tree) {
    const ox_h5_reader *reader = self->reader;
    ox_h5_shape shape;
    OX_TRY(ox_exporter_require(self, "sssp", "shortest paths; 'oxbow run --sssp V' computes them"));
    OX_TRY(ox_h5_inspect(reader, "sssp/distance", 3, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, "sssp/parent", shape));
    OX_TRY(ox_h5_expect(reader, "sssp/source", (ox_h5_shape){1, {shape.size[0]}}));
    OX_TRY(ox_h5_expect(reader, "sssp/vertex", (ox_h5_shape){1, {shape.size[2]}}));
    const uint64_t objectives = shape.size[1];
    const uint64_t objective = self->tree.has_objective ? self->tree.objective : 0;
    uint64_t source;
    OX_TRY(find_source(self, "sssp/source", &source));
    if (objective >= objectives)
        return OX_REFUSE("%s has no objective %" PRIu64 "; its objectives run from 0 to %" PRIu64,
                         reader->path, objective, objectives - 1);
    *tree = (ox_h5_run){source * objectives + objective, 0, shape.size[2], COSTS};
    return OX_OK;
}

static ox_status find_combined(ox_exporter *self, ox_h5_run *tree) {
    static const char *const columns[] = {"mosp/vertex", "mosp/distance", "mosp/parent"};
    ox_h5_shape costs;
    uint64_t source;
    if (self->tree.has_objective)
        return OX_REFUSE("multi-objective paths have every objective; leave out --objective");
    OX_TRY(ox_exporter_require(self, "mosp",
                               "multi-objective paths; 'oxbow run --mosp V' computes them"));
    OX_TRY(ox_h5_inspect(self->reader, "mosp/cost", 2, &costs, NULL));
    for (size_t i = 0; i < OX_COUNT_OF(columns); i++)
        OX_TRY(ox_h5_expect(self->reader, columns[i], (ox_h5_shape){1, {costs.size[1]}}));
    *tree = (ox_h5_run){0, 0, costs.size[1], COSTS + OX_MIN(costs.size[0], OX_MAX_OBJECTIVES)};
    return find_source(self, "mosp/source", &source);
}

// Finds the tree, and adds its table's header.
static ox_status begin_tree(ox_exporter *self, ox_h5_run *tree) {
    const bool is_mosp = self->tree.is_mosp;
    OX_TRY(is_mosp ? find_combined(self, tree) : find_shortest(self, tree));
    ox_text_add(&self->text,
                is_mosp ? "vertex,parent,combined_distance" : "vertex,distance,parent");
    for (size_t k = 0; COSTS + k < tree->record_words; k++)
        ox_text_add(&self->text, ",cost_%zu", k);
    ox_text_add(&self->text, "\n");
    return OX_OK;
}

static ox_status read_tree(const ox_exporter *self, ox_h5_run run, uint64_t *records) {
    const ox_h5_reader *reader = self->reader;
    const bool is_mosp = self->tree.is_mosp;
    OX_TRY(ox_h5_read(reader, is_mosp ? "mosp/distance" : "sssp/distance", OX_H5_REAL, run, records,
                      DISTANCE));
    OX_TRY(ox_h5_read(reader, is_mosp ? "mosp/parent" : "sssp/parent", OX_H5_NAME, run, records,
                      PARENT));
    for (run.row = 0; COSTS + run.row < run.record_words; run.row++)
        OX_TRY(ox_h5_read(reader, "mosp/cost", OX_H5_REAL, run, records, COSTS + run.row));
    run.row = 0;
    return ox_h5_read(reader, is_mosp ? "mosp/vertex" : "sssp/vertex", OX_H5_NAME, run, records,
                      VERTEX);
}

// Adds a field and its comma.
static void add_cell(ox_text *text, ox_h5_type type, uint64_t word) {
    if (type == OX_H5_REAL || (ox_name)word != OX_NO_NAME) {
        const ox_shown shown =
            type == OX_H5_REAL ? ox_show_exact(ox_double_of(word)) : ox_show_whole(word);
        ox_text_add_bytes(text, shown.text, strlen(shown.text));
    }
    ox_text_add_bytes(text, ",", 1);
}

static void end_row(ox_text *text) {
    if (text->status == OX_OK)
        text->data[text->length - 1] = '\n';
}

static void add_tree_row(ox_exporter *self, const uint64_t *record, size_t words) {
    add_cell(&self->text, OX_H5_NAME, record[VERTEX]);
    if (self->tree.is_mosp)
        add_cell(&self->text, OX_H5_NAME, record[PARENT]);
    add_cell(&self->text, OX_H5_REAL, record[DISTANCE]);
    if (!self->tree.is_mosp)
        add_cell(&self->text, OX_H5_NAME, record[PARENT]);
    for (size_t word = COSTS; word < words; word++)
        add_cell(&self->text, OX_H5_REAL, record[word]);
    end_row(&self->text);
}

ox_status ox_export_tree(ox_exporter *self) {
    ox_h5_run tree;
    OX_TRY(begin_tree(self, &tree));
    OX_RESERVE(self->words, self->word_capacity, tree.record_words * OX_ROWS_AT_A_TIME);
    for (ox_h5_run run = tree; run.first < tree.count; run.first += run.count) {
        run.count = OX_MIN(OX_ROWS_AT_A_TIME, tree.count - run.first);
        OX_TRY(read_tree(self, run, self->words));
        for (uint64_t i = 0; i < run.count; i++)
            add_tree_row(self, self->words + tree.record_words * i, tree.record_words);
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}

// The tree's records are followed by the places of the path's, from its end to the source.
static ox_status export_path(ox_exporter *self, ox_name to, bool *reached) {
    ox_h5_run tree;
    OX_TRY(begin_tree(self, &tree));
    const size_t start = tree.record_words * tree.count;
    OX_RESERVE(self->words, self->word_capacity, start + 1);
    OX_TRY(read_tree(self, tree, self->words));
    size_t end = start;
    for (ox_name vertex = to; vertex != OX_NO_NAME; end++) {
        OX_RESERVE(self->words, self->word_capacity, end + 1);
        const uint64_t *record = bsearch(&vertex, self->words, tree.count,
                                         tree.record_words * sizeof *record, ox_by_word);
        if (record == NULL)
            return OX_REFUSE("%s has no vertex %" PRId64, self->reader->path, vertex);
        if (end == start + tree.count)
            return OX_REFUSE("%s is damaged: its parents form a loop", self->reader->path);
        self->words[end] = (uint64_t)(record - self->words);
        vertex = (ox_name)record[PARENT];
        *reached = ox_double_of(record[DISTANCE]) == 0;
    }
    while (*reached && end > start)
        add_tree_row(self, self->words + self->words[--end], tree.record_words);
    return OX_OK;
}

ox_status ox_export_path(const ox_h5_reader *reader, ox_tree_choice tree, ox_name to, FILE *out,
                         bool *reached) {
    ox_exporter self = {.reader = reader, .tree = tree, .out = out};
    return ox_exporter_finish(&self, export_path(&self, to, reached));
}

static int by_leading_columns(const void *a, const void *b) {
    int order = 0;
    for (size_t word = 0; word <= OX_WATCH_VERTEX && order == 0; word++)
        order = ox_by_word((const uint64_t *)a + word, (const uint64_t *)b + word);
    return order;
}

const ox_column ox_watch_columns[OX_WATCH_WORDS] = {
    {"watch/batch", OX_H5_COUNT}, {"watch/source", OX_H5_NAME},   {"watch/objective", OX_H5_COUNT},
    {"watch/vertex", OX_H5_NAME}, {"watch/distance", OX_H5_REAL}, {"watch/parent", OX_H5_NAME}};

// The file has the rows as the ranks found them.
ox_status ox_export_watch(ox_exporter *self) {
    const ox_tree_choice tree = self->tree;
    ox_h5_shape shape;
    ox_h5_run run;
    OX_TRY(
        ox_exporter_require(self, "watch", "watched vertices; 'oxbow run --watch V' records them"));
    OX_TRY(find_shortest(self, &run));
    OX_TRY(ox_h5_inspect(self->reader, ox_watch_columns[0].path, 1, &shape, NULL));
    run = (ox_h5_run){0, 0, shape.size[0], OX_WATCH_WORDS};
    OX_RESERVE(self->words, self->word_capacity, run.count * run.record_words + 1);
    for (size_t word = 0; word < run.record_words; word++) {
        const ox_column column = ox_watch_columns[word];
        OX_TRY(ox_h5_expect(self->reader, column.path, shape));
        OX_TRY(ox_h5_read(self->reader, column.path, column.type, run, self->words, word));
    }
    qsort(self->words, run.count, run.record_words * sizeof(uint64_t), by_leading_columns);
    ox_text_add(&self->text, "batch,source,objective,vertex,distance,parent\n");
    for (uint64_t i = 0; i < run.count; i++) {
        const uint64_t *row = self->words + i * run.record_words;
        if ((tree.source != OX_NO_NAME && row[OX_WATCH_SOURCE] != (uint64_t)tree.source) ||
            (tree.has_objective && row[OX_WATCH_OBJECTIVE] != tree.objective))
            continue;
        for (size_t word = 0; word < run.record_words; word++)
            add_cell(&self->text, ox_watch_columns[word].type, row[word]);
        end_row(&self->text);
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}
