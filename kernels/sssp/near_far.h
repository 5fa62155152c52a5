// A flood: labels spread along out-edges from some seeds until nothing changes on this rank.
//
// A flood either relaxes labels, or cuts the subtrees under its seeds. This file is the logic that
// both backends share; each schedules it in its own flood file, at the pace of
// kernels/sssp/window.h. A worker mostly expands what it has improved from a queue of its own.
// Marks keep a slot from being in one shared list twice, so each list needs room for every slot and
// no more.
#ifndef OX_KERNELS_SSSP_NEAR_FAR_H
#define OX_KERNELS_SSSP_NEAR_FAR_H

#include "kernels/sssp/forest.h"
#include "kernels/sssp/window.h"

// A slot's marks say which lists hold it. The near lists alternate from round to round.
enum { OX_NEAR_0, OX_NEAR_1, OX_FAR, OX_DIRTY, OX_OUTBOX, OX_LISTS };
#define OX_MARK(list) (1U << (list))

// What a flood does. The functions below take it apart from the flood, so that a backend can
// compile them for a constant one.
typedef struct {
    ox_measure measure;
    bool cutting;      // children lose their labels, instead of being offered better ones
    bool has_no_zones; // for certain, so that none need be looked for
} ox_rule;

// What a flood leaves for the host to read.
typedef struct {
    uint32_t seeds; // at the start of far[0]; a flood sets it back to 0
    uint32_t outbox;
    uint32_t dirty;
    uint32_t unfinished; // it ran out of time-out, and left marks of the near and far lists
    uint64_t visited;    // edges, by all floods so far
} ox_flood_state;

typedef struct {
    ox_round rounds[3]; // in turn: being filled, being read, being cleared
    ox_flood_state state;
    uint64_t tally[OX_TALLIES]; // for the kernels around the flood
} ox_flood_counters;

typedef struct ox_near_far {
    ox_local_graph local;
    ox_forest forest;
    ox_rule rule;
    ox_slot *near[2], *far[2];
    ox_slot *dirty;  // slots whose label changed, or whose parent may; NULL if all count as such
    ox_slot *outbox; // slots whose label other ranks must learn, or that lie beyond the horizon
    ox_flood_counters *counters;
    ox_offset edges;                 // at least as many as the out-rows hold
    uint32_t most_dirty;             // once more are, it may stop listing them
    uint64_t timeout;                // stop after more effort than this; see ox_tide
    double horizon;                  // slots of a higher priority are not expanded
    double first_width, widest;      // of the window
    double scale[OX_MAX_OBJECTIVES]; // priority for each unit of distance
} ox_near_far;

OX_INLINE bool ox_flood_goes_on(const ox_near_far *flood, const ox_tide *tide) {
    return ox_tide_count(tide) > 0 && tide->effort <= flood->timeout;
}

OX_INLINE void ox_flood_turn(const ox_near_far *flood, const ox_flood_counters *counters,
                             ox_tide *tide, uint64_t appetite) {
    const ox_round round = counters->rounds[tide->number % 3];
    tide->swamped = counters->state.dirty > flood->most_dirty;
    ox_tide_turn(tide, &round, appetite);
    tide->width = OX_MIN(tide->width, flood->widest);
}

OX_INLINE void ox_flood_end(ox_flood_state *state, const ox_tide *tide) {
    state->seeds = 0;
    state->visited += tide->visited;
    state->unfinished = ox_tide_count(tide) > 0;
}

OX_ITEM double ox_flood_priority(const ox_near_far *flood, ox_rule rule, uint32_t objective,
                                 ox_label label) {
    if (rule.cutting || rule.measure == OX_COSTS) // a tree reaches each slot once, in any order
        return 0;
    return ox_double_of(label) * (rule.measure == OX_DEPTHS ? 1.0 : flood->scale[objective]);
}

// The lists that must hear of a change to one of this vertex's labels.
OX_ITEM uint32_t ox_flood_news(const ox_near_far *flood, ox_index vertex) {
    const bool heard = flood->local.mirror_ranks != NULL && flood->local.mirror_ranks[vertex] != 0;
    return (flood->dirty != NULL ? OX_MARK(OX_DIRTY) : 0) | (heard ? OX_MARK(OX_OUTBOX) : 0);
}

