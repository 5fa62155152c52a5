// A matrix of distances as an analytic: its tables and its datasets. The algorithms are in
// src/matrix/matrix.c and impact.c.
#include "sssp/analytic.h"
#include "base/memory.h"
#include "matrix/impact.h"
#include "matrix/settings.h"
#include "matrix/stored.h"
#include "matrix/summary.h"

static const char baseline_path[] = "resume/matrix/baseline", trips_path[] = "resume/matrix/trips";

typedef struct {
    const ox_matrix_settings *settings;
    const ox_text *labels;
    ox_matrix matrix;
    ox_matrix_rows baseline, trips; // the second has one objective, and is NULL without a demand
    ox_changes impact;              // the table's rows, on every rank
    uint64_t batch;                 // the latest
} matrix_state;

static bool is_wanted(const void *settings) {
    return ((const ox_matrix_settings *)settings)->sources.count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    const ox_matrix_settings *self = settings;
    needs->named[needs->named_count++] =
        (ox_named_vertices){self->sources.names, self->sources.count, true};
    needs->named[needs->named_count++] =
        (ox_named_vertices){self->targets.names, self->targets.count, true};
    needs->for_paths = true;
}

static ox_status create(void *state, const ox_setup *setup) {
    matrix_state *self = state;
    const ox_matrix_settings *settings = setup->settings;
    *self = (matrix_state){.settings = settings,
                           .labels = setup->labels,
                           .matrix = {.graph = setup->graph,
                                      .replica = setup->replica,
                                      .sources = settings->sources.names,
                                      .targets = settings->targets.names,
                                      .source_count = settings->sources.count,
                                      .target_count = settings->targets.count,
                                      .may_recompute = setup->strategy == OX_STRATEGY_AUTO,
                                      .has_scenarios = setup->has_scenarios,
                                      .memory_budget = setup->memory_budget},
                           .impact.words = OX_IMPACT_COLUMNS,
                           .batch = setup->batch};
    return OX_OK;
}

static void destroy(void *state) {
    matrix_state *self = state;
    ox_device_free(self->matrix.graph->device, self->trips.distances);
    ox_device_free(self->matrix.graph->device, self->baseline.distances);
    ox_matrix_free(&self->matrix);
    ox_changes_free(&self->impact);
}

static uint32_t replica_uses(const void *state, bool for_updates) {
    return ox_matrix_wants_replica(&((const matrix_state *)state)->matrix) ? OX_USES_WEIGHTED : 0;
}

static ox_status leave_replica(void *state) {
    ox_matrix_drop_trees(&((matrix_state *)state)->matrix);
    return OX_OK;
}

// Collective.
static ox_status open_matrix(matrix_state *self) {
    return self->matrix.shares > 0 ? OX_OK
                                   : ox_matrix_open(&self->matrix, 1 + self->settings->has_demand);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    matrix_state *self = state;
    OX_TRY(open_matrix(self));
    return ox_matrix_refresh(&self->matrix, batch, recomputed);
}

static ox_status allocate_baseline(matrix_state *self) {
    ox_device *device = self->matrix.graph->device;
    self->baseline = self->trips = self->matrix.rows;
    self->trips.objectives = 1;
    self->baseline.distances =
        ox_device_grow(device, NULL, ox_matrix_bytes(&self->baseline), OX_UNFILLED);
    self->trips.distances =
        self->settings->has_demand
            ? ox_device_grow(device, NULL, ox_matrix_bytes(&self->trips), OX_UNFILLED)
            : NULL;
    return ox_device_status(device);
}

static ox_status record(void *state, const ox_batch *batch) {
    matrix_state *self = state;
    const ox_matrix *matrix = &self->matrix;
    if (batch != NULL)
        return ox_impact_of_batch(matrix, self->baseline, self->trips.distances, ++self->batch,
                                  &self->impact);
    OX_TRY(allocate_baseline(self));
    ox_device_copy(matrix->graph->device, self->baseline.distances, matrix->rows.distances,
                   ox_matrix_bytes(&matrix->rows));
    return self->settings->has_demand
               ? ox_demand_scatter(&self->settings->demand, matrix, self->trips.distances)
               : OX_OK;
}

static void forget(void *state, uint64_t batch) {
    matrix_state *self = state;
    self->impact.count -= (self->batch + 1 - batch) * self->matrix.rows.objectives;
    self->batch = batch - 1;
}

