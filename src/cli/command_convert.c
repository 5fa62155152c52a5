// oxbow convert: a graph, or a file of updates, from one format to another.
#include <stdlib.h>

#include "cli/command.h"
#include "cli/graph_output.h"
#include "cli/update_list.h"
#include "generate/graphs.h"
#include "graph/renumber.h"

static const ox_option convert_options[] = {
    {"to", OX_OUTPUT_CHOICES,
     "By default, told from OUT's ending. For mosp, OUT begins the names of three files", 0},
    {"renumber", "MAP.csv", "Number the vertices without gaps, and write the map here", 0},
    {"objectives", "K", "Replace the weights by K random ones, each uniform in 1 to 100", 0},
    {"seed", "S", "For those; 1 by default", 0},
    {"partition", OX_PARTITION_CHOICES, "Store a partition in the HDF5 file, for any rank count",
     0},
    {"quiet", NULL, "No progress or summary; warnings stay", 0},
    {0}};

// The input's own partition is kept, unless another is asked for.
static ox_status divide(ox_job *job, const ox_graph_output *output) {
    const bool is_asked = ox_options_text(job->options, "partition") != NULL;
    if (!is_asked && (output->format != OX_TO_HDF5 || job->list.stored.kind == OX_PARTITION_AUTO))
        return OX_OK;
    if (!is_asked && job->list.stored.parts > 0) {
        job->to_store.kind = job->list.stored.kind;
        return ox_owner_table_load(&job->to_store.owner_table, &job->network, &job->list);
    }
    return ox_partition_graph_to_store(
        &job->network, &job->list,
        (ox_partition_choice)ox_options_choice(job->options, "partition"), &job->to_store);
}

// The graph is loaded once to learn its vertices. Collective.
static ox_status renumber(ox_job *job, bool from_one, ox_shared_text *map) {
    free(job->list.stored.records);
    job->list.stored = (ox_stored_partition){0};
    OX_TRY(ox_job_build(job, OX_PARTITION_BLOCK));
    OX_TRY(ox_renumber(&job->graph, from_one, &job->list, map));
    ox_graph_free(&job->graph);
    job->naming.is_text = false;
    job->list.naming.is_one_based = from_one;
    return OX_OK;
}

static ox_status convert(ox_job *job, const char *in, const char *out, ox_shared_text *map) {
    const ox_options *options = job->options;
    const char *map_path = ox_options_text(options, "renumber");
    uint64_t objectives = 0, seed = 1;
    ox_graph_output output;
    OX_TRY(ox_options_number(options, "objectives", 1, OX_MAX_OBJECTIVES, &objectives));
    OX_TRY(ox_options_number(options, "seed", 0, INT64_MAX, &seed));
    if (objectives == 0 && ox_options_text(options, "seed") != NULL)
        return OX_REFUSE("--seed is for the random weights of --objectives");
    OX_TRY(
        ox_job_open_on_host(job, in, objectives > 0 ? OX_WEIGHTS_UNUSED : OX_WEIGHTS_KEPT, false));
    OX_TRY(ox_graph_output_choose(&output, job, out));
    if (output.format != OX_TO_HDF5 && ox_options_text(options, "partition") != NULL)
        return OX_REFUSE("only HDF5 can store a partition, and %s is text", out);
    OX_TRY(ox_job_claim(job, map_path, OX_OUTPUT_SHARED_TEXT));

    OX_TRY(ox_job_read_on_host(job));
    if (objectives > 0)
        OX_TRY(ox_give_random_weights(&job->list, (uint32_t)objectives, seed));
    if (output.format != OX_TO_HDF5)
        OX_TRY(ox_job_require_weights(job));
    if (map_path != NULL) {
        OX_TRY(ox_shared_text_open(map, job->comm, map_path));
        OX_TRY(renumber(job, output.format == OX_TO_MTX, map));
    }
    OX_TRY(divide(job, &output));
    OX_TRY(ox_job_load(job, OX_PARTITION_BLOCK));
    ox_job_warn_of_weights(job);
    ox_job_describe(job);
    if (job->to_store.kind != OX_PARTITION_AUTO)
        ox_text_add(&job->summary, "Partition %s, stored\n",
                    ox_partition_names[job->to_store.kind]);
    return ox_job_save(job, &output);
}

static ox_status convert_command(ox_comm *comm, ox_options *options) {
    const char *in = options->operands[0], *out = options->operands[1];
    ox_job job = {.comm = comm, .options = options};
    if (ox_holds_updates(options, in))
        return ox_job_finish(&job, ox_convert_updates(&job, in, out));
    ox_shared_text map = {0};
    const ox_status status = ox_shared_text_finish(&map, convert(&job, in, out, &map));
    return ox_job_finish(&job, status == OX_OK ? ox_job_print(&job) : status);
}

const ox_command ox_convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .purpose = "Save a graph or updates as HDF5 (.h5), which loads fastest, or as text",
    .examples = "  oxbow convert roads.gr.gz roads.h5\n"
                "  mpirun -np 8 oxbow convert friends.txt.gz friends.h5 --undirected\n"
                "  mpirun -np 8 oxbow convert roads.gr.gz roads.h5 --partition auto\n"
                "  oxbow convert roads.h5 roads.txt\n"
                "  oxbow convert people.csv people.mtx --renumber people-map.csv\n"
                "  oxbow convert roads.mtx roads/csr --to mosp --objectives 3 --seed 7\n"
                "  oxbow convert day.updates day.h5\n",
    .least_operands = 2,
    .most_operands = 2,
    .tables = {ox_input_options, convert_options},
    .run = convert_command};
