#include "graph/statistics.h"

#include <math.h>
#include <stdlib.h>

static ox_statistics of_empty_graph(void) {
    ox_statistics statistics = {.hub = OX_NO_NAME};
    for (int k = 0; k < OX_MAX_OBJECTIVES; k++) {
        statistics.least[k] = INFINITY;
        statistics.most[k] = -INFINITY;
        statistics.whole[k] = true;
    }
    return statistics;
}

static void consider_hub(ox_statistics *statistics, ox_name name, uint64_t degree) {
    if (degree > statistics->hub_degree ||
        (degree == statistics->hub_degree && (uint64_t)name < (uint64_t)statistics->hub)) {
        statistics->hub = name;
        statistics->hub_degree = degree;
    }
}

static void widen(ox_statistics *statistics, uint32_t objective, double least, double most,
                  bool whole) {
    statistics->least[objective] = OX_MIN(statistics->least[objective], least);
    statistics->most[objective] = OX_MAX(statistics->most[objective], most);
    statistics->whole[objective] &= whole;
}

static ox_statistics of_local_graph(const ox_local_graph *local) {
    ox_statistics statistics = of_empty_graph();
    const ox_adjacency *out = &local->adjacency[OX_OUT];
    for (ox_index vertex = 0; vertex < local->id_map.count; vertex++) {
        const ox_row row = out->rows[vertex];
        if (!ox_is_owned(local, vertex))
            continue;
        statistics.isolated += row.length == 0 && local->adjacency[OX_IN].rows[vertex].length == 0;
        consider_hub(&statistics, local->id_map.names[vertex], row.length);
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
            for (uint32_t k = 0; k < out->arena.objectives; k++) {
                const double weight = ox_weight(&out->arena, edge, k);
                widen(&statistics, k, weight, weight, weight == floor(weight));
            }
        }
    }
    return statistics;
}

ox_status ox_graph_statistics(const ox_graph *graph, ox_statistics *statistics) {
    const ox_statistics mine = of_local_graph(&graph->local);
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(graph->network->comm, &mine, sizeof mine, &all));
    *statistics = of_empty_graph();
    for (size_t rank = 0; rank < all.bytes / sizeof mine; rank++) {
        const ox_statistics *part = (const ox_statistics *)all.data + rank;
        statistics->isolated += part->isolated;
        consider_hub(statistics, part->hub, part->hub_degree);
        for (uint32_t k = 0; k < graph->objectives; k++)
            widen(statistics, k, part->least[k], part->most[k], part->whole[k]);
    }
    for (uint32_t k = 0; k < graph->objectives && statistics->hub_degree == 0; k++)
        widen(statistics, k, 1, 1, true);
    free(all.data);
    return OX_OK;
}
