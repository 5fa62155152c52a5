// Long cycles, found one by one: a root's from length 5 if there are longer, and a changed edge's.
//
// A team first measures, backwards from the goal, how many hops each vertex is from closing the
// cycle. Its lanes then search depth first from the start, never stepping where the cycle could not
// close in time. They part ways at the first branches, so none needs to hear from another.
//
// A warp gives up if its memory or its patience runs out, and guesses from random paths how many
// blocks the item needs.
#ifndef OX_KERNELS_STEPS_CYCLES_WALK_H
#define OX_KERNELS_STEPS_CYCLES_WALK_H

#include "kernels/steps/cycles.h"
#include "kernels/steps/table.h"

enum {
    OX_SHORTEST_WALKED = 5,
    // The launch's tallies lie over the counts from this length, and the first is the work.
    OX_WALK_TALLIES_FROM = OX_SHORTEST_WALKED - 1,
    OX_WALK_TALLIES = 5,       // longer cycles are added to memory, which saves registers
    OX_WALK_PATIENCE = 4,      // times a warp's reach
    OX_WALK_PART = 16,         // times a block's
    OX_WALK_FIRST_BALL = 1024, // vertices that a block makes room for at first
    OX_WALK_PROBES = 32,
};

typedef struct {
    ox_quest quest;
    uint32_t longest; // path, in edges; a changed edge is one more
    ox_table hops;    // to the goal; 0 if not measured
    uint32_t beyond;  // the least hops of a vertex that was not measured
    uint32_t *queue, *queued;
    uint32_t queue_size;
} ox_walk;

// A ball of this many vertices takes a queue and a hashed table. Each lane may add one vertex past
// the queue's end before it notices, and the table must never fill.
OX_ITEM uint64_t ox_walk_words(uint64_t ball, const ox_lane *lane) {
    return ball + 2 * (ball * 3 / 2 + ox_team_size(lane) + 1);
}

// Lays a ball out in memory; one of all the vertices has a direct table.
OX_ITEM void ox_walk_lay_out(ox_walk *walk, uint32_t *memory, uint32_t ball, const ox_lane *lane) {
    const uint32_t vertices = walk->quest.scene->vertices;
    const ox_spread spread = {ball, 0, ball == vertices ? vertices : 0};
    walk->queue = memory;
    walk->queue_size = ball;
    walk->queued = lane->fast + ox_fast_words(lane) - 1;
    if (ox_lane_index(lane) == 0) {
        walk->queue[0] = walk->quest.goal;
        *walk->queued = 1;
    }
    const uint32_t words = ball == vertices ? vertices : (uint32_t)ox_walk_words(ball, lane) - ball;
    walk->hops = ox_table_new(memory + ball, words, spread, lane);
}

// Returns false if the queue is full.
OX_ITEM bool ox_walk_reach(const ox_walk *walk, ox_index vertex, uint32_t hops,
                           const ox_lane *lane) {
    if (vertex == OX_NO_INDEX || vertex == walk->quest.start || vertex == walk->quest.goal ||
        ox_team_cas32(lane, ox_table_claim(&walk->hops, vertex, lane), 0, hops) != 0)
        return true;
    const uint32_t at = ox_team_add32(lane, walk->queued, 1);
    if (at < walk->queue_size)
        walk->queue[at] = vertex;
    return at < walk->queue_size;
}

// Breadth first from the goal. A warp goes half way round, and a block, whose search is longer,
// three hops short of all the way. Returns whether the ball fitted.
OX_ITEM bool ox_walk_measure(ox_walk *walk, const ox_lane *lane) {
    const uint32_t radius =
        OX_MAX(walk->longest / 2, lane->tier == OX_BLOCK ? walk->longest - 3 : 0);
    uint32_t begin = 0, end = 1;
    bool fits = true;
    for (uint32_t hops = 1; hops <= radius && begin < end && end <= walk->queue_size; hops++) {
        OX_TEAM_ROUNDS (i, end - begin, lane) {
            const ox_index vertex = i < end - begin && fits ? walk->queue[begin + i] : OX_NO_INDEX;
            OX_SHARE_RUNS(ox_run_of(&walk->quest.scene->side[OX_IN], vertex), lane, other, target,
                          fits = fits &&
                                 ox_walk_reach(walk, ox_usable(&walk->quest, OX_IN, target, other),
                                               hops, lane));
        }
        ox_team_sync(lane);
        begin = end;
        end = *walk->queued;
        ox_team_sync(lane);
    }
    walk->beyond = begin < end ? radius + 1 : walk->longest;
    return end <= walk->queue_size;
}

// One lane's path, and its share of the search below it.
typedef struct {
    ox_index *vertices;
    uint32_t depth; // of the last vertex
    ox_run row;     // the last vertex's
    uint32_t turn, lanes;
} ox_path;

