#include "io/updates/files.h"

#include "base/memory.h"
#include "io/updates/h5.h"

enum { GLANCED_LINES = 1000 };

static ox_status add_file(ox_update_files *list, const char *path, ox_update_role role) {
    OX_RESERVE(list->files, list->capacity, list->count + 1);
    char *copy;
    OX_NEW(copy, strlen(path) + 1);
    memcpy(copy, path, strlen(path) + 1);
    list->files[list->count++] = (ox_update_file){copy, role};
    return OX_OK;
}

ox_status ox_update_files_add(ox_update_files *list, const char *path) {
    if (!ox_is_folder(path))
        return add_file(list, path, OX_OWN_LINES);
    char deletions[PATH_MAX], insertions[PATH_MAX];
    const bool has_slash = ox_has_suffix(path, "/");
    OX_TRY(ox_source_find_beside(path, "", &"/delete.txt"[has_slash], deletions));
    OX_TRY(ox_source_find_beside(path, "", &"/insert.txt"[has_slash], insertions));
    if (deletions[0] == '\0' && insertions[0] == '\0')
        return OX_REFUSE("%s is a folder, and has neither MOSP's delete.txt nor its insert.txt",
                         path);
    list->has_folders = true;
    if (deletions[0] != '\0')
        OX_TRY(add_file(list, deletions,
                        insertions[0] != '\0' ? OX_FIRST_DELETIONS : OX_ONLY_DELETIONS));
    return insertions[0] != '\0' ? add_file(list, insertions, OX_INSERTIONS) : OX_OK;
}

void ox_update_files_free(ox_update_files *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->files[i].path);
    free(list->files);
    *list = (ox_update_files){0};
}

ox_status ox_open_updates(ox_stream *stream, const char *path) {
    const bool is_h5 = ox_is_regular_file(path) && ox_is_h5_file(path);
    return ox_stream_open_by(stream, path, is_h5 ? ox_h5_updates_open : ox_source_open);
}

typedef struct {
    size_t changes, commits, others; // lines
    size_t words, padded;            // among the names
    uint32_t weights;
} census;

static void count_line(ox_span line, ox_update_role role, census *found) {
    ox_fields fields;
    ox_operation operation;
    const uint32_t first = role == OX_OWN_LINES;
    if (ox_is_commit(line, &(ox_span){0})) {
        found->commits++;
        return;
    }
    ox_split_update(line, true, &fields);
    if (fields.count < first + 2 || (first > 0 && !ox_find_operation(&fields, &operation))) {
        found->others += fields.count > 0;
        return;
    }
    found->changes++;
    for (uint32_t field = first; field < first + 2; field++) {
        const ox_span name = fields.field[field];
        found->words += !ox_is_numeral(name);
        found->padded += ox_span_length(name) > 1 && name.begin[0] == '0' && name.begin[1] != '.';
    }
    if (ox_is_numeral(fields.field[first]) && ox_is_numeral(fields.field[first + 1]))
        ox_split_update(line, false, &fields);
    if (found->weights == 0 && fields.count > first + 2)
        found->weights = OX_MIN(fields.count - first - 2, OX_MAX_OBJECTIVES);
}

// As in a graph, a few words among numbers are mistakes.
ox_update_glance ox_glance_at_updates(const ox_update_file *file) {
    census found = {0};
    ox_stream stream = {0};
    ox_span line;
    if (!ox_is_pipe(file->path) && ox_open_updates(&stream, file->path) == OX_OK)
        while ((stream.line < GLANCED_LINES || (found.changes == 0 && found.others == 0)) &&
               ox_stream_line(&stream, &line) == OX_OK && line.begin != NULL)
            count_line(line, file->role, &found);
    ox_stream_close(&stream);
    return (ox_update_glance){
        .has_updates =
            found.changes + found.commits > 0 && found.changes + found.commits >= found.others,
        .has_changes = found.changes > 0,
        .is_text = (found.words >= 2 && 3 * found.words > 2 * found.changes) || found.padded > 0,
        .weights = found.weights};
}
