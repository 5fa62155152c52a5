// Telling what kind of file a graph is in.
#include "io/edge_list.h"

#include <stdlib.h>

#include "io/files.h"
#include "io/h5_read.h"

const char *const ox_partition_names[OX_PARTITION_KINDS] = {"auto", "block", "hash", "scotch",
                                                            "clusters"};

void ox_edge_list_free(ox_edge_list *list) {
    ox_changes_free(&list->changes);
    free(list->stored.records);
    list->stored = (ox_stored_partition){0};
}

// Binary forms that are not read, with the way out. Text forms are told apart in io/layout.c.
static ox_status refuse_other_binaries(const char *path) {
    static const struct {
        const char *magic, *advice;
    } kinds[] = {{"BZh", "bzip2 is not read; unpack it, or use gzip"},
                 {"\xfd\x37zXZ", "xz is not read; unpack it, or use gzip"},
                 {"\x28\xb5\x2f\xfd", "zstd is not read; unpack it, or use gzip"},
                 {"PK\x03\x04", "zip archives are not read; unpack it"},
                 {"\xff\xfe", "UTF-16 is not read; save it as UTF-8"},
                 {"\xfe\xff", "UTF-16 is not read; save it as UTF-8"}};
    char head[8] = "";
    FILE *file = fopen(path, "rb");
    const size_t got = file != NULL ? fread(head, 1, sizeof head, file) : 0;
    if (file != NULL)
        fclose(file);
    for (size_t i = 0; i < OX_COUNT_OF(kinds); i++)
        if (got >= strlen(kinds[i].magic) &&
            memcmp(head, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return OX_REFUSE("%s: %s", path, kinds[i].advice);
    return OX_OK;
}

ox_status ox_read_graph(ox_world *world, const ox_input *input, ox_edge_list *list) {
    *list = (ox_edge_list){.changes.words = OX_CHANGE_HEAD, .undirected = input->undirected};
    OX_TRY(ox_check_input(input->path));
    if (!ox_is_regular_file(input->path))
        return OX_REFUSE("%s: a graph must be a regular file, since ranks read it in parts",
                         input->path);
    OX_TRY(refuse_other_binaries(input->path));
    const bool is_h5 = input->format == OX_FORMAT_HDF5 ||
                       (input->format == OX_FORMAT_AUTO && ox_is_h5_file(input->path));
    if (is_h5 && (input->columns != NULL || input->skip_lines > 0))
        return OX_REFUSE("%s: --columns and --skip-lines are for text, not HDF5", input->path);
    return ox_world_agree(world, is_h5 ? ox_read_h5_graph(world, input, list)
                                       : ox_read_text_graph(world, input, list));
}
