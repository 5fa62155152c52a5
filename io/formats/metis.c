// METIS: "VERTICES EDGES [FLAGS [CONSTRAINTS]]", and then a row for each vertex, which is blank if
// it has no edges. The flags' digits say that a row begins with a size, that it then has the
// vertex's weights, and that each neighbour is followed by the edge's weight.
#include "io/formats/formats.h"

static ox_status read_row(const ox_layout *layout, ox_span line, ox_parsed *parsed) {
    if (ox_span_begins(ox_trim(line), "%"))
        return OX_OK;
    const ox_name vertex = (ox_name)++parsed->rows;
    for (uint32_t i = 0; i < layout->vertex_fields; i++) {
        const ox_span word = ox_next_word(&line);
        if (word.begin < word.end ? !ox_is_numeral(word) : i > 0)
            return OX_REFUSE("the row must begin with %u numbers that describe its vertex",
                             layout->vertex_fields);
    }
    for (ox_span word = ox_next_word(&line); word.begin < word.end; word = ox_next_word(&line)) {
        ox_name neighbour;
        double weights[OX_MAX_OBJECTIVES] = {1};
        OX_TRY(ox_parse_name(word, &neighbour));
        OX_TRY(ox_layout_check_name(layout, neighbour));
        if (layout->columns.roles.weights > 0)
            OX_TRY(ox_parse_weight(ox_next_word(&line), ' ', layout->for_paths, weights));
        OX_TRY(ox_changes_add(&parsed->changes, OX_INSERT, vertex, neighbour, weights));
    }
    return OX_OK;
}

static bool take_flags(ox_layout *layout, const ox_fields *fields) {
    const ox_span flags = fields->count > 2 ? fields->field[2] : ox_span_of("0");
    ox_name constraints = 1;
    unsigned bits = 0;
    for (const char *at = flags.begin; at < flags.end && bits < 8; at++)
        bits = *at == '0' || *at == '1' ? 2 * bits + (*at == '1') : 8;
    if (fields->count < 2 || fields->count > 4 || bits >= 8 ||
        (fields->count == 4 &&
         (ox_parse_name(fields->field[3], &constraints) != OX_OK || constraints > OX_MOST_FIELDS)))
        return false;
    layout->columns.roles.weights = bits & 1;
    layout->vertex_fields = (bits >> 2) + (bits >> 1 & 1) * (uint32_t)constraints;
    return true;
}

ox_status ox_read_metis_head(ox_head *head) {
    ox_layout *layout = head->layout;
    const size_t line = ox_head_find_data(head, 0);
    ox_fields fields;
    ox_sample_split(&head->sample, line, &fields);
    if (!take_flags(layout, &fields)) {
        ox_set_message("METIS begins with 'VERTICES EDGES [FLAGS [CONSTRAINTS]]'; `format` edges "
                       "reads a plain edge list");
        return ox_sample_blame(&head->sample, line);
    }
    layout->read_line = read_row;
    layout->symmetry = OX_BOTH_WAYS;
    layout->first_line = head->sample.lines[line].next_offset;
    return ox_head_take_counts(head, line, &fields.field[0], &fields.field[1]);
}
