#include "engine/ranks.h"

#include <stdio.h>

#include "base/memory.h"

ox_status ox_ranks_describe(const ox_graph *graph, ox_text *summary) {
    ox_comm *comm = graph->network->comm;
    const ox_partitioning *partitioning = &graph->partitioning;
    ox_holdings mine;
    OX_TRY(ox_graph_holdings(graph, &mine));
    enum { EDGES, CUT, SUMS, MOST_ENDS = SUMS, VALUES };
    uint64_t values[VALUES] = {graph->owned_edges, mine.cut_edges,
                               graph->owned_edges + mine.in_edges};
    OX_TRY(ox_comm_allreduce(comm, values, SUMS, VALUES - SUMS));
    const double edges = (double)OX_MAX(values[EDGES], 1);
    ox_text_add(summary, "Partition %s edges cut (%.1f%%); imbalance %.2f; %s in %s\n",
                ox_show_count(values[CUT]).text, 100 * (double)values[CUT] / edges,
                OX_MAX((double)values[MOST_ENDS] * comm->ranks / (2 * edges), 1),
                partitioning->was_stored ? "taken from the graph's file" : "made",
                ox_show_seconds(partitioning->seconds).text);
    return summary->status;
}

ox_status ox_ranks_write(const ox_engine *engine, ox_h5 *file) {
    const ox_graph *graph = engine->graph;
    const ox_network *network = graph->network;
    ox_holdings holdings;
    OX_TRY(ox_graph_holdings(graph, &holdings));
    const struct {
        const char *name;
        uint64_t value;
    } columns[] = {{"vertices", graph->owned_vertices},
                   {"ghosts", graph->local.id_map.count - graph->owned_vertices},
                   {"out_edges", graph->owned_edges},
                   {"in_edges", holdings.in_edges},
                   {"cut_edges", holdings.cut_edges},
                   {"exchange_rounds", engine->rounds},
                   {"exchanged_bytes", engine->bytes},
                   {"work", graph->work},
                   {"peak_device_bytes", network->device.highest_bytes},
                   {"idle_host_bytes", network->idle_host_bytes},
                   {"peak_host_bytes", ox_peak_host_bytes()}};
    char names[256] = "", path[64];
    for (size_t i = 0; i < OX_COUNT_OF(columns); i++) {
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", i > 0 ? "," : "", columns[i].name);
        snprintf(path, sizeof path, "ranks/%s", columns[i].name);
        OX_TRY(ox_h5_put(file, path, OX_H5_COUNT, (ox_h5_shape){1, {graph->local.partition.ranks}},
                         NULL));
        OX_TRY(
            ox_h5_write(file, path, (ox_h5_run){0, graph->local.rank, 1, 1}, &columns[i].value, 0));
    }
    return ox_h5_note_text(file, "ranks", "columns", names);
}
