#include "cli/checkpoint.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/progress.h"
#include "cli/signature.h"
#include "engine/results.h"

static const double INTERVAL_SECONDS = 60; // by default
static const double WORK_A_WRITE = 19;     // so that writing takes a twentieth of the time at most

// Slurm starts a job that it has requeued with the arguments that it had at first.
static bool may_resume(const ox_options *options) {
    const char *restarts = getenv("SLURM_RESTART_COUNT");
    return ox_options_flag(options, "resume") ||
           (restarts != NULL && strtol(restarts, NULL, 10) > 0);
}

// For the first rank, once the checkpoint is claimed. Without a graph, a run that finds none has
// only its updates to start from, which is seldom meant if there are results already.
static ox_status find(ox_checkpoint *self, const ox_options *options) {
    const char *out = ox_options_text(options, "out");
    self->is_resumed = access(self->path, F_OK) == 0;
    if (self->is_resumed && !may_resume(options))
        return OX_REFUSE("%s exists. --resume goes on from it; to start again, remove it or choose "
                         "another name",
                         self->path);
    if (self->is_resumed || !ox_options_flag(options, "resume"))
        return OX_OK;
    if (out != NULL && ox_options_text(options, "graph") == NULL && ox_is_h5_file(out))
        return OX_REFUSE("there is no %s to resume and no --graph, so the run would start from "
                         "nothing and replace %s. If that is meant, remove those results",
                         self->path, out);
    ox_say("there is no %s yet, so the run starts at batch 0", self->path);
    return OX_OK;
}

ox_status ox_checkpoint_open(ox_checkpoint *checkpoint, ox_job *job) {
    const ox_options *options = job->options;
    checkpoint->path = ox_options_text(options, "checkpoint");
    OX_TRY(ox_options_number(options, "checkpoint-every", 1, INT64_MAX, &checkpoint->every));
    checkpoint->interval = INTERVAL_SECONDS;
    checkpoint->saved_at = ox_now();
    OX_TRY(ox_options_duration(options, "checkpoint-interval", &checkpoint->interval));
    if (checkpoint->path == NULL && ox_options_flag(options, "resume"))
        return OX_REFUSE("--resume needs --checkpoint FILE.h5");
    static const char *const timings[] = {"checkpoint-every", "checkpoint-interval"};
    for (size_t i = 0; i < OX_COUNT_OF(timings) && checkpoint->path == NULL; i++)
        if (ox_options_text(options, timings[i]) != NULL)
            return OX_REFUSE("--%s needs --checkpoint FILE.h5", timings[i]);
    if (checkpoint->path == NULL)
        return OX_OK;
    OX_TRY(ox_job_claim(job, checkpoint->path, OX_OUTPUT_CHECKPOINT));
    if (job->comm->rank == 0)
        OX_TRY(find(checkpoint, options));
    uint64_t is_resumed = checkpoint->is_resumed;
    OX_TRY(ox_comm_allreduce(job->comm, &is_resumed, 0, 1));
    checkpoint->is_resumed = is_resumed != 0;
    return OX_OK;
}

void ox_checkpoint_close(ox_checkpoint *checkpoint) {
    if (checkpoint->file.comm != NULL)
        ox_h5_finish(&checkpoint->file, OX_FAILED);
    ox_h5_close(&checkpoint->reader);
    ox_resume_log_free(&checkpoint->resume_log);
    ox_text_free(&checkpoint->terms);
    ox_text_free(&checkpoint->origin);
    ox_text_free(&checkpoint->graph_input);
}

ox_status ox_checkpoint_look(ox_checkpoint *checkpoint, ox_job *job, const ox_input *input) {
    if (input->path != NULL && ox_job_open(job, input) == OX_FAILED)
        return OX_FAILED;
    snprintf(checkpoint->source, sizeof checkpoint->source, "%s", checkpoint->path);
    OX_TRY(ox_h5_open(&checkpoint->reader, checkpoint->source));
    if (!ox_h5_has(&checkpoint->reader, "resume"))
        return OX_REFUSE("%s is no checkpoint; 'oxbow info' shows what it is", checkpoint->path);
    return ox_naming_read_kind(&checkpoint->reader, &job->naming);
}

