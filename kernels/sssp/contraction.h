// Kernels for the steps of src/sssp/contraction.c, in their order.
//
// Distances here are doubles, and infinite if unreached.
#ifndef OX_KERNELS_SSSP_CONTRACTION_H
#define OX_KERNELS_SSSP_CONTRACTION_H

#include <math.h>

#include "kernels/sssp/stepping.h"

// The entries of a list whose memory is prefetched ahead. So many zeroed ones follow each list.
enum { OX_HIERARCHY_AHEAD = 24 };

// An arc to a vertex from one that was eliminated before it. It makes a triangle with each other
// arc from `first` to `end`.
typedef struct {
    uint32_t arc, first, end;
} ox_lower_arc;

// An edge that the graph had when the hierarchy was built.
typedef struct {
    ox_index tail, tail_position;
    uint32_t weight; // the index of its arc's, in the direction of the edge
} ox_hierarchy_edge;

// The shape of a hierarchy, which no weight affects. It numbers the vertices by *position*: the
// core comes first, and then the levels from the last that was eliminated to the first. An
// eliminated vertex has an arc to each neighbour that it had then, and those are all neighbours of
// each other. A vertex of the core has one to each neighbour that is left.
typedef struct {
    ox_index vertices, core;
    uint32_t arcs;
    ox_index *position_of;    // by index
    uint32_t *edge_starts;    // by index, and their end
    ox_hierarchy_edge *edges; // by target, and then from the highest-named tail down
    ox_name *names;           // by position
    ox_row *rows;             // by position
    ox_index *heads;          // by arc; those of a row ascend
    uint32_t *lower_starts;   // by position, and their end
    ox_lower_arc *lower_arcs;
} ox_hierarchy_shape;

// A hierarchy with the weights of one objective.
typedef struct {
    ox_local_graph local;
    ox_hierarchy_shape shape;
    uint32_t objective;
    // The shortest way along each arc through eliminated vertices, and after those the ways back.
    double *arc_weights;
    double *edge_weights;
    ox_index first; // the position of a launch's first item
} ox_customized;

OX_ITEM ox_zones ox_zones_by_position(const ox_customized *hierarchy) {
    const ox_zones zones = {hierarchy->shape.names, hierarchy->local.first_thru};
    return zones;
}

// The greatest weight, and the least *unit*: the power of two that is a weight's lowest set bit.
typedef struct {
    uint64_t greatest, unit_complement; // as bits, zero at first
} ox_weight_range;

typedef struct {
    ox_local_graph local;
    ox_weight_range *range; // out
} ox_weight_range_work;

// Item: a vertex.
OX_ITEM void ox_find_weight_range(const ox_weight_range_work *work, uint64_t vertex,
                                  ox_lane *lane) {
    const uint64_t fraction_bits = ((uint64_t)1 << 52) - 1;
    const ox_adjacency *out = &work->local.adjacency[OX_OUT];
    const ox_row row = out->rows[vertex];
    ox_weight_range range = {0, 0};
    for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
        for (uint32_t k = 0; k < out->arena.objectives; k++) {
            const double weight = ox_weight(&out->arena, edge, k);
            if (weight == 0)
                continue;
            const uint64_t bits = ox_bits_of(weight);
            const double above_unit =
                (bits & fraction_bits) != 0 ? ox_double_of(bits & (bits - 1)) : 0;
            range.greatest = OX_MAX(range.greatest, bits);
            range.unit_complement = OX_MAX(range.unit_complement, ~ox_bits_of(weight - above_unit));
        }
    }
    if (range.greatest > ox_load64(&work->range->greatest))
        ox_atomic_max64(&work->range->greatest, range.greatest);
    if (range.unit_complement > ox_load64(&work->range->unit_complement))
        ox_atomic_max64(&work->range->unit_complement, range.unit_complement);
}

// Item: an arc, in one direction.
OX_ITEM void ox_clear_arcs(const ox_customized *hierarchy, uint64_t i, ox_lane *lane) {
    hierarchy->arc_weights[i] = HUGE_VAL;
}

enum { OX_EDGES_NOT_COVERED };

