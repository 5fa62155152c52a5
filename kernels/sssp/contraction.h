// Kernels for the steps of src/sssp/contraction.c, in their order.
//
// Distances here are doubles, and infinite if unreached.
#ifndef OX_KERNELS_SSSP_CONTRACTION_H
#define OX_KERNELS_SSSP_CONTRACTION_H

#include <math.h>

#include "kernels/sssp/whole_forests.h"

// The entries of a list whose memory is prefetched ahead. So many zeroed ones follow each list.
enum { OX_HIERARCHY_AHEAD = 24 };

// An arc to a vertex from one that was eliminated before it. It makes a triangle with each other
// arc from `first` to `end`.
typedef struct {
    uint32_t arc, first, end;
} ox_lower_arc;

// The shape of a hierarchy, which no weight affects. It numbers the vertices by *position*: the
// core comes first, and then the levels from the last that was eliminated to the first. An
// eliminated vertex has an arc to each neighbour that it had then, and those are all neighbours of
// each other. A vertex of the core has one to each neighbour that is left.
typedef struct {
    ox_index vertices, core;
    uint32_t arcs;
    ox_index *position_of; // by index
    ox_index *rank_of;     // by index: its place among the names
    ox_index *vertex_of_rank;
    ox_name *names;           // by position
    ox_row *rows;             // by position
    ox_index *heads;          // by arc; those of a row ascend
    uint32_t *lower_starts;   // by position, and their end
    ox_lower_arc *lower_arcs; // by their heads
} ox_hierarchy_shape;

// An edge of the graph that has no arc, by its indices.
typedef struct {
    ox_index tail, head;
} ox_new_edge;

// The graph that is searched: the core, and after it the vertices that are *lifted* to join it.
typedef struct {
    ox_index vertices;
    uint32_t arcs;
    ox_index *vertex_at; // by position: which of these it is, or OX_NO_INDEX
    ox_name *names;
    ox_row *rows;
    ox_index *heads;
    uint32_t *weight_at; // by arc: an index into the hierarchy's weights, or after them a new edge
    ox_new_edge *new_edges;
} ox_core_graph;

// An in-edge, as the search for parents needs it.
typedef struct __attribute__((aligned(16))) {
    ox_index tail_position, tail_rank;
    double weight;
} ox_swept_edge;

// A hierarchy with the weights of one objective.
typedef struct {
    ox_local_graph local;
    ox_hierarchy_shape shape;
    ox_core_graph core;
    uint32_t objective;
    // The shortest way along each arc through eliminated vertices, and after those the ways back.
    double *arc_weights;
    double *core_weights;  // by the core graph's arc
    uint64_t *edge_starts; // by index, and their end
    ox_swept_edge *edges;  // as the in-rows have them, without gaps
    uint32_t first, count; // the lower arcs, or the positions, of one launch
} ox_customized;

enum { OX_LANES_AN_ARC = 8 };

#define OX_NO_ARC UINT32_MAX

// Where the weight of an edge between two positions goes, or OX_NO_ARC.
OX_ITEM uint32_t ox_weight_at(const ox_hierarchy_shape *shape, ox_index tail, ox_index head) {
    const bool is_back = head > tail && head >= shape->core;
    const ox_adjacency arcs = {shape->rows, {shape->heads, NULL, 0, 0}};
    const ox_offset arc =
        ox_row_find(&arcs, shape->rows[is_back ? head : tail], is_back ? tail : head);
    return arc == OX_NO_EDGE ? OX_NO_ARC : (uint32_t)arc + (is_back ? shape->arcs : 0);
}

typedef struct {
    ox_local_graph local;
    ox_hierarchy_shape shape;
    ox_new_edge *found; // out, as many as there is room for
    uint32_t *count;    // out, zero at first
    uint32_t room;
} ox_find_new_edges_work;

// Item: a vertex.
OX_ITEM void ox_find_new_edges(const ox_find_new_edges_work *work, uint64_t vertex, ox_lane *lane) {
    const ox_index *position_of = work->shape.position_of;
    const ox_run tails = ox_run_of(&work->local.adjacency[OX_IN], (ox_index)vertex);
    for (uint32_t i = 0; i < tails.length; i++) {
        const ox_new_edge edge = {tails.neighbours[i], (ox_index)vertex};
        if (ox_weight_at(&work->shape, position_of[edge.tail], position_of[edge.head]) != OX_NO_ARC)
            continue;
        const uint32_t at = ox_atomic_add32(work->count, 1);
        if (at < work->room)
            work->found[at] = edge;
    }
}

