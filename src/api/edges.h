// From the caller's arrays to records.
#ifndef OX_API_EDGES_H
#define OX_API_EDGES_H

#include "include/oxbow.h"
#include "io/updates/line.h"

typedef struct {
    bool is_batch; // and not a graph, which has only insertions and vertices
    bool is_text, needs_weights, for_paths;
    const ox_comm *comm;
    ox_device *device;
} ox_edge_rules;

// Replaces `lines`, whose records have their size already. Refuses what breaks the rules, with its
// position and, among several, its rank. Weights that the arrays leave out are 1. Edges on the
// device leave the records resident. Sets `suits_no_paths` if some weight does not suit them.
ox_status ox_take_edges(const oxbow_edges *edges, const ox_edge_rules *rules,
                        ox_change_lines *lines, bool *suits_no_paths);

// Whether shortest paths could take every weight of some records.
bool ox_weights_suit_paths(ox_records records);

#endif
