// oxbow run: load a graph, compute, apply each batch as it arrives, and write the results.
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/monitor.h"
#include "cli/progress.h"
#include "cli/request.h"
#include "engine/ranks.h"
#include "engine/results.h"
#include "io/prefetch.h"
#include "watch/watch.h"

static const ox_option run_options[] = {
    {"graph", "FILE", "An edge list or DIMACS file, plain or gzipped, or Oxbow's HDF5", OX_IS_PATH},
    {"updates", "PATH", "Batches of changes, or - for standard input. Repeat it for more",
     OX_IS_PATH | OX_REPEATS},
    {"batch-size", "N", "Also end a batch after N changes", 0},
    {"sssp", "V[,V..]", "Keep shortest paths from these sources, for every objective", OX_IS_LIST},
    {"mosp", "V", "Keep multi-objective paths from this source, and its shortest paths",
     OX_IS_LIST},
    {"preferences", "P1,..",
     "For --mosp: a whole number for each objective, lower if more important", OX_IS_LIST},
    {"watch", "V[,V..]|all", "Record these vertices' distances and parents whenever they change",
     OX_IS_LIST},
    {"cycles", "K", "Keep the number of cycles of each length from 2 to K, at most 64", 0},
    {"out", "FILE.h5", "Write the results here", OX_IS_PATH},
    {"backend", "auto|cuda|cpu", "auto takes the GPUs if every rank has one", 0},
    {"partition", OX_PARTITION_CHOICES, "How vertices go to ranks; auto chooses by the graph", 0},
    {"strategy", "auto|incremental|recompute", "auto takes the cheaper, batch by batch", 0},
    {"verify", NULL, "Check every batch against a computation from scratch", 0},
    {"memory-budget", "SIZE", "Scratch on each rank for counting cycles; 2G by default", 0},
    {"quiet", NULL, "No progress or summary; warnings stay", 0},
    {0}};

typedef struct {
    ox_job job;
    ox_request request;
    const char **inputs; // the update files, then the graph and the study file
    ox_updates updates;
    ox_prefetch prefetch;
    ox_engine engine;
    ox_monitor monitor;
    // On the first rank: why the updates ended early. The results so far are written first.
    ox_status bad_updates;
    char bad_message[OX_MESSAGE_BYTES];
} run;

// Finds a missing input or an unwritable output before the work starts.
static ox_status check_files(run *self, const ox_options *options) {
    size_t count = 0;
    self->inputs = (const char **)ox_allocate(options->count + 2, sizeof(const char *));
    if (self->inputs == NULL)
        return OX_FAILED;
    for (const ox_setting *setting = options->settings;
         setting < options->settings + options->count; setting++)
        if (strcmp(setting->option->name, "updates") == 0)
            self->inputs[count++] = setting->value;
    self->updates.paths = self->inputs;
    self->updates.path_count = count;
    for (size_t i = 0; i < count && self->job.world->rank == 0; i++)
        OX_TRY(ox_check_input(self->inputs[i]));
    self->inputs[count] = ox_options_text(options, "graph");
    self->inputs[count + 1] = options->study;
    if (self->inputs[count] == NULL && count == 0)
        return OX_REFUSE("there is nothing to run: give --graph, --updates or a study file; --help "
                         "shows examples");
    const char *out = ox_options_text(options, "out");
    if (out == NULL && ox_options_text(options, "watch") != NULL)
        ox_warn("the rows of --watch are kept only with --out");
    if (out == NULL)
        return OX_OK;
    if (ox_names_text(out))
        return OX_REFUSE(
            "results are HDF5, which %s does not suggest; 'oxbow export' turns them into CSV", out);
    OX_TRY(ox_draft_name(&(ox_draft){0}, out));
    return ox_job_check_output(&self->job, out, self->inputs, count + 2);
}

static ox_status load(run *self, const ox_options *options) {
    ox_job *job = &self->job;
    OX_TRY(ox_network_open(&job->network, job->world,
                           (ox_backend_choice)ox_options_choice(options, "backend")));
    OX_TRY(ox_job_describe_devices(job, &job->summary));
    const bool is_slowed = job->network.remark[0] != '\0' && !job->network.device.backend->is_host;
    ox_say("%s%s%s", ox_text_string(&job->summary),
           job->network.remark[0] != '\0' && !is_slowed ? "; " : "",
           is_slowed ? "" : job->network.remark);
    if (is_slowed)
        ox_warn("%s", job->network.remark);
    job->summary.length = 0;

    OX_TRY(ox_job_read(job, ox_options_text(options, "graph"), self->request.source_count > 0));
    if (job->path == NULL)
        job->list.changes.words += (uint32_t)self->request.preference_count;
    for (size_t i = 0; i < self->request.source_count && job->path == NULL; i++)
        OX_TRY(ox_changes_declare(&job->list.changes, self->request.sources[i], 1, job->world->rank,
                                  job->world->ranks));
    return ox_job_load(job, (ox_partition_choice)ox_options_choice(options, "partition"));
}

