// An edge that has no arc in the hierarchy *lifts* its ends into the core, and with them every
// vertex that their arcs lead to, and so on. The arcs among any such set keep all the distances
// within it, as those of the core do. So the hierarchy itself stays as it is, and only the search
// grows.
#include "sssp/lifting.h"

#include "base/memory.h"

enum { VERTICES_A_NEW_EDGE = 8, LEAST_NEW_EDGES = 256 }; // with more, most vertices would be lifted

// All is in host memory.
typedef struct {
    const ox_hierarchy_shape *shape;
    ox_core_graph core;
    uint32_t new_edges;
    ox_index *positions; // by vertex of the core graph
    size_t capacity;
} lifter;

// Sets `fits` unless they are too many.
static ox_status find_new_edges(lifter *self, const ox_hierarchy *hierarchy, const ox_graph *graph,
                                bool *fits) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    ox_find_new_edges_work work = {
        .local = graph->local,
        .shape = hierarchy->shape,
        .room = OX_MAX(hierarchy->shape.vertices / VERTICES_A_NEW_EDGE, LEAST_NEW_EDGES)};
    work.found = OX_SCRATCH(device, ox_new_edge, work.room);
    work.count = ox_scratch_zeroed(device, sizeof *work.count);
    OX_LAUNCH(device, find_new_edges, &work, .count = hierarchy->shape.vertices);
    OX_TRY(ox_device_read(device, &self->new_edges, work.count, sizeof *work.count));
    *fits = self->new_edges <= work.room;
    if (*fits) {
        OX_NEW(self->core.new_edges, self->new_edges + 1);
        OX_TRY(ox_device_read(device, self->core.new_edges, work.found,
                              self->new_edges * sizeof *work.found));
    }
    ox_scratch_release(device, frame);
    return OX_OK;
}

static ox_status lift(lifter *self, ox_index position) {
    if (self->core.vertex_at[position] != OX_NO_INDEX)
        return OX_OK;
    OX_RESERVE(self->positions, self->capacity, self->core.vertices + 1);
    self->core.vertex_at[position] = self->core.vertices;
    self->positions[self->core.vertices++] = position;
    return OX_OK;
}

// Also counts the arcs.
static ox_status list_vertices(lifter *self, uint64_t *arcs) {
    const ox_hierarchy_shape *shape = self->shape;
    OX_NEW(self->core.vertex_at, shape->vertices);
    memset(self->core.vertex_at, 0xff, shape->vertices * sizeof(ox_index));
    for (ox_index position = 0; position < shape->core; position++)
        OX_TRY(lift(self, position));
    for (uint32_t i = 0; i < self->new_edges; i++) {
        OX_TRY(lift(self, shape->position_of[self->core.new_edges[i].tail]));
        OX_TRY(lift(self, shape->position_of[self->core.new_edges[i].head]));
    }
    *arcs = self->new_edges;
    for (ox_index vertex = 0; vertex < self->core.vertices; vertex++) {
        const ox_row row = shape->rows[self->positions[vertex]];
        *arcs += vertex < shape->core ? row.length : 2 * row.length;
        for (uint32_t i = 0; i < row.length && vertex >= shape->core; i++)
            OX_TRY(lift(self, shape->heads[row.start + i]));
    }
    return OX_OK;
}

// Until the core graph has its heads, this only counts.
static void add_arc(const ox_core_graph *core, ox_index tail, ox_index head, uint32_t weight_at) {
    ox_row *row = &core->rows[tail];
    if (core->heads != NULL) {
        core->heads[row->start + row->length] = head;
        core->weight_at[row->start + row->length] = weight_at;
    }
    row->length++;
}

