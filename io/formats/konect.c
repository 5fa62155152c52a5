// KONECT's out.*: "% sym WEIGHTING" or "% asym ..", perhaps "% EDGES VERTICES VERTICES", and then
// "U V [WEIGHT [TIME]]".
#include "io/formats/formats.h"

enum { WEIGHT_FIELD = 2, TIME_FIELD = 3 };

static void split_comment(const ox_line_sample *sample, size_t line, ox_fields *fields) {
    ox_span text = line < sample->count ? ox_trim(sample->lines[line].text) : ox_span_of("");
    text.begin = ox_span_begins(text, "%") ? text.begin + 1 : text.end;
    ox_split(text, (ox_dialect){.separator = ' '}, fields);
}

static bool says(const ox_fields *fields, uint32_t field, const char *word) {
    return field < fields->count && ox_span_is(fields->field[field], word);
}

bool ox_is_konect(const ox_line_sample *sample) {
    ox_fields kind;
    split_comment(sample, 0, &kind);
    return says(&kind, 0, "sym") || says(&kind, 0, "asym") || says(&kind, 0, "bip");
}

ox_status ox_read_konect_head(ox_head *head) {
    ox_layout *layout = head->layout;
    ox_fields kind, counts, edge;
    split_comment(&head->sample, 0, &kind);
    split_comment(&head->sample, 1, &counts);
    if (says(&kind, 0, "bip") || says(&kind, 1, "dynamic")) {
        ox_set_message("%s; `format` edges reads the lines all the same",
                       says(&kind, 0, "bip")
                           ? "this network is bipartite, and its two sides use the same numbers "
                             "for different vertices"
                           : "this network is dynamic, and some of its lines remove edges");
        return ox_sample_blame(&head->sample, 0);
    }
    layout->symmetry = says(&kind, 0, "sym") ? OX_SYMMETRIC : OX_ONE_WAY;
    if (counts.count == 3 && ox_is_numeral(counts.field[0]))
        OX_TRY(ox_head_take_counts(head, 1, &counts.field[1], &counts.field[0]));
    const size_t first = ox_head_find_data(head, 0);
    ox_sample_split(&head->sample, first, &edge);
    if (edge.count > TIME_FIELD)
        layout->columns.roles.time_field = TIME_FIELD;
    // In a positive network a line may stand for several repeats, which only their sum can use.
    const bool has_repeats = says(&kind, 1, "positive"),
               has_weight =
                   has_repeats ? head->input->merge == OX_MERGE_SUM : !says(&kind, 1, "unweighted");
    OX_TRY(ox_head_take_fields(head, first, OX_MIN(edge.count, TIME_FIELD + 1), WEIGHT_FIELD,
                               has_weight));
    if (has_repeats && !has_weight && head->input->columns == NULL) {
        layout->least_fields = WEIGHT_FIELD;
        layout->most_fields = TIME_FIELD + 1;
    }
    return OX_OK;
}
