// The tables of paths: a tree, one path in it, and the history of watched vertices.
#include <inttypes.h>

#include "base/memory.h"
#include "io/export/exporter.h"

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
        ox_text_add(&self->strings, "%s", *source > 0 ? ", " : "");
        ox_text_add_name(&self->strings, &self->naming.labels, (ox_name)self->words[*source], ',');
    }
    return OX_REFUSE("%s has no %spaths from %s; its sources are %s", self->reader->path,
                     self->tree.is_mosp ? "multi-objective " : "",
                     ox_naming_show(self->tree.typed, self->tree.source).text,
                     ox_text_string(&self->strings));
}

// Both set `tree` to all the rows of the chosen tree.
static ox_status find_shortest(ox_exporter *self, ox_h5_run *tree) {
    const ox_h5_reader *reader = self->reader;
    ox_h5_shape shape;
    OX_TRY(ox_exporter_require(
        self, "sssp", "shortest paths; 'oxbow run " OX_OPTION("sssp") " V' computes them"));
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
    *tree = (ox_h5_run){source * objectives + objective, 0, shape.size[2], OX_TREE_COSTS};
    return OX_OK;
}

static ox_status find_combined(ox_exporter *self, ox_h5_run *tree) {
    static const char *const columns[] = {"mosp/vertex", "mosp/distance", "mosp/parent"};
    ox_h5_shape costs;
    uint64_t source;
    if (self->tree.has_objective)
        return OX_REFUSE("multi-objective paths have every objective; leave out `objective`");
    OX_TRY(ox_exporter_require(
        self, "mosp", "multi-objective paths; 'oxbow run " OX_OPTION("mosp") " V' computes them"));
    OX_TRY(ox_h5_inspect(self->reader, "mosp/cost", 2, &costs, NULL));
    for (size_t i = 0; i < OX_COUNT_OF(columns); i++)
        OX_TRY(ox_h5_expect(self->reader, columns[i], (ox_h5_shape){1, {costs.size[1]}}));
    *tree =
        (ox_h5_run){0, 0, costs.size[1], OX_TREE_COSTS + OX_MIN(costs.size[0], OX_MAX_OBJECTIVES)};
    return find_source(self, "mosp/source", &source);
}

ox_status ox_exporter_find_tree(ox_exporter *self, ox_h5_run *tree) {
    return self->tree.is_mosp ? find_combined(self, tree) : find_shortest(self, tree);
}

// Finds the tree, and adds its table's header.
static ox_status begin_tree(ox_exporter *self, ox_h5_run *tree) {
    const bool is_mosp = self->tree.is_mosp;
    OX_TRY(ox_exporter_read_names(self));
    OX_TRY(ox_exporter_find_tree(self, tree));
    ox_text_add(&self->text,
                is_mosp ? "vertex,parent,combined_distance" : "vertex,distance,parent");
    for (size_t k = 0; OX_TREE_COSTS + k < tree->record_words; k++)
        ox_text_add(&self->text, ",cost_%zu", k);
    ox_text_add(&self->text, "\n");
    return OX_OK;
}

ox_status ox_exporter_read_tree(const ox_exporter *self, ox_h5_run run, uint64_t *records) {
    const ox_h5_reader *reader = self->reader;
    const bool is_mosp = self->tree.is_mosp;
    OX_TRY(ox_h5_read(reader, is_mosp ? "mosp/distance" : "sssp/distance", OX_H5_REAL, run, records,
                      OX_TREE_DISTANCE));
    OX_TRY(ox_h5_read(reader, is_mosp ? "mosp/parent" : "sssp/parent", OX_H5_NAME, run, records,
                      OX_TREE_PARENT));
    for (run.row = 0; OX_TREE_COSTS + run.row < run.record_words; run.row++)
        OX_TRY(ox_h5_read(reader, "mosp/cost", OX_H5_REAL, run, records, OX_TREE_COSTS + run.row));
    run.row = 0;
    return ox_h5_read(reader, is_mosp ? "mosp/vertex" : "sssp/vertex", OX_H5_NAME, run, records,
                      OX_TREE_VERTEX);
}

// Adds a field and its comma.
static void add_cell(ox_exporter *self, ox_h5_type type, uint64_t word) {
    if (type == OX_H5_REAL) {
        const ox_shown shown = ox_show_exact(ox_double_of(word));
        ox_text_add_bytes(&self->text, shown.text, strlen(shown.text));
    } else if ((ox_name)word != OX_NO_NAME) {
        ox_text_add_name(&self->text, type == OX_H5_NAME ? &self->naming.labels : NULL,
                         (ox_name)word, ',');
    }
    ox_text_add_bytes(&self->text, ",", 1);
}

