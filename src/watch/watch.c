// The history of chosen vertices' distances and parents, in every shortest-path tree.
//
// Each source remembers what was last recorded of its watched slots. A list of vertices is compared
// whole after every batch that moves anything; `all` only along the update's trail.
#include "base/memory.h"
#include "kernels/watch/kernels.h"
#include "sssp/sssp.h"

enum { ROWS_AT_A_TIME = 1 << 18 }; // scratch against waits

typedef struct {
    bool watches_all;
    ox_name *watched; // ascending, without repeats
    size_t watched_count;
} watch_settings;

typedef struct {
    uint64_t *distance;
    ox_index *parent;
} told;

typedef struct {
    ox_graph *graph;
    const watch_settings *settings;
    void *trees;
    size_t sources;
    ox_name *names; // on the device; NULL for all
    told *of_source;
    ox_index vertices; // in the id map after the last batch
    uint64_t batch;
    uint64_t *rows;
    size_t row_count, word_capacity;
} watch;

static const oxbow_option options[] = {
    {"watch", "V[,V..]|all", "Record these vertices' distances and parents whenever they change",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES},
    {0}};

static ox_status configure(void *settings, const ox_configuration *given) {
    watch_settings *self = settings;
    const char *text = ox_options_text(given->options, "watch");
    if (text != NULL && ((const ox_sssp_settings *)given->basis)->source_count == 0) {
        ox_set_message("there are no paths to watch without `sssp` or `mosp`");
        return ox_options_blame(given->options, "watch");
    }
    self->watches_all = text != NULL && ox_spans_match(ox_span_of(text), ox_span_of("all")) &&
                        (!given->naming->is_text || strcmp(text, "all") == 0);
    if (self->watches_all)
        return OX_OK;
    size_t count = 0;
    OX_TRY(ox_options_names(given->options, "watch", given->naming, &self->watched, &count));
    qsort(self->watched, count, sizeof *self->watched, ox_by_word);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || self->watched[i] != self->watched[self->watched_count - 1])
            self->watched[self->watched_count++] = self->watched[i];
    return OX_OK;
}

static void release(void *settings, void *basis) {
    free(((watch_settings *)settings)->watched);
}

static bool is_wanted(const void *settings) {
    const watch_settings *self = settings;
    return self->watches_all || self->watched_count > 0;
}

static void add_needs(const void *settings, ox_needs *needs) {
    needs->rows_only_with = "watch";
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const watch_settings *self = settings;
    ox_signature_add_names(signature, "watch", naming, self->watched, self->watched_count);
    if (self->watches_all)
        ox_signature_add_words(signature, "watch", "all");
}

static ox_status create(void *state, const ox_setup *setup) {
    watch *self = state;
    ox_graph *graph = setup->graph;
    const watch_settings *settings = setup->settings;
    *self = (watch){.graph = graph,
                    .settings = settings,
                    .trees = setup->basis,
                    .sources = ox_sssp_settings_of(setup->basis)->source_count,
                    .batch = setup->batch};
    OX_NEW(self->of_source, self->sources);
    for (size_t i = 0; i < self->sources; i++)
        ox_sssp_forester(self->trees, i, settings->watches_all);
    if (!settings->watches_all) {
        const size_t bytes = settings->watched_count * sizeof(ox_name);
        self->names = ox_device_grow(graph->device, NULL, bytes, OX_UNFILLED);
        ox_device_copy(graph->device, self->names, settings->watched, bytes);
    }
    return ox_device_status(graph->device);
}

static void destroy(void *state) {
    watch *self = state;
    ox_device *device = self->graph->device;
    for (size_t i = 0; self->of_source != NULL && i < self->sources; i++) {
        ox_device_free(device, self->of_source[i].distance);
        ox_device_free(device, self->of_source[i].parent);
    }
    ox_device_free(device, self->names);
    free(self->of_source);
    free(self->rows);
}

// Set to look at every entry of one source.
static ox_watch_work work_on(watch *self, size_t source) {
    const ox_graph *graph = self->graph;
    const size_t listed = self->settings->watched_count;
    const size_t room = (self->names != NULL ? listed : graph->capacity) * graph->objectives;
    const size_t vertices = self->names != NULL ? listed : graph->local.id_map.count;
    told *last = &self->of_source[source];
    last->distance = ox_device_grow(graph->device, last->distance, room * sizeof(uint64_t), 0xff);
    last->parent = ox_device_grow(graph->device, last->parent, room * sizeof(ox_index), 0xff);
    return (ox_watch_work){.local = graph->local,
                           .forest = ox_sssp_forester(self->trees, source, false)->forest,
                           .names = self->names,
                           .told_distance = last->distance,
                           .told_parent = last->parent,
                           .entries.count = vertices * graph->objectives,
                           .batch = self->batch,
                           .rows.words = OX_WATCH_WORDS};
}

