// Stands for partition/scotch.c in a build without PT-Scotch.
#include "partition/scotch.h"

const char *ox_scotch_version(void) {
    return NULL;
}

ox_status ox_scotch_partition(ox_comm *comm, const ox_scotch_graph *graph, uint32_t parts,
                              uint64_t *part_of) {
    return OX_FAIL("this build has no PT-Scotch");
}