// Item: an arc, in one direction.
OX_ITEM void ox_clear_arcs(const ox_customized *hierarchy, uint64_t i, ox_lane *lane) {
    hierarchy->arc_weights[i] = HUGE_VAL;
}

// Item: a vertex. A scan follows.
OX_ITEM void ox_count_in_edges(const ox_customized *hierarchy, uint64_t vertex, ox_lane *lane) {
    hierarchy->edge_starts[vertex] = hierarchy->local.adjacency[OX_IN].rows[vertex].length;
}

// Item: a vertex. Gives the edges to it, and their arcs, the graph's weights.
OX_ITEM void ox_load_edges(const ox_customized *hierarchy, uint64_t vertex, ox_lane *lane) {
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_adjacency *in = &hierarchy->local.adjacency[OX_IN];
    const ox_row row = in->rows[vertex];
    for (ox_offset at = row.start; at < row.start + row.length; at++) {
        const ox_index tail = in->arena.neighbours[at];
        const ox_swept_edge edge = {shape->position_of[tail], shape->rank_of[tail],
                                    ox_weight(&in->arena, at, hierarchy->objective)};
        const uint32_t weight_at =
            ox_weight_at(shape, edge.tail_position, shape->position_of[vertex]);
        hierarchy->edges[hierarchy->edge_starts[vertex] + at - row.start] = edge;
        if (weight_at != OX_NO_ARC)
            hierarchy->arc_weights[weight_at] = edge.weight;
    }
}

OX_ITEM void ox_lower_weight(double *weight, double offer, bool is_shared) {
    if (!is_shared)
        *weight = OX_MIN(*weight, offer);
    else if (offer < HUGE_VAL)
        ox_atomic_min64((uint64_t *)(void *)weight, ox_bits_of(offer));
}

// The triangle of a lower arc and another of its row offers the third arc a way round. The core
// needs no ways back, since it has the arcs.
OX_ITEM void ox_relax_triangle(const ox_customized *hierarchy, ox_index position, uint32_t lower,
                               uint32_t other, ox_offset third, bool is_shared) {
    double *out = hierarchy->arc_weights, *in = out + hierarchy->shape.arcs;
    ox_lower_weight(&out[third], in[lower] + out[other], is_shared);
    if (position >= hierarchy->shape.core)
        ox_lower_weight(&in[third], in[other] + out[lower], is_shared);
}

// Item: a vertex of one level or of the core, once those eliminated before it are done. It takes
// all the triangles below it, which suits a CPU.
OX_ITEM void ox_customize_rows(const ox_customized *hierarchy, uint64_t i, ox_lane *lane) {
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_index position = hierarchy->first + (ox_index)i;
    for (uint32_t j = shape->lower_starts[position]; j < shape->lower_starts[position + 1]; j++) {
        const ox_lower_arc lower = shape->lower_arcs[j];
        const uint32_t later = shape->lower_arcs[j + OX_HIERARCHY_AHEAD / 2].first;
        OX_PREFETCH(&shape->heads[later]);
        OX_PREFETCH(&hierarchy->arc_weights[later]);
        OX_PREFETCH(&hierarchy->arc_weights[shape->arcs + later]);
        ox_offset third = shape->rows[position].start;
        for (uint32_t arc = lower.first; arc < lower.end; arc++) {
            if (arc == lower.arc)
                continue;
            while (shape->heads[third] < shape->heads[arc])
                third++;
            ox_relax_triangle(hierarchy, position, lower.arc, arc, third, false);
        }
    }
}

