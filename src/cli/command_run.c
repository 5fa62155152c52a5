// oxbow run: load a graph, compute, apply each batch as it arrives, and write the results.
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/request.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "io/updates/copies.h"
#include "watch/watch.h"

static const ox_option run_options[] = {
    {"graph", "FILE",
     "In any format of --format, packed or not. Without it, only the sources exist at first",
     OX_IS_PATH},
    {"updates", "PATH",
     "Batches of changes: text, HDF5, a MOSP folder, or - for standard input. Repeat it for more",
     OX_IS_PATH | OX_REPEATS},
    {"strict", NULL, "Refuse a change that would be ignored, or would create a vertex", 0},
    {"batch-size", "N", "Also end a batch after N changes", 0},
    {"sssp", "V[,V..]", "Keep shortest paths from these sources, for every objective",
     OX_IS_LIST | OX_HAS_NAMES},
    {"mosp", "V", "Keep multi-objective paths from this source, and its shortest paths",
     OX_IS_LIST},
    {"preferences", "P1,..",
     "For --mosp: a whole number for each objective, lower if more important", OX_IS_LIST},
    {"watch", "V[,V..]|all", "Record these vertices' distances and parents whenever they change",
     OX_IS_LIST | OX_HAS_NAMES},
    {"cycles", "K", "Keep the number of cycles of each length from 2 to K, at most 64", 0},
    {"betweenness", "N|all", "Keep betweenness by hop count, from all vertices or a sample of N",
     0},
    {"seed", "S", "For that sample; 1 by default", 0},
    {"out", "FILE.h5", "Write the results here", OX_IS_PATH},
    {"checkpoint", "FILE.h5",
     "Save the whole state here: now and then, at the end, and on SIGUSR1 or SIGTERM", OX_IS_PATH},
    {"checkpoint-interval", "DURATION", "The least time between those saves; 1m by default", 0},
    {"checkpoint-every", "N", "Also save it after batch 0 and every Nth batch", 0},
    {"resume", NULL, "Go on from the checkpoint, if it exists", 0},
    {"updates-are", OX_KINSHIP_CHOICES,
     "On resuming: what an input is that begins like one that was applied", 0},
    {"stop-after", "N", "Stop after batch number N, as on SIGUSR1", 0},
    {"state-file", "FILE", "With --checkpoint: tell a job script here how the run has ended",
     OX_IS_PATH},
    {"timeout", "DURATION", "End the job when a rank has waited this long for another", 0},
    {"backend", "auto|cuda|cpu", "auto takes the GPUs if every rank has one", 0},
    {"partition", OX_PARTITION_CHOICES, "How vertices go to ranks; auto chooses by the graph", 0},
    {"strategy", "auto|incremental|recompute", "auto takes the cheaper, batch by batch", 0},
    {"verify", NULL, "Check every batch against a computation from scratch", 0},
    {"memory-budget", "SIZE", "Scratch on each rank for cycles and betweenness; 2G by default", 0},
    {"quiet", NULL, "No progress or summary; warnings stay", 0},
    {0}};

// All that can be refused without the graph. Collective.
static ox_status prepare(ox_run_state *run, ox_options *options) {
    ox_comm *comm = run->job.comm;
    if (options->operand_count > 0)
        OX_TRY(ox_options_read_study(options, options->operands[0]));
    if (ox_options_text(options, "out") != NULL || ox_options_text(options, "checkpoint") != NULL)
        ox_signals_catch();
    ox_progress_start(comm, ox_options_flag(options, "quiet"));
    run->verifies = ox_options_flag(options, "verify");
    double timeout = 0;

    OX_TRY(ox_options_number(options, "batch-size", 1, INT32_MAX, &run->updates.batch_size));
    OX_TRY(ox_options_number(options, "stop-after", 0, INT64_MAX, &run->last_batch));
    OX_TRY(ox_options_duration(options, "timeout", &timeout));
    if (timeout > 0)
        OX_TRY(ox_comm_set_timeout(comm, timeout));
    OX_TRY(ox_run_open_inputs(run));
    OX_TRY(ox_request_read(&run->request, options, &run->job.naming));
    if (!run->checkpoint.is_resumed && run->job.path == NULL && run->files.count == 0)
        return OX_REFUSE("there is nothing to run: give --graph, --updates or a study file; --help "
                         "shows examples");
    OX_TRY(
        ox_checkpoint_check(&run->checkpoint, &run->job, &run->request, run->updates.batch_size));
    return ox_checkpoint_match(&run->checkpoint, &run->job, &run->files);
}

