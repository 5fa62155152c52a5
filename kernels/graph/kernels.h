// The kernels of the local graph. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_GRAPH_KERNELS_H
#define OX_KERNELS_GRAPH_KERNELS_H

#include "kernels/graph/arrange.h"
#include "kernels/graph/batch.h"
#include "kernels/graph/listing.h"
#include "kernels/graph/replica.h"
#include "kernels/graph/rows.h"
#include "kernels/graph/subgraph.h"
#include "kernels/graph/subgraph_build.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_GRAPH_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(arrange_by_name, ox_arrange_work) \
    PLAIN(arrange_by_place, ox_arrange_work) \
    PLAIN(arrange_move, ox_arrange_work) \
    PLAIN(arrange_take_stock, ox_arrange_work) \
    PLAIN(batch_mirror, ox_batch_work) \
    PLAIN(batch_look_up, ox_batch_work) \
    PLAIN(batch_name, ox_batch_work) \
    PLAIN(batch_assign, ox_batch_work) \
    PLAIN(batch_adopt, ox_batch_work) \
    PLAIN(batch_foresee, ox_batch_work) \
    PLAIN(batch_fold, ox_batch_work) \
    PLAIN(batch_collect, ox_batch_work) \
    PLAIN(batch_reverse, ox_batch_work) \
    PLAIN(rows_locate, ox_merge_work) \
    PLAIN(rows_plan, ox_merge_work) \
    TEAM(rows_stage, ox_merge_work) \
    TEAM(rows_unstage, ox_merge_work) \
    PLAIN(rows_write, ox_merge_work) \
    PLAIN(rows_measure, ox_repack_work) \
    TEAM(rows_repack, ox_repack_work) \
    PLAIN(listing_measure, ox_listing_work) \
    PLAIN(listing_mark_owned, ox_look_up_work) \
    PLAIN(listing_sample, ox_listing_work) \
    TEAM(listing_list, ox_listing_work) \
    PLAIN(subgraph_name_ends, ox_subgraph_work) \
    PLAIN(subgraph_seed, ox_subgraph_work) \
    PLAIN(subgraph_ask_vertex, ox_subgraph_work) \
    PLAIN(subgraph_tell_vertex, ox_subgraph_work) \
    PLAIN(subgraph_learn_vertex, ox_subgraph_work) \
    PLAIN(subgraph_choose_way, ox_subgraph_work) \
    PLAIN(subgraph_select, ox_subgraph_work) \
    PLAIN(subgraph_ask_length, ox_subgraph_work) \
    TEAM(subgraph_tell_length, ox_subgraph_work) \
    PLAIN(subgraph_learn_length, ox_subgraph_work) \
    PLAIN(subgraph_ask_row, ox_subgraph_work) \
    PLAIN(subgraph_size_row, ox_subgraph_work) \
    PLAIN(subgraph_bound, ox_subgraph_work) \
    TEAM(subgraph_tell_row, ox_subgraph_work) \
    TEAM(subgraph_learn_row, ox_subgraph_work) \
    PLAIN(subgraph_learn_stranger, ox_subgraph_work) \
    TEAM(subgraph_close_row, ox_subgraph_work) \
    PLAIN(subgraph_widest, ox_subgraph_work) \
    TEAM(subgraph_sort_row, ox_build_work) \
    TEAM(subgraph_key, ox_build_work) \
    PLAIN(subgraph_distinguish, ox_build_work) \
    PLAIN(subgraph_build_end, ox_build_work) \
    PLAIN(subgraph_build_row, ox_build_work) \
    PLAIN(replica_measure, ox_replica_work) \
    TEAM(replica_list, ox_replica_work) \
    PLAIN(replica_row, ox_replica_work) \
    PLAIN(replica_end, ox_replica_work) \
    PLAIN(replica_add_home, ox_replica_work)
// clang-format on
OX_DECLARE_KERNELS(OX_GRAPH_KERNELS)

#endif
