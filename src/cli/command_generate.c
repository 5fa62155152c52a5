// oxbow generate graph and oxbow generate updates.
#include "cli/command.h"
#include "cli/graph_output.h"
#include "cli/progress.h"
#include "generate/batches.h"
#include "generate/graphs.h"
#include "generate/replay.h"

#define GRAPH_KINDS "road|rgg|rmat|egos"

static const ox_option graph_options[] = {
    {"vertices", "N", "Their names run from 0 to N - 1", 0},
    {"edges", "M", "About this many directed edges, in place of the kind's usual density", 0},
    {"ego-size", "N", "For egos: the mean number of vertices in a network; 30 by default", 0},
    {"objectives", "K", "Weights on each edge, each uniform in 1 to 100; 1 by default", 0},
    {"seed", "S", "1 by default", 0},
    {"out", "FILE", "HDF5 (.h5), or an edge list (.txt, .edges, .csv, .tsv)", 0},
    {"to", OX_OUTPUT_CHOICES, "The format, if the name does not tell it", 0},
    {"quiet", NULL, "No progress or summary; warnings stay", 0},
    {0}};

static const ox_option update_options[] = {
    {"graph", "FILE", "The graph to change", 0},
    {"kind", "global|safe|local|traffic|churn",
     "Anywhere; cutting nothing off; in one area; new weights; closing triangles", 0},
    {"changes", "N", "In each batch: half deletions and half insertions, or N new weights", 0},
    {"batches", "B", "1 by default", 0},
    {"undo", NULL, "Follow each batch with its inverse, labelled 'undo'", 0},
    {"source", "V", "For safe batches; by default, the vertex with the most out-edges", 0},
    {"seed", "S", "1 by default", 0},
    {"replay", "FILE", "Instead of all those: an edge list with a time in each line", 0},
    {"every", "DURATION",
     "For --replay: the length of a batch's interval, such as 90, 15m, 2h or 30d", 0},
    {"window", "DURATION", "For --replay: an edge expires when its last event is this old", 0},
    {"out", "FILE", "A text file, or - for standard output", 0},
    {"quiet", NULL, "No progress; warnings stay", 0},
    {0}};

static ox_status generate_graph(ox_job *job, const ox_options *options) {
    int kind;
    uint64_t objectives = 1;
    ox_graph_recipe recipe = {.seed = 1};
    OX_TRY(ox_choose(options->operands[0], GRAPH_KINDS, &kind));
    OX_TRY(ox_options_require(options, "vertices"));
    OX_TRY(ox_options_require(options, "out"));
    OX_TRY(ox_options_number(options, "vertices", 1,
                             (uint64_t)(OX_MAX_INDICES - 1) * (uint64_t)job->comm->ranks,
                             &recipe.vertices));
    OX_TRY(ox_options_number(options, "edges", 1, INT64_MAX, &recipe.edges));
    OX_TRY(ox_options_number(options, "ego-size", 10, INT32_MAX, &recipe.ego_size));
    if (recipe.ego_size > 0 && kind != OX_EGOS)
        return OX_REFUSE("--ego-size is for the kind egos");
    OX_TRY(ox_options_number(options, "objectives", 1, OX_MAX_OBJECTIVES, &objectives));
    OX_TRY(ox_options_number(options, "seed", 0, INT64_MAX, &recipe.seed));
    recipe.kind = (ox_graph_kind)kind;
    recipe.objectives = (uint32_t)objectives;
    ox_graph_output output;
    OX_TRY(ox_graph_output_choose(&output, job, ox_options_text(options, "out")));

    OX_TRY(ox_network_open(&job->network, job->comm, OX_BACKEND_CPU));
    OX_TRY(ox_generate_graph(job->comm, &recipe, &job->list));
    OX_TRY(ox_job_load(job, OX_PARTITION_BLOCK));
    OX_TRY(ox_job_save(job, &output));
    ox_job_describe(job);
    return ox_job_print(job);
}

// Refuses the options in "a|b|c", which are not for this way to make updates.
static ox_status refuse_others(const ox_options *options, const char *others, const char *advice) {
    for (size_t i = 0; i < options->count; i++)
        if (ox_choose(options->settings[i].option->name, others, &(int){0}) == OX_OK)
            return OX_REFUSE("--%s %s", options->settings[i].option->name, advice);
    return OX_OK;
}

// Opens the input, and the output on the first rank. Collective.
static ox_status open_both(ox_job *job, const char *in, bool for_replay, ox_text_output *output) {
    const char *out = ox_options_text(job->options, "out");
    if (ox_names_h5(out) || ox_has_suffix(out, ".gz"))
        return OX_REFUSE("updates are written as plain text, which %s does not suggest; 'oxbow "
                         "convert' turns that into HDF5",
                         out);
    OX_TRY(ox_job_open_on_host(job, in, OX_WEIGHTS_KEPT, for_replay));
    OX_TRY(ox_job_claim(job, out, OX_OUTPUT_TEXT));
    return job->comm->rank == 0 ? ox_text_output_open(output, out) : OX_OK;
}

