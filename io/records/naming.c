#include "io/records/naming.h"

#include "base/memory.h"

enum { LABELS_AT_A_TIME = 1 << 13 };

static const char KEYS[] = "names/key", LABELS[] = "names/label";

void ox_naming_free(ox_naming *naming) {
    ox_labels_free(&naming->labels);
    ox_labels_free(&naming->mentioned);
    ox_labels_free(&naming->first_listed);
}

ox_status ox_naming_parse(ox_naming *naming, ox_span text, ox_name *name) {
    text = ox_trim(text);
    const bool quoted = ox_span_length(text) >= 2 && *text.begin == '"' && text.end[-1] == '"';
    const ox_fields fields = {.field = {{text.begin + quoted, text.end - quoted}},
                              .quoted = {quoted},
                              .separator = ',',
                              .has_guards = naming->has_guards};
    return naming->is_text ? ox_labels_read(&naming->mentioned, NULL, &fields, 0, name)
                           : ox_parse_name(fields.field[0], name);
}

ox_excerpt ox_naming_show(const ox_naming *naming, ox_name name) {
    return ox_labels_show(&naming->mentioned, name);
}

static size_t home_of(ox_name key, const ox_comm *comm) {
    return ((uint64_t)key >> 31) * (uint64_t)comm->ranks >> 32;
}

bool ox_is_home_of(const ox_comm *comm, ox_name key) {
    return home_of(key, comm) == (size_t)comm->rank;
}

// A list for each rank, and its size.
typedef struct {
    ox_comm *comm;
    ox_text *lists;
    uint64_t *bytes;
    ox_text all;
} exchange;

static ox_status open_exchange(exchange *self) {
    OX_NEW(self->lists, (size_t)self->comm->ranks);
    OX_NEW(self->bytes, (size_t)self->comm->ranks);
    return OX_OK;
}

// Replaces `arrived` by what the ranks had for this one, and empties the lists.
static ox_status alltoallv(exchange *self, ox_text *arrived) {
    self->all.length = 0;
    for (int rank = 0; rank < self->comm->ranks; rank++) {
        ox_text *list = &self->lists[rank];
        OX_TRY(list->status);
        ox_text_add_bytes(&self->all, ox_text_string(list), self->bytes[rank] = list->length);
        ox_text_free(list);
    }
    OX_TRY(self->all.status);
    ox_gathered mine;
    OX_TRY(ox_comm_alltoallv(self->comm, self->all.data, self->bytes, &mine));
    ox_text_free(arrived);
    *arrived = (ox_text){mine.data, mine.bytes, mine.bytes + 1, OX_OK};
    return OX_OK;
}

static ox_status close_exchange(exchange *self, ox_status status) {
    for (int rank = 0; rank < self->comm->ranks && self->lists != NULL; rank++)
        ox_text_free(&self->lists[rank]);
    free(self->lists);
    free(self->bytes);
    ox_text_free(&self->all);
    return status;
}

static ox_status send_home(exchange *self, const ox_text *strings, ox_text *arrived) {
    OX_TRY(open_exchange(self));
    OX_EACH_STRING (label, strings)
        ox_text_add_string(&self->lists[home_of(ox_key_of(ox_span_of(label)), self->comm)], label);
    return alltoallv(self, arrived);
}

static ox_status labels_send_home(ox_comm *comm, const ox_text *strings, ox_text *arrived) {
    exchange self = {.comm = comm};
    return close_exchange(&self, send_home(&self, strings, arrived));
}

ox_status ox_naming_settle(ox_comm *comm, ox_naming *naming) {
    if (!naming->is_text || comm->ranks == 1)
        return OX_OK;
    ox_text arrived = {0};
    ox_status status = labels_send_home(comm, &naming->labels.text, &arrived);
    ox_labels_free(&naming->labels);
    if (status == OX_OK)
        status = ox_labels_add_all(&naming->labels, &arrived);
    ox_text_free(&arrived);
    return ox_comm_agree(comm, status);
}

static bool has_collision(const ox_label_set *labels, const ox_text *strings) {
    OX_EACH_STRING (label, strings)
        if (ox_labels_check(labels, ox_span_of(label), ox_key_of(ox_span_of(label)),
                            &(bool){false}) != OX_OK)
            return true;
    return false;
}

