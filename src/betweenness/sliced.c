// Searches over the partition, in waves of as many as the budget holds. All of a wave's searches
// take each level together.
//
// Going out, owners count the paths to their vertices and tell the ranks that have them as ghosts.
// Coming back, those ranks send the owners their parts of the dependencies.
#include "base/memory.h"
#include "betweenness/searches.h"
#include "partition/route.h"

enum {
    SLOT_BYTES = 32 + 96, // its arrays, and about what its letters take
    MOST_SEARCHES = 1024, // in a wave: rounds against the cache
};

typedef struct {
    ox_graph *graph;
    ox_device *device;
    ox_sliced_work work;
    uint64_t *tally;
    uint64_t width;       // searches in a wave; even
    ox_partition by_rank; // routes a letter that begins with a rank
    uint32_t *level_ends; // in the queue, on the host
    size_t levels, level_capacity;
} wave;

// Collective.
static ox_status begin(wave *self, const ox_searches *searches, uint64_t wanted,
                       uint32_t direction) {
    ox_graph *graph = self->graph = searches->graph;
    ox_device *device = self->device = graph->device;
    const uint32_t ranks = graph->local.partition.ranks;
    uint64_t widest = graph->local.id_map.count + 1, *numbers;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &widest, 0, 1));
    const uint64_t affordable =
        OX_MIN(searches->memory_budget / SLOT_BYTES, INT32_MAX / ranks) / widest;
    self->width = OX_MAX(OX_MIN(OX_MIN(affordable, MOST_SEARCHES), wanted + 1) / 2, 1) * 2;
    const size_t slots = self->width * graph->local.id_map.count;
    self->tally = searches->tally;
    self->work = (ox_sliced_work){.local = graph->local,
                                  .all = {.depth = OX_SCRATCH(device, uint32_t, slots),
                                          .paths = OX_SCRATCH(device, ox_vast, slots),
                                          .queue = OX_SCRATCH(device, uint32_t, slots),
                                          .tail = ox_scratch_zeroed(device, sizeof(uint32_t)),
                                          .zones = ox_zones_of(&graph->local)},
                                  .dependencies =
                                      OX_SCRATCH(device, ox_fixed, direction == OX_OUT ? slots : 0),
                                  .direction = direction,
                                  .posted = OX_SCRATCH(device, uint32_t, 1)};
    ox_device_fill(device, self->work.all.depth, 0xff, slots * sizeof(uint32_t));
    OX_NEW(numbers, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        numbers[rank] = rank;
    self->by_rank = (ox_partition){
        .ranks = ranks, .last_names = ox_scratch_copy(device, numbers, ranks * sizeof *numbers)};
    free(numbers);
    return ox_device_status(device);
}

static ox_status read_tail(const wave *self, uint32_t *tail) {
    return ox_device_read(self->device, tail, self->work.all.tail, sizeof *tail);
}

static void make_room_for_letters(wave *self, uint64_t count) {
    self->work.letters = (ox_records){OX_SCRATCH(self->device, uint64_t, count * OX_LETTER_WORDS),
                                      count, OX_LETTER_WORDS};
    ox_device_fill(self->device, self->work.posted, 0, sizeof(uint32_t));
}

