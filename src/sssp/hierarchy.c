// Multiple minimum-degree elimination, on the graph without its directions.
//
// To *eliminate* a vertex is to remove it and join all its neighbours. Each round eliminates
// vertices of low degree, no two of them neighbours, and those make a *level*. The limit on the
// degree rises whenever a round takes few. What is left at the greatest limit is the *core*.
#include "sssp/hierarchy.h"

#include "base/memory.h"

enum {
    GREATEST_LIMIT = 40,      // a smaller core against more triangles
    LEAST_ROUND_DIVISOR = 64, // of the vertices that are left: more levels against more arcs
    HUB_DEGREE = 256,         // above which a vertex stays, and its neighbours are not kept
    LIST_SLACK = 2,           // room in a new list
};

#define STAYS UINT32_MAX // as a vertex's round

// A vertex's neighbours in the arena. Those of an eliminated one stay as they were then.
typedef struct {
    uint64_t start;
    uint16_t length, capacity;
    uint32_t round; // the last in which a neighbour was eliminated
} neighbourhood;

// All is in host memory.
typedef struct {
    ox_index vertices;
    ox_adjacency edges[OX_DIRECTIONS]; // without weights
    neighbourhood *of;
    ox_index *arena;
    size_t used, capacity;
    uint64_t *stamps, stamp; // by vertex: which were seen in the latest list
    ox_index *order;         // the eliminated in their order, and then the rest by index
    ox_index eliminated;
    ox_index *left;
    ox_index *level_ends; // in the order
    size_t levels, level_capacity;
    ox_name *names; // by index
    ox_zones zones;
    ox_index *vertex_at; // by position
    ox_hierarchy_shape shape;
    size_t arcs, arc_capacity;
} builder;

static ox_status download(builder *self, const ox_graph *graph) {
    ox_device *device = graph->device;
    for (int direction = 0; direction < OX_DIRECTIONS; direction++) {
        const ox_adjacency *from = &graph->local.adjacency[direction];
        ox_adjacency *to = &self->edges[direction];
        const size_t used = graph->extent[direction].used;
        OX_NEW(to->rows, self->vertices);
        OX_NEW(to->arena.neighbours, used);
        OX_TRY(ox_device_read(device, to->rows, from->rows, self->vertices * sizeof *to->rows));
        OX_TRY(ox_device_read(device, to->arena.neighbours, from->arena.neighbours,
                              used * sizeof(ox_index)));
    }
    OX_NEW(self->names, self->vertices);
    self->zones = (ox_zones){self->names, graph->local.first_thru};
    return ox_device_read(device, self->names, graph->local.id_map.names,
                          self->vertices * sizeof *self->names);
}

// Appends a vertex to a list, unless it has the latest stamp. Returns the new length.
static uint32_t append_new(const builder *self, ox_index *list, uint32_t length, ox_index vertex) {
    const bool is_new = self->stamps[vertex] != self->stamp;
    self->stamps[vertex] = self->stamp;
    list[length] = vertex;
    return length + is_new;
}

static ox_status list_neighbours(builder *self) {
    OX_NEW(self->of, self->vertices);
    OX_NEW(self->stamps, self->vertices);
    for (ox_index vertex = 0; vertex < self->vertices; vertex++) {
        const ox_run runs[] = {ox_run_of(&self->edges[OX_OUT], vertex),
                               ox_run_of(&self->edges[OX_IN], vertex)};
        if (OX_MAX(runs[0].length, runs[1].length) > HUB_DEGREE) {
            self->of[vertex].round = STAYS;
            continue;
        }
        OX_RESERVE(self->arena, self->capacity, self->used + 2 * (size_t)HUB_DEGREE + LIST_SLACK);
        uint32_t length = 0;
        self->stamp++;
        for (int direction = 0; direction < OX_DIRECTIONS; direction++)
            for (uint32_t i = 0; i < runs[direction].length; i++)
                length = append_new(self, self->arena + self->used, length,
                                    runs[direction].neighbours[i]);
        self->of[vertex] =
            (neighbourhood){self->used, (uint16_t)length, (uint16_t)(length + LIST_SLACK), 0};
        self->used += length + LIST_SLACK;
    }
    return OX_OK;
}

static void keep_sources(builder *self, ox_name *sources, size_t count) {
    qsort(sources, count, sizeof *sources, ox_by_word);
    for (ox_index vertex = 0; vertex < self->vertices; vertex++)
        if (bsearch(&self->names[vertex], sources, count, sizeof *sources, ox_by_word) != NULL)
            self->of[vertex].round = STAYS;
}

