// Searches over the partition, in passes of as many as the budget holds. All the searches of a pass
// take each level together.
//
// In the forward phase, owners count the paths to their vertices, and send them to the mirror ranks
// as ghost updates. In the backward phase, those ranks send the owners their parts of the
// dependencies. Every level reads from the device, so a failure or a cancellation ends the pass
// there. A function that returns a status is collective.
#include "base/memory.h"
#include "betweenness/searches.h"
#include "partition/route.h"

enum {
    SLOT_BYTES = 32 + 96, // its arrays, and about what its records take in an exchange
    MAX_SEARCHES = 1024,  // in a pass: fewer exchanges against more cache misses
};

typedef struct {
    ox_graph *graph;
    ox_device *device;
    uint64_t width; // searches in a pass; even, as a change has two

    // In scratch.
    ox_bfs_pass pass;
    ox_fixed *delta;      // for each slot, unless the searches are reverse
    uint32_t *packed;     // the count of the outbox
    uint64_t *tally;      // the caller's
    ox_partition by_rank; // routes a record that begins with a rank

    // On the host: where each complete level ends in the queue.
    uint32_t *level_ends;
    size_t levels, level_capacity;
} passes;

// A stretch of the queue.
typedef struct {
    uint32_t first, count;
} level;

// Sizes the passes alike on all ranks, for `wanted` searches in all. `self` must be zeroed. Whether
// this fails or not, the caller frees level_ends.
static ox_status open_passes(passes *self, const ox_searches *searches, uint64_t wanted,
                             uint32_t direction) {
    ox_graph *graph = self->graph = searches->graph;
    ox_device *device = self->device = graph->device;
    const uint32_t ranks = graph->local.partition.ranks;
    uint64_t most_vertices = graph->local.id_map.count + 1;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &most_vertices, 0, 1));
    const uint64_t affordable =
        OX_MIN(searches->memory_budget / SLOT_BYTES, INT32_MAX / ranks) / most_vertices;
    self->width = OX_MAX(OX_MIN(OX_MIN(affordable, MAX_SEARCHES), wanted + 1) / 2, 1) * 2;

    const size_t slots = self->width * graph->local.id_map.count;
    self->pass = (ox_bfs_pass){.local = graph->local,
                               .slots = {.depth = OX_SCRATCH(device, uint32_t, slots),
                                         .sigma = OX_SCRATCH(device, ox_extended, slots),
                                         .queue = OX_SCRATCH(device, uint32_t, slots),
                                         .zones = ox_zones_of(&graph->local)},
                               .queued = ox_scratch_zeroed(device, sizeof(uint32_t)),
                               .direction = direction};
    self->delta = OX_SCRATCH(device, ox_fixed, direction == OX_OUT ? slots : 0);
    self->packed = OX_SCRATCH(device, uint32_t, 1);
    self->tally = searches->tally;
    ox_device_fill(device, self->pass.slots.depth, 0xff, slots * sizeof(uint32_t)); // OX_NO_DEPTH

    uint64_t *numbers;
    OX_NEW(numbers, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        numbers[rank] = rank;
    self->by_rank = (ox_partition){
        .ranks = ranks, .last_names = ox_scratch_copy(device, numbers, ranks * sizeof *numbers)};
    free(numbers);
    return ox_device_status(device);
}

// The slots of all complete levels.
static uint32_t reached(const passes *self) {
    return self->levels > 0 ? self->level_ends[self->levels - 1] : 0;
}

static level level_at(const passes *self, size_t depth) {
    const uint32_t first = depth > 0 ? self->level_ends[depth - 1] : 0;
    return (level){first, self->level_ends[depth] - first};
}

// Exchanges.

// The outbox is in scratch.
static ox_bfs_outbox empty_outbox(const passes *self, uint64_t room) {
    const ox_records records = ox_scratch_records(self->device, room, OX_BFS_RECORD_WORDS);
    ox_device_fill(self->device, self->packed, 0, sizeof *self->packed);
    return (ox_bfs_outbox){records, self->packed};
}

