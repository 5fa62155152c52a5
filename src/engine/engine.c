#include "engine/engine.h"

#include "base/clock.h"
#include "base/memory.h"

enum {
    ROW_WORDS = sizeof(ox_batch_row) / sizeof(uint64_t),
    ROW_SUMS = offsetof(ox_batch_row, exchange_rounds) / sizeof(uint64_t),
};
_Static_assert((int)ROW_WORDS < (int)OX_HEADER_WORDS, "a row must fit in one header");

// A batch under way.
typedef struct {
    ox_batch_row row;
    double began, lap;
    uint64_t rounds, bytes, collectives, work; // at the start
    ox_frame frame;
} timing;

static timing begin_batch(const ox_engine *engine) {
    const ox_network *network = engine->graph->network;
    const double now = ox_now();
    return (timing){.began = now,
                    .lap = now,
                    .rounds = network->rounds,
                    .bytes = network->bytes,
                    .collectives = network->comm->collectives,
                    .work = engine->graph->work,
                    .frame = ox_scratch_frame(network->device)};
}

static ox_status end_stage(const ox_engine *engine, timing *batch, size_t stage) {
    OX_TRY(ox_device_wait(engine->graph->device));
    ox_meter_stop(engine->graph->device->meter);
    batch->row.stage_seconds[stage] += ox_lap(&batch->lap);
    return OX_OK;
}

static ox_status end_batch(ox_engine *engine, timing *batch, const char *label) {
    const ox_graph *graph = engine->graph;
    ox_batch_row *row = &batch->row;
    ox_scratch_release(graph->device, batch->frame);
    ox_scratch_consolidate(graph->device);
    OX_TRY(ox_device_wait(graph->device));
    row->seconds = ox_now() - batch->began;
    row->ranks = graph->local.partition.ranks;
    row->vertices = graph->owned_vertices;
    row->edges = graph->owned_edges;
    row->exchange_rounds = graph->network->rounds - batch->rounds;
    row->exchanged_bytes = graph->network->bytes - batch->bytes;
    row->peak_rank_bytes = graph->device->peak_bytes;
    graph->device->peak_bytes = graph->device->bytes;
    row->work = graph->work - batch->work;
    row->collectives = graph->network->comm->collectives - batch->collectives;
    row->collectives += graph->local.partition.ranks > 1; // the all-reduce that closes the row
    engine->rounds += row->exchange_rounds;
    engine->bytes += row->exchanged_bytes;
    OX_RESERVE(engine->rows, engine->row_capacity, engine->row_count + 1);
    engine->rows[engine->row_count++] = *row;
    engine->is_open = true;
    ox_text_add_string(&engine->labels, label);
    return engine->labels.status;
}

ox_status ox_engine_allreduce(ox_engine *engine, uint64_t *greatest) {
    ox_batch_row *row = &engine->rows[engine->row_count - 1];
    uint64_t words[ROW_WORDS + 1]; // times that are not negative order as their bits do
    memcpy(words, row, sizeof *row);
    words[ROW_WORDS] = *greatest;
    OX_TRY(
        ox_comm_allreduce(engine->graph->network->comm, words, ROW_SUMS, ROW_WORDS + 1 - ROW_SUMS));
    *greatest = words[ROW_WORDS];
    if (engine->is_open) {
        memcpy(row, words, sizeof *row);
        row->ignored = ox_graph_user_edges(engine->graph, row->ignored);
    }
    engine->is_open = false;
    return OX_OK;
}

static ox_status create(ox_engine *engine, size_t i, void **state) {
    const ox_request *request = engine->request;
    const size_t basis = ox_basis_number(i);
    *state = ox_allocate(1, ox_analytics[i]->state_bytes);
    if (*state == NULL)
        return OX_FAILED;
    return ox_analytics[i]->create(
        *state, &(ox_setup){engine->graph, request->settings[i],
                            basis < OX_ANALYTICS ? engine->states[basis] : NULL, request->strategy,
                            request->memory_budget, OX_MAX(engine->row_count, 1) - 1});
}

ox_status ox_engine_create_state(ox_engine *engine, size_t analytic) {
    return create(engine, analytic, &engine->states[analytic]);
}

static void destroy(const ox_analytic *analytic, void *state) {
    if (state != NULL)
        analytic->destroy(state);
    free(state);
}

// Brings each analytic up to date: through the batch, or without one from scratch.
static ox_status refresh(ox_engine *engine, const ox_batch *batch, timing *time) {
    for (size_t i = 0; i < OX_ANALYTICS; i++) {
        if (engine->states[i] == NULL)
            continue;
        bool recomputed = false;
        OX_TRY(ox_analytics[i]->after(engine->states[i], batch, &recomputed));
        recomputed |= batch == NULL;
        OX_TRY(end_stage(engine, time, OX_OWN_STAGES + i));
        time->row.recomputing += recomputed;
        time->row.updating += !recomputed;
    }
    return OX_OK;
}

ox_status ox_engine_start(ox_engine *engine, ox_graph *graph, const ox_request *request) {
    *engine = (ox_engine){.graph = graph, .request = request};
    timing time = begin_batch(engine);
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (request->settings[i] != NULL)
            OX_TRY(ox_engine_create_state(engine, i));
    time.lap = ox_now();
    OX_TRY(refresh(engine, NULL, &time));
    OX_TRY(end_batch(engine, &time, ""));
    return ox_engine_allreduce(engine, &(uint64_t){0});
}

