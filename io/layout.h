// What the head of a text graph says about its lines, and reading a line by that.
#ifndef OX_IO_LAYOUT_H
#define OX_IO_LAYOUT_H

#include "io/edge_list.h"
#include "io/fields.h"

typedef struct {
    bool is_dimacs;
    char separator;
    uint32_t fields;   // in a line
    bool more_allowed; // further fields are passed over
    uint32_t ends[2];  // the fields of the source and the target
    uint32_t weight_fields[OX_MAX_OBJECTIVES], weights;
    bool for_paths;
    uint64_t first_edge; // the offset of its line
    // From a DIMACS problem line: the vertices are 1 to `vertices`.
    uint64_t counts_line, vertices, edges;
    char doubt[OX_DOUBT_BYTES];
} ox_layout;

ox_status ox_layout_find(const ox_input *input, int ranks, ox_layout *layout);
void ox_layout_describe(const ox_layout *layout, char *text, size_t bytes);

// Adds the line's edge, if it has one. A failure gives the cause alone.
ox_status ox_layout_read(const ox_layout *layout, ox_span line, ox_changes *changes);

#endif
