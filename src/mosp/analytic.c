// Multi-objective paths as an analytic: its options, its table and its datasets. The algorithm is
// in src/mosp/mosp.c.
#include <inttypes.h>

#include "base/memory.h"
#include "mosp/mosp.h"
#include "sssp/analytic.h"

typedef struct {
    bool is_wanted;
    ox_name source;
    size_t preference_count; // 0 for all 1
    uint64_t preferences[OX_MAX_OBJECTIVES];
} mosp_settings;

static const oxbow_option options[] = {
    {"mosp", "V", "Keep multi-objective paths from this source, and its shortest paths",
     OXBOW_IS_LIST | OXBOW_HAS_SOURCES},
    {"preferences", "P1,..",
     "For `mosp`: a whole number for each objective, lower if more important", OXBOW_IS_LIST},
    {0}};

static ox_status take_preferences(mosp_settings *self, const ox_name *numbers, size_t count) {
    if (!self->is_wanted)
        return OX_REFUSE("they are for `mosp`, which is not given");
    if (count > OX_MAX_OBJECTIVES)
        return OX_REFUSE("there are at most %d objectives", OX_MAX_OBJECTIVES);
    for (size_t k = 0; k < count; k++) {
        if (numbers[k] == 0)
            return OX_REFUSE("they are whole numbers from 1, and 1 is the most important");
        self->preferences[self->preference_count++] = (uint64_t)numbers[k];
    }
    return ox_mosp_least_common_multiple(self->preferences, count, &(uint64_t){0});
}

static ox_status read_preferences(mosp_settings *self, const ox_options *given) {
    ox_name *numbers = NULL;
    size_t count = 0;
    ox_status status = ox_options_names(given, "preferences", &(ox_naming){0}, &numbers, &count);
    if (status == OX_BAD_INPUT)
        ox_set_message("'%s' is not a list of whole numbers from 1",
                       ox_options_text(given, "preferences"));
    if (status == OX_OK && count > 0)
        status = take_preferences(self, numbers, count);
    free(numbers);
    return status == OX_BAD_INPUT ? ox_options_blame(given, "preferences") : status;
}

// Its source is a source of shortest paths too.
static ox_status configure(void *settings, const ox_configuration *given) {
    mosp_settings *self = settings;
    ox_paths_settings *paths = given->basis;
    self->is_wanted = ox_options_text(given->options, "mosp") != NULL;
    OX_TRY(ox_options_name(given->options, "mosp", given->naming, &self->source));
    OX_TRY(read_preferences(self, given->options));
    if (!self->is_wanted)
        return OX_OK;
    if (ox_paths_find_source(paths, self->source) == paths->source_count) {
        if (given->basis_is_fixed)
            return OX_REFUSE("%s is not among the sources of `sssp`, which is attached already",
                             ox_naming_show(given->naming, self->source).text);
        paths->sources[paths->source_count++] = self->source;
    }
    paths->is_implied = paths->source_count == 1;
    return OX_OK;
}

static void release(void *settings, void *basis) {
    if (((mosp_settings *)settings)->is_wanted)
        ((ox_paths_settings *)basis)->is_implied = false;
}

static bool is_wanted(const void *settings) {
    return ((const mosp_settings *)settings)->is_wanted;
}

static void add_needs(const void *settings, ox_needs *needs) {
    needs->objectives = (uint32_t)((const mosp_settings *)settings)->preference_count;
    needs->unblended_for = "mosp";
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const mosp_settings *self = settings;
    bool has_preferences = false;
    for (size_t k = 0; k < self->preference_count; k++)
        has_preferences |= self->preferences[k] != 1;
    ox_signature_add_names(signature, "mosp", naming, &self->source, 1);
    ox_signature_add_numbers(signature, "preferences", self->preferences,
                             has_preferences ? self->preference_count : 0);
}

