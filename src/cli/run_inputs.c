// What a run reads: checking its files, and loading its graph.
#include "cli/graph_output.h"
#include "cli/progress.h"
#include "cli/request.h"
#include "cli/run.h"
#include "cli/state_file.h"
#include "io/updates/sniff.h"

static ox_status list_inputs(ox_run_state *run, const ox_options *options) {
    const char *const others[] = {ox_options_text(options, "graph"),
                                  ox_options_text(options, "weights"), options->study};
    for (const ox_setting *setting = options->settings;
         setting < options->settings + options->count; setting++)
        if (strcmp(setting->option->name, "updates") == 0)
            OX_TRY(ox_update_files_add(&run->files, setting->value));
    run->updates.file_count = run->files.count;
    run->updates.files = run->files.files;
    for (size_t i = 0; i < run->files.count && run->job.comm->rank == 0; i++) {
        OX_TRY(ox_check_input(run->files.files[i].path));
        OX_TRY(ox_job_spare(&run->job, run->files.files[i].path));
    }
    for (size_t i = 0; i < OX_COUNT_OF(others); i++)
        OX_TRY(ox_job_spare(&run->job, others[i]));
    return OX_OK;
}

// Without a graph, the sources and the first changes tell what kind it is. Collective.
static ox_status imagine_graph(ox_run_state *run, const ox_input *input) {
    ox_job *job = &run->job;
    if (input->weights != NULL)
        return OX_REFUSE("--weights needs --graph");
    uint64_t found[2] = {0}; // whether the names are text, and the weights
    bool has_changes = false;
    for (size_t i = 0; i < run->files.count && job->comm->rank == 0 && found[1] == 0; i++) {
        const ox_sniffed_updates sniffed = ox_sniff_updates(&run->files.files[i]);
        found[0] |= sniffed.is_text && !has_changes;
        found[1] = sniffed.weights;
        has_changes |= sniffed.has_changes;
    }
    OX_TRY(ox_comm_allreduce(job->comm, found, 0, 2));
    job->naming.is_text = input->names == OX_NAMES_AUTO
                              ? found[0] != 0 || ox_request_has_labels(job->options)
                              : input->names == OX_NAMES_TEXT;
    job->list =
        (ox_edge_list){.changes.words = OX_CHANGE_HEAD + (found[1] > 1 ? (uint32_t)found[1] : 0),
                       .undirected = input->undirected && !input->directed,
                       .was_undirected = input->undirected && input->directed};
    return OX_OK;
}

// Collective.
static ox_status open_graph(ox_run_state *run) {
    const ox_options *options = run->job.options;
    ox_input input;
    OX_TRY(ox_read_input_options(options, &input));
    input.path = ox_options_text(options, "graph");
    input.for_paths =
        ox_options_text(options, "sssp") != NULL || ox_options_text(options, "mosp") != NULL;
    input.weight_use = input.for_paths ? OX_WEIGHTS_KEPT : OX_WEIGHTS_UNUSED;
    input.directed |= run->files.has_folders;
    if (run->checkpoint.is_resumed)
        return ox_checkpoint_look(&run->checkpoint, &run->job, &input);
    return input.path != NULL ? ox_job_open(&run->job, &input) : imagine_graph(run, &input);
}

