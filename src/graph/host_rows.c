#include "graph/host_rows.h"

#include <omp.h>

#include "base/memory.h"
#include "graph/rows.h"

enum {
    STRETCH = 512,          // lines whose indices a thread holds at a time
    LEAST_SHARED = 1 << 14, // lines or vertices that are worth waking the threads for
    MOST_TURNERS = 16,      // threads that make in-rows: each reads all the out-rows
};

typedef struct {
    uint64_t first, count;
    ox_index ends[2][STRETCH];
} stretch;

static void look_up(const ox_local_graph *local, const ox_host_lines *lines, uint64_t first,
                    stretch *some) {
    some->first = first;
    some->count = OX_MIN(STRETCH, lines->records.count - first);
    const ox_host_lines copy = *lines; // which the stores cannot be feared to change
    const uint64_t *line = ox_record(&copy.records, first);
    for (uint64_t i = 0, count = some->count; i < count; i++, line += copy.records.words) {
        for (uint32_t end = 0; end < 2; end++) {
            const ox_name name = ox_change_end(line, end);
            some->ends[end][i] = copy.by_name != NULL ? copy.by_name[name - copy.lowest]
                                                      : ox_id_map_find(&local->id_map, name);
        }
    }
}

// Where the lines from `i` on stop sharing end number `way`. Most files list a vertex's edges
// together, so one atomic step serves many. Sets how many of them are edges.
static uint64_t end_of_run(const stretch *some, uint32_t way, uint64_t i, uint32_t *edges) {
    const ox_index row = some->ends[way][i];
    for (*edges = 0; i < some->count && some->ends[way][i] == row; i++)
        *edges += some->ends[1 - way][i] != row;
    return i;
}

uint32_t ox_host_rows_count(ox_graph *graph, const ox_host_lines *lines) {
    ox_row *rows = graph->local.adjacency[OX_OUT].rows;
    const ox_records *records = &lines->records;
    uint32_t widest = 0;
#pragma omp parallel for reduction(max : widest) if (records->count > LEAST_SHARED)
    for (uint64_t first = 0; first < records->count; first += STRETCH) {
        stretch some;
        look_up(&graph->local, lines, first, &some);
        for (uint32_t way = 0, edges; way <= lines->mirrors; way++) {
            for (uint64_t i = 0; i < some.count;) {
                uint32_t *capacity = &rows[some.ends[way][i]].capacity;
                i = end_of_run(&some, way, i, &edges);
                if (edges > 0)
                    __atomic_fetch_add(capacity, edges, __ATOMIC_RELAXED);
            }
        }
        for (uint64_t i = 0; i < some.count; i++)
            for (uint32_t word = OX_CHANGE_HEAD;
                 word < records->words && some.ends[0][i] != some.ends[1][i]; word++)
                widest = OX_MAX(widest,
                                ox_weight_bytes(ox_double_of(ox_record(records, first + i)[word])));
    }
    return widest;
}

static void note_audience(const ox_local_graph *local, const ox_records *records, uint64_t line,
                          ox_index source) {
    const uint64_t bit = (uint64_t)1 << ox_owner_of_end(&local->partition, records, line, 1) % 64;
    if ((__atomic_load_n(&local->mirror_ranks[source], __ATOMIC_RELAXED) & bit) == 0)
        __atomic_fetch_or(&local->mirror_ranks[source], bit, __ATOMIC_RELAXED);
}

static uint64_t append_stretch(const ox_local_graph *local, const ox_records *records,
                               const stretch *some, uint32_t way) {
    const ox_arena arena = local->adjacency[OX_OUT].arena;
    uint64_t loops = 0;
    for (uint64_t i = 0; i < some->count;) {
        const ox_index source = some->ends[way][i];
        ox_row *row = &local->adjacency[OX_OUT].rows[source];
        uint32_t edges;
        const uint64_t end = end_of_run(some, way, i, &edges);
        ox_offset edge =
            edges > 0 ? row->start + __atomic_fetch_add(&row->length, edges, __ATOMIC_RELAXED) : 0;
        for (; i < end; i++) {
            const uint64_t *line = ox_record(records, some->first + i);
            const ox_index target = some->ends[1 - way][i];
            if (target == source) {
                loops += ox_change_operation(line) == OX_INSERT;
                continue;
            }
            for (uint32_t k = 0; k < arena.objectives && arena.weight_bytes != 0; k++)
                ox_set_weight(&arena, edge, k, ox_double_of(line[OX_CHANGE_HEAD + k]));
            arena.neighbours[edge++] = target;
            if (!ox_is_owned(local, target))
                note_audience(local, records, some->first + i, source);
        }
    }
    return loops;
}

