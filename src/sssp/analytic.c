// Shortest paths as an analytic: its options, its table and its datasets. The algorithm is in
// src/sssp/sssp.c.
#include "sssp/analytic.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "sssp/results.h"
#include "sssp/writing.h"

enum {
    MOST_ZONES = 1 << 24, // whose trees no machine would hold
    SHOWN_SOURCES = 8,    // in the summary or a message
};

struct ox_paths {
    ox_graph *graph;
    ox_replica *replica;
    const ox_paths_settings *settings;
    enum { UNPLACED, PARTITIONED, SHARED_OUT } placement; // of all the sources' trees
    ox_sssp *trees;                                       // these two are by source
    bool *keeps_changed;
    ox_weight_scale scale;
    ox_methods methods;
};

const oxbow_option ox_source_options[] = {
    {"sssp", "V[,V..]", "Keep shortest paths from these sources, for every objective",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES | OXBOW_HAS_SOURCES},
    {"sources", "FILE", "The same from the vertices of this file, one on each line",
     OXBOW_IS_PATH | OXBOW_HAS_SOURCES},
    {"zones", NULL, "The same from every zone of a TNTP network", OXBOW_HAS_SOURCES},
    {0}};

size_t ox_paths_find_source(const ox_paths_settings *settings, ox_name source) {
    size_t position = 0;
    while (position < settings->source_count && settings->sources[position] != source)
        position++;
    return position;
}

// A file or the zones may repeat a source.
ox_status ox_list_sources(ox_vertex_list *list, const ox_configuration *given) {
    const ox_options *set = given->options;
    OX_TRY(ox_vertex_list_take(list, set, "sssp", "source", given->naming));
    if (ox_options_text(set, "sources") != NULL)
        OX_TRY(ox_vertex_list_read(list, given->comm, ox_options_text(set, "sources"), "sssp",
                                   given->naming));
    const uint64_t zones = ox_options_flag(set, "zones") ? given->naming->zone_count : 0;
    if (ox_options_flag(set, "zones") && (zones == 0 || zones > MOST_ZONES)) {
        ox_set_message("the graph must be a TNTP network whose <NUMBER OF ZONES> is from 1 to %d, "
                       "or an HDF5 file that was made from one; `sources` takes any list",
                       MOST_ZONES);
        return ox_options_blame(set, "zones");
    }
    for (uint64_t zone = 1; zone <= zones; zone++)
        OX_TRY(ox_vertex_list_add(list, (ox_name)zone));
    return ox_vertex_list_drop_repeats(list, &(ox_name){0});
}

bool ox_sources_are_for_matrix(const ox_options *given) {
    return ox_options_flag(given, "matrix") && ox_options_text(given, "matrix-sources") == NULL;
}

static ox_status list_sources(ox_vertex_list *list, const ox_configuration *given) {
    if (!ox_sources_are_for_matrix(given->options))
        OX_TRY(ox_list_sources(list, given));
    OX_RESERVE(list->names, list->capacity, list->count + 1);
    return OX_OK;
}

static ox_status configure(void *settings, const ox_configuration *given) {
    ox_vertex_list list = {0};
    const ox_status status = list_sources(&list, given);
    *(ox_paths_settings *)settings =
        (ox_paths_settings){.sources = list.names, .source_count = list.count};
    return status;
}

static void release(void *settings, void *basis) {
    free(((ox_paths_settings *)settings)->sources);
}

static bool is_wanted(const void *settings) {
    return ((const ox_paths_settings *)settings)->source_count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    const ox_paths_settings *self = settings;
    needs->named[needs->named_count++] =
        (ox_named_vertices){self->sources, self->source_count, true};
    needs->for_paths = true;
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const ox_paths_settings *self = settings;
    if (!self->is_implied)
        ox_signature_add_names(signature, "sssp", naming, self->sources, self->source_count);
}

static ox_status create(void *state, const ox_setup *setup) {
    ox_paths *self = state;
    ox_graph *graph = setup->graph;
    *self = (ox_paths){.graph = graph,
                       .replica = setup->replica,
                       .settings = setup->settings,
                       .scale = ox_unit_weight_scale()};
    OX_NEW(self->trees, self->settings->source_count);
    OX_NEW(self->keeps_changed, self->settings->source_count);
    self->methods = (ox_methods){.trees = self->trees,
                                 .count = self->settings->source_count,
                                 .keeps_changed = self->keeps_changed};
    for (size_t i = 0; i < self->settings->source_count; i++) {
        self->trees[i] = (ox_sssp){
            .partitioned = graph,
            .steps = &ox_shortest_path_steps,
            .scale = self->scale.of_objective,
            .may_recompute = setup->strategy == OX_STRATEGY_AUTO,
            .memory_budget = setup->memory_budget,
            .forest = {.objectives = graph->objectives, .source = self->settings->sources[i]}};
    }
    return OX_OK;
}

