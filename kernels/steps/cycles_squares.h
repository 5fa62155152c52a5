// A root's cycles of lengths 2 to 4, counted without visiting each.
//
// For a root r and over lower vertices only, let F[w] count the wedges r->a->w. Each edge b->r
// closes F[b] triangles, and each wedge w->b->r closes F[w] walks of length 4. Such a walk is a
// cycle unless a = b, which takes r<->a and a<->w. Those are counted from a instead: any two of a's
// mutual neighbours make one, unless both are lower than a. The work is that of Chiba and Nishizeki
// (1985): each edge costs the smaller of its ends' degrees.
//
// The sums run over w, so a root is split by windows of w, each with a table of its own.
#ifndef OX_KERNELS_STEPS_CYCLES_SQUARES_H
#define OX_KERNELS_STEPS_CYCLES_SQUARES_H

#include "kernels/steps/cycles.h"
#include "kernels/steps/table.h"

// A window costs a search in each middle's row, which is worth this many wedges.
enum { OX_WINDOW_COST = 2 };

// The wedges of a root that end among some vertices.
typedef struct {
    ox_quest quest;
    ox_run first[OX_SIDES]; // the root's rows
    ox_index low, end;
} ox_wedges;

OX_ITEM ox_wedges ox_wedges_of(const ox_cycles_work *work, uint64_t i) {
    const ox_scene *scene = &work->scene;
    const ox_quest quest = ox_quest_of(work, i, true);
    const ox_wedges wedges = {
        quest,
        {ox_run_of(&scene->side[OX_OUT], quest.start), ox_run_of(&scene->side[OX_IN], quest.start)},
        0,
        scene->vertices};
    return wedges;
}

OX_ITEM ox_run ox_wedges_clip(const ox_wedges *wedges, ox_run run, const ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return run;
    const uint32_t before = wedges->low > 0 ? ox_end_place(run.ends, run.length, wedges->low) : 0;
    if (wedges->end < wedges->quest.scene->vertices)
        run.length = ox_end_place(run.ends, run.length, wedges->end);
    run.ends += before;
    run.length -= before;
    return run;
}

// The second edges after the root's edge number i.
OX_ITEM ox_run ox_wedges_after(const ox_wedges *wedges, uint32_t side, uint32_t i,
                               const ox_lane *lane) {
    const ox_index middle = ox_usable_at(&wedges->quest, side, wedges->first[side], i);
    return ox_wedges_clip(wedges, ox_run_of(&wedges->quest.scene->side[side], middle), lane);
}

// Where the wedges of one side end, higher vertices too. Without `for_table`, only how many.
OX_ITEM ox_spread ox_wedges_gauge(const ox_wedges *wedges, uint32_t side, bool for_table,
                                  const ox_lane *lane) {
    const uint32_t length = wedges->first[side].length, stride = ox_sampling_stride(length, lane);
    ox_spread spread = {0, OX_NO_INDEX, 0};
    for_table = for_table && lane->tier != OX_THREAD;
    OX_TEAM_FOR (i, (length + stride - 1) / stride, lane) {
        const ox_run next = ox_wedges_after(wedges, side, i * stride, lane);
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
    return ox_sampling_stride(OX_MAX(wedges->first[OX_OUT].length, wedges->first[OX_IN].length),
                              lane) > 1;
}

// Counts the wedges of one side by their ends.
OX_ITEM void ox_wedges_enter(const ox_wedges *wedges, uint32_t side, ox_table *table,
                             ox_lane *lane) {
    OX_TEAM_ROUNDS (i, wedges->first[side].length, lane) {
        const ox_run next = ox_wedges_after(wedges, side, i, lane);
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, end, middle,
                      if (ox_usable(&wedges->quest, side, middle, end) != OX_NO_INDEX)
                          ox_table_add_one(table, end, lane));
    }
    ox_team_sync(lane);
}

// The root's mutual neighbours: all in the high half, and the lower ones in the low half.
OX_ITEM uint64_t ox_wedges_mutuals(const ox_wedges *wedges, const ox_lane *lane) {
    const ox_run out = wedges->first[OX_OUT];
    uint64_t both = 0;
    OX_TEAM_FOR (i, out.length, lane)
        if (ox_is_mutual(out, wedges->first[OX_IN], i))
            both +=
                ((uint64_t)1 << 32) + (ox_usable_at(&wedges->quest, OX_OUT, out, i) != OX_NO_INDEX);
    return ox_team_sum(lane, both);
}

// Tallies the triangles and the walks of length 4 whose w is in the window.
OX_ITEM void ox_squares_join(const ox_cycles_work *work, const ox_wedges *wedges, ox_table ahead,
                             ox_lane *lane) {
    ox_wedges_enter(wedges, OX_OUT, &ahead, lane);
    const ox_run back = wedges->first[OX_IN];
    uint64_t triangles = 0;
    ox_wide_sum squares = {0, 0};
    OX_TEAM_ROUNDS (i, back.length, lane) {
        const ox_index middle = ox_usable_at(&wedges->quest, OX_IN, back, i);
        triangles += middle != OX_NO_INDEX ? ox_table_get(&ahead, middle, lane) : 0;
        const ox_run next =
            ox_wedges_clip(wedges, ox_run_of(&work->scene.side[OX_IN], middle), lane);
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, end, tag, squares.low += ox_table_get(&ahead, end, lane));
    }
    lane->tally[3] += work->shortest <= 3 ? triangles : 0;
    ox_tally_wide(lane, 4, squares);
    ox_team_sync(lane);
}