static void end_row(ox_text *text) {
    if (text->status == OX_OK)
        text->data[text->length - 1] = '\n';
}

static void add_tree_row(ox_exporter *self, const uint64_t *record, size_t words) {
    add_cell(self, OX_H5_NAME, record[OX_TREE_VERTEX]);
    if (self->tree.is_mosp)
        add_cell(self, OX_H5_NAME, record[OX_TREE_PARENT]);
    add_cell(self, OX_H5_REAL, record[OX_TREE_DISTANCE]);
    if (!self->tree.is_mosp)
        add_cell(self, OX_H5_NAME, record[OX_TREE_PARENT]);
    for (size_t word = OX_TREE_COSTS; word < words; word++)
        add_cell(self, OX_H5_REAL, record[word]);
    end_row(&self->text);
}

ox_status ox_export_tree(ox_exporter *self) {
    ox_h5_run tree;
    OX_TRY(begin_tree(self, &tree));
    const uint64_t rows = ox_exporter_rows(self, tree.count);
    OX_RESERVE(self->words, self->word_capacity, tree.record_words * rows);
    for (ox_h5_run run = tree; run.first < tree.count; run.first += run.count) {
        run.count = OX_MIN(rows, tree.count - run.first);
        OX_TRY(ox_exporter_read_tree(self, run, self->words));
        if (self->naming.is_text)
            OX_TRY(ox_exporter_sort(
                self, (ox_records){self->words, run.count, (uint32_t)run.record_words}, 1, 1));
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
    OX_TRY(ox_exporter_read_tree(self, tree, self->words));
    size_t end = start;
    for (ox_name vertex = to; vertex != OX_NO_NAME; end++) {
        OX_RESERVE(self->words, self->word_capacity, end + 1);
        const uint64_t *record = bsearch(&vertex, self->words, tree.count,
                                         tree.record_words * sizeof *record, ox_by_word);
        if (record == NULL)
            return OX_REFUSE("%s has no vertex %s", self->reader->path,
                             ox_naming_show(self->tree.typed, vertex).text);
        if (end == start + tree.count)
            return OX_REFUSE("%s is damaged: its parents form a loop", self->reader->path);
        self->words[end] = (uint64_t)(record - self->words);
        vertex = (ox_name)record[OX_TREE_PARENT];
        *reached = ox_double_of(record[OX_TREE_DISTANCE]) == 0;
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

const ox_column ox_watch_columns[OX_WATCH_WORDS] = {
    {"watch/batch", OX_H5_COUNT}, {"watch/source", OX_H5_NAME},   {"watch/objective", OX_H5_COUNT},
    {"watch/vertex", OX_H5_NAME}, {"watch/distance", OX_H5_REAL}, {"watch/parent", OX_H5_NAME}};

// The file has the rows as the ranks found them.
ox_status ox_export_watch(ox_exporter *self) {
    const ox_tree_choice tree = self->tree;
    ox_h5_shape shape;
    ox_h5_run run;
    OX_TRY(ox_exporter_require(
        self, "watch", "watched vertices; 'oxbow run " OX_OPTION("watch") " V' records them"));
    OX_TRY(ox_exporter_read_names(self));
    OX_TRY(find_shortest(self, &run));
    OX_TRY(ox_h5_inspect(self->reader, ox_watch_columns[0].path, 1, &shape, NULL));
    run = (ox_h5_run){0, 0, shape.size[0], OX_WATCH_WORDS};
    OX_RESERVE(self->words, self->word_capacity, run.count * run.record_words + 1);
    for (size_t word = 0; word < run.record_words; word++) {
        const ox_column column = ox_watch_columns[word];
        OX_TRY(ox_h5_expect(self->reader, column.path, shape));
        OX_TRY(ox_h5_read(self->reader, column.path, column.type, run, self->words, word));
    }
    OX_TRY(ox_exporter_sort(self, (ox_records){self->words, run.count, OX_WATCH_WORDS},
                            OX_WATCH_VERTEX + 1, 1U << OX_WATCH_SOURCE | 1U << OX_WATCH_VERTEX));
    ox_text_add(&self->text, "batch,source,objective,vertex,distance,parent\n");
    for (uint64_t i = 0; i < run.count; i++) {
        const uint64_t *row = self->words + i * run.record_words;
        if ((tree.source != OX_NO_NAME && row[OX_WATCH_SOURCE] != (uint64_t)tree.source) ||
            (tree.has_objective && row[OX_WATCH_OBJECTIVE] != tree.objective))
            continue;
        for (size_t word = 0; word < run.record_words; word++)
            add_cell(self, ox_watch_columns[word].type, row[word]);
        end_row(&self->text);
        OX_TRY(ox_exporter_flush(self));
    }
    return OX_OK;
}
