// The kernels of betweenness. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_BETWEENNESS_KERNELS_H
#define OX_KERNELS_BETWEENNESS_KERNELS_H

#include "kernels/betweenness/betweenness.h"
#include "kernels/betweenness/sliced.h"
#include "kernels/betweenness/whole.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_BETWEENNESS_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(betweenness_choose, ox_tasks_work) \
    PLAIN(betweenness_name_change, ox_tasks_work) \
    PLAIN(betweenness_digest, ox_tasks_work) \
    PLAIN(betweenness_score, ox_tasks_work) \
    PLAIN(betweenness_list, ox_tasks_work) \
    PLAIN(betweenness_restore, ox_tasks_work) \
    PLAIN(sliced_plant, ox_sliced_work) \
    TEAM(sliced_spread, ox_sliced_work) \
    TEAM(sliced_count, ox_sliced_work) \
    PLAIN(sliced_announce, ox_sliced_work) \
    PLAIN(sliced_hear, ox_sliced_work) \
    TEAM(sliced_depend, ox_sliced_work) \
    PLAIN(sliced_report, ox_sliced_work) \
    PLAIN(sliced_accept, ox_sliced_work) \
    PLAIN(sliced_close, ox_sliced_work) \
    PLAIN(sliced_affect, ox_sliced_work) \
    PLAIN(sliced_forget, ox_sliced_work) \
    BALANCED(whole_brandes, ox_whole_work) \
    BALANCED(whole_brandes_zoned, ox_whole_work) \
    BALANCED(whole_affect, ox_whole_work)
// clang-format on
OX_DECLARE_KERNELS(OX_BETWEENNESS_KERNELS)

#endif
