#include "io/updates/sniff.h"

#include "io/tables/profile.h"
#include "io/updates/h5.h"
#include "io/updates/header.h"

enum { GLANCED_LINES = 1000 };

typedef struct {
    ox_update_role role;
    size_t changes, deletions, commits, others; // lines
    ox_profile ends[2];
    bool has_index;
    uint32_t weights;
} census;

static void count_other(census *found, ox_span line, const ox_fields *fields) {
    ox_update_header header;
    found->others++;
    found->has_index |=
        ox_find_update_header(line, fields, &header) == OX_OK && header == OX_INDEXED_HEADER;
}

// Past the first changes, only the number of weights is still sought.
static void count_line(census *found, ox_span line) {
    const bool counts_names = found->changes < GLANCED_LINES;
    const uint32_t first = found->role == OX_OWN_LINES;
    line = found->has_index ? ox_drop_index(line) : line;
    if (!counts_names && line.begin < line.end && *line.begin == '-')
        return;
    if (ox_is_commit(line, &(ox_span){0})) {
        found->commits++;
        return;
    }
    ox_fields fields;
    ox_operation operation = OX_INSERT;
    ox_split_update(line, true, &fields);
    if (fields.count < first + 2 || (first > 0 && !ox_find_operation(&fields, &operation))) {
        if (fields.count > 0)
            count_other(found, line, &fields);
        return;
    }
    found->changes++;
    found->deletions += operation == OX_DELETE;
    for (uint32_t end = 0; end < 2 && counts_names; end++)
        ox_profile_add(&found->ends[end], fields.field[first + end], false);
    if (found->weights > 0 || operation == OX_DELETE)
        return;
    if (ox_is_numeral(fields.field[first]) && ox_is_numeral(fields.field[first + 1]))
        ox_split_update(line, false, &fields);
    if (fields.count > first + 2)
        found->weights = OX_MIN(fields.count - first - 2, OX_MAX_OBJECTIVES);
}

static bool has_updates(const census *found) {
    return found->changes + found->commits > 0 && found->changes + found->commits >= found->others;
}

// Deletions do not show the number of weights.
static bool has_told_enough(const census *found) {
    return found->changes > found->deletions || (found->others > 0 && !has_updates(found));
}

ox_sniffed_updates ox_sniff_updates(const ox_update_file *file) {
    census found = {.role = file->role};
    ox_stream stream = {0};
    ox_span line;
    const bool is_open = !ox_is_pipe(file->path) && ox_open_updates(&stream, file->path) == OX_OK;
    const bool stores_labels = is_open && ox_h5_updates_have_labels(stream.source);
    while (is_open && (stream.line < GLANCED_LINES || !has_told_enough(&found)) &&
           ox_stream_line(&stream, &line) == OX_OK && line.begin != NULL)
        count_line(&found, line);
    ox_stream_close(&stream);
    return (ox_sniffed_updates){.has_updates = has_updates(&found),
                                .has_changes = found.changes > 0,
                                .is_text =
                                    stores_labels || ox_are_labels(&found.ends[0], &found.ends[1]),
                                .has_index = found.has_index,
                                .weights = found.weights};
}
