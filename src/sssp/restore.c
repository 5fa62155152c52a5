// The stored labels go to their owners. One round of a pass then gives the ghosts theirs.
#include "sssp/restore.h"

#include "graph/stored.h"

typedef struct {
    const ox_h5_reader *reader;
    const ox_stored_forest *stored;
    ox_pass pass;
} loader;

// As ox_forest_restore takes them.
static ox_status read_labels(void *context, ox_h5_slab run, uint64_t *records) {
    const loader *self = context;
    const ox_stored_forest *stored = self->stored;
    size_t word = 1;
    for (uint32_t k = 0; k < self->pass.forest->objectives; k++) {
        run.row = stored->first_row + k;
        OX_TRY(ox_h5_read(self->reader, stored->distance, OX_H5_REAL, run, records, word++));
        if (stored->parent != NULL)
            OX_TRY(ox_h5_read(self->reader, stored->parent, OX_H5_NAME, run, records, word++));
        run.row = k;
        if (stored->depth != NULL)
            OX_TRY(ox_h5_read(self->reader, stored->depth, OX_H5_REAL, run, records, word++));
    }
    return OX_OK;
}

static void take_labels(void *context, ox_records records) {
    ox_pass *pass = &((loader *)context)->pass;
    pass->work.lines = records;
    OX_LAUNCH(pass->device, forest_restore, &pass->work, .count = records.count);
}

ox_status ox_forest_load(ox_forester *forester, const ox_h5_reader *reader,
                         const ox_stored_forest *stored) {
    ox_graph *graph = forester->graph;
    ox_forest *forest = &forester->forest;
    if (stored->depth != NULL)
        forest->depth = ox_device_grow(graph->device, NULL, sizeof(ox_label), 0);
    OX_TRY(ox_forest_fit(forester));
    const ox_frame frame = ox_scratch_frame(graph->device);
    loader self = {.reader = reader, .stored = stored};
    OX_TRY(ox_pass_begin(&self.pass, graph, forest, forester->scale));
    const uint32_t columns = 1U + (stored->parent != NULL) + (stored->depth != NULL);
    OX_TRY(ox_graph_read_stored(graph, &(ox_stored_values){reader, stored->vertex,
                                                           1 + columns * forest->objectives,
                                                           read_labels, take_labels, &self}));
    if (graph->local.partition.ranks > 1)
        OX_TRY(ox_pass_share_news(&self.pass, &(uint64_t){0}, &(bool){false}));
    ox_scratch_release(graph->device, frame);
    forester->is_planted = true;
    return OX_OK;
}
