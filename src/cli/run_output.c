// What a run leaves: its summary, its checkpoint, its results and its exit status.

#include "base/clock.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/state_file.h"
#include "engine/ranks.h"
#include "engine/results.h"

static void describe_times(const ox_run_state *run, ox_text *summary) {
    const ox_checkpoint *checkpoint = &run->checkpoint;
    const ox_shown loading = ox_show_seconds(run->job.load_seconds);
    if (run->verifies && run->engine.row_count > OX_MAX(checkpoint->rows_found, 1))
        ox_text_add(summary, "Verified  every batch %sequals a computation from scratch\n",
                    checkpoint->is_resumed ? "since resuming " : "");
    if (checkpoint->is_resumed)
        ox_text_add(summary, "Resumed   after batch %zu, from %s, read in %s\n",
                    checkpoint->rows_found - 1, checkpoint->path, loading.text);
    else
        ox_text_add(summary, "Time      loading %s, first computation %s\n", loading.text,
                    ox_show_seconds(run->engine.rows[0].seconds).text);
}

// Makes the job's summary anew. Collective.
static ox_status summarise(ox_run_state *run) {
    static const char *const causes[OX_NEXT_NOTHING + 1] = {
        [OX_NEXT_UNREADABLE] = "which could not be read",
        [OX_NEXT_SIGNALLED] = "on a signal",
        [OX_NEXT_PAST_LIMIT] = "by --stop-after"};
    ox_job *job = &run->job;
    ox_text *summary = &job->summary;
    summary->length = 0;
    ox_text_add(summary, "%sMachine   ", ox_text_string(&run->checkpoint.origin));
    OX_TRY(ox_job_describe_devices(job, summary));
    if (job->comm->ranks > 1)
        ox_text_add(summary, "; %s partition", ox_partition_names[job->graph.partitioning.kind]);
    ox_text_add(summary, "\n");
    if (job->comm->ranks > 1)
        OX_TRY(ox_ranks_describe(&job->graph, summary));
    if (run->files.has_folders)
        ox_text_add(summary, "Folders   MOSP's changes are one-way%s\n",
                    job->naming.is_one_based
                        ? ", and their vertices are shifted by one: the graph counts from 1"
                        : "");
    OX_TRY(ox_results_describe(&run->engine, summary));
    describe_times(run, summary);
    if (causes[run->end] != NULL)
        ox_text_add(summary, "Stopped   before batch %zu, %s\n", run->engine.row_count,
                    causes[run->end]);
    return summary->status;
}

// Records what made a file. Collective.
static ox_status sign(ox_run_state *run, ox_h5 *file) {
    ox_text *inputs = &run->job.inputs;
    inputs->length = 0;
    ox_text_add(inputs, "%s", ox_text_string(&run->checkpoint.graph_input));
    ox_resume_log_describe(&run->checkpoint.resume_log, inputs);
    OX_TRY(ox_job_sign(&run->job, file));
    OX_TRY(ox_h5_note_real(file, "/", "read_seconds", run->job.read_seconds));
    return ox_h5_note_real(file, "/", "load_seconds", run->job.load_seconds);
}

static ox_status write_state(ox_run_state *run, ox_h5 *file) {
    const double start = ox_now();
    OX_TRY(sign(run, file));
    OX_TRY(ox_checkpoint_write(&run->checkpoint, &run->engine, file));
    OX_TRY(summarise(run));
    OX_TRY(ox_h5_note_real(file, "/", "write_seconds", ox_now() - start));
    return ox_h5_note_text(file, "/", "summary", ox_text_string(&run->job.summary));
}

static ox_status create_checkpoint(ox_run_state *run) {
    ox_h5 *file = &run->checkpoint.file;
    ox_h5_continue(file);
    return file->comm == NULL
               ? ox_h5_create(file, run->job.comm, run->checkpoint.path, "checkpoint")
               : OX_OK;
}

ox_status ox_run_save_committed(ox_run_state *run) {
    ox_h5 *file = &run->checkpoint.file;
    OX_TRY(create_checkpoint(run));
    file->version = OX_FORMAT_WITH_OPEN_BATCH;
    OX_TRY(ox_h5_begin_nested(file, OX_BEFORE_OPEN_BATCH));
    OX_TRY(write_state(run, file));
    return ox_h5_end_nested(file);
}

