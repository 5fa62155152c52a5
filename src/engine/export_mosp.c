// MOSP-CUDA has a folder for each tree, and a line for every vertex from 0.
#include "engine/export_mosp.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "engine/tables.h"
#include "io/outputs/claims.h"

enum { MOST_LINES_A_VERTEX = 1000 }; // names that are sparser would make files of nothing but gaps

typedef struct {
    ox_table_reader tree; // with all its rows loaded
    char folder[PATH_MAX];
    uint64_t shift;
} tree_files;

static ox_status make_folder(const char *path) {
    return mkdir(path, 0777) == 0 || ox_is_folder(path)
               ? OX_OK
               : OX_REFUSE("cannot make the folder %s: %s", path, strerror(errno));
}

// Without a record, the vertex is one that the graph lacks.
static void write_cell(const tree_files *self, const uint64_t *record, size_t column, FILE *out) {
    ox_shown shown = {"INF"};
    if (column == self->tree.layout->parent_column)
        shown = record == NULL || (ox_name)record[column] == OX_NO_NAME
                    ? (ox_shown){"-1"}
                    : ox_show_whole(record[column] - self->shift);
    else if (record != NULL && isfinite(ox_double_of(record[column])))
        shown = ox_show_exact(ox_double_of(record[column]));
    putc(' ', out);
    fputs(shown.text, out);
}

static void write_lines(const tree_files *self, size_t first, size_t end, FILE *out) {
    for (uint64_t vertex = 0, i = 0; i < self->tree.rows; vertex++) {
        const uint64_t *record = self->tree.records + i * self->tree.schema.count;
        const bool exists = record[0] - self->shift <= vertex;
        fputs(ox_show_whole(vertex).text, out);
        for (size_t column = first; column < end; column++)
            write_cell(self, exists ? record : NULL, column, out);
        putc('\n', out);
        i += exists;
    }
}

// It has the columns from `first` to before `end`.
static ox_status write_file(const tree_files *self, const char *name, size_t first, size_t end) {
    char path[2 * PATH_MAX];
    ox_claims claims = {0};
    ox_text_output output = {0};
    snprintf(path, sizeof path, "%s/%s", self->folder, name);
    ox_status status = ox_claims_add_output(&claims, NULL, path, OX_OUTPUT_TEXT);
    if (status == OX_OK)
        status = ox_claims_add_input(&claims, self->tree.file->path);
    if (status == OX_OK)
        status = ox_text_output_open(&output, path);
    if (status == OX_OK)
        write_lines(self, first, end, output.file);
    status = ox_text_output_finish(&output, status);
    ox_claims_release(&claims);
    return status;
}

static ox_status load_tree(tree_files *self) {
    ox_table_reader *tree = &self->tree;
    if (tree->is_reversed)
        return OX_REFUSE("%s was made with `reverse`, and MOSP's files cannot say that its paths "
                         "lead to the source; CSV has the same trees",
                         tree->file->path);
    if (tree->naming.is_text)
        return OX_REFUSE("MOSP's files cannot hold the labels of %s; 'oxbow convert `renumber`' "
                         "gives a graph numbers",
                         tree->file->path);
    self->shift = tree->naming.is_one_based;
    OX_TRY(ox_table_load_tree(tree));
    if (tree->rows == 0)
        return OX_OK;
    const uint64_t lowest = tree->records[0],
                   highest = tree->records[(tree->rows - 1) * tree->schema.count];
    if (lowest < self->shift)
        return OX_REFUSE("%s counts its vertices from 1 but has a vertex 0, for which MOSP's files "
                         "have no place",
                         tree->file->path);
    if (highest > INT32_MAX || highest / MOST_LINES_A_VERTEX > tree->rows + MOST_LINES_A_VERTEX)
        return OX_REFUSE(
            "MOSP's files have a line for every number up to the highest vertex, which is %" PRIu64
            " here; 'oxbow convert `renumber`' closes a graph's gaps",
            highest);
    return OX_OK;
}

