// A flood: labels spread along out-edges from some seeds until nothing changes on this rank.
//
// Shortest paths use four: to cut the subtrees under lost edges, to relax distances, and the same
// two for the depths that order vertices at equal distance. This file is the logic that both
// backends share; each backend schedules it in its own flood file.
//
// Relaxing is near-far (Davidson, Baxter, Garland and Owens, IPDPS 2014). A slot whose priority is
// at most a threshold is near and is expanded at once, mostly from a queue private to the block or
// thread that improved it; others wait in the far pile until the threshold advances. The width of
// each advance adapts to the work that the last one found. Marks keep a slot from being in one
// list twice, so each list needs room for every slot and no more.
#ifndef OX_KERNELS_FLOOD_H
#define OX_KERNELS_FLOOD_H

#include "kernels/lane.h"
#include "kernels/slice.h"

typedef uint32_t ox_slot;  // vertex * objectives + objective
typedef uint64_t ox_label; // the bits of a double that is not negative, so they order as integers

#define OX_UNREACHED UINT64_MAX

// One source's trees, by slot, on the device. A ghost holds its owner's labels, and no parent.
typedef struct {
    ox_label *distance;
    ox_label *depth; // NULL while every depth is 0
    ox_index *parent;
    uint8_t *marks; // all clear between batches
    uint32_t objectives;
    ox_name source;
} ox_forest;

// A slot's marks say which lists hold it. The near lists alternate from round to round.
enum { OX_NEAR_0, OX_NEAR_1, OX_FAR, OX_DIRTY, OX_OUTBOX, OX_LISTS };
#define OX_MARK(list) (1U << (list))

// What one round of a flood found.
typedef struct {
    uint32_t near, far; // slots added to those lists
    uint64_t work;      // edges visited
    uint64_t nearest;   // the least priority sent far, as complemented bits, so that 0 is none
    uint64_t changes;   // labels changed
} ox_round;

typedef struct {
    ox_round rounds[3]; // in turn: being filled, being read, being cleared
    uint32_t seeds;     // at the start of far[0]; a flood sets it back to 0
    uint32_t outbox;
    uint32_t dirty, gave_up; // read together
} ox_flood_counters;

typedef struct ox_flood {
    ox_slice slice;
    ox_forest forest;
    bool on_depth; // the labels are depths, not distances
    bool cutting;  // children lose their labels, instead of being offered better ones
    ox_slot *near[2], *far[2];
    ox_slot *dirty;  // slots whose parent must be found again; NULL if all must
    ox_slot *outbox; // slots whose label other ranks must learn
    ox_flood_counters *counters;
    uint64_t patience;               // give up after more changes than this
    double scale[OX_MAX_OBJECTIVES]; // priority for each unit of distance
} ox_flood;

// Where a flood stands. Every block derives the same value from the same rounds.
typedef struct {
    uint32_t number;    // of the round
    uint32_t pile;      // which far list is being filled
    uint32_t piled;     // its length before this round
    uint32_t count;     // slots to take this round; 0 when the flood is over
    bool from_far;      // they come from the other far list, not from a near list
    double done_up_to;  // far slots at or below this priority were expanded already
    double base, width; // slots up to base + width are near
    uint64_t nearest;   // as in ox_round, since the last advance
    uint64_t work;      // since the last advance
    uint64_t changes;
} ox_tide;

OX_INLINE ox_tide ox_tide_start(uint32_t seeds) {
    const ox_tide tide = {0, 1, 0, seeds, true, -1.0, 0.0, 1.0, 0, 0, 0};
    return tide;
}

// Moves on after a round. `appetite` is the work, in edges, that keeps the backend busy: narrower
// advances leave it idle, wider ones relax the same edges again.
OX_INLINE void ox_tide_turn(ox_tide *tide, const ox_round *round, uint64_t appetite) {
    tide->number++;
    tide->piled += round->far;
    tide->work += round->work;
    tide->changes += round->changes;
    tide->nearest = OX_MAX(tide->nearest, round->nearest);
    tide->from_far = round->near == 0;
    tide->count = tide->from_far ? tide->piled : round->near;
    if (!tide->from_far) {
        if (round->work > 4 * appetite && tide->width > 1.0 / 64)
            tide->width /= 2;
        return;
    }
    tide->done_up_to = tide->base + tide->width;
    if (tide->work < OX_MAX(appetite / 2, tide->piled / 2) && tide->width < 1e300)
        tide->width *= 2;
    else if (tide->work > 2 * OX_MAX(appetite, tide->piled) && tide->width > 1.0 / 64)
        tide->width /= 2;
    tide->base = tide->nearest == 0 ? tide->done_up_to
                                    : OX_MAX(tide->done_up_to, ox_double_of(~tide->nearest));
    tide->pile ^= 1;
    tide->piled = 0;
    tide->nearest = 0;
    tide->work = 0;
}