// Item: a vertex. Gives the edges to it, and their arcs, the graph's weights. Tallies
// OX_EDGES_NOT_COVERED.
OX_ITEM void ox_load_edges(const ox_customized *hierarchy, uint64_t vertex, ox_lane *lane) {
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_adjacency *in = &hierarchy->local.adjacency[OX_IN];
    const ox_row row = in->rows[vertex];
    const uint32_t first = shape->edge_starts[vertex];
    uint32_t covered = 0;
    for (uint32_t i = first; i < shape->edge_starts[vertex + 1]; i++) {
        const ox_hierarchy_edge edge = shape->edges[i];
        OX_PREFETCH(&hierarchy->arc_weights[shape->edges[i + OX_HIERARCHY_AHEAD].weight]);
        // Names mostly ascend with the indices.
        ox_offset at = row.start + row.length - 1 - (i - first);
        if (i - first >= row.length || in->arena.neighbours[at] != edge.tail)
            at = ox_row_find(in, row, edge.tail);
        covered += at != OX_NO_EDGE;
        hierarchy->arc_weights[edge.weight] = hierarchy->edge_weights[i] =
            at != OX_NO_EDGE ? ox_weight(&in->arena, at, hierarchy->objective) : HUGE_VAL;
    }
    lane->tally[OX_EDGES_NOT_COVERED] += row.length - covered;
}

// Item: a vertex of one level or of the core, once those eliminated before it are done. Each of its
// arcs takes the least over its lower triangles. The core needs no ways back, since it has the
// arcs.
OX_ITEM void ox_customize(const ox_customized *hierarchy, uint64_t i, ox_lane *lane) {
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_index position = hierarchy->first + (ox_index)i;
    double *out = hierarchy->arc_weights, *in = out + shape->arcs;
    for (uint32_t j = shape->lower_starts[position]; j < shape->lower_starts[position + 1]; j++) {
        const ox_lower_arc lower = shape->lower_arcs[j];
        const uint32_t later = shape->lower_arcs[j + OX_HIERARCHY_AHEAD / 2].first;
        OX_PREFETCH(&shape->heads[later]);
        OX_PREFETCH(&out[later]);
        OX_PREFETCH(&in[later]);
        const double down = in[lower.arc], up = out[lower.arc];
        ox_offset own = shape->rows[position].start;
        for (uint32_t arc = lower.first; arc < lower.end; arc++) {
            if (arc == lower.arc)
                continue;
            while (shape->heads[own] < shape->heads[arc])
                own++;
            out[own] = OX_MIN(out[own], down + out[arc]);
            if (position >= shape->core)
                in[own] = OX_MIN(in[own], in[arc] + up);
        }
    }
}

// Sources go through the sweep side by side, so many as fill a cache line.
enum { OX_SWEPT = 8 };

// The distance at which a path may *leave* a vertex: a zone's is infinite but in its own tree.
typedef struct __attribute__((aligned(64))) {
    double of[OX_SWEPT];
} ox_departures;

typedef struct {
    ox_customized hierarchy;
    const ox_whole_forest *forests;
    uint32_t count;              // of those; for the sweep at most OX_SWEPT
    double *of_core;             // the departures, by forest and then position
    ox_departures *swept;        // by position
    ox_forest_outcome *outcomes; // by forest
} ox_sweep_work;

OX_ITEM bool ox_step_cores_small(const ox_sweep_work *work, uint64_t i, ox_lane *lane) {
    return false;
}

// Balanced item: a forest. Writes `of_core`.
OX_ITEM bool ox_step_cores(const ox_sweep_work *work, uint64_t i, ox_lane *lane) {
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    if (lane->tier != OX_BLOCK)
        return ox_decline(lane, 1, ox_stepping_words(shape->core));
    if (ox_lane_index(lane) != 0)
        return true;
    const ox_index source = ox_id_map_find(&hierarchy->local.id_map, work->forests[i].source);
    const ox_adjacency arcs = {shape->rows,
                               {shape->heads, hierarchy->arc_weights, 1, sizeof(double)}};
    ox_stepping search = ox_stepping_in(lane->workspace, shape->core);
    search.out = arcs;
    search.zones = ox_zones_by_position(hierarchy);
    search.source = shape->position_of[source];
    lane->tally[OX_STEPPING_VISITED] += ox_stepping_search(&search, lane);
    for (ox_index position = 0; position < shape->core; position++) {
        const bool is_closed = ox_is_zone(search.zones, position) && position != search.source;
        work->of_core[i * shape->core + position] =
            is_closed ? HUGE_VAL
                      : ox_double_of(ox_shown_distance(ox_stepping_distance(&search, position)));
    }
    return true;
}

