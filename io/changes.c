#include "io/changes.h"

#include "base/memory.h"

static bool is_pinned(const ox_changes *changes) {
    return changes->device != NULL && !changes->device->backend->is_host;
}

ox_status ox_changes_reserve(ox_changes *changes, size_t count) {
    const size_t record_bytes = changes->words * sizeof(uint64_t);
    if (!is_pinned(changes) || count <= changes->capacity)
        return ox_reserve((void *)&changes->records, &changes->capacity, count, record_bytes);
    const ox_backend *backend = changes->device->backend;
    count = OX_MAX(count, 2 * changes->capacity);
    uint64_t *records = backend->allocate_host(changes->device, count * record_bytes);
    if (records == NULL)
        return OX_FAIL("out of pinned host memory for a batch of %s; try --batch-size",
                       ox_show_bytes((double)(count * record_bytes)).text);
    if (changes->records != NULL) {
        memcpy(records, changes->records, changes->count * record_bytes);
        backend->release_host(changes->device, changes->records);
    }
    changes->records = records;
    changes->capacity = count;
    return OX_OK;
}

void ox_changes_free(ox_changes *changes) {
    if (!is_pinned(changes))
        free(changes->records);
    else if (changes->records != NULL)
        changes->device->backend->release_host(changes->device, changes->records);
    changes->records = NULL;
    changes->count = changes->capacity = 0;
}

ox_status ox_changes_append(ox_changes *changes, const uint64_t *records, size_t count) {
    if (count == 0)
        return OX_OK;
    OX_TRY(ox_changes_reserve(changes, changes->count + count));
    memcpy(ox_changes_at(changes, changes->count), records,
           count * changes->words * sizeof *records);
    changes->count += count;
    return OX_OK;
}

ox_status ox_changes_declare(ox_changes *changes, ox_name first, uint64_t count, int rank,
                             int ranks) {
    const uint64_t begin = ox_share_start(count, (uint64_t)rank, (uint64_t)ranks);
    const uint64_t end = ox_share_start(count, (uint64_t)rank + 1, (uint64_t)ranks);
    OX_TRY(ox_changes_reserve(changes, changes->count + (end - begin)));
    for (ox_name name = first + (ox_name)begin; name < first + (ox_name)end; name++)
        OX_TRY(ox_changes_add(changes, OX_DECLARE, name, name, NULL));
    return OX_OK;
}

void ox_format_edge(ox_text *text, const uint64_t *record, uint32_t weights, char separator) {
    for (uint32_t word = 0; word < OX_CHANGE_HEAD + weights; word++) {
        ox_shown field = word < OX_CHANGE_HEAD
                             ? ox_show_whole((uint64_t)ox_change_end(record, word))
                             : ox_show_exact(ox_double_of(record[word]));
        const size_t length = strlen(field.text);
        field.text[length] = (char)(word + 1 < OX_CHANGE_HEAD + weights ? separator : '\n');
        ox_text_add_bytes(text, field.text, length + 1);
    }
}
