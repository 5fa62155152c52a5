// How far a long piece of work has come, for another thread to show.
//
// The work is a series of launches, each of which stands for a stretch of the whole. A launch first
// takes its small items and sizes the large ones, and then takes those in even parts.
#ifndef OX_BASE_METER_H
#define OX_BASE_METER_H

#include "base/ids.h"

enum { OX_METER_FULL = 1 << 30 };

// Every member is read and written whole, by these functions or by a device. Shares run from 0 to
// OX_METER_FULL.
typedef struct {
    uint32_t task;         // another for each piece of work
    uint32_t from, to;     // the stretch of the launch under way
    uint32_t small, large; // the shares of its items that are done
    uint32_t in_flight;    // the share of the large ones that can be under way at once, at most
    uint32_t is_waiting;   // for other ranks, with this launch done
    uint32_t is_cancelled; // set by another thread: kernels may skip their items, and waits fail
    const char *doing;     // for people; NULL while nothing is metered
} ox_meter;

static inline uint32_t ox_meter_get(const uint32_t *member) {
    return __atomic_load_n(member, __ATOMIC_RELAXED);
}

static inline void ox_meter_set(uint32_t *member, uint32_t value) {
    __atomic_store_n(member, value, __ATOMIC_RELAXED);
}

OX_INLINE uint32_t ox_meter_share(uint64_t done, uint64_t all) {
    return (uint32_t)((done >= all ? 1 : (double)done / (double)all) * OX_METER_FULL);
}

static inline const char *ox_meter_doing(const ox_meter *meter) {
    return __atomic_load_n(&meter->doing, __ATOMIC_RELAXED);
}

// The next launch stands for this stretch. `doing` must last for ever.
static inline void ox_meter_aim(ox_meter *meter, const char *doing, double from, double to) {
    ox_meter_set(&meter->is_waiting, 0);
    ox_meter_set(&meter->small, 0);
    ox_meter_set(&meter->large, 0);
    ox_meter_set(&meter->in_flight, OX_METER_FULL);
    ox_meter_set(&meter->from, (uint32_t)(from * OX_METER_FULL));
    ox_meter_set(&meter->to, (uint32_t)(to * OX_METER_FULL));
    __atomic_store_n(&meter->doing, doing, __ATOMIC_RELAXED);
}

// Whether the next launch stands for any of the work.
static inline bool ox_meter_is_aimed(const ox_meter *meter) {
    return ox_meter_get(&meter->to) > ox_meter_get(&meter->from);
}

// Ends the piece of work under way, if any.
static inline void ox_meter_stop(ox_meter *meter) {
    ox_meter_aim(meter, NULL, 0, 0);
    ox_meter_set(&meter->task, ox_meter_get(&meter->task) + 1);
}

#endif
