#include "tests/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/tuning.h"
#include "cycles/cycles.h"
#include "io/updates.h"
#include "sssp/sssp.h"
#include "tests/harness.h"

typedef struct {
    int64_t name;
    int number;
} named;

typedef struct {
    trial_plan plan;
    trial_report *report;
    story tale;
    named *by_name;
    ox_name sources[2];
    int source_numbers[2];
    ox_edge_list list;
    ox_graph graph;
    ox_engine engine;
    ox_parsed_batch batch;
    // While a sweep is compared:
    double *distances; // by objective, then vertex
    int *parents;
    uint64_t expected_total;
} trial;

#define expect(self, condition, format, ...)                                         \
    do {                                                                             \
        if (!(condition))                                                            \
            fail_msg("seed %" PRIu64 ", batch %d: " format, (self)->plan.story.seed, \
                     (self)->tale.batch, __VA_ARGS__);                               \
    } while (0)

static int by_name(const void *a, const void *b) {
    const int64_t left = ((const named *)a)->name, right = ((const named *)b)->name;
    return (left > right) - (left < right);
}

static int number_of(const trial *self, uint64_t name) {
    const named key = {(int64_t)name, 0};
    const named *found =
        bsearch(&key, self->by_name, (size_t)self->tale.graph.limit, sizeof key, by_name);
    expect(self, found != NULL && self->tale.graph.vertices[found->number].exists,
           "%" PRIu64 " is no vertex", name);
    return found != NULL ? found->number : 0;
}

// Ascending records, as many as expected and each of them right, are exactly the expected ones.
static void expect_in_order(const trial *self, const ox_swept *part, uint32_t names) {
    expect(self, part->total == self->expected_total, "%" PRIu64 " records", part->total);
    for (size_t i = 1; i < part->count; i++) {
        const uint64_t *next = part->records + i * part->words, *last = next - part->words;
        expect(self, last[0] < next[0] || (names == 2 && last[0] == next[0] && last[1] < next[1]),
               "%" PRIu64 " is out of order", next[0]);
    }
}

