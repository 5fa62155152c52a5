// A root's wedges: the two-hop paths that leave it, or enter it, through a lower vertex.
#ifndef OX_KERNELS_CYCLES_WEDGES_H
#define OX_KERNELS_CYCLES_WEDGES_H

#include "kernels/cycles/cycles.h"
#include "kernels/cycles/table.h"

typedef struct {
    ox_quest quest;
    ox_run first[OX_DIRECTIONS]; // the root's rows
    ox_index low, end;           // a block takes only the wedges that end among these vertices
} ox_wedges;

OX_ITEM ox_wedges ox_wedges_of(const ox_cycles_work *work, uint64_t i) {
    const ox_scene *scene = &work->scene;
    const ox_quest quest = ox_quest_of(work, i, true);
    const ox_wedges wedges = {
        quest,
        {ox_run_of(&scene->own[OX_OUT], quest.start), ox_run_of(&scene->own[OX_IN], quest.start)},
        0,
        scene->vertices};
    return wedges;
}

// The second edges after a middle, which may be OX_NO_INDEX.
OX_ITEM ox_run ox_wedges_after(const ox_wedges *wedges, uint32_t direction, ox_index middle,
                               const ox_lane *lane) {
    ox_run run = ox_run_of(&wedges->quest.scene->adjacency[direction], middle);

    if (lane->tier != OX_BLOCK)
        return run;
    const uint32_t before =
        wedges->low > 0 ? ox_neighbour_position(run.neighbours, run.length, wedges->low) : 0;
    if (wedges->end < wedges->quest.scene->vertices)
        run.length = ox_neighbour_position(run.neighbours, run.length, wedges->end);
    run.neighbours += before;
    run.length -= before;
    return run;
}

OX_ITEM ox_index ox_wedges_middle(const ox_wedges *wedges, uint32_t direction, uint32_t i) {
    return ox_usable_at(&wedges->quest, direction, wedges->first[direction], i);
}

// Where the wedges of one side end, higher vertices too. Without `for_table`, only how many.
OX_ITEM ox_spread ox_wedges_gauge(const ox_wedges *wedges, uint32_t direction, bool for_table,
                                  const ox_lane *lane) {
    const uint32_t length = wedges->first[direction].length,
                   stride = ox_sampling_stride(length, lane);
    ox_spread spread = {0, OX_NO_INDEX, 0};
    OX_TEAM_FOR (i, (length + stride - 1) / stride, lane) {
        const ox_run next = ox_wedges_after(wedges, direction,
                                            ox_wedges_middle(wedges, direction, i * stride), lane);
        spread.count += next.length;
        if (for_table && next.length > 0) {
            spread.low = OX_MIN(spread.low, OX_READ(&next.neighbours[0]));
            spread.end = OX_MAX(spread.end, OX_READ(&next.neighbours[next.length - 1]) + 1);
        }
    }
    spread.count = ox_team_sum(lane, spread.count) * stride;
    if (for_table) {
        spread.low = ~ox_team_max32(lane, ~spread.low);
        spread.end = ox_team_max32(lane, spread.end);
    }
    return spread;
}

OX_ITEM bool ox_wedges_were_sampled(const ox_wedges *wedges, const ox_lane *lane) {
    return ox_sampling_stride(OX_MAX(wedges->first[OX_OUT].length, wedges->first[OX_IN].length),
                              lane) > 1;
}

// Counts the wedges of one side by their ends.
OX_ITEM void ox_wedges_enter(const ox_wedges *wedges, uint32_t direction,
                             const ox_hash_table *table, ox_lane *lane) {
    OX_TEAM_ROUNDS (i, wedges->first[direction].length, lane) {
        const ox_run next =
            ox_wedges_after(wedges, direction, ox_wedges_middle(wedges, direction, i), lane);
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, end, middle, {
            if (ox_usable(&wedges->quest, direction, middle, end) != OX_NO_INDEX)
                ox_team_add32(lane, ox_hash_table_claim(table, end, lane), 1);
        });
    }
    ox_team_sync(lane);
}

typedef struct {
    uint64_t all, lower;
} ox_mutuals;

// The neighbours that the root has both ways.
OX_ITEM ox_mutuals ox_wedges_mutuals(const ox_wedges *wedges, const ox_lane *lane) {
    const ox_run out = wedges->first[OX_OUT];
    uint64_t both = 0;
    OX_TEAM_FOR (i, out.length, lane)
        if (ox_is_mutual(out, wedges->first[OX_IN], i))
            both += ((uint64_t)1 << 32) + (ox_wedges_middle(wedges, OX_OUT, i) != OX_NO_INDEX);
    both = ox_team_sum(lane, both);
    const ox_mutuals mutuals = {both >> 32, (uint32_t)both};
    return mutuals;
}

#endif
