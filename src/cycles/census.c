// A single rank counts in its slice. Otherwise each rank takes its items in waves: it fetches the
// rows that a wave can need into a patch, and runs the same steps there. A wave that would not fit
// the memory budget is tried again smaller.
#include "cycles/census.h"

#include "graph/directory.h"
#include "kernels/steps.h"

// Half of the budget is for workspace, and half for a patch and the scratch to build it.
enum { BYTES_AN_EDGE = 80 };

void ox_census_free(ox_census *census) {
    ox_patch_free(census->graph->device, &census->patch);
    ox_device_free(census->graph->device, census->workspace);
    census->workspace = NULL;
}

// Gives as many blocks as the budget allows `words` of workspace each, and returns the bytes.
static size_t size_workspace(const ox_census *census, uint64_t words, ox_items *launch) {
    const uint64_t bytes = OX_MAX(words, 1) * sizeof(uint32_t);
    launch->workspace_words = words;
    launch->teams = (uint32_t)OX_MIN(OX_MAX(census->memory_budget / 2 / bytes, 1),
                                     census->graph->device->teams);
    return launch->teams * bytes;
}

static void count_in(ox_census *census, ox_scene scene, uint64_t count, ox_finds *finds) {
    ox_device *device = census->graph->device;
    if (count == 0)
        return;
    const ox_cycles_work work = {scene, census->longest, finds->histogram};
    ox_items launch = {.count = count, .tally = finds->tally};
    if (scene.order == NULL) {
        ox_launch_cycles_through(device, &work, launch);
    } else {
        if (scene.vertices > OX_BLOCK_WORDS)
            launch.workspace =
                ox_scratch_zeroed(device, size_workspace(census, scene.vertices, &launch));
        ox_launch_cycles_count(device, &work, launch);
    }
    if (census->longest <= OX_LONGEST_COUNTED)
        return;
    const uint64_t words = (uint64_t)OX_WALK_WORDS * ox_room_for(scene.vertices);
    launch.workspace = census->workspace =
        ox_device_grow(device, census->workspace, size_workspace(census, words, &launch), 0);
    ox_launch_cycles_walk(device, &work, launch);
}

// The rows within h hops of an end hold the h + 1 edges of a path next to that end. A root's count
// of false squares also needs both of its own rows, which hop 0 gives.
static void set_reach(const ox_census *census, ox_patch_request *request) {
    const uint32_t path_edges = request->ordered ? census->longest : census->longest - 1;
    const uint32_t hops = OX_MAX(path_edges, 2U) - 2;
    request->reach[OX_OUT] = (hops + 1) / 2;
    request->reach[OX_IN] = hops / 2;
}

static ox_status take_in_waves(ox_census *census, ox_census_items all, ox_finds *finds) {
    ox_graph *graph = census->graph;
    ox_patch *patch = &census->patch;
    const uint64_t budget = OX_MAX(census->memory_budget / 2 / BYTES_AN_EDGE, 1);
    ox_patch_request request = {.ordered = all.order != NULL};
    set_reach(census, &request);
    uint64_t done = 0, size = OX_MIN(all.count, budget), unfinished = 1;
    while (unfinished > 0) {
        const ox_frame frame = ox_scratch_frame(graph->device);
        request.items = done < all.count ? all.items + done : NULL;
        request.item_count = OX_MIN(size, all.count - done);
        request.most_edges = request.item_count > 1 ? budget : UINT64_MAX;
        OX_TRY(ox_patch_fetch(graph, &request, patch));
        if (patch->gave_up) {
            size = OX_MAX(request.item_count / (patch->wanted_edges / budget + 1), 1);
        } else {
            const ox_patch_work *made = &patch->work;
            const ox_scene scene = {{patch->side[OX_OUT], patch->side[OX_IN]},
                                    made->directory.names,
                                    request.ordered ? made->order : NULL,
                                    made->directory.count,
                                    made->patch_items};
            count_in(census, scene, request.item_count, finds);
            done += request.item_count;
            size = patch->wanted_edges < budget / 2 ? OX_MIN(2 * size, budget) : size;
        }
        ox_scratch_release(graph->device, frame);
        // Counting can take hours, which must not pass for a transfer that hangs.
        OX_TRY(ox_device_wait(graph->device));
        unfinished = done < all.count;
        OX_TRY(ox_world_combine(graph->network->world, &unfinished, 1, 0));
    }
    return OX_OK;
}

ox_status ox_census_take(ox_census *census, ox_census_items items, ox_finds *finds) {
    const ox_slice *slice = &census->graph->slice;
    OX_TRY(ox_device_status(census->graph->device));
    if (slice->partition.ranks > 1)
        return take_in_waves(census, items, finds);
    const ox_scene scene = {{slice->side[OX_OUT], slice->side[OX_IN]},
                            slice->directory.names,
                            items.order,
                            slice->directory.count,
                            items.items};
    count_in(census, scene, items.count, finds);
    return OX_OK;
}

static uint64_t found(const ox_finds *finds, uint32_t length) {
    if (length > OX_LONGEST_COUNTED)
        return finds->histogram[length];
    return finds->tally[length] - (length == 4 ? finds->tally[OX_CYCLES_FALSE_SQUARES] : 0);
}

// Only squares are found many at a time. Every other tally grows by far less than 2^64 in any run.
ox_status ox_census_settle(uint64_t *counts, uint32_t longest, const ox_finds *lost,
                           const ox_finds *gained) {
    for (uint32_t length = 2; length <= longest; length++) {
        const bool wrapped =
            length == 4 && gained->tally[OX_CYCLES_HIGH_SQUARES] > gained->tally[4] >> 32;
        if (wrapped || __builtin_add_overflow(counts[length] - found(lost, length),
                                              found(gained, length), &counts[length]))
            return OX_FAIL("the number of cycles of length %u passes 2^64 - 1", length);
    }
    return OX_OK;
}
