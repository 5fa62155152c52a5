// Betweenness as an analytic, by Brandes' algorithm. Each vertex has the total of the sources'
// dependencies on it, and nothing is kept for a source.
//
// An update searches backwards from both ends of each changed edge, to find the sources whose
// shortest paths it lies on or would enter. It takes away their dependencies on the old graph, and
// adds those on the new one. Weights play no part.
//
// A sample is drawn from the vertices that have out-edges, and so is known only after the batch. A
// source that leaves it without being affected has the same dependencies on the new graph as on the
// old, so they can still be taken away.
#include "base/memory.h"
#include "betweenness/scores.h"
#include "betweenness/searches.h"

enum { SOURCES_A_CHANGE = 4 }; // with fewer, finding the affected ones is unlikely to pay

typedef struct {
    ox_scores scores;
    ox_searches searches;
    ox_strategy strategy;
    uint64_t last_hash; // of the sources
    // From `before`, for `after`.
    enum { NOTHING, UPDATING, RECOMPUTING } plan;
    uint64_t *affected; // on the device, for each vertex
} betweenness;

typedef struct {
    uint64_t sources; // 0 for no betweenness, and UINT64_MAX for all
    uint64_t seed;    // that samples them
} betweenness_settings;

static const oxbow_option options[] = {
    {"betweenness", "N|all", "Keep betweenness by hop count, from all vertices or a sample of N",
     0},
    {"seed", "S", "For that sample; 1 by default", 0},
    {0}};

static ox_status configure(void *settings, const ox_configuration *given) {
    betweenness_settings *self = settings;
    const char *text = ox_options_text(given->options, "betweenness");
    self->seed = 1;
    if (text != NULL && ox_spans_match(ox_span_of(text), ox_span_of("all"))) {
        self->sources = UINT64_MAX;
    } else if (ox_options_number(given->options, "betweenness", 1, INT64_MAX, &self->sources) !=
               OX_OK) {
        ox_set_message("'%s' is neither 'all' nor a number of sources from 1", text);
        return ox_options_blame(given->options, "betweenness");
    }
    return ox_options_number(given->options, "seed", 0, INT64_MAX, &self->seed);
}

static bool is_wanted(const void *settings) {
    return ((const betweenness_settings *)settings)->sources > 0;
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const betweenness_settings *self = settings;
    if (self->sources == UINT64_MAX) {
        ox_signature_add_words(signature, "betweenness", "all");
        return;
    }
    ox_signature_add_number(signature, "betweenness", self->sources, 0);
    ox_signature_add_number(signature, "seed", self->seed, 1);
}

static ox_status create(void *state, const ox_setup *setup) {
    const betweenness_settings *settings = setup->settings;
    *(betweenness *)state = (betweenness){
        .scores = {.graph = setup->graph, .wanted = settings->sources, .seed = settings->seed},
        .searches = {.graph = setup->graph, .memory_budget = setup->memory_budget},
        .strategy = setup->strategy,
        .last_hash = UINT64_MAX};
    return OX_OK;
}

static void destroy(void *state) {
    betweenness *self = state;
    ox_replica_free(&self->searches.replica);
    ox_device_free(self->scores.graph->device, self->scores.totals);
    ox_device_free(self->scores.graph->device, self->affected);
}

// Some of this rank's vertices or changes, in scratch, and how many all ranks have.
typedef struct {
    ox_records records;
    uint64_t everywhere;
} tasks;

static ox_tasks_work begin_list(ox_graph *graph, uint64_t room, uint32_t words) {
    return (ox_tasks_work){.local = graph->local,
                           .records = {OX_SCRATCH(graph->device, uint64_t, room * words), 0, words},
                           .listed = ox_scratch_zeroed(graph->device, sizeof(uint32_t))};
}

// Collective.
static ox_status end_list(ox_graph *graph, const ox_tasks_work *work, tasks *found) {
    uint32_t count;
    OX_TRY(ox_device_read(graph->device, &count, work->listed, sizeof count));
    *found = (tasks){{work->records.data, count, work->records.words}, count};
    return ox_comm_allreduce(graph->network->comm, &found->everywhere, 1, 0);
}

