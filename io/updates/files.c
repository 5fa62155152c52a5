#include "io/updates/files.h"

#include "base/memory.h"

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