// The end of a list, to append to.
typedef struct {
    ox_slot *slots;
    uint32_t *count;
} ox_list;

// A list as the round `tide` fills it, or as it is between floods if that is NULL.
OX_ITEM ox_list ox_flood_list(const ox_near_far *flood, const ox_tide *tide, uint32_t list) {
    ox_flood_counters *counters = flood->counters;
    ox_list end = {flood->far[0], &counters->state.seeds};
    if (list == OX_DIRTY) {
        end.slots = flood->dirty, end.count = &counters->state.dirty;
    } else if (list == OX_OUTBOX) {
        end.slots = flood->outbox, end.count = &counters->state.outbox;
    } else if (tide != NULL) {
        ox_round *round = &counters->rounds[tide->number % 3];
        end.slots = list == OX_FAR ? flood->far[tide->pile] + tide->piled : flood->near[list];
        end.count = list == OX_FAR ? &round->far : &round->near;
    }
    return end;
}

// Sets marks, and returns those that were not set: the slot must be appended to their lists.
OX_ITEM uint32_t ox_flood_mark(const ox_near_far *flood, ox_slot slot, uint32_t marks) {
    return marks == 0 ? 0 : marks & ~ox_marks_set(flood->forest.marks, slot, marks);
}

// Between floods: puts a slot in the lists of `marks`. OX_FAR makes it a seed.
OX_ITEM void ox_flood_enlist(const ox_near_far *flood, ox_slot slot, uint32_t marks) {
    marks = ox_flood_mark(flood, slot, marks);
    for (uint32_t list = OX_FAR; list < OX_LISTS; list++) {
        if ((marks & OX_MARK(list)) != 0) {
            const ox_list end = ox_flood_list(flood, NULL, list);
            end.slots[ox_aggregated_add32(end.count, 1)] = slot;
        }
    }
}

// A slot and its label, with what is to be done about it.
typedef struct {
    ox_place place;
    ox_label label;
    bool expand;
    uint32_t marks;   // to set with ox_flood_mark
    uint32_t carried; // marks that are set already, and whose lists need the slot again
} ox_visit;

OX_ITEM bool ox_flood_admits(const ox_tide *tide, double priority, ox_round *found) {
    if (priority <= tide->base + tide->width)
        return true;
    found->nearest = OX_MAX(found->nearest, ~ox_bits_of(priority));
    return false;
}

// Holds the window back for a slot whose expansion is not over in this round.
OX_ITEM void ox_flood_lag(const ox_near_far *flood, ox_rule rule, const ox_visit *visit,
                          ox_round *found) {
    const double priority = ox_flood_priority(flood, rule, visit->place.objective, visit->label);
    found->laggard = OX_MAX(found->laggard, ~ox_bits_of(priority));
}

// Leaves a slot that is to be expanded to the next round.
OX_ITEM void ox_flood_put_off(const ox_near_far *flood, ox_rule rule, const ox_tide *tide,
                              ox_visit *visit, ox_round *found) {
    ox_flood_lag(flood, rule, visit, found);
    visit->expand = false;
    visit->marks |= OX_MARK((tide->number + 1) % 2);
}

// The round's slot number i: the near ones come first, then the far.
OX_ITEM ox_slot ox_flood_item(const ox_near_far *flood, const ox_tide *tide, uint64_t i) {
    return i < tide->near ? flood->near[tide->number % 2][i]
                          : flood->far[tide->pile ^ 1][i - tide->near];
}

