// An update follows Ramalingam and Reps (1996), in floods (kernels/sssp/near_far.h):
//
//   1. Cut the subtrees under tree edges that are gone or heavier. Taking the best remaining
//      neighbour instead would count to infinity in a part that is cut off.
//   2. Each cut vertex pulls from its in-edges, the changed edges make their offers, and the
//      improvements spread. Only distances are relaxed, so one atomic minimum does it.
//   3. Each vertex whose distance changed, or that was offered a tie, finds its parent again.
#include "sssp/forest.h"

#include "sssp/prune.h"

// Past this share of the slots, taking them all in order is faster than listing the dirty ones.
enum { DIRTY_DIVISOR = 4, LEAST_DIRTY = 64 };
// With less news, a batch's reach is a matter of chance, and says nothing of the next one's.
enum { LEAST_NEWS = 64, TRUSTED_SWEEPS = 2 };
enum { WIDE_NEWS = 1 << 14 }; // with more, an update takes more rounds to save work

ox_status ox_forest_fit(ox_forester *forester) {
    ox_device *device = forester->graph->device;
    ox_forest *forest = &forester->forest;
    const size_t slots = (size_t)forester->graph->capacity * forest->objectives;
    if (slots >= OX_ROOTED)
        return OX_FAIL(
            "vertices times objectives on one rank must stay below 2^32; use more ranks");
    forest->distance = ox_device_grow(device, forest->distance, slots * sizeof(ox_label), 0xff);
    forest->marks = ox_device_grow(device, forest->marks, (slots + 3) / 4 * 4, 0);
    if (forester->method->settle != NULL)
        forest->parent = ox_device_grow(device, forest->parent, slots * sizeof(ox_index), 0xff);
    if (forest->depth != NULL)
        forest->depth = ox_device_grow(device, forest->depth, slots * sizeof(ox_label), 0);
    return ox_device_status(device);
}

void ox_forest_free(ox_forester *forester) {
    const ox_forest *forest = &forester->forest;
    void *arrays[] = {forest->distance, forest->depth, forest->parent, forest->marks};
    for (size_t i = 0; i < OX_COUNT_OF(arrays) && forester->graph != NULL; i++)
        ox_device_free(forester->graph->device, arrays[i]);
}

// `frame` is where the scratch ends that outlives the pass. A computation takes a dirty list too,
// so that the pool has room for the first update's.
static ox_status begin(ox_forester *forester, ox_pass *pass, ox_frame *frame) {
    ox_graph *graph = forester->graph;
    OX_TRY(ox_forest_fit(forester));
    ox_slot *dirty = OX_SCRATCH(graph->device, ox_slot,
                                (size_t)graph->local.id_map.count * forester->forest.objectives);
    *frame = ox_scratch_frame(graph->device);
    OX_TRY(ox_pass_begin(pass, graph, &forester->forest, forester->scale));
    pass->work.flood.dirty = dirty;
    return OX_OK;
}

static ox_status settle(const ox_forester *forester, ox_pass *pass) {
    return forester->method->settle != NULL ? forester->method->settle(pass) : OX_OK;
}

static ox_status compute(ox_forester *forester, ox_pass *pass) {
    ox_device *device = pass->device;
    const ox_forest *forest = pass->forest;
    pass->work.flood.dirty = NULL;
    pass->is_wide = true;
    ox_device_fill(device, forest->distance, 0xff, pass->slots * sizeof(ox_label));
    ox_device_fill(device, forest->marks, 0, pass->slots);
    if (forest->depth != NULL)
        ox_device_fill(device, forest->depth, 0, pass->slots * sizeof(ox_label));
    ox_launch_forest_plant(device, &pass->work, ox_pass_items(pass, forest->objectives));
    OX_TRY(ox_pass_spread(pass, false));
    forester->recomputed = true;
    forester->trail = (ox_trail){NULL, pass->slots};
    OX_TRY(settle(forester, pass));
    return forest->measure == OX_DISTANCES ? OX_OK : ox_pass_count(pass); // for the work done
}

ox_status ox_forest_compute(ox_forester *forester) {
    ox_pass pass;
    ox_frame frame;
    OX_TRY(begin(forester, &pass, &frame));
    OX_TRY(compute(forester, &pass));
    if (!forester->is_planted) {
        OX_TRY(ox_pass_count(&pass));
        OX_TRY(ox_graph_require_source(pass.graph, pass.forest->source,
                                       pass.counted.tally[OX_FOREST_PLANTED] > 0));
        forester->is_planted = true;
    }
    ox_scratch_release(pass.device, frame);
    return OX_OK;
}

// Steps 2 and 3.
static ox_status regrow(ox_forester *forester, ox_pass *pass) {
    ox_near_far *flood = &pass->work.flood;
    forester->method->mend(pass);
    flood->most_dirty = (uint32_t)OX_MAX(pass->slots / DIRTY_DIVISOR, LEAST_DIRTY);
    OX_TRY(ox_pass_spread(pass, false));
    OX_TRY(ox_pass_count(pass));
    if (pass->counted.state.dirty > flood->most_dirty)
        flood->dirty = NULL;
    flood->most_dirty = UINT32_MAX;
    OX_TRY(settle(forester, pass));
    if (flood->dirty == NULL) {
        ox_device_fill(pass->device, pass->forest->marks, 0, pass->slots);
        forester->trail = (ox_trail){NULL, pass->slots};
    } else {
        forester->trail = (ox_trail){flood->dirty, pass->counted.state.dirty};
        OX_LAUNCH(pass->device, forest_clean, &pass->work, .count = forester->trail.count);
    }
    return OX_OK;
}