static ox_status read_whole_seconds(const ox_options *options, const char *name, uint64_t *whole) {
    double seconds = 0;
    OX_TRY(ox_options_duration(options, name, &seconds));
    *whole = (uint64_t)seconds;
    return (double)*whole == seconds ? OX_OK
                                     : OX_REFUSE("--%s must be a whole number of seconds", name);
}

static ox_status replay(ox_job *job, const ox_options *options, ox_text_output *output) {
    ox_replay_recipe recipe = {0};
    OX_TRY(refuse_others(options, "graph|kind|changes|batches|undo|source|seed|merge",
                         "does not go with --replay"));
    OX_TRY(ox_options_require(options, "every"));
    OX_TRY(ox_options_require(options, "out"));
    OX_TRY(read_whole_seconds(options, "every", &recipe.every));
    OX_TRY(read_whole_seconds(options, "window", &recipe.window));
    OX_TRY(open_both(job, ox_options_text(options, "replay"), true, output));
    OX_TRY(ox_job_read(job));
    OX_TRY(ox_job_require_weights(job));
    ox_say("%s is read as: %s", job->path, job->list.reading);
    if (job->list.undirected)
        ox_warn("the events are undirected, so run these updates with --undirected");
    return ox_replay(job->comm, &job->list, recipe, output->file);
}

static ox_status generate_updates(ox_job *job, const ox_options *options, ox_text_output *output) {
    static const char *const required[] = {"graph", "kind", "changes", "out"};
    if (ox_options_text(options, "replay") != NULL)
        return replay(job, options, output);
    OX_TRY(refuse_others(options, "every|window", "needs --replay"));
    for (size_t i = 0; i < OX_COUNT_OF(required); i++)
        OX_TRY(ox_options_require(options, required[i]));
    ox_batch_recipe recipe = {.kind = (ox_batch_kind)ox_options_choice(options, "kind"),
                              .batches = 1,
                              .undo = ox_options_flag(options, "undo"),
                              .source = OX_NO_NAME,
                              .seed = 1};
    OX_TRY(ox_options_number(options, "changes", 0, INT32_MAX / 4, &recipe.changes));
    OX_TRY(ox_options_number(options, "batches", 1, INT64_MAX, &recipe.batches));
    OX_TRY(ox_options_number(options, "seed", 0, INT64_MAX, &recipe.seed));
    OX_TRY(open_both(job, ox_options_text(options, "graph"), false, output));
    OX_TRY(ox_options_name(options, "source", &job->naming, &recipe.source));
    OX_TRY(ox_job_load_on_host(job));
    ox_job_warn_of_weights(job);
    return ox_generate_batches(&job->graph, &recipe, output->file);
}

static ox_status graph_command(ox_comm *comm, ox_options *options) {
    ox_job job = {.comm = comm, .options = options};
    return ox_job_finish(&job, generate_graph(&job, options));
}

static ox_status updates_command(ox_comm *comm, ox_options *options) {
    ox_job job = {.comm = comm, .options = options};
    ox_text_output output = {0};
    const ox_status status = ox_comm_agree(comm, generate_updates(&job, options, &output));
    return ox_job_finish(&job, ox_text_output_finish(&output, status));
}

const ox_command ox_generate_graph_command = {
    .name = "generate graph",
    .operands = GRAPH_KINDS " --vertices N --out FILE",
    .purpose = "Make a synthetic graph from a seed",
    .examples = "  oxbow generate graph road --vertices 2000000 --objectives 3 --out road-2M.h5\n"
                "  mpirun -np 8 oxbow generate graph rmat --vertices 4194304 --out rmat-22.h5\n",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {graph_options},
    .run = graph_command};

const ox_command ox_generate_updates_command = {
    .name = "generate updates",
    .operands = "--graph FILE --kind KIND --changes N --out FILE",
    .purpose = "Make random batches of changes for a graph, or replay a list of events",
    .examples =
        "  oxbow generate updates --graph roads.gr.gz --kind global --changes 10000 \\\n"
        "      --batches 10 --out roads.updates\n"
        "  oxbow generate updates --graph road-2M.h5 --kind safe --changes 50000 --source 0 \\\n"
        "      --batches 7 --undo --out safe.updates\n"
        "  oxbow generate updates --replay messages.txt --every 86400 --window 604800 --out "
        "days.updates\n",
    .tables = {update_options, ox_input_options},
    .run = updates_command};
