// Kernels that compare watched slots with what was last recorded of them.
#ifndef OX_KERNELS_WATCH_WATCH_H
#define OX_KERNELS_WATCH_WATCH_H

#include "kernels/graph/change.h"
#include "kernels/sssp/forest.h"

// The words of a row of the watch table.
enum {
    OX_WATCH_BATCH,
    OX_WATCH_SOURCE,
    OX_WATCH_OBJECTIVE,
    OX_WATCH_VERTEX,
    OX_WATCH_DISTANCE,
    OX_WATCH_PARENT,
    OX_WATCH_WORDS,
};

// An entry is an objective of a watched vertex: of one in `names`, or without those a slot.
typedef struct {
    ox_local_graph local;
    ox_forest forest;
    const ox_name *names;
    uint64_t *told_distance; // by entry, as shown; all ones before its first row
    ox_index *told_parent;
    ox_trail entries; // to look at,
    uint64_t first;   // from this one on
    uint64_t batch;
    ox_records rows;
    uint32_t *row_count;
} ox_watch_work;

// The vertex is OX_NO_INDEX unless it exists and this rank owns it.
OX_ITEM ox_place ox_watch_place(const ox_watch_work *work, ox_slot entry) {
    ox_place place = ox_place_of(&work->forest, entry);
    if (work->names != NULL)
        place.vertex = ox_id_map_find(&work->local.id_map, work->names[place.vertex]);
    if (place.vertex != OX_NO_INDEX && !ox_is_owned(&work->local, place.vertex))
        place.vertex = OX_NO_INDEX;
    return place;
}

// Item: an entry to look at.
OX_ITEM void ox_watch_record(const ox_watch_work *work, uint64_t i, ox_lane *lane) {
    const ox_slot entry = ox_trail_slot(&work->entries, work->first + i);
    const ox_place place = ox_watch_place(work, entry);
    if (place.vertex == OX_NO_INDEX)
        return;
    const ox_slot slot = ox_slot_of(&work->forest, place.vertex, place.objective);
    const uint64_t distance = ox_shown_label(work->forest.distance[slot]);
    const ox_index parent = work->forest.parent[slot];
    if (distance == work->told_distance[entry] && parent == work->told_parent[entry])
        return;
    work->told_distance[entry] = distance;
    work->told_parent[entry] = parent;
    uint64_t *row = ox_record(&work->rows, ox_aggregated_add32(work->row_count, 1));
    row[OX_WATCH_BATCH] = work->batch;
    row[OX_WATCH_SOURCE] = (uint64_t)work->forest.source;
    row[OX_WATCH_OBJECTIVE] = place.objective;
    row[OX_WATCH_VERTEX] = (uint64_t)work->local.id_map.names[place.vertex];
    row[OX_WATCH_DISTANCE] = distance;
    row[OX_WATCH_PARENT] = (uint64_t)ox_name_of(&work->local, parent);
}

// Item: an entry. Tally 0 counts those that exist, and tally 1 digests their last rows.
OX_ITEM void ox_watch_survey(const ox_watch_work *work, uint64_t entry, ox_lane *lane) {
    const ox_place place = ox_watch_place(work, (ox_slot)entry);
    if (place.vertex == OX_NO_INDEX)
        return;
    const uint64_t which =
        ox_hash((uint64_t)work->local.id_map.names[place.vertex], place.objective);
    lane->tally[0]++;
    lane->tally[1] += ox_hash(ox_hash(which, work->told_distance[entry]),
                              (uint64_t)ox_name_of(&work->local, work->told_parent[entry]));
}

#endif