static void destroy(void *state) {
    ox_paths *self = state;
    ox_methods_reset(&self->methods);
    for (size_t i = self->methods.count; i-- > 0;) // the device finds the latest memory first
        ox_sssp_free(&self->trees[i]);
    free(self->trees);
    free(self->keeps_changed);
}

const ox_sssp *ox_paths_trees(ox_paths *paths, size_t source, bool keeps_changed) {
    paths->keeps_changed[source] |= keeps_changed;
    return &paths->trees[source];
}

const ox_paths_settings *ox_paths_settings_of(const ox_paths *paths) {
    return paths->settings;
}

const ox_methods *ox_paths_methods(const ox_paths *paths) {
    return &paths->methods;
}

static uint32_t replica_uses(const void *state, bool for_updates) {
    const ox_paths *self = state;
    return self->placement != PARTITIONED &&
                   ox_sharing_sources_pays(self->graph, self->settings->source_count)
               ? OX_USES_WEIGHTED
               : 0;
}

static ox_status require_memory(const ox_paths *self) {
    const size_t sources = self->settings->source_count;
    uint64_t needed = 0;
    for (size_t i = 0; i < sources; i++)
        needed += ox_sssp_bytes(&self->trees[i]);
    char subject[OX_MESSAGE_BYTES / 2];
    snprintf(subject, sizeof subject, "the trees of %s source%s need", ox_show_count(sources).text,
             sources > 1 ? "s" : "");
    return ox_require_memory_for_sources(self->graph, needed, subject);
}

// With a replica, the ranks take the sources in turn, and each keeps the whole trees of its own.
// Collective.
static ox_status place(ox_paths *self) {
    const ox_local_graph *local = &self->graph->local;
    const bool shares = replica_uses(self, false) != 0 && self->replica->has_weights;
    self->placement = shares ? SHARED_OUT : PARTITIONED;
    self->scale = ox_unit_weight_scale();
    ox_methods_reset(&self->methods);
    ox_graph *graph = shares ? &self->replica->copy : self->graph;
    const bool is_whole = graph->local.partition.ranks == 1;
    for (size_t i = 0; i < self->settings->source_count; i++) {
        const bool is_kept = !shares || i % local->partition.ranks == local->rank;
        ox_sssp_place(&self->trees[i], is_kept ? graph : NULL);
        self->trees[i].has_source |= is_whole;
    }
    if (is_whole)
        OX_TRY(ox_graph_require_all(self->graph, "source", self->settings->sources,
                                    self->settings->source_count));
    return require_memory(self);
}

// Collective.
static ox_status fit_scale(ox_paths *self, bool is_update) {
    return ox_fit_weight_scale(&self->scale,
                               self->placement == SHARED_OUT ? &self->replica->copy : self->graph,
                               is_update);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    ox_paths *self = state;
    if (self->placement == UNPLACED)
        OX_TRY(place(self));
    OX_TRY(fit_scale(self, batch != NULL));
    return ox_methods_refresh(&self->methods, batch, recomputed);
}

static ox_status leave_replica(void *state) {
    ox_paths *self = state;
    if (self->placement != SHARED_OUT)
        return OX_OK;
    self->placement = UNPLACED;
    return after(self, NULL, &(bool){false});
}

static ox_status digest(void *state, uint64_t *hash) {
    const ox_paths *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->settings->source_count; i++)
        OX_TRY(ox_sssp_digest(&self->trees[i], hash));
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const ox_paths *self = state;
    const size_t sources = self->settings->source_count;
    const char *way = ox_from_or_to(self->graph->is_transpose);
    const size_t shown = sources > SHOWN_SOURCES ? SHOWN_SOURCES / 2 : sources;
    for (size_t i = 0; i < shown; i++) {
        for (uint32_t k = 0; k < self->graph->objectives; k++) {
            ox_text_add(summary, "%-10s%s %s", i + k == 0 ? "Paths" : "", way,
                        ox_naming_show(self->graph->naming, self->settings->sources[i]).text);
            OX_TRY(ox_sssp_describe(&self->trees[i], k, summary));
        }
    }
    if (shown < sources)
        ox_text_add(summary, "%-10sand %s %s more sources\n", "", way,
                    ox_show_count(sources - shown).text);
    return OX_OK;
}