// Each line begins with a digest.
static bool have_same_digests(const char *lines, const char *others) {
    while (*lines != '\0' && strncmp(lines, others, strcspn(lines, " ") + 1) == 0) {
        lines += strcspn(lines, "\n");
        others += strcspn(others, "\n");
        lines += *lines != '\0';
        others += *others != '\0';
    }
    return *lines == '\0' && *others == '\0';
}

// The graph's file is not needed, so it may be left out or be gone.
static ox_status compare_graphs(const ox_checkpoint *self, const ox_job *job, ox_text *input) {
    const char *graph = ox_options_text(job->options, "graph");
    if (graph == NULL)
        return OX_OK;
    const char *stored = ox_text_string(&self->graph_input), *path = strchr(stored, ' ');
    if (path == NULL)
        return OX_REFUSE("%s began without a graph, but this run has --graph %s", self->path,
                         graph);
    if (job->file == NULL && !ox_is_regular_file(graph))
        return OX_OK;
    input->length = 0;
    OX_TRY(job->file != NULL ? ox_job_describe_inputs(job, input)
                             : ox_describe_inputs(&graph, 1, input));
    if (job->file != NULL ? have_same_digests(stored, input->data)
                          : strncmp(stored, input->data, (size_t)(path - stored)) == 0)
        return OX_OK;
    return OX_REFUSE("--graph %s differs from the graph that %s began with, which was then in "
                     "%.*s. Leave --graph out to go on with that one",
                     graph, self->path, (int)strcspn(path + 1, "\n"), path + 1);
}

// A study that began before Oxbow knew of zones goes on without them, with --through-zones or not.
static void warn_of_zones(const ox_checkpoint *self, const ox_job *job) {
    if (job->file != NULL && job->file->layout.first_thru != 0 && !job->file->input.through_zones)
        ox_warn("%s knows no zones, so its paths still pass through those of %s. To respect them, "
                "start anew with another --checkpoint; to go on as it is, pass --through-zones",
                self->path, job->path);
}

static ox_status compare(ox_checkpoint *self, const ox_job *job, const ox_request *request,
                         uint64_t batch_size, ox_text *text) {
    const ox_h5_reader *reader = &self->reader;
    ox_name first_thru;
    OX_TRY(ox_read_h5_zones(reader, &first_thru));
    OX_TRY(ox_h5_read_strings(reader, "resume/option", text));
    bool counts_zones = first_thru != 0;
    OX_EACH_STRING (term, text)
        counts_zones |= strcmp(term, "through-zones") == 0;
    OX_TRY(ox_terms_list(job, request, batch_size, counts_zones, &self->terms));
    OX_TRY(ox_terms_compare(&self->terms, text, self->path));
    OX_TRY(ox_h5_read_note(reader, "resume", "origin", &self->origin, NULL));
    if (job->comm->rank != 0)
        return OX_OK;
    OX_TRY(ox_h5_read_note(reader, "resume", "graph_input", &self->graph_input, NULL));
    OX_TRY(compare_graphs(self, job, text));
    if (!counts_zones)
        warn_of_zones(self, job);
    return ox_resume_log_read(&self->resume_log, reader);
}

ox_status ox_checkpoint_check(ox_checkpoint *checkpoint, const ox_job *job,
                              const ox_request *request, uint64_t batch_size) {
    if (!checkpoint->is_resumed)
        return ox_terms_list(job, request, batch_size, true, &checkpoint->terms);
    ox_text text = {0};
    const ox_status status = compare(checkpoint, job, request, batch_size, &text);
    ox_text_free(&text);
    return status;
}