static ox_status create(void *state, const ox_setup *setup) {
    const mosp_settings *settings = setup->settings;
    const uint32_t objectives = setup->graph->objectives;
    if (settings->preference_count != 0 && settings->preference_count != objectives)
        return OX_REFUSE("`preferences` needs one number for each objective: the graph has %u, and "
                         "it gives %zu",
                         objectives, settings->preference_count);
    uint64_t preferences[OX_MAX_OBJECTIVES];
    for (uint32_t k = 0; k < OX_MAX_OBJECTIVES; k++)
        preferences[k] = k < settings->preference_count ? settings->preferences[k] : 1;
    const size_t source =
        ox_paths_find_source(ox_paths_settings_of(setup->basis), settings->source);
    return ox_mosp_create(state, ox_paths_trees(setup->basis, source, true), preferences);
}

static void destroy(void *state) {
    ox_mosp_free(state);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    ox_mosp *self = state;
    OX_TRY(ox_mosp_update(self, batch));
    *recomputed = self->costs.recomputed;
    return OX_OK;
}

static ox_status leave_replica(void *state) {
    ox_mosp *self = state;
    return ox_sssp_is_partitioned(&self->combined) ? OX_OK : ox_mosp_update(self, NULL);
}

static ox_status digest(void *state, uint64_t *hash) {
    const ox_mosp *self = state;
    *hash = 0;
    OX_TRY(ox_sssp_digest(&self->combined, hash));
    return ox_sssp_digest(&self->costs, hash);
}

static ox_status describe(void *state, ox_text *summary) {
    const ox_mosp *self = state;
    const uint32_t objectives = self->costs.forest.objectives;
    ox_text_add(summary, "MOSP      %s %s, preferences ",
                ox_from_or_to(self->costs.partitioned->is_transpose),
                ox_naming_show(self->costs.partitioned->naming, self->costs.forest.source).text);
    for (uint32_t k = 0; k < objectives; k++)
        ox_text_add(summary, "%s%" PRIu64, k > 0 ? "," : "", self->preferences[k]);
    for (uint32_t k = 0; k < objectives; k++) {
        ox_tree_summary tree;
        OX_TRY(ox_sssp_summarize(&self->costs, k, &tree));
        ox_text_add(summary, "%s %s", k > 0 ? "," : ": the paths cost at most",
                    ox_show_exact(tree.farthest).text);
    }
    ox_text_add(summary, "\n");
    return OX_OK;
}

enum { NAME, PARENT, DISTANCE, COSTS }; // the columns of the table

static void fill(const void *state, const ox_selection *selection, ox_records records) {
    const ox_mosp *self = state;
    ox_sssp_fill(
        &self->combined,
        (ox_forest_columns){.objectives = 1, .distance_word = DISTANCE, .parent_word = PARENT},
        records);
    ox_sssp_fill(&self->costs,
                 (ox_forest_columns){
                     .objectives = records.words - COSTS, .distance_word = COSTS, .stride = 1},
                 records);
}

static void fill_listed(void *state, ox_records records) {
    fill(state, NULL, records);
}

static ox_graph holder(const void *state, const ox_selection *selection) {
    return ox_sssp_holder(&((const ox_mosp *)state)->combined);
}

static void trace(const void *state, const ox_selection *selection, ox_name *names, uint32_t room) {
    ox_sssp_trace(&((const ox_mosp *)state)->combined, 0, names, room);
}

static ox_status refuse_objective(const ox_selection *selection) {
    return selection->has_objective
               ? OX_REFUSE("multi-objective paths have every objective; leave out `objective`")
               : OX_OK;
}

static ox_status check(const void *state, const ox_selection *selection) {
    const ox_sssp *combined = &((const ox_mosp *)state)->combined;
    if (selection->source != OX_NO_NAME && selection->source != combined->forest.source)
        return OX_REFUSE("there are no multi-objective paths %s %s",
                         ox_from_or_to(combined->partitioned->is_transpose),
                         ox_naming_show(selection->typed, selection->source).text);
    return refuse_objective(selection);
}

static ox_status open_tree(ox_table_reader *reader) {
    static const char *const datasets[] = {"mosp/vertex", "mosp/distance", "mosp/parent"};
    ox_h5_shape costs;
    OX_TRY(refuse_objective(&reader->selection));
    OX_TRY(ox_h5_inspect(reader->file, "mosp/cost", 2, &costs, NULL));
    for (size_t i = 0; i < OX_COUNT_OF(datasets); i++)
        OX_TRY(ox_h5_expect(reader->file, datasets[i], (ox_h5_shape){1, {costs.size[1]}}));
    reader->schema = ox_schema_of(reader->layout, (uint32_t)costs.size[0]);
    reader->rows = costs.size[1];
    return ox_paths_find_stored_source(reader, "mosp/source", "multi-objective paths",
                                       &(uint64_t){0});
}

