#include "partition/blocks.h"

#include "base/memory.h"
#include "kernels/graph/local_graph.h"
#include "mpi/route.h"

enum {
    MOST_SAMPLES = 8192,     // from one rank
    MOST_STRETCHES = 5,      // a block that still cuts edges after so many is not worth more passes
    MOST_LOAD_PERCENT = 110, // of the mean, for a block that was stretched
};

// What the lines that start in a block show; a line starts at its lower name.
typedef struct {
    uint64_t lines, reach; // `reach` is the highest name that they join
} block_survey;

static ox_status divide_by_samples(ox_comm *comm, const ox_changes *lines, uint32_t blocks,
                                   uint64_t *last_names) {
    const size_t count = lines->count == 0 ? 0 : OX_MIN(OX_SAMPLES_A_PART * blocks, MOST_SAMPLES);
    ox_name *names;
    OX_NEW(names, count);
    for (size_t i = 0; i < count; i++)
        names[i] = ox_change_end(
            ox_changes_at(lines, ox_share_start(lines->count, i, count) % lines->count),
            ox_mix(i) % 2);
    const ox_status status =
        ox_divide_names(comm, (ox_name_sample){names, count, lines->count}, blocks, last_names);
    free(names);
    return status;
}

// Collective.
static ox_status survey(ox_comm *comm, const ox_changes *lines, const ox_partition *blocks,
                        block_survey *found) {
    memset(found, 0, blocks->ranks * sizeof *found);
    uint32_t block = 0; // that of the line before, which in a sorted file is mostly this one's
    for (size_t i = 0; i < lines->count; i++) {
        const uint64_t *line = ox_changes_at(lines, i);
        const uint64_t source = (uint64_t)ox_change_end(line, 0),
                       target = (uint64_t)ox_change_end(line, 1);
        const uint64_t lower = OX_MIN(source, target);
        if (lower > blocks->last_names[block] ||
            (block > 0 && lower <= blocks->last_names[block - 1]))
            block = ox_owner_of(blocks, (ox_name)lower);
        found[block].lines++;
        found[block].reach = OX_MAX(found[block].reach, OX_MAX(source, target));
    }
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(comm, found, blocks->ranks * sizeof *found, &all));
    memset(found, 0, blocks->ranks * sizeof *found);
    for (size_t i = 0; i < all.bytes / sizeof *found; i++) {
        const block_survey *some = (const block_survey *)all.data + i;
        block_survey *sum = &found[i % blocks->ranks];
        *sum = (block_survey){sum->lines + some->lines, OX_MAX(sum->reach, some->reach)};
    }
    free(all.data);
    return OX_OK;
}

// Stretches each block to what its lines reach. If that soon cuts no edge, and keeps the balance,
// the stretched blocks replace `last_names`. Collective.
static ox_status stretch(ox_comm *comm, const ox_changes *lines, uint32_t blocks,
                         uint64_t *last_names, block_survey *found) {
    uint64_t *stretched = memcpy(found + blocks, last_names, blocks * sizeof *last_names);
    for (int pass = 0; pass <= MOST_STRETCHES; pass++) {
        OX_TRY(
            survey(comm, lines, &(ox_partition){.ranks = blocks, .last_names = stretched}, found));
        uint64_t total = 0, fullest = 0, reach = 0;
        bool cuts = false, swallows = false;
        for (uint32_t i = 0; i < blocks; i++) {
            total += found[i].lines;
            fullest = OX_MAX(fullest, found[i].lines);
            reach = OX_MAX(reach, found[i].reach);
            cuts |= reach > stretched[i];
            swallows |= i + 1 < blocks && reach > stretched[i + 1];
            stretched[i] = OX_MAX(stretched[i], reach);
        }
        if (swallows || 100 * fullest * blocks > MOST_LOAD_PERCENT * total)
            return OX_OK;
        if (!cuts) {
            memcpy(last_names, stretched, blocks * sizeof *last_names);
            return OX_OK;
        }
    }
    return OX_OK;
}

ox_status ox_divide_into_blocks(ox_comm *comm, const ox_changes *lines, uint32_t blocks,
                                uint64_t *last_names) {
    OX_TRY(divide_by_samples(comm, lines, blocks, last_names));
    block_survey *found; // and room for the stretched blocks' last names
    OX_NEW(found, 2 * (size_t)blocks);
    const ox_status status = stretch(comm, lines, blocks, last_names, found);
    free(found);
    return status;
}