// Asks for as many blocks as make each table fit fast memory, if the searches are worth that.
OX_ITEM bool ox_squares_split(const ox_wedges *wedges, ox_spread ahead, uint64_t behind,
                              ox_lane *lane) {
    const uint32_t room = lane->sizes.words[OX_BLOCK];
    const uint64_t vertices = wedges->quest.scene->vertices;
    if (ox_table_words(ahead, room, lane) <= room)
        return ox_decline(lane, 1, 0);
    const uint64_t hashed = 4 * ahead.count; // with a margin for uneven windows
    const uint64_t enough = (OX_MIN(vertices, hashed) + room - 1) / room;
    const uint64_t middles = (uint64_t)wedges->first[OX_OUT].length + wedges->first[OX_IN].length;
    const uint64_t worthwhile = (ahead.count + behind) / middles / OX_WINDOW_COST + 1;
    if (enough <= worthwhile)
        return ox_decline(lane, enough, 0);
    const uint64_t parts = OX_MIN(worthwhile / 4, ahead.count / lane->sizes.reach[OX_BLOCK]) + 1;
    return ox_decline(lane, parts, OX_MIN(vertices, hashed) / parts + 1);
}

// A block takes its window in halves, and halves of those, until a table fits its memory.
OX_ITEM void ox_squares_by_windows(const ox_cycles_work *work, ox_wedges wedges, ox_lane *lane) {
    const uint32_t room = ox_fast_words(lane), vertices = work->scene.vertices;
    const ox_index end = (ox_index)ox_share_start(vertices, lane->part + 1, lane->parts);
    wedges.low = (ox_index)ox_share_start(vertices, lane->part, lane->parts);
    for (uint32_t width = end - wedges.low; wedges.low < end;) {
        wedges.end = OX_MIN(wedges.low + width, end);
        ox_spread ahead = {UINT32_MAX, wedges.low, wedges.end};
        if (width > room)
            ahead = ox_wedges_gauge(&wedges, OX_OUT, true, lane);
        const uint32_t words = (uint32_t)ox_table_words(ahead, room, lane);
        if (words > room && words > lane->workspace_words) {
            width = (width + 1) / 2;
            continue;
        }
        if (words > room)
            ox_squares_join(work, &wedges, ox_table_new(lane->workspace, words, ahead, lane), lane);
        else if (words > 0)
            ox_squares_join(work, &wedges, ox_table_new(lane->fast, words, ahead, lane), lane);
        wedges.low = wedges.end;
    }
}

// Heavy item: a root. It asks for workspace only in a scene of more vertices than a block has
// words.
OX_ITEM bool ox_cycles_squares(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_wedges wedges = ox_wedges_of(work, i);
    const uint64_t out = wedges.first[OX_OUT].length, in = wedges.first[OX_IN].length;
    if (out == 0 || in == 0)
        return true;
    if (lane->tier == OX_THREAD && ox_beyond_reach(lane, 2 * (out + in)))
        return false;
    if (lane->tier == OX_BLOCK) {
        ox_squares_by_windows(work, wedges, lane);
    } else {
        const ox_spread ahead = ox_wedges_gauge(&wedges, OX_OUT, true, lane);
        const uint64_t behind = ox_wedges_gauge(&wedges, OX_IN, false, lane).count;
        const uint64_t words = ox_table_words(ahead, ox_fast_words(lane), lane);
        if (words > ox_fast_words(lane) || ox_wedges_were_sampled(&wedges, lane) ||
            ox_beyond_reach(lane, (ahead.count + behind) / 2))
            return lane->tier == OX_WARP && ox_squares_split(&wedges, ahead, behind, lane);
        if (words > 0)
            ox_squares_join(work, &wedges, ox_table_new(lane->fast, (uint32_t)words, ahead, lane),
                            lane);
    }
    if (work->shortest > 2 || (lane->tier == OX_BLOCK && lane->part > 0))
        return true;
    const uint64_t mutuals = ox_wedges_mutuals(&wedges, lane), all = mutuals >> 32,
                   lower = (uint32_t)mutuals;
    if (ox_lane_index(lane) == 0) {
        lane->tally[2] += lower;
        lane->tally[OX_CYCLES_FALSE_SQUARES] += (all * (all - 1) - lower * (lower - 1)) / 2;
    }
    return true;
}

OX_ITEM uint32_t ox_cycles_squares_bulk(const ox_cycles_work *work, uint64_t i) {
    return ox_bulk_of(work, i, true);
}

#endif
