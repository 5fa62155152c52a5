// Schedules a near-far relaxation (kernels/sssp/near_far.h) on the CPU's threads.
//
// Each thread expands what it improves from a queue of its own, and appends to the shared lists a
// buffer at a time, so threads synchronize only between iterations.
#include "kernels/sssp/near_far.h"

#include "kernels/cpu/cpu.h"

enum {
    QUEUE = 2048,       // slots that a thread expands unaided: iterations against balance
    CHUNK = 128,        // slots that a thread takes at a time
    BUFFER = 128,       // slots that a thread appends at a time
    TARGET_WORK = 2048, // edges for each thread; see ox_window_advance
    AHEAD = 8, // entries of its queue whose targets a thread prefetches; twice that for edges
    PREFETCHED_TARGETS = 8, // of each row
};

// The relaxation and the window are copies, which the compiler knows that no store changes.
typedef struct {
    ox_near_far relaxation;
    ox_window window;
    ox_iteration found;
    ox_node nodes[QUEUE];
    ox_distance distances[QUEUE];
    uint32_t queued, room;
    ox_slot buffers[OX_LISTS][BUFFER];
    uint32_t buffered[OX_LISTS];
    bool short_rounds;
} worker;

// Inlined, so that each rule gets its own loop.
#define FOR_A_RULE static inline __attribute__((always_inline))

static void flush(worker *self, uint32_t list) {
    const uint32_t count = self->buffered[list];
    if (count == 0)
        return;
    const ox_list_end end = ox_list_end_of(&self->relaxation, &self->window, list);
    memcpy(end.slots + ox_atomic_add32(end.count, count), self->buffers[list],
           count * sizeof(ox_slot));
    self->buffered[list] = 0;
}

FOR_A_RULE void act_on(worker *self, ox_rule rule, ox_visit visit) {
    const ox_near_far *relaxation = &self->relaxation;
    if (visit.expand && self->queued < self->room) {
        __builtin_prefetch(&relaxation->local.adjacency[OX_OUT].rows[visit.node.vertex]);
        self->nodes[self->queued] = visit.node;
        self->distances[self->queued++] = visit.distance;
    } else if (visit.expand) {
        ox_defer(relaxation, rule, &self->window, &visit, &self->found);
    }
    const ox_slot slot = ox_slot_of(&relaxation->forest, visit.node.vertex, visit.node.objective);
    uint32_t lists = ox_mark(relaxation, slot, visit.marks) | visit.carried;
    for (; lists != 0; lists &= lists - 1) {
        const uint32_t list = (uint32_t)__builtin_ctz(lists);
        self->buffers[list][self->buffered[list]++] = slot;
        if (self->buffered[list] == BUFFER)
            flush(self, list);
    }
}

static inline void prefetch_edges(const ox_adjacency *out, ox_index vertex) {
    const ox_offset start = out->rows[vertex].start;
    __builtin_prefetch(out->arena.neighbours + start);
    if (out->arena.weight_bytes != 0)
        __builtin_prefetch((const char *)out->arena.weights +
                           start * out->arena.objectives * out->arena.weight_bytes);
}

static inline void prefetch_slot(const ox_near_far *relaxation, const ox_distance *distances,
                                 ox_slot slot) {
    __builtin_prefetch(&distances[slot], 1);
    __builtin_prefetch(&relaxation->forest.marks[slot], 1);
}

static inline void prefetch_targets(const ox_near_far *relaxation, const ox_distance *distances,
                                    ox_node from) {
    const ox_adjacency *out = &relaxation->local.adjacency[OX_OUT];
    const ox_row row = out->rows[from.vertex];
    for (uint32_t i = 0; i < OX_MIN(row.length, PREFETCHED_TARGETS); i++)
        prefetch_slot(
            relaxation, distances,
            ox_slot_of(&relaxation->forest, out->arena.neighbours[row.start + i], from.objective));
}

// Ghosts reject every offer, and unless newer vertices follow them they are the rest of a row.
static inline ox_index first_to_skip(const ox_local_graph *local, ox_row row) {
    const bool ends_in_ghosts =
        local->ghosts_end == local->id_map.count ||
        (local->is_ghost != NULL && row.length > 0 &&
         local->adjacency[OX_OUT].arena.neighbours[row.start + row.length - 1] < local->ghosts_end);
    return ends_in_ghosts ? local->first_ghost : OX_NO_INDEX;
}

