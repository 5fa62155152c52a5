// The kernels of a round, which send the outbox's distances to the ranks that hold those vertices
// as ghosts. All that carries over from one round to the next stays on the device.
#ifndef OX_KERNELS_SSSP_ROUNDS_H
#define OX_KERNELS_SSSP_ROUNDS_H

#include "kernels/graph/ghost_exchange.h"
#include "kernels/sssp/bucket.h"
#include "kernels/sssp/seed.h"

// The words of a ghost update.
enum {
    OX_UPDATE_NAME,
    OX_UPDATE_DISTANCE,
    OX_UPDATE_TREE, // the objective << 32 | the depth, which is UINT32_MAX for OX_UNREACHED
    OX_UPDATE_WORDS,
};

// The sums of a round. The first three are the tallies of ox_round_pack.
enum {
    OX_ROUND_SENT,     // slots of the outbox within the bound
    OX_ROUND_EDGES,    // out of those
    OX_ROUND_WAITING,  // the slots beyond it
    OX_ROUND_VISITED,  // edges, since the round before
    OX_ROUND_AFFECTED, // the changed slots, and the OX_SSSP_OFFERS
};
// Its maxima.
enum {
    OX_ROUND_LEAST_WAITING, // that priority, as complemented bits
    OX_ROUND_OVER_LIMIT,    // too many slots have changed
};

// An outbox with more than this share of the slots is taken in their order, by its marks. Then its
// reads are in order, and so are the receivers'.
enum { OX_FULL_OUTBOX_DIVISOR = 32 };

typedef struct {
    ox_bucket bucket;
    ox_window_limits limits; // of the relaxations, until the next round
    double earlier_bound;    // of those before this round
    uint64_t visited;        // edges, until this round
    uint64_t edges;          // that the bucket has given, over all ranks
    uint32_t items;          // to pack: the outbox's list, or by their marks all owned slots
    uint32_t by_marks;
} ox_rounds;

// For all of these kernels.
typedef struct {
    ox_near_far relaxation;
    ox_mailbox mailbox;
    ox_rounds *rounds;
    const ox_slot *outbox;  // the list to pack; the relaxation's is the next
    uint32_t owned_slots;   // the outbox holds only slots below this
    uint64_t most_changed;  // for OX_ROUND_OVER_LIMIT
    bool seeds_if_affected; // what arrives makes seeds only if some rank is affected
} ox_round_work;

// One item. Moves the bucket on by the totals of the last round, unless that deferred some of it,
// and takes the outbox's list for packing. Writes `rounds`, and the sums that are not tallies.
OX_ITEM void ox_round_plan(const ox_round_work *work, uint64_t item, ox_lane *lane) {
    ox_rounds *rounds = work->rounds;
    ox_round_report *report = work->mailbox.report;
    ox_near_far_counters *counters = work->relaxation.counters;
    const uint64_t *sums = report->totals.sums;
    rounds->edges = OX_MAX(rounds->edges, OX_MAX(sums[OX_ROUND_EDGES], sums[OX_ROUND_VISITED]));
    if (report->deferred == 0) {
        ox_bucket_advance(&rounds->bucket, rounds->edges, sums[OX_ROUND_WAITING],
                          ox_double_of(~report->totals.maxima[OX_ROUND_LEAST_WAITING]));
        rounds->edges = 0;
    }
    rounds->earlier_bound = rounds->limits.bound;
    rounds->limits = ox_bucket_limits(&rounds->bucket);

    report->own.sums[OX_ROUND_VISITED] = counters->state.visited - rounds->visited;
    report->own.sums[OX_ROUND_AFFECTED] = counters->tally[OX_SSSP_OFFERS] + counters->state.changed;
    report->own.maxima[OX_ROUND_OVER_LIMIT] = counters->state.changed > work->most_changed;
    rounds->visited = counters->state.visited;
    rounds->by_marks = counters->state.outbox > work->owned_slots / OX_FULL_OUTBOX_DIVISOR;
    rounds->items = rounds->by_marks ? work->owned_slots : counters->state.outbox;
    counters->state.outbox = 0;
}

