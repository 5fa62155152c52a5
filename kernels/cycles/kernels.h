// The kernels of cycle counts. kernels/runtime/launch.h explains the list.
#ifndef OX_KERNELS_CYCLES_KERNELS_H
#define OX_KERNELS_CYCLES_KERNELS_H

#include "kernels/cycles/choose.h"
#include "kernels/cycles/close.h"
#include "kernels/cycles/islands.h"
#include "kernels/cycles/pentagons.h"
#include "kernels/cycles/small_roots.h"
#include "kernels/cycles/squares.h"
#include "kernels/cycles/walk.h"
#include "kernels/runtime/launch.h"

// clang-format off
#define OX_CYCLES_KERNELS(PLAIN, TEAM, BALANCED) \
    PLAIN(cycles_order, ox_choice_work) \
    TEAM(cycles_gauge_mutuals, ox_choice_work) \
    PLAIN(cycles_choose_root, ox_choice_work) \
    TEAM(cycles_taint, ox_choice_work) \
    PLAIN(cycles_set_apart, ox_choice_work) \
    PLAIN(cycles_mark, ox_choice_work) \
    PLAIN(cycles_unmark, ox_choice_work) \
    TEAM(cycles_survey, ox_island_work) \
    BALANCED(cycles_island, ox_island_work) \
    BALANCED(cycles_triangles, ox_cycles_work) \
    BALANCED(cycles_squares, ox_cycles_work) \
    BALANCED(cycles_pentagons, ox_cycles_work) \
    BALANCED(cycles_through, ox_cycles_work) \
    BALANCED(cycles_walk, ox_cycles_work)
// clang-format on
OX_DECLARE_KERNELS(OX_CYCLES_KERNELS)

#endif