OX_ITEM ox_label *ox_flood_labels(const ox_flood *flood) {
    return flood->on_depth ? flood->forest.depth : flood->forest.distance;
}

OX_ITEM double ox_flood_priority(const ox_flood *flood, uint32_t objective, ox_label label) {
    if (flood->cutting)
        return 0;
    return ox_double_of(label) * (flood->on_depth ? 1.0 : flood->scale[objective]);
}

// The lists that must hear of a change to one of this vertex's labels.
OX_ITEM uint32_t ox_flood_news(const ox_flood *flood, ox_index vertex) {
    const bool heard = flood->slice.audience != NULL && flood->slice.audience[vertex] != 0;
    return (flood->dirty != NULL ? OX_MARK(OX_DIRTY) : 0) | (heard ? OX_MARK(OX_OUTBOX) : 0);
}

// The end of a list, to append to.
typedef struct {
    ox_slot *slots;
    uint32_t *count;
} ox_list;

// A list as the round `tide` fills it, or as it is between floods if that is NULL.
OX_ITEM ox_list ox_flood_list(const ox_flood *flood, const ox_tide *tide, uint32_t list) {
    ox_flood_counters *counters = flood->counters;
    ox_list end = {flood->far[0], &counters->seeds};
    if (list == OX_DIRTY) {
        end.slots = flood->dirty, end.count = &counters->dirty;
    } else if (list == OX_OUTBOX) {
        end.slots = flood->outbox, end.count = &counters->outbox;
    } else if (tide != NULL) {
        ox_round *round = &counters->rounds[tide->number % 3];
        end.slots = list == OX_FAR ? flood->far[tide->pile] + tide->piled : flood->near[list];
        end.count = list == OX_FAR ? &round->far : &round->near;
    }
    return end;
}

// Sets marks, and returns those that were not set: the slot must be appended to their lists.
OX_ITEM uint32_t ox_flood_mark(const ox_flood *flood, ox_slot slot, uint32_t marks) {
    return marks == 0 ? 0 : marks & ~ox_marks_set(flood->forest.marks, slot, marks);
}

// Between floods: puts a slot in the lists of `marks`. OX_FAR makes it a seed.
OX_ITEM void ox_flood_enlist(const ox_flood *flood, ox_slot slot, uint32_t marks) {
    marks = ox_flood_mark(flood, slot, marks);
    for (uint32_t list = OX_FAR; list < OX_LISTS; list++) {
        if ((marks & OX_MARK(list)) != 0) {
            const ox_list end = ox_flood_list(flood, NULL, list);
            end.slots[ox_atomic_add32(end.count, 1)] = slot;
        }
    }
}

// The mark that has a slot expanded in the next round.
OX_ITEM uint32_t ox_tide_next_mark(const ox_tide *tide) {
    return OX_MARK((tide->number + 1) % 2);
}

// A slot and its label, with what is to be done about it.
typedef struct {
    ox_slot slot;
    ox_label label;
    bool expand;
    uint32_t marks;   // to set with ox_flood_mark
    uint32_t carried; // marks that are set already, and whose lists need the slot again
} ox_visit;

OX_ITEM bool ox_tide_admits(const ox_tide *tide, double priority, ox_round *found) {
    if (priority <= tide->base + tide->width)
        return true;
    found->nearest = OX_MAX(found->nearest, ~ox_bits_of(priority));
    return false;
}

// Takes the round's slot number i.
OX_ITEM ox_visit ox_flood_take(const ox_flood *flood, const ox_tide *tide, uint32_t i,
                               ox_round *found) {
    const uint32_t list = tide->from_far ? (uint32_t)OX_FAR : tide->number % 2;
    const ox_slot slot = (tide->from_far ? flood->far[tide->pile ^ 1] : flood->near[list])[i];
    ox_visit visit = {slot, ox_load64(&ox_flood_labels(flood)[slot]), false, 0, 0};
    const double priority = ox_flood_priority(flood, slot % flood->forest.objectives, visit.label);
    if (ox_tide_admits(tide, priority, found))
        visit.expand = !tide->from_far || priority > tide->done_up_to;
    else if (tide->from_far)
        visit.carried = OX_MARK(OX_FAR);
    else
        visit.marks = OX_MARK(OX_FAR);
    if (visit.carried == 0)
        ox_marks_clear(flood->forest.marks, slot, OX_MARK(list));
    return visit;
}

