// What a step sees of the hardware.
//
// A step is a function of one item, written once and compiled by both backends. A plain step runs
// on one thread for each item. A team step is offered each item with a thread, then a warp, then a
// block, until it accepts by returning true; all lanes of a team decide alike, and a block must
// accept. On the CPU every team has one lane.
#ifndef OX_KERNELS_LANE_H
#define OX_KERNELS_LANE_H

#include "base/ids.h"

typedef enum { OX_THREAD, OX_WARP, OX_BLOCK } ox_tier;

enum {
    OX_TALLIES = 11,
    // Words of fast memory for a team of each tier: larger items against fewer teams in flight.
    OX_THREAD_WORDS = 64,
    OX_WARP_WORDS = 1024,
    OX_BLOCK_WORDS = 8192,
    // The loop lengths up to which a thread, and a warp, is the better team.
    OX_THREAD_REACH = 32,
    OX_WARP_REACH = 2048,
};

typedef struct {
    ox_tier tier;
    uint32_t index, size;       // this lane's place in its team, and the team's lanes
    uint32_t *fast;             // a heavy step's fast memory, not cleared; see ox_fast_words
    uint32_t *workspace;        // a block's part of the launch's workspace
    uint64_t tally[OX_TALLIES]; // summed over all lanes, into the launch's tallies
} ox_lane;

// Each backend supplies OX_ITEM, the atomics (all relaxed) and the team functions:
//   ox_load32, ox_load64, ox_store32, ox_marks_get
//   ox_atomic_add32, ox_atomic_add64, ox_atomic_min64, ox_atomic_max64, ox_atomic_or64,
//   ox_atomic_swap64, ox_atomic_cas32, ox_marks_set, ox_marks_clear     return the old value
//   ox_claim32, ox_claim64                        add to a counter that many items add to at once
//   ox_lane_index, ox_team_size, ox_team_sync, ox_team_min, ox_team_max, ox_team_sum
//   ox_team_add32, ox_team_cas32                                        atomic within the team
#ifdef __CUDACC__
#include "kernels/cuda/lane.cuh"
#else
#include "kernels/cpu/lane.h"
#endif

// Shares the numbers below `count` among a team's lanes.
#define OX_TEAM_FOR(i, count, lane) \
    for (uint32_t i = ox_lane_index(lane); (i) < (count); (i) += ox_team_size(lane))

OX_ITEM uint32_t ox_fast_words(const ox_lane *lane) {
    return lane->tier == OX_THREAD ? OX_THREAD_WORDS
           : lane->tier == OX_WARP ? OX_WARP_WORDS
                                   : OX_BLOCK_WORDS;
}

// Whether a loop of this length is better left to a larger team.
OX_ITEM bool ox_team_too_small(const ox_lane *lane, uint64_t length) {
    return lane->tier != OX_BLOCK &&
           length > (uint64_t)(lane->tier == OX_THREAD ? OX_THREAD_REACH : OX_WARP_REACH);
}

// A team split for two nested loops: crews share the outer one, a crew's members the inner one.
typedef struct {
    uint32_t crew, crews, member, members;
} ox_crew;

OX_ITEM ox_crew ox_team_split(const ox_lane *lane) {
    const uint32_t size = ox_team_size(lane), members = size > 32 ? 32 : size > 1 ? 4 : 1;
    const ox_crew crew = {ox_lane_index(lane) / members, size / members,
                          ox_lane_index(lane) % members, members};
    return crew;
}

#endif