// Replaces an eliminated vertex, among a neighbour's neighbours, by its own.
static ox_status join(builder *self, ox_index neighbour, ox_index gone) {
    neighbourhood *own = &self->of[neighbour];
    const neighbourhood others = self->of[gone];
    ox_index joined[2 * HUB_DEGREE + GREATEST_LIMIT + 1];
    uint32_t length = 0;
    self->stamps[neighbour] = self->stamps[gone] = ++self->stamp;
    for (uint32_t i = 0; i < own->length; i++)
        length = append_new(self, joined, length, self->arena[own->start + i]);
    for (uint32_t i = 0; i < others.length; i++)
        length = append_new(self, joined, length, self->arena[others.start + i]);
    if (length > HUB_DEGREE) {
        own->round = STAYS;
        return OX_OK;
    }
    if (length > own->capacity) {
        own->start = self->used;
        own->capacity = (uint16_t)(2 * length);
        self->used += own->capacity;
        OX_RESERVE(self->arena, self->capacity, self->used);
    }
    memcpy(self->arena + own->start, joined, length * sizeof *joined);
    own->length = (uint16_t)length;
    return OX_OK;
}

static ox_status eliminate(builder *self, ox_index vertex, uint32_t round) {
    for (uint32_t i = 0; i < self->of[vertex].length; i++) {
        const ox_index neighbour = self->arena[self->of[vertex].start + i];
        if (self->of[neighbour].round == STAYS)
            continue;
        self->of[neighbour].round = round;
        OX_TRY(join(self, neighbour, vertex));
    }
    self->order[self->eliminated++] = vertex;
    return OX_OK;
}

static bool has_least_degree(const builder *self, ox_index vertex) {
    const neighbourhood own = self->of[vertex];
    for (uint32_t i = 0; i < own.length; i++) {
        const neighbourhood other = self->of[self->arena[own.start + i]];
        if (other.length < own.length && other.round != STAYS)
            return false;
    }
    return true;
}

static ox_status eliminate_in_rounds(builder *self) {
    OX_NEW(self->order, self->vertices);
    OX_NEW(self->left, self->vertices);
    ox_index left = self->vertices;
    for (ox_index vertex = 0; vertex < left; vertex++)
        self->left[vertex] = vertex;
    for (uint32_t round = 1, limit = 2; limit <= GREATEST_LIMIT; round++) {
        ox_index kept = 0;
        for (ox_index i = 0; i < left; i++) {
            const ox_index vertex = self->left[i];
            if (self->of[vertex].length <= limit && self->of[vertex].round < round &&
                has_least_degree(self, vertex))
                OX_TRY(eliminate(self, vertex, round));
            else
                self->left[kept++] = vertex;
        }
        if (kept < left) {
            OX_RESERVE(self->level_ends, self->level_capacity, self->levels + 1);
            self->level_ends[self->levels++] = self->eliminated;
        }
        if (left - kept <= left / LEAST_ROUND_DIVISOR)
            limit += 1 + limit / 6;
        left = kept;
    }
    memcpy(self->order + self->eliminated, self->left, left * sizeof *self->left);
    return OX_OK;
}

// Within a level the positions ascend with the indices, which keeps neighbours near in memory.
static ox_status number(builder *self, ox_hierarchy *hierarchy) {
    ox_hierarchy_shape *shape = &self->shape;
    *shape =
        (ox_hierarchy_shape){.vertices = self->vertices, .core = self->vertices - self->eliminated};
    hierarchy->parts = (uint32_t)self->levels + 1;
    OX_NEW(hierarchy->starts, hierarchy->parts + 1);
    OX_NEW(shape->position_of, self->vertices + OX_HIERARCHY_AHEAD);
    OX_NEW(self->vertex_at, self->vertices);
    OX_NEW(shape->names, self->vertices);
    ox_index position = 0, end = self->vertices;
    for (uint32_t part = 0; part < hierarchy->parts; part++) {
        const ox_index begin = part < self->levels ? self->level_ends[self->levels - 1 - part] : 0;
        for (ox_index i = begin; i < end; i++, position++) {
            shape->position_of[self->order[i]] = position;
            self->vertex_at[position] = self->order[i];
            shape->names[position] = self->names[self->order[i]];
        }
        hierarchy->starts[part + 1].position = position;
        end = begin;
    }
    return OX_OK;
}

static ox_status list_arcs_of_levels(builder *self) {
    ox_hierarchy_shape *shape = &self->shape;
    OX_NEW(shape->rows, self->vertices);
    OX_NEW(shape->heads, self->arc_capacity = self->vertices);
    for (ox_index position = shape->core; position < self->vertices; position++) {
        const neighbourhood own = self->of[self->vertex_at[position]];
        OX_RESERVE(shape->heads, self->arc_capacity, self->arcs + own.length + 1);
        ox_index *heads = shape->heads + self->arcs;
        for (uint32_t i = 0; i < own.length; i++) {
            const ox_index head = shape->position_of[self->arena[own.start + i]];
            uint32_t j = i;
            for (; j > 0 && heads[j - 1] > head; j--)
                heads[j] = heads[j - 1];
            heads[j] = head;
        }
        shape->rows[position] = (ox_row){self->arcs, own.length, own.length};
        self->arcs += own.length;
    }
    return OX_OK;
}

