// Long cycles, found one by one: a root's from length 5 if there are longer, and a changed edge's.
//
// Lanes search depth first from the start, within the item's ball: by sets of bits if it is small,
// and else along the rows. A warp takes only small balls, and gives up if its time-out runs out. It
// then guesses from random paths how many blocks the item needs. Those guess again once they have
// the ball to prune by, and the ones that are not needed leave.
#ifndef OX_KERNELS_CYCLES_WALK_H
#define OX_KERNELS_CYCLES_WALK_H

#include "kernels/cycles/large_walk.h"
#include "kernels/cycles/small_walk.h"

enum {
    OX_SHORTEST_WALKED = 5,
    // The launch's tallies lie over the counts from this length, and the first is the work.
    OX_WALK_TALLIES_FROM = OX_SHORTEST_WALKED - 1,
    OX_WALK_TALLIES = 5,   // longer cycles are added to memory, which saves registers
    OX_WALK_TIMEOUT = 4,   // times a warp's reach
    OX_WALK_PATH_WORK = 4, // of a path two hops short, in edges visited
    OX_WALK_BALL_WORK = 8, // of measuring a vertex of a ball
    OX_WALK_PROBES = 32,
    // This far after each length's count is what was added to it, over 2^32.
    OX_WALK_HIGH = OX_MAX_CYCLE_LENGTH + 1,
};

// Adds a lane's closing paths, which are listed by their edges, to the counts. The longest have
// `carries` past 2^64.
OX_ITEM void ox_walk_tally(const ox_cycles_work *work, const ox_ball *ball, const uint64_t *closed,
                           uint64_t carries, ox_lane *lane) {
    const uint32_t extra = work->longest - ball->longest;
    for (uint32_t length = OX_SHORTEST_WALKED; length <= work->longest && lane->tier == OX_BLOCK;
         length++) {
        const uint64_t high =
            closed[length - extra] >> 32 | (length == work->longest ? carries << 32 : 0);
        if (high != 0)
            ox_atomic_add64(&work->walked[OX_WALK_HIGH + length], high);
    }
    for (uint32_t i = 1; i < OX_WALK_TALLIES; i++)
        lane->tally[i] += OX_WALK_TALLIES_FROM + i <= work->longest
                              ? closed[OX_WALK_TALLIES_FROM + i - extra]
                              : 0;
    for (uint32_t length = OX_WALK_TALLIES_FROM + OX_WALK_TALLIES; length <= work->longest;
         length++) {
        const uint64_t sum = ox_team_sum(lane, closed[length - extra]);
        if (sum != 0 && ox_lane_index(lane) == 0)
            ox_atomic_add64(&work->walked[length], sum);
    }
}

// Knuth's estimate (1975) of the paths from the start: the product of the branches along a random
// one. It prunes only if the ball is `measured`.
OX_ITEM uint64_t ox_walk_probe(const ox_ball *ball, bool measured, uint64_t seed) {
    const uint64_t plenty = (uint64_t)1 << 44;
    uint64_t paths = 1;
    ox_index vertex = ball->quest.start, before = ball->quest.goal;
    for (uint32_t depth = 1; depth + 1 < ball->longest && vertex != OX_NO_INDEX; depth++) {
        const ox_run row = ox_run_of(&ball->quest.scene->adjacency[OX_OUT], vertex);
        const uint32_t stride = 1 + row.length / 16;
        ox_index chosen = OX_NO_INDEX;
        uint32_t branches = 0;
        seed = ox_mix(seed);
        for (uint32_t i = (uint32_t)seed % stride; i < row.length; i += stride) {
            const ox_index next = ox_usable_at(&ball->quest, OX_OUT, row, i);
            if (next == OX_NO_INDEX || next == before ||
                (measured &&
                 depth + ox_ball_hops(ball, ox_hash_table_get(&ball->table, next)) > ball->longest))
                continue;
            chosen = (uint32_t)ox_mix(seed + i) % ++branches == 0 ? next : chosen;
        }
        paths = OX_MIN(paths * OX_MIN(OX_MAX(branches * stride, 1U), 1U << 16), plenty);
        before = vertex;
        vertex = chosen;
    }
    return paths;
}

