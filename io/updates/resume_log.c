#include "io/updates/resume_log.h"

#include "base/memory.h"
#include "io/records/objectives.h"

enum {
    POSITION_WORDS = sizeof(ox_update_position) / sizeof(uint64_t),
    STRETCH_WORDS = sizeof(ox_stretch) / sizeof(uint64_t),
    FIRST_WORDS =
        offsetof(ox_update_position, is_open) / sizeof(uint64_t), // that every checkpoint has
};

static const char *const position_paths[POSITION_WORDS] = {
    "resume/updates/bytes",         "resume/updates/lines",
    "resume/updates/digest",        "resume/updates/head_lines",
    "resume/updates/head_digest",   "resume/updates/is_whole",
    "resume/updates/is_cut",        "resume/updates/is_open",
    "resume/updates/events",        "resume/updates/first_event",
    "resume/updates/event_digest",  "resume/updates/head_event_digest",
    "resume/updates/commit_digest", "resume/updates/is_sealed"};
static const char COMMITTED[] = "resume/updates/committed",
                  STRETCHES[] = "resume/updates/stretches", REACHED[] = "resume/updates/reached",
                  AWAITED[] = "resume/updates/awaited";

// Events are hashes of records, so they must be read again as the graph had them read.
static ox_status read_rules(const ox_h5_reader *reader, ox_update_rules *rules) {
    ox_h5_shape weights = {2, {1}};
    ox_objectives objectives;
    uint64_t weighted;
    if (ox_h5_has(reader, "graph/weight"))
        OX_TRY(ox_h5_inspect(reader, "graph/weight", 2, &weights, NULL));
    if (weights.size[0] < 1 || weights.size[0] > OX_MAX_OBJECTIVES)
        return OX_REFUSE("%s is damaged: graph/weight must have 1 to %d rows", reader->path,
                         OX_MAX_OBJECTIVES);
    OX_TRY(ox_h5_read_count(reader, "graph", "came_with_weights", &weighted));
    OX_TRY(ox_objectives_read(reader, &objectives));
    *rules = (ox_update_rules){.objectives = (uint32_t)weights.size[0],
                               .weighted = weighted != 0,
                               .is_text = ox_h5_has(reader, "names"),
                               .ignores_weights = weighted == 0 && objectives.doubt[0] != '\0'};
    return OX_OK;
}

// Older checkpoints have none.
static ox_status read_stretches(ox_resume_log *log, const ox_h5_reader *reader,
                                ox_h5_slab entries) {
    ox_h5_shape shape;
    if (!ox_h5_has(reader, STRETCHES))
        return OX_OK;
    OX_TRY(ox_h5_inspect(reader, STRETCHES, 1, &shape, NULL));
    const size_t count = shape.size[0] / STRETCH_WORDS;
    OX_NEW(log->earlier_stretches, count);
    OX_RESERVE(log->stretches, log->stretch_capacity, count);
    OX_TRY(ox_h5_read_all(reader, STRETCHES, OX_H5_COUNT, (ox_h5_shape){1, {count * STRETCH_WORDS}},
                          log->earlier_stretches));
    OX_TRY(ox_h5_read(reader, REACHED, OX_H5_COUNT, entries, &log->earlier->reached, 0));
    OX_TRY(ox_h5_read(reader, AWAITED, OX_H5_COUNT, entries, &log->earlier->awaited, 0));
    bool is_sound = true;
    for (size_t i = 0; i < count; i++) {
        log->stretches[i] = log->earlier_stretches[i];
        is_sound &=
            log->stretches[i].begin < log->stretches[i].end && log->stretches[i].end <= INT64_MAX;
    }
    for (size_t i = 0; i < log->earlier_count; i++)
        is_sound &= log->earlier[i].reached <= count;
    log->earlier_stretch_count = log->stretch_count = count;
    return is_sound ? OX_OK
                    : OX_REFUSE("%s is damaged: %s is out of range", reader->path, STRETCHES);
}

