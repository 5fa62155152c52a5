#include "engine/engine.h"

#include "base/clock.h"
#include "base/memory.h"
#include "betweenness/betweenness.h"
#include "cycles/cycles.h"
#include "engine/history.h"
#include "mosp/mosp.h"
#include "sssp/sssp.h"
#include "watch/watch.h"

const ox_analytic *const ox_analytics[] = {
    &ox_sssp_analytic,   &ox_mosp_analytic,        &ox_watch_analytic,
    &ox_cycles_analytic, &ox_betweenness_analytic,
};
const size_t ox_analytic_count = OX_COUNT_OF(ox_analytics);

enum {
    ROW_WORDS = sizeof(ox_batch_row) / sizeof(uint64_t),
    ROW_SUMS = offsetof(ox_batch_row, exchange_rounds) / sizeof(uint64_t),
};
_Static_assert(OX_COUNT_OF(ox_analytics) <= OX_MOST_ANALYTICS, "raise OX_MOST_ANALYTICS");
_Static_assert((int)ROW_WORDS < (int)OX_HEADER_WORDS, "a row must fit in one meeting");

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
                    .frame = ox_scratch_frame(&network->device)};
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
    ox_scratch_settle(graph->device);
    OX_TRY(ox_device_wait(graph->device));
    row->seconds = ox_now() - batch->began;
    row->vertices = graph->owned_vertices;
    row->edges = graph->owned_edges;
    row->exchange_rounds = graph->network->rounds - batch->rounds;
    row->exchanged_bytes = graph->network->bytes - batch->bytes;
    row->peak_rank_bytes = graph->device->peak_bytes;
    graph->device->peak_bytes = graph->device->bytes;
    row->work = graph->work - batch->work;
    row->collectives = graph->network->comm->collectives - batch->collectives;
    row->collectives += graph->local.partition.ranks > 1; // the meeting that closes the row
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

static ox_status create(ox_engine *engine, const ox_analytic *analytic, void **state) {
    *state = ox_allocate(1, analytic->state_bytes);
    if (*state == NULL)
        return OX_FAILED;
    return analytic->create(*state, engine->graph, &engine->request,
                            ox_engine_state(engine, analytic->basis));
}

static void destroy(const ox_analytic *analytic, void *state) {
    if (state != NULL)
        analytic->destroy(state);
    free(state);
}

// Brings each analytic up to date: through the batch, or without one from scratch.
static ox_status refresh(ox_engine *engine, const ox_batch *batch, timing *time) {
    for (size_t i = 0; i < ox_analytic_count; i++) {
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
    *engine = (ox_engine){.graph = graph, .request = *request};
    timing time = begin_batch(engine);
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (ox_analytics[i]->wanted(request))
            OX_TRY(create(engine, ox_analytics[i], &engine->states[i]));
    time.lap = ox_now();
    OX_TRY(refresh(engine, NULL, &time));
    OX_TRY(end_batch(engine, &time, ""));
    return ox_engine_allreduce(engine, &(uint64_t){0});
}

static ox_status restore(ox_engine *engine, size_t i, const ox_h5_reader *reader) {
    const ox_analytic *analytic = ox_analytics[i];
    uint64_t stored, restored;
    OX_TRY(create(engine, analytic, &engine->states[i]));
    OX_TRY(ox_h5_read_count(reader, analytic->name, "digest", &stored));
    OX_TRY(analytic->restore(engine->states[i], reader, engine->row_count));
    OX_TRY(analytic->digest(engine->states[i], &restored));
    if (restored != stored)
        return OX_REFUSE("%s is damaged: %s does not match its digest", reader->path,
                         analytic->name);
    if (analytic->is_outdated == NULL || !analytic->is_outdated(engine->states[i], reader->version))
        return OX_OK;
    const ox_frame frame = ox_scratch_frame(engine->graph->device);
    OX_TRY(analytic->after(engine->states[i], NULL, &(bool){false}));
    ox_scratch_release(engine->graph->device, frame);
    return OX_OK;
}

ox_status ox_engine_resume(ox_engine *engine, ox_graph *graph, const ox_request *request,
                           const ox_h5_reader *reader) {
    *engine = (ox_engine){.graph = graph, .request = *request};
    uint64_t came_with_weights;
    OX_TRY(ox_h5_read_count(reader, "graph", "came_with_weights", &came_with_weights));
    graph->weighted = came_with_weights != 0;
    OX_TRY(ox_history_read(engine, reader));
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (ox_analytics[i]->wanted(request))
            OX_TRY(restore(engine, i, reader));
    ox_engine_rest(engine);
    return ox_device_wait(graph->device);
}

void ox_engine_rest(const ox_engine *engine) {
    ox_device *device = engine->graph->device;
    ox_scratch_settle(device);
    device->peak_bytes = device->bytes;
}

void ox_engine_close(ox_engine *engine) {
    for (size_t i = 0; i < ox_analytic_count; i++)
        destroy(ox_analytics[i], engine->states[i]);
    free(engine->rows);
    ox_text_free(&engine->labels);
    *engine = (ox_engine){0};
}

ox_status ox_engine_apply(ox_engine *engine, ox_edge_updates lines, const char *label) {
    const bool updating = engine->request.strategy != OX_STRATEGY_RECOMPUTE;
    if (engine->is_open)
        OX_TRY(ox_engine_allreduce(engine, &(uint64_t){0}));
    timing time = begin_batch(engine);
    ox_batch batch;
    OX_TRY(ox_batch_prepare(engine->graph, lines, &batch));
    OX_TRY(end_stage(engine, &time, OX_STAGE_PREPARE));
    for (size_t i = 0; i < ox_analytic_count && updating; i++) {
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

static ox_status compare_with_twin(ox_engine *engine, size_t i, void **twin) {
    const ox_analytic *analytic = ox_analytics[i];
    uint64_t kept, fresh;
    OX_TRY(create(engine, analytic, twin));
    const ox_frame frame = ox_scratch_frame(engine->graph->device);
    bool recomputed = false;
    OX_TRY(analytic->after(*twin, NULL, &recomputed));
    ox_meter_stop(engine->graph->device->meter);
    ox_scratch_release(engine->graph->device, frame);
    OX_TRY(analytic->digest(engine->states[i], &kept));
    OX_TRY(analytic->digest(*twin, &fresh));
    if (kept != fresh)
        return OX_FAIL("after batch %zu, %s differs from a computation from scratch. That is a "
                       "fault in Oxbow; `strategy` recompute avoids it",
                       engine->row_count - 1, analytic->name);
    return OX_OK;
}

ox_status ox_engine_verify(ox_engine *engine) {
    for (size_t i = 0; i < ox_analytic_count; i++) {
        void *twin = NULL;
        const ox_status status =
            engine->states[i] != NULL ? compare_with_twin(engine, i, &twin) : OX_OK;
        destroy(ox_analytics[i], twin);
        OX_TRY(status);
    }
    ox_engine_rest(engine);
    return OX_OK;
}

void *ox_engine_state(const ox_engine *engine, const ox_analytic *analytic) {
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (ox_analytics[i] == analytic)
            return engine->states[i];
    return NULL;
}
