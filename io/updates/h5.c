#include "io/updates/h5.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "io/updates/line.h"

enum { CHANGES_AT_A_TIME = 1 << 14 };

static const char OPERATIONS[] = "updates/operation", WEIGHTS[] = "updates/weight",
                  ENDS[] = "updates/end", LABELS[] = "updates/label";
static const char *const end_paths[] = {"updates/source", "updates/target"};

typedef struct {
    ox_source source;
    ox_h5_reader reader;
    ox_batch_list list; // its changes are the current run's, each with its operation as a last word
    uint32_t weights;
    uint64_t total, done; // changes
    size_t batch, label;  // the next to end, and the offset of its label
    ox_text text;
    size_t given; // of the text
} h5_source;

void ox_batch_list_free(ox_batch_list *list) {
    ox_changes_free(&list->changes);
    ox_labels_free(&list->naming.labels);
    ox_text_free(&list->labels);
    free(list->ends);
}

// Reads in the dataset's own type, since HDF5 would round a fraction and clamp what is out of
// range. A negative number comes out above INT64_MAX.
static ox_status read_whole(const ox_h5_reader *reader, const char *path, ox_h5_run run,
                            uint64_t *records, size_t word) {
    ox_h5_shape shape;
    ox_h5_type type;
    OX_TRY(ox_h5_inspect(reader, path, 1, &shape, &type));
    OX_TRY(ox_h5_read(reader, path, type, run, records, word));
    for (uint64_t i = 0; i < run.count && type == OX_H5_REAL; i++) {
        uint64_t *number = &records[i * run.record_words + word];
        const double value = ox_double_of(*number);
        if (!(fabs(value) < 0x1p53) || value != floor(value))
            return OX_REFUSE("%s[%" PRIu64 "] is not a whole number below 2^53, as a float must be",
                             path, run.first + i);
        *number = (uint64_t)(int64_t)value;
    }
    return OX_OK;
}

static ox_status read_run(h5_source *self, ox_h5_run run) {
    uint64_t *records = self->list.changes.records;
    for (size_t end = 0; end < 2; end++)
        OX_TRY(read_whole(&self->reader, end_paths[end], run, records, end));
    OX_TRY(read_whole(&self->reader, OPERATIONS, run, records, run.record_words - 1));
    for (; run.row < self->weights; run.row++)
        OX_TRY(
            ox_h5_read(&self->reader, WEIGHTS, OX_H5_REAL, run, records, OX_CHANGE_HEAD + run.row));
    return OX_OK;
}

static ox_status add_change(h5_source *self, uint64_t *record) {
    const ox_naming *naming = &self->list.naming;
    const uint64_t operation = record[OX_CHANGE_HEAD + self->weights];
    if (operation > OX_DELETE)
        return OX_REFUSE("%s[%" PRIu64 "] is not 0, 1 or 2", OPERATIONS, self->done);
    for (size_t end = 0; end < 2; end++)
        if (record[end] > INT64_MAX ||
            (naming->is_text && ox_labels_find(&naming->labels, (ox_name)record[end]) == NULL))
            return OX_REFUSE("%s[%" PRIu64 "] %s", end_paths[end], self->done,
                             naming->is_text ? "has no label" : "is not from 0 to 2^63 - 1");
    for (uint64_t *weight = record + OX_CHANGE_HEAD;
         weight < record + OX_CHANGE_HEAD + self->weights; weight++)
        *weight = isnan(ox_double_of(*weight)) ? OX_KEEP_WEIGHT : *weight;
    ox_change_set(record, (ox_operation)operation, (ox_name)record[0], (ox_name)record[1]);
    ox_format_change(&self->text, record, self->weights, &naming->labels);
    self->done++;
    return OX_OK;
}

static void add_commits(h5_source *self) {
    const ox_batch_list *list = &self->list;
    for (; self->batch < list->count && list->ends[self->batch] == self->done; self->batch++) {
        const char *label = ox_text_string(&list->labels) + self->label;
        ox_format_commit(&self->text, label);
        self->label += list->labels.length > 0 ? strlen(label) + 1 : 0;
    }
}

static ox_status refill(h5_source *self) {
    const ox_changes *changes = &self->list.changes;
    const ox_h5_run run = {0, self->done, OX_MIN(self->total - self->done, CHANGES_AT_A_TIME),
                           changes->words};
    self->text.length = self->given = 0;
    OX_TRY(read_run(self, run));
    add_commits(self);
    for (size_t i = 0; i < run.count; i++) {
        OX_TRY(add_change(self, ox_changes_at(changes, i)));
        add_commits(self);
    }
    return self->text.status;
}

static ox_status read_text(ox_source *source, char *to, size_t room, size_t *got) {
    h5_source *self = (h5_source *)source;
    if (self->given == self->text.length) {
        ox_h5_lock();
        const ox_status status = refill(self);
        ox_h5_unlock();
        OX_TRY(status);
    }
    *got = OX_MIN(room, self->text.length - self->given);
    memcpy(to, ox_text_string(&self->text) + self->given, *got);
    self->given += *got;
    return OX_OK;
}

static void close_source(ox_source *source) {
    h5_source *self = (h5_source *)source;
    ox_h5_lock();
    ox_h5_close(&self->reader);
    ox_h5_unlock();
    ox_batch_list_free(&self->list);
    ox_text_free(&self->text);
}

