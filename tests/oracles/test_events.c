// Seeded streams of events against tests/oracles/event_oracle.h, after every batch: the graph, the
// temporal cycles, their members and their list.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/results.h"
#include "engine/tables.h"
#include "tests/oracles/event_oracle.h"
#include "tests/oracles/test_case.h"
#include "tests/support/harness.h"

enum { LENGTHS = EVENT_LONGEST + 1, EVENT_WORDS = OX_CHANGE_HEAD + EVENT_WEIGHTS + 1 };

// Times are in seconds, so that many tie and many spans end on an event.
typedef struct {
    uint64_t seed;
    int vertices, events, seconds; // the last from the first event to the last
    int every, window, span;
    int longest;    // temporal cycle; 0 for a list of the graph's own cycles instead
    int pair_share; // all but one in so many events are between vertices 0 and 1; 0 for none
    int listed, shortest;
    model_merge merge;
    bool any_order, undirected, drifts; // the last: vertices come and go
    bool small_teams, small_memory, checking;
    int resume_every; // batches
} stream_plan;

typedef struct {
    stream_plan plan;
    model_event *events;
    event_model model;
    int64_t horizon;
    uint64_t counts[LENGTHS], *members;
    uint64_t cycles, listed; // of the longest length, and in the list, so far
    ox_edge_list list;
    ox_graph graph;
    ox_request request;
    ox_engine engine;
} stream;

#define expect(self, condition)                                                     \
    do {                                                                            \
        if (!(condition))                                                           \
            fail_msg("seed %" PRIu64 ", batch %zu: " #condition, (self)->plan.seed, \
                     (self)->engine.row_count - 1);                                 \
    } while (0)

// Names do not ascend with the numbers.
enum { NAME_FACTOR = 40503, NAME_INVERSE = 30599, NAMES = 1 << 16 };

static uint64_t name_of(int vertex) {
    return (uint64_t)vertex * NAME_FACTOR % NAMES;
}

static int number_of(uint64_t name) {
    return (int)(name * NAME_INVERSE % NAMES);
}

static void draw_events(stream *self) {
    static const double weights[] = {0.1, 0.3, 1, 1, 7, -2.5, 1e15, -1e15, 0};
    const stream_plan *plan = &self->plan;
    uint64_t random = ox_mix(plan->seed);
    for (int i = 0; i < plan->events; i++) {
        model_event *event = &self->events[i];
        const int among = plan->drifts ? 7 : plan->vertices,
                  first = (plan->vertices - among) * i / plan->events;
        const bool is_pair = plan->pair_share > 0 && test_case_draw(&random, plan->pair_share) != 0;
        const int lull = i > plan->events / 2 ? 2 * plan->every : 0;
        event->from = is_pair ? test_case_draw(&random, 2) : first + test_case_draw(&random, among);
        event->to = is_pair ? 1 - event->from : first + test_case_draw(&random, among);
        event->time =
            OX_SECOND * ((int64_t)plan->seconds * i / plan->events - plan->seconds / 3 + lull);
        for (int k = 0; k < EVENT_WEIGHTS; k++)
            event->weights[k] = weights[test_case_draw(&random, OX_COUNT_OF(weights))];
    }
}

static bool has_edge(const stream *self, int from, int to, model_event *merged) {
    return oracle_edge(&self->model, from, to, self->horizon, self->plan.merge, merged);
}

static ox_status compare_edges(void *context, const ox_table_rows *rows) {
    const stream *self = context;
    uint64_t edges = 0, vertices = 0;
    model_event merged;
    for (const uint64_t *row = rows->records;
         row < rows->records + rows->count * rows->schema->count; row += rows->schema->count) {
        expect(self, has_edge(self, number_of(row[0]), number_of(row[1]), &merged));
        for (int k = 0; k < EVENT_WEIGHTS; k++)
            expect(self, ox_double_of(row[OX_CHANGE_HEAD + k]) == merged.weights[k]);
    }
    for (int v = 0; v < self->plan.vertices; v++) {
        bool exists = false;
        for (int i = 0; i < self->model.count && self->plan.window == 0; i++)
            exists |= self->events[i].from == v || self->events[i].to == v;
        for (int u = 0; u < self->plan.vertices; u++) {
            const bool leaves = has_edge(self, v, u, &merged);
            edges += leaves;
            exists = exists || leaves || has_edge(self, u, v, &merged);
        }
        vertices += exists;
    }
    expect(self, rows->count == edges &&
                     self->engine.rows[self->engine.row_count - 1].vertices == vertices);
    return OX_OK;
}