static ox_status suppose(void *state, const ox_scenarios *scenarios, bool *is_same) {
    matrix_state *self = state;
    ox_changes *rows = &self->impact;
    const size_t known = rows->count, added = (size_t)scenarios->count * self->baseline.objectives;
    self->batch += is_same == NULL ? scenarios->count : 0;
    OX_TRY(ox_impact_of_scenarios(&self->matrix, scenarios, self->trips.distances,
                                  self->batch + 1 - scenarios->count, rows));
    if (is_same == NULL)
        return OX_OK;
    *is_same = memcmp(ox_changes_at(rows, known - added), ox_changes_at(rows, known),
                      added * rows->words * sizeof(uint64_t)) == 0;
    rows->count = known;
    return OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    return ox_matrix_hash(&((const matrix_state *)state)->matrix, hash);
}

static ox_status describe(void *state, ox_text *summary) {
    const matrix_state *self = state;
    OX_TRY(ox_matrix_describe(&self->matrix, self->trips.distances, summary));
    ox_impact_describe(&self->matrix, &self->impact, self->labels, summary);
    return OX_OK;
}

// The tables.

static ox_status check_matrix(const void *state, const ox_selection *selection) {
    const ox_matrix *matrix = &((const matrix_state *)state)->matrix;
    if (selection->source != OX_NO_NAME &&
        bsearch(&selection->source, matrix->sources, matrix->source_count, sizeof(ox_name),
                ox_by_word) == NULL)
        return OX_REFUSE("%s is no source of the matrix",
                         ox_naming_show(selection->typed, selection->source).text);
    return ox_check_objective("the graph", selection, matrix->rows.objectives);
}

// Ranks may call the sink unequally often, since it is collective only for a table that the engine
// writes. `words` has room for a row's records, and then for its distances.
static ox_status list_rows(const ox_matrix *matrix, const ox_selection *selection, uint64_t *words,
                           ox_listing_sink *sink, void *context) {
    const size_t targets = matrix->target_count;
    uint64_t *distances = words + targets * OX_MATRIX_COLUMNS;
    for (uint64_t row = 0; row < ox_matrix_first_rows(matrix); row++) {
        const ox_name source = matrix->own_sources[row];
        if (selection->source != OX_NO_NAME && selection->source != source)
            continue;
        OX_TRY(ox_device_read(matrix->graph->device, distances,
                              ox_matrix_row(&matrix->rows, row, (uint32_t)selection->objective),
                              targets * sizeof *distances));
        for (size_t i = 0; i < targets; i++) {
            uint64_t *record = words + i * OX_MATRIX_COLUMNS;
            record[OX_MATRIX_SOURCE] = (uint64_t)source;
            record[OX_MATRIX_TARGET] = (uint64_t)matrix->targets[i];
            record[OX_MATRIX_DISTANCE] = distances[i];
        }
        OX_TRY(sink(context,
                    &(ox_listed){.records = words, .count = targets, .words = OX_MATRIX_COLUMNS}));
    }
    return OX_OK;
}

static ox_status list_matrix(const void *state, const ox_selection *selection,
                             ox_listing_sink *sink, void *context) {
    const ox_matrix *matrix = &((const matrix_state *)state)->matrix;
    uint64_t *words;
    OX_NEW(words, matrix->target_count * (OX_MATRIX_COLUMNS + 1));
    const ox_status status = list_rows(matrix, selection, words, sink, context);
    free(words);
    return status;
}

static ox_status check_selection(const char *holder, const ox_selection *selection,
                                 uint64_t objectives) {
    return selection->source != OX_NO_NAME
               ? OX_REFUSE("the table impact sums over all sources, so it takes no `source`")
               : ox_check_objective(holder, selection, objectives);
}

static ox_status check_impact(const void *state, const ox_selection *selection) {
    return check_selection("the graph", selection,
                           ((const matrix_state *)state)->matrix.rows.objectives);
}

static ox_status open_impact(ox_table_reader *reader) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader->file, "matrix/distance", 3, &shape, NULL));
    OX_TRY(check_selection(reader->file->path, &reader->selection, shape.size[0]));
    return ox_table_open_columns(reader);
}

static bool selects(const ox_selection *selection, const uint64_t *row) {
    return !selection->has_objective || row[OX_IMPACT_OBJECTIVE] == selection->objective;
}

// The first rank lists them all.
static ox_status list_impact(const void *state, const ox_selection *selection,
                             ox_listing_sink *sink, void *context) {
    const matrix_state *self = state;
    const ox_listed part = ox_listed_by_first(self->matrix.graph, &self->impact);
    return sink(context, &part);
}

static const ox_column matrix_columns[OX_MATRIX_COLUMNS + 1] = {
    {"source", OX_H5_NAME}, {"target", OX_H5_NAME}, {"distance", OX_H5_REAL}};

