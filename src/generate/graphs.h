// Synthetic graphs, the same on any rank count. docs/commands.md describes each.
#ifndef OX_GENERATE_GRAPHS_H
#define OX_GENERATE_GRAPHS_H

#include "io/formats/edge_list.h"

typedef enum { OX_ROAD, OX_RGG, OX_RMAT, OX_EGOS } ox_graph_kind;

typedef struct {
    ox_graph_kind kind;
    uint64_t vertices; // named from 0
    uint64_t edges;    // directed, on average over seeds; 0 for the kind's usual density
    uint64_t ego_size; // the mean of OX_EGOS' networks; 0 for the usual
    uint32_t objectives;
    uint64_t seed;
} ox_graph_recipe;

// Makes this rank's part. The caller frees list->changes, after a failure too.
ox_status ox_generate_graph(const ox_comm *comm, const ox_graph_recipe *recipe, ox_edge_list *list);

// Replaces the weights by whole numbers from 1 to 100 that depend on the seed and the edge's ends.
ox_status ox_give_random_weights(ox_edge_list *list, uint32_t objectives, uint64_t seed);

#endif
