// The kernels of multi-objective paths. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_MOSP_KERNELS_H
#define OX_KERNELS_MOSP_KERNELS_H

#include "kernels/mosp/mosp.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_MOSP_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(mosp_introduce, ox_forest_work) \
    PLAIN(combined_sever, ox_forest_work) \
    PLAIN(combined_offer, ox_forest_work) \
    PLAIN(combined_pull, ox_forest_work) \
    PLAIN(combined_settle, ox_forest_work) \
    PLAIN(costs_sever, ox_forest_work) \
    PLAIN(costs_reweigh, ox_forest_work) \
    PLAIN(costs_pull, ox_forest_work)
// clang-format on
OX_DECLARE_KERNELS(OX_MOSP_KERNELS)

#endif
