#include "engine/tables.h"

#include <inttypes.h>

#include "base/memory.h"
#include "engine/history.h"
#include "graph/closed/table.h"
#include "io/results/batch_labels.h"

enum { HOPS_AT_A_TIME = 4096 }; // of a path: scratch against waits

static const ox_column weight_dataset = {"weight", OX_H5_REAL};

static ox_status open_edges(ox_table_reader *reader) {
    const ox_table_layout *layout = reader->layout;
    char path[OX_H5_PATH_BYTES];
    ox_h5_shape edges, weights = {2, {1, 0}};
    OX_TRY(ox_h5_inspect(reader->file, ox_column_path(layout, layout->columns, path), 1, &edges,
                         NULL));
    OX_TRY(ox_h5_expect(reader->file, ox_column_path(layout, &layout->columns[1], path), edges));
    if (ox_h5_has(reader->file, ox_column_path(layout, &weight_dataset, path))) {
        OX_TRY(ox_h5_inspect(reader->file, path, 2, &weights, NULL));
        if (weights.size[0] > OX_MAX_OBJECTIVES || weights.size[1] != edges.size[0])
            return OX_REFUSE("%s: %s must have at most %d rows, and a column for each edge",
                             reader->file->path, path, OX_MAX_OBJECTIVES);
    }
    reader->schema = ox_schema_of(layout, (uint32_t)weights.size[0]);
    reader->rows = edges.size[0];
    return OX_OK;
}

static ox_status read_edges(ox_table_reader *reader, ox_h5_slab run, uint64_t *records) {
    const ox_h5_reader *file = reader->file;
    const ox_table_layout *layout = reader->layout;
    char path[OX_H5_PATH_BYTES], weights[OX_H5_PATH_BYTES];
    const bool is_weighted = ox_h5_has(file, ox_column_path(layout, &weight_dataset, weights));
    for (size_t i = 0; i < run.count * run.record_words && !is_weighted; i++)
        records[i] = ox_bits_of(1);
    for (size_t end = 0; end < 2; end++)
        OX_TRY(ox_h5_read(file, ox_column_path(layout, &layout->columns[end], path), OX_H5_NAME,
                          run, records, end));
    for (; is_weighted && OX_CHANGE_HEAD + run.row < run.record_words; run.row++)
        OX_TRY(ox_h5_read(file, weights, OX_H5_REAL, run, records, OX_CHANGE_HEAD + run.row));
    return OX_OK;
}

static const ox_column edge_columns[] = {
    {"source", OX_H5_NAME}, {"target", OX_H5_NAME}, {"weight_", OX_H5_REAL}, {"", 0}};

const ox_table_layout ox_edges_layout = {
    .name = "edges",
    .group = "graph",
    .absent =
        "edges; they are in checkpoints, and files from 'oxbow convert' and 'oxbow generate graph'",
    .columns = edge_columns,
    .keys = 2,
    .open = open_edges,
    .read = read_edges};

const ox_table_layout ox_closed_layout = {.name = "closed",
                                          .group = OX_CLOSED_GROUP,
                                          .absent = "table of closed edges; 'oxbow run' writes one",
                                          .columns = edge_columns,
                                          .keys = 2,
                                          .open = open_edges,
                                          .read = read_edges};

// Among the analytics from `first` on; its layout is NULL if none declares it.
static ox_table_entry declaration_of(const char *name, size_t first) {
    for (size_t i = first; i < OX_ANALYTICS; i++)
        for (const ox_result *result = ox_analytics[i]->results; result->layout.name != NULL;
             result++)
            if (strcmp(result->layout.name, name) == 0)
                return (ox_table_entry){&result->layout, result, i};
    return (ox_table_entry){0};
}

ox_table_entry ox_table_at(size_t number) {
    static const ox_table_layout *const own[] = {&ox_edges_layout, &ox_closed_layout,
                                                 &ox_batches_layout, &ox_effort_layout,
                                                 &ox_ranks_layout};
    for (size_t i = 0; i < OX_ANALYTICS; i++)
        for (const ox_result *result = ox_analytics[i]->results; result->layout.name != NULL;
             result++)
            if (declaration_of(result->layout.name, 0).result == result && number-- == 0)
                return (ox_table_entry){&result->layout, result, i};
    return (ox_table_entry){.layout = number < OX_COUNT_OF(own) ? own[number] : NULL};
}

