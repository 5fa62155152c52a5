#include "cycles/finds.h"

#include "kernels/cycles/islands.h"

__extension__ typedef unsigned __int128 wide;

// The high tally falls short of the whole by less than 2^64, and the low one gives the rest.
static wide whole(const uint64_t *low, uint32_t to_high) {
    const wide nearly = (wide)low[to_high] << 32;
    return nearly + (uint64_t)(*low - (uint64_t)nearly);
}

// The tallies without a high one grow by far less than 2^64 in any run.
static wide found(const ox_finds *finds, uint32_t length) {
    const uint64_t *tally = finds->tally;
    if (length < 4)
        return tally[length];
    if (length == 4)
        return whole(&tally[4], OX_CYCLES_HIGH) - tally[OX_CYCLES_FALSE_SQUARES];
    const wide walked = whole(&finds->walked[length], OX_WALK_HIGH);
    if (length > 5)
        return walked;
    return walked + whole(&tally[5], OX_CYCLES_HIGH) + tally[OX_CYCLES_TWICE_FALSE] -
           whole(&tally[OX_CYCLES_FALSE_PENTAGONS], OX_CYCLES_HIGH);
}

uint64_t ox_finds_work(const ox_finds *finds) {
    return finds->tally[OX_CYCLES_WORK] + finds->walked[OX_WALK_TALLIES_FROM] +
           finds->sizing[OX_ISLANDS_WORK];
}

ox_status ox_finds_settle(uint64_t *counts, uint32_t longest, const ox_finds *lost,
                          const ox_finds *gained) {
    for (uint32_t length = 2; length <= longest; length++) {
        const wide count = counts[length] - found(lost, length) + found(gained, length);
        if (count > UINT64_MAX)
            return OX_FAIL("the number of cycles of length %u passes 2^64 - 1", length);
        counts[length] = (uint64_t)count;
    }
    return OX_OK;
}