static ox_status compare_counts(void *context, const ox_table_rows *rows) {
    const stream *self = context;
    const size_t lengths = (size_t)self->plan.longest - 1;
    expect(self, rows->count == lengths * self->engine.row_count);
    for (size_t i = 0; i < lengths; i++) {
        const uint64_t *row = rows->records + 3 * (rows->count - lengths + i);
        expect(self, row[0] == self->engine.row_count - 1 && row[1] == i + 2 &&
                         row[2] == self->counts[i + 2]);
    }
    return OX_OK;
}

static ox_status compare_members(void *context, const ox_table_rows *rows) {
    const stream *self = context;
    size_t expected = 0;
    for (int i = 0; i < self->plan.vertices * LENGTHS; i++)
        expected += self->members[i] > 0;
    expect(self, rows->count == expected);
    for (const uint64_t *row = rows->records; row < rows->records + 3 * rows->count; row += 3)
        expect(self, row[2] > 0 &&
                         row[2] == self->members[(uint64_t)number_of(row[0]) * LENGTHS + row[1]]);
    return OX_OK;
}

enum { BATCH, LABEL, CYCLE, HOP, SOURCE, TARGET, TIME, WEIGHT, LIST_WORDS };

// The events that a row could stand for.
static uint64_t count_alike(const stream *self, const uint64_t *row) {
    uint64_t alike = 0;
    for (const model_event *event = self->events; event < self->events + self->model.count; event++)
        alike += name_of(event->from) == row[SOURCE] && name_of(event->to) == row[TARGET] &&
                 (double)event->time == ox_double_of(row[TIME]) * OX_SECOND &&
                 event->weights[0] == ox_double_of(row[WEIGHT]);
    return alike;
}

// Returns its rows. It may be listed again only as often as identical events allow.
static size_t check_cycle(const stream *self, const uint64_t *first, const uint64_t *end) {
    size_t length = 1;
    while (first + length * LIST_WORDS < end && first[length * LIST_WORDS + HOP] > 0)
        length++;
    expect(self, first[CYCLE] == self->listed && length >= (size_t)self->plan.shortest &&
                     length <= (size_t)self->plan.longest);
    const double last = ox_double_of(first[(length - 1) * LIST_WORDS + TIME]);
    expect(self,
           last * OX_SECOND >= (double)(self->engine.events.until - self->plan.every * OX_SECOND));
    uint64_t allowed = 1, copies = 0;
    for (size_t hop = 0; hop < length; hop++) {
        const uint64_t *row = first + hop * LIST_WORDS,
                       *next = first + (hop + 1) % length * LIST_WORDS;
        const double time = ox_double_of(row[TIME]);
        expect(self, row[HOP] == hop && row[TARGET] == next[SOURCE] && time <= last &&
                         last - time <= self->plan.span);
        expect(self, self->plan.any_order || next == first || time < ox_double_of(next[TIME]));
        for (const uint64_t *before = first; before < row; before += LIST_WORDS)
            expect(self, before[SOURCE] != row[SOURCE]);
        allowed *= count_alike(self, row);
    }
    for (const uint64_t *other = first; other + length * LIST_WORDS <= end; other += LIST_WORDS) {
        bool is_same = true;
        for (size_t hop = 0; hop < length && is_same; hop++)
            is_same = memcmp(first + hop * LIST_WORDS + HOP, other + hop * LIST_WORDS + HOP,
                             (LIST_WORDS - HOP) * sizeof *first) == 0;
        copies += is_same;
    }
    expect(self, copies <= allowed);
    return length;
}

static const uint64_t *first_of_batch(const stream *self, const ox_table_rows *rows) {
    size_t first = rows->count;
    while (first > 0 &&
           rows->records[(first - 1) * LIST_WORDS + BATCH] == self->engine.row_count - 1)
        first--;
    return rows->records + first * LIST_WORDS;
}

static ox_status compare_list(void *context, const ox_table_rows *rows) {
    stream *self = context;
    const uint64_t *end = rows->records + rows->count * LIST_WORDS, before = self->listed;
    uint64_t made = 0;
    for (int length = self->plan.shortest; length <= self->plan.longest; length++)
        made += self->counts[length];
    for (const uint64_t *row = first_of_batch(self, rows); row < end; self->listed++)
        row += check_cycle(self, row, end) * LIST_WORDS;
    expect(self, self->listed - before == OX_MIN(made, (uint64_t)self->plan.listed));
    return OX_OK;
}

