// The kernels of shortest paths. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_SSSP_KERNELS_H
#define OX_KERNELS_SSSP_KERNELS_H

#include "kernels/runtime/launch.h"
#include "kernels/sssp/invalidate.h"
#include "kernels/sssp/sssp.h"
#include "kernels/sssp/update.h"

// clang-format off
#define OX_SSSP_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(forest_plant, ox_forest_work) \
    PLAIN(forest_restore, ox_forest_work) \
    PLAIN(forest_clean, ox_forest_work) \
    PLAIN(forest_count_post, ox_forest_work) \
    PLAIN(forest_publish, ox_forest_work) \
    PLAIN(forest_receive, ox_forest_work) \
    PLAIN(forest_take_up, ox_forest_work) \
    PLAIN(forest_survey, ox_report_work) \
    PLAIN(forest_list, ox_forest_list_work) \
    PLAIN(forest_trace, ox_forest_trace_work) \
    PLAIN(prune_remember, ox_forest_work) \
    PLAIN(prune_compare, ox_forest_work) \
    PLAIN(prune_sample, ox_forest_work) \
    PLAIN(prune_point, ox_forest_work) \
    PLAIN(prune_leap, ox_forest_work) \
    PLAIN(prune_fell, ox_forest_work) \
    PLAIN(sssp_gauge, ox_report_work) \
    PLAIN(sssp_sever, ox_forest_work) \
    PLAIN(sssp_offer, ox_forest_work) \
    PLAIN(sssp_unanchor, ox_forest_work) \
    TEAM(sssp_pull, ox_forest_work) \
    TEAM(sssp_settle, ox_forest_work)
// clang-format on
OX_DECLARE_KERNELS(OX_SSSP_KERNELS)

#endif
