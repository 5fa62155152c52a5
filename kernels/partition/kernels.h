// The kernels of partitioning and routing. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_PARTITION_KERNELS_H
#define OX_KERNELS_PARTITION_KERNELS_H

#include "kernels/partition/clusters.h"
#include "kernels/partition/id_map.h"
#include "kernels/partition/owner_table.h"
#include "kernels/partition/rendezvous.h"
#include "kernels/partition/route.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_PARTITION_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(route_address, ox_route_work) \
    PLAIN(route_bound, ox_route_work) \
    PLAIN(route_key, ox_route_work) \
    PLAIN(route_gather, ox_route_work) \
    PLAIN(id_map_sift, ox_id_map_work) \
    PLAIN(id_map_collect, ox_id_map_work) \
    PLAIN(id_map_distinguish, ox_id_map_work) \
    PLAIN(id_map_append, ox_id_map_work) \
    PLAIN(id_map_enter, ox_id_map_work) \
    PLAIN(rendezvous_find, ox_rendezvous_work) \
    PLAIN(rendezvous_take, ox_rendezvous_work) \
    PLAIN(rendezvous_bring, ox_rendezvous_work) \
    PLAIN(owner_table_name, ox_owner_table_work) \
    PLAIN(owner_table_enter, ox_owner_table_work) \
    PLAIN(owner_table_answer, ox_owner_table_work) \
    PLAIN(owner_table_address, ox_owner_table_work) \
    PLAIN(cluster_seed, ox_cluster_work) \
    PLAIN(cluster_weigh, ox_cluster_work) \
    PLAIN(cluster_spread, ox_cluster_work) \
    PLAIN(cluster_dissolve, ox_cluster_work) \
    PLAIN(cluster_list_arcs, ox_cluster_work)
// clang-format on
OX_DECLARE_KERNELS(OX_PARTITION_KERNELS)

#endif
