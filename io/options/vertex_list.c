#include "io/options/vertex_list.h"

#include <ctype.h>

#include "base/memory.h"
#include "io/tables/fields.h"

ox_status ox_vertex_list_add(ox_vertex_list *list, ox_name name) {
    OX_RESERVE(list->names, list->capacity, list->count + 1);
    list->names[list->count++] = name;
    return OX_OK;
}

// A label may begin with '#', as a hashtag does.
static bool is_blank_or_comment(ox_span line, bool has_labels) {
    if (line.begin == line.end)
        return true;
    return *line.begin == '#' &&
           (!has_labels || ox_span_length(line) == 1 || isblank((unsigned char)line.begin[1]));
}

// pandas and R write row numbers in a first column that has no name. Gives the separator after it,
// or 0.
static char after_row_numbers(ox_span header) {
    header.begin += ox_span_begins(header, "\"\"") ? 2 : 0;
    return (char)(ox_span_begins(header, ",") ? ',' : ox_span_begins(header, ";") ? ';' : 0);
}

static ox_status check_one_column(ox_span header, char separator) {
    ox_fields fields;
    ox_split(header, (ox_dialect){.separator = separator, .is_text = true}, &fields);
    return fields.count <= 2
               ? OX_OK
               : OX_REFUSE(
                     "there are %u columns after the row numbers; save only that of the vertices",
                     fields.count - 1);
}

// Above numbers, a word is the column's name. One letter before digits is more likely a slip.
static bool is_header(ox_span line, bool has_labels) {
    const unsigned char first =
        (unsigned char)line.begin[*line.begin == '"' && ox_span_length(line) > 1];
    const bool is_slip = ox_is_numeral((ox_span){line.begin + 1, line.end});
    return after_row_numbers(line) != 0 ||
           (!has_labels && (isalpha(first) || first > 127) && !is_slip);
}

static bool has_separator(ox_span line) {
    for (const char *separator = ",;\t "; *separator != '\0'; separator++)
        if (memchr(line.begin, *separator, ox_span_length(line)) != NULL)
            return true;
    return false;
}

// Gives the lines that are vertices as strings. They are parsed here too, to refuse one by its
// line.
static ox_status read_lines(ox_stream *stream, const char *path, const char *list_option,
                            ox_naming *naming, ox_text *lines) {
    if (strcmp(path, "-") == 0)
        return OX_REFUSE("a list of vertices cannot come from standard input; give a file's name");
    if (ox_check_input(path) != OX_OK)
        return strchr(path, ',') != NULL || ox_is_numeral(ox_span_of(path))
                   ? OX_REFUSE("%s. This option takes a file of vertices; `%s` takes a list",
                               ox_message(), list_option)
                   : OX_BAD_INPUT;
    OX_TRY(ox_stream_open(stream, path));
    char separator = 0; // after row numbers
    for (uint64_t taken = 0;;) {
        ox_span line;
        OX_TRY(ox_stream_line(stream, &line));
        if (line.begin == NULL)
            break;
        line = ox_trim(line);
        if (!naming->is_text && ox_check_first_cell(line, true) != OX_OK)
            return ox_stream_blame_line(stream);
        if (is_blank_or_comment(line, naming->is_text))
            continue;
        if (taken++ == 0 && is_header(line, naming->is_text)) {
            separator = after_row_numbers(line);
            if (separator != 0 && check_one_column(line, separator) != OX_OK)
                return ox_stream_blame_line(stream);
            continue;
        }
        const char *number_end = memchr(line.begin, separator, ox_span_length(line));
        if (separator != 0 && number_end != NULL)
            line.begin = number_end + 1;
        const ox_status status = ox_naming_parse(naming, line, &(ox_name){0});
        if (status == OX_BAD_INPUT && !naming->is_text && has_separator(line))
            ox_set_message("'%s' is not one vertex; list one on each line",
                           ox_excerpt_of(line).text);
        OX_TRY(status == OX_BAD_INPUT ? ox_stream_blame_line(stream) : status);
        ox_text_add(lines, "%.*s", (int)ox_span_length(line), line.begin);
        ox_text_add_string(lines, "");
    }
    OX_TRY(lines->status);
    return lines->length > 0 ? OX_OK : OX_REFUSE("%s lists no vertex", path);
}

static ox_status parse_lines(ox_vertex_list *list, const ox_text *lines, ox_naming *naming) {
    OX_EACH_STRING (line, lines) {
        ox_name name;
        OX_TRY(ox_naming_parse(naming, ox_span_of(line), &name));
        OX_TRY(ox_vertex_list_add(list, name));
        if (naming->is_text && line == lines->data)
            OX_TRY(ox_labels_add(&naming->first_listed,
                                 ox_span_of(ox_labels_find(&naming->mentioned, name)), name));
    }
    return OX_OK;
}

ox_status ox_vertex_list_read(ox_vertex_list *list, ox_comm *comm, const char *path,
                              const char *list_option, ox_naming *naming) {
    ox_stream stream = {0};
    ox_text lines = {0};
    ox_gathered all = {0};
    ox_status status =
        comm->rank == 0 ? read_lines(&stream, path, list_option, naming, &lines) : OX_OK;
    ox_stream_close(&stream);
    if (status == OX_OK)
        status = ox_comm_allgatherv(comm, ox_text_string(&lines), lines.length, &all);
    if (status == OX_OK)
        status = parse_lines(list, &(ox_text){.data = all.data, .length = all.bytes}, naming);
    ox_text_free(&lines);
    free(all.data);
    return status;
}

ox_status ox_vertex_list_drop_repeats(ox_vertex_list *list, ox_name *repeated) {
    struct {
        uint64_t name, position;
    } * sorted;
    OX_NEW(sorted, list->count);
    for (size_t i = 0; i < list->count; i++) {
        sorted[i].name = (uint64_t)list->names[i];
        sorted[i].position = i;
    }
    ox_sort_by_words((uint64_t *)sorted, list->count, 2, 2);
    size_t first_dropped = list->count, kept = 0;
    *repeated = OX_NO_NAME;
    for (size_t i = 1; i < list->count; i++) {
        if (sorted[i].name != sorted[i - 1].name)
            continue;
        if (sorted[i].position < first_dropped) {
            first_dropped = sorted[i].position;
            *repeated = list->names[first_dropped];
        }
        list->names[sorted[i].position] = OX_NO_NAME;
    }
    free(sorted);
    for (size_t i = 0; i < list->count; i++)
        if (list->names[i] != OX_NO_NAME)
            list->names[kept++] = list->names[i];
    list->count = kept;
    return OX_OK;
}

ox_status ox_vertex_list_take(ox_vertex_list *list, const ox_options *options, const char *name,
                              const char *kind, ox_naming *naming) {
    ox_name repeated;
    const ox_status status = ox_options_names(options, name, naming, &list->names, &list->count);
    if (status == OX_BAD_INPUT && ox_is_regular_file(ox_options_text(options, name)))
        return OX_REFUSE("`%s` lists vertices between commas; for a file of them, use `%ss`", name,
                         kind);
    OX_TRY(status);
    list->capacity = list->count;
    OX_TRY(ox_vertex_list_drop_repeats(list, &repeated));
    if (repeated == OX_NO_NAME)
        return OX_OK;
    ox_set_message("%s %s is listed twice", kind, ox_naming_show(naming, repeated).text);
    return ox_options_blame(options, name);
}
