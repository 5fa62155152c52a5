#include "engine/update_list.h"

#include "base/memory.h"
#include "io/updates/reader.h"
#include "io/updates/sniff.h"

bool ox_holds_updates(const ox_input *input) {
    return input->format == OX_FORMAT_AUTO && input->columns == NULL &&
           ox_sniff_updates(&(ox_update_file){.path = (char *)input->path}).has_updates;
}

static ox_status read_batches(ox_updates *updates, ox_parsed_batch *batch, ox_batch_list *list) {
    for (;;) {
        OX_TRY(ox_updates_read(updates, batch));
        if (!batch->exists)
            return list->labels.status;
        OX_TRY(ox_changes_append(&list->changes, batch->lines.changes.records,
                                 batch->lines.changes.count));
        OX_TRY(ox_labels_add_all(&list->naming.labels, &batch->lines.inserted.text));
        OX_TRY(ox_labels_add_all(&list->naming.labels, &batch->lines.others.text));
        OX_RESERVE(list->ends, list->capacity, list->count + 1);
        list->ends[list->count++] = list->changes.count;
        ox_text_add_string(&list->labels, ox_text_string(&batch->label));
    }
}

ox_status ox_read_update_list(ox_job *job, const ox_input *input, ox_batch_list *list) {
    const ox_update_file file = {.path = (char *)input->path};
    const ox_sniffed_updates sniffed = ox_sniff_updates(&file);
    list->naming.is_text =
        input->names == OX_NAMES_AUTO ? sniffed.is_text : input->names == OX_NAMES_TEXT;
    ox_updates updates = {.files = &file,
                          .file_count = job->comm->rank == 0,
                          .rules = {.objectives = OX_MAX(sniffed.weights, 1),
                                    .weighted = sniffed.weights > 1,
                                    .is_text = list->naming.is_text,
                                    .marks_omissions = true}};
    ox_parsed_batch batch = {.lines.changes.words = list->changes.words =
                                 OX_CHANGE_HEAD + updates.rules.objectives};
    const ox_status status = read_batches(&updates, &batch, list);
    ox_updates_close(&updates);
    ox_parsed_batch_free(&batch);
    return ox_comm_agree(job->comm, status);
}

void ox_describe_update_list(const ox_batch_list *list, const char *path, ox_text *summary) {
    const uint32_t objectives = list->changes.words - OX_CHANGE_HEAD;
    ox_text_add(summary, "Updates   %s: %s changes in %s batches, for %u objective%s%s\n", path,
                ox_show_count(list->changes.count).text, ox_show_count(list->count).text,
                objectives, objectives > 1 ? "s" : "",
                list->naming.is_text ? ", names as text" : "");
}

static ox_status write_h5(ox_job *job, const ox_batch_list *list, const char *path, ox_h5 *file) {
    OX_TRY(ox_h5_create(file, job->comm, path, "updates"));
    OX_TRY(ox_job_write_provenance(job, file));
    return ox_h5_updates_write(list, file);
}

static ox_status write_text(const ox_batch_list *list, ox_text *text, FILE *out) {
    size_t change = 0, batch = 0;
    OX_EACH_STRING (label, &list->labels) {
        for (; change < list->ends[batch]; change++)
            ox_format_change(text, ox_changes_at(&list->changes, change),
                             list->changes.words - OX_CHANGE_HEAD, &list->naming.labels);
        ox_format_commit(text, label);
        OX_TRY(text->status);
        fwrite(text->data, 1, text->length, out);
        text->length = 0;
        batch++;
    }
    return OX_OK;
}

ox_status ox_write_update_list(ox_job *job, const ox_batch_list *list, const char *path,
                               bool as_h5) {
    if (as_h5) {
        ox_h5 file;
        return ox_h5_finish(&file, write_h5(job, list, path, &file));
    }
    if (job->comm->rank != 0)
        return OX_OK;
    ox_text_output output;
    ox_text text = {0};
    OX_TRY(ox_text_output_open(&output, path));
    const ox_status status = write_text(list, &text, output.file);
    ox_text_free(&text);
    return ox_text_output_finish(&output, status);
}