// Both are for `count` slots from work.first on. Collective.
static ox_status tell_audiences(wave *self, uint32_t count) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *tally = ox_scratch_tally(self->device), sums[OX_TALLIES];
    self->work.letters.data = NULL;
    OX_LAUNCH(self->device, sliced_announce, &self->work, .count = count, .tally = tally);
    OX_TRY(ox_device_read(self->device, sums, tally, sizeof sums));
    make_room_for_letters(self, sums[OX_SEARCH_POST]);
    OX_LAUNCH(self->device, sliced_announce, &self->work,
              .count = sums[OX_SEARCH_POST] > 0 ? count : 0);
    ox_delivery delivery;
    OX_TRY(ox_route(self->graph->network, &self->by_rank, self->work.letters, 1, &delivery));
    self->work.letters = delivery.records;
    OX_LAUNCH(self->device, sliced_hear, &self->work, .count = delivery.records.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

static ox_status tell_owners(wave *self, uint32_t count) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint32_t posted;
    make_room_for_letters(self, count);
    OX_LAUNCH(self->device, sliced_report, &self->work, .count = count);
    OX_TRY(ox_device_read(self->device, &posted, self->work.posted, sizeof posted));
    self->work.letters.count = posted;
    ox_delivery delivery;
    OX_TRY(ox_graph_route(self->graph, self->work.letters, 1, &delivery));
    self->work.letters = delivery.records;
    OX_LAUNCH(self->device, sliced_accept, &self->work, .count = delivery.records.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Completes the level that this rank has just entered by itself, unless it is empty on all.
// Collective.
static ox_status complete_level(wave *self, uint32_t begin, bool *is_empty) {
    ox_sliced_work *work = &self->work;
    uint32_t end;
    OX_TRY(read_tail(self, &end));
    uint64_t entered = end - begin;
    OX_TRY(ox_comm_allreduce(self->graph->network->comm, &entered, 1, 0));
    *is_empty = entered == 0;
    if (*is_empty)
        return OX_OK;
    work->first = begin;
    if (work->direction == OX_OUT && work->depth > 0)
        OX_LAUNCH(self->device, sliced_count, work, .count = end - begin, .tally = self->tally);
    OX_TRY((work->direction == OX_OUT ? tell_audiences : tell_owners)(self, end - begin));
    OX_RESERVE(self->level_ends, self->level_capacity, self->levels + 1);
    return read_tail(self, &self->level_ends[self->levels++]);
}

// Takes the searches from work.tasks to their ends. Collective.
static ox_status go_out(wave *self) {
    ox_sliced_work *work = &self->work;
    self->levels = work->depth = 0;
    OX_LAUNCH(self->device, sliced_plant, work, .count = work->tasks.count * work->tasks.words);
    for (uint32_t begin = 0;; begin = self->level_ends[self->levels - 1]) {
        bool is_empty;
        OX_TRY(complete_level(self, begin, &is_empty));
        if (is_empty)
            return OX_OK;
        work->depth++;
        OX_LAUNCH(self->device, sliced_spread, work,
                  .count = self->level_ends[self->levels - 1] - begin, .tally = self->tally);
    }
}

// Collective.
static ox_status come_back(wave *self) {
    for (size_t level = self->levels; level-- > 1;) {
        self->work.first = self->level_ends[level - 1];
        const uint32_t count = self->level_ends[level] - self->work.first;
        OX_LAUNCH(self->device, sliced_depend, &self->work, .count = count, .tally = self->tally);
        OX_TRY(tell_owners(self, count));
        OX_LAUNCH(self->device, sliced_close, &self->work, .count = count);
    }
    return OX_OK;
}

static uint32_t reached(const wave *self) {
    return self->levels > 0 ? self->level_ends[self->levels - 1] : 0;
}

static void forget(const wave *self) {
    OX_LAUNCH(self->device, sliced_forget, &self->work, .count = reached(self));
    ox_device_fill(self->device, self->work.all.tail, 0, sizeof(uint32_t));
}

static ox_status affect_all(wave *self, ox_records changes) {
    for (uint64_t first = 0; first < changes.count; first += self->width / 2) {
        self->work.tasks =
            (ox_records){ox_record(&changes, first), OX_MIN(self->width / 2, changes.count - first),
                         changes.words};
        OX_TRY(go_out(self));
        self->work.first = 0;
        OX_LAUNCH(self->device, sliced_affect, &self->work, .count = reached(self));
        forget(self);
    }
    return OX_OK;
}

ox_status ox_sliced_affect_all(const ox_searches *searches, ox_records changes,
                               uint64_t *affected) {
    wave self = {0};
    ox_status status = begin(&self, searches, 2 * changes.count, OX_IN);
    self.work.affected = affected;
    if (status == OX_OK)
        status = affect_all(&self, changes);
    free(self.level_ends);
    return status;
}

// This rank's sources are those from number `mine` on, of all.
static ox_status add_all(wave *self, ox_records sources, uint64_t mine, uint64_t total) {
    for (uint64_t first = 0; first < total; first += self->width) {
        const uint64_t from = OX_MAX(first, mine),
                       to = OX_MIN(first + self->width, mine + sources.count);
        self->work.tasks = (ox_records){from < to ? ox_record(&sources, from - mine) : NULL,
                                        to - OX_MIN(from, to), 1};
        self->work.first_search = (uint32_t)(from - first);
        ox_meter_aim(self->device->meter, "searching for betweenness",
                     (double)first / (double)total, (double)first / (double)total);
        OX_TRY(go_out(self));
        OX_TRY(come_back(self));
        forget(self);
    }
    return OX_OK;
}

ox_status ox_sliced_add_all(const ox_searches *searches, ox_records sources, ox_totals totals) {
    uint64_t mine, total = 0;
    OX_TRY(ox_comm_exscan(searches->graph->network->comm, sources.count, &mine, &total));
    wave self = {0};
    ox_status status = begin(&self, searches, total, OX_OUT);
    self.work.totals = totals;
    if (status == OX_OK)
        status = add_all(&self, sources, mine, total);
    free(self.level_ends);
    return status;
}
