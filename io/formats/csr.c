// The three files are parsed apart. Each rank then takes an even share of the edges, and the
// offsets that fall in it.
#include "io/formats/csr.h"

#include <inttypes.h>

#include "base/memory.h"
#include "io/formats/formats.h"
#include "io/formats/parser.h"

enum { TARGETS, WEIGHTS }; // in a layout's `beside`

ox_status ox_read_mosp_head(ox_head *head) {
    static const char *const endings[] = {OX_CSR_TARGETS, OX_CSR_WEIGHTS};
    ox_layout *layout = head->layout;
    for (size_t i = 0; i < OX_COUNT_OF(endings); i++) {
        OX_TRY(ox_source_find_beside(layout->path, OX_CSR_OFFSETS, endings[i], layout->beside[i]));
        if (layout->beside[i][0] == '\0')
            return OX_REFUSE("%s: MOSP's text CSR is PREFIX" OX_CSR_OFFSETS
                             " with PREFIX%s beside it, which is missing",
                             layout->path, endings[i]);
    }
    ox_sample_free(&head->sample);
    head->sample = (ox_line_sample){0};
    OX_TRY(ox_sample_take(&head->sample, layout->beside[WEIGHTS], 0, OX_LONGEST_LINE));
    const size_t line = ox_head_find_data(head, 0);
    ox_fields fields;
    ox_sample_split(&head->sample, line, &fields);
    layout->columns.roles.weights = OX_MAX(fields.count, 1);
    if (layout->columns.roles.weights <= OX_MAX_OBJECTIVES)
        return OX_OK;
    ox_set_message("there are more weights than the limit of %d", OX_MAX_OBJECTIVES);
    return ox_sample_blame(&head->sample, line);
}

typedef struct {
    ox_comm *comm;
    const ox_layout *layout;
    ox_parse offsets, targets, weights;
    uint64_t *bytes; // for each rank
} csr;

static ox_status parse_file(const csr *self, const char *path, uint32_t weights, ox_parse *parse) {
    ox_layout layout;
    ox_layout_plain(&layout, path, weights == 0, weights);
    layout.for_paths = self->layout->for_paths;
    layout.longest_line = weights == 0 ? OX_LONGEST_ROW : OX_LONGEST_LINE;
    layout.is_list = weights == 0;
    return ox_parse_text(self->comm, &layout, true, parse);
}

// Checks that they ascend from 0 to the number of edges.
static ox_status check_offsets(const csr *self) {
    const ox_changes *offsets = &self->offsets.changes;
    const uint64_t edges = self->targets.total;
    bool ascends = true;
    for (size_t i = 1; i < offsets->count; i++)
        ascends &= offsets->records[i - 1] <= offsets->records[i];
    const uint64_t rim[2] = {offsets->count > 0 ? offsets->records[0] : 0,
                             offsets->count > 0 ? offsets->records[offsets->count - 1] : 0};
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(self->comm, rim, offsets->count > 0 ? sizeof rim : 0, &all));
    const uint64_t *rims = all.data, count = all.bytes / sizeof *rims;
    for (size_t i = 1; i < count; i++)
        ascends &= rims[i - 1] <= rims[i];
    const bool is_whole = count > 0 && rims[0] == 0 && rims[count - 1] == edges;
    free(all.data);
    if (!ascends || !is_whole)
        return OX_REFUSE("%s: the offsets must ascend from 0 to %" PRIu64
                         ", the number of targets in %s%s",
                         self->layout->path, edges, self->layout->beside[TARGETS],
                         ascends ? "; is one of them truncated?" : "");
    return self->weights.total == edges
               ? OX_OK
               : OX_REFUSE("%s has weights for %" PRIu64 " edges, but %s has %" PRIu64,
                           self->layout->beside[WEIGHTS], self->weights.total,
                           self->layout->beside[TARGETS], edges);
}

// Sends each offset to the rank that has its edge, and sets the vertex of this rank's first.
static ox_status scatter_offsets(csr *self, uint64_t *first_vertex) {
    ox_changes *offsets = &self->offsets.changes;
    const uint64_t ranks = (uint64_t)self->comm->ranks;
    OX_NEW(self->bytes, ranks);
    for (uint64_t rank = 0, sent = 0; rank < ranks; rank++) {
        const uint64_t end =
            rank + 1 == ranks
                ? offsets->count
                : ox_lower_bound(offsets->records, offsets->count,
                                 ox_share_start(self->targets.total, rank + 1, ranks));
        self->bytes[rank] = (end - sent) * sizeof(uint64_t);
        sent = end;
    }
    OX_TRY(ox_changes_alltoallv(self->comm, offsets, self->bytes));
    return ox_comm_exscan(self->comm, offsets->count, first_vertex, &(uint64_t){0});
}

static ox_status join(csr *self, uint64_t vertices) {
    enum { PART = 1 << 16 };
    uint64_t first_vertex, highest = 0;
    OX_TRY(scatter_offsets(self, &first_vertex));
    const ox_changes *offsets = &self->offsets.changes, *edges = &self->weights.changes;
    const uint64_t *targets = self->targets.changes.records;
    const uint64_t first = ox_share_start(self->targets.total, (uint64_t)self->comm->rank,
                                          (uint64_t)self->comm->ranks);
#pragma omp parallel for reduction(max : highest) if (edges->count > PART)
    for (size_t part = 0; part < edges->count; part += PART) {
        uint64_t passed = ox_lower_bound(offsets->records, offsets->count, first + part);
        for (size_t i = part; i < OX_MIN(part + PART, edges->count); i++) {
            while (passed < offsets->count && offsets->records[passed] <= first + i)
                passed++;
            ox_change_set(ox_changes_at(edges, i), OX_INSERT, (ox_name)(first_vertex + passed - 1),
                          (ox_name)targets[i]);
            highest = OX_MAX(highest, targets[i] + 1);
        }
    }
    OX_TRY(ox_comm_allreduce(self->comm, &highest, 0, 1));
    return highest <= vertices ? OX_OK
                               : OX_REFUSE("%s has the target %" PRIu64 ", but %s has %" PRIu64
                                           " vertices, counted from 0",
                                           self->layout->beside[TARGETS], highest - 1,
                                           self->layout->path, vertices);
}

static ox_status read_all(csr *self, uint64_t *vertices) {
    const ox_layout *layout = self->layout;
    OX_TRY(parse_file(self, layout->path, 0, &self->offsets));
    OX_TRY(parse_file(self, layout->beside[TARGETS], 0, &self->targets));
    OX_TRY(
        parse_file(self, layout->beside[WEIGHTS], layout->columns.roles.weights, &self->weights));
    OX_TRY(ox_comm_agree(self->comm, check_offsets(self)));
    *vertices = self->offsets.total - 1;
    return join(self, *vertices);
}

ox_status ox_read_csr(ox_comm *comm, const ox_layout *layout, ox_changes *edges,
                      uint64_t *vertices) {
    csr self = {.comm = comm, .layout = layout};
    const ox_status status = read_all(&self, vertices);
    *edges = self.weights.changes;
    ox_parse_free(&self.offsets);
    ox_parse_free(&self.targets);
    free(self.bytes);
    return status;
}
