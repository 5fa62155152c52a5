#include "tests/oracles/test_case.h"

#include <inttypes.h>
#include <math.h>

int test_case_draw(uint64_t *random, int limit) {
    *random = *random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((*random >> 33) * (uint64_t)limit >> 31);
}

static int draw(test_case *tale, int limit) {
    return test_case_draw(&tale->random, limit);
}

static bool has_weights(const test_case *tale) {
    return tale->plan.weights != WEIGHTS_NONE &&
           (tale->plan.weights != WEIGHTS_WIDENING || tale->batch > 1);
}

static double draw_weight(test_case *tale) {
    switch (has_weights(tale) ? tale->plan.weights : WEIGHTS_NONE) {
    case WEIGHTS_TIED:
        return 1 + draw(tale, 2);
    case WEIGHTS_ZERO:
        return draw(tale, 4) == 0;
    case WEIGHTS_FRACTIONS:
        return (1 + draw(tale, 7)) / 10.0;
    case WEIGHTS_ABSORBED:
        return draw(tale, 3) == 0 ? 1e17 : 1 + draw(tale, 24);
    case WEIGHTS_SPREAD:
        return pow(10, draw(tale, 580) - 300);
    case WEIGHTS_WIDENING:
        if (tale->batch > 5)
            return draw(tale, 4) / 3.0;
        return (tale->batch > 3 ? 65534 : 65533) + draw(tale, 3);
    default:
        return 1;
    }
}

// One line of a file. A weight of NaN keeps the old one.
typedef struct {
    char operation; // '+', '=', '-', or 'e' for an edge of the graph's file
    int from, to;
    double weights[MODEL_OBJECTIVES];
} line;

static void write_line(const test_case *tale, const line *change) {
    if (tale->file == NULL)
        return;
    if (change->operation != 'e')
        fprintf(tale->file, "%c ", change->operation);
    fprintf(tale->file, "%" PRId64 " %" PRId64, tale->graph.vertices[change->from].name,
            tale->graph.vertices[change->to].name);
    const bool with_weights =
        change->operation == '=' || (change->operation != '-' && has_weights(tale));
    for (int k = 0; k < tale->plan.objectives && with_weights; k++) {
        if (isnan(change->weights[k]))
            fputs(" _", tale->file);
        else
            fprintf(tale->file, " %.17g", change->weights[k]);
    }
    fputs("\n", tale->file);
}

static void apply_one_way(model *graph, const line *change, int from, int to) {
    model_edge *edge = model_find(graph, from, to);
    const bool is_new = edge == NULL;
    if (change->operation == '-') {
        model_delete(graph, from, to);
        return;
    }
    if (is_new)
        edge = model_insert(graph, from, to);
    for (int k = 0; k < graph->objectives; k++) {
        if (change->operation == 'e' && !is_new)
            edge->weights[k] = fmin(edge->weights[k], change->weights[k]);
        else if (!isnan(change->weights[k]))
            edge->weights[k] = change->weights[k];
    }
}

static void tell(test_case *tale, char operation, int from, int to) {
    line change = {operation, from, to, {0}};
    for (int k = 0; k < tale->plan.objectives; k++)
        change.weights[k] = operation == '=' && draw(tale, 3) == 0 ? NAN : draw_weight(tale);
    write_line(tale, &change);
    int *remembered = tale->recent[draw(tale, TEST_CASE_MEMORY)];
    remembered[0] = from;
    remembered[1] = to;

    const bool creates = operation == '+' || operation == 'e';
    const bool exists = model_find(&tale->graph, from, to) != NULL;
    if (creates)
        tale->graph.vertices[from].exists = tale->graph.vertices[to].exists = true;
    tale->loops += operation == 'e' && from == to;
    tale->merged += operation == 'e' && exists;
    if (from == to || (!creates && !exists)) {
        tale->ignored++;
        return;
    }
    apply_one_way(&tale->graph, &change, from, to);
    if (tale->plan.undirected)
        apply_one_way(&tale->graph, &change, to, from);
}

