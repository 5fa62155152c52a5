#include "cycles/finds.h"

__extension__ typedef unsigned __int128 wide;

// The high tally falls short of the whole by less than 2^64, and the low one gives the rest.
static wide wide_tally(const ox_finds *finds, uint32_t tally) {
    const wide nearly = (wide)finds->tally[tally + OX_CYCLES_HIGH] << 32;
    return nearly + (uint64_t)(finds->tally[tally] - (uint64_t)nearly);
}

// Only squares and pentagons are found many at a time. Every other tally grows by far less than
// 2^64 in any run.
static wide found(const ox_finds *finds, uint32_t length) {
    if (length == 4)
        return wide_tally(finds, 4) - finds->tally[OX_CYCLES_FALSE_SQUARES];
    if (length == 5)
        return wide_tally(finds, 5) + finds->tally[OX_CYCLES_TWICE_FALSE] -
               wide_tally(finds, OX_CYCLES_FALSE_PENTAGONS) + finds->walked[5];
    return length < 4 ? finds->tally[length] : finds->walked[length];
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