static ox_status read_tree(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    OX_TRY(ox_h5_read(reader->file, "mosp/vertex", OX_H5_NAME, run, records, NAME));
    OX_TRY(ox_h5_read(reader->file, "mosp/parent", OX_H5_NAME, run, records, PARENT));
    OX_TRY(ox_h5_read(reader->file, "mosp/distance", OX_H5_REAL, run, records, DISTANCE));
    for (; COSTS + run.row < run.record_words; run.row++)
        OX_TRY(ox_h5_read(reader->file, "mosp/cost", OX_H5_REAL, run, records, COSTS + run.row));
    return OX_OK;
}

static ox_status write_part(void *file, const ox_listed *part) {
    ox_h5_slab run = {0, part->first, part->count, part->words};
    OX_TRY(ox_h5_write(file, "mosp/vertex", run, part->records, NAME));
    OX_TRY(ox_h5_write(file, "mosp/distance", run, part->records, DISTANCE));
    OX_TRY(ox_h5_write(file, "mosp/parent", run, part->records, PARENT));
    for (; COSTS + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(file, "mosp/cost", run, part->records, COSTS + run.row));
    return OX_OK;
}

static ox_status write_paths(void *state, ox_h5 *file) {
    const ox_mosp *self = state;
    const ox_graph *graph = self->costs.partitioned;
    ox_graph held = holder(state, NULL);
    uint64_t vertices = graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &vertices, 1, 0));
    const ox_h5_shape column = {1, {vertices}}, costs = {2, {graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "mosp/source", OX_H5_NAME, (ox_h5_shape){1, {1}},
                     &self->costs.forest.source));
    OX_TRY(ox_h5_put(file, "mosp/preference", OX_H5_COUNT, (ox_h5_shape){1, {graph->objectives}},
                     self->preferences));
    OX_TRY(ox_h5_put(file, "mosp/vertex", OX_H5_NAME, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/distance", OX_H5_REAL, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/parent", OX_H5_NAME, column, NULL));
    OX_TRY(ox_h5_put(file, "mosp/cost", OX_H5_REAL, costs, NULL));
    return ox_graph_list(&held, &(ox_listing){.words = COSTS + graph->objectives,
                                              .fill = fill_listed,
                                              .fill_context = state,
                                              .sink = write_part,
                                              .sink_context = file});
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    static const ox_stored_forest combined = {
        .vertex = "mosp/vertex", .distance = "mosp/distance", .parent = "mosp/parent"};
    static const ox_stored_forest costs = {.vertex = "mosp/vertex", .distance = "mosp/cost"};
    return ox_mosp_restore(state, reader, &combined, &costs);
}

static const ox_column columns[] = {{"vertex", OX_H5_NAME},
                                    {"parent", OX_H5_NAME},
                                    {"combined_distance", OX_H5_REAL},
                                    {"cost_", OX_H5_REAL},
                                    {"", 0}};

static const ox_result results[] = {
    {.layout = {.name = "mosp",
                .group = "mosp",
                .absent = "multi-objective paths; 'oxbow run `mosp` V' computes them",
                .columns = columns,
                .keys = 1,
                .distance_column = DISTANCE,
                .parent_column = PARENT,
                .has_selection = true,
                .open = open_tree,
                .read = read_tree},
     .check = check,
     .fill = fill,
     .holder = holder,
     .trace = trace},
    {.layout.name = NULL}};

const ox_analytic ox_mosp_analytic = {.name = "mosp",
                                      .state_bytes = sizeof(ox_mosp),
                                      .basis = &ox_sssp_analytic,
                                      .options = options,
                                      .results = results,
                                      .settings_bytes = sizeof(mosp_settings),
                                      .configure = configure,
                                      .release = release,
                                      .is_wanted = is_wanted,
                                      .add_needs = add_needs,
                                      .sign = sign,
                                      .create = create,
                                      .destroy = destroy,
                                      .leave_replica = leave_replica,
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_paths,
                                      .restore = restore};
