#include <stdlib.h>

#include "betweenness/betweenness.h"
#include "cycles/cycles.h"
#include "kernels/watch/watch.h"
#include "mosp/mosp.h"
#include "sssp/sssp.h"
#include "tests/differential_state.h"
#include "watch/watch.h"

int differential_by_name(const void *a, const void *b) {
    const int64_t left = ((const named *)a)->name, right = ((const named *)b)->name;
    return (left > right) - (left < right);
}

static int number_of(const differential *self, uint64_t name) {
    const named key = {(int64_t)name, 0};
    const named *found = bsearch(&key, self->by_name, (size_t)self->tale.graph.limit, sizeof key,
                                 differential_by_name);
    expect(self, found != NULL && self->tale.graph.vertices[found->number].exists,
           "%" PRIu64 " is no vertex", name);
    return found != NULL ? found->number : 0;
}

// Ascending records, as many as expected and each of them right, are exactly the expected ones.
static void expect_in_order(const differential *self, const ox_listed *part, uint32_t names) {
    expect(self, part->total == self->expected_total, "%" PRIu64 " records", part->total);
    for (size_t i = 1; i < part->count; i++) {
        const uint64_t *next = part->records + i * part->words, *last = next - part->words;
        expect(self, last[0] < next[0] || (names == 2 && last[0] == next[0] && last[1] < next[1]),
               "%" PRIu64 " is out of order", next[0]);
    }
}

static ox_status compare_edges(void *context, const ox_listed *part) {
    const differential *self = context;
    expect_in_order(self, part, 2);
    for (const uint64_t *record = part->records; record < part->records + part->count * part->words;
         record += part->words) {
        const model_edge *edge =
            model_find(&self->tale.graph, number_of(self, record[0]), number_of(self, record[1]));
        expect(self,
               edge != NULL &&
                   memcmp(edge->weights, record + 2, (part->words - 2) * sizeof *record) == 0,
               "edge %" PRIu64 " %" PRIu64 " is wrong", record[0], record[1]);
    }
    return OX_OK;
}

static int64_t name_of(const differential *self, int vertex) {
    return vertex < 0 ? -1 : self->tale.graph.vertices[vertex].name;
}

static ox_status compare_trees(void *context, const ox_listed *part) {
    const differential *self = context;
    const model *graph = &self->tale.graph;
    expect_in_order(self, part, 1);
    for (const uint64_t *record = part->records; record < part->records + part->count * part->words;
         record += part->words) {
        for (int k = 0; k < graph->objectives; k++) {
            const int at = k * graph->limit + number_of(self, record[0]);
            const int64_t name = name_of(self, self->parents[at]);
            expect(self,
                   record[1 + 2 * k] == ox_bits_of(self->distances[at]) &&
                       (int64_t)record[2 + 2 * k] == name,
                   "vertex %" PRIu64 ", objective %d: %.17g from %" PRId64
                   ", not %.17g from %" PRId64,
                   record[0], k, ox_double_of(record[1 + 2 * k]), (int64_t)record[2 + 2 * k],
                   self->distances[at], name);
        }
    }
    return OX_OK;
}

static ox_status compare_compromise(void *context, const ox_listed *part) {
    const differential *self = context;
    const model *graph = &self->tale.graph;
    expect_in_order(self, part, 1);
    for (const uint64_t *record = part->records; record < part->records + part->count * part->words;
         record += part->words) {
        const int v = number_of(self, record[0]);
        expect(self,
               record[1] == ox_bits_of(self->compromise.distances[v]) &&
                   (int64_t)record[2] == name_of(self, self->compromise.parents[v]),
               "vertex %" PRIu64 " of the combined tree: %g from %" PRId64, record[0],
               ox_double_of(record[1]), (int64_t)record[2]);
        for (int k = 0; k < graph->objectives; k++)
            expect(self, record[3 + k] == ox_bits_of(self->compromise.costs[k * graph->limit + v]),
                   "vertex %" PRIu64 ": cost %d is not %.17g", record[0], k,
                   ox_double_of(record[3 + k]));
    }
    return OX_OK;
}

