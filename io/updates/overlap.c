// An overlap may begin inside a batch, so the end of some stretch is sought in the input's first
// batch, by its recent events. From there on, whole stretches are compared by their digests.
#include "io/updates/overlap.h"

#include "base/memory.h"

// Fewer changes and labels than these may well come again. So may a single batch, unless it was the
// last to be applied.
enum { TELLING_EVENTS = OX_RECENT_EVENTS, TELLING_STRETCHES = 2 };

typedef struct {
    const ox_resume_log *log;
    ox_update_input *input;
    ox_update_position start; // of the input
    uint64_t *events;         // the digests of those after it that have been read
    size_t count, capacity;
    size_t head;       // of those: up to the end of the first batch that has a change
    ox_line_kind kind; // of the last line
    uint64_t empty;    // the digest of an empty batch
} search;

// One way to lay the stretches over the input.
typedef struct {
    size_t first, next;       // stretches
    size_t at, before_open;   // events of the input
    size_t telling, in_whole; // events that were compared: all, and those of whole stretches
    bool has_unknown;         // it begins with events that could not be compared
    bool has_open, has_regrown;
} alignment;

static bool has_ended(const search *self) {
    return self->kind == OX_NO_LINE || self->kind == OX_BAD_LINE;
}

static ox_status read_line(search *self) {
    const ox_input_state *state = &self->input->state;
    OX_TRY(ox_input_skip(self->input, &self->kind));
    if (state->position.events == self->start.events + self->count)
        return OX_OK;
    OX_RESERVE(self->events, self->capacity, self->count + 1);
    self->events[self->count++] = ox_recent_get(&state->recent, state->position.events - 1);
    return OX_OK;
}

static ox_status read_head(search *self) {
    const ox_parsed_batch *batch = &self->input->scratch;
    do
        OX_TRY(read_line(self));
    while (!has_ended(self) && !(batch->exists && batch->lines.changes.count > 0));
    self->head = self->count;
    return OX_OK;
}

static uint64_t chain(const search *self, uint64_t digest, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        digest = ox_hash(digest, self->events[i]);
    return digest;
}

static size_t count_telling(const search *self, size_t begin, size_t end) {
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += self->events[i] != self->empty;
    return count;
}

static bool is_open(const ox_resume_log *log, size_t stretch) {
    const ox_resume_entry *open = ox_resume_log_open_entry(log);
    return stretch + 1 == log->earlier_stretch_count && open != NULL && open->position.events > 0 &&
           open->reached == stretch + 1;
}

// Takes whole stretches for as long as the input has them.
static ox_status follow(search *self, alignment *way) {
    const ox_resume_log *log = self->log;
    for (; way->next < log->earlier_stretch_count; way->next++) {
        const ox_stretch *stretch = &log->earlier_stretches[way->next];
        const size_t end = way->at + (stretch->end - stretch->begin);
        while (self->count < end && !has_ended(self))
            OX_TRY(read_line(self));
        if (self->count < end)
            break;
        const uint64_t last = ox_recent_get(&stretch->recent, stretch->end - 1);
        const bool may_regrow =
            way->next + 1 == log->earlier_stretch_count && is_open(log, way->next);
        const bool differs = self->events[end - 1] != last;
        if ((differs && !(may_regrow && end > 1)) ||
            ox_hash(chain(self, stretch->begin_digest, way->at, end - 1), last) !=
                stretch->end_digest)
            break;
        const size_t telling = count_telling(self, way->at, end - differs);
        way->telling += telling;
        way->in_whole += telling;
        way->has_open = may_regrow;
        way->has_regrown = differs;
        way->before_open = way->at;
        way->at = end;
    }
    return OX_OK;
}

// Whether the events from `begin` to `end` end as the stretch does.
static bool ends_alike(const search *self, const ox_stretch *stretch, size_t begin, size_t end) {
    for (size_t i = 1; i <= OX_MIN(end - begin, (size_t)OX_RECENT_EVENTS); i++)
        if (self->events[end - i] != ox_recent_get(&stretch->recent, stretch->end - i))
            return false;
    return true;
}

static bool ends_an_input(const ox_resume_log *log, size_t stretches) {
    for (size_t i = 0; i < log->earlier_count; i++)
        if (log->earlier[i].reached == stretches)
            return true;
    return false;
}

