// Each rank reads an even share of the vertices, a chunk at a time, and routes them to their
// owners. One round of a pass then gives the ghosts their labels.
#include "sssp/restore.h"

#include "base/memory.h"
#include "base/tuning.h"

enum { CHUNK_ROWS = 1 << 16 }; // staying in the cache against the number of exchanges

typedef struct {
    const ox_h5_reader *reader;
    const ox_stored_forest *stored;
    ox_pass pass;
    uint64_t *records; // on the host, as ox_forest_restore takes them
} loader;

static ox_status read_chunk(const loader *self, ox_h5_run run) {
    const ox_stored_forest *stored = self->stored;
    size_t word = 0;
    OX_TRY(ox_h5_read(self->reader, stored->vertex, OX_H5_NAME, run, self->records, word++));
    for (uint32_t k = 0; k < self->pass.forest->objectives; k++) {
        run.row = stored->first_row + k;
        OX_TRY(ox_h5_read(self->reader, stored->distance, OX_H5_REAL, run, self->records, word++));
        if (stored->parent != NULL)
            OX_TRY(
                ox_h5_read(self->reader, stored->parent, OX_H5_NAME, run, self->records, word++));
        run.row = k;
        if (stored->depth != NULL)
            OX_TRY(ox_h5_read(self->reader, stored->depth, OX_H5_REAL, run, self->records, word++));
    }
    return OX_OK;
}

static ox_status take_chunk(loader *self, ox_h5_run run) {
    ox_pass *pass = &self->pass;
    OX_TRY(read_chunk(self, run));
    const ox_frame frame = ox_scratch_frame(pass->device);
    const size_t bytes = run.count * run.record_words * sizeof(uint64_t);
    const ox_records records = {ox_scratch_copy(pass->device, self->records, bytes), run.count,
                                (uint32_t)run.record_words};
    ox_delivery delivery;
    OX_TRY(ox_graph_route(pass->graph, records, 1, &delivery));
    pass->work.lines = delivery.records;
    OX_LAUNCH(pass->device, forest_restore, &pass->work, .count = delivery.records.count);
    ox_scratch_release(pass->device, frame);
    return ox_device_wait(pass->device); // the records are about to be overwritten
}

static ox_status take_chunks(loader *self) {
    const ox_slice *slice = &self->pass.graph->slice;
    const uint64_t ranks = slice->partition.ranks;
    const uint64_t most = OX_MAX(OX_MIN(CHUNK_ROWS, ox_tuning.chunk_records / ranks), 1);
    const uint64_t columns = 1U + (self->stored->parent != NULL) + (self->stored->depth != NULL);
    ox_h5_run run = {.record_words = 1 + columns * self->pass.forest->objectives};
    ox_h5_shape vertices;
    OX_TRY(ox_h5_inspect(self->reader, self->stored->vertex, 1, &vertices, NULL));
    const uint64_t total = vertices.size[0], first = ox_share_start(total, slice->rank, ranks);
    const uint64_t end = ox_share_start(total, slice->rank + 1, ranks);
    OX_NEW(self->records, OX_MIN(most, end - first) * run.record_words);
    for (uint64_t done = 0; done < (total + ranks - 1) / ranks; done += most) {
        run.first = OX_MIN(first + done, end);
        run.count = OX_MIN(most, end - run.first);
        OX_TRY(take_chunk(self, run));
    }
    return OX_OK;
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
    const ox_status status = take_chunks(&self);
    free(self.records);
    OX_TRY(status);
    if (graph->slice.partition.ranks > 1)
        OX_TRY(ox_pass_share_news(&self.pass, &(uint64_t){0}, &(bool){false}));
    ox_scratch_release(graph->device, frame);
    forester->is_planted = true;
    return OX_OK;
}
