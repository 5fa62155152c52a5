// Cycles as an analytic. An update takes away the cycles through the deleted edges, counted on the
// old graph, and adds those through the inserted edges, counted on the new one. Weights play no
// part. The ranks' partial histograms are all-reduced once.
#include "base/clock.h"
#include "base/memory.h"
#include "cycles/census.h"
#include "cycles/forecast.h"
#include "engine/analytic.h"
#include "kernels/cycles/kernels.h"

enum { LOST, GAINED, FINDS };

typedef struct {
    uint64_t longest; // 0 for no cycles
} cycles_settings;

typedef struct {
    ox_census census;
    ox_graph *graph;
    ox_strategy strategy;
    ox_finds *finds; // on the device: LOST and GAINED, and room for a copy
    ox_forecast forecast;
    // From `before`, for `after`.
    bool recounting;
    double seconds_before;
    ox_wager wager;
    const uint64_t *gate; // the estimate on the device, if the host has yet to see it
    uint64_t estimate[OX_ESTIMATE_TALLIES];

    uint64_t counts[OX_MAX_CYCLE_LENGTH + 1];
    uint64_t *history;    // lengths 2 and up, batch after batch
    uint64_t first_batch; // of the history
    size_t recorded, history_capacity;
} cycles;

static const oxbow_option options[] = {
    {"cycles", "K", "Keep the number of cycles of each length from 2 to K, at most 64", 0}, {0}};

static ox_status configure(void *settings, const ox_configuration *given) {
    return ox_options_number(given->options, "cycles", 2, OX_MAX_CYCLE_LENGTH,
                             &((cycles_settings *)settings)->longest);
}

static bool is_wanted(const void *settings) {
    return ((const cycles_settings *)settings)->longest > 0;
}

static void sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    ox_signature_add_number(signature, "cycles", ((const cycles_settings *)settings)->longest, 0);
}

static ox_status create(void *state, const ox_setup *setup) {
    cycles *self = state;
    ox_graph *graph = setup->graph;
    const uint32_t longest = (uint32_t)((const cycles_settings *)setup->settings)->longest;
    self->graph = graph;
    self->strategy = setup->strategy;
    self->first_batch = setup->batch;
    self->census =
        (ox_census){.graph = graph, .longest = longest, .memory_budget = setup->memory_budget};
    self->forecast =
        ox_forecast_new(graph->device->backend->is_host, graph->local.partition.ranks, longest);
    self->finds = ox_device_grow(graph->device, NULL, sizeof(ox_finds) * 2 * FINDS, 0);
    return ox_device_status(graph->device);
}

static void destroy(void *state) {
    cycles *self = state;
    ox_census_free(&self->census);
    ox_device_free(self->graph->device, self->finds);
    free(self->history);
}

static ox_status record(cycles *self) {
    const size_t lengths = self->census.longest - 1;
    OX_RESERVE(self->history, self->history_capacity, (self->recorded + 1) * lengths);
    memcpy(self->history + self->recorded++ * lengths, self->counts + 2,
           lengths * sizeof(uint64_t));
    return OX_OK;
}

// Sums the ranks' finds into `finds`, and leaves them zero. Collective.
static ox_status collect(const cycles *self, ox_finds finds[FINDS]) {
    ox_device *device = self->graph->device;
    const size_t copies = self->graph->local.partition.ranks > 1;
    ox_finds read[2][FINDS]; // the sums, and this rank's own
    ox_device_copy(device, self->finds + FINDS, self->finds, copies * sizeof *read);
    OX_TRY(ox_network_allreduce(self->graph->network, (uint64_t *)self->finds,
                                FINDS * OX_FINDS_WORDS));
    OX_TRY(ox_device_read(device, read, self->finds, (1 + copies) * sizeof *read));
    memcpy(finds, read[0], sizeof *read);
    self->graph->work += ox_finds_work(&read[copies][LOST]) + ox_finds_work(&read[copies][GAINED]);
    ox_device_fill(device, self->finds, 0, FINDS * sizeof *finds);
    return OX_OK;
}

static ox_status conclude(cycles *self, const ox_finds finds[FINDS]) {
    OX_TRY(ox_finds_settle(self->counts, self->census.longest, &finds[LOST], &finds[GAINED]));
    return record(self);
}