// Collective.
static ox_status list_vertices(const betweenness *self, ox_source_choice choice, tasks *found) {
    ox_graph *graph = self->scores.graph;
    ox_tasks_work work = begin_list(graph, graph->owned_vertices, 1);
    work.choice = choice;
    work.choice.seed = self->scores.seed;
    OX_LAUNCH(graph->device, betweenness_choose, &work, .count = graph->local.id_map.count);
    return end_list(graph, &work, found);
}

// Collective.
static ox_status list_changes(ox_graph *graph, const ox_batch *batch, tasks *found) {
    ox_tasks_work work = begin_list(graph, batch->net_counts[OX_OUT], OX_CHANGE_HEAD);
    work.net_updates = batch->net_updates[OX_OUT];
    OX_LAUNCH(graph->device, betweenness_name_change, &work, .count = batch->net_counts[OX_OUT]);
    return end_list(graph, &work, found);
}

// Selects among this rank's hashes, and then among the lowest of each. Collective.
static ox_status find_last_hash(betweenness *self, tasks hashes) {
    ox_graph *graph = self->scores.graph;
    ox_device *device = graph->device;
    for (int round = 0; round < 2; round++) {
        ox_records *lowest = &hashes.records;
        if (round > 0)
            OX_TRY(ox_network_allgatherv(graph->network, lowest));
        ox_pairs pairs = {lowest->data,
                          ox_scratch_zeroed(device, lowest->count * sizeof(uint32_t))};
        ox_device_sort(device, &pairs, lowest->count, 64);
        *lowest = (ox_records){pairs.keys, OX_MIN(lowest->count, self->scores.wanted), 1};
    }
    OX_TRY(ox_device_status(device));
    return ox_device_read(device, &self->last_hash,
                          ox_record(&hashes.records, self->scores.wanted - 1),
                          sizeof self->last_hash);
}