static const ox_column impact_columns[OX_IMPACT_COLUMNS + 1] = {
    {"batch", OX_H5_COUNT},    {"label", OX_H5_TEXT},    {"objective", OX_H5_COUNT},
    {"longer", OX_H5_COUNT},   {"shorter", OX_H5_COUNT}, {"cut_off", OX_H5_COUNT},
    {"added_cost", OX_H5_REAL}};

enum { MATRIX, IMPACT };

static const ox_result results[] = {
    [MATRIX] = {.layout = {.name = "matrix",
                           .group = "matrix",
                           .absent = "matrix; 'oxbow run `zones` `matrix`' computes one",
                           .columns = matrix_columns,
                           .keys = 2,
                           .has_selection = true,
                           .open = ox_matrix_open_table,
                           .read = ox_matrix_read_table},
                .check = check_matrix,
                .list = list_matrix},
    [IMPACT] = {.layout = {.name = "impact",
                           .group = "impact",
                           .absent = "impact of batches; 'oxbow run `zones` `matrix`' finds it",
                           .columns = impact_columns,
                           .keys = OX_IMPACT_OBJECTIVE + 1,
                           .is_read_whole = true,
                           .has_selection = true,
                           .selects = selects,
                           .open = open_impact},
                .check = check_impact,
                .list = list_impact},
    {.layout.name = NULL}};

// Files.

static ox_status write_matrix(void *state, ox_h5 *file) {
    const ox_matrix *matrix = &((const matrix_state *)state)->matrix;
    OX_TRY(ox_h5_put(file, "matrix/source", OX_H5_NAME, (ox_h5_shape){1, {matrix->source_count}},
                     matrix->sources));
    OX_TRY(ox_h5_put(file, "matrix/target", OX_H5_NAME, (ox_h5_shape){1, {matrix->target_count}},
                     matrix->targets));
    return ox_matrix_write_rows(matrix, matrix->rows, "matrix/distance", file);
}

// Between scenarios the matrix is its own baseline.
static ox_status keep(void *state, ox_h5 *file) {
    const matrix_state *self = state;
    if (!self->matrix.has_scenarios)
        OX_TRY(ox_matrix_write_rows(&self->matrix, self->baseline, baseline_path, file));
    return self->settings->has_demand
               ? ox_matrix_write_rows(&self->matrix, self->trips, trips_path, file)
               : OX_OK;
}

static ox_status restore_impact(matrix_state *self, const ox_h5_reader *reader) {
    const ox_table_layout *layout = &results[IMPACT].layout;
    char path[OX_H5_PATH_BYTES];
    ox_h5_shape rows;
    OX_TRY(ox_h5_inspect(reader, ox_column_path(layout, impact_columns, path), 1, &rows, NULL));
    if (rows.size[0] % self->baseline.objectives != 0 ||
        rows.size[0] / self->baseline.objectives > self->batch)
        return OX_REFUSE("%s is damaged: its impact does not fit its batches", reader->path);
    return ox_table_read_rows(reader, layout, 0, rows.size[0], &self->impact);
}

// The trees are computed when they are next needed.
static ox_status restore(void *state, const ox_h5_reader *reader) {
    matrix_state *self = state;
    const ox_matrix *matrix = &self->matrix;
    OX_TRY(open_matrix(self));
    OX_TRY(allocate_baseline(self));
    OX_TRY(ox_matrix_read_rows(matrix, matrix->rows, "matrix/distance", reader));
    OX_TRY(ox_matrix_read_rows(matrix, self->baseline,
                               matrix->has_scenarios ? "matrix/distance" : baseline_path, reader));
    if (self->settings->has_demand)
        OX_TRY(ox_matrix_read_rows(matrix, self->trips, trips_path, reader));
    return restore_impact(self, reader);
}

const ox_analytic ox_matrix_analytic = {.name = "matrix",
                                        .may_reverse = true,
                                        .shared_options = ox_source_options,
                                        .options = ox_matrix_options,
                                        .results = results,
                                        .settings_bytes = sizeof(ox_matrix_settings),
                                        .state_bytes = sizeof(matrix_state),
                                        .configure = ox_matrix_configure,
                                        .release = ox_matrix_release,
                                        .is_wanted = is_wanted,
                                        .add_needs = add_needs,
                                        .sign = ox_matrix_sign,
                                        .create = create,
                                        .destroy = destroy,
                                        .replica_uses = replica_uses,
                                        .leave_replica = leave_replica,
                                        .after = after,
                                        .record = record,
                                        .forget = forget,
                                        .suppose = suppose,
                                        .digest = digest,
                                        .describe = describe,
                                        .write = write_matrix,
                                        .keep = keep,
                                        .restore = restore};
