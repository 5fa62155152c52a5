#include "engine/results.h"

#include "base/memory.h"
#include "engine/history.h"
#include "engine/scenarios.h"
#include "engine/tables.h"
#include "graph/closed/table.h"
#include "graph/files/save.h"
#include "io/results/batch_labels.h"

ox_status ox_results_describe_partition(const ox_graph *graph, ox_text *summary) {
    ox_comm *comm = graph->network->comm;
    const ox_partitioning *partitioning = &graph->partitioning;
    ox_edge_counts mine;
    OX_TRY(ox_graph_count_edges(graph, &mine));
    enum { EDGES, CUT, SUMS, MOST_ENDS = SUMS, VALUES };
    uint64_t values[VALUES] = {graph->owned_edges, mine.cut_edges,
                               graph->owned_edges + mine.in_edges};
    OX_TRY(ox_comm_allreduce(comm, values, SUMS, VALUES - SUMS));
    const double edges = (double)OX_MAX(values[EDGES], 1);
    ox_text_add(summary, "Partition %s edges cut (%.1f%%); imbalance %.2f; %s in %s\n",
                ox_show_count(values[CUT]).text, 100 * (double)values[CUT] / edges,
                OX_MAX((double)values[MOST_ENDS] * comm->ranks / (2 * edges), 1),
                partitioning->was_stored ? "taken from the graph's file" : "made",
                ox_show_seconds(partitioning->seconds).text);
    return summary->status;
}

