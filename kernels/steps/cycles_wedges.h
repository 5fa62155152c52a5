// A root's wedges: the two-hop paths that leave it, or enter it, through a lower vertex.
//
// A team has one root, or a bunch with a small root in each lane. The lanes of a bunch still share
// all their wedges evenly, and one table, whose keys say whose wedge it is.
#ifndef OX_KERNELS_STEPS_CYCLES_WEDGES_H
#define OX_KERNELS_STEPS_CYCLES_WEDGES_H

#include "kernels/steps/cycles.h"
#include "kernels/steps/table.h"

enum {
    OX_BUNCH_LANES = 32,
    OX_BUNCH_VERTICES = 1 << 26,         // with more, a key would not fit a word
    OX_BUNCH_WORDS = 2 * OX_BUNCH_LANES, // of fast memory, for the roots' orders
    OX_BUNCH_ROW = 16,                   // all the lanes wait for the longest row
};

typedef struct {
    ox_quest quest;
    bool is_bunch;
    ox_run first[OX_SIDES];     // the root's rows
    uint32_t longest[OX_SIDES]; // of the team's
    ox_index low, end;          // a block takes only the wedges that end among these vertices
} ox_wedges;

OX_ITEM ox_wedges ox_wedges_of(const ox_cycles_work *work, uint64_t i, bool is_bunch) {
    const ox_scene *scene = &work->scene;
    const ox_quest quest = ox_quest_of(work, i, true);
    const ox_run out = ox_run_of(&scene->side[OX_OUT], quest.start);
    const ox_run in = ox_run_of(&scene->side[OX_IN], quest.start);
    const ox_wedges wedges = {quest, is_bunch,       {out, in}, {out.length, in.length},
                              0,     scene->vertices};
    return wedges;
}

// Takes each edge number of the team's roots on one side, in rounds that all lanes take.
#define OX_FIRST_HOPS(i, wedges, side, lane)                                      \
    for (uint32_t turn_ = (wedges)->is_bunch ? 0 : ox_lane_turn(lane), i = turn_; \
         (i)-turn_ < (wedges)->longest[side]; (i) += (wedges)->is_bunch ? 1 : ox_team_size(lane))

// A key is a vertex, and in a bunch the lane of its root. This one has the lane of another key.
OX_ITEM uint32_t ox_key_beside(const ox_wedges *wedges, ox_index vertex, uint32_t other) {
    return wedges->is_bunch ? vertex * OX_BUNCH_LANES + other % OX_BUNCH_LANES : vertex;
}

OX_ITEM uint32_t ox_own_key(const ox_wedges *wedges, ox_index vertex, const ox_lane *lane) {
    return ox_key_beside(wedges, vertex, ox_lane_index(lane));
}

OX_ITEM ox_index ox_key_vertex(const ox_wedges *wedges, uint32_t key) {
    return wedges->is_bunch ? key / OX_BUNCH_LANES : key;
}

// The second edges after a middle, which may be OX_NO_INDEX. Their tag is the middle's key.
OX_ITEM ox_run ox_wedges_after(const ox_wedges *wedges, uint32_t side, ox_index middle,
                               const ox_lane *lane) {
    ox_run run = ox_run_of(&wedges->quest.scene->side[side], middle);
    run.tag = ox_own_key(wedges, middle, lane);
    if (lane->tier != OX_BLOCK)
        return run;
    const uint32_t before = wedges->low > 0 ? ox_end_place(run.ends, run.length, wedges->low) : 0;
    if (wedges->end < wedges->quest.scene->vertices)
        run.length = ox_end_place(run.ends, run.length, wedges->end);
    run.ends += before;
    run.length -= before;
    return run;
}

OX_ITEM ox_index ox_wedges_middle(const ox_wedges *wedges, uint32_t side, uint32_t i) {
    return ox_usable_at(&wedges->quest, side, wedges->first[side], i);
}

