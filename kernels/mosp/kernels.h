// The kernels of multi-objective paths. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_MOSP_KERNELS_H
#define OX_KERNELS_MOSP_KERNELS_H

#include "kernels/mosp/mosp.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_MOSP_KERNELS(PLAIN, TEAM, BALANCED, GRID) \
    PLAIN(mosp_send_new_ghosts, ox_mosp_batch_work) \
    PLAIN(combined_invalidate_roots, ox_mosp_input_work) \
    PLAIN(combined_pull, ox_near_far) \
    PLAIN(combined_push, ox_mosp_input_work) \
    PLAIN(combined_find_parents, ox_combined_find_parents_work) \
    PLAIN(costs_invalidate_moved, ox_mosp_input_work) \
    PLAIN(costs_invalidate_reweighted, ox_mosp_batch_work) \
    PLAIN(costs_pull, ox_near_far)
// clang-format on
OX_DECLARE_KERNELS(OX_MOSP_KERNELS)

#endif
