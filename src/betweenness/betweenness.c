// Betweenness as an analytic, by Brandes' algorithm. Each vertex has the total of the sources'
// dependencies on it, and nothing is kept for a source.
//
// An update searches backwards from both ends of each changed edge, to find the sources whose
// shortest paths it lies on or would enter. It takes away their dependencies on the old graph, and
// adds those on the new one. Weights play no part.
#include "betweenness/betweenness.h"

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

static bool wanted(const ox_request *request) {
    return request->betweenness_sources > 0;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request,
                        const void *basis) {
    *(betweenness *)state = (betweenness){
        .scores = {.graph = graph, .wanted = request->betweenness_sources, .seed = request->seed},
        .searches = {.graph = graph, .memory_budget = request->memory_budget},
        .strategy = request->strategy,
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
    return (ox_tasks_work){.slice = graph->slice,
                           .records = {OX_SCRATCH(graph->device, uint64_t, room * words), 0, words},
                           .listed = ox_scratch_zeroed(graph->device, sizeof(uint32_t))};
}

// Collective.
static ox_status end_list(ox_graph *graph, const ox_tasks_work *work, tasks *found) {
    uint32_t count;
    OX_TRY(ox_device_read(graph->device, &count, work->listed, sizeof count));
    *found = (tasks){{work->records.data, count, work->records.words}, count};
    return ox_world_combine(graph->network->world, &found->everywhere, 1, 0);
}

// Collective.
static ox_status list_vertices(const betweenness *self, ox_source_choice choice, tasks *found) {
    ox_graph *graph = self->scores.graph;
    ox_tasks_work work = begin_list(graph, graph->owned_vertices, 1);
    work.choice = choice;
    work.choice.seed = self->scores.seed;
    OX_LAUNCH(graph->device, betweenness_choose, &work, .count = graph->slice.directory.count);
    return end_list(graph, &work, found);
}

// Collective.
static ox_status list_changes(ox_graph *graph, const ox_batch *batch, tasks *found) {
    ox_tasks_work work = begin_list(graph, batch->edit_counts[OX_OUT], OX_CHANGE_HEAD);
    work.edits = batch->edits[OX_OUT];
    OX_LAUNCH(graph->device, betweenness_name_change, &work, .count = batch->edit_counts[OX_OUT]);
    return end_list(graph, &work, found);
}

// Lowers the last hash until as many vertices as are wanted have it or less. Collective.
static ox_status sample(betweenness *self) {
    ox_graph *graph = self->scores.graph;
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    tasks hashes;
    OX_TRY(list_vertices(
        self,
        (ox_source_choice){.last_hash = self->last_hash, .with_idle = true, .as_hashes = true},
        &hashes));
    for (int round = 0; round < 2;
         round++) { // among this rank's, and then among the lowest of each
        ox_records *lowest = &hashes.records;
        if (round > 0)
            OX_TRY(ox_network_gather(graph->network, lowest));
        ox_pairs pairs = {lowest->data,
                          ox_scratch_zeroed(device, lowest->count * sizeof(uint32_t))};
        ox_device_sort(device, &pairs, lowest->count, 64);
        *lowest = (ox_records){pairs.keys, OX_MIN(lowest->count, self->scores.wanted), 1};
    }
    OX_TRY(ox_device_status(device));
    OX_TRY(ox_device_read(device, &self->last_hash,
                          ox_record(&hashes.records, self->scores.wanted - 1),
                          sizeof self->last_hash));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Makes room for new vertices, which may push others out of the sample. Collective.
static ox_status meet_vertices(betweenness *self) {
    ox_scores *scores = &self->scores;
    ox_graph *graph = scores->graph;
    const uint64_t known = scores->vertices;
    scores->totals = ox_device_grow(graph->device, scores->totals,
                                    (size_t)graph->capacity * OX_TOTAL_WORDS * sizeof(uint64_t), 0);
    scores->vertices = graph->owned_vertices;
    OX_TRY(ox_world_combine(graph->network->world, &scores->vertices, 1, 0));
    return scores->vertices > OX_MAX(known, scores->wanted) ? sample(self) : OX_OK;
}

// Takes away the sources that the changes affect or that leave the sample, unless that is no gain.
// Collective.
static ox_status withdraw(betweenness *self, const tasks *changes, uint64_t old_last_hash) {
    ox_graph *graph = self->scores.graph;
    const bool may_recompute = self->strategy == OX_STRATEGY_AUTO;
    tasks all, leaving;
    self->plan = RECOMPUTING;
    OX_TRY(list_vertices(self, (ox_source_choice){.last_hash = old_last_hash}, &all));
    if (may_recompute && SOURCES_A_CHANGE * changes->everywhere > all.everywhere)
        return OX_OK;
    self->affected = ox_device_grow(graph->device, self->affected,
                                    graph->capacity * sizeof(uint64_t), OX_UNFILLED);
    ox_device_fill(graph->device, self->affected, 0, graph->capacity * sizeof(uint64_t));
    OX_TRY(ox_searches_open(&self->searches));
    OX_TRY(ox_searches_affect(&self->searches, changes->records, self->affected));
    OX_TRY(list_vertices(self,
                         (ox_source_choice){.last_hash = old_last_hash,
                                            .affected = self->affected,
                                            .last_kept = self->last_hash},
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
    const uint64_t old_last_hash = self->last_hash;
    const ox_frame frame = ox_scratch_frame(graph->device);
    tasks changes;
    self->plan = NOTHING;
    OX_TRY(meet_vertices(self));
    OX_TRY(list_changes(graph, batch, &changes));
    if (changes.everywhere > 0 || self->last_hash != old_last_hash)
        OX_TRY(withdraw(self, &changes, old_last_hash));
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
    tasks sources;
    OX_TRY(list_vertices(self,
                         (ox_source_choice){.last_hash = self->last_hash,
                                            .affected = *recomputed ? NULL : self->affected,
                                            .last_kept = UINT64_MAX},
                         &sources));
    if (sources.everywhere > 0) {
        OX_TRY(ox_searches_open(&self->searches));
        OX_TRY(
            ox_searches_add(&self->searches, sources.records, (ox_totals){self->scores.totals, 1}));
    }
    ox_scratch_release(graph->device, frame);
    return OX_OK;
}

static ox_status restore(void *state, const ox_h5_reader *reader, uint64_t batches) {
    betweenness *self = state;
    OX_TRY(meet_vertices(self));
    return ox_scores_restore(&self->scores, reader);
}

const ox_analytic ox_betweenness_analytic = {.name = "betweenness",
                                             .state_bytes = sizeof(betweenness),
                                             .wanted = wanted,
                                             .create = create,
                                             .destroy = destroy,
                                             .before = before,
                                             .after = after,
                                             .digest = ox_scores_digest,
                                             .describe = ox_scores_describe,
                                             .write = ox_scores_write,
                                             .keep = ox_scores_keep,
                                             .restore = restore};