static ox_status write_trees(void *state, ox_h5 *file) {
    const ox_paths *self = state;
    const size_t sources = self->settings->source_count;
    OX_TRY(ox_h5_put(file, "sssp/source", OX_H5_NAME, (ox_h5_shape){1, {sources}},
                     self->settings->sources));
    return ox_write_trees(self->trees, sources,
                          self->placement == SHARED_OUT ? &self->replica->copy : self->graph, file);
}

// A source's dataset of depths, which it has only if some edge adds nothing to a distance.
typedef struct {
    char path[OX_H5_PATH_BYTES];
    ox_sssp as_distances;
    ox_h5 *file;
} depths;

static depths depths_of(const ox_paths *self, size_t source) {
    depths these = {.as_distances = self->trees[source]};
    snprintf(these.path, sizeof these.path, "resume/depth/%zu", source);
    these.as_distances.forest.distance = these.as_distances.forest.depth;
    these.as_distances.forest.parent = NULL;
    return these;
}

static void fill_depths(void *context, ox_records records) {
    ox_sssp_fill(
        &((const depths *)context)->as_distances,
        (ox_forest_columns){.objectives = records.words - 1, .distance_word = 1, .stride = 1},
        records);
}

static ox_status write_depths(void *context, const ox_listed *part) {
    const depths *these = context;
    ox_h5_slab run = {0, part->first, part->count, part->words};
    for (; 1 + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(these->file, these->path, run, part->records, 1 + run.row));
    return OX_OK;
}

static ox_status keep(void *state, ox_h5 *file) {
    const ox_paths *self = state;
    ox_h5_shape shape = {2, {self->graph->objectives, self->graph->owned_vertices}};
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &shape.size[1], 1, 0));
    for (size_t i = 0; i < self->settings->source_count; i++) {
        uint64_t has_depths = self->trees[i].forest.depth != NULL;
        OX_TRY(ox_comm_allreduce(self->graph->network->comm, &has_depths, 0, 1));
        if (!has_depths)
            continue;
        ox_graph held = ox_sssp_holder(&self->trees[i]);
        depths these = depths_of(self, i);
        these.file = file;
        const ox_listing depth_listing = {.words = 1 + self->graph->objectives,
                                          .fill = fill_depths,
                                          .fill_context = &these,
                                          .sink = write_depths,
                                          .sink_context = &these};
        OX_TRY(ox_h5_put(file, these.path, OX_H5_REAL, shape, NULL));
        OX_TRY(ox_graph_list(&held, &depth_listing));
    }
    return OX_OK;
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    ox_paths *self = state;
    OX_TRY(place(self));
    OX_TRY(fit_scale(self, false));
    for (size_t i = 0; i < self->settings->source_count; i++) {
        const depths these = depths_of(self, i);
        const ox_stored_forest stored = {"sssp/vertex", "sssp/distance", "sssp/parent",
                                         i * self->graph->objectives,
                                         ox_h5_has(reader, these.path) ? these.path : NULL};
        OX_TRY(ox_sssp_restore(&self->trees[i], reader, &stored));
    }
    return OX_OK;
}

enum { VERTEX, DISTANCE, PARENT }; // the columns of the table

ox_status ox_check_objective(const char *holder, const ox_selection *selection,
                             uint64_t objectives) {
    return selection->objective < objectives
               ? OX_OK
               : OX_REFUSE("%s has no objective %" PRIu64 "; its objectives run from 0 to %" PRIu64,
                           holder, selection->objective, objectives - 1);
}

static size_t selected_source(const ox_paths *self, const ox_selection *selection) {
    return selection->source == OX_NO_NAME
               ? 0
               : ox_paths_find_source(self->settings, selection->source);
}

ox_status ox_paths_check(const ox_paths *paths, const ox_selection *selection) {
    if (selected_source(paths, selection) == paths->settings->source_count)
        return OX_REFUSE("there are no paths %s %s", ox_from_or_to(paths->graph->is_transpose),
                         ox_naming_show(selection->typed, selection->source).text);
    return ox_check_objective("the graph", selection, paths->graph->objectives);
}

static ox_status check(const void *state, const ox_selection *selection) {
    return ox_paths_check(state, selection);
}

static void fill(const void *state, const ox_selection *selection, ox_records records) {
    const ox_paths *self = state;
    ox_sssp_fill(&self->trees[selected_source(self, selection)],
                 (ox_forest_columns){.first_objective = (uint32_t)selection->objective,
                                     .objectives = 1,
                                     .distance_word = DISTANCE,
                                     .parent_word = PARENT},
                 records);
}

