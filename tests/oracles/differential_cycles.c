// Compares the counts of cycles, their members and their list with the oracle.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/tables.h"
#include "tests/oracles/differential_state.h"

typedef struct {
    const differential *test;
    const model *before; // optional
    uint64_t counts[OX_MAX_CYCLE_LENGTH + 1], *members;
} expected_cycles;

// The last rows are those of this batch.
static ox_status compare_counts(void *context, const ox_table_rows *rows) {
    const expected_cycles *expected = context;
    const differential *self = expected->test;
    const size_t lengths = (size_t)self->plan.longest - 1;
    expect(self, rows->count == lengths * (size_t)(self->drawn.batch + 1), "%zu rows", rows->count);
    const uint64_t *row = rows->records + 3 * (rows->count - lengths);
    for (uint64_t length = 2; length < 2 + lengths; length++, row += 3)
        expect(self,
               row[0] == (uint64_t)self->drawn.batch && row[1] == length &&
                   row[2] == expected->counts[length],
               "%" PRIu64 " cycles of length %" PRIu64 ", not %" PRIu64, row[2], length,
               expected->counts[length]);
    return OX_OK;
}

static ox_status compare_members(void *context, const ox_table_rows *rows) {
    const expected_cycles *expected = context;
    const differential *self = expected->test;
    const size_t stride = (size_t)self->plan.longest + 1;
    size_t count = 0;
    for (const uint64_t *row = rows->records; row < rows->records + 3 * rows->count; row += 3) {
        const uint64_t cycles =
            expected->members[(size_t)differential_number_of(self, row[0]) * stride + row[1]];
        expect(self, row[2] == cycles && cycles > 0,
               "vertex %" PRIu64 " is on %" PRIu64 " cycles of length %" PRIu64 ", not %" PRIu64,
               row[0], row[2], row[1], cycles);
    }
    for (size_t i = 0; i < (size_t)self->drawn.graph.limit * stride; i++)
        count += expected->members[i] > 0;
    expect(self, rows->count == count, "%zu rows of members, not %zu", rows->count, count);
    return OX_OK;
}

// Of the listed lengths: all, less those whose edges were all there before.
static uint64_t count_new_cycles(const expected_cycles *expected) {
    const differential *self = expected->test;
    uint64_t old[OX_MAX_CYCLE_LENGTH + 1], made = 0;
    model kept = model_copy(&self->drawn.graph);
    for (int v = 0; v < kept.limit; v++)
        for (int i = kept.vertices[v].degree; i-- > 0;)
            if (expected->before == NULL ||
                model_find(expected->before, v, kept.vertices[v].edges[i].to) == NULL)
                model_delete(&kept, v, kept.vertices[v].edges[i].to);
    oracle_cycles(&kept, self->plan.longest, old, NULL);
    model_free(&kept);
    for (int length = self->plan.shortest; length <= self->plan.longest; length++)
        made += expected->counts[length] - old[length];
    return made;
}

enum { BATCH, LABEL, CYCLE, HOP, SOURCE, TARGET, TIME, WEIGHT, LIST_WORDS };

// Returns a hash of its edges, in any order.
static uint64_t check_cycle(const expected_cycles *expected, const uint64_t *first, size_t length) {
    const differential *self = expected->test;
    bool is_new = expected->before == NULL;
    uint64_t hash = 0;
    for (size_t hop = 0; hop < length; hop++) {
        const uint64_t *row = first + hop * LIST_WORDS;
        const int from = differential_number_of(self, row[SOURCE]),
                  to = differential_number_of(self, row[TARGET]);
        const model_edge *edge = model_find(&self->drawn.graph, from, to);
        bool is_right = edge != NULL && edge->weights[0] == ox_double_of(row[WEIGHT]) &&
                        isnan(ox_double_of(row[TIME])) && row[HOP] == hop &&
                        row[TARGET] == first[(hop + 1) % length * LIST_WORDS + SOURCE];
        for (size_t earlier = 0; earlier < hop; earlier++)
            is_right &= first[earlier * LIST_WORDS + SOURCE] != row[SOURCE];
        expect(self, is_right, "hop %zu of cycle %" PRIu64 " is wrong", hop, row[CYCLE]);
        is_new = is_new || model_find(expected->before, from, to) == NULL;
        hash += ox_hash(row[SOURCE], row[TARGET]);
    }
    expect(self,
           is_new && length >= (size_t)self->plan.shortest && length <= (size_t)self->plan.longest,
           "cycle %" PRIu64 " does not belong in the list", first[CYCLE]);
    return hash;
}

static ox_status compare_list(void *context, const ox_table_rows *rows) {
    const expected_cycles *expected = context;
    const differential *self = expected->test;
    const uint64_t made = count_new_cycles(expected);
    uint64_t *hashes, count = 0;
    OX_NEW(hashes, rows->count);
    for (size_t end = rows->count, first = end;
         first-- > 0 && rows->records[first * LIST_WORDS + BATCH] == (uint64_t)self->drawn.batch;) {
        if (rows->records[first * LIST_WORDS + HOP] > 0)
            continue;
        hashes[count++] = check_cycle(expected, rows->records + first * LIST_WORDS, end - first);
        end = first;
    }
    ox_sort_by_words(hashes, count, 1, 1);
    uint64_t distinct = 0;
    for (uint64_t i = 0; i < count; i++)
        distinct += i == 0 || hashes[i] != hashes[i - 1];
    free(hashes);
    expect(self, distinct == count && count == OX_MIN(made, (uint64_t)self->plan.listed),
           "%" PRIu64 " cycles are listed, %" PRIu64 " distinct, of %" PRIu64, count, distinct,
           made);
    return OX_OK;
}

static ox_status compare(const char *name, ox_table_sink *sink, expected_cycles *expected) {
    ox_table_entry table;
    OX_TRY(ox_table_find(name, &table));
    return ox_engine_table(&expected->test->engine, table, &(ox_selection){OX_NO_NAME}, sink,
                           expected);
}

ox_status differential_check_cycles(differential *self, const model *before) {
    const differential_plan *plan = &self->plan;
    expected_cycles expected = {.test = self, .before = before};
    if (plan->members)
        OX_NEW(expected.members, (size_t)self->drawn.graph.limit * (size_t)(plan->longest + 1));
    oracle_cycles(&self->drawn.graph, plan->longest, expected.counts, expected.members);
    self->report->cycles_of_longest += expected.counts[plan->longest];
    ox_status status = compare("cycles", compare_counts, &expected);
    if (status == OX_OK && plan->members)
        status = compare("cycle-members", compare_members, &expected);
    if (status == OX_OK && plan->listed > 0)
        status = compare("cycle-list", compare_list, &expected);
    free(expected.members);
    return status;
}
