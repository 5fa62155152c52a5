// The depths and parents of a whole tree's *orphans*, the vertices without a nearer parent, by a
// breadth-first search on one thread. src/sssp/sssp.c says what depths are.
#ifndef OX_KERNELS_SSSP_DEPTHS_H
#define OX_KERNELS_SSSP_DEPTHS_H

#include "kernels/sssp/sssp.h"

typedef struct {
    ox_local_graph local;
    ox_forest forest; // with its zones, its nearer parents, and every depth 0
    ox_index *queues; // with room for every slot
} ox_search_depths_work;

// Offers an orphan the source of an arc as its parent. Returns whether that is its first.
OX_ITEM bool ox_offer_parent(const ox_search_depths_work *work, ox_arc arc) {
    const ox_forest *forest = &work->forest;
    const ox_slot slot = ox_slot_of(forest, arc.target, arc.objective);
    const ox_distance depth = ox_offer(
        forest, OX_DEPTHS, arc, forest->depth[ox_slot_of(forest, arc.source, arc.objective)]);
    if (depth == OX_UNREACHED || ox_is_source(&work->local, forest, arc.target))
        return false;
    const ox_index parent = forest->parent[slot];
    const ox_name *names = work->local.id_map.names;
    if (parent == OX_NO_INDEX ||
        (depth == forest->depth[slot] && names[arc.source] < names[parent])) {
        forest->parent[slot] = arc.source;
        forest->depth[slot] = depth;
    }
    return parent == OX_NO_INDEX;
}

// Item: an objective. It finds the orphans of depth 1 by their in-edges, and goes on from those.
OX_ITEM void ox_search_depths(const ox_search_depths_work *work, uint64_t item, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_forest *forest = &work->forest;
    const uint32_t objective = (uint32_t)item;
    ox_index *queue = work->queues + item * local->id_map.count, queued = 0;
    for (ox_node node = {0, objective}; node.vertex < local->id_map.count; node.vertex++) {
        const ox_slot slot = ox_slot_of(forest, node.vertex, objective);
        if (forest->parent[slot] != OX_NO_INDEX || forest->distance[slot] == OX_UNREACHED)
            continue;
        const ox_row row = local->adjacency[OX_IN].rows[node.vertex];
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
            const ox_arc arc = ox_in_arc(local, node, edge);
            const ox_node from = {arc.source, objective};
            if (ox_has_depth_zero(local, forest, from) && ox_offer_parent(work, arc))
                queue[queued++] = node.vertex;
        }
    }
    const ox_adjacency *out = &local->adjacency[OX_OUT];
    for (ox_index next = 0; next < queued; next++) {
        const ox_row row = out->rows[queue[next]];
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
            const ox_arc arc = {queue[next], out->arena.neighbours[edge], objective,
                                ox_weight(&out->arena, edge, objective)};
            if (ox_offer_parent(work, arc))
                queue[queued++] = arc.target;
        }
    }
}

#endif
