// Cycles as an analytic: its option, and the history of its counts as a table and in HDF5.
#include "engine/analytic.h"

#include "base/memory.h"
#include "cycles/cycles.h"

typedef struct {
    uint64_t longest; // 0 for no cycles
} cycles_settings;

typedef struct {
    ox_cycle_counter counter;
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
    const cycles_settings *settings = setup->settings;
    self->first_batch = setup->batch;
    self->counter = (ox_cycle_counter){.graph = setup->graph,
                                       .replica = setup->replica,
                                       .longest = (uint32_t)settings->longest,
                                       .memory_budget = setup->memory_budget,
                                       .may_recount = setup->strategy == OX_STRATEGY_AUTO};
    return ox_cycles_open(&self->counter);
}

static void destroy(void *state) {
    cycles *self = state;
    ox_cycles_close(&self->counter);
    free(self->history);
}

static uint32_t replica_uses(const void *state, bool for_updates) {
    return ox_cost_model_wants_replica(&((const cycles *)state)->counter.cost_model, for_updates)
               ? OX_USES_WHOLE | OX_USES_HUBS
               : 0;
}

static ox_status before(void *state, const ox_batch *batch) {
    return ox_cycles_begin_update(&((cycles *)state)->counter, batch);
}

static ox_status after(void *state, const ox_batch *batch, bool *recomputed) {
    cycles *self = state;
    OX_TRY(batch == NULL ? ox_cycles_recount(&self->counter)
                         : ox_cycles_end_update(&self->counter, batch, recomputed));
    const size_t lengths = self->counter.longest - 1;
    OX_RESERVE(self->history, self->history_capacity, (self->recorded + 1) * lengths);
    memcpy(self->history + self->recorded++ * lengths, self->counter.counts + 2,
           lengths * sizeof(uint64_t));
    return OX_OK;
}

static void forget(void *state, uint64_t batch) {
    cycles *self = state;
    self->recorded = batch - self->first_batch;
}

static ox_status digest(void *state, uint64_t *hash) {
    const cycles *self = state;
    *hash = 0;
    for (uint32_t length = 2; length <= self->counter.longest; length++)
        *hash = ox_hash(*hash, self->counter.counts[length]);
    return OX_OK;
}

static ox_status describe(void *state, ox_text *summary) {
    const cycles *self = state;
    for (uint32_t length = 2; length <= self->counter.longest; length++) {
        const uint64_t count = self->counter.counts[length];
        ox_text_add(summary, "%-10slength %u: %s", length == 2 ? "Cycles" : "", length,
                    ox_show_count(count).text);
        if (self->counter.graph->undirected && length > 2)
            ox_text_add(summary, " (%s undirected)", ox_show_count(count / 2).text);
        else if (self->counter.graph->undirected)
            ox_text_add(summary, " (one for each undirected edge)");
        ox_text_add(summary, "\n");
    }
    return OX_OK;
}

static ox_status write_history(void *state, ox_h5 *file) {
    const cycles *self = state;
    const uint32_t count = self->counter.longest - 1;
    uint64_t lengths[OX_MAX_CYCLE_LENGTH];
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = i + 2;
    if (self->first_batch > 0)
        file->version = OX_MAX(file->version, OX_FORMAT_WITH_LATE_ANALYTICS);
    OX_TRY(ox_h5_put(file, "cycles/length", OX_H5_COUNT, (ox_h5_shape){1, {count}}, lengths));
    return ox_h5_put(file, "cycles/count", OX_H5_COUNT, (ox_h5_shape){2, {self->recorded, count}},
                     self->history);
}

static const char cost_model_path[] = "resume/forecast";

static ox_status keep(void *state, ox_h5 *file) {
    double facts[OX_COST_MODEL_FACTS];
    ox_cost_model_save(&((const cycles *)state)->counter.cost_model, facts);
    return ox_h5_put(file, cost_model_path, OX_H5_REAL, (ox_h5_shape){1, {OX_COST_MODEL_FACTS}},
                     facts);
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
    const size_t lengths = self->counter.longest - 1, batches = shape.size[0];
    OX_RESERVE(self->history, self->history_capacity, batches * lengths);
    OX_TRY(ox_h5_read_all(reader, "cycles/count", OX_H5_COUNT, (ox_h5_shape){2, {batches, lengths}},
                          self->history));
    self->recorded = batches;
    memcpy(self->counter.counts + 2, self->history + (batches - 1) * lengths,
           lengths * sizeof(uint64_t));
    double facts[OX_COST_MODEL_FACTS];
    OX_TRY(ox_h5_read_all(reader, cost_model_path, OX_H5_REAL,
                          (ox_h5_shape){1, {OX_COST_MODEL_FACTS}}, facts));
    ox_cost_model_restore(&self->counter.cost_model, facts);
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
    const uint64_t lengths = self->counter.longest - 1, total = self->recorded * lengths;
    const uint64_t count = self->counter.graph->local.rank == 0 ? total : 0;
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
                                        .replica_uses = replica_uses,
                                        .before = before,
                                        .after = after,
                                        .forget = forget,
                                        .digest = digest,
                                        .describe = describe,
                                        .write = write_history,
                                        .keep = keep,
                                        .restore = restore};