OX_ITEM void ox_path_go_to(ox_path *path, const ox_walk *walk, uint32_t depth, ox_index vertex) {
    path->vertices[path->depth = depth] = vertex;
    path->row = ox_run_of(&walk->quest.scene->side[OX_OUT], vertex);
}

// If the path may take its row's edge number i, the least hops from there to the goal; else 0.
OX_ITEM uint32_t ox_walk_admits(const ox_walk *walk, const ox_path *path, uint32_t i,
                                ox_index *next, const ox_lane *lane) {
    const ox_index end = OX_READ(&path->row.ends[i]), vertex = *next = end & ~OX_EDGE_MARK;
    const uint32_t measured = ox_table_get(&walk->hops, vertex, lane);
    const uint32_t hops = measured != 0 ? measured : walk->beyond;
    if (path->depth + 1 + hops > walk->longest || vertex == walk->quest.goal)
        return 0;
    // A root's ball holds lower vertices only.
    if ((measured == 0 || end != vertex) &&
        ox_usable(&walk->quest, OX_OUT, path->row.tag, end) == OX_NO_INDEX)
        return 0;
    bool is_new = true;
    for (uint32_t depth = 0; depth < path->depth; depth++)
        is_new &= path->vertices[depth] != vertex;
    return is_new ? hops : 0;
}

// Goes down while several lanes can share each branch. Returns false if nothing is left to search.
OX_ITEM bool ox_walk_part_ways(const ox_walk *walk, ox_path *path, uint64_t *closed,
                               const ox_lane *lane) {
    while (path->lanes > 1 && path->depth + 2 < walk->longest) {
        uint32_t branches = 0, hops = 0;
        ox_index next = 0;
        for (uint32_t i = 0; i < path->row.length && branches < path->lanes; i++)
            branches += ox_walk_admits(walk, path, i, &next, lane) != 0;
        if (branches == 0 || branches == path->lanes)
            return branches > 0;
        const uint32_t branch = path->turn % branches;
        for (uint32_t i = 0, passed = 0; passed <= branch; i++) {
            hops = ox_walk_admits(walk, path, i, &next, lane);
            passed += hops != 0;
        }
        path->turn /= branches;
        path->lanes = (path->lanes - branch + branches - 1) / branches;
        closed[path->depth + 2] += hops == 1 && path->turn == 0;
        ox_path_go_to(path, walk, path->depth + 1, next);
    }
    return true;
}

// Counts by their edges the closing paths that begin with this one, taking only the lane's turns
// among its first branches. Returns the edges that it visited, and gives up at `patience`.
OX_ITEM uint64_t ox_walk_search(const ox_walk *walk, ox_path *path, uint64_t *closed,
                                uint64_t patience, const ox_lane *lane) {
    uint32_t tried[OX_MAX_CYCLE_LENGTH];
    const uint32_t base = path->depth;
    uint64_t visited = 0, at_longest = 0;
    for (uint32_t i = 0, wait = path->turn; visited < patience; visited++) {
        while (i == path->row.length && path->depth > base) {
            ox_path_go_to(path, walk, path->depth - 1, path->vertices[path->depth - 1]);
            i = tried[path->depth];
        }
        if (i == path->row.length)
            break;
        ox_index next;
        const uint32_t hops = ox_walk_admits(walk, path, i++, &next, lane);
        if (hops == 0 || (path->depth == base && wait-- > 0))
            continue;
        wait = path->lanes - 1;
        if (path->depth + 2 == walk->longest) {
            at_longest++;
            continue;
        }
        if (hops == 1)
            closed[path->depth + 2]++;
        tried[path->depth] = i;
        ox_path_go_to(path, walk, path->depth + 1, next);
        i = 0;
    }
    closed[walk->longest] += at_longest;
    return visited;
}

// Returns false, with nothing counted, if a warp runs out of patience.
OX_ITEM bool ox_walk_count(const ox_cycles_work *work, const ox_walk *walk, ox_lane *lane) {
    const bool in_block = lane->tier == OX_BLOCK;
    ox_index vertices[OX_MAX_CYCLE_LENGTH];
    uint64_t closed[OX_MAX_CYCLE_LENGTH + 1], visited = 0;
    for (uint32_t edges = 0; edges <= walk->longest; edges++)
        closed[edges] = 0;
    ox_path path = {vertices, 0, {NULL, 0, 0}, ox_lane_index(lane), ox_team_size(lane)};
    path.turn = in_block ? path.turn * lane->parts + lane->part : path.turn;
    path.lanes *= in_block ? lane->parts : 1;
    ox_path_go_to(&path, walk, 0, walk->quest.start);
    const uint64_t patience =
        in_block ? UINT64_MAX
                 : (uint64_t)OX_WALK_PATIENCE * lane->sizes.reach[OX_WARP] / ox_team_size(lane);
    if (ox_walk_part_ways(walk, &path, closed, lane))
        visited = ox_walk_search(walk, &path, closed, patience, lane);
    if (!in_block && ox_team_max32(lane, visited == patience) != 0)
        return false;

    const uint32_t extra = work->longest - walk->longest;
    lane->tally[0] += visited;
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
    return true;
}

