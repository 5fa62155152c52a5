// The kernels of partitioning and routing. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_PARTITION_KERNELS_H
#define OX_KERNELS_PARTITION_KERNELS_H

#include "kernels/partition/clusters.h"
#include "kernels/partition/gather.h"
#include "kernels/partition/id_map_add.h"
#include "kernels/partition/owner_table.h"
#include "kernels/partition/route.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_PARTITION_KERNELS(PLAIN, TEAM, BALANCED, GRID) \
    PLAIN(gather_words, ox_gather_work) \
    PLAIN(replace_indices, ox_replace_indices_work) \
    PLAIN(scatter_words, ox_scatter_work) \
    PLAIN(gather_records, ox_gather_records_work) \
    PLAIN(gather_ends, ox_gather_ends_work) \
    PLAIN(route_key_by_owner, ox_route_key_by_owner_work) \
    PLAIN(route_bound, ox_route_bound_work) \
    PLAIN(route_key_by_word, ox_route_key_by_word_work) \
    PLAIN(id_map_flag_unknown, ox_id_map_flag_work) \
    PLAIN(id_map_compact, ox_id_map_compact_work) \
    PLAIN(flag_distinct, ox_flag_distinct_work) \
    PLAIN(id_map_flag_reuse, ox_id_map_flag_reuse_work) \
    PLAIN(id_map_assign, ox_id_map_assign_work) \
    PLAIN(id_map_insert, ox_id_map_insert_work) \
    PLAIN(id_map_look_up, ox_id_map_look_up_work) \
    PLAIN(owner_table_store, ox_owner_table_store_work) \
    PLAIN(owner_table_find, ox_owner_table_find_work) \
    PLAIN(owner_table_append, ox_owner_table_append_work) \
    PLAIN(cluster_degrees, ox_cluster_degrees_work) \
    PLAIN(cluster_seed, ox_cluster_seed_work) \
    PLAIN(cluster_propagate, ox_cluster_propagate_work) \
    PLAIN(cluster_dissolve, ox_cluster_dissolve_work) \
    PLAIN(cluster_contract, ox_cluster_contract_work)
// clang-format on
OX_DECLARE_KERNELS(OX_PARTITION_KERNELS)

#endif
