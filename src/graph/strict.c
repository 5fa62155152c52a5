// What the batch does to an edge after its first update is replayed on the host. The rest becomes
// *probes* of the graph: a deletion for each edge that must exist, and a declaration for each
// vertex. One pass tells whether all hold, and bisection finds the first that does not.
#include "graph/strict.h"

#include "base/memory.h"
#include "graph/batch.h"

typedef struct {
    ox_graph *graph;
    const ox_changes *changes;
    ox_changes edges, probes; // the first is a copy, in which an undirected edge has one form
    uint64_t *order;
    bool *needs_edge;         // for each change
    ox_violation *violations; // what each probe would show
    ox_violation on_host;
} checker;

static ox_operation operation_of(const checker *self, uint64_t i) {
    return ox_change_operation(ox_changes_at(self->changes, i));
}

static ox_status replay(checker *self) {
    OX_TRY(ox_changes_append(&self->edges, self->changes->records, self->changes->count));
    if (self->graph->undirected)
        ox_changes_point_upwards(&self->edges);
    OX_TRY(ox_changes_order(&self->edges, &self->order));
    OX_NEW(self->needs_edge, self->edges.count);
    for (size_t position = 0; position < self->edges.count; position++) {
        const uint64_t i = self->order[position], before = self->order[position - (position > 0)];
        const uint64_t *edge = ox_changes_at(&self->edges, i);
        const bool is_first =
            position == 0 || !ox_same_ends(edge, ox_changes_at(&self->edges, before));
        const bool is_loop = ox_record_end(edge, 0) == ox_record_end(edge, 1),
                   needs_edge = operation_of(self, i) != OX_INSERT;
        self->needs_edge[i] = needs_edge && is_first;
        if (i < self->on_host.change &&
            (is_loop || (needs_edge && !is_first && operation_of(self, before) == OX_DELETE)))
            self->on_host = (ox_violation){is_loop ? OX_SELF_LOOP : OX_MISSING_EDGE, i};
    }
    return OX_OK;
}

static ox_status add_probe(checker *self, ox_violation violation) {
    const uint64_t *change = ox_changes_at(self->changes, violation.change);
    self->violations[self->probes.count] = violation;
    return ox_changes_add(&self->probes, violation.kind == OX_MISSING_EDGE ? OX_DELETE : OX_DECLARE,
                          ox_record_end(change, violation.kind == OX_NEW_TARGET),
                          ox_record_end(change, violation.kind != OX_NEW_SOURCE), NULL);
}

static ox_status list_probes(checker *self) {
    OX_NEW(self->violations, 2 * self->changes->count);
    for (uint64_t i = 0; i < self->on_host.change; i++) {
        if (self->needs_edge[i])
            OX_TRY(add_probe(self, (ox_violation){OX_MISSING_EDGE, i}));
        if (operation_of(self, i) != OX_INSERT)
            continue;
        OX_TRY(add_probe(self, (ox_violation){OX_NEW_SOURCE, i}));
        OX_TRY(add_probe(self, (ox_violation){OX_NEW_TARGET, i}));
    }
    return OX_OK;
}

// Collective.
static ox_status probe(const checker *self, uint64_t first, uint64_t end, bool *misses) {
    const ox_changes *probes = &self->probes;
    const bool has_any = probes->count > 0;
    return ox_batch_probe(self->graph,
                          (ox_edge_updates){has_any ? ox_changes_at(probes, first) : NULL,
                                            has_any ? end - first : 0, probes->words, false},
                          misses);
}

static ox_status check(checker *self, ox_violation *violation) {
    ox_comm *comm = self->graph->network->comm;
    OX_TRY(replay(self));
    OX_TRY(list_probes(self));
    uint64_t first = 0, end = self->probes.count;
    bool misses, misses_early;
    OX_TRY(ox_comm_allreduce(comm, &end, 1, 0));
    OX_TRY(probe(self, first, end, &misses));
    while (misses && end - first > 1) {
        const uint64_t middle = first + (end - first) / 2;
        OX_TRY(probe(self, first, middle, &misses_early));
        *(misses_early ? &end : &first) = middle;
    }
    const ox_violation mine =
        misses && self->probes.count > 0 ? self->violations[first] : self->on_host;
    enum { KIND, CHANGE, WORDS };
    uint64_t words[WORDS] = {mine.kind, mine.change};
    OX_TRY(ox_comm_allreduce(comm, words, WORDS, 0));
    *violation = (ox_violation){(ox_violation_kind)words[KIND], words[CHANGE]};
    return OX_OK;
}

ox_status ox_find_violation(ox_graph *graph, const ox_changes *changes, ox_violation *violation) {
    const uint32_t words = OX_CHANGE_HEAD + graph->objectives;
    checker self = {.graph = graph,
                    .changes = changes,
                    .edges.words = words,
                    .probes.words = words,
                    .on_host.change = changes->count};
    const ox_status status = check(&self, violation);
    ox_changes_free(&self.edges);
    ox_changes_free(&self.probes);
    free(self.order);
    free(self.needs_edge);
    free(self.violations);
    return status;
}