// Takes it from its list.
OX_ITEM ox_visit ox_flood_take(const ox_near_far *flood, ox_rule rule, const ox_tide *tide,
                               uint64_t i, ox_round *found) {
    const bool is_far = i >= tide->near;
    const uint32_t list = is_far ? (uint32_t)OX_FAR : tide->number % 2;
    const ox_slot slot = ox_flood_item(flood, tide, i);
    ox_visit visit = {ox_place_of(&flood->forest, slot),
                      ox_load64(&ox_labels(&flood->forest, rule.measure)[slot]), false, 0, 0};
    const double priority = ox_flood_priority(flood, rule, visit.place.objective, visit.label);
    if (priority > flood->horizon && ox_is_owned(&flood->local, visit.place.vertex))
        visit.marks = OX_MARK(OX_OUTBOX);
    else if (ox_flood_admits(tide, priority, found))
        visit.expand = !is_far || priority > tide->done_up_to;
    else if (is_far)
        visit.carried = OX_MARK(OX_FAR);
    else
        visit.marks = OX_MARK(OX_FAR);
    if (visit.carried == 0)
        ox_marks_clear(flood->forest.marks, slot, OX_MARK(list));
    return visit;
}

typedef enum { OX_REFUSED, OX_TIED, OX_TAKEN } ox_outcome;

// Lowers an owned vertex's label to `offer`, if that is lower. Looking first saves most atomics,
// and hurrying saves the wait for that look.
OX_ITEM ox_outcome ox_lower(const ox_local_graph *local, ox_index vertex, ox_label *label,
                            ox_label offer, bool hurried) {
    if (offer == OX_UNREACHED)
        return OX_REFUSED;
    ox_label seen = hurried ? OX_UNREACHED : ox_load64(label);
    if (offer > seen || !ox_is_owned(local, vertex))
        return OX_REFUSED;
    if (offer < seen)
        seen = ox_atomic_min64(label, offer);
    return offer < seen ? OX_TAKEN : offer == seen ? OX_TIED : OX_REFUSED;
}

// Takes a label away; false if there was none.
OX_ITEM bool ox_cut(ox_label *label) {
    return ox_atomic_swap64(label, OX_UNREACHED) != OX_UNREACHED;
}

// An out-edge of a slot that is being expanded.
typedef struct {
    ox_link link;
    ox_label label; // the source's
    bool hurried;   // as in ox_lower
} ox_hop;

OX_ITEM ox_visit ox_flood_follow(const ox_near_far *flood, ox_rule rule, const ox_tide *tide,
                                 ox_hop hop, ox_round *found) {
    const ox_forest *forest = &flood->forest;
    const ox_link link = hop.link;
    ox_label *label =
        &ox_labels(forest, rule.measure)[ox_slot_of(forest, link.target, link.objective)];
    ox_visit visit = {{link.target, link.objective}, OX_UNREACHED, false, 0, 0};
    ox_outcome outcome = OX_REFUSED;
    if (!rule.cutting) {
        visit.label = rule.has_no_zones ? ox_offer_onward(forest, rule.measure, link, hop.label)
                                        : ox_offer(forest, rule.measure, link, hop.label);
        outcome = ox_lower(&flood->local, link.target, label, visit.label, hop.hurried);
    } else if (ox_hangs_from(forest, rule.measure, link) && ox_cut(label)) {
        outcome = OX_TAKEN;
    }
    if (outcome == OX_TIED && flood->dirty != NULL)
        visit.marks = OX_MARK(OX_DIRTY); // the label stands, but the parent may not
    if (outcome == OX_TAKEN) {
        const double priority = ox_flood_priority(flood, rule, link.objective, visit.label);
        const bool waits = priority > flood->horizon;
        visit.expand = !waits && ox_flood_admits(tide, priority, found);
        visit.marks =
            waits ? OX_MARK(OX_OUTBOX) | (flood->dirty != NULL ? OX_MARK(OX_DIRTY) : 0)
                  : ox_flood_news(flood, link.target) | (visit.expand ? 0 : OX_MARK(OX_FAR));
    }
    if (tide->swamped)
        visit.marks &= ~OX_MARK(OX_DIRTY);
    return visit;
}

// Adds what one worker found, other than its slots, to a sum of such.
OX_ITEM void ox_round_add(ox_round *round, const ox_round *found) {
    if (found->work != 0)
        ox_atomic_add64(&round->work, found->work);
    if (found->nearest != 0)
        ox_atomic_max64(&round->nearest, found->nearest);
    if (found->laggard != 0)
        ox_atomic_max64(&round->laggard, found->laggard);
}

#endif