// Moves the last hash, so that as many candidates as are wanted have it or less. Collective.
static ox_status sample(betweenness *self) {
    ox_graph *graph = self->scores.graph;
    ox_device *device = graph->device;
    if (self->scores.vertices <= self->scores.wanted)
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(device);
    tasks all, hashes;
    OX_TRY(
        list_vertices(self, (ox_source_choice){.last_hash = UINT64_MAX, .as_hashes = true}, &all));
    OX_TRY(list_vertices(self, (ox_source_choice){.last_hash = self->last_hash, .as_hashes = true},
                         &hashes));
    self->scores.candidates = all.everywhere;
    if (all.everywhere <= self->scores.wanted)
        self->last_hash = UINT64_MAX;
    else if (hashes.everywhere != self->scores.wanted)
        OX_TRY(find_last_hash(self, hashes.everywhere > self->scores.wanted ? hashes : all));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Makes room for new vertices. Collective.
static ox_status meet_vertices(betweenness *self) {
    ox_scores *scores = &self->scores;
    ox_graph *graph = scores->graph;
    scores->totals = ox_device_grow(graph->device, scores->totals,
                                    (size_t)graph->capacity * OX_TOTAL_WORDS * sizeof(uint64_t), 0);
    scores->vertices = graph->owned_vertices;
    return ox_comm_allreduce(graph->network->comm, &scores->vertices, 1, 0);
}

// Takes away the sources that the changes affect, unless that is no gain. Collective.
static ox_status withdraw(betweenness *self, const tasks *changes) {
    ox_graph *graph = self->scores.graph;
    const bool may_recompute = self->strategy == OX_STRATEGY_AUTO;
    tasks all, leaving;
    self->plan = RECOMPUTING;
    OX_TRY(list_vertices(self, (ox_source_choice){.last_hash = self->last_hash}, &all));
    if (may_recompute && SOURCES_A_CHANGE * changes->everywhere > all.everywhere)
        return OX_OK;
    self->affected = ox_device_grow(graph->device, self->affected,
                                    graph->capacity * sizeof(uint64_t), OX_UNFILLED);
    ox_device_fill(graph->device, self->affected, 0, graph->capacity * sizeof(uint64_t));
    OX_TRY(ox_searches_open(&self->searches));
    OX_TRY(ox_searches_affect(&self->searches, changes->records, self->affected));
    OX_TRY(list_vertices(self,
                         (ox_source_choice){.last_hash = self->last_hash,
                                            .affected = self->affected,
                                            .last_kept = UINT64_MAX},
                         &leaving));
    if (may_recompute && 2 * leaving.everywhere > all.everywhere)
        return OX_OK;
    self->plan = UPDATING;
    return ox_searches_add(&self->searches, leaving.records,
                           (ox_totals){self->scores.totals, UINT64_MAX});
}

static ox_status before(void *state, const ox_batch *batch) {
    betweenness *self = state;
    ox_graph *graph = self->scores.graph;
    const ox_frame frame = ox_scratch_frame(graph->device);
    tasks changes;
    self->plan = NOTHING;
    OX_TRY(meet_vertices(self));
    OX_TRY(list_changes(graph, batch, &changes));
    if (changes.everywhere > 0)
        OX_TRY(withdraw(self, &changes));
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    betweenness *self = state;
    ox_graph *graph = self->scores.graph;
    if (batch == NULL) {
        self->plan = RECOMPUTING;
        OX_TRY(meet_vertices(self));
    }
    if (self->plan == NOTHING)
        return OX_OK;
    *recomputed = self->plan == RECOMPUTING;
    if (*recomputed)
        ox_device_fill(graph->device, self->scores.totals, 0,
                       (size_t)graph->capacity * OX_TOTAL_WORDS * sizeof(uint64_t));
    const ox_frame frame = ox_scratch_frame(graph->device);
    const uint64_t old_last_hash = self->last_hash;
    tasks entering, leaving = {0};
    OX_TRY(sample(self));
    OX_TRY(list_vertices(self,
                         (ox_source_choice){.last_hash = self->last_hash,
                                            .affected = *recomputed ? NULL : self->affected,
                                            .last_kept = old_last_hash},
                         &entering));
    if (!*recomputed && self->last_hash < old_last_hash)
        OX_TRY(list_vertices(self,
                             (ox_source_choice){.last_hash = old_last_hash,
                                                .affected = self->affected,
                                                .last_kept = self->last_hash,
                                                .omits_affected = true},
                             &leaving));
    if (entering.everywhere + leaving.everywhere > 0)
        OX_TRY(ox_searches_open(&self->searches));
    if (entering.everywhere > 0)
        OX_TRY(ox_searches_add(&self->searches, entering.records,
                               (ox_totals){self->scores.totals, 1}));
    if (leaving.everywhere > 0)
        OX_TRY(ox_searches_add(&self->searches, leaving.records,
                               (ox_totals){self->scores.totals, UINT64_MAX}));
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    betweenness *self = state;
    OX_TRY(meet_vertices(self));
    OX_TRY(sample(self));
    return ox_scores_restore(&self->scores, reader);
}

// Before that format, samples were drawn from all vertices.
static bool is_outdated(const void *state, uint64_t version) {
    const ox_scores *scores = state;
    return version < OX_FORMAT_WITH_CANDIDATES && scores->wanted < scores->vertices;
}

static const ox_column columns[] = {{"vertex", OX_H5_NAME}, {"score", OX_H5_REAL}, {"", 0}};

static const ox_result results[] = {
    {.layout = {.name = "betweenness",
                .group = "betweenness",
                .absent = "betweenness; 'oxbow run `betweenness` all' computes it",
                .columns = columns,
                .keys = 1},
     .fill = ox_scores_fill},
    {.layout.name = NULL}};

const ox_analytic ox_betweenness_analytic = {.name = "betweenness",
                                             .state_bytes = sizeof(betweenness),
                                             .options = options,
                                             .results = results,
                                             .settings_bytes = sizeof(betweenness_settings),
                                             .configure = configure,
                                             .is_wanted = is_wanted,
                                             .sign = sign,
                                             .create = create,
                                             .destroy = destroy,
                                             .before = before,
                                             .after = after,
                                             .digest = ox_scores_digest,
                                             .describe = ox_scores_describe,
                                             .write = ox_scores_write,
                                             .keep = ox_scores_keep,
                                             .restore = restore,
                                             .is_outdated = is_outdated};