static ox_update_position position_at(const search *self, size_t at, size_t stretches) {
    const ox_update_position *own = &self->input->state.position;
    return (ox_update_position){.head_lines = at > 0,
                                .is_cut = stretches > 0 &&
                                          self->log->earlier_stretches[stretches - 1].is_cut,
                                .events = self->start.events + at,
                                .first_event = own->first_event,
                                .event_digest = chain(self, self->start.event_digest, 0, at)};
}

// `is_known` if the input is known to be a log of which the stretches may be the next piece.
static ox_status try_way(search *self, alignment way, bool is_known, ox_overlap *overlap) {
    const ox_resume_log *log = self->log;
    OX_TRY(follow(self, &way));
    const ox_stretch *next = &log->earlier_stretches[way.next];
    const bool is_last = way.next == log->earlier_stretch_count,
               has_no_more = self->kind == OX_NO_LINE && self->count == way.at,
               runs_out = !is_last && self->kind == OX_NO_LINE && self->count > way.at &&
                          self->count - way.at < next->end - next->begin &&
                          self->events[way.at] == next->first_change;
    const bool is_telling =
        way.telling >= TELLING_EVENTS && (is_last || way.next - way.first >= TELLING_STRETCHES);
    if (!is_telling && !(is_known && (way.telling > 0 || runs_out || (is_last && way.at > 0))))
        return OX_OK;
    const bool ends_well = is_last || has_no_more || ends_an_input(log, way.next);
    if (!is_known && !ends_well && !runs_out)
        return OX_OK;
    *overlap = (ox_overlap){.exists = true,
                            .first = way.first,
                            .end = way.next,
                            .is_exact = ends_well && !runs_out &&
                                        (!way.has_unknown || way.in_whole >= TELLING_EVENTS),
                            .runs_out = runs_out,
                            .has_open = way.has_open,
                            .has_regrown = way.has_regrown,
                            .position = position_at(self, way.at, way.next)};
    if (way.has_open)
        overlap->committed = position_at(self, way.before_open, way.next - 1);
    return OX_OK;
}

// Tries each place in the head where a stretch may end, if the overlap starts at event `begin`.
static ox_status try_stretch(search *self, size_t number, size_t begin, ox_overlap *overlap) {
    const ox_stretch *stretch = &self->log->earlier_stretches[number];
    const size_t length = stretch->end - stretch->begin;
    if (begin + length <= self->head && (ends_alike(self, stretch, begin, begin + length) ||
                                         number + 1 == self->log->earlier_stretch_count))
        OX_TRY(try_way(self, (alignment){.first = number, .next = number, .at = begin}, false,
                       overlap));
    for (size_t end = OX_MIN(begin + length - 1, self->head); end > begin && !overlap->exists;
         end--) {
        if (!ends_alike(self, stretch, begin, end))
            continue;
        const size_t known = OX_MIN(end - begin, (size_t)OX_RECENT_EVENTS);
        const alignment way = {.first = number,
                               .next = number + 1,
                               .at = end,
                               .telling = count_telling(self, end - known, end),
                               .has_unknown = known < end - begin};
        OX_TRY(try_way(self, way, false, overlap));
    }
    return OX_OK;
}

// The earliest stretch gives the longest overlap.
static ox_status find(search *self, const ox_resume_file *file, ox_overlap *overlap) {
    const size_t from = file->reached;
    OX_TRY(read_head(self));
    if (self->start.events > 0)
        OX_TRY(try_way(self, (alignment){.first = from, .next = from}, file->has_moved, overlap));
    overlap->is_anchored = overlap->exists;
    size_t begin = 0; // a commit that was cut off its batch reads as an empty one
    while (begin < self->head && self->events[begin] == self->empty)
        begin++;
    for (size_t i = from; i < self->log->earlier_stretch_count && !overlap->exists; i++)
        OX_TRY(try_stretch(self, i, begin, overlap));
    return OX_OK;
}

ox_status ox_find_overlap(const ox_resume_log *resume_log, ox_resume_file *file,
                          ox_overlap *overlap) {
    *overlap = (ox_overlap){0};
    const ox_input_cursor start = ox_input_keep(&file->input);
    search self = {.log = resume_log,
                   .input = &file->input,
                   .start = start.state.position,
                   .empty = ox_digest_of("", 0)};
    const ox_status status = find(&self, file, overlap);
    free(self.events);
    OX_TRY(status);
    ox_input_rewind(&file->input, &start);
    return OX_OK;
}
