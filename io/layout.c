#include "io/layout.h"

#include <inttypes.h>
#include <strings.h>

#include "io/files.h"

enum {
    SAMPLED_LINES = 1000, // in which to look for columns that are no weights
    COUNTED_ROWS = 200,   // a first column that counts this many rows may be row numbers
};

static bool is_comment(const ox_layout *layout, const ox_fields *fields) {
    if (fields->count == 0)
        return true;
    const ox_span first = fields->field[0];
    return first.begin < first.end &&
           (*first.begin == '%' || (layout->is_dimacs && *first.begin == 'c'));
}

static ox_status check_shape(const ox_layout *layout, const ox_fields *fields) {
    if (layout->is_dimacs && !ox_span_is(fields->field[0], "a"))
        return OX_REFUSE("'%s' begins no arc; after the first arc, a DIMACS line is 'a' or 'c'",
                         ox_excerpt_of(fields->field[0]).text);
    if (fields->count < layout->fields || (fields->count > layout->fields && !layout->more_allowed))
        return OX_REFUSE("the line has %u field%s, where an edge has %u", fields->count,
                         fields->count == 1 ? "" : "s", layout->fields);
    return OX_OK;
}

ox_status ox_layout_read(const ox_layout *layout, ox_span line, ox_changes *changes) {
    ox_fields fields;
    ox_split(line, layout->separator, &fields);
    if (is_comment(layout, &fields))
        return OX_OK;
    OX_TRY(check_shape(layout, &fields));
    ox_name ends[2];
    for (int i = 0; i < 2; i++) {
        OX_TRY(ox_parse_name(fields.field[layout->ends[i]], &ends[i]));
        if (layout->counts_line != 0 && (ends[i] < 1 || (uint64_t)ends[i] > layout->vertices))
            return OX_REFUSE("vertex %" PRId64 " is outside 1 to %" PRIu64 ", which line %" PRIu64
                             " declares",
                             ends[i], layout->vertices, layout->counts_line);
    }
    double weights[OX_MAX_OBJECTIVES] = {0};
    for (uint32_t k = 0; k < layout->weights; k++)
        OX_TRY(ox_parse_weight(fields.field[layout->weight_fields[k]], fields.separator,
                               layout->for_paths, &weights[k]));
    return ox_changes_add(changes, OX_INSERT, ends[0], ends[1], weights);
}

static ox_status add_weight_field(ox_layout *layout, uint32_t field) {
    if (layout->weights == OX_MAX_OBJECTIVES)
        return OX_REFUSE("there are more weights than the limit of %d; choose some with --columns",
                         OX_MAX_OBJECTIVES);
    layout->weight_fields[layout->weights++] = field;
    return OX_OK;
}

static ox_status take_roles(ox_layout *layout, const char *columns) {
    ox_fields roles;
    ox_split(ox_span_of(columns), ',', &roles);
    uint32_t found[2] = {0, 0};
    const uint32_t first = layout->is_dimacs; // after the 'a'
    if (first + roles.count > OX_MOST_FIELDS)
        return OX_REFUSE("--columns lists more than the limit of %d", OX_MOST_FIELDS - 1);
    for (uint32_t i = 0; i < roles.count; i++) {
        const ox_span role = roles.field[i];
        if (ox_span_is(role, "source") || ox_span_is(role, "target")) {
            layout->ends[ox_span_is(role, "target")] = first + i;
            found[ox_span_is(role, "target")]++;
        } else if (ox_span_is(role, "weight")) {
            OX_TRY(add_weight_field(layout, first + i));
        } else if (!ox_span_is(role, "time") && !ox_span_is(role, "skip")) {
            return OX_REFUSE("--columns: '%s' is not source, target, weight, time or skip",
                             ox_excerpt_of(role).text);
        }
    }
    layout->fields = first + roles.count;
    layout->more_allowed = true;
    return found[0] == 1 && found[1] == 1 ? OX_OK
                                          : OX_REFUSE("--columns needs one source and one target");
}

// Without --columns: the two ends, and then weights.
static ox_status take_first_edge(ox_layout *layout, const ox_fields *fields) {
    const uint32_t first = layout->is_dimacs;
    layout->ends[0] = first;
    layout->ends[1] = first + 1;
    layout->fields = OX_MAX(fields->count, first + 2);
    for (uint32_t field = first + 2; field < fields->count; field++)
        OX_TRY(add_weight_field(layout, field));
    return OX_OK;
}

