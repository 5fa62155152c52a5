// A vertex's parent is its lowest-named tight in-neighbour. Only if some vertex has no nearer one,
// which takes a zero or absorbed weight, are the steps of an update repeated on depths, along the
// edges between vertices at equal distance.
#include "sssp/shortest.h"

static void sever(ox_pass *pass) {
    ox_launch_sssp_sever(pass->device, &pass->work, ox_pass_items(pass, pass->edited));
}

static void mend(ox_pass *pass) {
    ox_launch_sssp_pull(pass->device, &pass->work, ox_pass_dirty(pass));
    OX_LAUNCH(pass->device, sssp_offer, &pass->work, .count = pass->edited);
}

static ox_status settle_depths(ox_pass *pass) {
    ox_device *device = pass->device;
    ox_forest_work *work = &pass->work;
    const size_t slots = (size_t)pass->graph->capacity * pass->forest->objectives;
    work->flood.forest.depth = pass->forest->depth =
        ox_device_grow(device, pass->forest->depth, slots * sizeof(ox_label), 0);
    work->flood.rule.measure = OX_DEPTHS;
    // The dirty list grows only by slots that are not in it, and these steps visit none such.
    ox_launch_sssp_unanchor(device, work, ox_pass_dirty(pass));
    OX_TRY(ox_pass_spread(pass, true));
    ox_launch_sssp_pull(device, work, ox_pass_dirty(pass));
    OX_TRY(ox_pass_spread(pass, false));
    ox_launch_sssp_settle(device, work, ox_pass_dirty(pass));
    return ox_pass_count(pass);
}

static ox_status settle(ox_pass *pass) {
    ox_launch_sssp_settle(pass->device, &pass->work, ox_pass_dirty(pass));
    if (pass->forest->depth != NULL)
        return settle_depths(pass);
    OX_TRY(ox_pass_count(pass));
    uint64_t orphans = pass->counted.tally[OX_FOREST_ORPHANS];
    OX_TRY(ox_comm_allreduce(pass->graph->network->comm, &orphans, 1, 0));
    return orphans > 0 ? settle_depths(pass) : OX_OK;
}

const ox_method ox_shortest_paths = {sever, mend, settle};
