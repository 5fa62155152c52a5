// Runs the heavy steps of kernels/steps.h on the CPU's threads, through the tiers of a GPU: first
// every item as a thread and then as a warp, and then the backlog as blocks.
#include <omp.h>

#include "kernels/backlog.h"
#include "kernels/cpu/cpu.h"
#include "kernels/steps.h"

enum { DRAWS_A_THREAD = 256, LARGEST_DRAW = 256 }; // of items: balance against the shared counter

typedef bool tier_function(const void *work, uint64_t item, ox_lane *lane);

// Each tier is compiled whole and apart, so that the tests of the tier vanish from its loops.
#define TIER(function, step, its_tier)                                             \
    __attribute__((flatten)) static bool function(const void *work, uint64_t item, \
                                                  ox_lane *kept) {                 \
        kept->tier = its_tier;                                                     \
        ox_lane lane = *kept;                                                      \
        const bool accepted = step(work, item, &lane);                             \
        *kept = lane;                                                              \
        return accepted;                                                           \
    }
#define TIERS(name, type)                             \
    TIER(name##_thread, ox_##name##_small, OX_THREAD) \
    TIER(name##_warp, ox_##name, OX_WARP)             \
    TIER(name##_block, ox_##name, OX_BLOCK)
OX_STEPS(OX_NO_STEP, OX_NO_STEP, TIERS)

#define ENTRY(name, type) [ox_step_##name] = {name##_thread, name##_warp, name##_block},
static tier_function *const steps[OX_STEP_COUNT][OX_TIERS] = {
    OX_STEPS(OX_NO_STEP, OX_NO_STEP, ENTRY)};

typedef struct {
    ox_device *device;
    tier_function *const *tiers;
    const void *work;
    const ox_items *items;
    ox_backlog backlog;
} launch;

static void take_small_items(const launch *self) {
    const ox_device *device = self->device;
    const uint64_t count = self->items->limit != NULL ? *self->items->limit : self->items->count;
    const uint64_t draw = OX_MIN(1 + count / DRAWS_A_THREAD / device->teams, LARGEST_DRAW);
    uint64_t next = 0;
#pragma omp parallel num_threads((int)device->teams) if (count > 8)
    {
        _Alignas(16) uint32_t fast[OX_CPU_BLOCK_WORDS];
        ox_lane lane = {.size = 1, .sizes = ox_device_sizes(device), .fast = fast, .parts = 1};
        for (uint64_t begin; (begin = ox_atomic_add64(&next, draw)) < count;) {
            ox_meter_set(&device->meter->small, ox_meter_share(begin, count));
            for (uint64_t i = begin; i < OX_MIN(begin + draw, count); i++)
                if (!self->tiers[OX_THREAD](self->work, i, &lane) &&
                    !self->tiers[OX_WARP](self->work, i, &lane))
                    ox_backlog_add(&self->backlog, i, &lane);
        }
        ox_cpu_add_tallies(&lane, self->items->tally);
    }
}

static ox_status take_backlog(const launch *self) {
    ox_device *device = self->device;
    const ox_tickets tickets = ox_tickets_of(&self->backlog);
    const uint64_t words = self->backlog.totals->workspace_words;
    const uint32_t teams = ox_backlog_teams(self->items, words, device->teams);
    uint32_t *workspace = OX_SCRATCH(device, uint32_t, teams * words);
    OX_TRY(ox_device_status(device));
    uint32_t drawn = 0, done = 0;
#pragma omp parallel num_threads((int)teams) if (tickets.tickets > 1)
    {
        _Alignas(16) uint32_t fast[OX_CPU_BLOCK_WORDS];
        ox_lane lane = {.size = 1,
                        .sizes = ox_device_sizes(device),
                        .fast = fast,
                        .workspace = workspace + (uint64_t)omp_get_thread_num() * words,
                        .workspace_words = words};
        for (uint32_t draw; (draw = ox_atomic_add32(&drawn, 1)) < tickets.tickets;) {
            const uint32_t item = ox_tickets_draw(&tickets, draw, &lane);
            self->tiers[OX_BLOCK](self->work, item, &lane);
            ox_meter_set(&device->meter->large,
                         ox_meter_share(ox_atomic_add32(&done, 1) + 1, tickets.tickets));
        }
        ox_cpu_add_tallies(&lane, self->items->tally);
    }
    return OX_OK;
}

ox_status ox_cpu_launch_heavy(ox_device *device, int step, const void *arguments,
                              const ox_items *items) {
    ox_backlog_totals totals = {0};
    const launch self = {device,
                         steps[step],
                         arguments,
                         items,
                         {&totals, OX_SCRATCH(device, ox_backlog_entry, items->count),
                          ox_backlog_most_parts(items, device->teams)}};
    OX_TRY(ox_device_status(device));
    take_small_items(&self);
    return totals.claimed != 0 ? take_backlog(&self) : OX_OK;
}
