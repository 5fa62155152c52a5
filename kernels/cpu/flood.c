// Schedules a flood (kernels/flood.h) on the CPU's threads.
//
// Each thread expands what it improves from a queue of its own, and appends to the shared lists a
// buffer at a time, so threads meet only between rounds.
#include "kernels/flood.h"

#include "kernels/cpu/cpu.h"

enum {
    QUEUE = 1024,    // slots that a thread expands unaided: fewer rounds against balance
    SHARE = 64,      // slots that a thread takes at a time
    BUFFER = 128,    // slots that a thread appends at a time
    APPETITE = 4096, // edges for each thread; see ox_tide_turn
    AHEAD = 4,       // how far down its queue a thread prefetches
};

typedef struct {
    const ox_flood *flood;
    const ox_tide *tide;
    ox_round found;
    ox_slot slots[QUEUE];
    ox_label labels[QUEUE];
    uint32_t queued;
    ox_slot buffers[OX_LISTS][BUFFER];
    uint32_t buffered[OX_LISTS];
} worker;

static void flush(worker *self, uint32_t list) {
    const uint32_t count = self->buffered[list];
    if (count == 0)
        return;
    const ox_list end = ox_flood_list(self->flood, self->tide, list);
    memcpy(end.slots + ox_atomic_add32(end.count, count), self->buffers[list],
           count * sizeof(ox_slot));
    self->buffered[list] = 0;
}

static inline void act_on(worker *self, ox_visit visit) {
    if (visit.expand && self->queued < QUEUE) {
        __builtin_prefetch(
            &self->flood->slice.side[OX_OUT].rows[visit.slot / self->flood->forest.objectives]);
        self->slots[self->queued] = visit.slot;
        self->labels[self->queued++] = visit.label;
    } else if (visit.expand) {
        visit.marks |= ox_tide_next_mark(self->tide);
    }
    uint32_t lists = ox_flood_mark(self->flood, visit.slot, visit.marks) | visit.carried;
    for (; lists != 0; lists &= lists - 1) {
        const uint32_t list = (uint32_t)__builtin_ctz(lists);
        self->buffers[list][self->buffered[list]++] = visit.slot;
        if (self->buffered[list] == BUFFER)
            flush(self, list);
    }
}

static void prefetch_edges(const ox_flood *flood, ox_slot slot) {
    const ox_side *out = &flood->slice.side[OX_OUT];
    const ox_offset start = out->rows[slot / flood->forest.objectives].start;
    __builtin_prefetch(out->arena.ends + start);
    if (out->arena.weight_bytes != 0)
        __builtin_prefetch((const char *)out->arena.weights +
                           start * out->arena.objectives * out->arena.weight_bytes);
}

static void drain_queue(worker *self) {
    const ox_flood *flood = self->flood;
    for (uint32_t i = 0; i < self->queued; i++) {
        const ox_slot slot = self->slots[i];
        const ox_label label = self->labels[i];
        if (i + AHEAD < self->queued)
            prefetch_edges(flood, self->slots[i + AHEAD]);
        if (ox_load64(&ox_flood_labels(flood)[slot]) != label)
            continue;
        const ox_row row = flood->slice.side[OX_OUT].rows[slot / flood->forest.objectives];
        self->found.work += row.length;
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++)
            act_on(self, ox_flood_follow(flood, self->tide, (ox_origin){slot, label, false}, edge,
                                         &self->found));
    }
    self->queued = 0;
}

static void run_round(const ox_flood *flood, const ox_tide *tide) {
    uint64_t next = 0;
#pragma omp parallel if (tide->count > 2 * SHARE)
    {
        worker self;
        self.flood = flood;
        self.tide = tide;
        self.found = (ox_round){0};
        self.queued = 0;
        memset(self.buffered, 0, sizeof self.buffered);
        for (uint64_t begin; (begin = ox_atomic_add64(&next, SHARE)) < tide->count;) {
            for (uint64_t i = begin; i < OX_MIN(begin + SHARE, tide->count); i++)
                act_on(&self, ox_flood_take(flood, tide, (uint32_t)i, &self.found));
            drain_queue(&self);
        }
        for (uint32_t list = 0; list < OX_LISTS; list++)
            flush(&self, list);
        ox_flood_report(flood, tide, &self.found);
    }
}

ox_status ox_cpu_flood(ox_device *device, const ox_flood *flood) {
    ox_flood_counters *counters = flood->counters;
    ox_tide tide = ox_tide_start(counters->seeds);
    while (ox_flood_goes_on(flood, &tide)) {
        ox_round *round = &counters->rounds[tide.number % 3];
        *round = (ox_round){0};
        run_round(flood, &tide);
        ox_tide_turn(&tide, round, (uint64_t)APPETITE * device->teams);
    }
    counters->seeds = 0;
    counters->gave_up = tide.count > 0;
    return OX_OK;
}
