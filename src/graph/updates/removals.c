// An update is *affected* if one of its ends is removed somewhere in the batch. Those, and the
// edges that the removed vertices have, go to the rank that their ends hash to. It replays each
// edge's updates in order, with a deletion put in wherever a removal meets the edge. The other
// updates concern other edges, so they stay where they are. A closed edge counts as one that is
// there, since a deletion forgets it.
#include "graph/updates/removals.h"

#include "base/memory.h"
#include "kernels/graph/kernels.h"

enum { NAME, POSITION, REMOVAL_WORDS };

ox_status ox_gather_removals(ox_comm *comm, ox_records updates, ox_removals *removals) {
    ox_changes *all = &removals->all;
    all->words = REMOVAL_WORDS;
    OX_TRY(ox_comm_exscan(comm, updates.count, &removals->first, &(uint64_t){1}));
    for (uint64_t i = 0; i < updates.count; i++) {
        const uint64_t *update = ox_record(&updates, i),
                       removal[] = {(uint64_t)ox_record_end(update, 0), removals->first + i};
        if (ox_change_operation(update) == OX_REMOVE)
            OX_TRY(ox_changes_append(all, removal, 1));
    }
    OX_TRY(ox_changes_allgather(comm, all));
    ox_sort_by_words(all->records, all->count, REMOVAL_WORDS, REMOVAL_WORDS);
    return OX_OK;
}

static const uint64_t *removal_at(const ox_removals *removals, size_t number) {
    return ox_changes_at(&removals->all, number);
}

// Its number, or the count of all if there is none.
static size_t find_next(const ox_removals *removals, ox_name vertex, uint64_t position) {
    size_t low = 0, high = removals->all.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const uint64_t *removal = removal_at(removals, middle);
        if (removal[NAME] < (uint64_t)vertex ||
            (removal[NAME] == (uint64_t)vertex && removal[POSITION] <= position))
            low = middle + 1;
        else
            high = middle;
    }
    return low < removals->all.count && removal_at(removals, low)[NAME] == (uint64_t)vertex
               ? low
               : removals->all.count;
}

uint64_t ox_next_removal(const ox_removals *removals, ox_name vertex, uint64_t position) {
    const size_t next = find_next(removals, vertex, position);
    return next < removals->all.count ? removal_at(removals, next)[POSITION] : OX_NEVER;
}

// An affected update is kept after its edge's ends and its position. What the graph has is kept as
// an insertion at position 0, and a vertex as an edge to itself.
enum { SOURCE, TARGET, AT, UPDATE };

// What becomes of a removal, as flags that are summed over the ranks.
typedef struct {
    uint64_t finds_vertex;
    uint64_t is_undone; // it is its vertex's last, and that is created again
} fate;

typedef struct {
    const ox_graph *graph;
    ox_removals removals;
    ox_changes names, present, affected;
    fate *fates;
    ox_changes *expanded;
} expander;

static ox_status add_affected(expander *self, const uint64_t *update, uint64_t position) {
    const uint64_t source = (uint64_t)ox_record_end(update, 0),
                   target = (uint64_t)ox_record_end(update, 1);
    const bool turns = self->graph->undirected && source > target;
    uint64_t record[UPDATE + OX_CHANGE_HEAD + OX_MAX_OBJECTIVES] = {
        turns ? target : source, turns ? source : target, position};
    memcpy(record + UPDATE, update,
           (position > 0 ? self->expanded->words : OX_CHANGE_HEAD) * sizeof *update);
    return ox_changes_append(&self->affected, record, 1);
}

static ox_status part_updates(expander *self, ox_records updates) {
    for (uint64_t i = 0; i < updates.count; i++) {
        const uint64_t *update = ox_record(&updates, i);
        if (ox_change_operation(update) == OX_REMOVE)
            continue;
        const bool is_affected =
            ox_next_removal(&self->removals, ox_record_end(update, 0), 0) != OX_NEVER ||
            ox_next_removal(&self->removals, ox_record_end(update, 1), 0) != OX_NEVER;
        OX_TRY(is_affected ? add_affected(self, update, self->removals.first + i)
                           : ox_changes_append(self->expanded, update, 1));
    }
    return OX_OK;
}

// The removed vertices that this rank owns, their edges, and the closed ones that it keeps.
static ox_status add_present(expander *self) {
    ox_device *device = self->graph->device;
    for (size_t i = 0; i < self->removals.all.count; i++)
        if (i == 0 ||
            removal_at(&self->removals, i - 1)[NAME] != removal_at(&self->removals, i)[NAME])
            OX_TRY(ox_changes_append(&self->names, removal_at(&self->removals, i), 1));
    const size_t count = self->names.count;
    const ox_frame frame = ox_scratch_frame(device);
    ox_incident_edges_work work = {
        .local = self->graph->local,
        .names = ox_scratch_copy(device, self->names.records, count * sizeof(ox_name)),
        .starts = OX_SCRATCH(device, uint64_t, count + 1)};
    uint64_t total;
    OX_LAUNCH(device, incident_edges_count, &work, .count = count);
    OX_TRY(ox_device_scan_total(device, work.starts, count, &total));
    work.listed = ox_scratch_records(device, total, OX_CHANGE_HEAD);
    OX_LAUNCH(device, incident_edges_list, &work, .count = count);
    OX_TRY(ox_changes_take(&self->present, device, work.listed));
    ox_scratch_release(device, frame);
    for (size_t i = 0; i < count; i++)
        OX_TRY(ox_edge_map_list_at(&self->graph->closed.map, (ox_name)self->names.records[i],
                                   &self->present));
    for (size_t i = 0; i < self->present.count; i++)
        OX_TRY(add_affected(self, ox_changes_at(&self->present, i), 0));
    return OX_OK;
}