// The same for a GPU. Item: one of the lanes that share the triangles of a lower arc.
OX_ITEM void ox_customize_arcs(const ox_customized *hierarchy, uint64_t i, ox_lane *lane) {
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_lower_arc lower = shape->lower_arcs[hierarchy->first + i / OX_LANES_AN_ARC];
    const ox_index position = shape->heads[lower.arc];
    const ox_row row = shape->rows[position];
    for (uint32_t arc = lower.first + i % OX_LANES_AN_ARC; arc < lower.end; arc += OX_LANES_AN_ARC)
        if (arc != lower.arc)
            ox_relax_triangle(hierarchy, position, lower.arc, arc,
                              row.start + ox_neighbour_position(shape->heads + row.start,
                                                                row.length, shape->heads[arc]),
                              true);
}

// Item: an arc of the core graph.
OX_ITEM void ox_weigh_core(const ox_customized *hierarchy, uint64_t arc, ox_lane *lane) {
    const uint32_t at = hierarchy->core.weight_at[arc], weights = 2 * hierarchy->shape.arcs;
    if (at < weights) {
        hierarchy->core_weights[arc] = hierarchy->arc_weights[at];
        return;
    }
    const ox_new_edge edge = hierarchy->core.new_edges[at - weights];
    const ox_adjacency *in = &hierarchy->local.adjacency[OX_IN];
    const ox_offset found = ox_row_find(in, in->rows[edge.head], edge.tail);
    hierarchy->core_weights[arc] =
        found != OX_NO_EDGE ? ox_weight(&in->arena, found, hierarchy->objective) : HUGE_VAL;
}

// Sources go through the sweep in *groups*, of so many as fill a cache line.
enum { OX_SWEPT = 8 };

// The distance at which a path may *leave* a vertex: a zone's is infinite but in its own tree.
typedef struct __attribute__((aligned(64))) {
    double of[OX_SWEPT];
} ox_departures;

typedef struct {
    ox_customized hierarchy;
    const ox_whole_forest *forests;
    ox_forest_outcome *outcomes; // by forest
    uint32_t count;              // of those
    const ox_distance *of_core;  // by forest, and then vertex of the core graph
    ox_departures *swept;        // by group, and then position
} ox_sweep_work;

// An item is one of `count` vertices in one group. There are fewer than 2^32.
typedef struct {
    uint32_t vertex, first_forest;
    ox_departures *swept;
} ox_sweep_item;

OX_ITEM ox_sweep_item ox_sweep_item_at(const ox_sweep_work *work, uint64_t item, uint32_t count) {
    const uint32_t group = item < count ? 0 : (uint32_t)item / count;
    const ox_sweep_item found = {(uint32_t)item - group * count, group * OX_SWEPT,
                                 work->swept + (uint64_t)group * work->hierarchy.shape.vertices};
    return found;
}

// A CPU's vectors take a whole group, and a GPU's lanes two sources each.
typedef struct __attribute__((aligned(16))) {
    double of[OX_SIMD_DOUBLES];
} ox_swept_part;

// Item: a part of a group, at a position of the core or of one level, once those before it are
// done. Writes `swept`.
OX_ITEM void ox_sweep(const ox_sweep_work *work, uint64_t i, ox_lane *lane) {
    enum { PARTS = OX_SWEPT / OX_SIMD_DOUBLES };
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_sweep_item item = ox_sweep_item_at(work, i / PARTS, hierarchy->count);
    const uint32_t part = (uint32_t)(i % PARTS);
    ox_swept_part *swept = (ox_swept_part *)(void *)item.swept + part;
    const ox_index position = hierarchy->first + item.vertex;
    const ox_index searched = hierarchy->core.vertex_at[position];
    const ox_row row = shape->rows[position];
    const ox_zones zones = {shape->names, hierarchy->local.first_thru};
    const bool is_zone = ox_is_zone(zones, position);
    ox_swept_part least;
    for (uint32_t s = 0; s < OX_SIMD_DOUBLES; s++)
        least.of[s] = HUGE_VAL;
    if (searched != OX_NO_INDEX) {
        for (uint32_t s = 0, forest = item.first_forest + part * OX_SIMD_DOUBLES;
             s < OX_SIMD_DOUBLES; s++, forest++)
            if (forest < work->count &&
                (!is_zone || work->forests[forest].source == shape->names[position]))
                least.of[s] = ox_double_of(ox_shown_distance(
                    work->of_core[(uint64_t)forest * hierarchy->core.vertices + searched]));
    } else if (!is_zone) {
        for (uint32_t arc = (uint32_t)row.start, end = arc + row.length; arc < end; arc++) {
            const ox_swept_part from = swept[PARTS * shape->heads[arc]];
            const double weight = hierarchy->arc_weights[shape->arcs + arc];
            OX_PREFETCH(&item.swept[shape->heads[arc + OX_HIERARCHY_AHEAD]]);
            OX_SIMD
            for (uint32_t s = 0; s < OX_SIMD_DOUBLES; s++) {
                const double offer = from.of[s] + weight;
                least.of[s] = offer < least.of[s] ? offer : least.of[s];
            }
        }
    }
    swept[PARTS * position] = least;
}