// The hops of the graph's own cycles have their edges' weights, and the times of their last events.
static ox_status compare_listed_edges(void *context, const ox_table_rows *rows) {
    stream *self = context;
    for (const uint64_t *row = first_of_batch(self, rows);
         row < rows->records + rows->count * LIST_WORDS; row += LIST_WORDS, self->listed++) {
        model_event merged;
        expect(self, has_edge(self, number_of(row[SOURCE]), number_of(row[TARGET]), &merged));
        expect(self, ox_double_of(row[TIME]) * OX_SECOND == (double)merged.time &&
                         ox_double_of(row[WEIGHT]) == merged.weights[0]);
    }
    return OX_OK;
}

static void compare(stream *self, const char *name, ox_table_sink *sink) {
    ox_table_entry table;
    assert_ok(ox_table_find(name, &table));
    assert_ok(ox_engine_table(&self->engine, table, &(ox_selection){OX_NO_NAME}, sink, self));
}

static void take_batch(stream *self, ox_time end) {
    const stream_plan *plan = &self->plan;
    ox_changes list = {.words = EVENT_WORDS};
    memset(self->counts, 0, sizeof self->counts);
    for (; self->model.count < plan->events && self->events[self->model.count].time < end;
         self->model.count++) {
        const model_event *event = &self->events[self->model.count];
        const uint64_t record[EVENT_WORDS] = {name_of(event->from), name_of(event->to),
                                              ox_bits_of(event->weights[0]),
                                              ox_bits_of(event->weights[1]), (uint64_t)event->time};
        assert_ok(ox_changes_append(&list, record, 1));
        if (plan->longest > 0)
            oracle_temporal(&self->model, self->model.count,
                            (temporal_question){plan->longest, plan->span * OX_SECOND,
                                                plan->any_order, self->counts, self->members});
    }
    self->horizon = plan->window > 0 ? end - plan->window * OX_SECOND : INT64_MIN;
    self->cycles += self->counts[plan->longest];
    const ox_event_batch batch = {{ox_changes_records(&list), EVENT_WEIGHTS}, end, end};
    assert_ok(ox_event_stream_check(&self->engine.events, &batch));
    assert_ok(ox_engine_apply_events(&self->engine, &batch, ""));
    assert_ok(ox_engine_allreduce(&self->engine, &(uint64_t){0}));
    if (self->model.count == plan->events)
        assert_ok(ox_engine_verify(&self->engine));
    ox_changes_free(&list);
    compare(self, "edges", compare_edges);
    compare(self, "cycle-list", plan->longest > 0 ? compare_list : compare_listed_edges);
    if (plan->longest > 0)
        compare(self, "temporal-cycles", compare_counts);
    if (plan->longest > 0 && (self->engine.row_count % 4 == 0 || self->model.count == plan->events))
        compare(self, "temporal-members", compare_members);
}

static void unload(stream *self) {
    ox_engine_close(&self->engine);
    ox_graph_free(&self->graph);
    ox_edge_list_free(&self->list);
    ox_scratch_reset(network.device);
}

static void resume(stream *self) {
    const ox_input input = {.path = harness_path(0, "state.h5")};
    ox_h5_reader reader;
    assert_ok(harness_save(&self->engine, input.path));
    unload(self);
    assert_ok(ox_read_graph(&comm, &input, &self->list));
    assert_ok(ox_graph_load(&self->graph, &network, &self->list,
                            self->plan.seed % 2 == 0 ? OX_PARTITION_HASH : OX_PARTITION_AUTO));
    assert_ok(ox_h5_open(&reader, input.path));
    assert_ok(ox_results_restore(&self->engine, &self->graph, &self->request, &reader));
    ox_h5_close(&reader);
}

static void start(stream *self) {
    const stream_plan *plan = &self->plan;
    ox_text text = {0};
    if (plan->longest > 0)
        ox_text_add(&text, "temporal-cycles=%d span=%d any-order=%s ", plan->longest, plan->span,
                    plan->any_order ? "yes" : "no");
    ox_text_add(&text, "cycles=4 members=yes list-cycles=%d shortest-cycle=%d", plan->listed,
                plan->shortest);
    self->request = harness_request(plan->seed % 5 == 0 ? OX_STRATEGY_RECOMPUTE : OX_STRATEGY_AUTO,
                                    1 << 26, text.data);
    self->request.forbids_replica = plan->seed % 3 == 0;
    self->request.events = (ox_event_rules){true, plan->window * OX_SECOND, (ox_merge)plan->merge};
    ox_text_free(&text);
    self->list = (ox_edge_list){.changes.words = OX_CHANGE_HEAD + EVENT_WEIGHTS,
                                .undirected = plan->undirected};
    assert_ok(ox_graph_load(&self->graph, &network, &self->list, OX_PARTITION_AUTO));
    assert_ok(ox_engine_start(&self->engine, &self->graph, &self->request));
}