// What an edge of this weight offers its target, from a source slot with this label.
OX_ITEM ox_label ox_flood_offer(const ox_flood *flood, ox_slot from, ox_label label, ox_slot to,
                                double weight) {
    if (label == OX_UNREACHED)
        return OX_UNREACHED;
    if (!flood->on_depth)
        return ox_bits_of(ox_double_of(label) + weight);
    const ox_label distance = flood->forest.distance[from];
    const bool flat = distance != OX_UNREACHED && flood->forest.distance[to] == distance &&
                      ox_bits_of(ox_double_of(distance) + weight) == distance;
    return flat ? ox_bits_of(ox_double_of(label) + 1) : OX_UNREACHED;
}

typedef enum { OX_REFUSED, OX_TIED, OX_TAKEN } ox_outcome;

// Lowers an owned slot's label to `offer`, if that is lower. Looking first saves most atomics, and
// hurrying saves the wait for that look.
OX_ITEM ox_outcome ox_flood_lower(const ox_flood *flood, ox_index vertex, ox_slot slot,
                                  ox_label offer, bool hurried) {
    ox_label *label = &ox_flood_labels(flood)[slot];
    ox_label seen = hurried ? OX_UNREACHED : ox_load64(label);
    if (offer == OX_UNREACHED || offer > seen || !ox_is_owned(&flood->slice, vertex))
        return OX_REFUSED;
    if (offer < seen)
        seen = ox_atomic_min64(label, offer);
    return offer < seen ? OX_TAKEN : offer == seen ? OX_TIED : OX_REFUSED;
}

// Takes a slot's label away; false if it had none.
OX_ITEM bool ox_flood_cut(const ox_flood *flood, ox_slot slot) {
    return ox_atomic_swap64(&ox_flood_labels(flood)[slot], OX_UNREACHED) != OX_UNREACHED;
}

// A slot that is being expanded.
typedef struct {
    ox_slot slot;
    ox_label label;
    bool hurried; // as in ox_flood_lower
} ox_origin;

// Follows one of its out-edges.
OX_ITEM ox_visit ox_flood_follow(const ox_flood *flood, const ox_tide *tide, ox_origin origin,
                                 ox_offset edge, ox_round *found) {
    const ox_slot from = origin.slot;
    const ox_forest *forest = &flood->forest;
    const ox_arena *arena = &flood->slice.side[OX_OUT].arena;
    const ox_index source = from / forest->objectives, target = arena->ends[edge];
    const uint32_t objective = from - source * forest->objectives;
    const ox_slot to = target * forest->objectives + objective;
    ox_visit visit = {to, OX_UNREACHED, false, 0, 0};
    ox_outcome outcome = OX_REFUSED;
    if (!flood->cutting) {
        visit.label =
            ox_flood_offer(flood, from, origin.label, to, ox_weight(arena, edge, objective));
        outcome = ox_flood_lower(flood, target, to, visit.label, origin.hurried);
    } else if (forest->parent[to] == source &&
               (!flood->on_depth || forest->distance[to] == forest->distance[from]) &&
               ox_flood_cut(flood, to)) {
        outcome = OX_TAKEN;
    }
    if (outcome == OX_TIED && flood->dirty != NULL)
        visit.marks = OX_MARK(OX_DIRTY); // the label stands, but the parent may not
    if (outcome == OX_TAKEN) {
        found->changes++;
        visit.expand =
            ox_tide_admits(tide, ox_flood_priority(flood, objective, visit.label), found);
        visit.marks = ox_flood_news(flood, target) | (visit.expand ? 0 : OX_MARK(OX_FAR));
    }
    return visit;
}

// Adds what one worker found to the round.
OX_ITEM void ox_flood_report(const ox_flood *flood, const ox_tide *tide, const ox_round *found) {
    ox_round *round = &flood->counters->rounds[tide->number % 3];
    if (found->work != 0)
        ox_atomic_add64(&round->work, found->work);
    if (found->changes != 0)
        ox_atomic_add64(&round->changes, found->changes);
    if (found->nearest != 0)
        ox_atomic_max64(&round->nearest, found->nearest);
}

OX_INLINE bool ox_flood_goes_on(const ox_flood *flood, const ox_tide *tide) {
    return tide->count > 0 && tide->changes <= flood->patience;
}

#endif
