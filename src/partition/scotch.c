#include "partition/scotch.h"

#include <stdarg.h>
#include <stdio.h>

#include <ptscotch.h>

#include "base/memory.h"

static const double IMBALANCE = 0.02;
enum { MOST_TOTAL = 1 << 29 }; // weights are scaled down to it, so that 32-bit sums cannot wrap

static char complaint[256];

// The library reports through these two, which would otherwise print.
void SCOTCH_errorPrint(const char *const format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (complaint[0] == '\0')
        vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
}

void SCOTCH_errorPrintW(const char *const format, ...) {
}

const char *ox_scotch_version(void) {
    static char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", SCOTCH_VERSION, SCOTCH_RELEASE,
             SCOTCH_PATCHLEVEL);
    return version;
}

// The graph as the library takes it, in one allocation.
typedef struct {
    SCOTCH_Num count, arc_count;
    SCOTCH_Num *starts, *weights, *parts, *targets, *arc_weights;
} rows;

static void add_arc(rows *made, uint64_t target, uint64_t weight) {
    made->targets[made->arc_count] = (SCOTCH_Num)target;
    made->arc_weights[made->arc_count++] = (SCOTCH_Num)weight;
}

// The library cannot coarsen vertices without arcs, so those of a rank are joined in a light chain.
static void fill_rows(const ox_scotch_graph *graph, uint64_t unit, uint64_t arc_unit, rows *made) {
    uint64_t last_lone = UINT64_MAX, lone = UINT64_MAX;
    for (uint64_t vertex = 0, i = 0; vertex < graph->count; vertex++) {
        const uint64_t before = i;
        while (i < graph->arc_count && graph->arcs[i] >> 32 == graph->first + vertex)
            i++;
        last_lone = i == before ? vertex : last_lone;
    }
    for (uint64_t vertex = 0, i = 0; vertex < graph->count; vertex++) {
        const uint64_t before = i, number = graph->first + vertex;
        made->weights[vertex] = (SCOTCH_Num)((graph->weights[vertex] + unit - 1) / unit);
        for (uint64_t first = i; i < graph->arc_count && graph->arcs[i] >> 32 == number;
             first = i) {
            while (i < graph->arc_count && graph->arcs[i] == graph->arcs[first])
                i++;
            add_arc(made, (uint32_t)graph->arcs[first], (i - first + arc_unit - 1) / arc_unit);
        }
        if (i == before && lone != UINT64_MAX) {
            made->targets[made->starts[lone + 1] - 1] = (SCOTCH_Num)number;
            add_arc(made, graph->first + lone, 1);
        }
        if (i == before && vertex != last_lone)
            add_arc(made, number, 1); // to the next, once that is met
        lone = i == before ? vertex : lone;
        made->starts[vertex + 1] = made->arc_count;
    }
}

// Collective.
static ox_status make_rows(ox_comm *comm, const ox_scotch_graph *graph, rows *made) {
    enum { WEIGHT, ARCS, DISTINCT_ARCS, SUMS };
    uint64_t sums[SUMS] = {0, graph->arc_count, 2 * graph->count};
    for (uint64_t i = 0; i < graph->count; i++)
        sums[WEIGHT] += graph->weights[i];
    for (uint64_t i = 0; i < graph->arc_count; i++)
        sums[DISTINCT_ARCS] += i == 0 || graph->arcs[i] != graph->arcs[i - 1];
    const uint64_t arcs = sums[DISTINCT_ARCS];
    OX_TRY(ox_comm_allreduce(comm, sums, SUMS, 0));
    if (sums[DISTINCT_ARCS] > 2 * (uint64_t)MOST_TOTAL)
        return OX_FAIL("the graph is too large for PT-Scotch; use `partition` block or hash");
    // The library takes an array at the address of another for none, so empty ones have a word too.
    OX_NEW(made->starts, 3 * (graph->count + 1) + 2 * (arcs + 1));
    made->count = (SCOTCH_Num)graph->count;
    made->weights = made->starts + graph->count + 1;
    made->parts = made->weights + graph->count + 1;
    made->targets = made->parts + graph->count + 1;
    made->arc_weights = made->targets + arcs + 1;

    fill_rows(graph, sums[WEIGHT] / MOST_TOTAL + 1, sums[ARCS] / MOST_TOTAL + 1, made);
    return OX_OK;
}