static ox_status open_network(ox_job *job) {
    OX_TRY(ox_network_open(&job->network, job->comm,
                           (ox_backend_choice)ox_options_choice(job->options, "backend")));
    OX_TRY(ox_job_describe_devices(job, &job->summary));
    const bool is_slowed = job->network.remark[0] != '\0' && !job->network.device.backend->is_host;
    ox_say("%s%s%s", ox_text_string(&job->summary),
           job->network.remark[0] != '\0' && !is_slowed ? "; " : "",
           is_slowed ? "" : job->network.remark);
    if (is_slowed)
        ox_warn("%s", job->network.remark);
    job->summary.length = 0;
    return OX_OK;
}

// For the first rank: reading the updates, and showing progress.
static ox_status start_threads(ox_run_state *run) {
    const ox_graph *graph = &run->job.graph;
    OX_TRY(ox_find_copies(&run->updates));
    OX_TRY(ox_prefetch_start(&run->prefetch, run->updates, graph->device));
    return ox_monitor_start(&run->monitor, graph->device->meter);
}

static ox_status warn_of_missing_vertices(const ox_run_state *run) {
    void *watch = ox_engine_state(&run->engine, &ox_watch_analytic);
    uint64_t missing = 0;
    if (watch != NULL && run->end != OX_NEXT_SIGNALLED && run->end != OX_NEXT_PAST_LIMIT)
        OX_TRY(ox_watch_count_missing(watch, &missing));
    if (missing > 0)
        ox_warn("the graph never had %s of the vertices of --watch", ox_show_count(missing).text);
    return OX_OK;
}

static ox_status execute(ox_run_state *run, ox_options *options) {
    ox_job *job = &run->job;
    OX_TRY(prepare(run, options));
    OX_TRY(open_network(job));
    const bool resumes = run->checkpoint.is_resumed;
    OX_TRY(resumes ? ox_checkpoint_resume(&run->checkpoint, job, &run->request, &run->engine)
                   : ox_run_load(run));
    OX_TRY(ox_run_suit_updates(run));
    if (job->comm->rank == 0)
        OX_TRY(start_threads(run));
    if (!resumes)
        OX_TRY(ox_engine_start(&run->engine, &job->graph, &run->request));
    OX_TRY(ox_run_batches(run));
    OX_TRY(warn_of_missing_vertices(run));
    return ox_run_conclude(run);
}

static ox_status run_command(ox_comm *comm, ox_options *options) {
    ox_run_state run = {.job = {.comm = comm, .options = options}, .last_batch = UINT64_MAX};
    const ox_status status = ox_comm_agree(comm, execute(&run, options));
    if (status == OX_FAILED && run.checkpoint.rows_saved > 0) {
        ox_set_message("%s. %s holds batch %zu, for --resume", ox_message(), run.checkpoint.path,
                       run.checkpoint.rows_saved - 1);
        ox_comm_reword(comm);
    }
    ox_monitor_stop(&run.monitor);
    ox_prefetch_stop(&run.prefetch);
    ox_engine_close(&run.engine);
    ox_checkpoint_close(&run.checkpoint);
    ox_request_free(&run.request);
    ox_update_files_free(&run.files);
    return ox_job_finish(&run.job, status);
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
        "  oxbow run configs/town.yaml --cycles 6\n"
        "  oxbow run configs/town.yaml --checkpoint state.h5 --checkpoint-every 100 --resume\n",
    .most_operands = 1,
    .tables = {run_options, ox_input_options},
    .run = run_command};