// A vertex's distances. Only a zone's differ from its departures.
OX_ITEM ox_departures ox_arrivals(const ox_customized *hierarchy, ox_sweep_item item) {
    ox_departures least = item.swept[hierarchy->shape.position_of[item.vertex]];
    if (!ox_is_zone(ox_zones_of(&hierarchy->local), item.vertex))
        return least;
    for (uint64_t at = hierarchy->edge_starts[item.vertex],
                  end = hierarchy->edge_starts[item.vertex + 1];
         at < end; at++) {
        const ox_swept_edge edge = hierarchy->edges[at];
        for (uint32_t s = 0; s < OX_SWEPT; s++)
            least.of[s] = OX_MIN(least.of[s], item.swept[edge.tail_position].of[s] + edge.weight);
    }
    return least;
}

// Item: a vertex. Writes its distance and its lowest-named nearer parent into each forest. With
// exact sums, a tight edge's tail is nearer unless it weighs nothing.
OX_ITEM void ox_finish_trees(const ox_sweep_work *work, uint64_t i, ox_lane *lane) {
    const ox_customized *hierarchy = &work->hierarchy;
    const ox_hierarchy_shape *shape = &hierarchy->shape;
    const ox_adjacency *in = &hierarchy->local.adjacency[OX_IN];
    const ox_sweep_item item = ox_sweep_item_at(work, i, shape->vertices);
    OX_PREFETCH(&item.swept[shape->position_of[item.vertex + OX_HIERARCHY_AHEAD]]);
    const ox_departures distances = ox_arrivals(hierarchy, item);
    ox_simd_index ranks[OX_SWEPT]; // of the parents
    for (uint32_t s = 0; s < OX_SWEPT; s++)
        ranks[s] = INT32_MAX;
    for (uint64_t at = hierarchy->edge_starts[item.vertex],
                  end = hierarchy->edge_starts[item.vertex + 1];
         at < end; at++) {
        const ox_swept_edge edge = hierarchy->edges[at];
        const ox_departures from = item.swept[edge.tail_position];
        const ox_simd_index rank = edge.weight != 0 ? edge.tail_rank : INT32_MAX;
        OX_PREFETCH(&item.swept[hierarchy->edges[at + OX_HIERARCHY_AHEAD].tail_position]);
        OX_SIMD
        for (uint32_t s = 0; s < OX_SWEPT; s++) {
            const ox_simd_index candidate =
                from.of[s] + edge.weight == distances.of[s] ? rank : INT32_MAX;
            ranks[s] = candidate < ranks[s] ? candidate : ranks[s];
        }
    }
    const ox_slot slot = item.vertex * in->arena.objectives + hierarchy->objective;
    OX_UNROLLED
    for (uint32_t s = 0; s < OX_SWEPT; s++) {
        const uint32_t number = item.first_forest + s;
        if (number >= work->count)
            break;
        const ox_whole_forest *forest = &work->forests[number];
        const bool is_reached = distances.of[s] < HUGE_VAL,
                   has_parent = is_reached && ranks[s] < INT32_MAX;
        forest->distance[slot] = is_reached ? ox_bits_of(distances.of[s]) : OX_UNREACHED;
        forest->parent[slot] =
            has_parent ? OX_READ(&shape->vertex_of_rank[(int32_t)ranks[s]]) : OX_NO_INDEX;
        if (is_reached && !has_parent &&
            hierarchy->local.id_map.names[item.vertex] != forest->source)
            ox_store32(&work->outcomes[number].has_orphans, 1);
    }
}

#endif
