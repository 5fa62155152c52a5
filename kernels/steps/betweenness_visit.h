// What Brandes' algorithm does at one vertex for one source (J. Math. Sociol. 25, 2001). A team of
// any size can do each, by scanning a row, so there are no lists of parents.
#ifndef OX_KERNELS_STEPS_BETWEENNESS_VISIT_H
#define OX_KERNELS_STEPS_BETWEENNESS_VISIT_H

#include "kernels/steps/betweenness_numbers.h"

#define OX_UNSEEN UINT32_MAX

enum { OX_SEARCH_WORK, OX_SEARCH_OVERFLOWS, OX_SEARCH_POST }; // tallies

// One source's arrays over the vertices.
typedef struct {
    uint32_t *depth; // in hops, or OX_UNSEEN
    ox_vast *paths;  // how many shortest paths reach the vertex; once it is closed, what each of
                     // those carries
    uint32_t *queue, *tail; // of the vertices that were reached, level by level
} ox_search;

// Counts the paths to a vertex from those to its in-neighbours. Small counts add up as integers;
// others take a second scan, relative to the largest.
OX_ITEM ox_vast ox_count_paths(const ox_search *search, ox_run in, const ox_lane *lane) {
    const uint32_t above = search->depth[in.tag] - 1;
    uint64_t whole = 0, largest = 0;
    OX_TEAM_FOR (i, in.length, lane) {
        if (search->depth[in.ends[i]] != above)
            continue;
        const ox_vast paths = search->paths[in.ends[i]];
        largest = OX_MAX(largest, paths);
        whole += ox_vast_exponent(paths) < 31 ? (uint64_t)(int64_t)ox_vast_over(paths, 0) : 0;
    }
    const int64_t exponent = ox_vast_exponent(~ox_team_min(lane, ~largest));
    if (exponent < 31)
        return ox_vast_of((double)(int64_t)ox_team_sum(lane, whole), 0);
    ox_fixed sum = {0, 0};
    OX_TEAM_FOR (i, in.length, lane)
        if (search->depth[in.ends[i]] == above)
            ox_fixed_add(&sum, ox_vast_over(search->paths[in.ends[i]], exponent));
    return ox_vast_of(ox_fixed_value(ox_team_sum_fixed(lane, sum)),
                      OX_MIN(exponent, (int64_t)OX_VAST_MOST_EXPONENT));
}

OX_ITEM void ox_keep_paths(const ox_search *search, ox_index vertex, ox_vast paths,
                           uint64_t *tally) {
    search->paths[vertex] = paths;
    tally[OX_SEARCH_OVERFLOWS] += ox_vast_exponent(paths) >= OX_VAST_MOST_EXPONENT;
}

// The source's dependency on a vertex, through its successors on this rank, which must be closed.
OX_ITEM ox_fixed ox_depend(const ox_search *search, const ox_slice *slice, ox_run out,
                           const ox_lane *lane) {
    const uint32_t below = search->depth[out.tag] + 1;
    const int64_t exponent = ox_vast_exponent(search->paths[out.tag]);
    const double paths = ox_vast_over(search->paths[out.tag], exponent);
    ox_fixed sum = {0, 0};
    OX_TEAM_FOR (i, out.length, lane)
        if (search->depth[out.ends[i]] == below && ox_is_owned(slice, out.ends[i]))
            ox_fixed_add(&sum, paths * ox_vast_over(search->paths[out.ends[i]], -exponent));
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