static ox_status take_problem_line(ox_layout *layout, const ox_fields *fields, int ranks) {
    ox_name vertices, edges;
    if (layout->counts_line != 0)
        return OX_REFUSE("there is a problem line already, at line %" PRIu64, layout->counts_line);
    if (fields->count != 4 || !ox_span_is(fields->field[1], "sp") ||
        ox_parse_name(fields->field[2], &vertices) != OX_OK ||
        ox_parse_name(fields->field[3], &edges) != OX_OK)
        return OX_REFUSE("a DIMACS problem line is 'p sp VERTICES ARCS'");
    if ((uint64_t)vertices / (uint64_t)ranks >= OX_MAX_INDICES)
        return OX_REFUSE("%s vertices are more than the limit of 2^31 - 2 for each rank",
                         ox_show_count((uint64_t)vertices).text);
    layout->vertices = (uint64_t)vertices;
    layout->edges = (uint64_t)edges;
    return OX_OK;
}

static bool starts_with(ox_span line, const char *prefix) {
    return (size_t)(line.end - line.begin) >= strlen(prefix) &&
           strncasecmp(line.begin, prefix, strlen(prefix)) == 0;
}

// These formats would pass for edge lists, and give another graph.
static ox_status refuse_lookalikes(const ox_input *input, ox_span line) {
    static const struct {
        const char *prefix, *format;
    } kinds[] = {{"%%MatrixMarket", "Matrix Market"},
                 {"%MatrixMarket", "Matrix Market"},
                 {"% sym", "KONECT"},
                 {"% asym", "KONECT"},
                 {"% bip", "KONECT"},
                 {"<NUMBER OF", "TNTP"}};
    const char *format = NULL;
    for (size_t i = 0; i < OX_COUNT_OF(kinds); i++)
        format = starts_with(line, kinds[i].prefix) ? kinds[i].format : format;
    if (ox_has_suffix(input->path, ".graph") || ox_has_suffix(input->path, ".graph.gz"))
        format = "METIS";
    if (ox_has_suffix(input->path, ".e") || ox_has_suffix(input->path, ".e.gz"))
        format = "Graphalytics";
    if (format == NULL || input->format != OX_FORMAT_AUTO)
        return OX_OK;
    return OX_REFUSE("this looks like %s, which is not read. Edge lists, DIMACS and Oxbow's HDF5 "
                     "are; --format edges reads it as a plain edge list",
                     format);
}

static bool looks_like_dimacs(const ox_fields *fields) {
    const ox_span first = fields->field[0];
    return ox_span_is(first, "c") || ox_span_is(first, "p") || ox_span_is(first, "a");
}

// Takes in a line before the first edge, or that edge.
static ox_status take_head_line(const ox_input *input, ox_layout *layout, ox_span line, int ranks,
                                uint64_t number, bool *is_edge) {
    if (memchr(line.begin, '\0', (size_t)(line.end - line.begin)) != NULL)
        return OX_REFUSE("this is a binary file, not text");
    OX_TRY(refuse_lookalikes(input, line));
    ox_fields fields;
    ox_split(line, ' ', &fields);
    if (input->format == OX_FORMAT_AUTO && fields.count > 0 && looks_like_dimacs(&fields))
        layout->is_dimacs = true;
    layout->separator =
        (char)(layout->is_dimacs ? ' ' : ox_separator_of(line, input->columns != NULL));
    ox_split(line, layout->separator, &fields);
    if (is_comment(layout, &fields))
        return OX_OK;
    if (layout->is_dimacs && ox_span_is(fields.field[0], "p")) {
        OX_TRY(take_problem_line(layout, &fields, ranks));
        layout->counts_line = number;
        return OX_OK;
    }
    *is_edge = true;
    const char letter = *ox_trim(line).begin;
    if (!layout->is_dimacs && input->columns == NULL && strchr("0123456789+-", letter) == NULL &&
        ox_parse_name(fields.field[0], &(ox_name){0}) != OX_OK)
        return OX_REFUSE("%s. If this line is a header, pass it with --skip-lines %" PRIu64
                         ", and give the columns' roles with --columns",
                         ox_message(), number);
    return input->columns == NULL ? take_first_edge(layout, &fields) : OX_OK;
}

