// A root's cycles of lengths 2 to 4, counted without visiting each.
//
// For a root r and over lower vertices only, let F[w] count the wedges r->a->w. Each edge b->r
// closes F[b] triangles, and each wedge w->b->r closes F[w] walks of length 4. Such a walk is a
// cycle unless a = b, which takes r<->a and a<->w. Those are counted from a instead: any two of a's
// mutual neighbours make one, unless both are lower than a. The work is that of Chiba and Nishizeki
// (1985): each edge costs the smaller of its ends' degrees.
//
// The sums run over w, so a root is split by windows of w, each with a table of its own.
#ifndef OX_KERNELS_CYCLES_SQUARES_H
#define OX_KERNELS_CYCLES_SQUARES_H

#include "kernels/cycles/wedges.h"

// A window costs a search in each middle's row, which is worth this many wedges.
enum { OX_WINDOW_COST = 2 };

// Tallies the triangles and the walks of length 4 whose w is in the window.
OX_ITEM void ox_squares_join(const ox_wedges *wedges, ox_hash_table ahead, ox_lane *lane) {
    ox_wedges_enter(wedges, OX_OUT, &ahead, lane);
    uint64_t triangles = 0;
    ox_wide_sum squares = {0, 0};
    OX_TEAM_ROUNDS (i, wedges->first[OX_IN].length, lane) {
        const ox_index middle = ox_wedges_middle(wedges, OX_IN, i);
        triangles += middle != OX_NO_INDEX ? ox_hash_table_get(&ahead, middle) : 0;

        const ox_run next = ox_wedges_after(wedges, OX_IN, middle, lane);
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, end, tag, squares.low += ox_hash_table_get(&ahead, end));
    }
    lane->tally[3] += triangles;
    ox_tally_wide(lane, 4, squares);
    ox_team_sync(lane);
}

// Asks for as many blocks as make each table fit shared memory, if the searches are worth that.
OX_ITEM bool ox_squares_split(const ox_wedges *wedges, ox_spread ahead, uint64_t behind,
                              ox_lane *lane) {
    const uint32_t room = lane->sizes.words[OX_BLOCK];
    const uint64_t vertices = wedges->quest.scene->vertices;
    if (ox_hash_table_words(ahead, room) <= room)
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
    const uint32_t room = ox_shared_words(lane), vertices = work->scene.vertices;
    const ox_index end = (ox_index)ox_share_start(vertices, lane->part + 1, lane->parts);
    wedges.low = (ox_index)ox_share_start(vertices, lane->part, lane->parts);
    for (uint32_t width = end - wedges.low; wedges.low < end;) {
        wedges.end = OX_MIN(wedges.low + width, end);
        ox_spread ahead = {UINT32_MAX, wedges.low, wedges.end};
        if (width > room)
            ahead = ox_wedges_gauge(&wedges, OX_OUT, true, lane);
        const uint32_t words = (uint32_t)ox_hash_table_words(ahead, room);
        if (words > room && words > lane->workspace_words) {
            width = (width + 1) / 2;
            continue;
        }
        if (words > room)
            ox_squares_join(&wedges, ox_hash_table_new(lane->workspace, words, ahead, lane), lane);
        else if (words > 0)
            ox_squares_join(&wedges, ox_hash_table_new(lane->shared, words, ahead, lane), lane);
        wedges.low = wedges.end;
    }
}

// Heavy item: a root. It asks for workspace only in a scene of more vertices than a block has
// words.
OX_ITEM bool ox_cycles_squares(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_wedges wedges = ox_wedges_of(work, i);
    if (wedges.first[OX_OUT].length == 0 || wedges.first[OX_IN].length == 0)
        return true;
    if (lane->tier == OX_BLOCK) {
        ox_squares_by_windows(work, wedges, lane);
    } else {
        const ox_spread ahead = ox_wedges_gauge(&wedges, OX_OUT, true, lane);
        const uint64_t behind = ox_wedges_gauge(&wedges, OX_IN, false, lane).count;
        const uint64_t words = ox_hash_table_words(ahead, ox_shared_words(lane));
        if (words > ox_shared_words(lane) || ox_wedges_were_sampled(&wedges, lane) ||
            ox_beyond_reach(lane, (ahead.count + behind) / 2))
            return ox_squares_split(&wedges, ahead, behind, lane);
        if (words > 0)
            ox_squares_join(&wedges, ox_hash_table_new(lane->shared, (uint32_t)words, ahead, lane),
                            lane);
    }
    if (lane->part > 0 || work->second_hops_only)
        return true;
    const ox_mutuals mutuals = ox_wedges_mutuals(&wedges, lane);
    if (ox_lane_index(lane) == 0)
        ox_tally_mutuals(lane, mutuals.all, mutuals.lower);
    return true;
}

#endif