static ox_status start_reading_updates(run *self) {
    const ox_graph *graph = &self->job.graph;
    self->updates.objectives = graph->objectives;
    self->updates.weighted = graph->weighted;
    self->updates.for_paths = self->request.source_count > 0;
    return self->job.world->rank == 0
               ? ox_prefetch_start(&self->prefetch, self->updates, graph->device)
               : OX_OK;
}

// Only the first rank reads; the others get an empty part of each batch.
static ox_status next_batch(run *self, const ox_parsed_batch **batch, bool *exists) {
    static const ox_parsed_batch empty;
    *batch = &empty;
    if (self->job.world->rank == 0) {
        self->bad_updates = ox_prefetch_next(&self->prefetch, batch);
        snprintf(self->bad_message, sizeof self->bad_message, "%s", ox_message());
        if ((*batch)->earlier_label.length > 0)
            OX_TRY(ox_engine_label(&self->engine, (*batch)->earlier_label.data));
    }
    *exists = self->bad_updates == OX_OK && (*batch)->exists;
    return OX_OK;
}

// As ox_engine_meet, and shows the batch whose row that closes. Collective.
static ox_status meet(ox_engine *engine, double progress, bool *flag) {
    const bool shows = engine->is_open;
    OX_TRY(ox_engine_meet(engine, flag));
    const ox_batch_row *row = &engine->rows[engine->row_count - 1];
    if (shows)
        ox_progress(progress, "batch %zu: +%" PRIu64 " -%" PRIu64 " =%" PRIu64 " in %s",
                    engine->row_count - 1, row->inserted, row->deleted, row->reweighted,
                    ox_show_seconds(row->seconds).text);
    return OX_OK;
}

// A batch is shown at once if the next may be long in coming.
static ox_status apply_updates(run *self, bool verify) {
    ox_engine *engine = &self->engine;
    bool may_wait = self->job.world->ranks == 1;
    for (size_t i = 0; i < self->updates.path_count && self->job.world->rank == 0; i++)
        may_wait |= strcmp(self->inputs[i], "-") == 0 || !ox_is_regular_file(self->inputs[i]);
    OX_TRY(meet(engine, 0, &may_wait));
    for (double progress = 0;;) {
        const ox_parsed_batch *batch;
        bool exists;
        OX_TRY(next_batch(self, &batch, &exists));
        OX_TRY(meet(engine, progress, &exists));
        if (!exists)
            return OX_OK;
        const ox_lines lines = {batch->changes.records, batch->changes.count,
                                OX_CHANGE_HEAD + self->job.graph.objectives, false};
        OX_TRY(ox_engine_apply(engine, lines, ox_text_string(&batch->label)));
        if (verify)
            OX_TRY(ox_engine_verify(engine));
        progress = batch->progress;
        if (may_wait)
            OX_TRY(meet(engine, progress, &(bool){false}));
    }
}

static ox_status warn_of_missing_vertices(const run *self) {
    void *watch = ox_engine_state(&self->engine, &ox_watch_analytic);
    uint64_t missing = 0;
    if (watch != NULL)
        OX_TRY(ox_watch_count_missing(watch, &missing));
    if (missing > 0)
        ox_warn("the graph never had %s of the vertices of --watch", ox_show_count(missing).text);
    return OX_OK;
}

static ox_status summarise(run *self, bool verified) {
    ox_job *job = &self->job;
    ox_text *summary = &job->summary;
    ox_job_describe(job);
    ox_text_add(summary, "Machine   ");
    OX_TRY(ox_job_describe_devices(job, summary));
    if (job->world->ranks > 1)
        ox_text_add(summary, "; %s partition", ox_partition_names[job->graph.division.kind]);
    ox_text_add(summary, "\n");
    if (job->world->ranks > 1)
        OX_TRY(ox_ranks_describe(&job->graph, summary));
    OX_TRY(ox_results_describe(&self->engine, summary));
    if (verified && self->engine.row_count > 1)
        ox_text_add(summary, "Verified  every batch equals a computation from scratch\n");
    ox_text_add(summary, "Time      loading %s, first computation %s\n",
                ox_show_seconds(job->load_seconds).text,
                ox_show_seconds(self->engine.rows[0].seconds).text);
    return summary->status;
}

