// Reading a graph file, each rank a part of it.
#ifndef OX_IO_EDGE_LIST_H
#define OX_IO_EDGE_LIST_H

#include "io/changes.h"
#include "mpi/world.h"

typedef enum { OX_FORMAT_AUTO, OX_FORMAT_EDGES, OX_FORMAT_DIMACS, OX_FORMAT_HDF5 } ox_format;

typedef struct {
    const char *path;
    ox_format format;
    const char *columns; // optional: the role of each column of an edge list, between commas
    uint64_t skip_lines;
    bool undirected, directed;
    bool for_paths; // the weights must suit shortest paths
} ox_input;

enum { OX_DOUBT_BYTES = 400 };

// How vertices go to ranks. Users choose among the first four.
typedef enum {
    OX_PARTITION_AUTO,
    OX_PARTITION_BLOCK,
    OX_PARTITION_HASH,
    OX_PARTITION_SCOTCH,
    OX_PARTITION_CLUSTERS, // listed as by PT-Scotch, but only balanced
    OX_PARTITION_KINDS
} ox_partition_choice;

#define OX_PARTITION_CHOICES "auto|block|hash|scotch"
extern const char *const ox_partition_names[OX_PARTITION_KINDS];

// The partition in a file; all zero if it has none.
typedef struct {
    ox_partition_choice kind;
    uint64_t parts;    // 0 unless it lists each vertex's place
    uint64_t *records; // this rank's share of those: a name, and its place
    size_t count;
} ox_stored_partition;

// This rank's insertions and declarations, in any order. The rest is the same on every rank.
typedef struct {
    ox_changes changes;
    ox_stored_partition stored; // its records are this rank's too
    bool undirected;            // each insertion also stands for its reverse
    bool lists_both_ways;       // and the file is expected to list that reverse too
    char reading[256];          // how the file was understood
    char doubt[OX_DOUBT_BYTES]; // about its weights, if there is any
} ox_edge_list;

// The caller frees the list, after a failure too. Collective.
ox_status ox_read_graph(ox_world *world, const ox_input *input, ox_edge_list *list);

// Frees its records, and keeps what it says of the file.
void ox_edge_list_free(ox_edge_list *list);

// The readers behind ox_read_graph.
ox_status ox_read_text_graph(ox_world *world, const ox_input *input, ox_edge_list *list);
ox_status ox_read_h5_graph(const ox_world *world, const ox_input *input, ox_edge_list *list);

#endif