// The graph's size, and the time since `began` on the slowest rank. Collective.
static ox_status take_stock(const cycles *self, double began, ox_stock *stock) {
    uint64_t values[] = {self->graph->owned_vertices, self->graph->owned_edges,
                         ox_bits_of(ox_now() - began)};
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, values, 2, 1));
    *stock = (ox_stock){values[0], values[1], ox_double_of(values[2])};
    return OX_OK;
}

static ox_status recount(cycles *self) {
    const double began = ox_now();
    ox_finds finds[FINDS];
    ox_stock stock;
    memset(self->counts, 0, sizeof self->counts);
    OX_TRY(ox_census_of_roots(&self->census, &self->finds[GAINED]));
    OX_TRY(collect(self, finds));
    OX_TRY(conclude(self, finds));
    OX_TRY(take_stock(self, began, &stock));
    ox_forecast_note_recount(&self->forecast, &finds[GAINED], self->counts, stock);
    return OX_OK;
}

// Marks the batch's edges of one operation, which the graph must hold, and lists them as items.
// With `estimate`, also estimates the whole update there.
static ox_choice_work mark(const cycles *self, const ox_batch *batch, ox_operation operation,
                           uint64_t *estimate) {
    ox_device *device = self->graph->device;
    const uint32_t out = batch->net_counts[OX_OUT], all = out + batch->net_counts[OX_IN];
    ox_choice_work work = {.local = self->graph->local,
                           .net_updates = batch->net_updates[OX_OUT],
                           .out_net_updates = out,
                           .operation = operation,
                           .longest = self->census.longest,
                           .usual_length = self->forecast.usual_length,
                           .island_size = ox_census_largest_island(&self->census),
                           .work_a_change = estimate != NULL ? self->forecast.work_a_change : 0};
    work.items = OX_SCRATCH(device, ox_ends, out);
    work.marked = OX_SCRATCH(device, ox_offset, all);
    OX_LAUNCH(device, cycles_mark, &work, .count = all, .tally = estimate);
    return work;
}

// Every rank decides alike, from sums. Collective.
static ox_status decide(cycles *self, const uint64_t *estimate) {
    OX_TRY(ox_device_read(self->graph->device, self->estimate, estimate, sizeof self->estimate));
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, self->estimate, OX_ESTIMATE_TALLIES, 0));
    self->recounting = !ox_wager_holds(&self->wager, self->estimate);
    return OX_OK;
}

// A single rank knows when a batch has no edges to count through.
static bool is_surely_without(const cycles *self, const ox_batch *batch, ox_operation operation) {
    return self->graph->local.partition.ranks == 1 && batch->tally[operation] == 0;
}

static bool has_nothing_to_count(const cycles *self, const ox_batch *batch) {
    return is_surely_without(self, batch, OX_DELETE) && is_surely_without(self, batch, OX_INSERT);
}

// Counts through the marked edges, unless the update is off, and takes their marks away.
// Collective.
static ox_status count_through(cycles *self, const ox_batch *batch, const ox_choice_work *marked,
                               ox_finds *finds) {
    const ox_census_changes changes = {marked->items, marked->out_net_updates, self->gate,
                                       self->wager};
    if (!self->recounting && !is_surely_without(self, batch, (ox_operation)marked->operation))
        OX_TRY(ox_census_of_changes(&self->census, &changes, finds));
    OX_LAUNCH(self->graph->device, cycles_unmark, marked,
              .count = batch->net_counts[OX_OUT] + batch->net_counts[OX_IN]);
    return OX_OK;
}

// Where an update is likely, a single rank's device decides for itself whether to count, and the
// host learns that with the result. That saves a wait.
static ox_status before(void *state, const ox_batch *batch) {
    cycles *self = state;
    if (has_nothing_to_count(self, batch))
        return OX_OK;
    const double began = ox_now();
    const ox_frame frame = ox_scratch_frame(self->graph->device);
    uint64_t *estimate = self->strategy == OX_STRATEGY_AUTO ? self->finds[LOST].sizing : NULL;
    const ox_choice_work marked = mark(self, batch, OX_DELETE, estimate);
    self->wager = ox_forecast_wager(&self->forecast);
    self->gate = self->graph->local.partition.ranks == 1 && !self->recounting ? estimate : NULL;
    if (estimate != NULL && self->gate == NULL)
        OX_TRY(decide(self, estimate));
    OX_TRY(count_through(self, batch, &marked, &self->finds[LOST]));
    ox_scratch_release(self->graph->device, frame);
    OX_TRY(ox_device_wait(self->graph->device));
    self->seconds_before = ox_now() - began;
    return OX_OK;
}