static ox_graph holder(const void *state, const ox_selection *selection) {
    const ox_paths *self = state;
    return ox_sssp_holder(&self->trees[selected_source(self, selection)]);
}

static void trace(const void *state, const ox_selection *selection, ox_name *names, uint32_t room) {
    const ox_paths *self = state;
    ox_sssp_trace(&self->trees[selected_source(self, selection)], (uint32_t)selection->objective,
                  names, room);
}

ox_status ox_paths_find_stored_source(ox_table_reader *reader, const char *dataset,
                                      const char *kind, uint64_t *position) {
    const ox_selection *selection = &reader->selection;
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader->file, dataset, 1, &shape, NULL));
    OX_RESERVE(reader->records, reader->capacity, shape.size[0] + 1);
    OX_TRY(ox_h5_read_all(reader->file, dataset, OX_H5_NAME, shape, reader->records));
    for (*position = 0; *position < shape.size[0]; ++*position) {
        const ox_name source = (ox_name)reader->records[*position];
        if (selection->source == OX_NO_NAME || selection->source == source)
            return OX_OK;
        if (*position >= SHOWN_SOURCES)
            continue;
        ox_text_add(&reader->strings, "%s", *position > 0 ? ", " : "");
        ox_text_add_name(&reader->strings, &reader->naming.labels, source, ',');
    }
    if (shape.size[0] > SHOWN_SOURCES)
        ox_text_add(&reader->strings, " and %s more",
                    ox_show_count(shape.size[0] - SHOWN_SOURCES).text);
    return OX_REFUSE("%s has no %s %s %s; its sources are %s", reader->file->path, kind,
                     ox_from_or_to(reader->is_reversed),
                     ox_naming_show(selection->typed, selection->source).text,
                     ox_text_string(&reader->strings));
}

ox_status ox_paths_open_tree(ox_table_reader *reader) {
    const ox_h5_reader *file = reader->file;
    ox_h5_shape shape;
    uint64_t source;
    OX_TRY(ox_h5_inspect(file, "sssp/distance", 3, &shape, NULL));
    OX_TRY(ox_h5_expect(file, "sssp/parent", shape));
    OX_TRY(ox_h5_expect(file, "sssp/source", (ox_h5_shape){1, {shape.size[0]}}));
    OX_TRY(ox_h5_expect(file, "sssp/vertex", (ox_h5_shape){1, {shape.size[2]}}));
    OX_TRY(ox_paths_find_stored_source(reader, "sssp/source", "paths", &source));
    reader->rows = shape.size[2];
    reader->dataset_row = source * shape.size[1] + reader->selection.objective;
    return ox_check_objective(file->path, &reader->selection, shape.size[1]);
}

static ox_status read_tree(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    OX_TRY(ox_h5_read(reader->file, "sssp/vertex", OX_H5_NAME, run, records, VERTEX));
    run.row = reader->dataset_row;
    OX_TRY(ox_h5_read(reader->file, "sssp/distance", OX_H5_REAL, run, records, DISTANCE));
    return ox_h5_read(reader->file, "sssp/parent", OX_H5_NAME, run, records, PARENT);
}

static const ox_column columns[] = {
    {"vertex", OX_H5_NAME}, {"distance", OX_H5_REAL}, {"parent", OX_H5_NAME}, {"", 0}};

static const ox_result results[] = {
    {.layout = {.name = "distances",
                .group = "sssp",
                .absent = "shortest paths; 'oxbow run `sssp` V' computes them, but beside `matrix` "
                          "only if that has `matrix-sources`",
                .columns = columns,
                .keys = 1,
                .distance_column = DISTANCE,
                .parent_column = PARENT,
                .has_selection = true,
                .open = ox_paths_open_tree,
                .read = read_tree},
     .check = check,
     .fill = fill,
     .holder = holder,
     .trace = trace},
    {.layout.name = NULL}};

const ox_analytic ox_sssp_analytic = {.name = "sssp",
                                      .options = ox_source_options,
                                      .results = results,
                                      .settings_bytes = sizeof(ox_paths_settings),
                                      .state_bytes = sizeof(ox_paths),
                                      .may_reverse = true,
                                      .configure = configure,
                                      .release = release,
                                      .is_wanted = is_wanted,
                                      .add_needs = add_needs,
                                      .sign = sign,
                                      .create = create,
                                      .destroy = destroy,
                                      .replica_uses = replica_uses,
                                      .leave_replica = leave_replica,
                                      .after = after,
                                      .digest = digest,
                                      .describe = describe,
                                      .write = write_trees,
                                      .keep = keep,
                                      .restore = restore};
