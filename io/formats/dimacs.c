// The 9th DIMACS Challenge's .gr: "c" comments, perhaps "p sp VERTICES ARCS", and "a U V WEIGHT".
#include <inttypes.h>

#include "io/formats/formats.h"

// An edge list may have the labels a, c and p too.
bool ox_is_dimacs(const ox_line_sample *sample) {
    bool has_comments = false;
    for (size_t line = 0; line < sample->count; line++) {
        ox_fields fields;
        ox_sample_split(sample, line, &fields);
        if (fields.count == 0 || *fields.field[0].begin == '%')
            continue;
        has_comments |= ox_span_is(fields.field[0], "c");
        if (ox_span_is(fields.field[0], "c") || (has_comments && *fields.field[0].begin == 'c'))
            continue;
        if (ox_span_is(fields.field[0], "p"))
            return fields.count >= 3 &&
                   (ox_span_is(fields.field[1], "sp") ||
                    (has_comments && fields.count == 4 && ox_is_numeral(fields.field[2]) &&
                     ox_span_length(fields.field[1]) > 2) ||
                    ox_has_ending(sample->path, ".gr"));
        return ox_span_is(fields.field[0], "a") && fields.count >= 3 &&
               ox_is_numeral(fields.field[1]) && ox_is_numeral(fields.field[2]);
    }
    return has_comments && ox_has_ending(sample->path, ".gr");
}

static ox_status take_problem_line(ox_head *head, size_t line, const ox_fields *fields) {
    if (head->layout->counts_line != 0)
        ox_set_message("there is a problem line already, at line %" PRIu64,
                       head->layout->counts_line);
    else if (fields->count != 4 || !ox_span_is(fields->field[1], "sp"))
        ox_set_message("a DIMACS problem line is 'p sp VERTICES ARCS'");
    else
        return ox_head_take_counts(head, line, &fields->field[2], &fields->field[3]);
    return ox_sample_blame(&head->sample, line);
}

ox_status ox_read_dimacs_head(ox_head *head) {
    enum { ARC_FIELDS = 4 }; // so that a file without arcs is still a weighted one
    head->layout->comment = 'c';
    head->layout->tag = 'a';
    for (size_t line = ox_head_find_data(head, 0);; line = ox_head_find_data(head, line + 1)) {
        ox_fields fields;
        ox_sample_split(&head->sample, line, &fields);
        if (fields.count == 0 || !ox_span_is(fields.field[0], "p"))
            return ox_head_take_fields(head, line, fields.count > 0 ? fields.count : ARC_FIELDS,
                                       ARC_FIELDS - 1, UINT32_MAX);
        OX_TRY(take_problem_line(head, line, &fields));
    }
}
