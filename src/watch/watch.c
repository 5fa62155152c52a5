// Each source remembers what was last recorded of its watched slots. A list of vertices is compared
// whole after every batch that moves anything; `all` only along the update's trail.
#include "watch/watch.h"

#include "base/memory.h"
#include "io/export/tables.h"
#include "kernels/watch/kernels.h"
#include "sssp/sssp.h"

enum { ROWS_AT_A_TIME = 1 << 18 }; // scratch against waits

typedef struct {
    uint64_t *distance;
    ox_index *parent;
} told;

typedef struct {
    ox_graph *graph;
    const ox_request *request;
    const void *trees;
    ox_name *names; // on the device; NULL for all
    told *of_source;
    ox_index vertices; // in the id map after the last batch
    uint64_t batch;
    uint64_t *rows;
    size_t row_count, word_capacity;
} watch;

static bool wanted(const ox_request *request) {
    return request->watches_all || request->watched_count > 0;
}

static ox_status create(void *state, ox_graph *graph, const ox_request *request,
                        const void *basis) {
    watch *self = state;
    *self = (watch){.graph = graph, .request = request, .trees = basis};
    OX_NEW(self->of_source, request->source_count);
    if (!request->watches_all) {
        const size_t bytes = request->watched_count * sizeof(ox_name);
        self->names = ox_device_grow(graph->device, NULL, bytes, OX_UNFILLED);
        ox_device_copy(graph->device, self->names, request->watched, bytes);
    }
    return ox_device_status(graph->device);
}

static void destroy(void *state) {
    watch *self = state;
    ox_device *device = self->graph->device;
    for (size_t i = 0; self->of_source != NULL && i < self->request->source_count; i++) {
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
    const size_t listed = self->request->watched_count;
    const size_t room = (self->names != NULL ? listed : graph->capacity) * graph->objectives;
    const size_t vertices = self->names != NULL ? listed : graph->local.id_map.count;
    told *last = &self->of_source[source];
    last->distance = ox_device_grow(graph->device, last->distance, room * sizeof(uint64_t), 0xff);
    last->parent = ox_device_grow(graph->device, last->parent, room * sizeof(ox_index), 0xff);
    return (ox_watch_work){.local = graph->local,
                           .forest = ox_sssp_forester(self->trees, source)->forest,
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
    for (size_t i = 0; i < self->request->source_count; i++) {
        const ox_forester *trees = ox_sssp_forester(self->trees, i);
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
    for (size_t i = 0; i < self->request->source_count; i++) {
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

ox_status ox_watch_count_missing(void *state, uint64_t *missing) {
    watch *self = state;
    *missing = 0;
    if (self->names == NULL)
        return OX_OK;
    uint64_t sums[SUMS];
    OX_TRY(survey(self, 0, sums));
    *missing = self->request->watched_count - sums[ENTRIES] / self->graph->objectives;
    return OX_OK;
}

static ox_status write_rows(void *state, ox_h5 *file) {
    const ox_column *columns = ox_watch_columns;
    const watch *self = state;
    ox_h5_run run = {0, 0, self->row_count, OX_WATCH_WORDS};
    uint64_t total = 0;
    OX_TRY(ox_comm_exscan(self->graph->network->comm, run.count, &run.first, &total));
    for (size_t i = 0; i < OX_WATCH_WORDS; i++) {
        OX_TRY(ox_h5_put(file, columns[i].path, columns[i].type, (ox_h5_shape){1, {total}}, NULL));
        OX_TRY(ox_h5_write(file, columns[i].path, run, self->rows, i));
    }
    return OX_OK;
}

// What was last recorded is how the trees are now. Any rank can hold any of the rows.
static ox_status restore(void *state, const ox_h5_reader *reader, uint64_t batches) {
    const ox_column *columns = ox_watch_columns;
    watch *self = state;
    OX_TRY(after(self, NULL, &(bool){false}));
    self->batch = batches;
    const ox_local_graph *local = &self->graph->local;
    ox_h5_shape rows;
    OX_TRY(ox_h5_inspect(reader, columns[0].path, 1, &rows, NULL));
    ox_h5_run run = {.first = ox_share_start(rows.size[0], local->rank, local->partition.ranks),
                     .record_words = OX_WATCH_WORDS};
    self->row_count = run.count =
        ox_share_start(rows.size[0], local->rank + 1, local->partition.ranks) - run.first;
    OX_RESERVE(self->rows, self->word_capacity, (run.count + 1) * OX_WATCH_WORDS);
    for (size_t i = 0; i < OX_WATCH_WORDS; i++)
        OX_TRY(ox_h5_read(reader, columns[i].path, columns[i].type, run, self->rows, i));
    return OX_OK;
}

const uint64_t *ox_watch_rows(const void *state, size_t *count) {
    const watch *self = state;
    *count = self->row_count;
    return self->rows;
}

const ox_analytic ox_watch_analytic = {.name = "watch",
                                       .state_bytes = sizeof(watch),
                                       .basis = &ox_sssp_analytic,
                                       .wanted = wanted,
                                       .create = create,
                                       .destroy = destroy,
                                       .after = after,
                                       .digest = digest,
                                       .describe = describe,
                                       .write = write_rows,
                                       .restore = restore};