// A counting sort of those arcs by their heads. In the core every two of a row make a triangle, and
// elsewhere only the later head has the third arc. No way leads through a zone.
static ox_status list_lower_arcs(builder *self) {
    ox_hierarchy_shape *shape = &self->shape;
    OX_NEW(shape->lower_starts, (size_t)self->vertices + 2);
    OX_NEW(shape->lower_arcs, self->arcs + OX_HIERARCHY_AHEAD);
    for (size_t arc = 0; arc < self->arcs; arc++)
        shape->lower_starts[shape->heads[arc] + 2]++;
    for (ox_index position = 0; position < self->vertices; position++)
        shape->lower_starts[position + 2] += shape->lower_starts[position + 1];
    for (ox_index position = shape->core; position < self->vertices; position++) {
        const ox_row row = shape->rows[position];
        const uint32_t first = (uint32_t)row.start;
        const uint32_t core_end =
            first + ox_neighbour_position(shape->heads + first, row.length, shape->core);
        const bool is_zone = ox_is_zone(self->zones, self->vertex_at[position]);
        for (uint32_t arc = first; arc < first + row.length; arc++)
            shape->lower_arcs[shape->lower_starts[shape->heads[arc] + 1]++] =
                (ox_lower_arc){arc, first, is_zone ? first : OX_MAX(arc, core_end)};
    }
    return OX_OK;
}

static int by_index(const void *a, const void *b) {
    const ox_index first = *(const ox_index *)a, second = *(const ox_index *)b;
    return (first > second) - (first < second);
}

// The neighbours that are left to a vertex of the core: its own, and its lower neighbours'.
static uint32_t find_neighbours_in_core(builder *self, ox_index position, ox_index *found) {
    const ox_hierarchy_shape *shape = &self->shape;
    uint32_t length = 0;
    self->stamps[position] = ++self->stamp;
    for (int direction = 0; direction < OX_DIRECTIONS; direction++) {
        const ox_run run = ox_run_of(&self->edges[direction], self->vertex_at[position]);
        for (uint32_t i = 0; i < run.length; i++)
            if (shape->position_of[run.neighbours[i]] < shape->core)
                length = append_new(self, found, length, shape->position_of[run.neighbours[i]]);
    }
    for (uint32_t j = shape->lower_starts[position]; j < shape->lower_starts[position + 1]; j++)
        for (uint32_t arc = shape->lower_arcs[j].first; arc < shape->lower_arcs[j].end; arc++)
            length = append_new(self, found, length, shape->heads[arc]);
    return length;
}

// It stops once all arcs are more than `most`.
static ox_status list_arcs_of_core(builder *self, uint64_t most) {
    ox_hierarchy_shape *shape = &self->shape;
    for (ox_index position = 0; position < shape->core && self->arcs <= most; position++) {
        const uint32_t length = find_neighbours_in_core(self, position, self->left);
        qsort(self->left, length, sizeof *self->left, by_index);
        OX_RESERVE(shape->heads, self->arc_capacity, self->arcs + length + 1);
        memcpy(shape->heads + self->arcs, self->left, length * sizeof *self->left);
        shape->rows[position] = (ox_row){self->arcs, length, length};
        self->arcs += length;
    }
    return OX_OK;
}

// Keeps only the lower arcs that make a triangle, and returns their number.
static uint32_t drop_idle_lower_arcs(const builder *self) {
    const ox_hierarchy_shape *shape = &self->shape;
    uint32_t kept = 0;
    for (uint32_t position = 0, j = 0; position < self->vertices; position++) {
        for (; j < shape->lower_starts[position + 1]; j++) {
            const ox_lower_arc lower = shape->lower_arcs[j];
            shape->lower_arcs[kept] = lower;
            kept += lower.end - lower.first > (lower.arc < lower.end);
        }
        shape->lower_starts[position + 1] = kept;
    }
    memset(shape->lower_arcs + kept, 0, OX_HIERARCHY_AHEAD * sizeof *shape->lower_arcs);
    return kept;
}

static int by_name(const void *a, const void *b, void *names) {
    return ox_by_word((const ox_name *)names + *(const ox_index *)a,
                      (const ox_name *)names + *(const ox_index *)b);
}

