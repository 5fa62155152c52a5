// A root's cycles of length 5, counted without visiting each.
//
// With F[x] wedges r->a->x and B[y] wedges y->b->r over lower vertices, each edge x->y closes
// F[x] B[y] walks. One that is no cycle is a triangle with a 2-cycle hung on one corner. Those are
// counted from the triangle's top t instead. With m(v) for v's mutual neighbours, the triangle
// t->p->q stands for m(p) + m(q) of them, and one for each mutual neighbour of t that is higher,
// less one for each of its own three edges that is mutual.
//
// A root is split by x. Each part builds both tables, which is a hop cheaper than the sum.
#ifndef OX_KERNELS_CYCLES_PENTAGONS_H
#define OX_KERNELS_CYCLES_PENTAGONS_H

#include "kernels/cycles/wedges.h"

OX_ITEM bool ox_pentagons_is_ours(ox_index x, const ox_lane *lane) {
    return x != OX_NO_INDEX && (lane->tier != OX_BLOCK || x % lane->parts == lane->part);
}

OX_ITEM void ox_pentagons_sum(const ox_wedges *wedges, const ox_hash_table tables[OX_DIRECTIONS],
                              ox_lane *lane) {
    ox_wide_sum walks = {0, 0};
    OX_TEAM_ROUNDS (slot, tables[OX_OUT].size, lane) {
        ox_index x = 0;
        const uint32_t paths = ox_hash_table_slot(&tables[OX_OUT], slot, &x);
        ox_run next = ox_run_of(&wedges->quest.scene->adjacency[OX_OUT],
                                paths > 0 && ox_pentagons_is_ours(x, lane) ? x : OX_NO_INDEX);
        next.tag = paths;
        lane->tally[OX_CYCLES_WORK] += next.length;
        OX_SHARE_RUNS(next, lane, y, to_x,
                      ox_wide_add(&walks, (uint64_t)to_x * ox_hash_table_get(&tables[OX_IN], y)));
    }
    ox_tally_wide(lane, 5, walks);
}

// F[q] triangles have the last corner q, and B[p] the first corner p. Only for their edges p->q
// must each be visited, and only if some of p's edges are mutual and others not.
OX_ITEM void ox_pentagons_correct(const ox_wedges *wedges,
                                  const ox_hash_table tables[OX_DIRECTIONS], ox_lane *lane) {
    const ox_scene *scene = wedges->quest.scene;
    const ox_run out = wedges->first[OX_OUT], in = wedges->first[OX_IN];
    const ox_mutuals own = ox_wedges_mutuals(wedges, lane);
    ox_wide_sum wrong = {0, 0};
    OX_TEAM_FOR (i, in.length, lane) {
        const ox_index q = ox_wedges_middle(wedges, OX_IN, i);
        if (ox_pentagons_is_ours(q, lane))
            ox_wide_add(&wrong,
                        ox_hash_table_get(&tables[OX_OUT], q) *
                            (own.all - own.lower + scene->mutuals[q] - ox_is_mutual(in, out, i)));
    }
    uint64_t twice = 0;
    OX_TEAM_ROUNDS (i, out.length, lane) {
        const ox_index p = ox_wedges_middle(wedges, OX_OUT, i);
        const uint64_t triangles =
            ox_pentagons_is_ours(p, lane) ? ox_hash_table_get(&tables[OX_IN], p) : 0;
        const uint32_t others = triangles > 0 ? scene->mutuals[p] - ox_is_mutual(out, in, i) : 0;
        ox_wide_add(&wrong, triangles * others);
        ox_run next = ox_run_of(&scene->adjacency[OX_OUT], others > 0 ? p : OX_NO_INDEX);
        if (others > 0 && scene->mutuals[p] == next.length) {
            twice += triangles;
            next.length = 0;
        }
        OX_SHARE_RUNS(next, lane, q, from,
                      twice += ox_closes_mutually(&wedges->quest, in, from, q));
    }
    ox_tally_wide(lane, OX_CYCLES_FALSE_PENTAGONS, wrong);
    lane->tally[OX_CYCLES_TWICE_FALSE] += twice;
}

OX_ITEM void ox_pentagons_count_in(uint32_t *memory, const ox_wedges *wedges,
                                   const ox_spread spread[OX_DIRECTIONS],
                                   const uint32_t words[OX_DIRECTIONS], ox_lane *lane) {
    const ox_hash_table ahead = ox_hash_table_new(memory, words[OX_OUT], spread[OX_OUT], lane);
    const ox_hash_table tables[OX_DIRECTIONS] = {
        ahead, ox_hash_table_new(memory + words[OX_OUT], words[OX_IN], spread[OX_IN], lane)};
    ox_wedges_enter(wedges, OX_OUT, &tables[OX_OUT], lane);
    ox_wedges_enter(wedges, OX_IN, &tables[OX_IN], lane);
    ox_pentagons_sum(wedges, tables, lane);
    ox_pentagons_correct(wedges, tables, lane);
}

// Heavy item: a root. It asks for at most two words of workspace for each vertex.
OX_ITEM bool ox_cycles_pentagons(const ox_cycles_work *work, uint64_t i, ox_lane *lane) {
    const ox_wedges wedges = ox_wedges_of(work, i);
    if (wedges.first[OX_OUT].length == 0 || wedges.first[OX_IN].length == 0)
        return true;
    const ox_spread spread[OX_DIRECTIONS] = {ox_wedges_gauge(&wedges, OX_OUT, true, lane),
                                             ox_wedges_gauge(&wedges, OX_IN, true, lane)};
    const uint32_t room = ox_shared_words(lane);
    const uint32_t words[OX_DIRECTIONS] = {(uint32_t)ox_hash_table_words(spread[OX_OUT], room / 2),
                                           (uint32_t)ox_hash_table_words(spread[OX_IN], room / 2)};
    const bool sampled = ox_wedges_were_sampled(&wedges, lane),
               fits = words[OX_OUT] + words[OX_IN] <= room;
    if (!sampled && (words[OX_OUT] == 0 || words[OX_IN] == 0))
        return true;

    const uint64_t ahead = spread[OX_OUT].count, both = ahead + spread[OX_IN].count;
    const uint64_t third_hops =
        OX_MIN(ahead, (uint64_t)words[OX_OUT]) * (ahead / wedges.first[OX_OUT].length + 1);
    if (lane->tier != OX_BLOCK &&
        (sampled || !fits || ox_beyond_reach(lane, (both + third_hops) / 4))) {
        const uint64_t most = 2 * (uint64_t)work->scene.vertices,
                       block_room = lane->sizes.words[OX_BLOCK];
        // With more room, one table may turn direct and take up to half of it.
        const uint64_t needed =
            sampled ? most : OX_MIN(words[OX_OUT] + words[OX_IN] + block_room / 2, most);
        return ox_decline(lane,
                          third_hops / OX_MAX(4 * both, (uint64_t)lane->sizes.reach[OX_BLOCK]),
                          needed > block_room ? needed : 0);
    }
    if (fits)
        ox_pentagons_count_in(lane->shared, &wedges, spread, words, lane);
    else
        ox_pentagons_count_in(lane->workspace, &wedges, spread, words, lane);
    return true;
}

#endif