static ox_status write_files(tree_files *self, bool is_combined, const char *parent) {
    const size_t distance = self->tree.layout->distance_column,
                 parents = self->tree.layout->parent_column;
    snprintf(self->folder, sizeof self->folder, "%s/%s%s", parent,
             is_combined ? "combinedGraph" : "obj",
             is_combined ? "" : ox_show_whole(self->tree.selection.objective).text);
    OX_TRY(load_tree(self));
    OX_TRY(make_folder(parent));
    OX_TRY(make_folder(self->folder));
    OX_TRY(write_file(self, is_combined ? "distancesCsr.txt" : "distancesUpdated.txt", distance,
                      distance + 1));
    OX_TRY(write_file(self, is_combined ? "SSSPTreeCsr.txt" : "SSSPTreeUpdated.txt", parents,
                      parents + 1));
    return is_combined ? write_file(self, "mospCosts.txt", OX_MAX(distance, parents) + 1,
                                    self->tree.schema.count)
                       : OX_OK;
}

static ox_status open_table(ox_table_reader *reader, const ox_h5_reader *file, const char *name,
                            ox_selection selection) {
    ox_table_entry table;
    OX_TRY(ox_table_find(name, &table));
    return ox_table_open(reader, file, table.layout, selection);
}

// Without a folder, it only checks the selection.
static ox_status write_tree(const ox_h5_reader *file, ox_selection selection, bool is_combined,
                            const char *folder) {
    tree_files self = {.shift = 0};
    ox_status status = open_table(&self.tree, file, is_combined ? "mosp" : "distances", selection);
    if (status == OX_OK && folder != NULL)
        status = write_files(&self, is_combined, folder);
    ox_table_close(&self.tree);
    return status;
}

// The combined tree comes along whenever it is from the chosen source.
ox_status ox_export_mosp_trees(const ox_h5_reader *file, ox_selection selection,
                               bool prefers_combined, const char *folder) {
    const ox_h5_slab first = {0, 0, 1, 1};
    ox_name combined = OX_NO_NAME;
    ox_h5_shape shape;
    OX_TRY(write_tree(file, selection, prefers_combined, NULL));
    if (ox_h5_has(file, "mosp"))
        OX_TRY(ox_h5_read(file, "mosp/source", OX_H5_NAME, first, &combined, 0));
    if (selection.source == OX_NO_NAME)
        OX_TRY(ox_h5_read(file, prefers_combined ? "mosp/source" : "sssp/source", OX_H5_NAME, first,
                          &selection.source, 0));
    OX_TRY(ox_h5_inspect(file, "sssp/distance", 3, &shape, NULL));
    for (uint64_t k = 0; k < shape.size[1]; k++)
        if (!selection.has_objective || selection.objective == k)
            OX_TRY(write_tree(file, (ox_selection){selection.source, true, k, selection.typed},
                              false, folder));
    return combined == selection.source && !selection.has_objective
               ? write_tree(file, selection, true, folder)
               : OX_OK;
}

// The rows are a batch, a length and a count, and come all at once.
static ox_status write_last_cycles(void *out, const ox_table_rows *rows) {
    const uint64_t *end = rows->records + 3 * rows->count, *last = end;
    uint64_t total = 0;
    for (; last > rows->records && last[-3] == end[-3]; last -= 3)
        if (__builtin_add_overflow(total, last[-1], &total))
            return OX_REFUSE("the total of the cycles is past 2^64 - 1; CSV has each count");
    fputs("# cycle_size, num_of_cycles\n", out);
    for (; last < end; last += 3)
        if (last[2] > 0)
            fprintf(out, "%" PRIu64 ", %" PRIu64 "\n", last[1], last[2]);
    fprintf(out, "Total, %" PRIu64 "\n", total);
    return OX_OK;
}

ox_status ox_export_mosp_cycles(const ox_h5_reader *file, FILE *out) {
    ox_table_reader reader = {0};
    if (ox_h5_read_count(file, "/", "scenarios", &(uint64_t){0}) == OX_OK)
        return OX_REFUSE(
            "%s has cycles for each scenario, and MOSP's file those of one graph; CSV has them all",
            file->path);
    ox_status status = open_table(&reader, file, "cycles", (ox_selection){.source = OX_NO_NAME});
    if (status == OX_OK)
        status = ox_table_scan(&reader, write_last_cycles, out);
    ox_table_close(&reader);
    return status;
}
