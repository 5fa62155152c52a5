// Watched vertices as an analytic: its option and its table. src/watch/watch.c records the rows.
#include "base/memory.h"
#include "io/options/vertex_list.h"
#include "watch/watch.h"

typedef struct {
    bool watches_all;
    ox_vertex_list watched; // ascending, without repeats
} watch_settings;

static const oxbow_option options[] = {
    {"watch", "V[,V..]|all", "Record these vertices' distances and parents whenever they change",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES},
    {0}};

static ox_status configure(void *settings, const ox_configuration *given) {
    watch_settings *self = settings;
    const char *text = ox_options_text(given->options, "watch");
    if (text != NULL && ((const ox_paths_settings *)given->basis)->source_count == 0) {
        ox_set_message(ox_sources_are_for_matrix(given->options)
                           ? "`matrix` keeps no paths to watch; give it `matrix-sources` of its own"
                           : "there are no paths to watch without `sssp` or `mosp`");
        return ox_options_blame(given->options, "watch");
    }
    self->watches_all = text != NULL && ox_spans_match(ox_span_of(text), ox_span_of("all")) &&
                        (!given->naming->is_text || strcmp(text, "all") == 0);
    if (self->watches_all)
        return OX_OK;
    ox_vertex_list *list = &self->watched;
    OX_TRY(ox_options_names(given->options, "watch", given->naming, &list->names, &list->count));
    ox_sort_by_words((uint64_t *)list->names, list->count, 1, 1);
    return ox_vertex_list_drop_repeats(list, &(ox_name){0});
}

static void release(void *settings, void *basis) {
    free(((watch_settings *)settings)->watched.names);
}

static bool is_wanted(const void *settings) {
    const watch_settings *self = settings;
    return self->watches_all || self->watched.count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    const watch_settings *self = settings;
    needs->named[needs->named_count++] =
        (ox_named_vertices){self->watched.names, self->watched.count, false};
    needs->rows_only_with = "watch";
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const watch_settings *self = settings;
    ox_signature_add_names(signature, "watch", naming, self->watched.names, self->watched.count);
    if (self->watches_all)
        ox_signature_add_words(signature, "watch", "all");
}

static ox_status create(void *state, const ox_setup *setup) {
    const watch_settings *settings = setup->settings;
    return ox_watch_create(state, setup->graph, setup->basis,
                           settings->watches_all ? NULL : settings->watched.names,
                           settings->watched.count, setup->batch);
}

static void destroy(void *state) {
    ox_watch_free(state);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    ox_watch *self = state;
    for (size_t i = 0; i < self->source_count; i++)
        *recomputed |= self->sources[i].trees->recomputed;
    return ox_watch_add_batch(self, batch != NULL);
}

static void forget(void *state, uint64_t batch) {
    ox_watch *self = state;
    self->batch = batch;
    ox_changes *rows = &self->rows;
    while (rows->count > 0 && ox_changes_at(rows, rows->count - 1)[OX_WATCH_BATCH] >= batch)
        rows->count--;
}

static ox_status leave_replica(void *state) {
    return ox_watch_follow_trees(state);
}

static ox_status digest(void *state, uint64_t *hash) {
    ox_watch *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->source_count; i++) {
        ox_watch_summary summary;
        OX_TRY(ox_watch_summarize_source(self, i, &summary));
        *hash = ox_hash(*hash, summary.digest);
    }
    return OX_OK;
}

static ox_status describe(void *state, ox_text *text) {
    ox_watch_summary summary;
    OX_TRY(ox_watch_summarize_source(state, 0, &summary));
    ox_text_add(text, "Watch     %s rows, for %s of the vertices\n",
                ox_show_count(summary.rows).text, ox_show_count(summary.vertices).text);
    return OX_OK;
}

static ox_status add_names(void *state, ox_changes *names) {
    const ox_watch *self = state;
    for (size_t i = 0; i < self->rows.count; i++) {
        const uint64_t *row = ox_changes_at(&self->rows, i);
        OX_TRY(ox_changes_append(names, &row[OX_WATCH_VERTEX], 1));
        if ((ox_name)row[OX_WATCH_PARENT] != OX_NO_NAME) // it may not be watched itself
            OX_TRY(ox_changes_append(names, &row[OX_WATCH_PARENT], 1));
    }
    return OX_OK;
}