OX_ITEM bool ox_post_distance(const ox_round_work *work, ox_node node, ox_slot slot) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    const ox_distance depth = forest->depth != NULL ? forest->depth[slot] : 0;
    const uint64_t update[OX_UPDATE_WORDS] = {
        (uint64_t)relaxation->local.id_map.names[node.vertex], forest->distance[slot],
        (uint64_t)node.objective << 32 |
            (depth == OX_UNREACHED ? UINT32_MAX : (uint32_t)ox_double_of(depth))};
    return ox_post_to_mirrors(&work->mailbox, &relaxation->local, node.vertex, update);
}

// Item: see ox_rounds. A slot within the bound is posted, and becomes a seed if the earlier bound
// kept it from being expanded. One that is beyond it, or finds no room, stays in the outbox.
OX_ITEM void ox_round_pack(const ox_round_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    const ox_rounds *rounds = work->rounds;
    const ox_slot slot = rounds->by_marks ? (ox_slot)i : work->outbox[i];
    if (rounds->by_marks && (ox_marks_get(forest->marks, slot) & OX_MARK(OX_OUTBOX)) == 0)
        return;
    const ox_node node = ox_node_of(forest, slot);
    const double priority = ox_priority(relaxation, relaxation->rule, node.objective,
                                        ox_distances(forest, relaxation->rule.metric)[slot]);
    if (priority > rounds->limits.bound) {
        uint64_t *least = &work->mailbox.report->own.maxima[OX_ROUND_LEAST_WAITING];
        lane->tally[OX_ROUND_WAITING]++;
        if (~ox_bits_of(priority) > ox_load64(least))
            ox_atomic_max64(least, ~ox_bits_of(priority));
    } else {
        lane->tally[OX_ROUND_SENT]++;
        lane->tally[OX_ROUND_EDGES] += relaxation->local.adjacency[OX_OUT].rows[node.vertex].length;
        if (priority > rounds->earlier_bound)
            ox_enlist(relaxation, slot, OX_MARK(OX_FAR));
        if (ox_post_distance(work, node, slot)) {
            ox_marks_clear(forest->marks, slot, OX_MARK(OX_OUTBOX));
            return;
        }
    }
    relaxation->outbox[ox_aggregated_add32(&relaxation->counters->state.outbox, 1)] = slot;
}

// Item: an update that has arrived. Writes its ghost's distance and depth, and replaces its name by
// the slot to seed, or OX_NO_NAME. An invalidation goes on from the ghosts that have lost their
// distances, and any other relaxation from those that have one.
OX_ITEM void ox_round_unpack(const ox_round_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    uint64_t *update = ox_arrived(&work->mailbox, i);
    const ox_index ghost =
        ox_id_map_find(&relaxation->local.id_map, (ox_name)update[OX_UPDATE_NAME]);
    update[OX_UPDATE_NAME] = (uint64_t)OX_NO_NAME;
    if (ghost == OX_NO_INDEX)
        return;
    const ox_slot slot = ox_slot_of(forest, ghost, (uint32_t)(update[OX_UPDATE_TREE] >> 32));
    const uint32_t hops = (uint32_t)update[OX_UPDATE_TREE];
    const ox_distance depth = hops == UINT32_MAX ? OX_UNREACHED : ox_bits_of(hops);
    forest->distance[slot] = update[OX_UPDATE_DISTANCE];
    if (forest->depth != NULL)
        forest->depth[slot] = depth;
    const ox_distance distance =
        relaxation->rule.metric == OX_DEPTHS ? depth : update[OX_UPDATE_DISTANCE];
    if (relaxation->rule.invalidates == (distance == OX_UNREACHED))
        update[OX_UPDATE_NAME] = slot;
}

// Item: the same. This is a kernel apart, because a CPU cannot overlap the random reads of the one
// above across these atomics.
OX_ITEM void ox_round_seed(const ox_round_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t slot = ox_arrived(&work->mailbox, i)[OX_UPDATE_NAME];
    if (slot != (uint64_t)OX_NO_NAME &&
        (!work->seeds_if_affected || work->mailbox.report->totals.sums[OX_ROUND_AFFECTED] > 0))
        ox_enlist(&work->relaxation, (ox_slot)slot, OX_MARK(OX_FAR));
}

#endif