static void note_creation(const expander *self, ox_name vertex, uint64_t position) {
    const ox_removals *removals = &self->removals;
    const size_t next = find_next(removals, vertex, position);
    if (next < removals->all.count)
        self->fates[next].finds_vertex = 1;
    else if (find_next(removals, vertex, 0) < removals->all.count)
        self->fates[find_next(removals, vertex, 0)].is_undone = 1;
}

static ox_status put_deletion(const expander *self, uint64_t source, uint64_t target) {
    return ox_changes_add(self->expanded, OX_DELETE, (ox_name)source, (ox_name)target, NULL);
}

static ox_status replay_edges(const expander *self) {
    const ox_changes *affected = &self->affected;
    bool exists = false;
    for (size_t i = 0; i < affected->count; i++) {
        const uint64_t *record = ox_changes_at(affected, i), *next = record + affected->words;
        const ox_operation operation = ox_change_intent(record + UPDATE, self->expanded->words);
        const bool is_last = i + 1 == affected->count || !ox_same_ends(record, next);
        uint64_t removal = OX_NEVER;
        for (uint32_t end = 0; end < 2; end++) {
            if (operation == OX_INSERT || operation == OX_DECLARE)
                note_creation(self, (ox_name)record[end], record[AT]);
            removal =
                OX_MIN(removal, ox_next_removal(&self->removals, (ox_name)record[end], record[AT]));
        }
        if (record[AT] > 0)
            OX_TRY(ox_changes_append(self->expanded, record + UPDATE, 1));
        exists = record[SOURCE] != record[TARGET] &&
                 (operation == OX_INSERT || (exists && operation != OX_DELETE));
        const bool is_cut = exists && removal < (is_last ? OX_NEVER : next[AT]);
        if (is_cut)
            OX_TRY(put_deletion(self, record[SOURCE], record[TARGET]));
        exists &= !is_cut && !is_last;
    }
    return OX_OK;
}

// A removal that finds no vertex is counted as a self-loop is.
static ox_status replay_vertices(const expander *self, ox_name_set kept, ox_changes *leaving) {
    bool stays = false;
    for (size_t i = 0; i < self->removals.all.count; i++) {
        const uint64_t name = removal_at(&self->removals, i)[NAME];
        const bool is_first = i == 0 || removal_at(&self->removals, i - 1)[NAME] != name,
                   exists = self->fates[i].finds_vertex || (stays && !is_first);
        stays = exists && ox_name_set_has(kept, (ox_name)name);
        if (!exists && self->graph->local.rank == 0)
            OX_TRY(put_deletion(self, name, name));
        if (is_first && !self->fates[i].is_undone)
            OX_TRY(ox_changes_append(leaving, &name, 1));
    }
    return OX_OK;
}

static ox_status expand(expander *self, ox_records updates, ox_name_set kept, ox_changes *leaving) {
    ox_comm *comm = self->graph->network->comm;
    OX_TRY(ox_gather_removals(comm, updates, &self->removals));
    OX_NEW(self->fates, self->removals.all.count);
    OX_TRY(part_updates(self, updates));
    OX_TRY(add_present(self));
    OX_TRY(ox_send_to_keepers(comm, &self->affected));
    ox_sort_by_words(self->affected.records, self->affected.count, self->affected.words, UPDATE);
    OX_TRY(replay_edges(self));
    OX_TRY(ox_comm_allreduce_sum(comm, (uint64_t *)self->fates,
                                 self->removals.all.count * sizeof(fate) / sizeof(uint64_t)));
    return replay_vertices(self, kept, leaving);
}

ox_status ox_expand_removals(const ox_graph *graph, ox_records updates, ox_name_set kept,
                             ox_changes *expanded, ox_changes *leaving) {
    expander self = {.graph = graph,
                     .names.words = 1,
                     .present.words = OX_CHANGE_HEAD,
                     .affected.words = UPDATE + updates.words,
                     .expanded = expanded};
    expanded->words = updates.words;
    leaving->words = 1;
    const ox_status status = expand(&self, updates, kept, leaving);
    ox_changes_free(&self.removals.all);
    ox_changes_free(&self.names);
    ox_changes_free(&self.present);
    ox_changes_free(&self.affected);
    free(self.fates);
    return status;
}
