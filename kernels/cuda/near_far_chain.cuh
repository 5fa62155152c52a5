// Running ahead along a chain: vertices that each have one out-edge, beside any back to the last.
//
// Nothing hides the latency of a flood that is one chain. But the length of a path is a true offer
// whether or not the offers before it are taken. So a warp first walks the chain, which only reads,
// and then makes all its offers at once.
#ifndef OX_KERNELS_CUDA_NEAR_FAR_CHAIN_CUH
#define OX_KERNELS_CUDA_NEAR_FAR_CHAIN_CUH

#include "kernels/cuda/near_far_warp.cuh"

constexpr uint32_t chain_hops = 31; // the last lane is for the first vertex's other edge

// A lane's part of a walk.
struct chain_part {
    ox_hop hop;
    bool exists;
    bool is_passed; // the walk went on through its target
};

// A vertex's row if it has one edge or two; a single one counts as both.
struct short_row {
    ox_index neighbours[2]; // OX_NO_INDEX for any other row, and for a ghost's
    double weights[2];
};

OX_ITEM short_row read_short_row(const ox_local_graph &local, ox_row row, uint32_t objective) {
    const ox_arena *arena = &local.adjacency[OX_OUT].arena;
    const ox_offset last = row.start + row.length - 1;
    if (row.length != 1 && row.length != 2)
        return {{OX_NO_INDEX, OX_NO_INDEX}, {}};
    return {{arena->neighbours[row.start], arena->neighbours[last]},
            {ox_weight(arena, row.start, objective), ox_weight(arena, last, objective)}};
}

// Chains are often numbered along their length, so the lanes read 32 consecutive vertices at a
// time.
struct row_window {
    ox_index first;
    short_row mine;
};

OX_ITEM short_row row_after(const ox_local_graph &local, row_window &window, const ox_link &link) {
    if (link.target - window.first >= 32) {
        window.first = link.target - (link.target > link.source ? 0 : min(link.target, 31u));
        const ox_index vertex = window.first + my_lane();
        const bool is_mine = vertex < local.id_map.count && ox_is_owned(&local, vertex);
        window.mine = read_short_row(
            local, is_mine ? local.adjacency[OX_OUT].rows[vertex] : ox_row{}, link.objective);
    }
    const auto of_target = [&](auto value) {
        return __shfl_sync(ox_all_lanes, value, link.target - window.first);
    };
    const short_row &mine = window.mine;
    return {{of_target(mine.neighbours[0]), of_target(mine.neighbours[1])},
            {of_target(mine.weights[0]), of_target(mine.weights[1])}};
}

OX_ITEM ox_link branch_of(const short_row &from, ox_index source, uint32_t objective, bool second) {
    return {source, second ? from.neighbours[1] : from.neighbours[0], objective,
            second ? from.weights[1] : from.weights[0]};
}

// From an entry of one or two edges, towards the farther end.
static __device__ __noinline__ chain_part walk_chain(const ox_near_far &flood, entry from) {
    const uint32_t objective = from.shape % OX_MAX_OBJECTIVES;
    short_row here =
        read_short_row(flood.local, {from.start, from.shape / OX_MAX_OBJECTIVES, 0}, objective);
    const auto label_of = [&](ox_index vertex) {
        return ox_load64(&flood.forest.distance[ox_slot_of(&flood.forest, vertex, objective)]);
    };
    const bool is_single = here.neighbours[0] == here.neighbours[1];
    const bool goes_second = __shfl_sync(
        ox_all_lanes, !is_single && label_of(here.neighbours[1]) > label_of(here.neighbours[0]), 0);
    ox_hop hop = {branch_of(here, from.vertex, objective, goes_second), from.label, true};
    ox_hop mine = {branch_of(here, from.vertex, objective, !goes_second), from.label, true};
    row_window window = {OX_NO_INDEX - 32, {}};
    uint32_t hops = 0;
    for (;;) {
        if (my_lane() == hops)
            mine = hop;
        if (++hops == chain_hops)
            break;
        here = row_after(flood.local, window, hop.link);
        const bool first_is_back = here.neighbours[0] == hop.link.source;
        const bool is_alone = here.neighbours[0] == here.neighbours[1];
        if (here.neighbours[0] == OX_NO_INDEX ||
            is_alone == (first_is_back || here.neighbours[1] == hop.link.source))
            break;
        hop.label = ox_offer(&flood.forest, OX_DISTANCES, hop.link, hop.label);
        hop.link = branch_of(here, hop.link.target, objective, first_is_back);
    }
    return {mine, my_lane() < hops || (my_lane() == chain_hops && !is_single),
            my_lane() + 1 < hops};
}

OX_ITEM bool is_at_chain(const walker &warp) {
    return warp.rule.measure == OX_DISTANCES && !warp.rule.cutting && warp.tail - warp.head == 1 &&
           warp.memory.shapes[warp.head % queue_size] / OX_MAX_OBJECTIVES <= 2;
}

// Expands the queue's only entry, and the chain beyond it.
OX_ITEM void expand_chain(walker &warp) {
    const chain_part part = walk_chain(warp.flood, entry_of_lane(peek(warp, 1), 0));
    warp.head++;
    ox_visit visit = {};
    ox_row row = {};
    if (part.exists) {
        visit = ox_flood_follow(&warp.flood, warp.rule, &warp.tide, part.hop, &warp.found);
        visit.expand = visit.expand && !part.is_passed;
        row = fetch_row(warp.flood, part.hop.link.target);
        warp.found.work++;
    }
    act_on(warp, visit, row);
}

#endif
