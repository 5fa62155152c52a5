// What each method would take for the forests of one rank that holds the whole graph, in
// nanoseconds. The figures are about those of road graphs, and only their ratios count.
#ifndef OX_SSSP_COST_MODEL_H
#define OX_SSSP_COST_MODEL_H

#include "graph/graph.h"

typedef struct {
    const ox_graph *graph;
    size_t forests;
    uint64_t budget;      // of scratch
    double changed_share; // of the slots, that an update is expected to change
    uint64_t core_arcs;   // of the hierarchy; 0 until there is one
    bool is_deep, may_shift;
} ox_paths_workload;

// One forest after another, each on the whole device.
double ox_time_to_compute_in_turn(ox_paths_workload work);
double ox_time_to_update_in_turn(ox_paths_workload work);
// All at once: by stepping on a CPU, and by teams on a GPU. A CPU has no such update.
double ox_time_to_compute_at_once(ox_paths_workload work);
double ox_time_to_update_at_once(ox_paths_workload work);
// Over a hierarchy, and building that.
double ox_time_to_sweep(ox_paths_workload work);
double ox_time_to_contract(ox_paths_workload work);

#endif
