// Sources are updated one after another (sssp.c), which is all that a partitioned graph allows. A
// rank that holds the whole graph can also compute many at once from scratch, by stepping
// (stepping.c) or over a hierarchy (contraction.c). It does so for the rest of the sources as soon
// as the first few show that their updates cost more.
#include "sssp/methods.h"

#include "base/memory.h"
#include "sssp/contraction.h"
#include "sssp/stepping.h"

// Times in nanoseconds, about as on a road graph and two threads. Only their ratios count.
enum {
    UPDATE_NS = 150,    // a slot that an update changes
    STEP_NS = 24,       // a slot
    SWEEP_NS = 6,       // a slot
    CUSTOMIZE_NS = 100, // a vertex, for each objective
    BUILD_NS = 900,     // a vertex
};

// Graphs that are not tried. The hierarchy's arcs would be too many, or pass 32 bits.
enum {
    MOST_MEAN_DEGREE = 8,
    MOST_VERTICES = 1 << 24,
    MOST_EDGES = 1 << 27,
    HIERARCHY_BYTES = 384, // for a vertex, with its weights and a sweep
};

// The sources from `first` on that this rank keeps.
static size_t count_own(const ox_methods *self, size_t first) {
    size_t own = 0;
    for (size_t i = first; i < self->count; i++)
        own += self->trees[i].graph != NULL;
    return own;
}

// For each vertex.
static double stepping_time(const ox_graph *graph, size_t sources) {
    return (double)sources * graph->objectives * STEP_NS;
}

static double sweeping_time(const ox_graph *graph, size_t sources) {
    const size_t padded = (sources + OX_SWEPT - 1) / OX_SWEPT * OX_SWEPT;
    return (double)(CUSTOMIZE_NS + padded * SWEEP_NS) * graph->objectives;
}

static bool may_contract(const ox_methods *self, const ox_sssp *trees, size_t sources) {
    const ox_graph *graph = trees->graph;
    const uint64_t vertices = graph->local.id_map.count, failed = self->uncontracted_edges;
    if (vertices > MOST_VERTICES || graph->owned_edges > MOST_EDGES)
        return false;
    if (graph->device->tuning->path_method != OX_PATHS_CHOSEN)
        return graph->device->tuning->path_method == OX_PATHS_CONTRACTED;
    return graph->device->backend->is_host && graph->owned_edges <= MOST_MEAN_DEGREE * vertices &&
           vertices * HIERARCHY_BYTES <= trees->memory_budget &&
           (failed == 0 || graph->owned_edges > 2 * failed || 2 * graph->owned_edges < failed) &&
           sweeping_time(graph, sources) < stepping_time(graph, sources);
}

// Whether to compute the remaining sources at once, when `updated` have changed so many slots.
static bool gives_up_updating(const ox_methods *self, const ox_sssp *next, size_t remaining,
                              size_t updated, uint64_t changed) {
    const ox_graph *graph = next->graph;
    if (!next->may_recompute)
        return false;
    if (graph->device->tuning->path_method != OX_PATHS_CHOSEN)
        return changed > 0;
    const bool sweeps = self->hierarchy.parts > 0 && may_contract(self, next, remaining);
    const double at_once =
        sweeps ? sweeping_time(graph, remaining) : stepping_time(graph, remaining);
    return (double)changed * UPDATE_NS * (double)remaining >
           at_once * graph->local.id_map.count * (double)updated;
}

// A hierarchy is built once it would have paid for itself. `forests` has all of this rank's.
static ox_status prepare_hierarchy(ox_methods *self, ox_graph *graph,
                                   const ox_whole_forest *forests, size_t own, size_t remaining,
                                   bool *is_ready) {
    const bool is_forced = graph->device->tuning->path_method == OX_PATHS_CONTRACTED;
    bool are_exact;
    OX_TRY(ox_are_sums_exact(graph, &are_exact));
    if (are_exact && !self->is_covered)
        OX_TRY(ox_hierarchy_covers(&self->hierarchy, graph, &self->is_covered));
    *is_ready = self->is_covered &= are_exact;
    if (*is_ready)
        return OX_OK;
    ox_hierarchy_free(&self->hierarchy, graph->device);
    self->forgone +=
        are_exact ? stepping_time(graph, remaining) - sweeping_time(graph, remaining) : 0;
    if (!are_exact || (self->forgone < BUILD_NS && !is_forced))
        return OX_OK;
    self->forgone = 0;
    OX_TRY(ox_hierarchy_build(&self->hierarchy, graph, forests, own,
                              is_forced ? MOST_EDGES : graph->owned_edges));
    *is_ready = self->is_covered = self->hierarchy.parts > 0;
    self->uncontracted_edges = *is_ready ? 0 : graph->owned_edges;
    return OX_OK;
}