static ox_status write_results(run *self, const char *path, ox_h5 *file) {
    ox_job *job = &self->job;
    const double start = ox_now();
    OX_TRY(ox_h5_create(file, job->world, path, "results"));
    OX_TRY(self->prefetch.updates.digests.status);
    ox_text_add(&job->inputs, "%s", ox_text_string(&self->prefetch.updates.digests));
    OX_TRY(ox_job_sign(job, file));
    OX_TRY(ox_results_write(&self->engine, file));
    const double seconds = ox_now() - start;
    ox_text_add(&job->summary, "Results   %s, written in %s\n", path,
                ox_show_seconds(seconds).text);
    OX_TRY(ox_h5_note_real(file, "/", "load_seconds", job->load_seconds));
    OX_TRY(ox_h5_note_real(file, "/", "write_seconds", seconds));
    return ox_h5_note_text(file, "/", "summary", ox_text_string(&job->summary));
}

static ox_status conclude(run *self, const char *out) {
    const size_t applied = self->engine.row_count - 1;
    if (self->bad_updates != OX_OK)
        ox_text_add(&self->job.summary, "Stopped   before batch %zu, which could not be read\n",
                    applied + 1);
    if (out != NULL) {
        ox_h5 file;
        OX_TRY(ox_h5_finish(&file, write_results(self, out, &file)));
    }
    OX_TRY(ox_job_print(&self->job));
    if (self->bad_updates != OX_OK)
        ox_set_message("%s. Batch %zu was not applied%s%s%s", self->bad_message, applied + 1,
                       out != NULL ? "; " : "", out != NULL ? out : "",
                       out != NULL ? " holds the results before it" : "");
    return self->bad_updates;
}

static ox_status execute(run *self, ox_options *options) {
    if (options->operand_count > 0)
        OX_TRY(ox_options_read_study(options, options->operands[0]));
    ox_progress_start(self->job.world, ox_options_flag(options, "quiet"));
    OX_TRY(ox_request_read(&self->request, options));
    OX_TRY(ox_options_number(options, "batch-size", 1, INT32_MAX, &self->updates.batch_size));
    OX_TRY(check_files(self, options));
    OX_TRY(load(self, options));
    OX_TRY(start_reading_updates(self));
    const ox_load_report *loaded = &self->job.graph.loaded;
    ox_say("computing on %s vertices and %s edges", ox_show_count(loaded->vertices).text,
           ox_show_count(loaded->edges).text);
    if (self->job.world->rank == 0)
        OX_TRY(ox_monitor_start(&self->monitor, self->job.graph.device->meter));
    OX_TRY(ox_engine_start(&self->engine, &self->job.graph, &self->request));
    OX_TRY(apply_updates(self, ox_options_flag(options, "verify")));
    OX_TRY(warn_of_missing_vertices(self));
    OX_TRY(summarise(self, ox_options_flag(options, "verify")));
    return conclude(self, ox_options_text(options, "out"));
}

static ox_status run_command(ox_world *world, ox_options *options) {
    run self = {.job = {.world = world, .options = options}};
    const ox_status status = ox_world_agree(world, execute(&self, options));
    ox_monitor_stop(&self.monitor);
    ox_prefetch_stop(&self.prefetch);
    ox_engine_close(&self.engine);
    ox_request_free(&self.request);
    free((void *)self.inputs);
    return ox_job_finish(&self.job, status);
}

const ox_command ox_run_command = {
    .name = "run",
    .operands = "[STUDY.yaml]",
    .purpose = "Compute on a graph, and keep the results exact through batches of changes",
    .examples =
        "  oxbow run --graph roads.gr.gz --sssp 1 --out paths.h5\n"
        "  mpirun -np 4 oxbow run --graph roads.gr.gz --updates day.updates \\\n"
        "      --sssp 1,42 --cycles 4 --verify --out day.h5\n"
        "  oxbow run --graph town.edges --mosp 1 --preferences 2,1 --watch 4,5 --out town.h5\n"
        "  oxbow run configs/town.yaml --cycles 6\n",
    .most_operands = 1,
    .tables = {run_options, ox_input_options},
    .run = run_command};