static ox_status compare_edges(void *context, const ox_swept *part) {
    const trial *self = context;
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

static ox_status compare_trees(void *context, const ox_swept *part) {
    const trial *self = context;
    const model *graph = &self->tale.graph;
    expect_in_order(self, part, 1);
    for (const uint64_t *record = part->records; record < part->records + part->count * part->words;
         record += part->words) {
        for (int k = 0; k < graph->objectives; k++) {
            const int at = k * graph->limit + number_of(self, record[0]),
                      parent = self->parents[at];
            const int64_t name = parent < 0 ? -1 : graph->vertices[parent].name;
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

static ox_status check_paths(trial *self, int source) {
    const model *graph = &self->tale.graph;
    for (int k = 0; k < graph->objectives; k++) {
        double *distances = self->distances + (ptrdiff_t)k * graph->limit;
        int *parents = self->parents + (ptrdiff_t)k * graph->limit;
        oracle_paths(graph, self->source_numbers[source], k, distances, parents);
        for (int v = 0; v < graph->limit; v++)
            self->report->needed_depths |= parents[v] >= 0 && distances[parents[v]] == distances[v];
    }
    return ox_sssp_sweep(ox_engine_state(&self->engine, &ox_sssp_analytic), (size_t)source,
                         compare_trees, self);
}

static void check_cycles(trial *self) {
    const uint64_t *counts = ox_cycles_counts(ox_engine_state(&self->engine, &ox_cycles_analytic));
    uint64_t expected[OX_MAX_CYCLE_LENGTH + 1];
    oracle_cycles(&self->tale.graph, self->plan.longest, expected);
    for (int length = 2; length <= self->plan.longest; length++)
        expect(self, counts[length] == expected[length],
               "%" PRIu64 " cycles of length %d, not %" PRIu64, counts[length], length,
               expected[length]);
    self->report->cycles_of_longest += expected[self->plan.longest];
}

static ox_status check_results(trial *self) {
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
    const ox_sweep all_edges = {.by_edge = true,
                                .words = 2 + (uint32_t)graph->objectives,
                                .sink = compare_edges,
                                .sink_context = self};
    OX_TRY(ox_graph_sweep(&self->graph, &all_edges));
    self->expected_total = vertices;
    for (int source = 0; source < self->plan.sources; source++)
        OX_TRY(check_paths(self, source));
    if (self->plan.longest > 0)
        check_cycles(self);
    return OX_OK;
}

static void check_row(const trial *self, const model *before) {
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

static FILE *open_on_first_rank(const char *path) {
    FILE *file = world.rank == 0 ? fopen(path, "w") : NULL;
    assert_true(world.rank != 0 || file != NULL);
    return file;
}

static void close_file(FILE *file) {
    assert_true(file == NULL || fclose(file) == 0);
}

static ox_status apply_next_batch(trial *self) {
    const char *path = harness_path(1, "batch.txt");
    FILE *file = open_on_first_rank(path);
    story_next_batch(&self->tale, file);
    close_file(file);
    ox_updates updates = {.paths = &path,
                          .path_count = world.rank == 0,
                          .objectives = self->graph.objectives,
                          .weighted = self->graph.weighted,
                          .for_paths = true};
    assert_ok(ox_updates_read(&updates, &self->batch));
    ox_updates_close(&updates);
    const ox_changes *changes = &self->batch.changes;
    return ox_engine_apply(&self->engine,
                           (ox_lines){changes->records, changes->count, changes->words, false}, "");
}

static ox_status take_batch(trial *self) {
    const ox_arena_extent extent = self->graph.extent[OX_OUT];
    model before = model_copy(&self->tale.graph);
    const ox_status status = apply_next_batch(self);
    if (status == OX_OK)
        check_row(self, &before);
    model_free(&before);
    OX_TRY(status);
    const ox_batch_row *row = &self->engine.rows[self->engine.row_count - 1];
    self->report->updated += row->updating > 0;
    self->report->recomputed += row->recomputing > 0;
    uint64_t repacked = self->graph.extent[OX_OUT].size != extent.size;
    OX_TRY(ox_world_combine(&world, &repacked, 0, 1));
    self->report->repacked += (int)repacked;
    return check_results(self);
}

static ox_status begin_story(trial *self, const char *path) {
    FILE *file = open_on_first_rank(path);
    self->tale = story_begin(self->plan.story, file);
    close_file(file);
    const model *graph = &self->tale.graph;
    OX_NEW(self->by_name, (size_t)graph->limit);
    OX_NEW(self->distances, (size_t)graph->limit * (size_t)graph->objectives);
    OX_NEW(self->parents, (size_t)graph->limit * (size_t)graph->objectives);
    for (int v = 0; v < graph->limit; v++) {
        self->by_name[v] = (named){graph->vertices[v].name, v};
        if (graph->vertices[v].exists)
            self->source_numbers[1] = v;
    }
    qsort(self->by_name, (size_t)graph->limit, sizeof *self->by_name, by_name);
    for (int i = 0; i < 2; i++)
        self->sources[i] = graph->vertices[self->source_numbers[i]].name;
    return ox_world_meet(&world);
}

static ox_status run(trial *self) {
    const trial_plan *plan = &self->plan;
    const ox_input input = {.path = harness_path(0, "graph.txt"),
                            .undirected = plan->story.undirected,
                            .for_paths = true};
    OX_TRY(begin_story(self, input.path));
    OX_TRY(ox_read_graph(&world, &input, &self->list));
    OX_TRY(ox_graph_load(&self->graph, &network, &self->list, plan->partition));
    expect(self,
           self->graph.loaded.merged == self->tale.merged &&
               self->graph.loaded.loops == self->tale.loops,
           "%" PRIu64 " merged, %" PRIu64 " loops", self->graph.loaded.merged,
           self->graph.loaded.loops);
    const ox_request request = {self->sources, (size_t)plan->sources, (uint32_t)plan->longest,
                                plan->strategy,
                                plan->memory_budget != 0 ? plan->memory_budget : 1 << 26};
    OX_TRY(ox_engine_start(&self->engine, &self->graph, &request));
    OX_TRY(check_results(self));
    self->batch.changes =
        (ox_changes){.words = OX_CHANGE_HEAD + self->graph.objectives, .device = &network.device};
    while (self->tale.batch < plan->story.batches)
        OX_TRY(take_batch(self));
    return ox_engine_verify(&self->engine);
}

ox_status trial_run(trial_plan plan, trial_report *report) {
    const ox_tuning_values usual = ox_tuning;
    ox_scratch_reset(&network.device);
    const size_t bytes = network.device.bytes;
    ox_tuning.checking |= plan.checking;
    ox_tuning.cooperative = !plan.round_by_round;
    if (plan.in_small_pieces) {
        ox_tuning.text_block_bytes = 1 + plan.story.seed % 200;
        ox_tuning.chunk_records = (size_t)plan.story.edges / 2 + 8;
        ox_tuning.message_bytes = 100;
    }
    if (plan.story.weights == WEIGHTS_NONE || plan.story.weights == WEIGHTS_WIDENING)
        plan.story.objectives = 1;

    trial self = {.plan = plan, .report = report};
    const ox_status status = ox_world_agree(&world, run(&self));
    ox_parsed_batch_free(&self.batch);
    ox_engine_close(&self.engine);
    ox_graph_free(&self.graph);
    ox_changes_free(&self.list.changes);
    model_free(&self.tale.graph);
    free(self.by_name);
    free(self.distances);
    free(self.parents);
    ox_scratch_reset(&network.device);
    if (status == OX_OK)
        assert_int_equal(network.device.bytes, bytes);
    ox_tuning = usual;
    return status;
}
