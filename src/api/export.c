// oxbow_export, oxbow_path and oxbow_similar: a file's tables as text, or as an Open Matrix file.
#include <strings.h>

#include "api/options.h"
#include "api/provenance.h"
#include "api/similar.h"
#include "api/table.h"
#include "engine/export_mosp.h"
#include "engine/export_omx.h"
#include "engine/tables.h"
#include "io/maps/geojson.h"
#include "io/results/csv.h"

typedef struct {
    ox_context *context;
    ox_options options;
    const char *out;
    const char *coordinates_path; // for GeoJSON, and otherwise NULL
    ox_coordinates coordinates;
    ox_geojson_remarks remarks;
    ox_stored_table stored;
    ox_claims claims;
    ox_text_output output;
} exporter;

// Without `format`, the ending of `out` tells those that are named so.
static bool has_format(const exporter *self, const char *format) {
    const char *chosen = ox_options_text(&self->options, "format"),
               *out = ox_options_text(&self->options, "out");
    if (chosen == NULL && out != NULL)
        chosen = ox_has_suffix(out, ".omx")       ? "omx"
                 : ox_has_suffix(out, ".geojson") ? "geojson"
                                                  : NULL;
    return chosen != NULL && strcasecmp(chosen, format) == 0;
}

static ox_status begin(exporter *self, const char *path) {
    OX_TRY(ox_options_require(&self->options, "out"));
    self->out = ox_options_text(&self->options, "out");
    self->coordinates_path = ox_options_text(&self->options, "coordinates");
    if (has_format(self, "geojson") && self->coordinates_path == NULL)
        return OX_REFUSE("GeoJSON needs to know where the vertices lie; give `coordinates`");
    if (!has_format(self, "geojson") && self->coordinates_path != NULL)
        return OX_REFUSE("`coordinates` is for `format` geojson");
    return ox_stored_table_open(&self->stored, self->context, path, &self->options);
}

static ox_status claim_output(exporter *self, ox_output_kind kind) {
    OX_TRY(ox_claims_add_input(&self->claims, self->stored.file.path));
    OX_TRY(ox_claims_add_input(&self->claims, self->coordinates_path));
    OX_TRY(ox_claims_add_output(&self->claims, NULL, self->out, kind));
    return ox_spare_recorded_inputs(&self->stored.file, self->out);
}

static ox_status open_output(exporter *self) {
    OX_TRY(claim_output(self, OX_OUTPUT_TEXT));
    if (self->coordinates_path != NULL)
        OX_TRY(ox_coordinates_read(&self->coordinates, self->coordinates_path,
                                   self->stored.typed.is_text));
    return ox_text_output_open(&self->output, self->out);
}

static ox_status open_table(exporter *self, ox_table_entry table) {
    ox_stored_table *stored = &self->stored;
    OX_TRY(ox_table_open(&stored->table, &stored->file, table.layout, stored->selection));
    if (table.layout->is_estimate)
        ox_say(self->context, "the table %s holds estimates; 'oxbow info' gives their error",
               table.layout->name);
    return open_output(self);
}

static void remark_on_geojson(const exporter *self) {
    if (self->coordinates.exceed_degrees)
        ox_warn(self->context,
                "x and y in %s are not longitude and latitude, which GeoJSON's readers expect. "
                "They are written unchanged: in a GIS, set the layer's coordinate system to theirs",
                self->coordinates.path);
    if (self->remarks.unlocated > 0)
        ox_warn(self->context, "%s %s no place on the map: %s",
                ox_show_count(self->remarks.unlocated).text,
                self->remarks.unlocated == 1 ? "row has" : "rows have", self->remarks.cause);
    if (self->remarks.has_long_numbers)
        ox_warn(self->context, "vertices or counts reach 2^53, where JSON's readers lose digits, "
                               "so their columns are written as text");
}

static ox_status finish(exporter *self, ox_status status) {
    if (status == OX_OK)
        remark_on_geojson(self);
    ox_coordinates_free(&self->coordinates);
    ox_stored_table_close(&self->stored);
    status = ox_text_output_finish(&self->output, status);
    ox_claims_release(&self->claims);
    return status;
}

static ox_status export_for_mosp(exporter *self, const ox_table_layout *layout) {
    enum { CYCLES, DISTANCES, COMBINED };
    int kind;
    if (ox_choose(layout->name, "cycles|distances|mosp", &kind) != OX_OK)
        return OX_REFUSE("MOSP has no files for the table %s, only for distances, mosp and cycles",
                         layout->name);
    if (kind == CYCLES) {
        OX_TRY(ox_table_check_selection(layout, &self->stored.selection));
        OX_TRY(open_output(self));
        return ox_export_mosp_cycles(&self->stored.file, self->output.file);
    }
    if (strcmp(self->out, "-") == 0)
        return OX_REFUSE("MOSP's trees are several files; name their folder with `out`");
    OX_TRY(ox_export_mosp_trees(&self->stored.file, self->stored.selection, kind == COMBINED,
                                self->out));
    if (self->stored.typed.is_one_based)
        ox_say(self->context, "MOSP's files count from 0, so the vertices are shifted by one");
    return OX_OK;
}

