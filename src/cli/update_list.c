#include "cli/update_list.h"

#include "base/memory.h"
#include "cli/graph_output.h"
#include "io/updates/reader.h"
#include "io/updates/sniff.h"

bool ox_holds_updates(const ox_options *options, const char *path) {
    return ox_options_choice(options, "format") == OX_FORMAT_AUTO &&
           ox_options_text(options, "columns") == NULL &&
           ox_sniff_updates(&(ox_update_file){.path = (char *)path}).has_updates;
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

ox_status ox_read_update_list(ox_job *job, const char *path, ox_batch_list *list) {
    const ox_update_file file = {.path = (char *)path};
    const ox_sniffed_updates sniffed = ox_sniff_updates(&file);
    const int names = ox_options_choice(job->options, "names");
    list->naming.is_text = names == OX_NAMES_AUTO ? sniffed.is_text : names == OX_NAMES_TEXT;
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
    OX_TRY(ox_job_sign(job, file));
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

static ox_status save(ox_job *job, const ox_batch_list *list, const char *path, bool as_h5) {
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

static ox_status convert(ox_job *job, const char *in, const char *out, ox_batch_list *list) {
    for (const ox_setting *setting = job->options->settings;
         setting < job->options->settings + job->options->count; setting++)
        if (ox_choose(setting->option->name, "names|quiet|to", &(int){0}) != OX_OK)
            return OX_REFUSE("%s holds updates, and --%s is for graphs", in, setting->option->name);
    if (ox_options_choice(job->options, "to") > OX_TO_HDF5 || ox_has_suffix(out, ".mtx") ||
        ox_has_suffix(out, ".gz"))
        return OX_REFUSE("%s holds updates, which are written as HDF5 (.h5) or as plain text", in);
    const bool as_h5 = ox_names_h5(out) || ox_options_choice(job->options, "to") == OX_TO_HDF5;
    OX_TRY(ox_job_spare(job, in));
    OX_TRY(ox_job_claim(job, out, as_h5 ? OX_OUTPUT_HDF5 : OX_OUTPUT_TEXT));
    OX_TRY(ox_read_update_list(job, in, list));
    if (job->comm->rank == 0)
        OX_TRY(ox_describe_inputs(&in, 1, &job->inputs));
    OX_TRY(ox_network_open(&job->network, job->comm, OX_BACKEND_CPU));
    OX_TRY(save(job, list, out, as_h5));
    if (strcmp(out, "-") != 0)
        ox_describe_update_list(list, in, &job->summary);
    return ox_job_print(job);
}

ox_status ox_convert_updates(ox_job *job, const char *in, const char *out) {
    ox_batch_list list = {0};
    const ox_status status = convert(job, in, out, &list);
    ox_batch_list_free(&list);
    return status;
}
