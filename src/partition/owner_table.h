// The owner table: every vertex's placement, in a distributed hash table, for partitions in which
// the owner is no function of the name.
#ifndef OX_PARTITION_OWNER_TABLE_H
#define OX_PARTITION_OWNER_TABLE_H

#include "io/formats/edge_list.h"
#include "kernels/partition/owner_table.h"
#include "mpi/network.h"

// Fills a zeroed owner table with the placements that the list's file has stored. Collective.
ox_status ox_owner_table_load(ox_owner_table *table, ox_network *network, const ox_edge_list *list);
void ox_owner_table_free(ox_owner_table *table, ox_device *device);

// The placement of each of `count` names on the device, or OX_NO_PLACEMENT, in scratch. It takes
// two exchanges. Collective.
ox_status ox_owner_table_look_up(const ox_owner_table *table, ox_network *network,
                                 const ox_name *names, uint64_t count, uint64_t **placements);

// Replaces the records by copies in scratch, with a last word that holds the owners of their first
// `ends` names. Collective.
ox_status ox_owner_table_add_owners(const ox_owner_table *table, ox_network *network,
                                    ox_records *records, uint32_t ends);

#endif
