// The DynaMOSP heuristic (IPDPS 2025): the shortest-path tree of the graph that holds the edges of
// a source's trees, an edge being lighter the more trees hold it.
//
// Two forests follow the source's: the combined tree, and the real costs along it. Each is updated
// from the trail of the one before, as that one is from the batch.
#include <inttypes.h>

#include "base/memory.h"
#include "kernels/mosp/kernels.h"
#include "sssp/restore.h"
#include "sssp/sssp.h"

enum { EDGES_IN_A_WIDTH = 4 }; // the first window of a flood spans this many of the heaviest

enum { MOST_PREFERENCE = 1 << 20 }; // of their least common multiple

typedef struct {
    bool is_wanted;
    ox_name source;
    size_t preference_count; // 0 for all 1
    uint64_t preferences[OX_MAX_OBJECTIVES];
} mosp_settings;

typedef struct {
    const ox_forester *trees;
    ox_forester combined, costs;
    uint64_t preferences[OX_MAX_OBJECTIVES];
    double scale[OX_MAX_OBJECTIVES];
} mosp;

static void introduce(ox_pass *pass) {
    if (pass->graph->local.partition.ranks > 1)
        OX_LAUNCH(pass->device, mosp_introduce, &pass->work, .count = pass->edited);
}

static void sever_combined(ox_pass *pass) {
    introduce(pass);
    ox_launch_combined_sever(pass->device, &pass->work,
                             ox_pass_items(pass, pass->work.cause.count));
}

static void mend_combined(ox_pass *pass) {
    ox_launch_combined_pull(pass->device, &pass->work, ox_pass_dirty(pass));
    OX_LAUNCH(pass->device, combined_offer, &pass->work, .count = pass->work.cause.count);
}

static ox_status settle_combined(ox_pass *pass) {
    ox_launch_combined_settle(pass->device, &pass->work, ox_pass_dirty(pass));
    return OX_OK;
}

static void sever_costs(ox_pass *pass) {
    introduce(pass);
    OX_LAUNCH(pass->device, costs_sever, &pass->work,
              .count = pass->work.cause.count * pass->forest->objectives);
    OX_LAUNCH(pass->device, costs_reweigh, &pass->work, .count = pass->edited);
}

static void mend_costs(ox_pass *pass) {
    ox_launch_costs_pull(pass->device, &pass->work, ox_pass_dirty(pass));
}

static const ox_method combining = {sever_combined, mend_combined, settle_combined};
static const ox_method costing = {sever_costs, mend_costs, NULL};