static int ascending(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static ox_status describe_updates(const ox_engine *engine, ox_text *summary) {
    const size_t count = engine->row_count - 1;
    const bool has_scenarios = engine->request->has_scenarios;
    const ox_batch_row *last = &engine->rows[has_scenarios ? 0 : count];
    ox_batch_row sum = {0};
    size_t peak = 0;
    double *seconds;
    OX_NEW(seconds, count);
    for (size_t i = 0; i < count; i++) {
        const ox_batch_row *row = &engine->rows[i + 1];
        sum.inserted += row->inserted;
        sum.deleted += row->deleted;
        sum.reweighted += row->reweighted;
        sum.ignored += row->ignored;
        sum.seconds += seconds[i] = row->seconds;
        peak = row->edges > engine->rows[peak].edges ? i + 1 : peak;
    }
    qsort(seconds, count, sizeof *seconds, ascending);
    ox_text_add(summary,
                "%-10s%s: %s edges inserted, %s deleted, %s reweighted; %s changes ignored\n",
                has_scenarios ? "Scenarios" : "Batches", ox_show_count(count).text,
                ox_show_count(sum.inserted).text, ox_show_count(sum.deleted).text,
                ox_show_count(sum.reweighted).text, ox_show_count(sum.ignored).text);
    if (has_scenarios)
        ox_text_add(summary, "          they took %s in all, and each was taken back\n",
                    ox_show_seconds(sum.seconds).text);
    else
        ox_text_add(summary, "          each took %s at the median, and %s at most\n",
                    ox_show_seconds((seconds[(count - 1) / 2] + seconds[count / 2]) / 2).text,
                    ox_show_seconds(seconds[count - 1]).text);
    ox_text_add(summary, "          the graph ends with %s vertices and %s edges",
                ox_show_count(last->vertices).text, ox_show_count(last->edges).text);
    if (engine->graph->closed.total > 0)
        ox_text_add(summary, ", and %s more closed",
                    ox_show_count(ox_closed_rows(engine->graph)).text);
    if (ox_batches_are_dated(&engine->labels))
        ox_text_add(summary, "; the peak is %s edges, at %s",
                    ox_show_count(engine->rows[peak].edges).text,
                    ox_show_batch(&engine->labels, peak).text);
    ox_text_add(summary, "\n");
    free(seconds);
    return OX_OK;
}

ox_status ox_results_describe(const ox_engine *engine, ox_text *summary) {
    if (engine->row_count > 1)
        OX_TRY(describe_updates(engine, summary));
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (engine->states[i] != NULL)
            OX_TRY(ox_analytics[i]->describe(engine->states[i], summary));
    return summary->status;
}

ox_status ox_results_warn(const ox_engine *engine, ox_text *warnings) {
    if (engine->request->has_scenarios)
        ox_engine_warn_of_scenarios(engine, warnings);
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (engine->states[i] != NULL && ox_analytics[i]->warn != NULL)
            OX_TRY(ox_analytics[i]->warn(engine->states[i], warnings));
    return warnings->status;
}

typedef struct {
    ox_h5 *file;
    const ox_table_layout *layout;
    ox_schema schema;
    bool has_datasets;
} column_writer;

static ox_status write_columns(void *context, const ox_listed *part) {
    column_writer *self = context;
    for (uint32_t i = 0; i < self->schema.count; i++) {
        const ox_column *column = &self->schema.columns[i];
        char path[OX_H5_PATH_BYTES];
        if (column->type == OX_H5_TEXT)
            continue;
        ox_column_path(self->layout, column, path);
        if (!self->has_datasets)
            OX_TRY(
                ox_h5_put(self->file, path, column->type, (ox_h5_shape){1, {part->total}}, NULL));
        OX_TRY(ox_h5_write(self->file, path, (ox_h5_slab){0, part->first, part->count, part->words},
                           part->records, i));
    }
    self->has_datasets = true;
    return OX_OK;
}

static ox_status write_analytic(const ox_engine *engine, size_t i, ox_h5 *file) {
    const ox_analytic *analytic = ox_analytics[i];
    for (const ox_result *result = analytic->results; result->layout.name != NULL; result++) {
        const ox_table_layout *layout = &result->layout;
        column_writer writer = {file, layout, ox_schema_of(layout, engine->graph->objectives),
                                false};
        if (layout->read == NULL && (result->is_kept == NULL || result->is_kept(engine->states[i])))
            OX_TRY(ox_engine_list(engine, (ox_table_entry){layout, result, i},
                                  &(ox_selection){.source = OX_NO_NAME}, write_columns, &writer));
        if (layout->is_estimate)
            OX_TRY(ox_h5_put_count_attribute(file, layout->group, "is_estimate", true));
    }
    if (analytic->write != NULL)
        OX_TRY(analytic->write(engine->states[i], file));
    if (engine->request->is_reversed[i])
        OX_TRY(ox_write_reversal(file, analytic->name));
    uint64_t digest;
    OX_TRY(analytic->digest(engine->states[i], &digest));
    return ox_h5_put_count_attribute(file, analytic->name, "digest", digest);
}

ox_status ox_results_write(const ox_engine *engine, ox_h5 *file) {
    if (engine->request->has_scenarios) {
        file->version = OX_MAX(file->version, OX_FORMAT_WITH_SCENARIOS);
        OX_TRY(ox_h5_put_count_attribute(file, "/", "scenarios", true));
    }
    OX_TRY(ox_history_write(engine, file));
    OX_TRY(ox_closed_write(engine->graph, file));
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (engine->states[i] != NULL)
            OX_TRY(write_analytic(engine, i, file));
    return ox_history_write_ranks(engine, file);
}

ox_status ox_results_write_state(const ox_engine *engine, ox_h5 *file) {
    ox_graph *graph = engine->graph;
    const size_t stack_peak = graph->device->stack_peak;
    const ox_partitioning none = {0};
    OX_TRY(ox_graph_write_h5(
        graph, graph->partitioning.owner_table.parts > 0 ? &graph->partitioning : &none, file));
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (engine->states[i] != NULL && ox_analytics[i]->keep != NULL)
            OX_TRY(ox_analytics[i]->keep(engine->states[i], file));
    if (graph->closed.total > 0)
        file->version = OX_MAX(file->version, OX_FORMAT_WITH_CLOSED_EDGES);
    OX_TRY(ox_event_stream_write(&engine->events, file));
    OX_TRY(ox_results_write(engine, file));
    OX_TRY(ox_h5_put_count_attribute(file, "graph", "came_with_weights", graph->weighted));
    // The scratch of writing is no part of the next batch.
    ox_scratch_reset(graph->device);
    graph->device->stack_peak = stack_peak;
    ox_engine_reset_peak(engine);
    return ox_device_status(graph->device);
}

static ox_status restore(ox_engine *engine, size_t i, const ox_h5_reader *reader) {
    const ox_analytic *analytic = ox_analytics[i];
    uint64_t stored, restored;
    bool was_reversed; // the signature does not say which analytics were
    OX_TRY(ox_read_reversal(reader, analytic->name, &was_reversed));
    if (was_reversed != engine->request->is_reversed[i])
        return OX_REFUSE("%s has `%s` %s `reverse`, unlike this run", reader->path, analytic->name,
                         was_reversed ? "with" : "without");
    OX_TRY(ox_engine_create_state(engine, i, true));
    OX_TRY(ox_h5_read_count(reader, analytic->name, "digest", &stored));
    OX_TRY(analytic->restore(engine->states[i], reader));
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

ox_status ox_results_restore(ox_engine *engine, ox_graph *graph, const ox_request *request,
                             const ox_h5_reader *reader) {
    OX_TRY(ox_engine_open(engine, graph, request));
    uint64_t came_with_weights;
    OX_TRY(ox_h5_read_count(reader, "graph", "came_with_weights", &came_with_weights));
    graph->weighted = came_with_weights != 0;
    OX_TRY(ox_history_read(engine, reader));
    OX_TRY(ox_closed_read(graph, reader));
    OX_TRY(ox_event_stream_restore(&engine->events, reader));
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        if (request->settings[i] != NULL)
            OX_TRY(restore(engine, i, reader));
    ox_engine_reset_peak(engine);
    return ox_device_wait(graph->device);
}