ox_status ox_table_find(const char *name, ox_table_entry *table) {
    ox_text choices = {0};
    int number = 0;
    for (size_t i = 0; ox_table_at(i).layout != NULL; i++)
        ox_text_add(&choices, "%s%s", i > 0 ? "|" : "", ox_table_at(i).layout->name);
    const ox_status status =
        choices.status != OX_OK ? choices.status : ox_choose(name, choices.data, &number);
    ox_text_free(&choices);
    *table = ox_table_at((size_t)number);
    return status;
}

typedef struct {
    const ox_result *result;
    const void *state;
    const ox_selection *selection;
} filler;

static void fill_listed(void *context, ox_records records) {
    const filler *self = context;
    self->result->fill(self->state, self->selection, records);
}

// `listing` has only its sink.
static ox_status list(const ox_engine *engine, ox_table_entry table, const ox_selection *selection,
                      ox_listing listing) {
    if (table.layout == &ox_closed_layout)
        return ox_closed_list(engine->graph, listing.sink, listing.sink_context);
    listing.by_edge = table.result == NULL;
    listing.words = ox_schema_of(table.layout, engine->graph->objectives).count;
    if (listing.by_edge)
        return ox_graph_list(engine->graph, &listing);
    filler fill = {table.result, engine->states[table.analytic], selection};
    if (table.result->fill == NULL)
        return table.result->list(fill.state, selection, listing.sink, listing.sink_context);
    listing.fill = fill_listed;
    listing.fill_context = &fill;
    if (table.result->holder == NULL)
        return ox_graph_list(engine->graph, &listing);
    ox_graph holder = table.result->holder(fill.state, selection);
    return ox_graph_list(&holder, &listing);
}

ox_status ox_engine_list(const ox_engine *engine, ox_table_entry table,
                         const ox_selection *selection, ox_listing_sink *sink, void *context) {
    return list(engine, table, selection, (ox_listing){.sink = sink, .sink_context = context});
}

// A table that is being taken from the engine, and the host memory for it.
typedef struct {
    const ox_engine *engine;
    ox_table_entry table;
    const ox_selection *selection;
    ox_schema schema;
    ox_changes rows, names;
    ox_label_set labels;
} query;

static bool is_kept(const ox_engine *engine, ox_table_entry table) {
    const void *state = engine->states[table.analytic];
    return state != NULL && (table.result->is_kept == NULL || table.result->is_kept(state));
}

static ox_status begin(query *self, const ox_engine *engine, ox_table_entry table,
                       const ox_selection *selection) {
    *self =
        (query){engine, table, selection,
                .schema = ox_schema_of(table.layout, engine->graph->objectives), .names.words = 1};
    self->rows.words = self->schema.count;
    OX_TRY(ox_table_check_selection(table.layout, selection));
    if (table.result == NULL)
        return OX_OK;
    if (engine->states[table.analytic] == NULL && table.result->is_kept == NULL)
        return OX_REFUSE("the table %s is that of the analytic %s, which is not attached",
                         table.layout->name, ox_analytics[table.analytic]->name);
    while (!is_kept(engine, self->table)) {
        const ox_table_entry next = declaration_of(table.layout->name, self->table.analytic + 1);
        if (next.layout == NULL)
            return ox_table_refuse_absent(table.layout, "the graph");
        self->table = next;
    }
    const ox_result *result = self->table.result;
    return result->check != NULL ? result->check(engine->states[self->table.analytic], selection)
                                 : OX_OK;
}

static ox_status fetch_labels(query *self) {
    const ox_graph *graph = self->engine->graph;
    self->names.count = 0;
    for (size_t i = 0; i < self->rows.count * self->rows.words; i++)
        if (self->schema.columns[i % self->rows.words].type == OX_H5_NAME &&
            (ox_name)self->rows.records[i] != OX_NO_NAME)
            OX_TRY(ox_changes_append(&self->names, &self->rows.records[i], 1));
    return ox_naming_fetch(graph->network->comm, graph->naming, ox_changes_records(&self->names), 1,
                           &self->labels);
}

