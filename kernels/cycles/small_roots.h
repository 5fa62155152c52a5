// Cycles of lengths 2 to 5 of a root with few wedges, on one thread, by the sums that
// kernels/cycles/wedges.h explains.
//
// The wedges' ends go into plain lists, and a sum over a table becomes a count of the equal pairs
// of two lists. That is more comparisons, but no lane waits on another's probes. Where the root
// and its lower neighbours each have two rows alike, as in an undirected graph, one list is both.
#ifndef OX_KERNELS_CYCLES_SMALL_ROOTS_H
#define OX_KERNELS_CYCLES_SMALL_ROOTS_H

#include "kernels/cycles/query.h"

enum { OX_LIST_STEP = 4 }; // entries that are compared at a time

typedef struct __attribute__((aligned(16))) {
    ox_index ends[OX_MOST_THREAD_REACH + OX_LIST_STEP];
} ox_list_memory;

typedef struct {
    ox_query query;
    ox_run rows[OX_DIRECTIONS];
    uint32_t lower[OX_DIRECTIONS]; // a bit for each edge of a row that leads to a lower vertex
    uint32_t mutual;               // and for each of the out-row whose opposite exists
    ox_run lists[OX_DIRECTIONS];   // the wedges' lower ends, padded to a whole step
} ox_small_root;

// The pairs of an entry of each that are equal.
OX_ITEM uint32_t ox_list_matches(ox_run any, ox_run list) {
    uint32_t matches[OX_LIST_STEP] = {0, 0, 0, 0};
    OX_ROLLED
    for (uint32_t i = 0; i < any.length; i += OX_LIST_STEP) {
        ox_index some[OX_LIST_STEP];
        for (uint32_t k = 0; k < OX_LIST_STEP; k++)
            some[k] = i + k < any.length ? any.neighbours[i + k] : OX_NO_INDEX - 1;
        OX_ROLLED
        for (uint32_t j = 0; j < list.length; j += OX_LIST_STEP)
            for (uint32_t m = 0; m < OX_LIST_STEP; m++)
                for (uint32_t k = 0; k < OX_LIST_STEP; k++)
                    matches[k] += some[k] == list.neighbours[j + m];
    }
    return matches[0] + matches[1] + matches[2] + matches[3];
}

OX_ITEM uint32_t ox_list_copies(ox_index vertex, ox_run list) {
    uint32_t copies = 0;
    OX_ROLLED
    for (uint32_t j = 0; j < list.length; j += OX_LIST_STEP)
        for (uint32_t m = 0; m < OX_LIST_STEP; m++)
            copies += vertex == list.neighbours[j + m];
    return copies;
}

// Lists the wedges in one direction. Returns false if they are too many.
OX_ITEM bool ox_small_root_list(ox_small_root *root, uint32_t direction, ox_list_memory *memory,
                                const ox_lane *lane) {
    uint32_t count = 0;
    for (uint32_t left = root->lower[direction]; left != 0; left &= left - 1) {
        const ox_run next =
            ox_run_of(&root->query.view->adjacency[direction],
                      OX_READ(&root->rows[direction].neighbours[ox_lowest_bit(left)]));
        if (count + next.length > lane->sizes.reach[OX_THREAD])
            return false;
        OX_ROLLED
        for (uint32_t i = 0; i < next.length; i += OX_LIST_STEP) {
            // Loads without conditions, and all before any store, are in flight together.
            ox_index ends[OX_LIST_STEP];
            uint64_t orders[OX_LIST_STEP];
            for (uint32_t k = 0; k < OX_LIST_STEP; k++)
                ends[k] = OX_READ(&next.neighbours[OX_MIN(i + k, next.length - 1)]);
            for (uint32_t k = 0; k < OX_LIST_STEP; k++)
                orders[k] = OX_READ(&root->query.view->order[ends[k]]);
            for (uint32_t k = 0; k < OX_LIST_STEP; k++)
                if ((i + k < next.length) & (orders[k] < root->query.top))
                    memory->ends[count++] = ends[k];
        }
    }
    for (uint32_t k = 0; k + 1 < OX_LIST_STEP; k++)
        memory->ends[count + k] = OX_NO_INDEX;
    root->lists[direction].neighbours = memory->ends;
    root->lists[direction].length = count;
    return true;
}

// Lists the wedges of so many directions. Returns false if the root is not small.
OX_ITEM bool ox_small_root_prepare(ox_small_root *root, uint32_t directions,
                                   ox_list_memory memory[OX_DIRECTIONS], const ox_lane *lane) {
    const ox_run out = root->rows[OX_OUT], in = root->rows[OX_IN];
    if (OX_MAX(out.length, in.length) > OX_SMALL_ROW)
        return false;
    uint64_t twins = root->query.top;
    for (uint32_t i = 0; i < OX_MAX(out.length, in.length); i++) {
        const ox_index ahead = OX_READ(&out.neighbours[OX_MIN(i, out.length - 1)]);
        const ox_index behind = OX_READ(&in.neighbours[OX_MIN(i, in.length - 1)]);
        const uint64_t *order = root->query.view->order, top = root->query.top;
        const uint64_t its = OX_READ(&order[ahead]);
        twins &= its < top ? its : 1;
        root->lower[OX_OUT] |= (uint32_t)((i < out.length) & (its < top)) << i;
        root->lower[OX_IN] |= (uint32_t)((i < in.length) & (OX_READ(&order[behind]) < top)) << i;
        root->mutual |= (uint32_t)(i < out.length && (ahead == behind || ox_run_holds(in, ahead)))
                        << i;
    }
    if (directions >= 1 && !ox_small_root_list(root, OX_OUT, &memory[OX_OUT], lane))
        return false;
    if (directions == OX_DIRECTIONS && twins % 2 != 0)
        root->lists[OX_IN] = root->lists[OX_OUT];
    return directions < OX_DIRECTIONS || twins % 2 != 0 ||
           ox_small_root_list(root, OX_IN, &memory[OX_IN], lane);
}