static bool is_unix_time(double value) {
    return (value >= 6e8 && value < 4.2e9) || (value >= 6e11 && value < 4.2e12);
}

static ox_status refuse_ambiguity(ox_layout *layout, const char *path, const ox_changes *sample) {
    bool counts_rows = layout->weights == 2 && sample->count >= COUNTED_ROWS;
    for (size_t i = 1; i < sample->count; i++)
        counts_rows &= ox_changes_at(sample, i)[0] == ox_changes_at(sample, i - 1)[0] + 1;
    if (counts_rows)
        return OX_REFUSE("%s: the first column counts the rows. If it is a row number, pass "
                         "--columns skip,source,target,weight; if it is the source, "
                         "--columns source,target,weight,weight",
                         path);
    for (uint32_t k = 0; k < layout->weights; k++) {
        bool times = sample->count > 0;
        for (size_t i = 0; i < sample->count; i++)
            times &= is_unix_time(ox_double_of(ox_changes_at(sample, i)[OX_CHANGE_HEAD + k]));
        if (!times)
            continue;
        ox_text as_time = {0}, as_weight = {0};
        for (uint32_t other = 0; other < layout->weights; other++) {
            ox_text_add(&as_time, other == k ? ",time" : ",weight");
            ox_text_add(&as_weight, ",weight");
        }
        snprintf(layout->doubt, sizeof layout->doubt,
                 "column %u looks like Unix times. If it is, pass --columns source,target%s; if it "
                 "is a weight, --columns source,target%s",
                 k + 3, ox_text_string(&as_time), ox_text_string(&as_weight));
        ox_text_free(&as_time);
        ox_text_free(&as_weight);
        return layout->for_paths ? OX_REFUSE("%s: %s", path, layout->doubt) : OX_OK;
    }
    return OX_OK;
}

static ox_status read_head(const ox_input *input, int ranks, ox_layout *layout, ox_stream *stream,
                           ox_changes *sample) {
    ox_span line;
    for (bool is_edge = false; !is_edge;) {
        OX_TRY(ox_stream_line(stream, &line));
        layout->first_edge = stream->offset;
        if (line.begin == NULL)
            break;
        if (stream->line > input->skip_lines &&
            take_head_line(input, layout, line, ranks, stream->line, &is_edge) != OX_OK)
            return ox_stream_blame_line(stream);
        layout->first_edge -= (uint64_t)(stream->buffer + stream->begin - line.begin);
    }
    if (input->columns != NULL)
        return take_roles(layout, input->columns);
    if (layout->is_dimacs) {
        layout->weights += line.begin == NULL; // a file without arcs is still a weighted one
        return OX_OK;
    }
    sample->words = OX_CHANGE_HEAD + layout->weights;
    while (line.begin != NULL && sample->count < SAMPLED_LINES) {
        const ox_status status = ox_layout_read(layout, line, sample);
        OX_TRY(status == OX_BAD_INPUT ? ox_stream_blame_line(stream) : status);
        OX_TRY(ox_stream_line(stream, &line));
    }
    return refuse_ambiguity(layout, input->path, sample);
}

ox_status ox_layout_find(const ox_input *input, int ranks, ox_layout *layout) {
    *layout = (ox_layout){.is_dimacs = input->format == OX_FORMAT_DIMACS,
                          .separator = ' ',
                          .ends = {0, 1},
                          .for_paths = input->for_paths};
    ox_stream stream;
    ox_changes sample = {0};
    ox_status status = ox_stream_open(&stream, input->path);
    if (status == OX_OK)
        status = read_head(input, ranks, layout, &stream, &sample);
    ox_changes_free(&sample);
    ox_stream_close(&stream);
    return status;
}

void ox_layout_describe(const ox_layout *layout, char *text, size_t bytes) {
    ox_text words = {0};
    ox_text_add(&words, layout->is_dimacs ? "DIMACS" : "edge list");
    for (uint32_t field = 0; field < layout->fields && !layout->is_dimacs; field++) {
        const char *role = field == layout->ends[0]   ? "source"
                           : field == layout->ends[1] ? "target"
                                                      : "skip";
        for (uint32_t k = 0; k < layout->weights; k++)
            role = field == layout->weight_fields[k] ? "weight" : role;
        ox_text_add(&words, "%s%s", field == 0 ? " with columns " : ",", role);
    }
    snprintf(text, bytes, "%s", ox_text_string(&words));
    ox_text_free(&words);
}
