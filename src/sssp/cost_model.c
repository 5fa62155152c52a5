#include "sssp/cost_model.h"

#include "kernels/sssp/kernels.h"

// Of one CPU thread.
static const struct {
    double update, near_far, step, sweep; // a slot
    double customize;                     // a vertex, for each objective
    double core_arc;                      // in a search
    double contract;                      // a vertex; the one step that is serial
} cpu = {300, 96, 48, 9, 200, 3, 900};

// Of a whole GPU, but for the team's.
static const struct {
    double forest;                 // its launches and waits
    double hop, edge;              // of near-far
    double shift, shifted;         // the rounds, and a slot
    double team_vertex, team_edge; // a team's pass over its keys, and its search
    double parent;                 // an edge
    double levels, sweep;          // the launches for an objective, and a slot
} gpu = {1e5, 2500, 0.1, 3e5, 0.08, 2, 3.5, 0.01, 0.8e6, 0.03};

typedef struct {
    bool is_host;
    double vertices, edges, trees, teams;
} sizes;

static sizes sizes_of(ox_paths_workload work) {
    const ox_graph *graph = work.graph;
    return (sizes){graph->device->backend->is_host, graph->local.id_map.count,
                   (double)graph->owned_edges, (double)work.forests * graph->objectives,
                   graph->device->teams};
}

// How many times the teams must each take a tree.
static double waves(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    const double bytes =
        (double)ox_stepping_words(work.graph->local.id_map.count) * sizeof(uint32_t);
    return ceil(of.trees / fmax(fmin(of.teams, floor((double)work.budget / bytes)), 1));
}

double ox_time_to_compute_in_turn(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    if (of.is_host)
        return of.trees * of.vertices * cpu.near_far / of.teams;
    return (double)work.forests * (gpu.forest + sqrt(of.vertices) * gpu.hop) +
           of.trees * of.edges * gpu.edge;
}

// A region's depth goes with the root of its size.
double ox_time_to_update_in_turn(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    const double forests = (double)work.forests, changed = work.changed_share * of.vertices;
    if (of.is_host)
        return of.trees * changed * cpu.update / of.teams;
    const double by_near_far = (work.is_deep ? forests * sqrt(changed) * gpu.hop : 0) +
                               2 * work.changed_share * of.trees * of.edges * gpu.edge;
    const double by_shifting = forests * gpu.shift + of.trees * of.vertices * gpu.shifted;
    return forests * gpu.forest + (work.may_shift ? fmin(by_near_far, by_shifting) : by_near_far);
}

double ox_time_to_compute_at_once(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    if (of.is_host)
        return waves(work) * of.vertices * cpu.step;
    return 2 * gpu.forest + waves(work) * (sqrt(of.vertices) * gpu.hop + of.edges * gpu.team_edge) +
           of.trees * of.edges * gpu.parent;
}

// It visits what it changes about twice.
double ox_time_to_update_at_once(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    if (of.is_host)
        return HUGE_VAL;
    const double search = 2 * (sqrt(work.changed_share * of.vertices) * gpu.hop +
                               work.changed_share * of.edges * gpu.team_edge);
    return 2 * gpu.forest + waves(work) * (of.vertices * gpu.team_vertex + search) +
           of.trees * (of.vertices + work.changed_share * of.edges) * gpu.parent;
}

// A road network's core has about an arc for each vertex of the graph.
double ox_time_to_sweep(ox_paths_workload work) {
    const sizes of = sizes_of(work);
    const double padded = OX_SWEPT * ceil((double)work.forests / OX_SWEPT);
    const double cores = ceil((double)work.forests / of.teams) *
                         (work.core_arcs > 0 ? (double)work.core_arcs : of.vertices);
    return work.graph->objectives *
           (of.is_host
                ? cores * cpu.core_arc +
                      of.vertices * (cpu.customize + padded * cpu.sweep) / of.teams
                : cores * gpu.team_edge + gpu.levels + of.vertices * (1 + padded * gpu.sweep));
}

double ox_time_to_contract(ox_paths_workload work) {
    return sizes_of(work).vertices * cpu.contract;
}
