// Kernels that read a forest's results, and that restore them from a checkpoint.
#ifndef OX_KERNELS_SSSP_RESULTS_H
#define OX_KERNELS_SSSP_RESULTS_H

#include "kernels/runtime/records.h"
#include "kernels/sssp/near_far.h"

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t objective;
    bool has_digest;
    ox_distance *farthest; // out
} ox_forest_summarize_work;

enum { OX_TREE_REACHED, OX_TREE_DIGEST, OX_TREE_TALLIES };

// Item: a vertex of one tree.
OX_ITEM void ox_forest_summarize(const ox_forest_summarize_work *work, uint64_t vertex,
                                 ox_lane *lane) {
    const ox_forest *forest = &work->forest;
    const ox_node node = {(ox_index)vertex, work->objective};
    if (!ox_is_owned(&work->local, node.vertex))
        return;
    const ox_distance distance = forest->distance[ox_slot_of(forest, node.vertex, node.objective)];
    if (work->has_digest)
        lane->tally[OX_TREE_DIGEST] +=
            ox_hash(ox_hash((uint64_t)work->local.id_map.names[vertex], distance),
                    (uint64_t)ox_name_of(&work->local, ox_parent_of(forest, forest->metric, node)));
    if (distance == OX_UNREACHED)
        return;
    lane->tally[OX_TREE_REACHED]++;
    if (distance > ox_load64(work->farthest))
        ox_atomic_max64(work->farthest, distance);
}

// Which of a forest's trees go into records, and where. The words are those of the first tree.
typedef struct {
    uint32_t first_objective, objectives;
    uint32_t distance_word, parent_word; // the second is 0 to leave the parents out
    uint32_t stride;                     // from one tree's words to the next's
} ox_forest_columns;

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    ox_forest_columns columns;
    ox_records records; // in and out
} ox_forest_fill_work;

// Item: a record, which begins with a vertex's name.
OX_ITEM void ox_forest_fill(const ox_forest_fill_work *work, uint64_t i, ox_lane *lane) {
    const ox_forest_columns *columns = &work->columns;
    uint64_t *record = ox_record(&work->records, i);
    const ox_index vertex = ox_find_owned(&work->local, (ox_name)record[0]);
    for (uint32_t k = 0; k < columns->objectives && vertex != OX_NO_INDEX; k++) {
        const ox_slot slot = ox_slot_of(&work->forest, vertex, columns->first_objective + k);
        record[columns->distance_word] = ox_shown_distance(work->forest.distance[slot]);
        if (columns->parent_word != 0)
            record[columns->parent_word] =
                (uint64_t)ox_name_of(&work->local, work->forest.parent[slot]);
        record += columns->stride;
    }
}

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t objective;
    const ox_index *vertices;
    uint64_t *distances; // out, as shown
    ox_name *parents;    // out
} ox_tree_columns_work;

// Item: one of the vertices.
OX_ITEM void ox_tree_columns(const ox_tree_columns_work *work, uint64_t i, ox_lane *lane) {
    const ox_slot slot = ox_slot_of(&work->forest, work->vertices[i], work->objective);
    work->distances[i] = ox_shown_distance(work->forest.distance[slot]);
    work->parents[i] = ox_name_of(&work->local, work->forest.parent[slot]);
}

typedef struct {
    ox_local_graph local;
    ox_forest forest;
    uint32_t objective, room;
    ox_name *names; // in: the first; out: the rest
} ox_forest_trace_work;

// One item, which follows parents as an ox_result's `trace` does.
OX_ITEM void ox_forest_trace(const ox_forest_trace_work *work, uint64_t item, ox_lane *lane) {
    ox_index vertex = ox_find_owned(&work->local, work->names[0]);
    for (uint32_t i = 1;
         i < work->room && vertex != OX_NO_INDEX && ox_is_owned(&work->local, vertex); i++) {
        vertex = work->forest.parent[ox_slot_of(&work->forest, vertex, work->objective)];
        work->names[i] = ox_name_of(&work->local, vertex);
    }
}

typedef struct {
    ox_near_far relaxation; // out: the forest, and the outbox
    ox_records records;
} ox_forest_restore_work;

// Item: a record with the name of an owned vertex, and then for each objective its distance as
// shown, its parent's name and its depth, as far as the forest has those.
OX_ITEM void ox_forest_restore(const ox_forest_restore_work *work, uint64_t i, ox_lane *lane) {
    const ox_near_far *relaxation = &work->relaxation;
    const ox_forest *forest = &relaxation->forest;
    const ox_id_map *id_map = &relaxation->local.id_map;
    const uint64_t *word = ox_record(&work->records, i);
    const ox_index vertex = ox_id_map_find(id_map, (ox_name)*word++);
    for (uint32_t k = 0; k < forest->objectives && vertex != OX_NO_INDEX; k++) {
        const ox_slot slot = ox_slot_of(forest, vertex, k);
        const ox_distance distance = *word++;
        const ox_name parent = forest->parent != NULL ? (ox_name)*word++ : OX_NO_NAME;
        const ox_distance depth = forest->depth != NULL ? *word++ : 0;
        if (distance >= ox_shown_distance(OX_UNREACHED))
            continue;
        forest->distance[slot] = distance;
        if (parent != OX_NO_NAME)
            forest->parent[slot] = ox_id_map_find(id_map, parent);
        if (forest->depth != NULL)
            forest->depth[slot] = depth;
        if (ox_change_marks(relaxation, vertex) != 0)
            ox_enlist(relaxation, slot, ox_change_marks(relaxation, vertex));
    }
}

#endif