// How many parts of at least this much work the item has. Every team guesses the same.
OX_ITEM uint64_t ox_walk_parts(const ox_ball *ball, bool measured, uint64_t each,
                               const ox_lane *lane) {
    uint64_t paths = 0;
    OX_TEAM_FOR (i, OX_WALK_PROBES, lane)
        paths += ox_walk_probe(ball, measured, ox_hash(ball->quest.start, i));
    return ox_team_sum(lane, paths) / OX_WALK_PROBES * OX_WALK_PATH_WORK /
           OX_MAX(each, (uint64_t)lane->sizes.reach[OX_BLOCK]);
}

OX_ITEM bool ox_walk_split(const ox_ball *ball, ox_lane *lane) {
    const uint64_t words = 2 * (uint64_t)ball->quest.scene->vertices;
    return ox_decline(lane, ox_walk_parts(ball, false, 0, lane),
                      words < lane->sizes.words[OX_BLOCK] ? 0 : words);
}

// Each part must be worth more than the ball that it measures. Returns whether this one is needed.
OX_ITEM bool ox_walk_keep_parts(const ox_ball *ball, ox_lane *lane) {
    return lane->parts == 1 ||
           ox_keep_parts(lane,
                         ox_walk_parts(ball, true, (uint64_t)OX_WALK_BALL_WORK * ball->end, lane));
}

// Whether short rows show that the item has no long cycle. A root needs two lower neighbours.
OX_ITEM bool ox_walk_is_dead_end(const ox_quest *quest) {
    const ox_run out = ox_run_of(&quest->scene->adjacency[OX_OUT], quest->start);
    const ox_run in = ox_run_of(&quest->scene->adjacency[OX_IN], quest->goal);
    if (out.length == 0 || in.length == 0 || out.length + in.length > OX_THREAD_REACH)
        return out.length == 0 || in.length == 0;
    for (uint32_t i = 0; i < out.length; i++) {
        const ox_index first = ox_usable_at(quest, OX_OUT, out, i);
        for (uint32_t j = 0; j < in.length && first != OX_NO_INDEX; j++) {
            const ox_index last = ox_usable_at(quest, OX_IN, in, j);
            if (last != OX_NO_INDEX && last != first)
                return false;
        }
    }
    return true;
}

// Heavy item: a root or a changed edge. It asks for at most two words of workspace for each vertex.
OX_ITEM bool ox_cycles_walk(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    ox_ball ball;
    ball.quest = ox_quest_of(work, i, work->scene.order != NULL);
    ball.longest = OX_MAX(work->longest, (uint32_t)OX_SHORTEST_WALKED) - !ball.quest.is_root;
    if (ball.quest.start == OX_NO_INDEX || ox_part_was_dropped(lane))
        return true;

    const bool in_block = lane->tier == OX_BLOCK;
    const uint64_t timeout =
        in_block ? UINT64_MAX
                 : (uint64_t)OX_WALK_TIMEOUT * lane->sizes.reach[OX_WARP] / ox_team_size(lane);
    uint64_t closed[OX_MAX_CYCLE_LENGTH + 1], steps = timeout;
    for (uint32_t edges = 2; edges <= ball.longest; edges++)
        closed[edges] = 0;
    ox_small_walk small;
    uint32_t carries = 0;
    if (ox_small_prepare(&small, &ball, lane)) {
        steps = ox_small_search(&small, closed, timeout, lane);
    } else if (in_block) {
        ox_large_prepare(&ball, lane);
        if (!ox_walk_keep_parts(&ball, lane))
            return true;
        steps = ox_large_search(&ball, closed, &carries, lane);
    }
    if (!in_block && ox_team_max32(lane, steps == timeout) != 0)
        return ox_walk_split(&ball, lane);
    lane->tally[0] +=
        steps + (ox_lane_index(lane) == 0 ? (uint64_t)OX_WALK_BALL_WORK / 2 * ball.end : 0);
    ox_walk_tally(work, &ball, closed, carries, lane);
    return true;
}

OX_ITEM bool ox_cycles_walk_small(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_quest quest = ox_quest_of(work, i, work->scene.order != NULL);
    return ox_walk_is_dead_end(&quest);
}

#endif
