// When OX_STRATEGY_AUTO updates betweenness rather than recomputes it. Neither answer changes the
// scores. All counts are over all ranks.
#ifndef OX_BETWEENNESS_COST_MODEL_H
#define OX_BETWEENNESS_COST_MODEL_H

#include "base/ids.h"

// Whether to look for the affected sources at all. That takes two searches for each change.
static inline bool ox_finding_affected_may_pay(uint64_t changes, uint64_t sources) {
    enum { SOURCES_A_CHANGE = 4 }; // at least: searches in vain against updates that are missed
    return SOURCES_A_CHANGE * changes <= sources;
}

// An update searches from each affected source twice, and a recomputation from every source once.
static inline bool ox_updating_affected_pays(uint64_t affected, uint64_t sources) {
    return 2 * affected <= sources;
}

#endif
