#include "matrix/summary.h"

enum { SHOWN_SCENARIOS = 5 }; // with the most added cost, where there is one objective

ox_status ox_matrix_describe(const ox_matrix *matrix, const double *trips, ox_text *summary) {
    uint64_t pairs[OX_PAIR_TALLIES];
    OX_TRY(ox_matrix_count_pairs(matrix, trips, pairs));
    ox_text_add(summary, "Matrix    %s sources by %s targets: %s of the %s pairs%s have no path\n",
                ox_show_count(matrix->source_count).text, ox_show_count(matrix->target_count).text,
                ox_show_count(pairs[OX_PAIRS_WITHOUT_PATH]).text,
                ox_show_count(pairs[OX_PAIRS_WITH_TRIPS]).text, trips != NULL ? " with trips" : "");
    if (matrix->tree_count > 0 && matrix->tree_count < matrix->methods.source_count)
        ox_text_add(summary, "%-10sthe memory budget holds the trees of %s sources at a time\n", "",
                    ox_show_count(matrix->tree_count).text);
    return OX_OK;
}

typedef struct {
    const ox_graph *graph;
    const ox_changes *rows;
    const ox_text *labels;
    ox_text *summary;
} describer;

static void describe_row(const describer *self, const char *heading, const uint64_t *row) {
    ox_text *summary = self->summary;
    const char *label = self->labels->data;
    for (uint64_t i = 0; i < row[OX_IMPACT_BATCH]; i++)
        label += strlen(label) + 1;
    ox_text_add(summary, "%-10sbatch %s", heading, ox_show_whole(row[OX_IMPACT_BATCH]).text);
    char shown[OX_LONGEST_BATCH_LABEL + 1];
    ox_copy_printable(ox_span_of(label), shown, sizeof shown);
    if (*shown != '\0')
        ox_text_add(summary, " (%s)", shown);
    ox_text_add(summary, " adds %.6g", ox_double_of(row[OX_IMPACT_ADDED_COST]));
    if (self->graph->objectives > 1)
        ox_text_add(
            summary, " by %s",
            ox_objective_shown(&self->graph->about_weights, (uint32_t)row[OX_IMPACT_OBJECTIVE])
                .text);
    ox_text_add(summary, ": %s pairs longer, %s shorter, %s cut off\n",
                ox_show_count(row[OX_IMPACT_LONGER]).text,
                ox_show_count(row[OX_IMPACT_SHORTER]).text,
                ox_show_count(row[OX_IMPACT_PAIRS_CUT_OFF]).text);
}

static bool costs_more(const uint64_t *row, const uint64_t *other) {
    const double cost = ox_double_of(row[OX_IMPACT_ADDED_COST]),
                 others = ox_double_of(other[OX_IMPACT_ADDED_COST]);
    return cost > others || (cost == others && row < other);
}

// The costliest of an objective's rows after `last`, if that is given; NULL if none adds any.
static const uint64_t *next_costliest(const describer *self, uint32_t objective,
                                      const uint64_t *last) {
    const uint64_t *next = NULL;
    for (size_t i = objective; i < self->rows->count; i += self->graph->objectives) {
        const uint64_t *row = ox_changes_at(self->rows, i);
        if (ox_double_of(row[OX_IMPACT_ADDED_COST]) > 0 &&
            (last == NULL || costs_more(last, row)) && (next == NULL || costs_more(row, next)))
            next = row;
    }
    return next;
}

// All objectives cut the same pairs off.
static void describe_scenarios(const describer *self) {
    const uint32_t objectives = self->graph->objectives;
    const uint64_t *most = self->rows->records;
    uint64_t cutting = 0;
    for (size_t i = 0; i < self->rows->count; i += objectives) {
        const uint64_t *row = ox_changes_at(self->rows, i);
        cutting += row[OX_IMPACT_PAIRS_CUT_OFF] > 0;
        most = row[OX_IMPACT_PAIRS_CUT_OFF] > most[OX_IMPACT_PAIRS_CUT_OFF] ? row : most;
    }
    ox_text_add(self->summary, "Impact    %s of %s scenarios cut pairs off%s\n",
                ox_show_count(cutting).text, ox_show_count(self->rows->count / objectives).text,
                cutting > 0 ? ", which adds no cost. The one that cuts the most:" : "");
    if (cutting > 0)
        describe_row(self, "", most);
    const char *heading = "Costliest";
    for (uint32_t k = 0; k < objectives; k++) {
        const uint64_t *row = NULL;
        for (int left = objectives > 1 ? 1 : SHOWN_SCENARIOS;
             left > 0 && (row = next_costliest(self, k, row)) != NULL; left--, heading = "")
            describe_row(self, heading, row);
    }
}

void ox_impact_describe(const ox_matrix *matrix, const ox_changes *rows, const ox_text *labels,
                        ox_text *summary) {
    const describer self = {matrix->graph, rows, labels, summary};
    const uint32_t objectives = matrix->graph->objectives;
    if (rows->count > 0 && matrix->has_scenarios)
        describe_scenarios(&self);
    for (uint32_t k = 0; k < objectives && rows->count > 0 && !matrix->has_scenarios; k++)
        describe_row(&self, k == 0 ? "Impact" : "",
                     ox_changes_at(rows, rows->count - objectives + k));
}