// Before any batch, the time counts as that of batch 0.
ox_status ox_engine_attach(ox_engine *engine) {
    ox_device *device = engine->graph->device;
    for (size_t i = 0; i < OX_ANALYTICS; i++) {
        if (engine->request->settings[i] == NULL || engine->states[i] != NULL)
            continue;
        timing time = begin_batch(engine);
        OX_TRY(ox_engine_create_state(engine, i));
        OX_TRY(ox_analytics[i]->after(engine->states[i], NULL, &(bool){false}));
        OX_TRY(end_stage(engine, &time, OX_OWN_STAGES + i));
        ox_scratch_release(device, time.frame);
        uint64_t slowest = ox_bits_of(time.row.stage_seconds[OX_OWN_STAGES + i]);
        OX_TRY(ox_comm_allreduce(engine->graph->network->comm, &slowest, 0, 1));
        if (engine->row_count == 1) {
            engine->rows[0].seconds += ox_double_of(slowest);
            engine->rows[0].stage_seconds[OX_OWN_STAGES + i] = ox_double_of(slowest);
            engine->rows[0].recomputing = 1;
        }
    }
    ox_engine_reset_peak(engine);
    return ox_device_wait(device);
}

void ox_engine_detach(ox_engine *engine, size_t analytic) {
    destroy(ox_analytics[analytic], engine->states[analytic]);
    engine->states[analytic] = NULL;
}

void ox_engine_reset_peak(const ox_engine *engine) {
    ox_device *device = engine->graph->device;
    ox_scratch_consolidate(device);
    device->peak_bytes = device->bytes;
}

void ox_engine_close(ox_engine *engine) {
    for (size_t i = OX_ANALYTICS; i-- > 0;)
        ox_engine_detach(engine, i);
    free(engine->rows);
    ox_text_free(&engine->labels);
    *engine = (ox_engine){0};
}

ox_status ox_engine_apply(ox_engine *engine, ox_edge_updates lines, const char *label) {
    const bool updating = engine->request->strategy != OX_STRATEGY_RECOMPUTE;
    if (engine->is_open)
        OX_TRY(ox_engine_allreduce(engine, &(uint64_t){0}));
    timing time = begin_batch(engine);
    ox_batch batch;
    OX_TRY(ox_batch_prepare(engine->graph, lines, &batch));
    OX_TRY(end_stage(engine, &time, OX_STAGE_PREPARE));
    for (size_t i = 0; i < OX_ANALYTICS && updating; i++) {
        if (engine->states[i] == NULL || ox_analytics[i]->before == NULL)
            continue;
        OX_TRY(ox_analytics[i]->before(engine->states[i], &batch));
        OX_TRY(end_stage(engine, &time, OX_OWN_STAGES + i));
    }
    OX_TRY(ox_batch_apply(engine->graph, &batch));
    OX_TRY(end_stage(engine, &time, OX_STAGE_APPLY));
    OX_TRY(refresh(engine, updating ? &batch : NULL, &time));
    time.row.inserted = batch.tally[OX_BATCH_INSERTED];
    time.row.deleted = batch.tally[OX_BATCH_DELETED];
    time.row.reweighted = batch.tally[OX_BATCH_REWEIGHTED];
    time.row.ignored = batch.tally[OX_BATCH_IGNORED];
    return end_batch(engine, &time, label);
}

ox_status ox_engine_label(ox_engine *engine, const char *label) {
    ox_text *labels = &engine->labels;
    do
        labels->length--;
    while (labels->length > 0 && labels->data[labels->length - 1] != '\0');
    ox_text_add_string(&engine->labels, label);
    return engine->labels.status;
}

static ox_status compare_with_scratch(ox_engine *engine, size_t i, void **fresh_state) {
    const ox_analytic *analytic = ox_analytics[i];
    uint64_t kept, fresh;
    OX_TRY(create(engine, i, fresh_state));
    const ox_frame frame = ox_scratch_frame(engine->graph->device);
    bool recomputed = false;
    OX_TRY(analytic->after(*fresh_state, NULL, &recomputed));
    ox_meter_stop(engine->graph->device->meter);
    ox_scratch_release(engine->graph->device, frame);
    OX_TRY(analytic->digest(engine->states[i], &kept));
    OX_TRY(analytic->digest(*fresh_state, &fresh));
    if (kept != fresh)
        return OX_FAIL("after batch %zu, %s differs from a computation from scratch. That is a "
                       "fault in Oxbow; `strategy` recompute avoids it",
                       engine->row_count - 1, analytic->name);
    return OX_OK;
}

ox_status ox_engine_verify(ox_engine *engine) {
    for (size_t i = 0; i < OX_ANALYTICS; i++) {
        void *fresh_state = NULL;
        const ox_status status =
            engine->states[i] != NULL ? compare_with_scratch(engine, i, &fresh_state) : OX_OK;
        destroy(ox_analytics[i], fresh_state);
        OX_TRY(status);
    }
    ox_engine_reset_peak(engine);
    return OX_OK;
}