static ox_status rank_names(builder *self) {
    ox_hierarchy_shape *shape = &self->shape;
    OX_NEW(shape->rank_of, self->vertices);
    OX_NEW(shape->vertex_of_rank, self->vertices);
    bool is_sorted = true;
    for (ox_index vertex = 0; vertex < self->vertices; vertex++) {
        shape->vertex_of_rank[vertex] = vertex;
        is_sorted &= vertex == 0 || self->names[vertex - 1] < self->names[vertex];
    }
    if (!is_sorted)
        qsort_r(shape->vertex_of_rank, self->vertices, sizeof(ox_index), by_name, self->names);
    for (ox_index rank = 0; rank < self->vertices; rank++)
        shape->rank_of[shape->vertex_of_rank[rank]] = rank;
    return OX_OK;
}

#define UPLOAD(array, count)                                                          \
    hierarchy->shape.array = ox_device_refill(graph->device, NULL, self->shape.array, \
                                              (count) * sizeof *self->shape.array)

static ox_status build(builder *self, ox_hierarchy *hierarchy, ox_graph *graph, ox_name *sources,
                       size_t count, uint64_t most_core_arcs) {
    OX_TRY(download(self, graph));
    OX_TRY(list_neighbours(self));
    keep_sources(self, sources, count);
    OX_TRY(eliminate_in_rounds(self));
    OX_TRY(number(self, hierarchy));
    OX_TRY(list_arcs_of_levels(self));
    OX_TRY(list_lower_arcs(self));
    const size_t arcs_of_levels = self->arcs, vertices = self->vertices, ahead = OX_HIERARCHY_AHEAD;
    OX_TRY(list_arcs_of_core(self, arcs_of_levels + most_core_arcs));
    if (self->arcs > arcs_of_levels + most_core_arcs)
        return OX_OK;
    OX_RESERVE(self->shape.heads, self->arc_capacity, self->arcs + ahead);
    memset(self->shape.heads + self->arcs, 0, ahead * sizeof(ox_index));
    self->shape.arcs = (uint32_t)self->arcs;
    OX_TRY(rank_names(self));
    const size_t lower_arcs = drop_idle_lower_arcs(self);
    for (uint32_t part = 0; part <= hierarchy->parts; part++)
        hierarchy->starts[part].lower_arc =
            self->shape.lower_starts[hierarchy->starts[part].position];

    hierarchy->core_arcs = self->arcs - arcs_of_levels;
    hierarchy->shape = self->shape;
    UPLOAD(position_of, vertices + ahead);
    UPLOAD(rank_of, vertices);
    UPLOAD(vertex_of_rank, vertices);
    UPLOAD(names, vertices);
    UPLOAD(rows, vertices);
    UPLOAD(heads, self->arcs + ahead);
    UPLOAD(lower_starts, vertices + 1);
    UPLOAD(lower_arcs, lower_arcs + ahead);
    return ox_device_status(graph->device);
}

// Those that the host keeps, and the others.
#define KEPT_ARRAYS_OF(shape) (shape).position_of, (shape).names, (shape).rows, (shape).heads
#define OTHER_ARRAYS_OF(shape) \
    (shape).rank_of, (shape).vertex_of_rank, (shape).lower_starts, (shape).lower_arcs

ox_status ox_hierarchy_build(ox_hierarchy *hierarchy, ox_graph *graph, ox_name *sources,
                             size_t count, uint64_t most_core_arcs) {
    builder self = {.vertices = graph->local.id_map.count};
    ox_hierarchy_free(hierarchy, graph->device);
    const ox_status status = build(&self, hierarchy, graph, sources, count, most_core_arcs);
    void *arrays[] = {self.edges[OX_OUT].rows,
                      self.edges[OX_OUT].arena.neighbours,
                      self.edges[OX_IN].rows,
                      self.edges[OX_IN].arena.neighbours,
                      self.of,
                      self.arena,
                      self.stamps,
                      self.order,
                      self.left,
                      self.level_ends,
                      self.names,
                      self.vertex_at,
                      OTHER_ARRAYS_OF(self.shape)};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        free(arrays[i]);
    hierarchy->on_host = self.shape;
    if (status != OX_OK || hierarchy->shape.vertices == 0)
        ox_hierarchy_free(hierarchy, graph->device);
    return status;
}

void ox_hierarchy_free(ox_hierarchy *hierarchy, ox_device *device) {
    void *on_host[] = {KEPT_ARRAYS_OF(hierarchy->on_host)};
    for (size_t i = 0; i < OX_COUNT_OF(on_host); i++)
        free(on_host[i]);
    void *arrays[] = {KEPT_ARRAYS_OF(hierarchy->shape), OTHER_ARRAYS_OF(hierarchy->shape)};
    for (size_t i = 0; i < OX_COUNT_OF(arrays) && hierarchy->starts != NULL; i++)
        ox_device_free(device, arrays[i]);
    free(hierarchy->starts);
    *hierarchy = (ox_hierarchy){0};
}