// Finishes an update, unless it turns out that the device has declined it. Collective.
static ox_status update(cycles *self, const ox_batch *batch) {
    const double began = ox_now() - self->seconds_before;
    if (!is_surely_without(self, batch, OX_INSERT)) {
        const ox_frame frame = ox_scratch_frame(self->graph->device);
        const ox_choice_work marked = mark(self, batch, OX_INSERT, NULL);
        OX_TRY(count_through(self, batch, &marked, &self->finds[GAINED]));
        ox_scratch_release(self->graph->device, frame);
    }
    ox_finds finds[FINDS];
    OX_TRY(collect(self, finds));
    if (self->gate != NULL) {
        memcpy(self->estimate, finds[LOST].sizing, sizeof self->estimate);
        self->recounting = !ox_wager_holds(&self->wager, self->estimate);
    }
    if (self->recounting)
        return OX_OK;
    if (self->strategy == OX_STRATEGY_AUTO) {
        ox_stock stock;
        OX_TRY(take_stock(self, began, &stock));
        ox_forecast_note_update(&self->forecast, self->estimate, stock);
    }
    return conclude(self, finds);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    cycles *self = state;
    if (batch == NULL)
        return recount(self);
    if (has_nothing_to_count(self, batch))
        return record(self);
    if (!self->recounting)
        OX_TRY(update(self, batch));
    *recomputed = self->recounting;
    return self->recounting ? recount(self) : OX_OK;
}

static ox_status digest(void *state, uint64_t *hash) {
    const cycles *self = state;
    *hash = 0;
    for (uint32_t length = 2; length <= self->census.longest; length++)
        *hash = ox_hash(*hash, self->counts[length]);
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const cycles *self = state;
    for (uint32_t length = 2; length <= self->census.longest; length++) {
        const uint64_t count = self->counts[length];
        ox_text_add(summary, "%-10slength %u: %s", length == 2 ? "Cycles" : "", length,
                    ox_show_count(count).text);
        if (self->graph->undirected && length > 2)
            ox_text_add(summary, " (%s undirected)", ox_show_count(count / 2).text);
        else if (self->graph->undirected)
            ox_text_add(summary, " (one for each undirected edge)");
        ox_text_add(summary, "\n");
    }
    return OX_OK;
}

static ox_status write_history(void *state, ox_h5 *file) {
    const cycles *self = state;
    const uint32_t count = self->census.longest - 1;
    uint64_t lengths[OX_MAX_CYCLE_LENGTH];
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = i + 2;
    if (self->first_batch > 0)
        file->version = OX_MAX(file->version, OX_FORMAT_WITH_LATE_ANALYTICS);
    OX_TRY(ox_h5_put(file, "cycles/length", OX_H5_COUNT, (ox_h5_shape){1, {count}}, lengths));
    return ox_h5_put(file, "cycles/count", OX_H5_COUNT, (ox_h5_shape){2, {self->recorded, count}},
                     self->history);
}

static const char forecast_path[] = "resume/forecast";

static ox_status keep(void *state, ox_h5 *file) {
    double facts[OX_FORECAST_FACTS];
    ox_forecast_tell(&((const cycles *)state)->forecast, facts);
    return ox_h5_put(file, forecast_path, OX_H5_REAL, (ox_h5_shape){1, {OX_FORECAST_FACTS}}, facts);
}

// The counts are those of the last batches: all, unless the analytic was attached later.
static ox_status inspect_history(const ox_h5_reader *reader, ox_h5_shape *counts,
                                 uint64_t *first_batch) {
    ox_h5_shape batches;
    OX_TRY(ox_h5_inspect(reader, "batches/label", 1, &batches, NULL));
    OX_TRY(ox_h5_inspect(reader, "cycles/count", 2, counts, NULL));
    *first_batch = batches.size[0] - counts->size[0];
    return ox_h5_size(*counts) > 0 && counts->size[0] <= batches.size[0]
               ? OX_OK
               : OX_REFUSE("%s is damaged: its cycles do not fit its batches", reader->path);
}