static ox_status start_afresh(ox_forester *forester, ox_pass *pass) {
    ox_device_fill(pass->device, pass->work.flood.counters, 0, sizeof pass->counted);
    pass->counted = (ox_flood_counters){0};
    return compute(forester, pass);
}

// How far new edges will reach cannot be told before they are followed, but a run's batches tend to
// be alike. After some in a row have changed most labels, one with half as much news is not tried.
static ox_status choose_and_update(ox_forester *forester, ox_pass *pass, uint64_t news) {
    bool gave_up =
        forester->sweeps >= TRUSTED_SWEEPS && news >= LEAST_NEWS && 2 * news >= forester->last_news;
    bool was_sweeping;
    ox_sample_labels(pass);
    if (!gave_up)
        OX_TRY(ox_prune(pass, true, &gave_up));
    OX_TRY(gave_up ? start_afresh(forester, pass) : regrow(forester, pass));
    OX_TRY(ox_most_labels_changed(pass, &was_sweeping));
    forester->sweeps = was_sweeping ? forester->sweeps + 1 : 0;
    forester->last_news = news;
    return OX_OK;
}

// Step 1 for the edited edges themselves, with a count of its cuts and offers over all ranks. A
// rank can judge a new edge from another only once it has heard of the source. Collective.
static ox_status sever(ox_forester *forester, ox_pass *pass, uint64_t *news) {
    forester->method->sever(pass);
    if (pass->graph->local.partition.ranks > 1) {
        bool anything_sent;
        OX_TRY(ox_pass_share_news(pass, news, &anything_sent));
        if (*news > 0 || !anything_sent)
            return OX_OK;
        forester->method->sever(pass);
    }
    OX_TRY(ox_pass_count(pass));
    *news = pass->counted.tally[OX_FOREST_OFFERS] + pass->counted.state.dirty;
    return ox_comm_allreduce(pass->graph->network->comm, news, 1, 0);
}

static ox_status update(ox_forester *forester, ox_pass *pass) {
    uint64_t news;
    OX_TRY(sever(forester, pass, &news));
    pass->is_wide = news >= WIDE_NEWS;
    if (news == 0)
        return OX_OK;
    if (forester->impatient)
        return choose_and_update(forester, pass, news);
    bool gave_up;
    OX_TRY(ox_prune(pass, false, &gave_up));
    return regrow(forester, pass);
}

ox_status ox_forest_update(ox_forester *forester, const ox_batch *batch, ox_trail cause) {
    ox_pass pass;
    ox_frame frame;
    OX_TRY(begin(forester, &pass, &frame));
    pass.work.net_updates = batch->net_updates[OX_OUT];
    pass.work.lines = batch->updates;
    pass.work.cause = cause;
    pass.edited = (uint64_t)batch->net_counts[OX_OUT] * pass.forest->objectives;
    forester->recomputed = false;
    forester->trail = (ox_trail){NULL, 0};
    OX_TRY(update(forester, &pass));
    ox_scratch_release(pass.device, frame);
    return OX_OK;
}

ox_status ox_forest_measure(const ox_forester *forester, uint32_t objective,
                            ox_tree_survey *survey) {
    enum { REACHED, DIGEST, VERTICES, SUMS, FARTHEST = SUMS, VALUES };
    const ox_graph *graph = forester->graph;
    const ox_frame frame = ox_scratch_frame(graph->device);
    uint64_t *tally = ox_scratch_tally(graph->device), values[VALUES];
    OX_TRY(ox_device_status(graph->device));
    const ox_report_work work = {.local = graph->local,
                                 .forest = forester->forest,
                                 .objective = objective,
                                 .farthest = tally + FARTHEST};
    OX_LAUNCH(graph->device, forest_survey, &work, .count = graph->local.id_map.count,
              .tally = tally);
    OX_TRY(ox_device_read(graph->device, values, tally, sizeof values));
    ox_scratch_release(graph->device, frame);
    values[VERTICES] = graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(graph->network->comm, values, SUMS, VALUES - SUMS));
    *survey = (ox_tree_survey){values[REACHED], values[VERTICES], values[DIGEST],
                               ox_double_of(values[FARTHEST])};
    return OX_OK;
}

ox_status ox_forest_digest(const ox_forester *forester, uint64_t *digest) {
    for (uint32_t k = 0; k < forester->forest.objectives; k++) {
        ox_tree_survey survey;
        OX_TRY(ox_forest_measure(forester, k, &survey));
        *digest = ox_hash(*digest, survey.digest);
    }
    return OX_OK;
}

void ox_forest_fill(const ox_forester *forester, ox_forest_columns columns, ox_records records) {
    const ox_graph *graph = forester->graph;
    const ox_forest_list_work work = {graph->local, forester->forest, columns, records};
    OX_LAUNCH(graph->device, forest_list, &work, .count = records.count);
}

void ox_forest_follow_parents(const ox_forester *forester, uint32_t objective, ox_name *names,
                              uint32_t room) {
    const ox_graph *graph = forester->graph;
    const ox_forest_trace_work work = {graph->local, forester->forest, objective, room, names};
    OX_LAUNCH(graph->device, forest_trace, &work, .count = 1);
}
