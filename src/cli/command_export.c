// oxbow export and oxbow path: tables from an HDF5 file.

#include "cli/command.h"
#include "cli/incomplete.h"
#include "cli/progress.h"
#include "io/export/tables.h"
#include "io/outputs/claims.h"
#include "io/records/objectives.h"

static const ox_option tree_options[] = {
    {"source", "V", "The paths from this source; by default, the first", 0},
    {"objective", "I|NAME", "And for this objective, by its number or its name; by default, 0", 0},
    {"out", "PATH", "Write here instead of to standard output", 0},
    {0}};
static const ox_option export_options[] = {
    {"format", "csv|mosp",
     "mosp writes MOSP's files: trees into the folder of --out, or cycle counts", 0},
    {0}};
static const ox_option path_options[] = {
    {"to", "V", "The vertex where the path ends", 0},
    {"mosp", NULL, "The multi-objective path, with all its costs", 0},
    {0}};

typedef struct {
    const char *out;
    ox_tree_choice tree;
    ox_h5_reader reader;
    ox_naming naming;
    ox_claims claims;
    ox_text_output output;
} reading;

static ox_status find_objective(reading *self, const ox_options *options) {
    const ox_setting *setting = ox_options_setting(options, "objective");
    ox_objectives objectives;
    OX_TRY(ox_objectives_read(&self->reader, &objectives));
    return ox_objective_parse(&objectives, setting->value, &self->tree.objective) == OX_OK
               ? OX_OK
               : ox_options_blame(options, setting);
}

static ox_status begin(reading *self, const ox_options *options) {
    self->out = ox_options_text(options, "out");
    self->tree = (ox_tree_choice){.source = OX_NO_NAME,
                                  .has_objective = ox_options_text(options, "objective") != NULL,
                                  .is_mosp = ox_options_flag(options, "mosp"),
                                  .typed = &self->naming};
    OX_TRY(ox_h5_open(&self->reader, options->operands[0]));
    OX_TRY(ox_warn_if_incomplete(&self->reader));
    if (self->tree.has_objective)
        OX_TRY(find_objective(self, options));
    OX_TRY(ox_naming_read_kind(&self->reader, &self->naming));
    return ox_options_name(options, "source", &self->naming, &self->tree.source);
}

static ox_status open_output(reading *self) {
    OX_TRY(ox_claims_add_input(&self->claims, self->reader.path));
    OX_TRY(ox_claims_add_output(&self->claims, NULL, self->out, OX_OUTPUT_TEXT));
    return ox_text_output_open(&self->output, self->out);
}

static ox_status finish(reading *self, ox_status status) {
    ox_h5_close(&self->reader);
    ox_naming_free(&self->naming);
    status = ox_text_output_finish(&self->output, status);
    ox_claims_release(&self->claims);
    return status;
}

static ox_status print_for_mosp(reading *self, const char *table) {
    int kind;
    if (ox_choose(table, "cycles|distances|mosp", &kind) != OX_OK)
        return OX_REFUSE("MOSP has no files for the table %s, only for distances, mosp and cycles",
                         table);
    if (kind == 0) {
        OX_TRY(open_output(self));
        return ox_export_mosp_cycles(&self->reader, self->output.file);
    }
    if (self->out == NULL || strcmp(self->out, "-") == 0)
        return OX_REFUSE("MOSP's trees are several files; name their folder with --out");
    self->tree.is_mosp = kind == 2;
    OX_TRY(ox_export_mosp_trees(&self->reader, self->tree, self->out));
    if (self->naming.is_one_based)
        ox_say("MOSP's files count from 0, so the vertices are shifted by one");
    return OX_OK;
}

static ox_status print_table(reading *self, const ox_options *options) {
    int table;
    OX_TRY(ox_choose(options->operands[1], OX_TABLE_NAMES, &table));
    OX_TRY(begin(self, options));
    if (ox_options_choice(options, "format") != 0)
        return print_for_mosp(self, options->operands[1]);
    OX_TRY(open_output(self));
    return ox_export_table(&self->reader, table, self->tree, self->output.file);
}

static ox_status print_path(reading *self, const ox_options *options) {
    ox_name to = 0;
    bool reached = true;
    OX_TRY(ox_options_require(options, "to"));
    OX_TRY(begin(self, options));
    OX_TRY(ox_options_name(options, "to", &self->naming, &to));
    OX_TRY(open_output(self));
    OX_TRY(ox_export_path(&self->reader, self->tree, to, self->output.file, &reached));
    if (!reached)
        ox_warn("no path leads from the source to %s", ox_naming_show(&self->naming, to).text);
    return OX_OK;
}

static ox_status export_table(ox_comm *comm, ox_options *options) {
    reading self = {0};
    return finish(&self, print_table(&self, options));
}

static ox_status export_path(ox_comm *comm, ox_options *options) {
    reading self = {0};
    return finish(&self, print_path(&self, options));
}

const ox_command ox_export_command = {
    .name = "export",
    .operands = "FILE.h5 " OX_TABLE_NAMES,
    .purpose = "Print a table of results, or a graph's edges, as CSV",
    .examples = "  oxbow export day.h5 distances --source 42 --objective 1\n"
                "  oxbow export day.h5 cycles --out cycles.csv\n"
                "  oxbow export day.h5 mosp --format mosp --out trees\n",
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