static ox_status warn(void *state, ox_text *warnings) {
    ox_watch *self = state;
    if (self->names == NULL)
        return OX_OK;
    ox_watch_summary summary;
    OX_TRY(ox_watch_summarize_source(self, 0, &summary));
    const uint64_t missing = self->name_count - summary.vertices;
    if (missing > 0) {
        ox_text_add(warnings, "the graph never had %s of the vertices of `watch`",
                    ox_show_count(missing).text);
        ox_text_add_string(warnings, "");
    }
    return OX_OK;
}

// In no order.
static ox_status list(const void *state, const ox_selection *selection, ox_listing_sink *sink,
                      void *context) {
    const ox_watch *self = state;
    ox_listed rows = {
        .records = self->rows.records, .count = self->rows.count, .words = OX_WATCH_WORDS};
    OX_TRY(ox_comm_exscan(self->graph->network->comm, rows.count, &rows.first, &rows.total));
    return sink(context, &rows);
}

static ox_status check(const void *state, const ox_selection *selection) {
    return ox_paths_check(((const ox_watch *)state)->paths, selection);
}

static bool selects(const ox_selection *selection, const uint64_t *row) {
    return (selection->source == OX_NO_NAME ||
            row[OX_WATCH_SOURCE] == (uint64_t)selection->source) &&
           (!selection->has_objective || row[OX_WATCH_OBJECTIVE] == selection->objective);
}

static ox_status open_rows(ox_table_reader *reader) {
    OX_TRY(ox_paths_open_tree(reader));
    return ox_table_open_columns(reader);
}

static const ox_column columns[OX_WATCH_WORDS + 1] = {
    {"batch", OX_H5_COUNT}, {"source", OX_H5_NAME},   {"objective", OX_H5_COUNT},
    {"vertex", OX_H5_NAME}, {"distance", OX_H5_REAL}, {"parent", OX_H5_NAME}};

static const ox_result results[] = {
    {.layout = {.name = "watch",
                .group = "watch",
                .absent = "watched vertices; 'oxbow run `watch` V' records them",
                .columns = columns,
                .keys = OX_WATCH_VERTEX + 1,
                .is_read_whole = true,
                .has_selection = true,
                .selects = selects,
                .open = open_rows},
     .check = check,
     .list = list},
    {.layout.name = NULL}};

// Each entry's last row is how the trees are now. The stored rows then replace those that this has
// added, and any rank can hold any of them.
static ox_status restore(void *state, const ox_h5_reader *reader) {
    ox_watch *self = state;
    OX_TRY(ox_watch_add_batch(self, false));
    const ox_local_graph *local = &self->graph->local;
    ox_h5_shape rows;
    OX_TRY(ox_h5_inspect(reader, "watch/batch", 1, &rows, NULL));
    const uint64_t first = ox_share_start(rows.size[0], local->rank, local->partition.ranks),
                   end = ox_share_start(rows.size[0], local->rank + 1, local->partition.ranks);
    return ox_table_read_rows(reader, &results[0].layout, first, end - first, &self->rows);
}

const ox_analytic ox_watch_analytic = {.name = "watch",
                                       .state_bytes = sizeof(ox_watch),
                                       .basis = &ox_sssp_analytic,
                                       .options = options,
                                       .results = results,
                                       .settings_bytes = sizeof(watch_settings),
                                       .configure = configure,
                                       .release = release,
                                       .is_wanted = is_wanted,
                                       .add_needs = add_needs,
                                       .sign = sign,
                                       .create = create,
                                       .destroy = destroy,
                                       .leave_replica = leave_replica,
                                       .after = after,
                                       .forget = forget,
                                       .digest = digest,
                                       .describe = describe,
                                       .warn = warn,
                                       .add_names = add_names,
                                       .restore = restore};
