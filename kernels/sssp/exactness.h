// The range of the weights, which tells src/sssp/exactness.c whether their sums can round.
#ifndef OX_KERNELS_SSSP_EXACTNESS_H
#define OX_KERNELS_SSSP_EXACTNESS_H

#include "kernels/sssp/sssp.h"

// The greatest weight, and the least *unit*: the power of two that is a weight's lowest set bit.
typedef struct {
    uint64_t greatest, unit_complement; // as bits; zero without any weight
} ox_weight_range;

typedef struct {
    ox_adjacency out;
    ox_updated_edges edges; // with no net updates for all the rows
    ox_weight_range *range; // in and out
} ox_weight_range_work;

OX_ITEM void ox_cover_weight(ox_weight_range *range, double weight) {
    const uint64_t fraction_bits = ((uint64_t)1 << 52) - 1, bits = ox_bits_of(weight);
    const double above_unit = (bits & fraction_bits) != 0 ? ox_double_of(bits & (bits - 1)) : 0;
    if (weight == 0)
        return;
    range->greatest = OX_MAX(range->greatest, bits);
    range->unit_complement = OX_MAX(range->unit_complement, ~ox_bits_of(weight - above_unit));
}

// Item: a net update, or a vertex.
OX_ITEM void ox_find_weight_range(const ox_weight_range_work *work, uint64_t i, ox_lane *lane) {
    const ox_arena *arena = &work->out.arena;
    ox_weight_range range = {0, 0};
    if (work->edges.net_updates == NULL) {
        const ox_row row = work->out.rows[i];
        for (ox_offset edge = row.start; edge < row.start + row.length; edge++)
            for (uint32_t k = 0; k < arena->objectives; k++)
                ox_cover_weight(&range, ox_weight(arena, edge, k));
    } else if (work->edges.net_updates[i].operation != OX_DELETE) {
        const uint64_t *record = ox_record(&work->edges.records, work->edges.net_updates[i].record);
        for (uint32_t k = 0; k < arena->objectives; k++)
            ox_cover_weight(&range, ox_double_of(record[OX_CHANGE_HEAD + k]));
    }
    if (range.greatest > ox_load64(&work->range->greatest))
        ox_atomic_max64(&work->range->greatest, range.greatest);
    if (range.unit_complement > ox_load64(&work->range->unit_complement))
        ox_atomic_max64(&work->range->unit_complement, range.unit_complement);
}

#endif