// A run that is refused says "running" too, so that no earlier run's word stands for it.
// Collective.
static ox_status open_graph_and_tell(ox_run_state *run) {
    const ox_status opened = open_graph(run);
    char cause[OX_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", ox_message());
    ox_status told = ox_job_spare_graph(&run->job);
    if (told == OX_OK)
        told = ox_state_file_write(&run->job, OX_STATE_RUNNING);
    if (opened == OX_OK)
        return told;
    ox_set_message("%s", cause);
    return opened;
}

ox_status ox_run_open_inputs(ox_run_state *run) {
    ox_job *job = &run->job;
    const ox_options *options = job->options;
    const char *out = ox_options_text(options, "out");
    OX_TRY(list_inputs(run, options));
    if (out != NULL && ox_names_text(out))
        return OX_REFUSE(
            "results are HDF5, which %s does not suggest; 'oxbow export' turns them into CSV", out);
    OX_TRY(ox_checkpoint_open(&run->checkpoint, job));
    OX_TRY(ox_job_claim(job, out, OX_OUTPUT_RESULTS));
    OX_TRY(ox_state_file_claim(job));
    if (out == NULL && run->checkpoint.path == NULL && ox_options_text(options, "watch") != NULL)
        ox_warn("the rows of --watch are kept only with --out");
    return open_graph_and_tell(run);
}

static ox_status declare_sources(ox_run_state *run) {
    ox_job *job = &run->job;
    const ox_request *request = &run->request;
    if (request->preference_count > 0)
        job->list.changes.words = OX_CHANGE_HEAD + (uint32_t)request->preference_count;
    job->list.naming.is_text = job->naming.is_text;
    for (size_t i = 0; i < request->source_count && job->comm->rank == 0; i++) {
        const char *label = ox_labels_find(&job->naming.mentioned, request->sources[i]);
        OX_TRY(ox_changes_declare(&job->list.changes, request->sources[i], 1, 0, 1));
        if (label != NULL)
            OX_TRY(ox_labels_add(&job->list.naming.labels, ox_span_of(label), request->sources[i]));
    }
    return ox_naming_settle(job->comm, &job->list.naming);
}

// A multi-objective path along such an edge would have costs that no one road has.
static ox_status refuse_blends(const ox_job *job) {
    return OX_REFUSE(
        "%s %s edges whose least weights are in different lines, and --mosp would take "
        "them for one edge. %s --merge best to keep the one line that is least by "
        "objective 0, then 1; --merge min takes each least weight all the same",
        job->path, job->file->is_h5 ? "was made from repeated" : "repeats",
        job->file->is_h5 ? "Convert its text again with" : "Pass");
}

ox_status ox_run_load(ox_run_state *run) {
    ox_job *job = &run->job;
    OX_TRY(job->path != NULL ? ox_job_read(job) : declare_sources(run));
    OX_TRY(ox_job_load(job, (ox_partition_choice)ox_options_choice(job->options, "partition")));
    if (run->request.wants_mosp && job->graph.about_weights.are_blended)
        return refuse_blends(job);
    const ox_load_report *loaded = &job->graph.loaded;
    ox_say("computing on %s vertices and %s edges", ox_show_count(loaded->vertices).text,
           ox_show_count(loaded->edges).text);
    return ox_checkpoint_note_origin(&run->checkpoint, job);
}

static ox_status check_folders(const ox_run_state *run) {
    const ox_job *job = &run->job;
    if (job->naming.is_text)
        return OX_REFUSE("MOSP's files number their vertices, but this graph's are text");
    if (!job->naming.is_one_based && job->path != NULL && job->graph.loaded.lowest == 1)
        ox_warn("MOSP's files count from 0, and this graph starts at 1, but its format does not "
                "say so: they are not shifted");
    if (job->graph.undirected)
        return OX_REFUSE("MOSP's files are one-way, but the checkpoint's graph is undirected. "
                         "Start a new study with --graph %s",
                         run->checkpoint.path);
    for (size_t i = 0; i < run->files.count && job->list.was_undirected &&
                       !ox_options_flag(job->options, "directed");
         i++)
        if (run->files.files[i].role == OX_OWN_LINES)
            return OX_REFUSE("MOSP's files are one-way, but the changes of %s would apply both "
                             "ways; --directed makes all one-way",
                             ox_shown_path(run->files.files[i].path));
    return OX_OK;
}

ox_status ox_run_suit_updates(ox_run_state *run) {
    const ox_job *job = &run->job;
    ox_updates *updates = &run->updates;
    updates->rules = (ox_update_rules){
        .objectives = job->graph.objectives,
        .weighted = job->graph.weighted,
        .for_paths = run->request.source_count > 0,
        .is_text = job->naming.is_text,
        .ignores_weights = !job->graph.weighted && job->graph.about_weights.doubt[0] != '\0'};
    updates->shifts = job->naming.is_one_based;
    updates->keeps_places = ox_options_flag(job->options, "strict");
    updates->resume_log = &run->checkpoint.resume_log;
    updates->may_grow = run->checkpoint.path != NULL;
    return run->files.has_folders ? check_folders(run) : OX_OK;
}
