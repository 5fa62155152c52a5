// The trees as MOSP-CUDA writes them: a folder for each, and a line for every vertex from 0.
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "io/export/exporter.h"
#include "io/outputs/claims.h"

enum { MOST_LINES_A_VERTEX = 1000 }; // names that are sparser would make files of nothing but gaps

typedef struct {
    ox_exporter *exporter;
    char folder[PATH_MAX];
    ox_h5_run tree;
    uint64_t shift;
} tree_files;

static ox_status make_folder(const char *path) {
    return mkdir(path, 0777) == 0 || ox_is_folder(path)
               ? OX_OK
               : OX_REFUSE("cannot make the folder %s: %s", path, strerror(errno));
}

// Without a record, the vertex is one that the graph lacks.
static void add_line(const tree_files *self, uint64_t vertex, const uint64_t *record,
                     size_t first_word) {
    ox_text *text = &self->exporter->text;
    ox_text_add_name(text, NULL, (ox_name)vertex, ' ');
    const size_t end = first_word == OX_TREE_COSTS ? self->tree.record_words : first_word + 1;
    for (size_t word = first_word; word < end; word++) {
        ox_shown shown = {"INF"};
        if (word == OX_TREE_PARENT)
            shown = record == NULL || (ox_name)record[word] == OX_NO_NAME
                        ? (ox_shown){"-1"}
                        : ox_show_whole(record[word] - self->shift);
        else if (record != NULL && isfinite(ox_double_of(record[word])))
            shown = ox_show_exact(ox_double_of(record[word]));
        ox_text_add_bytes(text, " ", 1);
        ox_text_add_bytes(text, shown.text, strlen(shown.text));
    }
    ox_text_add_bytes(text, "\n", 1);
}

static ox_status write_lines(const tree_files *self, size_t word) {
    ox_exporter *exporter = self->exporter;
    for (uint64_t vertex = 0, i = 0; i < self->tree.count; vertex++) {
        const uint64_t *record = exporter->words + i * self->tree.record_words;
        const bool exists = record[OX_TREE_VERTEX] - self->shift <= vertex;
        add_line(self, vertex, exists ? record : NULL, word);
        i += exists;
        if (exporter->text.length >= OX_ROWS_AT_A_TIME)
            OX_TRY(ox_exporter_flush(exporter));
    }
    return ox_exporter_flush(exporter);
}

static ox_status write_file(const tree_files *self, const char *name, size_t word) {
    char path[2 * PATH_MAX];
    ox_claims claims = {0};
    ox_text_output output = {0};
    snprintf(path, sizeof path, "%s/%s", self->folder, name);
    ox_status status = ox_claims_add_output(&claims, NULL, path, OX_OUTPUT_TEXT);
    if (status == OX_OK)
        status = ox_claims_add_input(&claims, self->exporter->reader->path);
    if (status == OX_OK)
        status = ox_text_output_open(&output, path);
    self->exporter->out = output.file;
    if (status == OX_OK)
        status = write_lines(self, word);
    self->exporter->out = NULL;
    status = ox_text_output_finish(&output, status);
    ox_claims_release(&claims);
    return status;
}

static ox_status load_tree(tree_files *self) {
    ox_exporter *exporter = self->exporter;
    OX_TRY(ox_exporter_find_tree(exporter, &self->tree));
    OX_RESERVE(exporter->words, exporter->word_capacity,
               self->tree.record_words * self->tree.count + 1);
    OX_TRY(ox_exporter_read_tree(exporter, self->tree, exporter->words));
    if (self->tree.count == 0)
        return OX_OK;
    const uint64_t lowest = exporter->words[0],
                   highest = exporter->words[(self->tree.count - 1) * self->tree.record_words];
    if (lowest < self->shift)
        return OX_REFUSE("%s counts its vertices from 1 but has a vertex 0, for which MOSP's files "
                         "have no place",
                         exporter->reader->path);
    if (highest > INT32_MAX ||
        highest / MOST_LINES_A_VERTEX > self->tree.count + MOST_LINES_A_VERTEX)
        return OX_REFUSE(
            "MOSP's files have a line for every number up to the highest vertex, which is %" PRIu64
            " here; 'oxbow convert `renumber`' closes a graph's gaps",
            highest);
    return OX_OK;
}

static ox_status write_tree(ox_exporter *exporter, const char *parent) {
    const bool is_mosp = exporter->tree.is_mosp;
    tree_files self = {.exporter = exporter, .shift = exporter->naming.is_one_based};
    snprintf(self.folder, sizeof self.folder, "%s/%s%s", parent, is_mosp ? "combinedGraph" : "obj",
             is_mosp ? "" : ox_show_whole(exporter->tree.objective).text);
    OX_TRY(load_tree(&self));
    OX_TRY(make_folder(parent));
    OX_TRY(make_folder(self.folder));
    OX_TRY(
        write_file(&self, is_mosp ? "distancesCsr.txt" : "distancesUpdated.txt", OX_TREE_DISTANCE));
    OX_TRY(write_file(&self, is_mosp ? "SSSPTreeCsr.txt" : "SSSPTreeUpdated.txt", OX_TREE_PARENT));
    return is_mosp ? write_file(&self, "mospCosts.txt", OX_TREE_COSTS) : OX_OK;
}

// The combined tree comes along whenever it is from the chosen source.
static ox_status write_trees(ox_exporter *self, const char *folder) {
    const ox_h5_reader *reader = self->reader;
    const ox_tree_choice chosen = self->tree;
    ox_name combined = OX_NO_NAME;
    ox_h5_shape shape;
    OX_TRY(ox_naming_read_kind(reader, &self->naming));
    if (self->naming.is_text)
        return OX_REFUSE("MOSP's files cannot hold the labels of %s; 'oxbow convert `renumber`' "
                         "gives a graph numbers",
                         reader->path);
    OX_TRY(ox_exporter_find_tree(self, &(ox_h5_run){0}));
    if (ox_h5_has(reader, "mosp"))
        OX_TRY(
            ox_h5_read(reader, "mosp/source", OX_H5_NAME, (ox_h5_run){0, 0, 1, 1}, &combined, 0));
    if (chosen.source == OX_NO_NAME)
        OX_TRY(ox_h5_read(reader, chosen.is_mosp ? "mosp/source" : "sssp/source", OX_H5_NAME,
                          (ox_h5_run){0, 0, 1, 1}, &self->tree.source, 0));
    OX_TRY(ox_h5_inspect(reader, "sssp/distance", 3, &shape, NULL));
    self->tree.is_mosp = false;
    self->tree.has_objective = true;
    for (self->tree.objective = 0; self->tree.objective < shape.size[1]; self->tree.objective++)
        if (!chosen.has_objective || chosen.objective == self->tree.objective)
            OX_TRY(write_tree(self, folder));
    self->tree.is_mosp = true;
    self->tree.has_objective = false;
    return combined == self->tree.source && !chosen.has_objective ? write_tree(self, folder)
                                                                  : OX_OK;
}

ox_status ox_export_mosp_trees(const ox_h5_reader *reader, ox_tree_choice tree,
                               const char *folder) {
    ox_exporter self = {.reader = reader, .tree = tree};
    return ox_exporter_finish(&self, write_trees(&self, folder));
}