static ox_status admit(ox_comm *comm, ox_label_set *labels, const ox_text arrived[2],
                       bool *collides) {
    const bool here = has_collision(labels, &arrived[0]) || has_collision(labels, &arrived[1]);
    ox_gathered messages;
    OX_TRY(ox_comm_allgatherv(comm, ox_message(), here ? strlen(ox_message()) + 1 : 0, &messages));
    *collides = messages.bytes > 0;
    ox_set_message("%s", (const char *)messages.data);
    free(messages.data);
    return *collides ? OX_OK : ox_labels_add_all(labels, &arrived[0]);
}

ox_status ox_naming_admit(ox_comm *comm, ox_naming *naming, const ox_label_set *inserted,
                          const ox_label_set *others, bool *collides) {
    ox_text arrived[2] = {{0}};
    ox_status status = labels_send_home(comm, &inserted->text, &arrived[0]);
    if (status == OX_OK)
        status = labels_send_home(comm, &others->text, &arrived[1]);
    if (status == OX_OK)
        status = admit(comm, &naming->labels, arrived, collides);
    ox_text_free(&arrived[0]);
    ox_text_free(&arrived[1]);
    return status;
}

static ox_status fetch(exchange *self, const ox_label_set *labels, ox_records records,
                       uint32_t ends, ox_text *arrived) {
    OX_TRY(open_exchange(self));
    for (uint64_t i = 0; i < records.count * ends; i++) {
        const ox_name key = ox_record_end(ox_record(&records, i / ends), i % ends);
        ox_text_add_bytes(&self->lists[home_of(key, self->comm)], (const char *)&key, sizeof key);
    }
    OX_TRY(alltoallv(self, arrived));
    for (size_t rank = 0, at = 0; rank < (size_t)self->comm->ranks; rank++) {
        for (const size_t end = at + self->bytes[rank]; at < end; at += sizeof(ox_name)) {
            ox_name key;
            memcpy(&key, arrived->data + at, sizeof key);
            const char *label = ox_labels_find(labels, key);
            if (label != NULL)
                ox_text_add_string(&self->lists[rank], label);
        }
    }
    return alltoallv(self, arrived);
}

ox_status ox_naming_fetch(ox_comm *comm, const ox_naming *naming, ox_records records, uint32_t ends,
                          ox_label_set *found) {
    ox_labels_clear(found);
    if (!naming->is_text)
        return OX_OK;
    exchange self = {.comm = comm};
    ox_text arrived = {0};
    ox_status status =
        close_exchange(&self, fetch(&self, &naming->labels, records, ends, &arrived));
    if (status == OX_OK)
        status = ox_labels_add_all(found, &arrived);
    ox_text_free(&arrived);
    return status;
}

ox_status ox_naming_keep_only(ox_comm *comm, ox_naming *naming, ox_records names) {
    ox_naming kept = {.is_text = naming->is_text};
    ox_status status = ox_naming_fetch(comm, naming, names, 1, &kept.labels);
    if (status == OX_OK)
        status = ox_naming_settle(comm, &kept);
    ox_labels_free(status == OX_OK ? &naming->labels : &kept.labels);
    if (status == OX_OK)
        naming->labels = kept.labels;
    return status;
}

static void widen_range(const ox_text *strings, const char *range[2]) {
    OX_EACH_STRING (label, strings) {
        if (*label != '\0' && (*range[0] == '\0' || strcmp(label, range[0]) < 0))
            range[0] = label;
        if (strcmp(label, range[1]) > 0)
            range[1] = label;
    }
}

ox_status ox_naming_range(ox_comm *comm, const ox_naming *naming, ox_excerpt range[2]) {
    const char *mine[2] = {"", ""}, *ends[2] = {"", ""};
    char both[2 * (OX_LONGEST_LABEL + 1)];
    widen_range(&naming->labels.text, mine);
    const int length = snprintf(both, sizeof both, "%s%c%s", mine[0], '\0', mine[1]);
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(comm, both, (size_t)length + 1, &all));
    widen_range(&(ox_text){.data = all.data, .length = all.bytes}, ends);
    for (size_t end = 0; end < 2; end++)
        range[end] = ox_excerpt_of(ox_span_of(ends[end]));
    free(all.data);
    return OX_OK;
}