static void tell_edge(test_case *tale, int number) {
    const int n = tale->plan.vertices, direction = (int)sqrt(n);
    int ends[2] = {draw(tale, n), draw(tale, n)};
    if (tale->plan.shape == SHAPE_GRID)
        ends[1] = (ends[0] + (draw(tale, 2) == 0 ? 1 : direction)) % n;
    if (tale->plan.shape == SHAPE_HUBS && number % 2 == 0)
        ends[0] = draw(tale, 2) % n;
    if (tale->plan.shape == SHAPE_ISLANDS && number % 499 != 498) {
        const int island = (int)sqrt(ends[0] / 2.0), first = 2 * island * island;
        ends[1] = (first + draw(tale, 4 * island + 2)) % n;
    }
    const int flip = tale->plan.shape == SHAPE_RING ? 0 : draw(tale, 2);
    if (tale->plan.shape == SHAPE_RING && number < n)
        tell(tale, 'e', number, (number + 1) % n);
    else
        tell(tale, 'e', ends[flip], ends[1 - flip]);
}

test_case test_case_begin(test_case_plan plan, FILE *file) {
    test_case tale = {.plan = plan, .random = plan.seed * 0x2545f4914f6cdd1dULL, .file = file};
    const int limit = plan.vertices + plan.vertices / 4 + 3; // the rest appear in batches
    tale.graph = model_new(limit, plan.objectives);
    for (int v = 0; v < limit; v++) {
        // Multiplying by an odd number permutes, so names are distinct and not in order of number.
        const uint64_t scattered =
            (uint64_t)v * (plan.huge_names ? UINT64_C(0x9e3779b97f4a7c15) : 40503U);
        tale.graph.vertices[v].name = plan.huge_names ? INT64_MAX - (int64_t)(scattered & INT64_MAX)
                                                      : (int64_t)((scattered + 77) & 0xffff);
        if (plan.shape == SHAPE_ISLANDS)
            tale.graph.vertices[v].name = v;
    }
    tell(&tale, 'e', 0, 0);
    for (int number = 0; number < plan.edges; number++)
        tell_edge(&tale, number);
    return tale;
}

static void tell_about_an_edge(test_case *tale, char operation, int from) {
    const model_vertex *vertex = &tale->graph.vertices[from];
    if (vertex->degree > 0)
        tell(tale, operation, from, vertex->edges[draw(tale, vertex->degree)].to);
}

// Cuts off what lies beyond a vertex. Later changes to recent edges bring some of it back.
static void tell_cut(test_case *tale, int from) {
    for (int i = 0; i < 8; i++)
        tell_about_an_edge(tale, '-', from);
}

// Makes one row outgrow its slack.
static void tell_burst(test_case *tale, int vertex) {
    const bool outwards = draw(tale, 2) == 0;
    for (int i = draw(tale, 7); i > 0; i--) {
        const int other = draw(tale, tale->graph.limit);
        tell(tale, '+', outwards ? vertex : other, outwards ? other : vertex);
    }
}

static void tell_change(test_case *tale) {
    const int limit = tale->graph.limit, kind = draw(tale, 20);
    const int vertex = draw(tale, 6) == 0 ? draw(tale, 2) : draw(tale, limit),
              other = draw(tale, limit);
    const int *recent = tale->recent[draw(tale, TEST_CASE_MEMORY)];
    const char any = "+=-"[draw(tale, 3)];
    if (kind < 5)
        tell_about_an_edge(tale, '-', vertex);
    else if (kind < 8)
        tell_about_an_edge(tale, kind == 7 ? '+' : '=', vertex);
    else if (kind < 11)
        tell(tale, '+', vertex, other);
    else if (kind < 16)
        tell(tale, any, recent[kind == 15], recent[kind != 15]); // repeats and cancels
    else if (kind < 18)
        tell(tale, any, vertex, kind == 16 ? vertex : other);
    else if (kind == 18)
        tell_cut(tale, vertex);
    else if (tale->plan.shape != SHAPE_RING)
        tell_burst(tale, vertex);
}

void test_case_next_batch(test_case *tale, FILE *file) {
    tale->file = file;
    tale->batch++;
    tale->ignored = 0;
    for (int i = draw(tale, tale->plan.changes + 1); i > 0; i--)
        tell_change(tale);
    if (file != NULL)
        fputs("commit\n", file);
}
