// A file that lists vertices, one on each line.
#ifndef OX_IO_OPTIONS_VERTEX_LIST_H
#define OX_IO_OPTIONS_VERTEX_LIST_H

#include "io/options/options.h"

typedef struct {
    ox_name *names; // the caller frees them, after a failure too
    size_t count, capacity;
} ox_vertex_list;

ox_status ox_vertex_list_add(ox_vertex_list *list, ox_name name);
// Begins a list with the vertices of an option. A repeat there is a slip, and is refused. The
// message calls that vertex a `kind`, whose plural is the option for a file of them.
ox_status ox_vertex_list_take(ox_vertex_list *list, const ox_options *options, const char *name,
                              const char *kind, ox_naming *naming);
// Appends the file's vertices, which must be at least one. Only the first rank reads it, so it may
// be a pipe. A path that looks like vertices is referred to `list_option`. Collective.
ox_status ox_vertex_list_read(ox_vertex_list *list, ox_comm *comm, const char *path,
                              const char *list_option, ox_naming *naming);
// Keeps the first of each name, in their order. `repeated` is the first that goes, or OX_NO_NAME.
ox_status ox_vertex_list_drop_repeats(ox_vertex_list *list, ox_name *repeated);

#endif