static ox_status least_common_multiple(const uint64_t *preferences, size_t count, uint64_t *scale) {
    *scale = 1;
    for (size_t k = 0; k < count; k++) {
        const uint64_t step = *scale;
        while (*scale % preferences[k] != 0 && *scale <= MOST_PREFERENCE)
            *scale += step;
        if (*scale > MOST_PREFERENCE)
            return OX_REFUSE("their least common multiple must be at most %d", MOST_PREFERENCE);
    }
    return OX_OK;
}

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
    return least_common_multiple(self->preferences, count, &(uint64_t){0});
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
    ox_sssp_settings *paths = given->basis;
    self->is_wanted = ox_options_text(given->options, "mosp") != NULL;
    OX_TRY(ox_options_name(given->options, "mosp", given->naming, &self->source));
    OX_TRY(read_preferences(self, given->options));
    if (!self->is_wanted)
        return OX_OK;
    if (ox_sssp_find_source(paths, self->source) == paths->source_count) {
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
        ((ox_sssp_settings *)basis)->is_implied = false;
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

static ox_status weigh_trees(mosp *self, const mosp_settings *settings, ox_guide *guide) {
    const uint32_t trees = self->trees->forest.objectives;
    if (settings->preference_count != 0 && settings->preference_count != trees)
        return OX_REFUSE("`preferences` needs one number for each objective: the graph has %u, and "
                         "it gives %zu",
                         trees, settings->preference_count);
    for (uint32_t k = 0; k < trees; k++)
        self->preferences[k] = settings->preference_count != 0 ? settings->preferences[k] : 1;
    uint64_t scale;
    OX_TRY(least_common_multiple(self->preferences, trees, &scale));
    *guide = (ox_guide){.trees = trees, .full = (uint32_t)scale * (trees + 1)};
    for (uint32_t k = 0; k < trees; k++)
        guide->discount[k] = (uint32_t)(scale / self->preferences[k]);
    self->scale[0] = 1.0 / (EDGES_IN_A_WIDTH * (double)guide->full);
    return OX_OK;
}

static ox_status create(void *state, const ox_setup *setup) {
    mosp *self = state;
    ox_graph *graph = setup->graph;
    const mosp_settings *settings = setup->settings;
    self->trees = ox_sssp_forester(
        setup->basis, ox_sssp_find_source(ox_sssp_settings_of(setup->basis), settings->source),
        true);
    const ox_forester either = {.graph = graph,
                                .scale = self->scale,
                                .impatient = self->trees->impatient,
                                .forest.source = self->trees->forest.source};
    self->combined = self->costs = either;
    self->combined.method = &combining;
    self->combined.forest.measure = OX_COMBINED;
    self->combined.forest.objectives = 1;
    self->costs.method = &costing;
    self->costs.forest.measure = OX_COSTS;
    self->costs.forest.objectives = graph->objectives;
    self->costs.forest.guide.trees = 1;
    OX_TRY(weigh_trees(self, settings, &self->combined.forest.guide));
    OX_TRY(ox_forest_fit(&self->combined));
    return ox_forest_fit(&self->costs);
}

static void destroy(void *state) {
    mosp *self = state;
    ox_forest_free(&self->combined);
    ox_forest_free(&self->costs);
}

// A guide that was worth computing afresh has changed too much to be worth following.
static ox_status follow(ox_forester *forester, const ox_forester *guide, const ox_batch *batch) {
    forester->forest.guide.parent = guide->forest.parent;
    return batch == NULL || guide->recomputed ? ox_forest_compute(forester)
                                              : ox_forest_update(forester, batch, guide->trail);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    mosp *self = state;
    ox_device *device = self->combined.graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    OX_TRY(follow(&self->combined, self->trees, batch));
    OX_TRY(follow(&self->costs, &self->combined, batch));
    ox_scratch_release(device, frame);
    *recomputed = self->costs.recomputed;
    return OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    const mosp *self = state;
    *hash = 0;
    OX_TRY(ox_forest_digest(&self->combined, hash));
    return ox_forest_digest(&self->costs, hash);
}

static ox_status describe(void *state, ox_text *summary) {
    const mosp *self = state;
    const uint32_t objectives = self->costs.forest.objectives;
    ox_text_add(summary, "MOSP      from %s, preferences ",
                ox_naming_show(self->costs.graph->naming, self->costs.forest.source).text);
    for (uint32_t k = 0; k < objectives; k++)
        ox_text_add(summary, "%s%" PRIu64, k > 0 ? "," : "", self->preferences[k]);
    for (uint32_t k = 0; k < objectives; k++) {
        ox_tree_survey survey;
        OX_TRY(ox_forest_measure(&self->costs, k, &survey));
        ox_text_add(summary, "%s %s", k > 0 ? "," : ": the paths cost at most",
                    ox_show_exact(survey.farthest).text);
    }
    ox_text_add(summary, "\n");
    return OX_OK;
}

enum { NAME, PARENT, DISTANCE, COSTS }; // the columns of the table

static void fill(const void *state, const ox_selection *selection, ox_records records) {
    const mosp *self = state;
    ox_forest_fill(&self->combined, (ox_forest_columns){0, 1, DISTANCE, PARENT, 0}, records);
    ox_forest_fill(&self->costs, (ox_forest_columns){0, records.words - COSTS, COSTS, 0, 1},
                   records);
}

static void fill_listed(void *state, ox_records records) {
    fill(state, NULL, records);
}

static void trace(const void *state, const ox_selection *selection, ox_name *names, uint32_t room) {
    ox_forest_follow_parents(&((const mosp *)state)->combined, 0, names, room);
}

static ox_status refuse_objective(const ox_selection *selection) {
    return selection->has_objective
               ? OX_REFUSE("multi-objective paths have every objective; leave out `objective`")
               : OX_OK;
}

static ox_status check(const void *state, const ox_selection *selection) {
    const ox_name source = ((const mosp *)state)->combined.forest.source;
    if (selection->source != OX_NO_NAME && selection->source != source)
        return OX_REFUSE("there are no multi-objective paths from %s",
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
    return ox_sssp_find_stored_source(reader, "mosp/source", "multi-objective paths",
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
    const mosp *self = state;
    ox_graph *graph = self->costs.graph;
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
    return ox_graph_list(graph, &(ox_listing){.words = COSTS + graph->objectives,
                                              .fill = fill_listed,
                                              .fill_context = state,
                                              .sink = write_part,
                                              .sink_context = file});
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    static const ox_stored_forest combined = {"mosp/vertex", "mosp/distance", "mosp/parent", 0,
                                              NULL};
    static const ox_stored_forest costs = {"mosp/vertex", "mosp/cost", NULL, 0, NULL};
    mosp *self = state;
    self->combined.forest.guide.parent = self->trees->forest.parent;
    OX_TRY(ox_forest_load(&self->combined, reader, &combined));
    self->costs.forest.guide.parent = self->combined.forest.parent;
    return ox_forest_load(&self->costs, reader, &costs);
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
                .open = open_tree,
                .read = read_tree},
     .check = check,
     .fill = fill,
     .trace = trace},
    {.layout.name = NULL}};

const ox_analytic ox_mosp_analytic = {.name = "mosp",
                                      .state_bytes = sizeof(mosp),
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
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_paths,
                                      .restore = restore};
