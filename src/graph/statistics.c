#include "graph/statistics.h"

#include <math.h>
#include <stdlib.h>

static ox_statistics empty_survey(void) {
    ox_statistics survey = {.hub = OX_NO_NAME};
    for (int k = 0; k < OX_MAX_OBJECTIVES; k++) {
        survey.least[k] = INFINITY;
        survey.most[k] = -INFINITY;
        survey.whole[k] = true;
    }
    return survey;
}

static void consider_hub(ox_statistics *survey, ox_name name, uint64_t degree) {
    if (degree > survey->hub_degree ||
        (degree == survey->hub_degree && (uint64_t)name < (uint64_t)survey->hub)) {
        survey->hub = name;
        survey->hub_degree = degree;
    }
}

static void widen(ox_statistics *survey, uint32_t objective, double least, double most,
                  bool whole) {
    survey->least[objective] = OX_MIN(survey->least[objective], least);
    survey->most[objective] = OX_MAX(survey->most[objective], most);
    survey->whole[objective] &= whole;
}

static ox_statistics survey_local(const ox_local_graph *local) {
    ox_statistics survey = empty_survey();
    const ox_adjacency *out = &local->adjacency[OX_OUT];
    for (ox_index vertex = 0; vertex < local->id_map.count; vertex++) {
        const ox_row row = out->rows[vertex];
        if (!ox_is_owned(local, vertex))
            continue;
        survey.isolated += row.length == 0 && local->adjacency[OX_IN].rows[vertex].length == 0;
        consider_hub(&survey, local->id_map.names[vertex], row.length);
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
            for (uint32_t k = 0; k < out->arena.objectives; k++) {
                const double weight = ox_weight(&out->arena, edge, k);
                widen(&survey, k, weight, weight, weight == floor(weight));
            }
        }
    }
    return survey;
}

ox_status ox_graph_statistics(const ox_graph *graph, ox_statistics *survey) {
    const ox_statistics mine = survey_local(&graph->local);
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(graph->network->comm, &mine, sizeof mine, &all));
    *survey = empty_survey();
    for (size_t rank = 0; rank < all.bytes / sizeof mine; rank++) {
        const ox_statistics *part = (const ox_statistics *)all.data + rank;
        survey->isolated += part->isolated;
        consider_hub(survey, part->hub, part->hub_degree);
        for (uint32_t k = 0; k < graph->objectives; k++)
            widen(survey, k, part->least[k], part->most[k], part->whole[k]);
    }
    for (uint32_t k = 0; k < graph->objectives && survey->hub_degree == 0; k++)
        widen(survey, k, 1, 1, true);
    free(all.data);
    return OX_OK;
}