// `keys` has room for this rank's.
static ox_status write_labels(const ox_label_set *labels, ox_h5 *file, uint64_t *keys,
                              ox_text *strings) {
    uint64_t count = 0, total = 0;
    OX_EACH_STRING (label, &labels->text)
        keys[count++] = (uint64_t)ox_key_of(ox_span_of(label));
    qsort(keys, count, sizeof *keys, ox_by_word);
    for (uint64_t i = 0; i < count; i++)
        ox_text_add_string(strings, ox_labels_find(labels, (ox_name)keys[i]));
    OX_TRY(strings->status);
    ox_h5_slab slab = {0, 0, count, 1};
    OX_TRY(ox_comm_exscan(file->comm, count, &slab.first, &total));
    OX_TRY(ox_h5_put(file, KEYS, OX_H5_NAME, (ox_h5_shape){1, {total}}, NULL));
    OX_TRY(ox_h5_write(file, KEYS, slab, keys, 0));
    return ox_h5_put_shared_strings(file, LABELS, strings);
}

ox_status ox_naming_write(const ox_naming *naming, ox_h5 *file) {
    if (naming->is_one_based)
        OX_TRY(ox_h5_put_count_attribute(file, "/", "one_based", 1));
    if (naming->zone_count > 0)
        OX_TRY(ox_h5_put_count_attribute(file, "/", "zones", naming->zone_count));
    if (!naming->is_text)
        return OX_OK;
    file->version = OX_MAX(file->version, OX_FORMAT_WITH_LABELS);
    uint64_t *keys;
    ox_text strings = {0};
    OX_NEW(keys, naming->labels.count);
    const ox_status status = write_labels(&naming->labels, file, keys, &strings);
    ox_text_free(&strings);
    free(keys);
    return status;
}

ox_status ox_naming_read_kind(const ox_h5_reader *reader, ox_naming *naming) {
    ox_text attribute = {0};
    ox_status status = ox_h5_read_attribute(reader, "/", "one_based", &attribute, NULL);
    naming->is_one_based = attribute.length > 0 && strcmp(attribute.data, "0") != 0;
    naming->is_text = ox_h5_has(reader, "names");
    attribute.length = 0;
    if (status == OX_OK)
        status = ox_h5_read_attribute(reader, "/", "zones", &attribute, NULL);
    naming->zone_count =
        attribute.length > 0 && naming->is_one_based ? strtoull(attribute.data, NULL, 10) : 0;
    ox_text_free(&attribute);
    return status;
}

// A label's key is its checksum.
static ox_status read_labels(const ox_h5_reader *reader, ox_h5_slab slab, ox_text *strings,
                             ox_label_set *labels) {
    ox_name keys[LABELS_AT_A_TIME];
    strings->length = 0;
    OX_TRY(ox_h5_read(reader, KEYS, OX_H5_NAME, slab, keys, 0));
    OX_TRY(ox_h5_read_some_strings(reader, LABELS, slab, strings));
    const ox_name *key = keys;
    OX_EACH_STRING (label, strings) {
        if (ox_key_of(ox_span_of(label)) != *key)
            return OX_REFUSE("%s is damaged: %s does not match %s", reader->path, LABELS, KEYS);
        OX_TRY(ox_labels_add(labels, ox_span_of(label), *key++));
    }
    return OX_OK;
}

ox_status ox_naming_read(const ox_h5_reader *reader, int rank, int ranks, ox_naming *naming) {
    OX_TRY(ox_naming_read_kind(reader, naming));
    if (!naming->is_text)
        return OX_OK;
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader, KEYS, 1, &shape, NULL));
    OX_TRY(ox_h5_expect(reader, LABELS, shape));
    const uint64_t end = ox_share_start(shape.size[0], (uint64_t)rank + 1, (uint64_t)ranks);
    ox_h5_slab slab = {0, ox_share_start(shape.size[0], (uint64_t)rank, (uint64_t)ranks), 0, 1};
    ox_text strings = {0};
    ox_status status = OX_OK;
    for (; slab.first < end && status == OX_OK; slab.first += slab.count) {
        slab.count = OX_MIN(end - slab.first, LABELS_AT_A_TIME);
        status = read_labels(reader, slab, &strings, &naming->labels);
    }
    ox_text_free(&strings);
    return status;
}
