// What the heads of several formats have in common.
#include "io/formats/formats.h"

size_t ox_head_find_data(const ox_head *head, size_t line) {
    while (line < head->sample.count && ox_is_comment(head->layout, head->sample.lines[line].text))
        line++;
    return OX_MIN(line, head->sample.count);
}

void ox_head_begin_at(ox_head *head, size_t line) {
    const ox_sample *sample = &head->sample;
    head->layout->first_line = line < sample->count ? sample->lines[line].offset : sample->end;
}

ox_status ox_head_take_counts(ox_head *head, size_t line, const ox_span *vertices,
                              const ox_span *edges) {
    ox_layout *layout = head->layout;
    const ox_span *fields[] = {vertices, edges};
    uint64_t *counts[] = {&layout->vertices, &layout->edges};
    for (size_t i = 0; i < OX_COUNT_OF(fields); i++) {
        ox_name count = (ox_name)*counts[i];
        if (fields[i] != NULL && ox_parse_name(*fields[i], &count) != OX_OK) {
            ox_set_message("'%s' is not a number of %s, below 2^63", ox_excerpt_of(*fields[i]).text,
                           i == 0 ? "vertices" : "edges");
            return ox_sample_blame(&head->sample, line);
        }
        *counts[i] = (uint64_t)count;
    }
    layout->counts_line = head->sample.lines[line].number;
    if (vertices == NULL || layout->vertices / (uint64_t)head->ranks < OX_MAX_INDICES)
        return OX_OK;
    ox_set_message("%s vertices are more than the limit of 2^31 - 2 for each rank",
                   ox_show_count(layout->vertices).text);
    return ox_sample_blame(&head->sample, line);
}

ox_status ox_layout_add_weight(ox_layout *layout, uint32_t field) {
    if (layout->weights == OX_MAX_OBJECTIVES)
        return OX_REFUSE("there are more weights than the limit of %d; choose some with --columns",
                         OX_MAX_OBJECTIVES);
    layout->weight_fields[layout->weights++] = field;
    return OX_OK;
}

ox_status ox_head_take_fields(ox_head *head, size_t line, uint32_t fields, uint32_t weights) {
    ox_layout *layout = head->layout;
    const uint32_t first = layout->tag != 0;
    ox_head_begin_at(head, line);
    if (head->input->columns != NULL)
        return ox_take_roles(layout, head->input->columns, &(ox_fields){0});
    layout->ends[0] = first;
    layout->ends[1] = first + 1;
    layout->least_fields = layout->most_fields = OX_MAX(fields, first + 2);
    for (uint32_t field = first + 2; field < fields && layout->weights < weights; field++)
        if (ox_layout_add_weight(layout, field) != OX_OK)
            return ox_sample_blame(&head->sample, line);
    return OX_OK;
}
