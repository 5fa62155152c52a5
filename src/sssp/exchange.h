// Relaxing across ranks. All of this is collective, and on several ranks reads the solver's
// counters.
#ifndef OX_SSSP_EXCHANGE_H
#define OX_SSSP_EXCHANGE_H

#include "sssp/solver.h"

// Relaxes from the seeds until no distance changes on any rank. The ghosts are then current.
ox_status ox_relax_everywhere(ox_solver *solver);

// Invalidates the subtrees under the seeds in the same way. All ranks give up between two rounds if
// one has more than `most_changed` changed slots.
ox_status ox_invalidate_everywhere(ox_solver *solver, uint64_t most_changed, bool *gave_up);

// Of all ranks.
typedef struct {
    uint64_t affected; // the changed slots, and the OX_SSSP_OFFERS
    bool has_sent;
} ox_ghost_totals;

// On several ranks: sends the outbox, and relaxes nothing. Ghosts that have lost their
// distances become seeds, unless no rank has anything affected.
ox_status ox_update_ghosts(ox_solver *solver, ox_ghost_totals *totals);

#endif