// Returns the cycles of the longest length, or without temporal ones the rows that were listed.
static uint64_t run(stream_plan plan) {
    const ox_tuning usual = comm.tuning;
    ox_scratch_reset(network.device);
    const size_t bytes = network.device->bytes;
    comm.tuning.small_teams = plan.small_teams;
    comm.tuning.small_memory = plan.small_memory;
    comm.tuning.checking |= plan.checking;
    plan.seed += harness_first_seed();
    stream self = {.plan = plan,
                   .events = ox_allocate((size_t)plan.events, sizeof(model_event)),
                   .members = ox_allocate((size_t)plan.vertices * LENGTHS, sizeof(uint64_t))};
    self.model = (event_model){self.events, 0, plan.undirected};
    draw_events(&self);
    start(&self);
    const ox_time every = plan.every * OX_SECOND;
    for (int64_t interval = ox_floor_divide(self.events[0].time, every);
         self.model.count < plan.events; interval++) {
        if (plan.resume_every > 0 && interval % plan.resume_every == 0)
            resume(&self);
        take_batch(&self, (interval + 1) * every);
    }
    unload(&self);
    ox_request_free(&self.request);
    free(self.events);
    free(self.members);
    assert_int_equal(network.device->bytes, bytes);
    comm.tuning = usual;
    return plan.longest > 0 ? self.cycles : self.listed;
}

static stream_plan drawn_plan(uint64_t seed) {
    uint64_t random = ox_mix(seed);
    stream_plan plan = {
        .seed = seed, .events = 300, .merge = (model_merge)(seed % 4), .any_order = seed % 8 >= 4};
    plan.drifts = test_case_draw(&random, 2) == 0;
    plan.vertices = plan.drifts ? 30 : 4 + test_case_draw(&random, 8);
    plan.seconds = 60 + test_case_draw(&random, 300);
    plan.every = plan.seconds / (4 + test_case_draw(&random, 10));
    plan.window = seed % 3 == 1 ? 0 : 1 + test_case_draw(&random, 3 * plan.every);
    plan.span = 1 + plan.seconds / (8 + test_case_draw(&random, 8));
    plan.longest = 2 + test_case_draw(&random, 6);
    plan.listed = test_case_draw(&random, 3) == 0 ? 300 : 1 + test_case_draw(&random, 6);
    plan.shortest = 2 + (plan.longest > 2 && test_case_draw(&random, 2) == 0);
    plan.small_teams = test_case_draw(&random, 3) != 0;
    plan.small_memory = test_case_draw(&random, 2) == 0;
    plan.checking = test_case_draw(&random, 4) == 0;
    plan.resume_every = test_case_draw(&random, 2) == 0 ? 5 : 0;
    return plan;
}

static void temporal_cycles(void **state) {
    uint64_t cycles[2] = {0, 0};
    for (uint64_t seed = 0; seed < 16; seed++) {
        const stream_plan plan = drawn_plan(seed);
        const uint64_t found = run(plan);
        cycles[plan.any_order] += plan.longest > 3 ? found : 0;
    }
    assert_true(cycles[0] > 0 && cycles[1] > 0);
}

static void cycles_of_the_window(void **state) {
    for (uint64_t seed = 100; seed < 108; seed++) {
        stream_plan plan = drawn_plan(seed);
        plan.longest = 0;
        plan.window += plan.window > 0 ? plan.every : 0;
        plan.undirected = seed >= 104;
        assert_true(run(plan) > 0);
    }
}

// Rows so long that whole blocks of them are repeats, and hops that alternate often.
static void a_pair_with_most_events(void **state) {
    for (uint64_t seed = 200; seed < 202; seed++)
        assert_true(run((stream_plan){seed, 4, 5000, 4000, 900, 1000, 3000, 3, 150, 3, 3, MODEL_SUM,
                                      seed % 2 == 0}) > 0);
}

static void brief_events(void **state) {
    for (uint64_t seed = 300; seed < 303; seed++)
        assert_true(run((stream_plan){
                        seed, 5, 200, 80, 25, seed == 301 ? 0 : 20, 30, seed == 302 ? 0 : 4, 2, 3,
                        2, seed == 300 ? MODEL_MIN : MODEL_SUM, .undirected = seed == 302,
                        .small_teams = true, .checking = true, .resume_every = 3}) > 0);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brief_events), cmocka_unit_test(temporal_cycles),
        cmocka_unit_test(cycles_of_the_window), cmocka_unit_test(a_pair_with_most_events)};
    return harness_main(words, tests, OX_COUNT_OF(tests));
}
