// Cycles of lengths 2 to 4, counted without visiting each.
//
// From scratch, for a root r and over lower vertices only, let F[w] count the paths r->a->w. Each
// edge b->r closes F[b] triangles, and each path w->b->r closes F[w] walks of length 4. Such a walk
// is a cycle unless a = b, which takes r<->a and a<->w. Those are counted from a instead: any two
// of a's mutual neighbours make one, unless both are lower than a. The work is that of Chiba and
// Nishizeki (1985): each edge costs the smaller of its ends' degrees.
//
// In an update each changed edge has its own mask, so F is not shared and rows are intersected.
#ifndef OX_KERNELS_STEPS_CYCLES_COUNT_H
#define OX_KERNELS_STEPS_CYCLES_COUNT_H

#include "kernels/steps/cycles.h"
#include "kernels/steps/table.h"

// The two-hop paths that leave a root on one side, through lower vertices.
typedef struct {
    uint64_t count;
    ox_index low, high; // bounds on where they end
} ox_wedges;

OX_ITEM ox_wedges ox_cycles_wedges(const ox_scene *scene, uint32_t which, ox_index root,
                                   const ox_lane *lane) {
    const ox_side *side = &scene->side[which];
    const ox_row row = side->rows[root];
    ox_wedges wedges = {0, OX_NO_INDEX, 0};
    OX_TEAM_FOR (i, row.length, lane) {
        const ox_index middle = side->arena.ends[row.start + i];
        if (scene->order[middle] > scene->order[root] || side->rows[middle].length == 0)
            continue;
        const ox_row next = side->rows[middle];
        wedges.count += next.length;
        wedges.low = OX_MIN(wedges.low, side->arena.ends[next.start]);
        wedges.high = OX_MAX(wedges.high, side->arena.ends[next.start + next.length - 1]);
    }
    wedges.count = ox_team_sum(lane, wedges.count);
    wedges.low = (ox_index)ox_team_min(lane, wedges.low);
    wedges.high = (ox_index)ox_team_max(lane, wedges.high);
    return wedges;
}

typedef enum { OX_WEDGES_ADD, OX_WEDGES_SUM, OX_WEDGES_ERASE } ox_wedge_action;

// Visits the table at the end of each of the root's two-hop paths. Returns this lane's sum.
OX_ITEM uint64_t ox_cycles_sweep(const ox_scene *scene, ox_index root, const ox_table *table,
                                 ox_wedge_action action, const ox_lane *lane) {
    const ox_side *side = &scene->side[action == OX_WEDGES_SUM ? OX_IN : OX_OUT];
    const uint64_t *order = scene->order, top = order[root];
    const ox_row row = side->rows[root];
    const ox_crew crew = ox_team_split(lane);
    const ox_table local = *table;
    uint64_t sum = 0;
    for (uint32_t i = crew.crew; i < row.length; i += crew.crews) {
        const ox_index middle = side->arena.ends[row.start + i];
        if (order[middle] > top)
            continue;
        const ox_row next = side->rows[middle];
        const ox_index *ends = side->arena.ends + next.start;
        for (uint32_t j = crew.member; j < next.length; j += crew.members) {
            if (action == OX_WEDGES_SUM)
                sum += ox_table_get(&local, ends[j]);
            else if (action == OX_WEDGES_ERASE)
                local.values[ends[j]] = 0;
            else if (order[ends[j]] < top)
                ox_team_add32(lane, ox_table_claim(&local, ends[j], lane), 1);
        }
    }
    ox_team_sync(lane);
    return sum;
}

// Tallies the root's 2-cycles, and the false squares of which it is the middle.
OX_ITEM void ox_cycles_count_mutual(const ox_scene *scene, ox_index root, ox_lane *lane) {
    const ox_side *out = &scene->side[OX_OUT], *in = &scene->side[OX_IN];
    const ox_row row = out->rows[root], back = in->rows[root];
    uint64_t both = 0; // all mutual neighbours in the high half, the lower ones in the low half
    OX_TEAM_FOR (i, row.length, lane) {
        const ox_index other = out->arena.ends[row.start + i];
        if (ox_row_find(in, back, other) != OX_NO_EDGE)
            both += ((uint64_t)1 << 32) + (scene->order[other] < scene->order[root]);
    }
    both = ox_team_sum(lane, both);
    const uint64_t all = both >> 32, lower = (uint32_t)both;
    if (ox_lane_index(lane) != 0)
        return;
    lane->tally[2] += lower;
    lane->tally[OX_CYCLES_FALSE_SQUARES] += (all * (all - 1) - lower * (lower - 1)) / 2;
}

// The cheapest table that holds the ends of the wedges; its values are NULL if this team has none.
OX_ITEM ox_table ox_cycles_table(const ox_scene *scene, ox_wedges wedges, const ox_lane *lane) {
    const uint32_t span = wedges.high - wedges.low + 1;
    const bool hashable = wedges.count <= ox_fast_words(lane) / 4;
    if (span <= ox_fast_words(lane) && (span <= 8 * wedges.count || !hashable))
        return ox_table_direct(lane, wedges.low, span);
    if (hashable)
        return ox_table_hashed(lane, 1U << ox_bit_width(2 * wedges.count - 1));
    const ox_table none = {NULL, NULL, 0, 0};
    return lane->tier == OX_BLOCK ? ox_table_in_workspace(lane, scene->vertices) : none;
}