// The same for the first arcs of a vertex of the core, whose heads keep their numbers.
static void add_row_of_core(const lifter *self, ox_index vertex, ox_row own) {
    const ox_core_graph *core = &self->core;
    const ox_offset start = core->rows[vertex].start;
    core->rows[vertex].length = own.length;
    if (core->heads == NULL)
        return;
    memcpy(core->heads + start, self->shape->heads + own.start, own.length * sizeof *core->heads);
    for (uint32_t i = 0; i < own.length; i++)
        core->weight_at[start + i] = (uint32_t)own.start + i;
}

static void add_arcs(const lifter *self) {
    const ox_hierarchy_shape *shape = self->shape;
    const ox_core_graph *core = &self->core;
    for (ox_index vertex = 0; vertex < core->vertices; vertex++) {
        const ox_row row = shape->rows[self->positions[vertex]];
        if (vertex < shape->core)
            add_row_of_core(self, vertex, row);
        for (uint32_t arc = (uint32_t)row.start;
             arc < row.start + row.length && vertex >= shape->core; arc++) {
            const ox_index head = core->vertex_at[shape->heads[arc]];
            add_arc(core, vertex, head, arc);
            add_arc(core, head, vertex, shape->arcs + arc);
        }
    }
    for (uint32_t i = 0; i < self->new_edges; i++)
        add_arc(core, core->vertex_at[shape->position_of[core->new_edges[i].tail]],
                core->vertex_at[shape->position_of[core->new_edges[i].head]], 2 * shape->arcs + i);
}

static ox_status list_arcs(lifter *self) {
    ox_core_graph *core = &self->core;
    OX_NEW(core->rows, core->vertices);
    OX_NEW(core->names, core->vertices);
    add_arcs(self);
    for (ox_index vertex = 0; vertex < core->vertices; vertex++) {
        core->names[vertex] = self->shape->names[self->positions[vertex]];
        core->rows[vertex] = (ox_row){core->arcs, 0, core->rows[vertex].length};
        core->arcs += core->rows[vertex].capacity;
    }
    OX_NEW(core->weight_at, core->arcs + 1);
    OX_NEW(core->heads, core->arcs + 1);
    add_arcs(self);
    return OX_OK;
}

#define UPLOAD(array, count)                                                     \
    core->array = ox_device_refill(graph->device, core->array, self->core.array, \
                                   (count) * sizeof *core->array)

static ox_status make_core(lifter *self, ox_core_graph *core, const ox_hierarchy *hierarchy,
                           const ox_graph *graph, uint64_t most_arcs) {
    bool fits;
    uint64_t arcs;
    OX_TRY(find_new_edges(self, hierarchy, graph, &fits));
    if (!fits)
        return OX_OK;
    OX_TRY(list_vertices(self, &arcs));
    if (arcs > most_arcs)
        return OX_OK;
    OX_TRY(list_arcs(self));
    UPLOAD(vertex_at, self->shape->vertices);
    UPLOAD(names, self->core.vertices);
    UPLOAD(rows, self->core.vertices);
    UPLOAD(heads, self->core.arcs);
    UPLOAD(weight_at, self->core.arcs);
    UPLOAD(new_edges, self->new_edges);
    OX_TRY(ox_device_status(graph->device));
    core->vertices = self->core.vertices;
    core->arcs = self->core.arcs;
    return OX_OK;
}

#define ARRAYS_OF(core) \
    (core).vertex_at, (core).names, (core).rows, (core).heads, (core).weight_at, (core).new_edges

ox_status ox_lift_new_edges(ox_core_graph *core, const ox_hierarchy *hierarchy,
                            const ox_graph *graph, uint64_t most_arcs) {
    lifter self = {.shape = &hierarchy->on_host};
    core->vertices = 0;
    const ox_status status = make_core(&self, core, hierarchy, graph, most_arcs);
    void *arrays[] = {self.positions, ARRAYS_OF(self.core)};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        free(arrays[i]);
    return status;
}

void ox_core_graph_free(ox_core_graph *core, ox_device *device) {
    void *arrays[] = {ARRAYS_OF(*core)};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        ox_device_free(device, arrays[i]);
    *core = (ox_core_graph){0};
}