ox_status ox_resume_log_read(ox_resume_log *resume_log, const ox_h5_reader *reader,
                             uint64_t batch_size) {
    ox_h5_shape shape;
    resume_log->is_resumed = true;
    resume_log->settings = (ox_update_settings){.batch_size = batch_size, .may_grow = true};
    OX_TRY(read_rules(reader, &resume_log->settings.rules));
    OX_TRY(ox_h5_inspect(reader, "resume/updates/path", 1, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, "resume/updates/place", shape));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/path", &resume_log->paths));
    OX_TRY(ox_h5_read_strings(reader, "resume/updates/place", &resume_log->places));
    OX_NEW(resume_log->earlier, shape.size[0]);
    resume_log->earlier_count = shape.size[0];
    const char *path = resume_log->paths.data, *place = resume_log->places.data;
    for (size_t i = 0; i < resume_log->earlier_count; i++) {
        resume_log->earlier[i] = (ox_resume_entry){.path = path, .place = place};
        path += strlen(path) + 1;
        place += strlen(place) + 1;
    }
    const ox_h5_slab all = {0, 0, shape.size[0], sizeof(ox_resume_entry) / sizeof(uint64_t)};
    const bool has_events = ox_h5_has(reader, position_paths[FIRST_WORDS]);
    for (size_t word = 0; word < (has_events ? POSITION_WORDS : FIRST_WORDS); word++)
        OX_TRY(ox_h5_read(reader, position_paths[word], OX_H5_COUNT, all,
                          &resume_log->earlier->position, word));
    OX_TRY(read_stretches(resume_log, reader, all));
    return has_events ? ox_h5_read_all(reader, COMMITTED, OX_H5_COUNT,
                                       (ox_h5_shape){1, {POSITION_WORDS}}, &resume_log->committed)
                      : OX_OK;
}

ox_status ox_resume_log_read_as_final(ox_resume_log *resume_log, const ox_h5_reader *reader) {
    OX_TRY(ox_resume_log_read(resume_log, reader, 0));
    OX_NEW(resume_log->entries, resume_log->earlier_count);
    resume_log->committed = (ox_update_position){0};
    for (size_t i = 0; i < resume_log->earlier_count; i++) {
        resume_log->entries[i] = resume_log->earlier[i];
        ox_update_position *position = &resume_log->entries[i].position;
        position->is_sealed |= position->is_open;
        position->is_cut = position->is_sealed;
        position->is_open = false;
    }
    return OX_OK;
}

static size_t entry_count(const ox_resume_log *resume_log) {
    return resume_log->entries != NULL ? resume_log->earlier_count + resume_log->file_count : 0;
}

static ox_status write_used(const ox_resume_log *resume_log, ox_h5 *file, ox_text names[2],
                            ox_resume_entry *used) {
    ox_h5_slab all = {.record_words = sizeof *used / sizeof(uint64_t)};
    for (size_t i = 0; i < entry_count(resume_log); i++) {
        const ox_resume_entry *entry = &resume_log->entries[i];
        if (entry->path == NULL)
            continue;
        ox_text_add_string(&names[0], entry->path);
        ox_text_add_string(&names[1], entry->place);
        used[all.count++] = *entry;
    }
    OX_TRY(ox_h5_put_strings(file, "resume/updates/path", &names[0]));
    OX_TRY(ox_h5_put_strings(file, "resume/updates/place", &names[1]));
    for (size_t word = 0; word < POSITION_WORDS; word++)
        OX_TRY(
            ox_h5_put_column(file, position_paths[word], OX_H5_COUNT, all, &used->position, word));
    OX_TRY(ox_h5_put_column(file, REACHED, OX_H5_COUNT, all, &used->reached, 0));
    OX_TRY(ox_h5_put_column(file, AWAITED, OX_H5_COUNT, all, &used->awaited, 0));
    OX_TRY(ox_h5_put_column(file, STRETCHES, OX_H5_COUNT,
                            (ox_h5_slab){0, 0, resume_log->stretch_count * STRETCH_WORDS, 1},
                            resume_log->stretches, 0));
    return ox_h5_put(file, COMMITTED, OX_H5_COUNT, (ox_h5_shape){1, {POSITION_WORDS}},
                     &resume_log->committed);
}

ox_status ox_resume_log_write(const ox_resume_log *resume_log, ox_h5 *file) {
    ox_text names[2] = {{0}};
    ox_resume_entry *used;
    OX_NEW(used, entry_count(resume_log) + 1);
    const ox_status status = write_used(resume_log, file, names, used);
    free(used);
    ox_text_free(&names[0]);
    ox_text_free(&names[1]);
    return status;
}

void ox_resume_log_free(ox_resume_log *resume_log) {
    ox_task_cancel(&resume_log->task);
    for (size_t i = 0; i < resume_log->file_count; i++) {
        ox_input_close(&resume_log->files[i].input);
        free(resume_log->files[i].place);
    }
    free(resume_log->files);
    free(resume_log->earlier);
    free(resume_log->earlier_stretches);
    free(resume_log->stretches);
    free(resume_log->is_taken);
    free(resume_log->entries);
    ox_text_free(&resume_log->paths);
    ox_text_free(&resume_log->places);
    *resume_log = (ox_resume_log){0};
}