FOR_A_RULE void drain_queue(worker *self, ox_rule rule) {
    const ox_near_far *relaxation = &self->relaxation;
    const ox_adjacency out = relaxation->local.adjacency[OX_OUT];
    const ox_distance *distances = ox_distances(&relaxation->forest, rule.metric);
    for (uint32_t i = 0, with_edges = 0, with_targets = 0; i < self->queued; i++) {
        const ox_node from = self->nodes[i];
        const ox_distance distance = self->distances[i];
        while (with_edges < OX_MIN(i + 2 * AHEAD, self->queued))
            prefetch_edges(&out, self->nodes[with_edges++].vertex);
        while (with_targets < OX_MIN(i + AHEAD, self->queued))
            prefetch_targets(relaxation, distances, self->nodes[with_targets++]);
        if (ox_load64(&distances[ox_slot_of(&relaxation->forest, from.vertex, from.objective)]) !=
            distance)
            continue;
        const ox_row row = out.rows[from.vertex];
        const ox_index beyond = first_to_skip(&relaxation->local, row);
        for (ox_offset edge = row.start;
             edge < row.start + row.length && out.arena.neighbours[edge] < beyond; edge++) {
            self->found.work++;
            const ox_arc arc = {from.vertex, out.arena.neighbours[edge], from.objective,
                                ox_weight(&out.arena, edge, from.objective)};
            const ox_hop hop = {arc, distance, false};
            act_on(self, rule,
                   ox_near_far_relax(relaxation, rule, &self->window, hop, &self->found));
        }
    }
    self->queued = 0;
}

FOR_A_RULE void take_chunks(worker *self, ox_rule rule, uint64_t *next) {
    const uint64_t count = ox_window_items(&self->window);
    for (uint64_t begin; (begin = ox_atomic_add64(next, CHUNK)) < count;) {
        const ox_distance *distances = ox_distances(&self->relaxation.forest, rule.metric);
        for (uint64_t i = begin; i < OX_MIN(begin + CHUNK, count); i++)
            prefetch_slot(&self->relaxation, distances,
                          ox_near_far_item(&self->relaxation, &self->window, i));
        self->room = QUEUE;
        for (uint64_t i = begin; i < OX_MIN(begin + CHUNK, count); i++)
            act_on(self, rule,
                   ox_near_far_take(&self->relaxation, rule, &self->window, i, &self->found));
        self->room = self->short_rounds ? 0 : QUEUE;
        drain_queue(self, rule);
    }
}

static void run_iteration(const ox_near_far *relaxation, const ox_window *window,
                          bool short_rounds) {
    uint64_t next = 0;
#pragma omp parallel if (ox_window_items(window) > 2 * (uint64_t)CHUNK)
    {
        worker self;
        self.relaxation = *relaxation;
        self.window = *window;
        self.found = (ox_iteration){0};
        self.queued = 0;
        self.short_rounds = short_rounds;
        memset(self.buffered, 0, sizeof self.buffered);
        if (relaxation->rule.metric == OX_DISTANCES && !relaxation->rule.invalidates &&
            relaxation->rule.has_no_zones)
            take_chunks(&self, (ox_rule){OX_DISTANCES, false, true}, &next);
        else
            take_chunks(&self, relaxation->rule, &next);
        for (uint32_t list = 0; list < OX_LISTS; list++)
            flush(&self, list);
        ox_iteration_add(&relaxation->counters->iterations[window->iteration % 3], &self.found);
    }
}

ox_status ox_cpu_near_far(ox_device *device, const ox_near_far *relaxation) {
    ox_near_far_counters *counters = relaxation->counters;
    ox_window window = ox_window_start(counters->state.seeds, relaxation->limits);
    while (ox_near_far_goes_on(relaxation, &window)) {
        counters->iterations[window.iteration % 3] = (ox_iteration){0};
        run_iteration(relaxation, &window, device->tuning->short_rounds);
        ox_near_far_advance(relaxation, counters, &window,
                            device->tuning->short_rounds ? OX_LEAST_TARGET_WORK
                                                         : (uint64_t)TARGET_WORK * device->teams);
    }
    ox_near_far_end(&counters->state, &window);
    return OX_OK;
}
