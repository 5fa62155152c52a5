#include "cycles/partial_counts.h"

#include "kernels/cycles/dense_blocks.h"

__extension__ typedef unsigned __int128 wide;

// The high tally falls short of the whole by less than 2^64, and the low one gives the rest.
static wide unwrapped(const uint64_t *low, uint32_t to_high) {
    const wide nearly = (wide)low[to_high] << 32;
    return nearly + (uint64_t)(*low - (uint64_t)nearly);
}

// The tallies without a high one grow by far less than 2^64 in any run.
static wide cycles_of(const ox_partial_counts *partial, uint32_t length) {
    const uint64_t *tally = partial->tally;
    if (length < 4)
        return tally[length == 2 ? OX_CYCLES_OF_2 : OX_CYCLES_OF_3];
    if (length == 4)
        return unwrapped(&tally[OX_CYCLES_WALKS_OF_4], OX_CYCLES_HIGH) -
               tally[OX_CYCLES_FALSE_SQUARES];
    const wide searched = unwrapped(&partial->dfs[length], OX_DFS_HIGH);
    if (length > 5)
        return searched;
    return searched + unwrapped(&tally[OX_CYCLES_WALKS_OF_5], OX_CYCLES_HIGH) +
           tally[OX_CYCLES_TWICE_FALSE] -
           unwrapped(&tally[OX_CYCLES_FALSE_PENTAGONS], OX_CYCLES_HIGH);
}

ox_status ox_partial_counts_apply(uint64_t *counts, uint32_t longest, const ox_partial_counts *lost,
                                  const ox_partial_counts *gained) {
    for (uint32_t length = 2; length <= longest; length++) {
        const wide count = counts[length] - cycles_of(lost, length) + cycles_of(gained, length);
        if (count > UINT64_MAX)
            return OX_FAIL("the number of cycles of length %u passes 2^64 - 1", length);
        counts[length] = (uint64_t)count;
    }
    return OX_OK;
}

uint64_t ox_partial_counts_work(const ox_partial_counts *partial) {
    return partial->tally[OX_CYCLES_WORK] + partial->dfs[OX_DFS_TALLIES_FROM + OX_DFS_WORK] +
           partial->for_cost_model[OX_DENSE_WORK];
}