static ox_status match(ox_checkpoint *self, const ox_job *job, const ox_update_files *files,
                       ox_text *remarks) {
    const bool leads = job->comm->rank == 0;
    const ox_kinship kinship = (ox_kinship)ox_options_choice(job->options, "updates-are");
    bool reopens = false;
    self->resume_log.kinship = kinship;
    if (leads) {
        OX_TRY(ox_resume_log_match(&self->resume_log, files, remarks));
        OX_TRY(ox_resume_log_reopens(&self->resume_log, &reopens));
    }
    uint64_t takes_back = reopens;
    OX_TRY(ox_comm_allreduce(job->comm, &takes_back, 0, 1));
    if (!takes_back)
        return OX_OK;
    ox_say("the last batch of %s had no commit and has grown, so it is taken back", self->path);
    ox_h5_close(&self->reader);
    snprintf(self->source, sizeof self->source, "%s/" OX_BEFORE_OPEN_BATCH, self->path);
    OX_TRY(ox_h5_open(&self->reader, self->source));
    if (!leads)
        return OX_OK;
    ox_resume_log_free(&self->resume_log);
    OX_TRY(ox_resume_log_read(&self->resume_log, &self->reader));
    self->resume_log.kinship = kinship;
    remarks->length = 0;
    return ox_resume_log_match(&self->resume_log, files, remarks);
}

ox_status ox_checkpoint_match(ox_checkpoint *checkpoint, const ox_job *job,
                              const ox_update_files *files) {
    ox_text remarks = {0};
    const ox_status status = match(checkpoint, job, files, &remarks);
    OX_EACH_STRING (remark, &remarks)
        ox_warn("%s", remark);
    ox_text_free(&remarks);
    return status;
}

ox_status ox_checkpoint_resume(ox_checkpoint *checkpoint, ox_job *job, const ox_request *request,
                               ox_engine *engine) {
    const double start = ox_now();
    ox_say("resuming from %s", checkpoint->path);
    const ox_input input = {.path = checkpoint->source, .for_paths = request->source_count > 0};
    OX_TRY(ox_read_graph(job->comm, &input, &job->list));
    OX_TRY(ox_job_build(job, (ox_partition_choice)ox_options_choice(job->options, "partition")));
    ox_edge_list_free(&job->list);
    OX_TRY(ox_engine_resume(engine, &job->graph, request, &checkpoint->reader));
    ox_h5_close(&checkpoint->reader);
    checkpoint->rows_found = checkpoint->rows_saved = engine->row_count;
    checkpoint->saved_at = ox_now();
    job->load_seconds = checkpoint->saved_at - start;
    return OX_OK;
}

ox_status ox_checkpoint_note_origin(ox_checkpoint *checkpoint, ox_job *job) {
    ox_job_describe(job);
    checkpoint->origin = job->summary;
    checkpoint->graph_input = job->inputs;
    job->summary = job->inputs = (ox_text){0};
    return checkpoint->origin.status != OX_OK ? OX_FAILED : checkpoint->graph_input.status;
}

bool ox_checkpoint_is_due(const ox_checkpoint *checkpoint, size_t rows) {
    if (checkpoint->path == NULL || rows == checkpoint->rows_saved || checkpoint->file.comm != NULL)
        return false;
    return (checkpoint->every > 0 && (rows - 1) % checkpoint->every == 0) ||
           ox_now() - checkpoint->saved_at >=
               OX_MAX(checkpoint->interval, WORK_A_WRITE * checkpoint->write_seconds);
}

ox_status ox_checkpoint_write(const ox_checkpoint *checkpoint, const ox_engine *engine,
                              ox_h5 *file) {
    OX_TRY(ox_h5_put_strings(file, "resume/option", &checkpoint->terms));
    OX_TRY(ox_h5_note_text(file, "resume", "origin", ox_text_string(&checkpoint->origin)));
    OX_TRY(
        ox_h5_note_text(file, "resume", "graph_input", ox_text_string(&checkpoint->graph_input)));
    OX_TRY(ox_h5_note_count(file, "/", "batch", engine->row_count - 1));
    OX_TRY(ox_resume_log_write(&checkpoint->resume_log, file));
    return ox_results_write_state(engine, file);
}