// Both lists have room for all the sources.
static ox_status compute_listed(ox_methods *self, size_t first, ox_whole_forest *forests,
                                ox_forest_outcome *outcomes) {
    const ox_sssp *next = &self->trees[first];
    size_t own = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->trees[i].graph == NULL)
            continue;
        OX_TRY(ox_sssp_fit(&self->trees[i]));
        forests[own++] = ox_sssp_whole_forest(&self->trees[i]);
    }
    const size_t remaining = count_own(self, first), done = own - remaining;
    bool sweeps = false;
    if (may_contract(self, next, remaining))
        OX_TRY(prepare_hierarchy(self, next->graph, forests, own, remaining, &sweeps));
    OX_TRY(sweeps ? ox_sweep_forests(&self->hierarchy, next->graph, forests + done, remaining,
                                     outcomes)
                  : ox_step_forests(next->graph, forests + done, remaining, next->memory_budget,
                                    outcomes));
    for (size_t i = first; i < self->count; i++) {
        ox_sssp *trees = &self->trees[i];
        if (trees->graph == NULL)
            continue;
        const ox_forest_outcome outcome = *outcomes++;
        const ox_frame frame = ox_scratch_frame(trees->graph->device);
        trees->resists_stepping = outcome.has_given_up;
        OX_TRY(outcome.has_given_up ? ox_sssp_compute(trees)
                                    : ox_sssp_complete(trees, outcome.has_orphans));
        ox_scratch_release(trees->graph->device, frame);
    }
    return OX_OK;
}

// This rank's sources, from the one at `first` on.
static ox_status compute_at_once(ox_methods *self, size_t first) {
    ox_whole_forest *forests = ox_allocate(self->count, sizeof *forests);
    ox_forest_outcome *outcomes = ox_allocate(self->count, sizeof *outcomes);
    const ox_status status = forests != NULL && outcomes != NULL
                                 ? compute_listed(self, first, forests, outcomes)
                                 : OX_FAILED;
    free(forests);
    free(outcomes);
    return status;
}

// New edges may outdate the hierarchy, and would have outdated one that was built earlier.
static void note_batch(ox_methods *self, const ox_sssp *trees, const ox_batch *batch) {
    if (batch != NULL)
        batch = ox_sssp_own_batch(trees, batch);
    const bool inserts = batch != NULL && batch->tally[OX_BATCH_INSERTED] > 0;
    if (inserts)
        self->forgone = 0;
    if (inserts || batch == NULL ||
        trees->graph->local.id_map.count != self->hierarchy.shape.vertices)
        self->is_covered = false;
}

ox_status ox_methods_refresh(ox_methods *methods, const ox_batch *batch, bool *recomputed) {
    const size_t own = count_own(methods, 0);
    uint64_t changed = 0;
    for (size_t i = 0, updated = 0; i < methods->count; i++) {
        ox_sssp *trees = &methods->trees[i];
        if (trees->graph == NULL)
            continue;
        if (updated == 0)
            note_batch(methods, trees, batch);
        if (ox_stepping_pays(trees, own - updated) &&
            (batch == NULL || gives_up_updating(methods, trees, own - updated, updated, changed))) {
            *recomputed = true;
            return compute_at_once(methods, i);
        }
        const ox_frame frame = ox_scratch_frame(trees->graph->device);
        OX_TRY(batch == NULL ? ox_sssp_compute(trees)
                             : ox_sssp_update(trees, batch, (ox_changed_set){0}));
        *recomputed |= trees->recomputed;
        changed += trees->changed.count;
        updated++;
        if (!methods->keeps_changed[i])
            ox_scratch_release(trees->graph->device, frame);
    }
    return OX_OK;
}

void ox_methods_reset(ox_methods *methods) {
    if (methods->hierarchy.parts > 0)
        ox_hierarchy_free(&methods->hierarchy, methods->trees[0].partitioned->device);
    methods->is_covered = false;
    methods->forgone = 0;
    methods->uncontracted_edges = 0;
}
