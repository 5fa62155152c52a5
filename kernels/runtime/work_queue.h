// The items of a balanced launch that warps leave to blocks, and how both backends deal their
// parts.
//
// A block draws tickets, each for one part of one item. The tickets are dealt in a scrambled order,
// so that the share of them that is done tells how much of the time is spent.
#ifndef OX_KERNELS_RUNTIME_WORK_QUEUE_H
#define OX_KERNELS_RUNTIME_WORK_QUEUE_H

#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

enum {
    OX_WORK_QUEUE_SHIFT =
        40, // a word holds items above this bit, and parts after their first below
    // Where parts repeat work: enough of them for an even load and a steady estimate.
    OX_PARTS_A_TEAM = 64,
    OX_LEAST_PARTS = 1 << 14,
};

// Start it zeroed.
typedef struct {
    uint64_t claimed;         // the items, and their further parts
    uint64_t workspace_words; // the most that any asks for
} ox_work_queue_totals;

typedef struct {
    uint64_t before; // the further parts of the items before it
    uint32_t item, kept_parts;
} ox_work_queue_entry;

typedef struct {
    ox_work_queue_totals *totals;
    ox_work_queue_entry *entries;
    uint32_t most_parts; // further ones; past this, every item gets fewer in proportion
} ox_work_queue;

OX_INLINE uint32_t ox_work_queue_most_parts(const ox_items *items, uint32_t teams) {
    return items->parts_repeat_work ? OX_MAX(teams * OX_PARTS_A_TEAM, (uint32_t)OX_LEAST_PARTS)
                                    : 1U << 30;
}

// How many blocks the launch's workspace allows.
OX_INLINE uint32_t ox_work_queue_teams(const ox_items *items, uint64_t words, uint32_t teams) {
    const uint64_t allowed = words == 0 ? teams : items->workspace_bytes / sizeof(uint32_t) / words;
    return (uint32_t)OX_MAX(OX_MIN(allowed, (uint64_t)teams), 1U);
}

// One lane of the warp that declined the item calls this.
OX_ITEM void ox_work_queue_add(const ox_work_queue *work_queue, uint64_t item,
                               const ox_lane *lane) {
    const uint64_t one = (uint64_t)1 << OX_WORK_QUEUE_SHIFT;
    const uint64_t before =
        ox_atomic_add64(&work_queue->totals->claimed, one + lane->asked_parts - 1);
    const ox_work_queue_entry entry = {before % one, (uint32_t)item, 0};
    work_queue->entries[before / one] = entry;
    if (lane->asked_words > ox_load64(&work_queue->totals->workspace_words))
        ox_atomic_max64(&work_queue->totals->workspace_words, lane->asked_words);
}

// A work queue that is complete.
typedef struct {
    ox_work_queue_entry *entries;
    uint32_t items, tickets;
    uint64_t divisor; // of the parts that were asked for
} ox_tickets;

OX_ITEM ox_tickets ox_tickets_of(const ox_work_queue *work_queue) {
    const uint64_t one = (uint64_t)1 << OX_WORK_QUEUE_SHIFT, claimed = work_queue->totals->claimed;
    const uint64_t divisor = claimed % one / work_queue->most_parts + 1;
    const ox_tickets tickets = {work_queue->entries, (uint32_t)(claimed / one),
                                (uint32_t)(claimed / one + claimed % one / divisor), divisor};
    return tickets;
}

OX_ITEM uint32_t ox_first_ticket(const ox_tickets *tickets, uint32_t entry) {
    if (entry == tickets->items)
        return tickets->tickets;
    const uint64_t before = tickets->entries[entry].before;
    return entry + (uint32_t)(tickets->divisor == 1 ? before : before / tickets->divisor);
}

// Returns the item of a draw, and gives the lane its part. The prime is larger than any count of
// tickets, so each is drawn once.
OX_ITEM uint32_t ox_tickets_draw(const ox_tickets *tickets, uint32_t draw, ox_lane *lane) {
    const uint32_t ticket = (uint32_t)((uint64_t)draw * 2654435761U % tickets->tickets);
    uint32_t low = ticket - OX_MIN(ticket, tickets->tickets - tickets->items);
    uint32_t high = OX_MIN(ticket, tickets->items - 1);
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        if (ox_first_ticket(tickets, middle) <= ticket)
            low = middle;
        else
            high = middle - 1;
    }
    const uint32_t first = ox_first_ticket(tickets, low);
    lane->part = ticket - first;
    lane->parts = ox_first_ticket(tickets, low + 1) - first;
    lane->kept_parts = &tickets->entries[low].kept_parts;
    return tickets->entries[low].item;
}

#endif