static bool is_news(const differential *self, const differential_told *told, int at) {
    const model_vertex *vertex = &self->tale.graph.vertices[at % self->tale.graph.limit];
    bool is_watched = self->plan.watch == WATCH_ALL;
    for (int i = 0; i < DIFFERENTIAL_WATCHED; i++)
        is_watched |= self->watched[i] == vertex->name;
    return is_watched && vertex->exists &&
           (!told[at].exists || told[at].distance != self->distances[at] ||
            told[at].parent != self->parents[at]);
}

// Each of the batch's rows is news and is right, and the ranks have as many as there is news.
static ox_status check_watch(differential *self, int source) {
    const int limit = self->tale.graph.limit, slots = limit * self->tale.graph.objectives;
    differential_told *told = self->told + (ptrdiff_t)source * slots;
    size_t count;
    const uint64_t *rows =
        ox_watch_rows(ox_engine_state(&self->engine, &ox_watch_analytic), &count);
    uint64_t expected = 0, found = 0;
    for (int at = 0; at < slots; at++)
        expected += is_news(self, told, at);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = rows + i * OX_WATCH_WORDS;
        if (row[OX_WATCH_BATCH] != (uint64_t)self->tale.batch ||
            row[OX_WATCH_SOURCE] != (uint64_t)self->sources[source])
            continue;
        const int at = (int)row[OX_WATCH_OBJECTIVE] * limit + number_of(self, row[OX_WATCH_VERTEX]);
        expect(self,
               is_news(self, told, at) &&
                   row[OX_WATCH_DISTANCE] == ox_bits_of(self->distances[at]) &&
                   (int64_t)row[OX_WATCH_PARENT] == name_of(self, self->parents[at]),
               "a wrong row for watched vertex %" PRIu64, row[OX_WATCH_VERTEX]);
        told[at] = (differential_told){true, self->distances[at], self->parents[at]};
        found++;
    }
    for (int at = 0; at < slots; at++)
        if (is_news(self, told, at))
            told[at] = (differential_told){true, self->distances[at], self->parents[at]};
    OX_TRY(ox_comm_allreduce(&comm, &found, 1, 0));
    expect(self, found == expected, "%" PRIu64 " watched rows, not %" PRIu64, found, expected);
    return OX_OK;
}

static ox_status check_paths(differential *self, int source) {
    const model *graph = &self->tale.graph;
    for (int k = 0; k < graph->objectives; k++) {
        double *distances = self->distances + (ptrdiff_t)k * graph->limit;
        int *parents = self->parents + (ptrdiff_t)k * graph->limit;
        oracle_paths(graph, self->source_numbers[source], k, distances, parents);
        for (int v = 0; v < graph->limit; v++)
            self->report->needed_depths |= parents[v] >= 0 && distances[parents[v]] == distances[v];
    }
    OX_TRY(ox_sssp_list(ox_engine_state(&self->engine, &ox_sssp_analytic), (size_t)source,
                        compare_trees, self));
    if (self->plan.watch != WATCH_NONE)
        OX_TRY(check_watch(self, source));
    if (!self->plan.mosp || source != self->plan.sources - 1)
        return OX_OK;
    oracle_mosp(graph, self->source_numbers[source], self->preferences, self->parents,
                self->compromise);
    return ox_mosp_list(ox_engine_state(&self->engine, &ox_mosp_analytic), compare_compromise,
                        self);
}

static void check_cycles(differential *self) {
    const uint64_t *counts = ox_cycles_counts(ox_engine_state(&self->engine, &ox_cycles_analytic));
    uint64_t expected[OX_MAX_CYCLE_LENGTH + 1];
    oracle_cycles(&self->tale.graph, self->plan.longest, expected);
    for (int length = 2; length <= self->plan.longest; length++)
        expect(self, counts[length] == expected[length],
               "%" PRIu64 " cycles of length %d, not %" PRIu64, counts[length], length,
               expected[length]);
    self->report->cycles_of_longest += expected[self->plan.longest];
}

