// The registry of a listed partition: every vertex's place, sharded among the ranks by hash.
#ifndef OX_GRAPH_REGISTRY_H
#define OX_GRAPH_REGISTRY_H

#include "io/edge_list.h"
#include "kernels/steps/registry.h"
#include "mpi/network.h"

// Fills a zeroed registry with the places that the list's file has stored. Collective.
ox_status ox_registry_load(ox_registry *registry, ox_network *network, const ox_edge_list *list);
void ox_registry_free(ox_registry *registry, ox_device *device);

// The place of each of `count` names on the device, or OX_NO_PLACE, in scratch. It takes two
// exchanges. Collective.
ox_status ox_registry_look_up(const ox_registry *registry, ox_network *network,
                              const ox_name *names, uint64_t count, uint64_t **places);

// Replaces the records by copies in scratch, with a last word that holds the owners of their first
// `ends` names. Collective.
ox_status ox_registry_add_owners(const ox_registry *registry, ox_network *network,
                                 ox_records *records, uint32_t ends);

#endif
