#include "graph/subgraph_build.h"

#include "kernels/graph/kernels.h"

static ox_adjacency fetched_side(const ox_subgraph *subgraph, ox_row *rows) {
    return (ox_adjacency){rows, {.neighbours = subgraph->work.ends}};
}

static ox_adjacency sort_side(ox_device *device, const ox_subgraph *subgraph, ox_row *rows,
                              ox_index count) {
    const ox_build_work work = {.fetched = fetched_side(subgraph, rows),
                                .index_bits = ox_bit_width(subgraph->work.id_map.count)};
    OX_LAUNCH(device, subgraph_sort_row, &work, .count = count);
    return work.fetched;
}

static ox_adjacency join_side(ox_device *device, const ox_subgraph *subgraph, uint32_t direction) {
    const ox_index vertices = subgraph->work.id_map.count;
    const uint64_t count = subgraph->fetched_edges;
    ox_build_work work = {.edge_count = count, .index_bits = ox_bit_width(vertices)};
    work.built.rows = OX_SCRATCH(device, ox_row, vertices);
    work.built.arena.neighbours = OX_SCRATCH(device, ox_index, count);
    const ox_frame frame = ox_scratch_frame(device);
    work.sorted = ox_scratch_pairs(device, count);
    work.places = OX_SCRATCH(device, uint64_t, count + 1);
    for (uint32_t from = 0; from < OX_DIRECTIONS; from++) {
        work.fetched = fetched_side(subgraph, subgraph->work.rows[from]);
        work.turned = from != direction;
        OX_LAUNCH(device, subgraph_key, &work, .count = vertices);
    }
    ox_device_sort(device, &work.sorted, count, 2 * work.index_bits + 1);
    OX_LAUNCH(device, subgraph_distinguish, &work, .count = count);
    ox_device_scan(device, work.places, count);
    OX_LAUNCH(device, subgraph_build_end, &work, .count = count);
    OX_LAUNCH(device, subgraph_build_row, &work, .count = vertices);
    ox_scratch_release(device, frame);
    return work.built;
}

void ox_subgraph_build(ox_device *device, ox_subgraph *subgraph) {
    const ox_subgraph_work *work = &subgraph->work;
    for (uint32_t direction = 0; direction < OX_DIRECTIONS; direction++) {
        subgraph->adjacency[direction] =
            subgraph->request.joined
                ? join_side(device, subgraph, direction)
                : sort_side(device, subgraph, work->rows[direction], work->id_map.count);
        subgraph->own[direction] =
            work->portion == OX_WHOLE_PORTION
                ? subgraph->adjacency[direction]
                : sort_side(device, subgraph, subgraph->own[direction].rows, subgraph->own_count);
    }
}
