#include "io/export/exporter.h"

#include "base/memory.h"

ox_status ox_exporter_flush(ox_exporter *self) {
    OX_TRY(self->text.status);
    if (self->text.length > 0)
        fwrite(self->text.data, 1, self->text.length, self->out);
    self->text.length = 0;
    return OX_OK;
}

ox_status ox_exporter_finish(ox_exporter *self, ox_status status) {
    if (status == OX_OK)
        status = ox_exporter_flush(self);
    ox_text_free(&self->text);
    ox_text_free(&self->columns);
    ox_text_free(&self->strings);
    free(self->words);
    ox_naming_free(&self->naming);
    return status;
}

ox_status ox_exporter_require(const ox_exporter *self, const char *group, const char *advice) {
    return ox_h5_has(self->reader, group) ? OX_OK
                                          : OX_REFUSE("%s has no %s", self->reader->path, advice);
}

static int by_bytes(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static ox_status add_sorted(const ox_label_set *labels, const char **list, ox_label_set *sorted) {
    size_t count = 0;
    OX_EACH_STRING (label, &labels->text)
        list[count++] = label;
    qsort((void *)list, count, sizeof *list, by_bytes);
    for (size_t i = 0; i < count; i++)
        OX_TRY(ox_labels_add(sorted, ox_span_of(list[i]), ox_key_of(ox_span_of(list[i]))));
    return OX_OK;
}

// They are stored in order, so that a label's offset can stand for it in a sort.
ox_status ox_exporter_read_names(ox_exporter *self) {
    ox_naming *naming = &self->naming;
    ox_label_set sorted = {0};
    OX_TRY(ox_naming_read(self->reader, 0, 1, naming));
    const char **list = (const char **)ox_allocate(naming->labels.count, sizeof *list);
    const ox_status status = list != NULL ? add_sorted(&naming->labels, list, &sorted) : OX_FAILED;
    free((void *)list);
    ox_labels_free(&naming->labels);
    naming->labels = sorted;
    return status;
}

uint64_t ox_exporter_rows(const ox_exporter *self, uint64_t rows) {
    return self->naming.is_text ? rows + 1 : OX_ROWS_AT_A_TIME;
}

static ox_status swap_names(const ox_exporter *self, ox_records records, uint32_t names,
                            bool to_offsets) {
    const ox_label_set *labels = &self->naming.labels;
    for (uint64_t i = 0; i < records.count * records.words && self->naming.is_text; i++) {
        uint64_t *word = &records.data[i];
        if ((names >> i % records.words & 1) == 0)
            continue;
        const char *label =
            to_offsets ? ox_labels_find(labels, (ox_name)*word) : labels->text.data + *word;
        if (label == NULL)
            return OX_REFUSE("%s is damaged: a vertex has no label", self->reader->path);
        *word = to_offsets ? (uint64_t)(label - labels->text.data)
                           : (uint64_t)ox_key_of(ox_span_of(label));
    }
    return OX_OK;
}

ox_status ox_exporter_sort(const ox_exporter *self, ox_records records, uint32_t keys,
                           uint32_t names) {
    OX_TRY(swap_names(self, records, names, true));
    ox_sort_by_words(records.data, records.count, records.words, keys);
    return swap_names(self, records, names, false);
}