// Hands the rows over, if the status is OX_OK, and frees the query.
static ox_status finish(query *self, ox_status status, ox_table_sink *sink, void *context) {
    const bool has_labels = self->engine->graph->naming->is_text;
    if (status == OX_OK && has_labels)
        status = fetch_labels(self);
    for (uint32_t i = 0; i < self->schema.count && status == OX_OK; i++)
        if (self->schema.columns[i].type == OX_H5_TEXT)
            ox_label_rows(&self->engine->labels, self->rows.records, self->rows.count,
                          self->rows.words, i);
    if (status == OX_OK)
        status = sink(context, &(ox_table_rows){&self->schema, self->rows.records, self->rows.count,
                                                has_labels ? &self->labels : NULL,
                                                self->engine->labels.data});
    ox_changes_free(&self->rows);
    ox_changes_free(&self->names);
    ox_labels_free(&self->labels);
    return status;
}

static ox_status keep_selected(void *context, const ox_listed *part) {
    query *self = context;
    const size_t first = self->rows.count;
    if (part->count == 0)
        return OX_OK;
    OX_TRY(ox_changes_append(&self->rows, part->records, part->count));
    self->rows.count = first + ox_table_select(self->table.layout, self->selection,
                                               (ox_records){ox_changes_at(&self->rows, first),
                                                            part->count, part->words});
    return OX_OK;
}

static ox_status gather_all(query *self) {
    ox_comm *comm = self->engine->graph->network->comm;
    ox_changes *rows = &self->rows;
    OX_TRY(ox_engine_list(self->engine, self->table, self->selection, keep_selected, self));
    OX_TRY(ox_changes_allgather(comm, rows));
    if (comm->ranks > 1 || self->table.layout->is_read_whole)
        ox_sort_by_words(rows->records, rows->count, rows->words, self->table.layout->keys);
    return OX_OK;
}

ox_status ox_engine_table(const ox_engine *engine, ox_table_entry table,
                          const ox_selection *selection, ox_table_sink *sink, void *context) {
    if (table.result == NULL && table.layout->columns != edge_columns)
        return ox_history_table(engine, table.layout, sink, context);
    query self;
    const ox_status status = begin(&self, engine, table, selection);
    return finish(&self, status == OX_OK ? gather_all(&self) : status, sink, context);
}

bool ox_is_whole_on_device(const ox_engine *engine, ox_table_entry table) {
    const bool is_listed =
        table.result != NULL ? table.result->fill != NULL : table.layout == &ox_edges_layout;
    return is_listed && table.layout->selects == NULL &&
           engine->graph->local.partition.ranks == 1 && !engine->graph->naming->is_text;
}

ox_status ox_engine_table_on_device(const ox_engine *engine, ox_table_entry table,
                                    const ox_selection *selection, ox_listing_sink *sink,
                                    void *context) {
    OX_TRY(begin(&(query){0}, engine, table, selection));
    return list(engine, table, selection,
                (ox_listing){.sink = sink, .sink_context = context, .stays_on_device = true});
}

// Each rank fills the rows that it holds, and the others' zeros add nothing to them.
static ox_status look_up(query *self, const ox_name *vertices, size_t count) {
    const ox_graph *graph = self->engine->graph;
    ox_changes *rows = &self->rows;
    if (self->table.result == NULL || self->table.result->fill == NULL)
        return OX_REFUSE("the table %s has no row for each vertex", self->table.layout->name);
    const size_t bytes = count * rows->words * sizeof(uint64_t);
    OX_TRY(ox_changes_reserve(rows, count + 1));
    memset(rows->records, 0, bytes);
    for (rows->count = 0; rows->count < count; rows->count++)
        *ox_changes_at(rows, rows->count) = (uint64_t)vertices[rows->count];

    const ox_frame frame = ox_scratch_frame(graph->device);
    const ox_records records = {ox_scratch_copy(graph->device, rows->records, bytes), count,
                                rows->words};
    self->table.result->fill(self->engine->states[self->table.analytic], self->selection, records);
    OX_TRY(ox_graph_sum_owned(graph, records, rows->records));
    ox_scratch_release(graph->device, frame);

    for (size_t i = 0; i < count; i++) {
        // A label cannot be had back from its number.
        if (*ox_changes_at(rows, i) == 0 && graph->naming->is_text)
            return count == 1
                       ? OX_REFUSE("the graph has no vertex with that label")
                       : OX_REFUSE("the graph has no vertex with the label of vertices[%zu]", i);
        if (*ox_changes_at(rows, i) == 0)
            return OX_REFUSE("the graph has no vertex %" PRId64, vertices[i]);
        *ox_changes_at(rows, i) = (uint64_t)vertices[i];
    }
    return OX_OK;
}

