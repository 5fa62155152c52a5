#include "graph/save.h"

#include "base/memory.h"
#include "graph/listing.h"

// Updates can give weights to a graph that came without. Collective.
static ox_status count_weights(const ox_graph *graph, uint32_t *weights) {
    uint64_t has_any = graph->weighted || graph->local.adjacency[OX_OUT].arena.weight_bytes != 0;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &has_any, 0, 1));
    *weights = has_any ? graph->objectives : 0;
    return OX_OK;
}

static ox_status sweep_edges(ox_graph *graph, ox_listing_sink *sink, void *context) {
    uint32_t weights;
    OX_TRY(count_weights(graph, &weights));
    const ox_listing sweep = {
        .by_edge = true, .words = OX_CHANGE_HEAD + weights, .sink = sink, .sink_context = context};
    return ox_graph_list(graph, &sweep);
}

typedef struct {
    ox_network *network;
    const ox_owner_table *owner_table;
    ox_h5 *file;
    uint64_t *words; // on the host
    size_t capacity;
} vertex_writer;

static ox_status write_places(vertex_writer *self, const ox_listed *part) {
    ox_device *device = &self->network->device;
    const size_t count = part->count, bytes = count * sizeof(uint64_t);
    const ox_h5_run run = {0, part->first, count, 1};
    uint64_t *places;
    OX_TRY(ox_owner_table_look_up(self->owner_table, self->network,
                                  ox_scratch_copy(device, part->records, bytes), count, &places));
    OX_RESERVE(self->words, self->capacity, 2 * count + 1);
    uint64_t *parts = self->words, *clusters = self->words + count;
    OX_TRY(ox_device_read(device, clusters, places, bytes));
    for (size_t i = 0; i < count; i++) {
        const uint64_t place =
            clusters[i] != OX_NO_PLACE
                ? clusters[i]
                : ox_place_in(ox_mix(part->records[i]) % self->owner_table->parts, 0);
        parts[i] = ox_part_of(place);
        clusters[i] = place - ox_place_in(parts[i], 0);
    }
    OX_TRY(ox_h5_write(self->file, "graph/part", run, parts, 0));
    return ox_h5_write(self->file, "graph/cluster", run, clusters, 0);
}

static ox_status write_vertices(void *context, const ox_listed *part) {
    vertex_writer *self = context;
    OX_TRY(ox_h5_write(self->file, "graph/vertex", (ox_h5_run){0, part->first, part->count, 1},
                       part->records, 0));
    return self->owner_table->parts > 0 ? write_places(self, part) : OX_OK;
}

static ox_status begin_partition(const ox_partitioning *stored, uint64_t vertices, ox_h5 *file) {
    if (stored->kind != OX_PARTITION_AUTO)
        OX_TRY(ox_h5_note_text(file, "graph", "partition", ox_partition_names[stored->kind]));
    if (stored->owner_table.parts == 0)
        return OX_OK;
    OX_TRY(ox_h5_note_count(file, "graph", "parts", stored->owner_table.parts));
    OX_TRY(ox_h5_put(file, "graph/part", OX_H5_COUNT, (ox_h5_shape){1, {vertices}}, NULL));
    return ox_h5_put(file, "graph/cluster", OX_H5_COUNT, (ox_h5_shape){1, {vertices}}, NULL);
}

static ox_status write_zones(const ox_graph *graph, ox_h5 *file) {
    if (graph->local.first_thru == 0)
        return OX_OK;
    file->version = OX_MAX(file->version, OX_FORMAT_WITH_ZONES);
    return ox_h5_note_count(file, "graph", "first_thru_node", (uint64_t)graph->local.first_thru);
}

static ox_status write_edges(void *file, const ox_listed *part) {
    ox_h5_run run = {0, part->first, part->count, part->words};
    OX_TRY(ox_h5_write(file, "graph/source", run, part->records, 0));
    OX_TRY(ox_h5_write(file, "graph/target", run, part->records, 1));
    for (; OX_CHANGE_HEAD + run.row < part->words; run.row++)
        OX_TRY(ox_h5_write(file, "graph/weight", run, part->records, OX_CHANGE_HEAD + run.row));
    return OX_OK;
}

ox_status ox_graph_write_h5(ox_graph *graph, const ox_partitioning *stored, ox_h5 *file) {
    uint64_t sizes[2] = {graph->owned_vertices, graph->owned_edges};
    OX_TRY(ox_comm_allreduce(graph->network->comm, sizes, 2, 0));
    OX_TRY(ox_h5_put(file, "graph/vertex", OX_H5_NAME, (ox_h5_shape){1, {sizes[0]}}, NULL));
    OX_TRY(ox_h5_put(file, "graph/source", OX_H5_NAME, (ox_h5_shape){1, {sizes[1]}}, NULL));
    OX_TRY(ox_h5_put(file, "graph/target", OX_H5_NAME, (ox_h5_shape){1, {sizes[1]}}, NULL));
    uint32_t weights;
    OX_TRY(count_weights(graph, &weights));
    if (weights > 0)
        OX_TRY(ox_h5_put(file, "graph/weight", OX_H5_REAL, (ox_h5_shape){2, {weights, sizes[1]}},
                         NULL));
    OX_TRY(ox_h5_note_count(file, "graph", "undirected", graph->undirected));
    OX_TRY(write_zones(graph, file));
    OX_TRY(begin_partition(stored, sizes[0], file));
    vertex_writer writer = {
        .network = graph->network, .owner_table = &stored->owner_table, .file = file};
    const ox_status status = ox_graph_list(
        graph, &(ox_listing){.words = 1, .sink = write_vertices, .sink_context = &writer});
    free(writer.words);
    OX_TRY(status);
    return sweep_edges(graph, write_edges, file);
}
