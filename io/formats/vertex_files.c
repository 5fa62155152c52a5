// Edge lists whose vertices are in a second file. Graphalytics lists their names, and TUDataset has
// a line for each.
#include <stdio.h>

#include "io/formats/formats.h"

// Looks for "graph.NAME.directed = false".
static ox_status read_properties(ox_layout *layout) {
    ox_line_sample sample = {0};
    const ox_status status = ox_sample_take(&sample, layout->beside[1], 0, OX_LONGEST_LINE);
    for (size_t line = 0; line < sample.count && status == OX_OK; line++) {
        const char *text = ox_trim(sample.lines[line].text).begin, *key = strstr(text, ".directed");
        if (*text != '#' && key != NULL && strcasestr(key, "false") != NULL)
            layout->symmetry = OX_SYMMETRIC;
    }
    ox_sample_free(&sample);
    return status;
}

ox_status ox_read_graphalytics_head(ox_head *head) {
    ox_layout *layout = head->layout;
    OX_TRY(ox_read_edges_head(head));
    OX_TRY(ox_source_find_beside(layout->path, ".e", ".v", layout->beside[0]));
    OX_TRY(ox_source_find_beside(layout->path, ".e", ".properties", layout->beside[1]));
    if (layout->beside[0][0] == '\0')
        snprintf(layout->remark, sizeof layout->remark,
                 "there is no .v file beside it, so vertices without edges are missing");
    return layout->beside[1][0] != '\0' ? read_properties(layout) : OX_OK;
}

ox_status ox_read_tudataset_head(ox_head *head) {
    ox_layout *layout = head->layout;
    OX_TRY(
        ox_source_find_beside(layout->path, "_A.txt", "_graph_indicator.txt", layout->beside[0]));
    if (layout->beside[0][0] == '\0' && head->input->format == OX_FORMAT_AUTO)
        layout->format = OX_FORMAT_EDGES;
    return ox_read_edges_head(head);
}
