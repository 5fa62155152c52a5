#include "graph/survey.h"

#include <math.h>
#include <stdlib.h>

static ox_survey empty_survey(void) {
    ox_survey survey = {.hub = OX_NO_NAME};
    for (int k = 0; k < OX_MAX_OBJECTIVES; k++) {
        survey.least[k] = INFINITY;
        survey.most[k] = -INFINITY;
        survey.whole[k] = true;
    }
    return survey;
}

static void consider_hub(ox_survey *survey, ox_name name, uint64_t degree) {
    if (degree > survey->hub_degree ||
        (degree == survey->hub_degree && (uint64_t)name < (uint64_t)survey->hub)) {
        survey->hub = name;
        survey->hub_degree = degree;
    }
}

static void widen(ox_survey *survey, uint32_t objective, double least, double most, bool whole) {
    survey->least[objective] = OX_MIN(survey->least[objective], least);
    survey->most[objective] = OX_MAX(survey->most[objective], most);
    survey->whole[objective] &= whole;
}

static ox_survey survey_slice(const ox_slice *slice) {
    ox_survey survey = empty_survey();
    const ox_side *out = &slice->side[OX_OUT];
    for (ox_index vertex = 0; vertex < slice->directory.count; vertex++) {
        const ox_row row = out->rows[vertex];
        if (!ox_is_owned(slice, vertex))
            continue;
        survey.isolated += row.length == 0 && slice->side[OX_IN].rows[vertex].length == 0;
        consider_hub(&survey, slice->directory.names[vertex], row.length);
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++) {
            for (uint32_t k = 0; k < out->arena.objectives; k++) {
                const double weight = ox_weight(&out->arena, edge, k);
                widen(&survey, k, weight, weight, weight == floor(weight));
            }
        }
    }
    return survey;
}

ox_status ox_graph_survey(const ox_graph *graph, ox_survey *survey) {
    const ox_survey mine = survey_slice(&graph->slice);
    ox_gathered all;
    OX_TRY(ox_world_gather(graph->network->world, &mine, sizeof mine, &all));
    *survey = empty_survey();
    for (size_t rank = 0; rank < all.bytes / sizeof mine; rank++) {
        const ox_survey *part = (const ox_survey *)all.data + rank;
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
