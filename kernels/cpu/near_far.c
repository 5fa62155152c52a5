// Schedules a flood (kernels/sssp/near_far.h) on the CPU's threads.
//
// Each thread expands what it improves from a queue of its own, and appends to the shared lists a
// buffer at a time, so threads meet only between rounds.
#include "kernels/sssp/near_far.h"

#include "kernels/cpu/cpu.h"

enum {
    QUEUE = 2048,    // slots that a thread expands unaided: fewer rounds against balance
    SHARE = 128,     // slots that a thread takes at a time
    BUFFER = 128,    // slots that a thread appends at a time
    APPETITE = 2048, // edges for each thread; see ox_tide_turn
    AHEAD = 8,       // how far down its queue a thread prefetches targets, and half as far as edges
    LOOKS = 8,       // the targets of a row that are prefetched
};

// The flood and the tide are copies, which the compiler knows that no store changes.
typedef struct {
    ox_near_far flood;
    ox_tide tide;
    ox_round found;
    ox_place places[QUEUE];
    ox_label labels[QUEUE];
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
    const ox_list end = ox_flood_list(&self->flood, &self->tide, list);
    memcpy(end.slots + ox_atomic_add32(end.count, count), self->buffers[list],
           count * sizeof(ox_slot));
    self->buffered[list] = 0;
}

FOR_A_RULE void act_on(worker *self, ox_rule rule, ox_visit visit) {
    const ox_near_far *flood = &self->flood;
    if (visit.expand && self->queued < self->room) {
        __builtin_prefetch(&flood->local.adjacency[OX_OUT].rows[visit.place.vertex]);
        self->places[self->queued] = visit.place;
        self->labels[self->queued++] = visit.label;
    } else if (visit.expand) {
        ox_flood_put_off(flood, rule, &self->tide, &visit, &self->found);
    }
    const ox_slot slot = ox_slot_of(&flood->forest, visit.place.vertex, visit.place.objective);
    uint32_t lists = ox_flood_mark(flood, slot, visit.marks) | visit.carried;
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

static inline void prefetch_slot(const ox_near_far *flood, const ox_label *labels, ox_slot slot) {
    __builtin_prefetch(&labels[slot], 1);
    __builtin_prefetch(&flood->forest.marks[slot], 1);
}

static inline void prefetch_targets(const ox_near_far *flood, const ox_label *labels,
                                    ox_place from) {
    const ox_adjacency *out = &flood->local.adjacency[OX_OUT];
    const ox_row row = out->rows[from.vertex];
    for (uint32_t i = 0; i < OX_MIN(row.length, LOOKS); i++)
        prefetch_slot(
            flood, labels,
            ox_slot_of(&flood->forest, out->arena.neighbours[row.start + i], from.objective));
}

// Ghosts refuse every offer, and unless newer vertices follow them they are the rest of a row.
static inline ox_index first_to_skip(const ox_local_graph *local, ox_row row) {
    const bool ends_in_ghosts =
        local->ghosts_end == local->id_map.count ||
        (local->is_ghost != NULL && row.length > 0 &&
         local->adjacency[OX_OUT].arena.neighbours[row.start + row.length - 1] < local->ghosts_end);
    return ends_in_ghosts ? local->first_ghost : OX_NO_INDEX;
}

FOR_A_RULE void drain_queue(worker *self, ox_rule rule) {
    const ox_near_far *flood = &self->flood;
    const ox_adjacency out = flood->local.adjacency[OX_OUT];
    const ox_label *labels = ox_labels(&flood->forest, rule.measure);
    for (uint32_t i = 0, with_edges = 0, with_targets = 0; i < self->queued; i++) {
        const ox_place from = self->places[i];
        const ox_label label = self->labels[i];
        while (with_edges < OX_MIN(i + 2 * AHEAD, self->queued))
            prefetch_edges(&out, self->places[with_edges++].vertex);
        while (with_targets < OX_MIN(i + AHEAD, self->queued))
            prefetch_targets(flood, labels, self->places[with_targets++]);
        if (ox_load64(&labels[ox_slot_of(&flood->forest, from.vertex, from.objective)]) != label)
            continue;
        const ox_row row = out.rows[from.vertex];
        const ox_index beyond = first_to_skip(&flood->local, row);
        for (ox_offset edge = row.start;
             edge < row.start + row.length && out.arena.neighbours[edge] < beyond; edge++) {
            self->found.work++;
            const ox_link link = {from.vertex, out.arena.neighbours[edge], from.objective,
                                  ox_weight(&out.arena, edge, from.objective)};
            const ox_hop hop = {link, label, false};
            act_on(self, rule, ox_flood_follow(flood, rule, &self->tide, hop, &self->found));
        }
    }
    self->queued = 0;
}

FOR_A_RULE void take_shares(worker *self, ox_rule rule, uint64_t *next) {
    const uint64_t count = ox_tide_count(&self->tide);
    for (uint64_t begin; (begin = ox_atomic_add64(next, SHARE)) < count;) {
        const ox_label *labels = ox_labels(&self->flood.forest, rule.measure);
        for (uint64_t i = begin; i < OX_MIN(begin + SHARE, count); i++)
            prefetch_slot(&self->flood, labels, ox_flood_item(&self->flood, &self->tide, i));
        self->room = QUEUE;
        for (uint64_t i = begin; i < OX_MIN(begin + SHARE, count); i++)
            act_on(self, rule, ox_flood_take(&self->flood, rule, &self->tide, i, &self->found));
        self->room = self->short_rounds ? 0 : QUEUE;
        drain_queue(self, rule);
    }
}

static void run_round(const ox_near_far *flood, const ox_tide *tide, bool short_rounds) {
    uint64_t next = 0;
#pragma omp parallel if (ox_tide_count(tide) > 2 * (uint64_t)SHARE)
    {
        worker self;
        self.flood = *flood;
        self.tide = *tide;
        self.found = (ox_round){0};
        self.queued = 0;
        self.short_rounds = short_rounds;
        memset(self.buffered, 0, sizeof self.buffered);
        if (flood->rule.measure == OX_DISTANCES && !flood->rule.cutting && flood->rule.has_no_zones)
            take_shares(&self, (ox_rule){OX_DISTANCES, false, true}, &next);
        else
            take_shares(&self, flood->rule, &next);
        for (uint32_t list = 0; list < OX_LISTS; list++)
            flush(&self, list);
        ox_round_add(&flood->counters->rounds[tide->number % 3], &self.found);
    }
}

ox_status ox_cpu_near_far(ox_device *device, const ox_near_far *flood) {
    ox_flood_counters *counters = flood->counters;
    ox_tide tide = ox_tide_start(counters->state.seeds, flood->first_width);
    while (ox_flood_goes_on(flood, &tide)) {
        counters->rounds[tide.number % 3] = (ox_round){0};
        run_round(flood, &tide, device->tuning->short_rounds);
        ox_flood_turn(flood, counters, &tide,
                      device->tuning->short_rounds ? OX_LEAST_APPETITE
                                                   : (uint64_t)APPETITE * device->teams);
    }
    ox_flood_end(&counters->state, &tide);
    return OX_OK;
}
