// With the events in order of time, one cursor passes them as they enter and another as they leave
// the window.
#include "generate/replay.h"

#include "base/memory.h"
#include "io/tables/dates.h"
#include "io/updates/line.h"

enum { MOST_BATCHES = 10000000, DAY = 86400 };

typedef struct {
    ox_replay_recipe recipe;
    ox_changes events; // each with its time as a last word
    int64_t *next;     // for each: the interval of its edge's next event, or INT64_MAX
    uint64_t *order;
    ox_label_set labels;
    ox_text text;
} replay;

static ox_time time_of(const ox_changes *events, size_t i) {
    return (ox_time)ox_changes_at(events, i)[events->words - 1];
}

static int64_t second_of(const replay *self, size_t i) {
    return ox_floor_divide(time_of(&self->events, i), OX_SECOND);
}

// Of the moment `later` seconds after an event.
static int64_t interval_of(const replay *self, size_t i, uint64_t later) {
    return ox_floor_divide(second_of(self, i) + (int64_t)later, (int64_t)self->recipe.every);
}

static ox_status gather(ox_comm *comm, ox_edge_list *list, replay *self) {
    uint64_t *bytes;
    OX_NEW(bytes, (size_t)comm->ranks);
    bytes[0] = list->changes.count * list->changes.words * sizeof(uint64_t);
    const ox_status status = ox_changes_alltoallv(comm, &list->changes, bytes);
    free(bytes);
    OX_TRY(status);
    if (list->undirected)
        ox_changes_point_upwards(&list->changes);
    return ox_naming_fetch(comm, &list->naming, ox_changes_records(&list->changes), 2,
                           &self->labels);
}

// Events at one time keep the file's order.
static ox_status sort_by_time(replay *self, const ox_changes *unsorted) {
    OX_NEW(self->order, 2 * unsorted->count);
    for (size_t i = 0; i < unsorted->count; i++) {
        self->order[2 * i] = (uint64_t)time_of(unsorted, i) ^ (uint64_t)1 << 63;
        self->order[2 * i + 1] = i;
    }
    ox_sort_by_words(self->order, unsorted->count, 2, 2);
    for (size_t i = 0; i < unsorted->count; i++)
        OX_TRY(
            ox_changes_append(&self->events, ox_changes_at(unsorted, self->order[2 * i + 1]), 1));
    free(self->order);
    self->order = NULL;
    return OX_OK;
}

static ox_status link_events(replay *self) {
    const ox_changes *events = &self->events;
    uint64_t *order;
    OX_TRY(ox_changes_order(events, &order));
    self->order = order;
    OX_NEW(self->next, events->count);
    for (size_t position = 0; position < events->count; position++) {
        const uint64_t *pair = order + position;
        const bool recurs =
            position + 1 < events->count &&
            ox_same_ends(ox_changes_at(events, pair[0]), ox_changes_at(events, pair[1]));
        self->next[pair[0]] = recurs ? interval_of(self, pair[1], 0) : INT64_MAX;
    }
    return OX_OK;
}

// Only an edge's last event so far counts.
static void add_change(replay *self, size_t i, ox_operation operation, int64_t interval) {
    uint64_t *event = ox_changes_at(&self->events, i);
    const ox_name source = ox_record_end(event, 0), target = ox_record_end(event, 1);
    const uint32_t weights = self->events.words - OX_CHANGE_HEAD - 1;
    if (self->next[i] <= interval || (operation != OX_INSERT && source == target))
        return;
    if (self->recipe.lists_both_ways && source != target) {
        ox_change_set(event, operation, target, source);
        ox_format_change(&self->text, event, weights, &self->labels);
    }
    ox_change_set(event, operation, source, target);
    ox_format_change(&self->text, event, weights, &self->labels);
}

static ox_status write_batches(replay *self, FILE *out) {
    const size_t count = self->events.count;
    const uint64_t every = self->recipe.every, window = self->recipe.window;
    const int64_t first = interval_of(self, 0, 0), last = interval_of(self, count - 1, 0);
    if (last - first >= MOST_BATCHES)
        return OX_REFUSE("the events run from %s to %s, which would make more batches than the "
                         "limit of %s; raise `every`",
                         ox_show_date(second_of(self, 0), true).text,
                         ox_show_date(second_of(self, count - 1), true).text,
                         ox_show_count(MOST_BATCHES).text);
    size_t entered = 0, left = 0;
    for (int64_t interval = first; interval <= last; interval++) {
        for (; entered < count && interval_of(self, entered, 0) == interval; entered++)
            add_change(self, entered, OX_INSERT, interval);
        for (; window > 0 && left < count && interval_of(self, left, window) == interval; left++)
            add_change(self, left, OX_DELETE, interval);
        ox_format_commit(&self->text,
                         ox_show_date(interval * (int64_t)every, every % DAY != 0).text);
        OX_TRY(self->text.status);
        fwrite(self->text.data, 1, self->text.length, out);
        self->text.length = 0;
    }
    return OX_OK;
}

static ox_status run(ox_comm *comm, ox_edge_list *list, replay *self, FILE *out) {
    OX_TRY(gather(comm, list, self));
    if (list->changes.count == 0)
        return OX_OK;
    OX_TRY(sort_by_time(self, &list->changes));
    ox_changes_free(&list->changes);
    OX_TRY(link_events(self));
    return write_batches(self, out);
}

ox_status ox_generate_replay(ox_comm *comm, ox_edge_list *events, ox_replay_recipe recipe,
                             FILE *out) {
    replay self = {.recipe = recipe, .events.words = events->changes.words};
    const ox_status status = run(comm, events, &self, out);
    ox_changes_free(&self.events);
    ox_labels_free(&self.labels);
    ox_text_free(&self.text);
    free(self.next);
    free(self.order);
    return status;
}