// What arrives is in scratch.
static ox_status send_to_owners(const passes *self, ox_bfs_outbox outbox, ox_records *received) {
    uint32_t packed;
    ox_delivery delivery;
    OX_TRY(ox_device_read(self->device, &packed, outbox.count, sizeof packed));
    outbox.records.count = packed;
    OX_TRY(ox_graph_route(self->graph, outbox.records, 1, &delivery));
    *received = delivery.records;
    return OX_OK;
}

// Sends the sigmas of a new level's owned slots to their ghosts, which join the level.
static ox_status update_ghosts(const passes *self, level owned, uint32_t depth) {
    ox_device *device = self->device;
    const ox_frame frame = ox_scratch_frame(device);
    ox_distributed_pack_sigma_work pack = {.pass = self->pass, .first = owned.first};
    uint64_t *tally = ox_scratch_tally(device), updates;
    OX_LAUNCH(device, distributed_pack_sigma, &pack, .count = owned.count, .tally = tally);
    OX_TRY(ox_device_read(device, &updates, tally + OX_BRANDES_GHOST_UPDATES, sizeof updates));
    pack.outbox = empty_outbox(self, updates);
    OX_LAUNCH(device, distributed_pack_sigma, &pack, .count = updates > 0 ? owned.count : 0);
    ox_delivery delivery;
    OX_TRY(ox_route(self->graph->network, &self->by_rank, pack.outbox.records, 1, &delivery));
    const ox_distributed_unpack_work unpack = {
        .pass = self->pass, .received = delivery.records, .depth = depth};
    OX_LAUNCH(device, distributed_unpack_sigma, &unpack, .count = unpack.received.count);
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Tells the owners of the ghosts that a reverse search has reached. Their vertices join the level.
static ox_status visit_owners(const passes *self, level found, uint32_t depth) {
    const ox_frame frame = ox_scratch_frame(self->device);
    const ox_distributed_pack_reached_work pack = {
        .pass = self->pass, .first = found.first, .outbox = empty_outbox(self, found.count)};
    OX_LAUNCH(self->device, distributed_pack_reached, &pack, .count = found.count);
    ox_distributed_unpack_work unpack = {.pass = self->pass, .depth = depth};
    OX_TRY(send_to_owners(self, pack.outbox, &unpack.received));
    OX_LAUNCH(self->device, distributed_unpack_reached, &unpack, .count = unpack.received.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Adds the ghosts' parts of a level's deltas to their owners'.
static ox_status reduce_deltas(const passes *self, level slots) {
    const ox_frame frame = ox_scratch_frame(self->device);
    const ox_distributed_pack_delta_work pack = {.pass = self->pass,
                                                 .first = slots.first,
                                                 .delta = self->delta,
                                                 .outbox = empty_outbox(self, slots.count)};
    OX_LAUNCH(self->device, distributed_pack_delta, &pack, .count = slots.count);
    ox_distributed_unpack_delta_work unpack = {.id_map = self->pass.local.id_map,
                                               .delta = self->delta};
    OX_TRY(send_to_owners(self, pack.outbox, &unpack.received));
    OX_LAUNCH(self->device, distributed_unpack_delta, &unpack, .count = unpack.received.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// One pass.

static ox_status read_queued(const passes *self, uint32_t *queued) {
    return ox_device_read(self->device, queued, self->pass.queued, sizeof *queued);
}

// Completes a level, of which this rank has found some slots by itself, with those of the others.
static ox_status complete_level(passes *self, level found, uint32_t depth) {
    if (self->pass.direction == OX_IN) {
        OX_TRY(visit_owners(self, found, depth));
    } else {
        const ox_distributed_sigma_work work = {.pass = self->pass, .first = found.first};
        if (depth > 0)
            OX_LAUNCH(self->device, distributed_sigma, &work, .count = found.count,
                      .tally = self->tally);
        OX_TRY(update_ghosts(self, found, depth));
    }
    OX_RESERVE(self->level_ends, self->level_capacity, self->levels + 1);
    return read_queued(self, &self->level_ends[self->levels++]);
}

// Takes the searches level by level, until no rank finds another. Along the edges, this is the
// forward phase. Every word of `roots` is a name, and starts the next search from `first_search`.
static ox_status search(passes *self, ox_records roots, uint32_t first_search) {
    const ox_distributed_start_work start = {
        .pass = self->pass, .roots = roots.data, .first_search = first_search};
    OX_LAUNCH(self->device, distributed_start, &start, .count = roots.count * roots.words);
    for (uint32_t depth = 0;; depth++) {
        uint32_t queued;
        OX_TRY(read_queued(self, &queued));
        const level found = {reached(self), queued - reached(self)};
        uint64_t everywhere = found.count;
        OX_TRY(ox_comm_allreduce(self->graph->network->comm, &everywhere, 1, 0));
        if (everywhere == 0)
            return OX_OK;
        OX_TRY(complete_level(self, found, depth));
        const level frontier = level_at(self, depth);
        const ox_distributed_expand_work expand = {
            .pass = self->pass, .first = frontier.first, .depth = depth + 1};
        OX_LAUNCH(self->device, distributed_expand, &expand, .count = frontier.count,
                  .tally = self->tally);
    }
}

// The backward phase: accumulates every level but the sources' own, from the deepest.
static ox_status accumulate_levels(const passes *self, ox_totals totals) {
    for (size_t depth = self->levels; depth-- > 1;) {
        const level slots = level_at(self, depth);
        const ox_distributed_delta_work sum = {
            .pass = self->pass, .first = slots.first, .delta = self->delta};
        OX_LAUNCH(self->device, distributed_delta, &sum, .count = slots.count,
                  .tally = self->tally);
        OX_TRY(reduce_deltas(self, slots));
        const ox_distributed_accumulate_work accumulate = {
            .pass = self->pass, .first = slots.first, .delta = self->delta, .totals = totals};
        OX_LAUNCH(self->device, distributed_accumulate, &accumulate, .count = slots.count);
    }
    return OX_OK;
}

static void clear_pass(passes *self) {
    OX_LAUNCH(self->device, distributed_clear, &self->pass.slots, .count = reached(self));
    ox_device_fill(self->device, self->pass.queued, 0, sizeof *self->pass.queued);
    self->levels = 0;
}

// All passes.

static ox_status mark_affected(passes *self, ox_records changes, uint64_t *affected) {
    const uint64_t in_a_pass = self->width / 2;
    for (uint64_t first = 0; first < changes.count; first += in_a_pass) {
        const ox_records some = {ox_record(&changes, first),
                                 OX_MIN(in_a_pass, changes.count - first), changes.words};
        OX_TRY(search(self, some, 0));
        const ox_distributed_affected_work work = {
            .pass = self->pass, .changes = some, .affected = affected};
        OX_LAUNCH(self->device, distributed_affected, &work, .count = reached(self));
        clear_pass(self);
    }
    return OX_OK;
}

ox_status ox_distributed_searches_mark_affected(const ox_searches *searches, ox_records changes,
                                                uint64_t *affected) {
    passes self = {0};
    ox_status status = open_passes(&self, searches, 2 * changes.count, OX_IN);
    if (status == OX_OK)
        status = mark_affected(&self, changes, affected);
    free(self.level_ends);
    return status;
}

// The sources are numbered in rank order, `total` in all, and this rank's start at `first_own`.
static ox_status accumulate_sources(passes *self, ox_records sources, uint64_t first_own,
                                    uint64_t total, ox_totals totals) {
    for (uint64_t first = 0; first < total; first += self->width) {
        const uint64_t from = OX_MAX(first, first_own),
                       to = OX_MIN(first + self->width, first_own + sources.count);
        const ox_records own = {from < to ? ox_record(&sources, from - first_own) : NULL,
                                to - OX_MIN(from, to), 1};
        const double done = (double)first / (double)total;
        ox_meter_aim(self->device->meter, OX_SEARCHING, done, done);
        OX_TRY(search(self, own, (uint32_t)(from - first)));
        OX_TRY(accumulate_levels(self, totals));
        clear_pass(self);
    }
    return OX_OK;
}

ox_status ox_distributed_searches_accumulate(const ox_searches *searches, ox_records sources,
                                             ox_totals totals) {
    uint64_t first_own, total = 0;
    OX_TRY(ox_comm_exscan(searches->graph->network->comm, sources.count, &first_own, &total));
    passes self = {0};
    ox_status status = open_passes(&self, searches, total, OX_OUT);
    if (status == OX_OK)
        status = accumulate_sources(&self, sources, first_own, total, totals);
    free(self.level_ends);
    return status;
}
