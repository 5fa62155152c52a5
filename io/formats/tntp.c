// TNTP's networks: "<KEY> value" lines, "~" comments, and "TAIL HEAD CAPACITY LENGTH TIME .. ;".
#include "io/formats/formats.h"

enum { LENGTH_FIELD = 3, FREE_FLOW_FIELD = 4 };

// The format fixes their order, whatever a file's comment calls them.
static const char *const column_names[] = {"init_node",      "term_node", "capacity", "length",
                                           "free_flow_time", "b",         "power",    "speed",
                                           "toll",           "link_type"};

bool ox_is_tntp(const ox_line_sample *sample) {
    for (size_t line = 0; line < sample->count; line++) {
        const ox_span text = ox_trim(sample->lines[line].text);
        if (strchr("<~#%", *text.begin) == NULL || ox_span_begins(text, "<NUMBER OF"))
            return *text.begin == '<';
    }
    return false;
}

static bool has_key(ox_span line, const char *key, ox_span *value) {
    const bool has = ox_span_begins(line, key);
    line.begin += has ? strlen(key) : 0;
    *value = ox_next_word(&line);
    return has;
}

static ox_status take_metadata(ox_head *head, size_t line, ox_span text) {
    ox_span value;
    ox_name first;
    if (has_key(text, "<NUMBER OF NODES>", &value))
        return ox_head_take_counts(head, line, &value, NULL);
    if (has_key(text, "<NUMBER OF LINKS>", &value))
        return ox_head_take_counts(head, line, NULL, &value);
    if (has_key(text, "<NUMBER OF ZONES>", &value) && ox_parse_name(value, &first) == OX_OK)
        head->layout->zone_count = (uint64_t)first;
    if (!has_key(text, "<FIRST THRU NODE>", &value))
        return OX_OK;
    if (ox_parse_name(value, &first) != OX_OK) {
        ox_set_message("<FIRST THRU NODE> is '%s', and not a vertex", ox_excerpt_of(value).text);
        return ox_sample_blame(&head->sample, line);
    }
    head->layout->first_thru = first > 1 ? first : 0;
    return OX_OK;
}

ox_status ox_read_tntp_head(ox_head *head) {
    ox_layout *layout = head->layout;
    layout->comment = '~';
    layout->closer = ';';
    size_t line = ox_head_find_data(head, 0);
    for (; line < head->sample.count; line = ox_head_find_data(head, line + 1)) {
        const ox_span text = ox_trim(head->sample.lines[line].text);
        if (*text.begin != '<')
            break;
        OX_TRY(take_metadata(head, line, text));
    }
    if (layout->edges == OX_UNCOUNTED) {
        ox_set_message("there is no <NUMBER OF LINKS>; a TNTP network is the file whose name ends "
                       "in _net.tntp");
        return ox_sample_blame(&head->sample, 0);
    }
    ox_column_names *names = &layout->columns.names;
    for (; names->count < OX_COUNT_OF(column_names); names->count++)
        names->of[names->count] = ox_column_name_of(ox_span_of(column_names[names->count]));
    OX_TRY(ox_head_take_fields(head, line, FREE_FLOW_FIELD + 1, LENGTH_FIELD, 2));
    layout->most_fields = UINT32_MAX;
    return OX_OK;
}
