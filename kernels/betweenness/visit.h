// What Brandes' algorithm does at one vertex for one source (J. Math. Sociol. 25, 2001). A team of
// any size can do each, by scanning a row, so there are no lists of parents.
#ifndef OX_KERNELS_BETWEENNESS_VISIT_H
#define OX_KERNELS_BETWEENNESS_VISIT_H

#include "kernels/betweenness/numbers.h"

#define OX_UNSEEN UINT32_MAX

enum { OX_SEARCH_WORK, OX_SEARCH_OVERFLOWS, OX_SEARCH_POST }; // tallies

// One source's arrays over the vertices. It needs either of the first two.
typedef struct {
    uint32_t *depth;      // in hops, or OX_UNSEEN
    const uint32_t *near; // a bit for those up to the nearer of the two levels in hand
    // How many shortest paths reach the vertex; once it is closed, what each of those carries.
    ox_vast *paths;
    uint32_t *queue, *tail; // of the vertices that were reached, level by level
    ox_zones zones;
} ox_search;

// Whether the search goes on from a vertex that it has reached: from no zone but its own start.
OX_ITEM bool ox_search_may_leave(const ox_search *search, ox_index vertex) {
    return !ox_is_zone(search->zones, vertex) ||
           (search->depth != NULL ? search->depth[vertex] == 0 : vertex == search->queue[0]);
}

OX_ITEM bool ox_has_bit(const uint32_t *bits, ox_index vertex) {
    return bits[vertex / 32] >> vertex % 32 & 1;
}

// The ends of a lane's next turns in a row, from place `first`; past the row, the row's vertex.
OX_ITEM void ox_fetch_ends(ox_run run, uint32_t first, const ox_lane *lane, ox_index *ends) {
    for (uint32_t i = 0, at = first; i < OX_IN_FLIGHT; i++, at += ox_team_size(lane))
        ends[i] = OX_IN_FLIGHT == 1 || at < run.length ? OX_READ(run.neighbours + at) : run.tag;
}

#define OX_TEAM_FETCHES(first, run, lane)                                        \
    OX_ROLLED for (uint32_t first = ox_lane_index(lane); (first) < (run).length; \
                   (first) += OX_IN_FLIGHT * ox_team_size(lane))

// The paths of those ends that precede the row's vertex on a shortest path, or follow it; else 0.
OX_ITEM void ox_fetch_paths(const ox_search *search, ox_run run, uint32_t first, bool further,
                            const ox_lane *lane, ox_vast *paths) {
    ox_index ends[OX_IN_FLIGHT];
    ox_fetch_ends(run, first, lane, ends);
    for (uint32_t i = 0; i < OX_IN_FLIGHT; i++) {
        const bool is_next =
            search->depth == NULL
                ? ox_has_bit(search->near, ends[i]) != further
                : search->depth[ends[i]] == search->depth[run.tag] + (further ? 1 : UINT32_MAX);
        paths[i] = is_next && (further || ox_search_may_leave(search, ends[i]))
                       ? search->paths[ends[i]]
                       : 0;
    }
}

// Counts the paths to a vertex from those to its in-neighbours; 0 if there are none. Small counts
// add up as integers; others take a second scan, relative to the largest.
OX_ITEM ox_vast ox_count_paths(const ox_search *search, ox_run in, const ox_lane *lane) {
    ox_vast paths[OX_IN_FLIGHT];
    uint64_t whole = 0;
    uint32_t top = 0; // the upper half of the largest
    OX_TEAM_FETCHES (first, in, lane) {
        ox_fetch_paths(search, in, first, false, lane, paths);
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++) {
            top = OX_MAX(top, (uint32_t)(paths[i] >> 32));
            whole += ox_vast_small(paths[i]);
        }
    }
    whole = ox_team_sum(lane, whole);
    const ox_vast small = whole == 0 ? 0 : ox_vast_of((double)(int64_t)whole, 0);
    if (!ox_team_any(lane, ox_vast_exponent((uint64_t)top << 32) >= OX_SMALL_EXPONENTS))
        return small;
    const int64_t exponent = ox_vast_exponent((uint64_t)ox_team_max32(lane, top) << 32);
    ox_fixed sum = {0, 0};
    OX_TEAM_FETCHES (first, in, lane) {
        ox_fetch_paths(search, in, first, false, lane, paths);
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++)
            if (paths[i] != 0)
                ox_fixed_add(&sum, ox_vast_over(paths[i], exponent));
    }
    sum = ox_team_sum_fixed(lane, sum);
    return exponent < OX_SMALL_EXPONENTS
               ? small
               : ox_vast_of(ox_fixed_value(sum), OX_MIN(exponent, (int64_t)OX_VAST_MOST_EXPONENT));
}

OX_ITEM void ox_keep_paths(const ox_search *search, ox_index vertex, ox_vast paths,
                           uint64_t *tally) {
    search->paths[vertex] = paths;
    tally[OX_SEARCH_OVERFLOWS] += ox_vast_exponent(paths) >= OX_VAST_MOST_EXPONENT;
}

// The source's dependency on a vertex, through its successors, which must be closed.
OX_ITEM ox_fixed ox_depend(const ox_search *search, ox_run out, const ox_lane *lane) {
    const ox_vast own = search->paths[out.tag];
    ox_fixed sum = {0, 0};
    OX_TEAM_FETCHES (first, out, lane) {
        ox_vast carried[OX_IN_FLIGHT];
        ox_fetch_paths(search, out, first, true, lane, carried);
        const int64_t exponent = ox_vast_exponent(own);
        for (uint32_t i = 0; i < OX_IN_FLIGHT; i++)
            if (carried[i] != 0)
                ox_fixed_add(&sum,
                             ox_vast_over(own, exponent) * ox_vast_over(carried[i], -exponent));
    }
    return ox_team_sum_fixed(lane, sum);
}

// Where dependencies go: OX_TOTAL_WORDS for each vertex.
typedef struct {
    uint64_t *words;
    uint64_t sign;
} ox_totals;

// One lane does this, with the whole dependency.
OX_ITEM void ox_close(const ox_search *search, ox_index vertex, ox_fixed dependency,
                      ox_totals totals) {
    const int64_t exponent = ox_vast_exponent(search->paths[vertex]);
    search->paths[vertex] =
        ox_vast_of((1 + ox_fixed_value(dependency)) / ox_vast_over(search->paths[vertex], exponent),
                   -exponent);
    ox_total_add(totals.words + (uint64_t)vertex * OX_TOTAL_WORDS, dependency, totals.sign);
}

// Whether a change to an edge alters a source's shortest paths, by its hops to the edge's two ends.
OX_ITEM bool ox_affects(ox_operation operation, uint32_t to_source, uint32_t to_target) {
    return operation == OX_DELETE ? to_target == to_source + 1 : to_target > to_source;
}

#endif