// Team item: a root. A scene of more than OX_BLOCK_WORDS vertices needs a word of workspace each.
OX_ITEM bool ox_cycles_count(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_scene *scene = &work->scene;
    const ox_index root = scene->items[i].start;
    if (root == OX_NO_INDEX)
        return true;
    const ox_side *in = &scene->side[OX_IN];
    const ox_row back = in->rows[root];
    if (ox_team_too_small(lane, (uint64_t)scene->side[OX_OUT].rows[root].length + back.length))
        return false;
    const ox_wedges none = {0, 0, 0};
    const ox_wedges ahead = work->longest >= 3 ? ox_cycles_wedges(scene, OX_OUT, root, lane) : none;
    const ox_wedges behind =
        work->longest >= 4 && ahead.count > 0 ? ox_cycles_wedges(scene, OX_IN, root, lane) : none;
    if (ox_team_too_small(lane, (ahead.count + behind.count) / 2))
        return false;

    if (ahead.count > 0) {
        const ox_table table = ox_cycles_table(scene, ahead, lane);
        if (table.values == NULL)
            return false;
        ox_cycles_sweep(scene, root, &table, OX_WEDGES_ADD, lane);
        OX_TEAM_FOR (j, back.length, lane)
            lane->tally[3] += ox_table_get(&table, in->arena.ends[back.start + j]);
        const uint64_t squares =
            behind.count > 0 ? ox_cycles_sweep(scene, root, &table, OX_WEDGES_SUM, lane) : 0;
        lane->tally[4] += squares;
        lane->tally[OX_CYCLES_HIGH_SQUARES] += squares >> 32;
        ox_team_sync(lane);
        if (table.values != lane->fast)
            ox_cycles_sweep(scene, root, &table, OX_WEDGES_ERASE, lane);
    }
    ox_cycles_count_mutual(scene, root, lane);
    if (ox_lane_index(lane) == 0)
        lane->tally[OX_CYCLES_WEDGES] += ahead.count + behind.count;
    return true;
}

// One row of the scene, as an item may use it.
typedef struct {
    uint32_t side;
    ox_index vertex;
    ox_row row;
} ox_masked_row;

OX_ITEM ox_masked_row ox_masked_row_of(const ox_scene *scene, uint32_t side, ox_index vertex) {
    const ox_masked_row row = {side, vertex, scene->side[side].rows[vertex]};
    return row;
}

// The far end of the row's edge number i, or OX_NO_INDEX if the item may not use that edge.
OX_ITEM ox_index ox_masked_end(const ox_scene *scene, ox_ends item, const ox_masked_row *row,
                               uint32_t i) {
    const ox_index end = scene->side[row->side].arena.ends[row->row.start + i];
    return ox_cycles_may_use(scene, item, row->side, row->vertex, end) ? end & ~OX_EDGE_MARK
                                                                       : OX_NO_INDEX;
}

OX_ITEM bool ox_masked_holds(const ox_scene *scene, ox_ends item, const ox_masked_row *row,
                             ox_index end) {
    const uint32_t place = ox_row_place(&scene->side[row->side], row->row, end);
    return place < row->row.length && ox_masked_end(scene, item, row, place) == end;
}

// Team item: a changed edge. Goes one hop from the end with the shorter row, then intersects.
OX_ITEM bool ox_cycles_through(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_scene *scene = &work->scene;
    const ox_ends item = scene->items[i];
    if (item.start == OX_NO_INDEX)
        return true;
    const ox_masked_row ahead = ox_masked_row_of(scene, OX_OUT, item.start);
    const ox_masked_row behind = ox_masked_row_of(scene, OX_IN, item.goal);
    const bool forwards = ahead.row.length <= behind.row.length;
    const ox_masked_row near = forwards ? ahead : behind, far = forwards ? behind : ahead;
    if (ox_team_too_small(lane,
                          (uint64_t)near.row.length * (work->longest >= 4 ? far.row.length : 1)))
        return false;

    const ox_crew crew = ox_team_split(lane);
    for (uint32_t j = crew.crew; j < near.row.length; j += crew.crews) {
        const ox_index middle = ox_masked_end(scene, item, &near, j);
        lane->tally[2] += middle == far.vertex && crew.member == 0;
        if (middle == OX_NO_INDEX || middle == far.vertex)
            continue;
        lane->tally[3] += crew.member == 0 && ox_masked_holds(scene, item, &far, middle);
        if (work->longest < 4)
            continue;
        const ox_masked_row next = ox_masked_row_of(scene, near.side, middle);
        const bool next_is_shorter = next.row.length <= far.row.length;
        const ox_masked_row listed = next_is_shorter ? next : far;
        const ox_masked_row searched = next_is_shorter ? far : next;
        for (uint32_t k = crew.member; k < listed.row.length; k += crew.members) {
            const ox_index last = ox_masked_end(scene, item, &listed, k);
            lane->tally[4] += last != OX_NO_INDEX && last != near.vertex &&
                              ox_masked_holds(scene, item, &searched, last);
        }
    }
    return true;
}

#endif