// Where one root's wedges of one side end, higher vertices too. Without `for_table`, only how many.
OX_ITEM ox_spread ox_wedges_gauge(const ox_wedges *wedges, uint32_t side, bool for_table,
                                  const ox_lane *lane) {
    const uint32_t length = wedges->first[side].length, stride = ox_sampling_stride(length, lane);
    ox_spread spread = {0, OX_NO_INDEX, 0};
    OX_TEAM_FOR (i, (length + stride - 1) / stride, lane) {
        const ox_run next =
            ox_wedges_after(wedges, side, ox_wedges_middle(wedges, side, i * stride), lane);
        spread.count += next.length;
        if (for_table && next.length > 0) {
            spread.low = OX_MIN(spread.low, OX_READ(&next.ends[0]));
            spread.end = OX_MAX(spread.end, OX_READ(&next.ends[next.length - 1]) + 1);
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
    return ox_sampling_stride(OX_MAX(wedges->longest[OX_OUT], wedges->longest[OX_IN]), lane) > 1;
}

OX_ITEM bool ox_wedges_is_lower(const ox_wedges *wedges, ox_index vertex, uint32_t key,
                                const ox_lane *lane) {
    const uint32_t *halves = lane->fast + key % OX_BUNCH_LANES;
    const uint64_t top =
        wedges->is_bunch ? (uint64_t)halves[OX_BUNCH_LANES] << 32 | halves[0] : wedges->quest.top;
    return OX_READ(&wedges->quest.scene->order[vertex]) < top;
}

// Counts the wedges of one side by their ends.
OX_ITEM void ox_wedges_enter(const ox_wedges *wedges, uint32_t side, const ox_table *table,
                             ox_lane *lane) {
    OX_FIRST_HOPS (i, wedges, side, lane) {
        const ox_run next = ox_wedges_after(wedges, side, ox_wedges_middle(wedges, side, i), lane);
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, end, middle, {
            if (ox_wedges_is_lower(wedges, end, middle, lane))
                ox_team_add32(lane, ox_table_claim(table, ox_key_beside(wedges, end, middle), lane),
                              1);
        });
    }
    ox_team_sync(lane);
}

typedef struct {
    uint64_t all, lower;
} ox_mutuals;

// The neighbours that the lane's root has both ways.
OX_ITEM ox_mutuals ox_wedges_mutuals(const ox_wedges *wedges, const ox_lane *lane) {
    const ox_run out = wedges->first[OX_OUT];
    uint64_t both = 0;
    OX_FIRST_HOPS (i, wedges, OX_OUT, lane)
        if (i < out.length && ox_is_mutual(out, wedges->first[OX_IN], i))
            both += ((uint64_t)1 << 32) + (ox_wedges_middle(wedges, OX_OUT, i) != OX_NO_INDEX);
    both = wedges->is_bunch ? both : ox_team_sum(lane, both);
    const ox_mutuals mutuals = {both >> 32, (uint32_t)both};
    return mutuals;
}

// The roots of a bunch that have not had their turn, for which its tables would be too small.
typedef struct {
    ox_wedges wedges;
    bool is_small, is_waiting;
    uint32_t entries; // that the lane's root can make in a table
    uint32_t tables, table_words;
} ox_bunch;

// A root is small if it has few wedges on the first `sides` sides. Each of the first `tables` sides
// gets a table.
OX_ITEM ox_bunch ox_bunch_of(const ox_cycles_work *work, uint64_t i, uint32_t sides,
                             uint32_t tables, const ox_lane *lane) {
    ox_bunch bunch = {ox_wedges_of(work, i, true),
                      false,
                      false,
                      0,
                      tables,
                      (ox_fast_words(lane) - OX_BUNCH_WORDS) / tables};
    const ox_wedges *wedges = &bunch.wedges;
    const bool is_dead_end = wedges->longest[OX_OUT] == 0 || wedges->longest[OX_IN] == 0;
    bool fits = !is_dead_end &&
                OX_MAX(wedges->longest[OX_OUT], wedges->longest[OX_IN]) <= OX_BUNCH_ROW &&
                work->scene.vertices <= OX_BUNCH_VERTICES;
    for (uint32_t side = 0; side < OX_SIDES; side++) {
        uint32_t count = 0;
        for (uint32_t j = 0; side < sides && fits && j < wedges->longest[side]; j++)
            count += ox_wedges_after(wedges, side, ox_wedges_middle(wedges, side, j), lane).length;
        fits = fits && count <= OX_MIN(lane->sizes.reach[OX_THREAD], bunch.table_words / 4);
        bunch.entries = side < tables ? OX_MAX(bunch.entries, count) : bunch.entries;
    }
    bunch.is_waiting = fits;
    bunch.is_small = fits || is_dead_end;
    lane->fast[ox_lane_index(lane)] = (uint32_t)wedges->quest.top;
    lane->fast[OX_BUNCH_LANES + ox_lane_index(lane)] = (uint32_t)(wedges->quest.top >> 32);
    return bunch;
}

// Takes as many of the waiting roots as the tables hold, and makes the tables. The other lanes'
// rows are empty in `turn`. Returns false if no root was waiting.
OX_ITEM bool ox_bunch_next(ox_bunch *bunch, ox_wedges *turn, ox_table tables[OX_SIDES],
                           const ox_lane *lane) {
    const uint32_t through = ox_warp_sum_through(bunch->is_waiting ? bunch->entries : 0);
    const bool is_taken = bunch->is_waiting && through <= bunch->table_words * 2 / 5;
    bunch->is_waiting = bunch->is_waiting && !is_taken;
    *turn = bunch->wedges;
    for (uint32_t side = 0; side < OX_SIDES; side++) {
        turn->first[side].length = is_taken ? turn->first[side].length : 0;
        turn->longest[side] = ox_team_max32(lane, turn->first[side].length);
    }
    if (turn->longest[OX_OUT] == 0)
        return false;
    const ox_spread anywhere = {ox_team_max32(lane, is_taken ? through : 0), 0, 0};
    const uint32_t words = OX_MIN(4 * (uint32_t)anywhere.count + 2, bunch->table_words);
    for (uint32_t side = 0; side < OX_SIDES; side++)
        if (side < bunch->tables)
            tables[side] = ox_table_new(lane->fast + OX_BUNCH_WORDS + (size_t)side * words, words,
                                        anywhere, lane);
    return true;
}

#endif