uint64_t ox_host_rows_append(ox_graph *graph, const ox_host_lines *lines) {
    uint64_t loops = 0;
#pragma omp parallel for reduction(+ : loops) if (lines->records.count > LEAST_SHARED)
    for (uint64_t first = 0; first < lines->records.count; first += STRETCH) {
        stretch some;
        look_up(&graph->local, lines, first, &some);
        for (uint32_t way = 0; way <= lines->mirrors; way++)
            loops += append_stretch(&graph->local, &lines->records, &some, way);
    }
    return loops;
}

static void copy_weights(const ox_arena *to, ox_offset place, const ox_arena *from,
                         ox_offset edge) {
    const size_t shorts = (size_t)to->objectives * to->weight_bytes / 2;
    for (size_t i = 0; i < shorts; i++)
        memcpy((uint16_t *)to->weights + place * shorts + i,
               (const uint16_t *)from->weights + edge * shorts + i, 2);
}

// One thread's room to sort a row in.
typedef struct {
    uint64_t *keys; // an end above its place in the row; twice, for sorting
    size_t key_capacity;
    char *weights;
    size_t weight_capacity;
    bool blended;
} sorter;

// By the upper halves, a byte at a time; or by insertion. Returns which half of `keys` has them.
static const uint64_t *sort_keys(uint64_t *keys, uint32_t count, uint32_t bits) {
    enum { FEW = 48 };
    for (uint32_t i = 1; i < count && count <= FEW; i++) {
        const uint64_t key = keys[i];
        uint32_t j = i;
        for (; j > 0 && keys[j - 1] > key; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
    uint64_t *other = keys + count;
    for (uint32_t shift = 32; shift < 32 + bits && count > FEW; shift += 8) {
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(keys[i] >> shift & 255) + 1]++;
        for (uint32_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            other[starts[keys[i] >> shift & 255]++] = keys[i];
        uint64_t *sorted = other;
        other = keys;
        keys = sorted;
    }
    return keys;
}

// Gives an edge the least weights of the copies that `keys` place, and says if none of them has
// those.
static bool merge_repeats(const ox_arena *arena, ox_offset edge, const ox_arena *copy,
                          const uint64_t *keys, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t k = 0; k < arena->objectives; k++)
            ox_set_weight(arena, edge, k,
                          OX_MIN(ox_weight(arena, edge, k), ox_weight(copy, (uint32_t)keys[i], k)));
    for (uint32_t i = 0; i < count; i++) {
        bool is_least = true;
        for (uint32_t k = 0; k < arena->objectives; k++)
            is_least &= ox_weight(copy, (uint32_t)keys[i], k) == ox_weight(arena, edge, k);
        if (is_least)
            return false;
    }
    return true;
}

static ox_status sort_row(sorter *self, const ox_local_graph *local, ox_row *row) {
    const ox_arena *arena = &local->adjacency[OX_OUT].arena;
    const size_t bytes = (size_t)arena->objectives * arena->weight_bytes;
    const uint32_t count = row->length;
    OX_RESERVE(self->keys, self->key_capacity, 2 * (size_t)count);
    OX_RESERVE(self->weights, self->weight_capacity, count * bytes);
    const ox_arena copy = {NULL, self->weights, arena->objectives, arena->weight_bytes};
    if (bytes > 0)
        memcpy(copy.weights, (const char *)arena->weights + row->start * bytes, count * bytes);
    for (uint32_t i = 0; i < count; i++)
        self->keys[i] = (uint64_t)arena->neighbours[row->start + i] << 32 | i;
    const uint64_t *keys = sort_keys(self->keys, count, ox_bit_width(local->id_map.count));
    row->length = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const ox_offset edge = row->start + row->length++;
        while (end < count && keys[end] >> 32 == keys[first] >> 32)
            end++;
        arena->neighbours[edge] = (ox_index)(keys[first] >> 32);
        copy_weights(arena, edge, &copy, (uint32_t)keys[first]);
        if (end - first > 1 && bytes > 0)
            self->blended |= merge_repeats(arena, edge, &copy, keys + first, end - first);
    }
    return OX_OK;
}

