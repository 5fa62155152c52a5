// A flood down the trees costs what is cut, but takes a hop's latency for each level. Leaps up them
// cost a few passes over all slots, whatever the depth. So the flood gets a part of the leaps'
// time, and they finish what it has not: their cost still follows the change.
#include "sssp/prune.h"

enum {
    MOST_LOST_PERCENT = 50,    // a lost slot is visited about twice as often as a recomputed one
    MOST_CHANGED_PERCENT = 60, // a changed one a little more often
    LEAST_LOST = 16,           // on one of several ranks, before all give up
    SAMPLES = 128,
    LEAST_SAMPLES = 16, // fewer that are reached decide nothing
    LEAST_HOPS = 64,
    MOST_PASSES = 32, // of leaps, each of which at least doubles their reach
};

// What a hop along a tree is worth against a pass over the slots.
typedef struct {
    uint64_t slots_a_hop;     // a sample climbs one hop further for this many
    uint64_t timeout_percent; // the flood's effort, against the slots
} pace;

static pace pace_of(const ox_pass *pass) {
    return pass->device->backend->is_host ? (pace){1024, 100} : (pace){65536, 25};
}

// Sums the tallies of a kernel over the samples of all ranks, and says whether it found more than
// `percent` of the reached ones lost. Without `runs`, this rank has found none. Collective.
static ox_status poll_samples(ox_pass *pass, const ox_kernel *kernel, bool runs, uint64_t percent,
                              bool *is_most) {
    uint64_t sums[OX_TALLIES] = {0};
    if (runs) {
        const ox_frame frame = ox_scratch_frame(pass->device);
        uint64_t *tally = ox_scratch_tally(pass->device);
        ox_device_launch(pass->device, kernel, &pass->work,
                         (ox_items){.count = SAMPLES, .tally = tally});
        OX_TRY(ox_device_read(pass->device, sums, tally, sizeof sums));
        ox_scratch_release(pass->device, frame);
    }
    uint64_t all[] = {sums[OX_FOREST_LOST], OX_MAX(sums[OX_FOREST_REACHED], LEAST_SAMPLES)};
    OX_TRY(ox_comm_allreduce(pass->graph->network->comm, all, OX_COUNT_OF(all), 0));
    *is_most = 100 * all[0] > percent * all[1];
    return OX_OK;
}

void ox_sample_labels(ox_pass *pass) {
    pass->work.samples = OX_SCRATCH(pass->device, ox_label, SAMPLES);
    OX_LAUNCH(pass->device, prune_remember, &pass->work, .count = pass->slots > 0 ? SAMPLES : 0);
}

ox_status ox_most_labels_changed(ox_pass *pass, bool *changed) {
    return poll_samples(pass, &ox_kernel_prune_compare, pass->slots > 0, MOST_CHANGED_PERCENT,
                        changed);
}

// Samples climb only where the seeds are so many that a short climb can meet them. Collective.
static ox_status foresee_loss(ox_pass *pass, bool *is_doomed) {
    const uint64_t seeds = pass->counted.state.seeds;
    const uint64_t most_hops = LEAST_HOPS + pass->slots / pace_of(pass).slots_a_hop;
    pass->work.hops = (uint32_t)OX_MIN(1 + 2 * pass->slots / (seeds + 1), most_hops);
    return poll_samples(pass, &ox_kernel_prune_sample, seeds * most_hops > pass->slots * 2 / 3,
                        MOST_LOST_PERCENT, is_doomed);
}

static ox_status prune_by_leaps(ox_pass *pass, bool impatient, bool *gave_up) {
    const ox_items all = ox_pass_items(pass, pass->slots);
    const uint64_t *tally = pass->counted.tally, cut = pass->counted.state.dirty;
    ox_launch_prune_point(pass->device, &pass->work, all);
    for (int leap = 0; leap < MOST_PASSES && !*gave_up; leap++) {
        const uint64_t climbing = tally[OX_FOREST_CLIMBING];
        ox_launch_prune_leap(pass->device, &pass->work, all);
        OX_TRY(ox_pass_count(pass));
        *gave_up = impatient && 100 * (cut + tally[OX_FOREST_LOST]) >
                                    MOST_LOST_PERCENT * (cut + tally[OX_FOREST_REACHED]);
        if (tally[OX_FOREST_CLIMBING] == climbing)
            break;
    }
    if (!*gave_up)
        ox_launch_prune_fell(pass->device, &pass->work, all);
    return OX_OK;
}

ox_status ox_prune(ox_pass *pass, bool impatient, bool *gave_up) {
    ox_near_far *flood = &pass->work.flood;
    *gave_up = false;
    if (impatient)
        OX_TRY(foresee_loss(pass, gave_up));
    flood->rule.cutting = true;
    if (*gave_up)
        return OX_OK;
    if (flood->local.partition.ranks > 1) {
        const uint64_t owned = pass->graph->owned_vertices * pass->forest->objectives;
        const uint64_t most_lost = OX_MAX(owned * MOST_LOST_PERCENT / 100, LEAST_LOST);
        return ox_pass_spread_unless(pass, impatient ? most_lost : UINT64_MAX, gave_up);
    }
    if (pass->counted.state.seeds == 0)
        return OX_OK;
    flood->timeout = pass->slots * pace_of(pass).timeout_percent / 100;
    ox_device_near_far(pass->device, flood);
    flood->timeout = UINT64_MAX;
    OX_TRY(ox_pass_count(pass));
    return pass->counted.state.unfinished ? prune_by_leaps(pass, impatient, gave_up) : OX_OK;
}