static ox_status compare_scores(void *context, const ox_listed *part) {
    const differential *self = context;
    expect_in_order(self, part, 1);
    for (const uint64_t *pair = part->records; pair < part->records + 2 * part->count; pair += 2) {
        const double score = ox_double_of(pair[1]),
                     expected = self->distances[number_of(self, pair[0])];
        expect(self,
               fabs(score - expected) <= 1e-11 * expected + 1e-13 &&
                   (score == 0) == (expected == 0),
               "vertex %" PRIu64 " has betweenness %.17g, not %.17g", pair[0], score, expected);
    }
    return OX_OK;
}

// The scores go where distances do.
static ox_status check_betweenness(differential *self) {
    const model *graph = &self->tale.graph;
    uint64_t candidates = 0;
    for (int v = 0; v < graph->limit; v++)
        candidates += graph->vertices[v].degree > 0;
    const uint64_t seed = self->plan.test_case.seed,
                   sources = OX_MIN(self->plan.betweenness, candidates);
    memset(self->distances, 0, (size_t)graph->limit * sizeof *self->distances);
    for (int v = 0; v < graph->limit; v++) {
        uint64_t lower = 0;
        for (int u = 0; u < graph->limit && sources < candidates; u++)
            lower += graph->vertices[u].degree > 0 &&
                     ox_hash(seed, (uint64_t)graph->vertices[u].name) <
                         ox_hash(seed, (uint64_t)graph->vertices[v].name);
        if (graph->vertices[v].degree > 0 && lower < sources)
            oracle_dependencies(graph, v, self->distances);
    }
    for (int v = 0; v < graph->limit && sources > 0; v++)
        self->distances[v] *=
            (double)candidates / (double)sources / (self->plan.test_case.undirected ? 2 : 1);
    return ox_betweenness_list_scores(ox_engine_state(&self->engine, &ox_betweenness_analytic),
                                      compare_scores, self);
}

ox_status differential_check_results(differential *self) {
    const model *graph = &self->tale.graph;
    const ox_batch_row *row = &self->engine.rows[self->engine.row_count - 1];
    uint64_t vertices = 0, edges = 0;
    for (int v = 0; v < graph->limit; v++) {
        vertices += graph->vertices[v].exists;
        edges += (uint64_t)graph->vertices[v].degree;
    }
    expect(self, row->vertices == vertices && row->edges == edges,
           "%" PRIu64 " vertices, %" PRIu64 " edges", row->vertices, row->edges);
    self->expected_total = edges;
    const ox_listing all_edges = {.by_edge = true,
                                  .words = 2 + (uint32_t)graph->objectives,
                                  .sink = compare_edges,
                                  .sink_context = self};
    OX_TRY(ox_graph_list(&self->graph, &all_edges));
    self->expected_total = vertices;
    for (int source = 0; source < self->plan.sources; source++)
        OX_TRY(check_paths(self, source));
    if (self->plan.longest > 0)
        check_cycles(self);
    return self->plan.betweenness > 0 ? check_betweenness(self) : OX_OK;
}

void differential_check_row(const differential *self, const model *before) {
    const model *after = &self->tale.graph;
    uint64_t inserted = 0, kept = 0, reweighted = 0, had = 0;
    for (int v = 0; v < after->limit; v++) {
        had += (uint64_t)before->vertices[v].degree;
        for (int i = 0; i < after->vertices[v].degree; i++) {
            const model_edge *edge = &after->vertices[v].edges[i],
                             *old = model_find(before, v, edge->to);
            bool differs = false;
            for (int k = 0; k < after->objectives && old != NULL; k++)
                differs |= old->weights[k] != edge->weights[k];
            inserted += old == NULL;
            kept += old != NULL;
            reweighted += differs;
        }
    }
    const ox_batch_row *row = &self->engine.rows[self->engine.row_count - 1];
    expect(self,
           row->inserted == inserted && row->deleted == had - kept &&
               row->reweighted == reweighted && row->ignored == self->tale.ignored,
           "+%" PRIu64 " -%" PRIu64 " =%" PRIu64 ", %" PRIu64 " ignored", row->inserted,
           row->deleted, row->reweighted, row->ignored);
}