static bool ascends(ox_run run) {
    bool does = true;
    for (uint32_t i = 1; i < run.length; i++)
        does &= run.neighbours[i - 1] < run.neighbours[i];
    return does;
}

static ox_status sort_rows(ox_graph *graph, bool *blended) {
    const ox_local_graph *local = &graph->local;
    const ox_adjacency *out = &local->adjacency[OX_OUT];
    uint64_t owned = 0, unsorted = 0; // the second is the longest row that lacked memory
    bool any_blended = false;
#pragma omp parallel reduction(+ : owned) reduction(max : unsorted) reduction(| : any_blended) if (graph->extent[OX_OUT].used > LEAST_SHARED)
    {
        sorter self = {0};
#pragma omp for schedule(dynamic, STRETCH)
        for (ox_index vertex = 0; vertex < local->id_map.count; vertex++) {
            if (!ascends(ox_run_of(out, vertex)) &&
                sort_row(&self, local, &out->rows[vertex]) != OX_OK)
                unsorted = OX_MAX(unsorted, out->rows[vertex].length);
            owned += ox_is_owned(local, vertex) ? out->rows[vertex].length : 0;
        }
        any_blended = self.blended;
        free(self.keys);
        free(self.weights);
    }
    graph->owned_edges = owned;
    *blended = any_blended;
    return unsorted == 0
               ? OX_OK
               : ox_out_of_memory(unsorted, 2 * sizeof(uint64_t) + (size_t)out->arena.objectives *
                                                                       out->arena.weight_bytes);
}

// Passes the edges into the vertices from `low` to before `high`, by source. So their in-rows come
// out sorted, and no other thread touches them.
static void turn_into(const ox_local_graph *local, ox_index low, ox_index high, bool only_counts) {
    const ox_adjacency out = local->adjacency[OX_OUT], in = local->adjacency[OX_IN];
    for (ox_index vertex = low; vertex < high && only_counts; vertex++)
        in.rows[vertex].capacity = 0;
    for (ox_index source = 0; source < local->id_map.count; source++) {
        const ox_row row = out.rows[source];
        const ox_index *ends = out.arena.neighbours + row.start;
        if (row.length == 0 || ends[row.length - 1] < low)
            continue;
        for (uint32_t i = ends[0] >= low ? 0 : ox_neighbour_position(ends, row.length, low);
             i < row.length && ends[i] < high; i++) {
            ox_row *turned = &in.rows[ends[i]];
            if (only_counts) {
                turned->capacity++;
                continue;
            }
            const ox_offset edge = turned->start + turned->length++;
            in.arena.neighbours[edge] = source;
            copy_weights(&in.arena, edge, &out.arena, row.start + i);
        }
    }
}

static void turn(const ox_graph *graph, bool only_counts) {
    const ox_local_graph *local = &graph->local;
    const uint64_t parts = graph->extent[OX_OUT].used > LEAST_SHARED
                               ? (uint64_t)OX_MIN(omp_get_max_threads(), MOST_TURNERS)
                               : 1;
    const uint64_t owned = graph->owned_vertices; // they come before the ghosts
#pragma omp parallel for if (parts > 1)
    for (uint64_t part = 0; part < parts; part++)
        turn_into(local, (ox_index)ox_share_start(owned, part, parts),
                  (ox_index)ox_share_start(owned, part + 1, parts), only_counts);
}

ox_status ox_host_rows_finish(ox_graph *graph, bool *blended) {
    OX_TRY(sort_rows(graph, blended));
    turn(graph, true);
    OX_TRY(ox_rows_lay_out(graph, OX_IN, graph->local.adjacency[OX_OUT].arena.weight_bytes));
    turn(graph, false);
    return OX_OK;
}
