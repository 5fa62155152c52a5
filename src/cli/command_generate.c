// oxbow generate graph and oxbow generate updates.
#include "cli/command.h"
#include "cli/job.h"
#include "generate/batches.h"
#include "generate/graphs.h"

#define GRAPH_KINDS "road|rgg|rmat|egos"

static const ox_option graph_options[] = {
    {"vertices", "N", "Their names run from 0 to N - 1", 0},
    {"objectives", "K", "Weights on each edge, each uniform in 1 to 100; 1 by default", 0},
    {"seed", "S", "1 by default", 0},
    {"out", "FILE", "HDF5 (.h5), or an edge list (.txt, .edges, .csv, .tsv)", 0},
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
                             (uint64_t)(OX_MAX_INDICES - 1) * (uint64_t)job->world->ranks,
                             &recipe.vertices));
    OX_TRY(ox_options_number(options, "objectives", 1, OX_MAX_OBJECTIVES, &objectives));
    OX_TRY(ox_options_number(options, "seed", 0, INT64_MAX, &recipe.seed));
    recipe.kind = (ox_graph_kind)kind;
    recipe.objectives = (uint32_t)objectives;
    const char *out = ox_options_text(options, "out");
    OX_TRY(ox_check_graph_output(out));
    OX_TRY(ox_job_check_output(job, out, NULL, 0));

    OX_TRY(ox_network_open(&job->network, job->world, OX_BACKEND_CPU));
    OX_TRY(ox_generate_graph(job->world, &recipe, &job->list));
    OX_TRY(ox_job_load(job, OX_PARTITION_BLOCK));
    OX_TRY(ox_job_save(job, out));
    ox_job_describe(job);
    return ox_job_print(job);
}

static ox_status generate_updates(ox_job *job, const ox_options *options, ox_text_output *output) {
    static const char *const required[] = {"graph", "kind", "changes", "out"};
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
    OX_TRY(ox_options_name(options, "source", &recipe.source));
    const char *graph = ox_options_text(options, "graph"), *out = ox_options_text(options, "out");
    if (ox_has_suffix(out, ".h5") || ox_has_suffix(out, ".gz"))
        return OX_REFUSE("updates are written as plain text, which %s does not suggest", out);
    OX_TRY(ox_job_check_output(job, out, &graph, 1));

    OX_TRY(ox_job_load_on_host(job, graph));
    if (job->world->rank == 0)
        OX_TRY(ox_text_output_open(output, out));
    return ox_generate_batches(&job->graph, &recipe, output->file);
}

static ox_status graph_command(ox_world *world, ox_options *options) {
    ox_job job = {.world = world, .options = options};
    return ox_job_finish(&job, generate_graph(&job, options));
}

static ox_status updates_command(ox_world *world, ox_options *options) {
    ox_job job = {.world = world, .options = options};
    ox_text_output output = {0};
    return ox_text_output_finish(&output,
                                 ox_job_finish(&job, generate_updates(&job, options, &output)));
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
    .purpose = "Make random batches of changes for a graph",
    .examples =
        "  oxbow generate updates --graph roads.gr.gz --kind global --changes 10000 \\\n"
        "      --batches 10 --out roads.updates\n"
        "  oxbow generate updates --graph road-2M.h5 --kind safe --changes 50000 --source 0 \\\n"
        "      --batches 7 --undo --out safe.updates\n",
    .tables = {update_options, ox_input_options},
    .run = updates_command};