OX_ITEM ox_small_root ox_small_root_of(const ox_queries *queries, uint64_t i) {
    const ox_query query = ox_query_of(queries, i, true);
    const ox_small_root root = {query,
                                {ox_run_of(&queries->view.own[OX_OUT], query.start),
                                 ox_run_of(&queries->view.own[OX_IN], query.start)},
                                {0, 0},
                                0,
                                {{NULL, 0, 0}, {NULL, 0, 0}}};
    return root;
}

// Up to length 4, or as far as the wedges of so many directions give.
OX_ITEM bool ox_small_root_count(const ox_queries *queries, uint64_t i, uint32_t directions,
                                 ox_lane *lane) {
    ox_list_memory memory[OX_DIRECTIONS];
    ox_small_root root = ox_small_root_of(queries, i);
    if (root.rows[OX_OUT].length == 0 || root.rows[OX_IN].length == 0)
        return true;
    if (!ox_small_root_prepare(&root, directions, memory, lane))
        return false;
    if (!queries->second_hops_only)
        ox_tally_mutuals(lane, ox_count_bits(root.mutual),
                         ox_count_bits(root.mutual & root.lower[OX_OUT]));
    if (directions >= 1)
        lane->tally[OX_CYCLES_OF_3] += ox_list_matches(root.rows[OX_IN], root.lists[OX_OUT]);
    if (directions == 2)
        lane->tally[OX_CYCLES_WALKS_OF_4] += ox_list_matches(root.lists[OX_IN], root.lists[OX_OUT]);
    lane->tally[OX_CYCLES_WORK] += root.lists[OX_OUT].length + root.lists[OX_IN].length;
    return true;
}

OX_ITEM bool ox_cycles_triangles_small(const ox_queries *queries, uint64_t i, ox_lane *lane) {
    return ox_small_root_count(queries, i, queries->longest >= 3, lane);
}

OX_ITEM bool ox_cycles_squares_small(const ox_queries *queries, uint64_t i, ox_lane *lane) {
    return ox_small_root_count(queries, i, OX_DIRECTIONS, lane);
}

// Of the triangles whose first corner is p, those whose edge p->q is mutual.
OX_ITEM uint32_t ox_small_root_twice(const ox_small_root *root, ox_index p, uint32_t triangles) {
    const ox_graph_view *view = root->query.view;
    const ox_run next = ox_run_of(&view->adjacency[OX_OUT], p);
    if (view->mutuals[p] == next.length)
        return triangles;
    uint32_t twice = 0;
    for (uint32_t i = 0; i < next.length; i++)
        twice += ox_closes_mutually(&root->query, root->rows[OX_IN], p, next.neighbours[i]);
    return twice;
}

OX_ITEM void ox_small_root_correct(const ox_small_root *root, ox_lane *lane) {
    const ox_run out = root->rows[OX_OUT], in = root->rows[OX_IN];
    const uint32_t *mutuals = root->query.view->mutuals;
    const uint64_t higher = ox_count_bits(root->mutual & ~root->lower[OX_OUT]);
    uint64_t wrong = 0;
    for (uint32_t left = root->lower[OX_IN]; left != 0; left &= left - 1) {
        const uint32_t i = ox_lowest_bit(left);
        wrong += ox_list_copies(in.neighbours[i], root->lists[OX_OUT]) *
                 (higher + mutuals[in.neighbours[i]] - ox_is_mutual(in, out, i));
    }
    for (uint32_t left = root->lower[OX_OUT]; left != 0; left &= left - 1) {
        const uint32_t i = ox_lowest_bit(left),
                       triangles = ox_list_copies(out.neighbours[i], root->lists[OX_IN]);
        const uint64_t others = mutuals[out.neighbours[i]] - (root->mutual >> i & 1);
        wrong += triangles * others;
        if (triangles * others > 0)
            lane->tally[OX_CYCLES_TWICE_FALSE] +=
                ox_small_root_twice(root, out.neighbours[i], triangles);
    }
    lane->tally[OX_CYCLES_FALSE_PENTAGONS] += wrong;
}

OX_ITEM bool ox_cycles_pentagons_small(const ox_queries *queries, uint64_t i, ox_lane *lane) {
    ox_list_memory memory[OX_DIRECTIONS];
    ox_small_root root = ox_small_root_of(queries, i);
    if (root.rows[OX_OUT].length == 0 || root.rows[OX_IN].length == 0)
        return true;
    if (!ox_small_root_prepare(&root, OX_DIRECTIONS, memory, lane))
        return false;
    const ox_run ahead = root.lists[OX_OUT], behind = root.lists[OX_IN];
    if (ahead.length * behind.length > 16 * lane->sizes.reach[OX_THREAD])
        return false;
    for (uint32_t j = 0; j < ahead.length; j++) {
        const ox_run next = ox_run_of(&queries->view.adjacency[OX_OUT], ahead.neighbours[j]);
        lane->tally[OX_CYCLES_WALKS_OF_5] += ox_list_matches(next, behind);
        lane->tally[OX_CYCLES_WORK] += next.length;
    }
    ox_small_root_correct(&root, lane);
    return true;
}

#endif