// Knuth's estimate (1975) of the paths from the start, pruning aside: the product of the branches
// along a random one.
OX_ITEM uint64_t ox_walk_probe(const ox_walk *walk, uint64_t seed) {
    const uint64_t plenty = (uint64_t)1 << 44;
    uint64_t paths = 1;
    ox_index vertex = walk->quest.start, before = walk->quest.goal;
    for (uint32_t depth = 1; depth < walk->longest && vertex != OX_NO_INDEX; depth++) {
        const ox_run row = ox_run_of(&walk->quest.scene->side[OX_OUT], vertex);
        const uint32_t stride = 1 + row.length / 16;
        ox_index chosen = OX_NO_INDEX;
        uint64_t branches = 0;
        for (uint32_t i = (uint32_t)(seed = ox_mix(seed)) % stride; i < row.length; i += stride) {
            const ox_index next = ox_usable_at(&walk->quest, OX_OUT, row, i);
            if (next != OX_NO_INDEX && next != before &&
                (uint32_t)ox_mix(seed + i) % (uint32_t)++branches == 0)
                chosen = next;
        }
        branches = OX_MIN(OX_MAX(branches * stride, 1U), (uint64_t)1 << 16);
        paths = OX_MIN(paths * branches, plenty);
        before = vertex;
        vertex = chosen;
    }
    return paths;
}

OX_ITEM bool ox_walk_split(const ox_walk *walk, ox_lane *lane) {
    uint64_t paths = 0;
    OX_TEAM_FOR (i, OX_WALK_PROBES, lane)
        paths += ox_walk_probe(walk, ox_hash(walk->quest.start, i));
    paths = ox_team_sum(lane, paths) / OX_WALK_PROBES;
    const uint64_t words = 2 * (uint64_t)walk->quest.scene->vertices;
    return ox_decline(lane, paths / OX_WALK_PART / lane->sizes.reach[OX_BLOCK],
                      words < lane->sizes.words[OX_BLOCK] ? 0 : words);
}

// A block makes room for a larger ball until one fits, in fast memory while it can.
OX_ITEM void ox_walk_in_block(const ox_cycles_work *work, ox_walk *walk, ox_lane *lane) {
    const uint64_t vertices = work->scene.vertices;
    for (uint64_t ball = OX_MIN((uint32_t)OX_WALK_FIRST_BALL, ox_fast_words(lane) / 8);;
         ball *= 4) {
        const bool takes_all =
            2 * vertices < ox_fast_words(lane) || 2 * vertices <= ox_walk_words(ball, lane);
        const uint64_t words = takes_all ? 2 * vertices : ox_walk_words(ball, lane);
        ox_walk_lay_out(walk, words < ox_fast_words(lane) ? lane->fast : lane->workspace,
                        (uint32_t)(takes_all ? vertices : ball), lane);
        if (ox_walk_measure(walk, lane))
            break;
    }
    ox_walk_count(work, walk, lane);
}

// Whether short rows show that the item has no long cycle. A root needs two lower neighbours.
OX_ITEM bool ox_walk_is_dead_end(const ox_quest *quest) {
    const ox_run out = ox_run_of(&quest->scene->side[OX_OUT], quest->start);
    const ox_run in = ox_run_of(&quest->scene->side[OX_IN], quest->goal);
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
    ox_walk walk;
    walk.quest = ox_quest_of(work, i, work->scene.order != NULL);
    walk.longest = work->longest - !walk.quest.is_root;
    if (lane->tier == OX_THREAD || walk.quest.start == OX_NO_INDEX)
        return ox_walk_is_dead_end(&walk.quest);
    if (lane->tier == OX_BLOCK) {
        ox_walk_in_block(work, &walk, lane);
        return true;
    }
    const uint32_t ball = (OX_MIN(ox_fast_words(lane), 2048U) - 3 - 2 * ox_team_size(lane)) / 4;
    ox_walk_lay_out(&walk, lane->fast, OX_MIN(ball, work->scene.vertices), lane);
    return (ox_walk_measure(&walk, lane) && ox_walk_count(work, &walk, lane)) ||
           ox_walk_split(&walk, lane);
}

#endif