static ox_status export_as_omx(exporter *self, const char *path, const ox_table_layout *layout) {
    ox_stored_table *stored = &self->stored;
    if (strcmp(layout->name, "matrix") != 0)
        return OX_REFUSE("an Open Matrix (OMX) file holds the table matrix, and not %s",
                         layout->name);
    OX_TRY(
        ox_options_refuse(&self->options, "source",
                          "does not go with an Open Matrix (OMX) file, which holds all sources"));
    OX_TRY(begin(self, path));
    if (ox_is_pipe(self->out))
        return OX_REFUSE("an Open Matrix (OMX) file is HDF5, which cannot go to standard output or "
                         "a pipe; name a file with `out`");
    OX_TRY(ox_table_open(&stored->table, &stored->file, layout, stored->selection));
    OX_TRY(claim_output(self, OX_OUTPUT_HDF5));
    return ox_export_omx(&self->context->comm, &stored->table, self->out);
}

static ox_status export_table(exporter *self, const char *path, const char *name,
                              const oxbow_setting *settings) {
    ox_table_entry table;
    OX_TRY(ox_require(path, "path"));
    OX_TRY(ox_require(name, "table's name"));
    OX_TRY(ox_options_of("export", settings, &self->options));
    OX_TRY(ox_table_find(name, &table));
    const bool keeps_unlocated = ox_options_flag(&self->options, "keep-unlocated");
    if (keeps_unlocated && !has_format(self, "geojson"))
        return OX_REFUSE("`keep-unlocated` is for `format` geojson");
    if (has_format(self, "omx"))
        return export_as_omx(self, path, table.layout);
    OX_TRY(begin(self, path));
    if (has_format(self, "mosp"))
        return export_for_mosp(self, table.layout);
    if (has_format(self, "geojson")) {
        OX_TRY(ox_geojson_check_layout(table.layout));
        OX_TRY(open_table(self, table));
        return ox_geojson_write_table(&self->stored.table, &self->coordinates, keeps_unlocated,
                                      self->output.file, &self->remarks);
    }
    OX_TRY(open_table(self, table));
    ox_csv_writer writer = {.out = self->output.file,
                            .is_edge_list = table.layout->columns == ox_edges_layout.columns};
    return ox_table_scan(&self->stored.table, ox_csv_write, &writer);
}

static ox_status export_path(exporter *self, const char *path, const oxbow_setting *settings) {
    ox_table_entry table;
    ox_name to = 0;
    bool reached = true;
    OX_TRY(ox_require(path, "path"));
    OX_TRY(ox_options_of("path", settings, &self->options));
    OX_TRY(ox_options_require(&self->options, "to"));
    const bool is_mosp = ox_options_flag(&self->options, "mosp");
    bool is_nearest = ox_options_flag(&self->options, "nearest");
    if (is_mosp && is_nearest)
        return OX_REFUSE("`mosp` and `nearest` are different paths; give one of them");
    OX_TRY(begin(self, path));
    is_nearest |=
        !ox_h5_has(&self->stored.file, "sssp") && ox_h5_has(&self->stored.file, "nearest");
    OX_TRY(ox_table_find(is_mosp ? "mosp" : is_nearest ? "nearest" : "distances", &table));
    OX_TRY(ox_options_name(&self->options, "to", &self->stored.typed, &to));
    OX_TRY(open_table(self, table));
    if (has_format(self, "geojson"))
        OX_TRY(ox_geojson_write_path(&self->stored.table, to, &self->coordinates, self->output.file,
                                     &reached, &self->remarks));
    else
        OX_TRY(ox_table_trace(&self->stored.table, to, ox_csv_write,
                              &(ox_csv_writer){.out = self->output.file}, &reached));
    const ox_excerpt vertex = ox_naming_show(&self->stored.typed, to);
    const char *ends[] = {is_nearest ? "any site" : "the source", vertex.text};
    if (!reached)
        ox_warn(self->context, "no path leads from %s to %s", ends[self->stored.table.is_reversed],
                ends[!self->stored.table.is_reversed]);
    return OX_OK;
}

static ox_status export_similar(exporter *self, const char *path, const oxbow_setting *settings) {
    OX_TRY(ox_require(path, "path"));
    OX_TRY(ox_options_of("similar", settings, &self->options));
    OX_TRY(begin(self, path));
    OX_TRY(open_output(self));
    return ox_list_similar(self->context, &self->stored.file, &self->options, ox_csv_write,
                           &(ox_csv_writer){.out = self->output.file});
}

oxbow_status oxbow_export(oxbow_context *context, const char *path, const char *table,
                          const oxbow_setting *settings) {
    OX_REQUIRE_HANDLE(context);
    const ox_call call = ox_call_begin(context);
    exporter self = {.context = &context->base};
    return ox_call_end_alone(call, finish(&self, export_table(&self, path, table, settings)));
}

oxbow_status oxbow_path(oxbow_context *context, const char *path, const oxbow_setting *settings) {
    OX_REQUIRE_HANDLE(context);
    const ox_call call = ox_call_begin(context);
    exporter self = {.context = &context->base};
    return ox_call_end_alone(call, finish(&self, export_path(&self, path, settings)));
}

oxbow_status oxbow_similar(oxbow_context *context, const char *path,
                           const oxbow_setting *settings) {
    OX_REQUIRE_HANDLE(context);
    const ox_call call = ox_call_begin(context);
    exporter self = {.context = &context->base};
    return ox_call_end_alone(call, finish(&self, export_similar(&self, path, settings)));
}
