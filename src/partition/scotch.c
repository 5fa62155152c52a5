#include "partition/scotch.h"

#include <stdio.h>

#include <ptscotch.h>

#include "base/memory.h"

static const double IMBALANCE = 0.02;
enum { MOST_TOTAL = 1 << 29 }; // weights are scaled down to it, so that 32-bit sums cannot wrap

#define QUOTED(number) #number
#define VERSION(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *ox_scotch_version(void) {
    return VERSION(SCOTCH_VERSION, SCOTCH_RELEASE, SCOTCH_PATCHLEVEL);
}

// The graph as the library takes it, in one allocation.
typedef struct {
    SCOTCH_Num count, arc_count;
    SCOTCH_Num *starts, *weights, *parts, *targets, *arc_weights;
} csr;

static void add_arc(csr *rows, uint64_t target, uint64_t weight) {
    rows->targets[rows->arc_count] = (SCOTCH_Num)target;
    rows->arc_weights[rows->arc_count++] = (SCOTCH_Num)weight;
}

// The library cannot coarsen vertices without arcs, so those of a rank are joined in a light chain.
static void fill_csr(const ox_scotch_graph *graph, uint64_t unit, uint64_t arc_unit, csr *rows) {
    uint64_t last_isolated = UINT64_MAX, isolated = UINT64_MAX;
    for (uint64_t vertex = 0, i = 0; vertex < graph->count; vertex++) {
        const uint64_t before = i;
        while (i < graph->arc_count && graph->arcs[i] >> 32 == graph->first + vertex)
            i++;
        last_isolated = i == before ? vertex : last_isolated;
    }
    for (uint64_t vertex = 0, i = 0; vertex < graph->count; vertex++) {
        const uint64_t before = i, number = graph->first + vertex;
        rows->weights[vertex] = (SCOTCH_Num)((graph->weights[vertex] + unit - 1) / unit);
        for (uint64_t first = i; i < graph->arc_count && graph->arcs[i] >> 32 == number;
             first = i) {
            while (i < graph->arc_count && graph->arcs[i] == graph->arcs[first])
                i++;
            add_arc(rows, (uint32_t)graph->arcs[first], (i - first + arc_unit - 1) / arc_unit);
        }
        if (i == before && isolated != UINT64_MAX) {
            rows->targets[rows->starts[isolated + 1] - 1] = (SCOTCH_Num)number;
            add_arc(rows, graph->first + isolated, 1);
        }
        if (i == before && vertex != last_isolated)
            add_arc(rows, number, 1); // to the next, once that is reached
        isolated = i == before ? vertex : isolated;
        rows->starts[vertex + 1] = rows->arc_count;
    }
}

// Collective.
static ox_status make_csr(ox_comm *comm, const ox_scotch_graph *graph, csr *rows) {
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
    OX_NEW(rows->starts, 3 * (graph->count + 1) + 2 * (arcs + 1));
    rows->count = (SCOTCH_Num)graph->count;
    rows->weights = rows->starts + graph->count + 1;
    rows->parts = rows->weights + graph->count + 1;
    rows->targets = rows->parts + graph->count + 1;
    rows->arc_weights = rows->targets + arcs + 1;

    fill_csr(graph, sums[WEIGHT] / MOST_TOTAL + 1, sums[ARCS] / MOST_TOTAL + 1, rows);
    return OX_OK;
}

// These two return false on failure. One process may have no MPI, so it takes the serial library.
static bool partition_serially(const csr *rows, SCOTCH_Context *context, SCOTCH_Strat *strategy,
                               SCOTCH_Num parts) {
    SCOTCH_Graph graph, bound;
    SCOTCH_graphInit(&graph);
    SCOTCH_graphInit(&bound);
    const bool done =
        SCOTCH_stratGraphMapBuild(strategy, SCOTCH_STRATSPEED | SCOTCH_STRATRECURSIVE, parts,
                                  IMBALANCE) == 0 &&
        SCOTCH_graphBuild(&graph, 0, rows->count, rows->starts, NULL, rows->weights, NULL,
                          rows->arc_count, rows->targets, rows->arc_weights) == 0 &&
        SCOTCH_contextBindGraph(context, &graph, &bound) == 0 &&
        SCOTCH_graphPart(&bound, parts, strategy, rows->parts) == 0;
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&graph);
    return done;
}

static bool partition_in_parallel(const ox_comm *comm, const csr *rows, SCOTCH_Context *context,
                                  SCOTCH_Strat *strategy, SCOTCH_Num parts) {
    SCOTCH_Dgraph graph, bound;
    if (SCOTCH_dgraphInit(&graph, comm->all) != 0 || SCOTCH_dgraphInit(&bound, comm->all) != 0)
        return false;
    const bool done = SCOTCH_stratDgraphMapBuild(strategy, SCOTCH_STRATSPEED, comm->ranks, parts,
                                                 IMBALANCE) == 0 &&
                      SCOTCH_dgraphBuild(&graph, 0, rows->count, rows->count, rows->starts, NULL,
                                         rows->weights, NULL, rows->arc_count, rows->arc_count,
                                         rows->targets, NULL, rows->arc_weights) == 0 &&
                      SCOTCH_contextBindDgraph(context, &graph, &bound) == 0 &&
                      SCOTCH_dgraphPart(&bound, parts, strategy, rows->parts) == 0;
    SCOTCH_dgraphExit(&bound);
    SCOTCH_dgraphExit(&graph);
    return done;
}

// Gives the context a generator of its own with a fixed seed. So the partition does not depend on
// earlier calls to PT-Scotch in this process, and its global generator is not advanced.
static bool seed_privately(SCOTCH_Context *context) {
    if (SCOTCH_contextRandomClone(context) != 0)
        return false;
    SCOTCH_contextRandomSeed(context, 1);
    SCOTCH_contextRandomReset(context);
    return true;
}

// On one thread, since only this one may call MPI.
static ox_status partition(const ox_comm *comm, const csr *rows, SCOTCH_Num parts) {
    SCOTCH_Context context;
    SCOTCH_Strat strategy;
    SCOTCH_contextInit(&context);
    SCOTCH_stratInit(&strategy);
    const bool done =
        seed_privately(&context) &&
        SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) == 0 &&
        SCOTCH_contextThreadSpawn(&context, 1, NULL) == 0 &&
        (comm->ranks == 1 ? partition_serially(rows, &context, &strategy, parts)
                          : partition_in_parallel(comm, rows, &context, &strategy, parts));
    SCOTCH_stratExit(&strategy);
    SCOTCH_contextExit(&context);
    return done
               ? OX_OK
               : OX_FAIL(
                     "PT-Scotch failed, perhaps for want of memory. Use `partition` block or hash");
}

ox_status ox_scotch_partition(ox_comm *comm, const ox_scotch_graph *graph, uint32_t parts,
                              uint64_t *part_of) {
    csr rows = {0};
    ox_status status = ox_comm_agree(comm, make_csr(comm, graph, &rows));
    if (status == OX_OK) {
        ox_comm_begin_wait(comm);
        status = partition(comm, &rows, (SCOTCH_Num)parts);
        ox_comm_end_wait(comm);
        status = ox_comm_agree(comm, status);
    }
    for (SCOTCH_Num i = 0; i < rows.count && status == OX_OK; i++)
        part_of[i] = (uint64_t)rows.parts[i];
    free(rows.starts);
    return status;
}
