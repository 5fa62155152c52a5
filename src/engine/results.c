#include "engine/results.h"

#include "base/memory.h"
#include "engine/history.h"
#include "engine/ranks.h"
#include "graph/save.h"

static int ascending(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static ox_status describe_updates(const ox_engine *engine, ox_text *summary) {
    const size_t count = engine->row_count - 1;
    const ox_batch_row *last = &engine->rows[count];
    ox_batch_row sum = {0};
    double *seconds;
    OX_NEW(seconds, count);
    for (size_t i = 0; i < count; i++) {
        const ox_batch_row *row = &engine->rows[i + 1];
        sum.inserted += row->inserted;
        sum.deleted += row->deleted;
        sum.reweighted += row->reweighted;
        sum.ignored += row->ignored;
        seconds[i] = row->seconds;
    }
    qsort(seconds, count, sizeof *seconds, ascending);
    ox_text_add(summary,
                "Batches   %s: %s edges inserted, %s deleted, %s reweighted; %s lines ignored\n",
                ox_show_count(count).text, ox_show_count(sum.inserted).text,
                ox_show_count(sum.deleted).text, ox_show_count(sum.reweighted).text,
                ox_show_count(sum.ignored).text);
    ox_text_add(summary, "          each took %s at the median, and %s at most\n",
                ox_show_seconds((seconds[(count - 1) / 2] + seconds[count / 2]) / 2).text,
                ox_show_seconds(seconds[count - 1]).text);
    ox_text_add(summary, "          the graph ends with %s vertices and %s edges\n",
                ox_show_count(last->vertices).text, ox_show_count(last->edges).text);
    free(seconds);
    return OX_OK;
}

ox_status ox_results_describe(const ox_engine *engine, ox_text *summary) {
    if (engine->row_count > 1)
        OX_TRY(describe_updates(engine, summary));
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (engine->states[i] != NULL)
            OX_TRY(ox_analytics[i]->describe(engine->states[i], summary));
    return summary->status;
}

ox_status ox_results_write(const ox_engine *engine, ox_h5 *file) {
    OX_TRY(ox_history_write(engine, file));
    for (size_t i = 0; i < ox_analytic_count; i++) {
        if (engine->states[i] == NULL)
            continue;
        uint64_t digest;
        OX_TRY(ox_analytics[i]->write(engine->states[i], file));
        OX_TRY(ox_analytics[i]->digest(engine->states[i], &digest));
        OX_TRY(ox_h5_note_count(file, ox_analytics[i]->name, "digest", digest));
    }
    return ox_ranks_write(engine, file);
}

ox_status ox_results_write_state(const ox_engine *engine, ox_h5 *file) {
    ox_graph *graph = engine->graph;
    const size_t tallest = graph->device->tallest;
    const ox_partitioning none = {0};
    OX_TRY(ox_graph_write_h5(
        graph, graph->partitioning.owner_table.parts > 0 ? &graph->partitioning : &none, file));
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (engine->states[i] != NULL && ox_analytics[i]->keep != NULL)
            OX_TRY(ox_analytics[i]->keep(engine->states[i], file));
    OX_TRY(ox_results_write(engine, file));
    OX_TRY(ox_h5_note_count(file, "graph", "came_with_weights", graph->weighted));
    // The scratch of writing is no part of the next batch.
    ox_scratch_reset(graph->device);
    graph->device->tallest = tallest;
    ox_engine_rest(engine);
    return ox_device_status(graph->device);
}
