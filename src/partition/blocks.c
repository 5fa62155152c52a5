#include "partition/blocks.h"

#include "base/memory.h"
#include "partition/route.h"

enum {
    MOST_SAMPLES = 8192,     // from one rank
    MOST_EXTENSIONS = 5,     // a block that still cuts edges after so many is not worth more passes
    MOST_LOAD_PERCENT = 110, // of the mean, for a block that was extended
};

// The edges whose lower end is in a block: their number, and their highest end.
typedef struct {
    uint64_t edges, highest;
} block_span;

static ox_status divide_by_samples(ox_comm *comm, const ox_changes *edges, uint32_t blocks,
                                   uint64_t *last_names) {
    const size_t count = edges->count == 0 ? 0 : OX_MIN(OX_SAMPLES_A_PART * blocks, MOST_SAMPLES);
    ox_name *names;
    OX_NEW(names, count);
    for (size_t i = 0; i < count; i++)
        names[i] = ox_record_end(
            ox_changes_at(edges, ox_share_start(edges->count, i, count) % edges->count),
            ox_mix(i) % 2);
    const ox_status status =
        ox_divide_names(comm, (ox_name_sample){names, count, edges->count}, blocks, last_names);
    free(names);
    return status;
}

// Collective.
static ox_status measure_spans(ox_comm *comm, const ox_changes *edges, const ox_partition *blocks,
                               block_span *found) {
    memset(found, 0, blocks->ranks * sizeof *found);
    uint32_t block = 0; // that of the edge before, which in a sorted file is mostly this one's
    for (size_t i = 0; i < edges->count; i++) {
        const uint64_t *edge = ox_changes_at(edges, i);
        const uint64_t source = (uint64_t)ox_record_end(edge, 0),
                       target = (uint64_t)ox_record_end(edge, 1);
        const uint64_t lower = OX_MIN(source, target);
        if (lower > blocks->last_names[block] ||
            (block > 0 && lower <= blocks->last_names[block - 1]))
            block = ox_owner_of(blocks, (ox_name)lower);
        found[block].edges++;
        found[block].highest = OX_MAX(found[block].highest, OX_MAX(source, target));
    }
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(comm, found, blocks->ranks * sizeof *found, &all));
    memset(found, 0, blocks->ranks * sizeof *found);
    for (size_t i = 0; i < all.bytes / sizeof *found; i++) {
        const block_span *some = (const block_span *)all.data + i;
        block_span *sum = &found[i % blocks->ranks];
        *sum = (block_span){sum->edges + some->edges, OX_MAX(sum->highest, some->highest)};
    }
    free(all.data);
    return OX_OK;
}

// Extends each block to the highest end of its edges. If that soon cuts no edge, and keeps the
// balance, the extended blocks replace `last_names`. Collective.
static ox_status extend_blocks(ox_comm *comm, const ox_changes *edges, uint32_t blocks,
                               uint64_t *last_names, block_span *found) {
    uint64_t *extended = memcpy(found + blocks, last_names, blocks * sizeof *last_names);
    for (int pass = 0; pass <= MOST_EXTENSIONS; pass++) {
        OX_TRY(measure_spans(comm, edges, &(ox_partition){.ranks = blocks, .last_names = extended},
                             found));
        uint64_t total = 0, fullest = 0, highest = 0;
        bool cuts = false, covers_next = false;
        for (uint32_t i = 0; i < blocks; i++) {
            total += found[i].edges;
            fullest = OX_MAX(fullest, found[i].edges);
            highest = OX_MAX(highest, found[i].highest);
            cuts |= highest > extended[i];
            covers_next |= i + 1 < blocks && highest > extended[i + 1];
            extended[i] = OX_MAX(extended[i], highest);
        }
        if (covers_next || 100 * fullest * blocks > MOST_LOAD_PERCENT * total)
            return OX_OK;
        if (!cuts) {
            memcpy(last_names, extended, blocks * sizeof *last_names);
            return OX_OK;
        }
    }
    return OX_OK;
}

ox_status ox_divide_into_blocks(ox_comm *comm, const ox_changes *edges, uint32_t blocks,
                                uint64_t *last_names) {
    OX_TRY(divide_by_samples(comm, edges, blocks, last_names));
    block_span *found; // and room for the extended blocks' last names
    OX_NEW(found, 2 * (size_t)blocks);
    const ox_status status = extend_blocks(comm, edges, blocks, last_names, found);
    free(found);
    return status;
}