// Without ends, all the changes are one batch.
static ox_status read_batches(h5_source *self) {
    const ox_h5_reader *reader = &self->reader;
    ox_batch_list *list = &self->list;
    ox_h5_shape shape;
    if (!ox_h5_has(reader, ENDS))
        return OX_OK;
    OX_TRY(ox_h5_inspect(reader, ENDS, 1, &shape, NULL));
    OX_NEW(list->ends, shape.size[0]);
    list->count = shape.size[0];
    OX_TRY(read_whole(reader, ENDS, (ox_h5_run){0, 0, list->count, 1}, list->ends, 0));
    for (size_t i = 0; i < list->count; i++)
        if (list->ends[i] > (i + 1 < list->count ? list->ends[i + 1] : self->total))
            return OX_REFUSE("%s: %s must ascend, and stay within the %" PRIu64 " changes",
                             reader->path, ENDS, self->total);
    if (!ox_h5_has(reader, LABELS))
        return OX_OK;
    OX_TRY(ox_h5_expect(reader, LABELS, shape));
    return ox_h5_read_strings(reader, LABELS, &list->labels);
}

static ox_status open_file(h5_source *self, const char *path) {
    const ox_h5_reader *reader = &self->reader;
    ox_h5_shape shape, weights = {2, {0}};
    OX_TRY(ox_h5_open(&self->reader, path));
    if (!ox_h5_has(reader, "updates"))
        return OX_REFUSE("%s has no updates; 'oxbow info' shows what it is", path);
    OX_TRY(ox_h5_inspect(reader, OPERATIONS, 1, &shape, NULL));
    for (size_t end = 0; end < 2; end++)
        OX_TRY(ox_h5_expect(reader, end_paths[end], shape));
    self->total = weights.size[1] = shape.size[0];
    if (ox_h5_has(reader, WEIGHTS))
        OX_TRY(ox_h5_inspect(reader, WEIGHTS, 2, &weights, NULL));
    if (weights.size[0] > OX_MAX_OBJECTIVES || weights.size[1] != self->total)
        return OX_REFUSE(
            "%s: %s must have a row for each of up to %d objectives, and a column for each change",
            path, WEIGHTS, OX_MAX_OBJECTIVES);
    self->weights = (uint32_t)weights.size[0];
    self->list.changes.words = OX_CHANGE_HEAD + self->weights + 1;
    OX_TRY(ox_changes_reserve(&self->list.changes, CHANGES_AT_A_TIME));
    OX_TRY(ox_naming_read(reader, 0, 1, &self->list.naming));
    return read_batches(self);
}

ox_status ox_h5_updates_open(ox_source **source, const char *path) {
    *source = NULL;
    OX_TRY(ox_source_push(source, sizeof(h5_source)));
    (*source)->read = read_text;
    (*source)->close = close_source;
    ox_h5_lock();
    const ox_status status = open_file((h5_source *)*source, path);
    ox_h5_unlock();
    return status;
}

bool ox_h5_updates_have_labels(const ox_source *source) {
    return source->read == read_text && ((const h5_source *)source)->list.naming.is_text;
}

// `column` has a word for each change.
static ox_status write_changes(const ox_changes *changes, ox_h5 *file, uint64_t *column) {
    uint64_t sizes[2] = {changes->words - OX_CHANGE_HEAD, changes->count};
    OX_TRY(ox_comm_allreduce(file->comm, sizes, 0, 2));
    ox_h5_run run = {0, 0, changes->count, 1};
    for (size_t i = 0; i < changes->count; i++)
        column[i] = ox_change_operation(ox_changes_at(changes, i));
    OX_TRY(ox_h5_put_column(file, OPERATIONS, OX_H5_COUNT, run, column, 0));
    for (size_t end = 0; end < 2; end++) {
        for (size_t i = 0; i < changes->count; i++)
            column[i] = (uint64_t)ox_record_end(ox_changes_at(changes, i), end);
        OX_TRY(ox_h5_put_column(file, end_paths[end], OX_H5_NAME, run, column, 0));
    }
    OX_TRY(ox_h5_put(file, WEIGHTS, OX_H5_REAL, (ox_h5_shape){2, {sizes[0], sizes[1]}}, NULL));
    for (; run.row < sizes[0]; run.row++) {
        for (size_t i = 0; i < changes->count; i++) {
            const uint64_t *record = ox_changes_at(changes, i),
                           bits = record[OX_CHANGE_HEAD + run.row];
            column[i] = bits == OX_KEEP_WEIGHT || ox_change_operation(record) == OX_DELETE
                            ? ox_bits_of(NAN)
                            : bits;
        }
        OX_TRY(ox_h5_write(file, WEIGHTS, run, column, 0));
    }
    return OX_OK;
}

ox_status ox_h5_updates_write(const ox_batch_list *list, ox_h5 *file) {
    uint64_t *column;
    OX_NEW(column, list->changes.count);
    const ox_status status = write_changes(&list->changes, file, column);
    free(column);
    OX_TRY(status);
    OX_TRY(ox_h5_put_column(file, ENDS, OX_H5_COUNT, (ox_h5_run){0, 0, list->count, 1}, list->ends,
                            0));
    OX_TRY(ox_h5_put_strings(file, LABELS, &list->labels));
    return ox_naming_write(&list->naming, file);
}