// These two return false on failure. One process may have no MPI, so it takes the serial library.
static bool divide_alone(const rows *made, SCOTCH_Context *context, SCOTCH_Strat *strategy,
                         SCOTCH_Num parts) {
    SCOTCH_Graph graph, bound;
    SCOTCH_graphInit(&graph);
    SCOTCH_graphInit(&bound);
    const bool done =
        SCOTCH_stratGraphMapBuild(strategy, SCOTCH_STRATSPEED | SCOTCH_STRATRECURSIVE, parts,
                                  IMBALANCE) == 0 &&
        SCOTCH_graphBuild(&graph, 0, made->count, made->starts, NULL, made->weights, NULL,
                          made->arc_count, made->targets, made->arc_weights) == 0 &&
        SCOTCH_contextBindGraph(context, &graph, &bound) == 0 &&
        SCOTCH_graphPart(&bound, parts, strategy, made->parts) == 0;
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&graph);
    return done;
}

static bool divide_together(const ox_comm *comm, const rows *made, SCOTCH_Context *context,
                            SCOTCH_Strat *strategy, SCOTCH_Num parts) {
    SCOTCH_Dgraph graph, bound;
    if (SCOTCH_dgraphInit(&graph, comm->all) != 0 || SCOTCH_dgraphInit(&bound, comm->all) != 0)
        return false;
    const bool done = SCOTCH_stratDgraphMapBuild(strategy, SCOTCH_STRATSPEED, comm->ranks, parts,
                                                 IMBALANCE) == 0 &&
                      SCOTCH_dgraphBuild(&graph, 0, made->count, made->count, made->starts, NULL,
                                         made->weights, NULL, made->arc_count, made->arc_count,
                                         made->targets, NULL, made->arc_weights) == 0 &&
                      SCOTCH_contextBindDgraph(context, &graph, &bound) == 0 &&
                      SCOTCH_dgraphPart(&bound, parts, strategy, made->parts) == 0;
    SCOTCH_dgraphExit(&bound);
    SCOTCH_dgraphExit(&graph);
    return done;
}

// On one thread, since only this one may call MPI, and from a fixed seed.
static ox_status divide(const ox_comm *comm, const rows *made, SCOTCH_Num parts) {
    SCOTCH_Context context;
    SCOTCH_Strat strategy;
    complaint[0] = '\0';
    SCOTCH_contextInit(&context);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomSeed(1);
    SCOTCH_randomReset();
    const bool done = SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) == 0 &&
                      SCOTCH_contextThreadSpawn(&context, 1, NULL) == 0 &&
                      (comm->ranks == 1 ? divide_alone(made, &context, &strategy, parts)
                                        : divide_together(comm, made, &context, &strategy, parts));
    SCOTCH_stratExit(&strategy);
    SCOTCH_contextExit(&context);
    return done ? OX_OK : OX_FAIL("PT-Scotch failed: %s. Use `partition` block or hash", complaint);
}

ox_status ox_scotch_divide(ox_comm *comm, const ox_scotch_graph *graph, uint32_t parts,
                           uint64_t *part_of) {
    rows made = {0};
    ox_status status = ox_comm_agree(comm, make_rows(comm, graph, &made));
    if (status == OX_OK) {
        ox_comm_begin_wait(comm);
        status = divide(comm, &made, (SCOTCH_Num)parts);
        ox_comm_end_wait(comm);
        status = ox_comm_agree(comm, status);
    }
    for (SCOTCH_Num i = 0; i < made.count && status == OX_OK; i++)
        part_of[i] = (uint64_t)made.parts[i];
    free(made.starts);
    return status;
}
