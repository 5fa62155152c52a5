// oxbow export and oxbow path: tables from an HDF5 file.
#include <inttypes.h>

#include "cli/command.h"
#include "cli/job.h"
#include "cli/progress.h"
#include "io/files.h"
#include "io/tables.h"

static const ox_option tree_options[] = {
    {"source", "V", "The paths from this source; by default, the first", 0},
    {"objective", "I", "And for this objective; by default, 0", 0},
    {"out", "PATH", "Write here instead of to standard output", 0},
    {0}};
static const ox_option export_options[] = {{"format", "csv", "CSV with a header", 0}, {0}};
static const ox_option path_options[] = {
    {"to", "V", "The vertex where the path ends", 0},
    {"mosp", NULL, "The multi-objective path, with all its costs", 0},
    {0}};

typedef struct {
    ox_tree_choice tree;
    ox_h5_reader reader;
    ox_text_output output;
} reading;

static ox_status begin(reading *self, const ox_options *options) {
    const char *out = ox_options_text(options, "out");
    self->tree = (ox_tree_choice){.source = OX_NO_NAME,
                                  .has_objective = ox_options_text(options, "objective") != NULL,
                                  .is_mosp = ox_options_flag(options, "mosp")};
    OX_TRY(ox_options_name(options, "source", &self->tree.source));
    OX_TRY(
        ox_options_number(options, "objective", 0, OX_MAX_OBJECTIVES - 1, &self->tree.objective));
    OX_TRY(ox_h5_open(&self->reader, options->operands[0]));
    OX_TRY(ox_check_plain_output(out, options->operands, 1));
    return ox_text_output_open(&self->output, out);
}

static ox_status finish(reading *self, ox_status status) {
    ox_h5_close(&self->reader);
    return ox_text_output_finish(&self->output, status);
}

static ox_status export_table(ox_world *world, ox_options *options) {
    int table;
    OX_TRY(ox_choose(options->operands[1], OX_TABLE_NAMES, &table));
    reading self = {0};
    ox_status status = begin(&self, options);
    if (status == OX_OK)
        status = ox_export_table(&self.reader, table, self.tree, self.output.file);
    return finish(&self, status);
}

static ox_status export_path(ox_world *world, ox_options *options) {
    ox_name to = 0;
    OX_TRY(ox_options_require(options, "to"));
    OX_TRY(ox_options_name(options, "to", &to));
    reading self = {0};
    bool reached = true;
    ox_status status = begin(&self, options);
    if (status == OX_OK)
        status = ox_export_path(&self.reader, self.tree, to, self.output.file, &reached);
    if (status == OX_OK && !reached)
        ox_warn("no path leads from the source to %" PRId64, to);
    return finish(&self, status);
}

const ox_command ox_export_command = {
    .name = "export",
    .operands = "FILE.h5 " OX_TABLE_NAMES,
    .purpose = "Print a table of results, or a graph's edges, as CSV",
    .examples = "  oxbow export day.h5 distances --source 42 --objective 1\n"
                "  oxbow export day.h5 cycles --out cycles.csv\n",
    .least_operands = 2,
    .most_operands = 2,
    .tables = {tree_options, export_options},
    .on_first_rank = true,
    .run = export_table};

const ox_command ox_path_command = {.name = "path",
                                    .operands = "FILE.h5 --to V",
                                    .purpose = "Print the path to a vertex, from the source on",
                                    .examples =
                                        "  oxbow path day.h5 --to 1000\n"
                                        "  oxbow path day.h5 --to 1000 --source 42 --objective 1\n"
                                        "  oxbow path day.h5 --to 1000 --mosp\n",
                                    .least_operands = 1,
                                    .most_operands = 1,
                                    .tables = {path_options, tree_options},
                                    .on_first_rank = true,
                                    .run = export_path};
