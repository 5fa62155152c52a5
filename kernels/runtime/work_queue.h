// The work queue of a balanced launch: the items that warps leave to blocks.
//
// An item is split in parts, and one part of one item is a *task*. Blocks take the tasks in a
// pseudorandom order, so that the share of them that is done tells how much of the time is spent.
#ifndef OX_KERNELS_RUNTIME_WORK_QUEUE_H
#define OX_KERNELS_RUNTIME_WORK_QUEUE_H

#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

enum {
    // One atomic addition reserves both an entry and its tasks: a word counts the entries above
    // this bit, and their *extra* parts, those after the first, below it.
    OX_WORK_QUEUE_SHIFT = 40,
    // Where parts repeat work: enough of them for an even load and a steady estimate of the time.
    OX_PARTS_A_TEAM = 64,
    OX_LEAST_PARTS = 1 << 14,
};

// Start it zeroed.
typedef struct {
    uint64_t reserved;        // entries and extra parts, packed
    uint64_t workspace_words; // the most that any item requests
} ox_work_queue_totals;

typedef struct {
    uint64_t before; // the extra parts of the entries before it
    uint32_t item, kept_parts;
} ox_work_queue_entry;

// The arrays are on the device.
typedef struct {
    ox_work_queue_totals *totals;
    ox_work_queue_entry *entries;
    uint32_t most_parts; // extra ones; past this, every item gets fewer in proportion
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
OX_ITEM void ox_work_queue_add(const ox_work_queue *queue, uint64_t item, const ox_lane *lane) {
    const uint64_t one = (uint64_t)1 << OX_WORK_QUEUE_SHIFT;
    const uint64_t before =
        ox_atomic_add64(&queue->totals->reserved, one + lane->requested_parts - 1);
    const ox_work_queue_entry entry = {before % one, (uint32_t)item, 0};
    queue->entries[before / one] = entry;
    if (lane->requested_words > ox_load64(&queue->totals->workspace_words))
        ox_atomic_max64(&queue->totals->workspace_words, lane->requested_words);
}

// The tasks of a work queue to which nothing more is added, numbered entry after entry.
typedef struct {
    ox_work_queue_entry *entries;
    uint32_t entry_count, count;
    uint64_t divisor; // of the extra parts that were requested
} ox_block_tasks;

OX_ITEM ox_block_tasks ox_work_queue_tasks(const ox_work_queue *queue) {
    const uint64_t one = (uint64_t)1 << OX_WORK_QUEUE_SHIFT, reserved = queue->totals->reserved;
    const uint64_t divisor = reserved % one / queue->most_parts + 1;
    const ox_block_tasks tasks = {queue->entries, (uint32_t)(reserved / one),
                                  (uint32_t)(reserved / one + reserved % one / divisor), divisor};
    return tasks;
}

OX_ITEM uint32_t ox_first_task_of(const ox_block_tasks *tasks, uint32_t entry) {
    if (entry == tasks->entry_count)
        return tasks->count;
    const uint64_t before = tasks->entries[entry].before;
    return entry + (uint32_t)(tasks->divisor == 1 ? before : before / tasks->divisor);
}

// Returns the item of the task that comes `n`th, and gives the lane its part. The multiplier is a
// prime above any count of tasks, so the order is a permutation.
OX_ITEM uint32_t ox_take_task(const ox_block_tasks *tasks, uint32_t n, ox_lane *lane) {
    const uint32_t task = (uint32_t)((uint64_t)n * 2654435761U % tasks->count);
    uint32_t low = task - OX_MIN(task, tasks->count - tasks->entry_count);
    uint32_t high = OX_MIN(task, tasks->entry_count - 1);
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        if (ox_first_task_of(tasks, middle) <= task)
            low = middle;
        else
            high = middle - 1;
    }
    const uint32_t first = ox_first_task_of(tasks, low);
    lane->part = task - first;
    lane->parts = ox_first_task_of(tasks, low + 1) - first;
    lane->kept_parts = &tasks->entries[low].kept_parts;
    return tasks->entries[low].item;
}

#endif