// One with an open batch stays until another batch comes, since a new one could not take it back.
ox_status ox_run_save(ox_run_state *run) {
    ox_checkpoint *checkpoint = &run->checkpoint;
    uint64_t is_stale =
        checkpoint->rows_saved != run->engine.row_count || checkpoint->file.comm != NULL ||
        (checkpoint->has_read_on && !ox_resume_log_has_open_batch(&checkpoint->resume_log));
    OX_TRY(ox_comm_allreduce(run->job.comm, &is_stale, 0, 1));
    if (!is_stale)
        return OX_OK;
    const double start = ox_now();
    ox_status status = create_checkpoint(run);
    status = ox_h5_finish(&checkpoint->file,
                          status == OX_OK ? write_state(run, &checkpoint->file) : status);
    checkpoint->file.comm = NULL;
    OX_TRY(status);
    checkpoint->rows_saved = run->engine.row_count;
    checkpoint->saved_at = ox_now();
    checkpoint->write_seconds = checkpoint->saved_at - start;
    ox_progress(-1, "checkpoint of batch %zu written in %s", run->engine.row_count - 1,
                ox_show_seconds(checkpoint->write_seconds).text);
    return OX_OK;
}

static ox_status write_results(ox_run_state *run, const char *path, ox_h5 *file) {
    ox_job *job = &run->job;
    const double start = ox_now();
    OX_TRY(ox_h5_create(file, job->comm, path, "results"));
    OX_TRY(sign(run, file));
    OX_TRY(ox_h5_note_count(file, "/", "complete", run->end == OX_NEXT_NOTHING));
    OX_TRY(ox_results_write(&run->engine, file));
    const double seconds = ox_now() - start;
    ox_text_add(&job->summary, "Results   %s, written in %s\n", path,
                ox_show_seconds(seconds).text);
    OX_TRY(job->summary.status);
    OX_TRY(ox_h5_note_real(file, "/", "write_seconds", seconds));
    return ox_h5_note_text(file, "/", "summary", ox_text_string(&job->summary));
}

static ox_status explain_bad_updates(const ox_run_state *run, const char *out) {
    ox_set_message("%s. Batch %zu was not applied", run->bad_message, run->engine.row_count);
    if (out != NULL)
        ox_set_message("%s; %s holds the results before it", ox_message(), out);
    if (run->checkpoint.path != NULL && run->bad_updates == OX_BAD_INPUT)
        ox_set_message("%s. Once that is mended, --resume goes on from %s", ox_message(),
                       run->checkpoint.path);
    return run->bad_updates;
}

static ox_status explain_end(const ox_run_state *run, const char *out) {
    const ox_checkpoint *checkpoint = &run->checkpoint;
    if (run->end == OX_NEXT_UNREADABLE)
        return explain_bad_updates(run, out);
    if (run->end == OX_NEXT_NOTHING)
        return ox_state_file_write(&run->job, OX_STATE_DONE);
    const bool is_further = run->engine.row_count > checkpoint->rows_found;
    OX_TRY(ox_state_file_write(&run->job, run->end == OX_NEXT_PAST_LIMIT ? OX_STATE_STOPPED
                                          : is_further                   ? OX_STATE_INTERRUPTED
                                                                         : OX_STATE_STUCK));
    ox_set_message("stopped after batch %zu, %s", run->engine.row_count - 1,
                   run->end == OX_NEXT_SIGNALLED ? "on a signal" : "by --stop-after");
    if (checkpoint->path != NULL)
        ox_set_message("%s; --resume goes on from %s", ox_message(), checkpoint->path);
    const ox_resume_entry *pipe = ox_resume_log_open_pipe(&checkpoint->resume_log);
    if (checkpoint->path != NULL && pipe != NULL)
        ox_set_message("%s. %s was applied up to its line %s; send it again, from its start or "
                       "from the next line",
                       ox_message(), ox_shown_path(pipe->path),
                       ox_show_count(pipe->mark.lines).text);
    return OX_STOPPED;
}

ox_status ox_run_conclude(ox_run_state *run) {
    const ox_checkpoint *checkpoint = &run->checkpoint;
    const char *out = ox_options_text(run->job.options, "out");
    if (checkpoint->path != NULL)
        OX_TRY(ox_run_save(run));
    OX_TRY(summarise(run));
    if (checkpoint->write_seconds > 0)
        ox_text_add(&run->job.summary, "Saved     batch %zu, to %s, written in %s\n",
                    checkpoint->rows_saved - 1, checkpoint->path,
                    ox_show_seconds(checkpoint->write_seconds).text);
    if (out != NULL) {
        ox_h5 file;
        OX_TRY(ox_h5_finish(&file, write_results(run, out, &file)));
    }
    OX_TRY(ox_job_print(&run->job));
    return explain_end(run, out);
}