static ox_status enter(ox_resume_log *log, const ox_advance *advance) {
    const ox_resume_file *file = &log->files[advance->file];
    const ox_update_position *position = &advance->position, *before = &advance->before;
    ox_resume_entry *entry = &log->entries[advance->entry];
    log->has_changed |= advance->entry >= log->earlier_count ||
                        strcmp(entry->place, file->place) != 0 ||
                        memcmp(&entry->position, position, sizeof *position) != 0;
    *entry = (ox_resume_entry){file->source.path, file->place, *position,
                               OX_MAX(entry->reached, file->reached), entry->awaited};
    if (position->events <= before->events || file->source.role != OX_OWN_LINES)
        return OX_OK;
    OX_RESERVE(log->stretches, log->stretch_capacity, log->stretch_count + 1);
    log->stretches[log->stretch_count++] = (ox_stretch){
        before->events,        position->events, before->event_digest, position->event_digest,
        advance->first_change, position->is_cut, advance->recent};
    entry->reached = log->stretch_count;
    return OX_OK;
}

ox_status ox_resume_log_advance(ox_resume_log *resume_log, const ox_advance *advances, size_t count,
                                bool is_batch) {
    for (size_t i = 0; i < count; i++)
        OX_TRY(enter(resume_log, &advances[i]));
    if (!is_batch || count == 0)
        return OX_OK;
    const ox_advance *last = &advances[count - 1];
    resume_log->has_changed = true;
    resume_log->committed = last->position.is_open ? last->before : (ox_update_position){0};
    for (size_t i = 0; i < entry_count(resume_log); i++) {
        ox_resume_entry *entry = &resume_log->entries[i];
        entry->awaited = 0;
        if (i != last->entry)
            entry->position.is_cut = entry->position.is_open = false;
    }
    return OX_OK;
}

void ox_resume_log_await(ox_resume_log *resume_log, const ox_origin *origin, bool is_bad) {
    if (!origin->is_known)
        return;
    const ox_resume_file *file = &resume_log->files[origin->file];
    ox_resume_entry *entry = &resume_log->entries[file->entry];
    const bool is_pipe = file->place[0] == '\0';
    if (file->source.role != OX_OWN_LINES || (!is_pipe && !is_bad))
        return;
    if (is_pipe) {
        resume_log->has_changed |= entry->path == NULL || entry->position.is_whole ||
                                   entry->position.lines != origin->position.lines;
        *entry = (ox_resume_entry){file->source.path, file->place, origin->position,
                                   OX_MAX(entry->reached, file->reached), entry->awaited};
        entry->position.is_whole = entry->position.is_open = false;
    }
    resume_log->has_changed |= entry->awaited != origin->first_change;
    for (size_t i = 0; i < entry_count(resume_log) && origin->first_change != 0; i++)
        resume_log->entries[i].awaited = 0;
    entry->awaited = origin->first_change;
}

const ox_resume_entry *ox_resume_log_open_entry(const ox_resume_log *resume_log) {
    for (size_t i = 0; i < resume_log->earlier_count; i++)
        if (resume_log->earlier[i].position.is_open)
            return &resume_log->earlier[i];
    return NULL;
}

void ox_resume_log_take_back(ox_resume_log *resume_log, ox_resume_file *file) {
    const ox_resume_entry *open = ox_resume_log_open_entry(resume_log);
    if (open->position.events > 0 && open->reached > 0 &&
        open->reached == resume_log->stretch_count)
        resume_log->stretch_count--;
    resume_log->entries[file->entry].position = file->start;
    file->reached = OX_MIN(file->reached, resume_log->stretch_count);
    for (size_t i = 0; i < entry_count(resume_log); i++)
        resume_log->entries[i].reached =
            OX_MIN(resume_log->entries[i].reached, resume_log->stretch_count);
}

bool ox_resume_log_has_open_batch(const ox_resume_log *resume_log) {
    bool has = false;
    for (size_t i = 0; i < entry_count(resume_log); i++)
        has |= resume_log->entries[i].position.is_open != 0;
    return has;
}

const ox_resume_entry *ox_resume_log_open_pipe(const ox_resume_log *resume_log) {
    for (size_t i = 0; i < entry_count(resume_log); i++) {
        const ox_resume_entry *entry = &resume_log->entries[i];
        for (size_t file = 0; file < resume_log->file_count; file++)
            if (entry->path == resume_log->files[file].source.path && entry->place[0] == '\0' &&
                !entry->position.is_whole)
                return entry;
    }
    return NULL;
}

void ox_resume_log_describe(const ox_resume_log *resume_log, ox_text *lines) {
    for (size_t i = 0; i < entry_count(resume_log); i++)
        if (resume_log->entries[i].position.is_whole)
            ox_digest_describe(resume_log->entries[i].position.digest, resume_log->entries[i].path,
                               lines);
}