ox_status ox_engine_look_up(const ox_engine *engine, ox_table_entry table,
                            const ox_selection *selection, const ox_name *vertices, size_t count,
                            ox_table_sink *sink, void *context) {
    query self;
    const ox_status status = begin(&self, engine, table, selection);
    return finish(&self, status == OX_OK ? look_up(&self, vertices, count) : status, sink, context);
}

// Has the owner of the last of the names append those of its ancestors, as far as it knows them.
static ox_status climb(query *self, bool *has_climbed) {
    const ox_graph *graph = self->engine->graph;
    ox_changes *names = &self->names;
    OX_TRY(ox_changes_reserve(names, names->count + HOPS_AT_A_TIME));
    uint64_t *last = ox_changes_at(names, names->count - 1);
    const ox_frame frame = ox_scratch_frame(graph->device);
    ox_name *hops = OX_SCRATCH(graph->device, ox_name, HOPS_AT_A_TIME);
    ox_device_fill(graph->device, hops, 0xff, HOPS_AT_A_TIME * sizeof *hops);
    ox_device_copy(graph->device, hops, last, sizeof *hops);
    self->table.result->trace(self->engine->states[self->table.analytic], self->selection, hops,
                              HOPS_AT_A_TIME);
    OX_TRY(ox_device_read(graph->device, last, hops, HOPS_AT_A_TIME * sizeof *hops));
    ox_scratch_release(graph->device, frame);
    size_t count = 0;
    while (count + 1 < HOPS_AT_A_TIME && (ox_name)last[count + 1] != OX_NO_NAME)
        count++;
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(graph->network->comm, last + 1, count * sizeof *last, &all));
    memcpy(last + 1, all.data, all.bytes);
    free(all.data);
    names->count += all.bytes / sizeof *last;
    *has_climbed = all.bytes > 0;
    return OX_OK;
}

static ox_status trace(query *self, ox_name to) {
    ox_changes *names = &self->names;
    if (self->table.result == NULL || self->table.result->trace == NULL)
        return OX_REFUSE("the table %s is not that of a tree", self->table.layout->name);
    OX_TRY(ox_changes_append(names, &(uint64_t){(uint64_t)to}, 1));
    for (bool has_climbed = true; has_climbed;)
        OX_TRY(climb(self, &has_climbed));
    const bool is_reversed = self->engine->request->is_reversed[self->table.analytic];
    for (size_t low = 0, high = names->count - 1; low < high && !is_reversed; low++, high--) {
        const uint64_t name = names->records[low];
        names->records[low] = names->records[high];
        names->records[high] = name;
    }
    OX_TRY(look_up(self, (const ox_name *)names->records, names->count));
    const uint64_t *root = ox_changes_at(&self->rows, is_reversed ? names->count - 1 : 0);
    if (ox_double_of(root[self->table.layout->distance_column]) != 0)
        self->rows.count = 0; // the root is not the source
    return OX_OK;
}

ox_status ox_engine_path(const ox_engine *engine, ox_table_entry table,
                         const ox_selection *selection, ox_name to, ox_table_sink *sink,
                         void *context) {
    query self;
    const ox_status status = begin(&self, engine, table, selection);
    return finish(&self, status == OX_OK ? trace(&self, to) : status, sink, context);
}