// Item: a vertex of the core or of one level, once those before it are done. Writes `swept`.
OX_ITEM void ox_sweep(const ox_sweep_work *work, uint64_t i, ox_lane *lane) {
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_index position = hierarchy->first + (ox_index)i;
    ox_departures least;
    for (uint32_t s = 0; s < OX_SWEPT; s++)
        least.of[s] = HUGE_VAL;
    if (position < shape->core) {
        for (uint32_t s = 0; s < OX_SWEPT; s++)
            if (s < work->count)
                least.of[s] = work->of_core[(uint64_t)s * shape->core + position];
    } else if (!ox_is_zone(ox_zones_by_position(hierarchy), position)) {
        const ox_row row = shape->rows[position];
        for (ox_offset arc = row.start; arc < row.start + row.length; arc++) {
            const ox_departures *from = &work->swept[shape->heads[arc]];
            const double weight = hierarchy->arc_weights[shape->arcs + arc];
            OX_PREFETCH(&work->swept[shape->heads[arc + OX_HIERARCHY_AHEAD]]);
            OX_SIMD
            for (uint32_t s = 0; s < OX_SWEPT; s++) {
                const double offer = from->of[s] + weight;
                least.of[s] = offer < least.of[s] ? offer : least.of[s];
            }
        }
    }
    work->swept[position] = least;
}

// A vertex's distances. Only a zone's differ from its departures.
OX_ITEM ox_departures ox_arrivals(const ox_sweep_work *work, ox_index vertex) {
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    ox_departures least = work->swept[shape->position_of[vertex]];
    if (!ox_is_zone(ox_zones_of(&hierarchy->local), vertex))
        return least;
    for (uint32_t i = shape->edge_starts[vertex]; i < shape->edge_starts[vertex + 1]; i++) {
        const ox_departures *from = &work->swept[shape->edges[i].tail_position];
        for (uint32_t s = 0; s < OX_SWEPT; s++)
            least.of[s] = OX_MIN(least.of[s], from->of[s] + hierarchy->edge_weights[i]);
    }
    return least;
}

// Item: a vertex. Writes its distance and its lowest-named nearer parent into each forest. With
// exact sums, a tight edge's tail is nearer unless it weighs nothing.
OX_ITEM void ox_finish_trees(const ox_sweep_work *work, uint64_t item, ox_lane *lane) {
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_name *names = hierarchy->local.id_map.names;
    const ox_index vertex = (ox_index)item;
    OX_PREFETCH(&work->swept[shape->position_of[vertex + OX_HIERARCHY_AHEAD]]);
    const ox_departures distances = ox_arrivals(work, vertex);
    double parents[OX_SWEPT]; // as wide as the distances, for vectors; negative for none
    for (uint32_t s = 0; s < OX_SWEPT; s++)
        parents[s] = -1;
    for (uint32_t i = shape->edge_starts[vertex]; i < shape->edge_starts[vertex + 1]; i++) {
        const ox_departures *from = &work->swept[shape->edges[i].tail_position];
        const double weight = hierarchy->edge_weights[i], tail = shape->edges[i].tail;
        OX_PREFETCH(&work->swept[shape->edges[i + OX_HIERARCHY_AHEAD].tail_position]);
        if (weight == 0)
            continue;
        OX_SIMD
        for (uint32_t s = 0; s < OX_SWEPT; s++)
            parents[s] = from->of[s] + weight == distances.of[s] ? tail : parents[s];
    }
    const ox_slot slot =
        vertex * hierarchy->local.adjacency[OX_IN].arena.objectives + hierarchy->objective;
    for (uint32_t s = 0; s < work->count; s++) {
        const ox_whole_forest *forest = &work->forests[s];
        const bool is_reached = distances.of[s] < HUGE_VAL;
        forest->distance[slot] = is_reached ? ox_bits_of(distances.of[s]) : OX_UNREACHED;
        forest->parent[slot] = is_reached ? (ox_index)(int32_t)parents[s] : OX_NO_INDEX;
        if (parents[s] < 0 && is_reached && names[vertex] != forest->source)
            ox_store32(&work->outcomes[s].has_orphans, 1);
    }
}

#endif