static ox_status restore(void *state, const ox_h5_reader *reader) {
    cycles *self = state;
    ox_h5_shape shape;
    OX_TRY(inspect_history(reader, &shape, &self->first_batch));
    const size_t lengths = self->census.longest - 1, batches = shape.size[0];
    OX_RESERVE(self->history, self->history_capacity, batches * lengths);
    OX_TRY(ox_h5_read_all(reader, "cycles/count", OX_H5_COUNT, (ox_h5_shape){2, {batches, lengths}},
                          self->history));
    self->recorded = batches;
    memcpy(self->counts + 2, self->history + (batches - 1) * lengths, lengths * sizeof(uint64_t));
    double facts[OX_FORECAST_FACTS];
    OX_TRY(ox_h5_read_all(reader, forecast_path, OX_H5_REAL, (ox_h5_shape){1, {OX_FORECAST_FACTS}},
                          facts));
    ox_forecast_learn(&self->forecast, facts);
    return OX_OK;
}

enum { BATCH, LENGTH, COUNT, COLUMNS }; // of the table

static void number_rows(uint64_t first_batch, uint64_t lengths, uint64_t count, uint64_t *records) {
    for (uint64_t i = 0; i < count; i++) {
        records[i * COLUMNS + BATCH] = first_batch + i / lengths;
        records[i * COLUMNS + LENGTH] = 2 + i % lengths;
    }
}

// Every rank has them all, and the first lists them.
static ox_status list(const void *state, ox_listing_sink *sink, void *context) {
    const cycles *self = state;
    const uint64_t lengths = self->census.longest - 1, total = self->recorded * lengths;
    const uint64_t count = self->graph->local.rank == 0 ? total : 0;
    uint64_t *records;
    OX_NEW(records, (count + 1) * COLUMNS);
    number_rows(self->first_batch, lengths, count, records);
    for (uint64_t i = 0; i < count; i++)
        records[i * COLUMNS + COUNT] = self->history[i];
    const ox_status status = sink(context, &(ox_listed){records, count, COLUMNS, 0, total});
    free(records);
    return status;
}

static ox_status open_history(ox_table_reader *reader) {
    ox_h5_shape counts;
    OX_TRY(inspect_history(reader->file, &counts, &(uint64_t){0}));
    reader->rows = ox_h5_size(counts);
    return OX_OK;
}

// All at once. The counts arrive side by side at the records' start, and are spread from the last.
static ox_status read_history(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    ox_h5_shape counts;
    uint64_t first_batch;
    OX_TRY(inspect_history(reader->file, &counts, &first_batch));
    OX_TRY(ox_h5_read_all(reader->file, "cycles/count", OX_H5_COUNT, counts, records));
    for (uint64_t i = run.count; i-- > 0;)
        records[i * COLUMNS + COUNT] = records[i];
    number_rows(first_batch, counts.size[1], run.count, records);
    return OX_OK;
}

static const ox_column columns[] = {
    {"batch", OX_H5_COUNT}, {"length", OX_H5_COUNT}, {"count", OX_H5_COUNT}, {"", 0}};

static const ox_result results[] = {
    {.layout = {.name = "cycles",
                .group = "cycles",
                .absent = "cycle counts; 'oxbow run `cycles` K' computes them",
                .columns = columns,
                .keys = 2,
                .is_read_whole = true,
                .open = open_history,
                .read = read_history},
     .list = list},
    {.layout.name = NULL}};

const ox_analytic ox_cycles_analytic = {.name = "cycles",
                                        .state_bytes = sizeof(cycles),
                                        .options = options,
                                        .results = results,
                                        .settings_bytes = sizeof(cycles_settings),
                                        .configure = configure,
                                        .is_wanted = is_wanted,
                                        .sign = sign,
                                        .create = create,
                                        .destroy = destroy,
                                        .before = before,
                                        .after = after,
                                        .digest = digest,
                                        .describe = describe,
                                        .write = write_history,
                                        .keep = keep,
                                        .restore = restore};
