// Trees that are shared out are written side by side: in each *turn*, every rank writes one source
// of its own, if it has any left. Otherwise a turn is one source, of which every rank writes a
// part.
#include "sssp/writing.h"

#include "graph/files/listing.h"
#include "sssp/results.h"

enum { LEAST_SORTED_TURNS = 4 }; // that are worth the scratch for an order of all vertices

typedef struct {
    const ox_sssp *trees;
    size_t sources;
    ox_graph *graph;
    ox_h5 *file;
    size_t sources_a_turn;
    size_t source;   // this rank's in the present turn; `sources` or more for none
    ox_changes copy; // of one column
} writer;

static bool is_first_turn(const writer *self) {
    return self->source < self->sources_a_turn;
}

// By listing the graph in each turn, which takes little memory.

// After the name, a record has each objective's distance and parent.
static void fill_trees(void *context, ox_records records) {
    const writer *self = context;
    if (self->source < self->sources)
        ox_sssp_fill(&self->trees[self->source],
                     (ox_forest_columns){.objectives = self->graph->objectives,
                                         .distance_word = 1,
                                         .parent_word = 2,
                                         .stride = 2},
                     records);
}

static ox_status write_part(void *context, const ox_listed *part) {
    const writer *self = context;
    const uint32_t objectives = self->graph->objectives;
    ox_h5_slab run = {0, part->first, self->source == 0 ? part->count : 0, part->words};
    if (is_first_turn(self))
        OX_TRY(ox_h5_write(self->file, "sssp/vertex", run, part->records, 0));
    run.count = self->source < self->sources ? part->count : 0;
    for (uint32_t k = 0; k < objectives; k++) {
        run.row = self->source * objectives + k;
        OX_TRY(ox_h5_write(self->file, "sssp/distance", run, part->records, 1 + 2 * k));
        OX_TRY(ox_h5_write(self->file, "sssp/parent", run, part->records, 2 + 2 * k));
    }
    return OX_OK;
}

static ox_status write_listed(writer *self, size_t turns) {
    const ox_listing listing = {.words = 1 + 2 * self->graph->objectives,
                                .fill = fill_trees,
                                .fill_context = self,
                                .sink = write_part,
                                .sink_context = self};
    for (size_t turn = 0; turn < turns; turn++, self->source += self->sources_a_turn)
        OX_TRY(ox_graph_list(self->graph, &listing));
    return OX_OK;
}

// By sorting the vertices once, of a graph that is whole.

// A GPU's column comes by way of `copy`.
static ox_status write_column(const writer *self, const char *path, ox_h5_slab run,
                              const void *values) {
    ox_device *device = self->graph->device;
    if (!device->backend->is_host) {
        ox_device_copy(device, self->copy.records, values, run.count * sizeof(uint64_t));
        values = self->copy.records;
    }
    OX_TRY(ox_device_wait(device));
    return ox_h5_write(self->file, path, run, values, 0);
}

static ox_status write_columns(const writer *self, ox_tree_columns_work work) {
    const bool has_source = self->source < self->sources;
    ox_h5_slab run = {.count = has_source ? self->graph->owned_vertices : 0, .record_words = 1};
    work.forest = self->trees[has_source ? self->source : 0].forest;
    for (; work.objective < self->graph->objectives; work.objective++) {
        OX_LAUNCH(self->graph->device, tree_columns, &work, .count = run.count);
        run.row = self->source * self->graph->objectives + work.objective;
        OX_TRY(write_column(self, "sssp/distance", run, work.distances));
        OX_TRY(write_column(self, "sssp/parent", run, work.parents));
    }
    return OX_OK;
}

static ox_status write_sorted(writer *self, size_t turns) {
    ox_device *device = self->graph->device;
    const ox_id_map *id_map = &self->graph->local.id_map;
    const ox_frame frame = ox_scratch_frame(device);
    if (!device->backend->is_host)
        OX_TRY(ox_changes_reserve(&self->copy, id_map->count));
    const ox_pairs order = ox_graph_sort_owned(self->graph);
    const ox_h5_slab names = {.count = self->source == 0 ? self->graph->owned_vertices : 0,
                              .record_words = 1};
    OX_TRY(write_column(self, "sssp/vertex", names, order.keys));
    const ox_tree_columns_work work = {.local = self->graph->local,
                                       .vertices = order.values,
                                       .distances = order.keys,
                                       .parents = OX_SCRATCH(device, ox_name, id_map->count)};
    for (size_t turn = 0; turn < turns; turn++, self->source += self->sources_a_turn)
        OX_TRY(write_columns(self, work));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_write_trees(const ox_sssp *trees, size_t sources, ox_graph *graph, ox_h5 *file) {
    const ox_graph *partitioned = trees[0].partitioned;
    uint64_t vertices = partitioned->owned_vertices;
    OX_TRY(ox_comm_allreduce(partitioned->network->comm, &vertices, 1, 0));
    const ox_h5_shape shape = {3, {sources, graph->objectives, vertices}};
    OX_TRY(ox_h5_put(file, "sssp/vertex", OX_H5_NAME, (ox_h5_shape){1, {vertices}}, NULL));
    OX_TRY(ox_h5_put(file, "sssp/distance", OX_H5_REAL, shape, NULL));
    OX_TRY(ox_h5_put(file, "sssp/parent", OX_H5_NAME, shape, NULL));
    const bool is_shared = graph != partitioned;
    writer self = {.trees = trees,
                   .sources = sources,
                   .graph = graph,
                   .file = file,
                   .sources_a_turn = is_shared ? partitioned->local.partition.ranks : 1,
                   .source = is_shared ? partitioned->local.rank : 0,
                   .copy = {.words = 1, .device = graph->device}};
    const size_t turns = (sources + self.sources_a_turn - 1) / self.sources_a_turn;
    const ox_status status = turns >= LEAST_SORTED_TURNS && graph->local.partition.ranks == 1
                                 ? write_sorted(&self, turns)
                                 : write_listed(&self, turns);
    ox_changes_free(&self.copy);
    return status;
}
