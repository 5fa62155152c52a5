// Shortest-path trees, one for each source and objective, and what other analytics may use of them.
#ifndef OX_SSSP_SSSP_H
#define OX_SSSP_SSSP_H

#include "engine/analytic.h"
#include "sssp/forest.h"

extern const ox_analytic ox_sssp_analytic;

typedef struct {
    ox_name *sources; // with room for one more
    size_t source_count;
    bool is_implied; // another analytic's settings name its only source
} ox_sssp_settings;

// The position of a source, or `source_count`.
size_t ox_sssp_find_source(const ox_sssp_settings *settings, ox_name source);

// The trees of the source at a position. If they are `followed`, the slots of their trail last from
// then on until each batch ends.
const ox_forester *ox_sssp_forester(void *state, size_t source, bool is_followed);
const ox_sssp_settings *ox_sssp_settings_of(const void *state);

// Refuses a selection that the state has no tree for.
ox_status ox_sssp_check(const void *state, const ox_selection *selection);
// The same for a file. Sets the reader's `rows` and `dataset_row` to that tree's.
ox_status ox_sssp_open_tree(ox_table_reader *reader);
// Refuses a selected source that is not in a dataset of sources, which are those of `paths`.
ox_status ox_sssp_find_stored_source(ox_table_reader *reader, const char *dataset,
                                     const char *paths, uint64_t *position);

#endif