// Adds the rows for the entries of `work`.
static ox_status record(watch *self, ox_watch_work work) {
    ox_device *device = self->graph->device;
    const uint64_t most = OX_MIN(ROWS_AT_A_TIME, device->tuning->chunk_records);
    for (; work.first < work.entries.count; work.first += most) {
        const ox_frame frame = ox_scratch_frame(device);
        const uint64_t count = OX_MIN(most, work.entries.count - work.first);
        uint32_t added;
        work.rows.data = OX_SCRATCH(device, uint64_t, count * OX_WATCH_WORDS);
        work.row_count = ox_scratch_zeroed(device, sizeof added);
        OX_LAUNCH(device, watch_record, &work, .count = count);
        OX_TRY(ox_device_read(device, &added, work.row_count, sizeof added));
        if (added > 0) {
            OX_RESERVE(self->rows, self->word_capacity, (self->row_count + added) * OX_WATCH_WORDS);
            OX_TRY(ox_device_read(device, self->rows + self->row_count * OX_WATCH_WORDS,
                                  work.rows.data,
                                  (size_t)added * OX_WATCH_WORDS * sizeof(uint64_t)));
            self->row_count += added;
        }
        ox_scratch_release(device, frame);
    }
    return OX_OK;
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    watch *self = state;
    const ox_index vertices = self->graph->local.id_map.count;
    for (size_t i = 0; i < self->sources; i++) {
        const ox_forester *trees = ox_sssp_forester(self->trees, i, false);
        ox_watch_work work = work_on(self, i);
        *recomputed |= trees->recomputed;
        if (batch != NULL && trees->trail.count == 0 && vertices == self->vertices)
            continue;
        if (batch != NULL && self->names == NULL) {
            ox_watch_work newcomers = work;
            newcomers.first = (uint64_t)self->vertices * self->graph->objectives;
            OX_TRY(record(self, newcomers));
            work.entries = trees->trail;
        }
        OX_TRY(record(self, work));
    }
    self->vertices = vertices;
    self->batch++;
    return OX_OK;
}

enum { ENTRIES, DIGEST, ROWS, SUMS };

static ox_status survey(watch *self, size_t source, uint64_t *sums) {
    ox_device *device = self->graph->device;
    const ox_watch_work work = work_on(self, source);
    const ox_frame frame = ox_scratch_frame(device);
    uint64_t *tally = ox_scratch_tally(device);
    OX_LAUNCH(device, watch_survey, &work, .count = work.entries.count, .tally = tally);
    OX_TRY(ox_device_read(device, sums, tally, SUMS * sizeof *sums));
    ox_scratch_release(device, frame);
    sums[ROWS] = self->row_count;
    return ox_comm_allreduce(self->graph->network->comm, sums, SUMS, 0);
}

static ox_status digest(void *state, uint64_t *hash) {
    watch *self = state;
    *hash = 0;
    for (size_t i = 0; i < self->sources; i++) {
        uint64_t sums[SUMS];
        OX_TRY(survey(self, i, sums));
        *hash = ox_hash(*hash, sums[DIGEST]);
    }
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    watch *self = state;
    uint64_t sums[SUMS];
    OX_TRY(survey(self, 0, sums));
    ox_text_add(summary, "Watch     %s rows, for %s of the vertices\n",
                ox_show_count(sums[ROWS]).text,
                ox_show_count(sums[ENTRIES] / self->graph->objectives).text);
    return OX_OK;
}

static ox_status warn(void *state, ox_text *warnings) {
    watch *self = state;
    if (self->names == NULL)
        return OX_OK;
    uint64_t sums[SUMS];
    OX_TRY(survey(self, 0, sums));
    const uint64_t missing =
        self->settings->watched_count - sums[ENTRIES] / self->graph->objectives;
    if (missing > 0) {
        ox_text_add(warnings, "the graph never had %s of the vertices of `watch`",
                    ox_show_count(missing).text);
        ox_text_add_string(warnings, "");
    }
    return OX_OK;
}

// In the order of their batches.
static ox_status list(const void *state, ox_listing_sink *sink, void *context) {
    const watch *self = state;
    ox_listed rows = {.records = self->rows, .count = self->row_count, .words = OX_WATCH_WORDS};
    OX_TRY(ox_comm_exscan(self->graph->network->comm, rows.count, &rows.first, &rows.total));
    return sink(context, &rows);
}

static ox_status check(const void *state, const ox_selection *selection) {
    return ox_sssp_check(((const watch *)state)->trees, selection);
}

static bool selects(const ox_selection *selection, const uint64_t *row) {
    return (selection->source == OX_NO_NAME ||
            row[OX_WATCH_SOURCE] == (uint64_t)selection->source) &&
           (!selection->has_objective || row[OX_WATCH_OBJECTIVE] == selection->objective);
}

static ox_status open_rows(ox_table_reader *reader) {
    OX_TRY(ox_sssp_open_tree(reader));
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
                .selects = selects,
                .open = open_rows},
     .check = check,
     .list = list},
    {.layout.name = NULL}};

// What was last recorded is how the trees are now. Any rank can hold any of the rows.
static ox_status restore(void *state, const ox_h5_reader *reader) {
    const ox_table_layout *layout = &results[0].layout;
    char path[OX_H5_PATH_BYTES];
    watch *self = state;
    OX_TRY(after(self, NULL, &(bool){false}));
    const ox_local_graph *local = &self->graph->local;
    ox_h5_shape rows;
    OX_TRY(ox_h5_inspect(reader, ox_column_path(layout, columns, path), 1, &rows, NULL));
    ox_h5_slab run = {.first = ox_share_start(rows.size[0], local->rank, local->partition.ranks),
                     .record_words = OX_WATCH_WORDS};
    self->row_count = run.count =
        ox_share_start(rows.size[0], local->rank + 1, local->partition.ranks) - run.first;
    OX_RESERVE(self->rows, self->word_capacity, (run.count + 1) * OX_WATCH_WORDS);
    for (size_t i = 0; i < OX_WATCH_WORDS; i++)
        OX_TRY(ox_h5_read(reader, ox_column_path(layout, &columns[i], path), columns[i].type, run,
                          self->rows, i));
    return OX_OK;
}

const ox_analytic ox_watch_analytic = {.name = "watch",
                                       .state_bytes = sizeof(watch),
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
                                       .after = after,
                                       .digest = digest,
                                       .describe = describe,
                                       .warn = warn,
                                       .restore = restore};
