// oxbow convert: a graph from one format to another.
#include "cli/command.h"
#include "cli/job.h"

static const ox_option convert_options[] = {
    {"partition", OX_PARTITION_CHOICES, "Store a partition in the HDF5 file, for any rank count",
     0},
    {"quiet", NULL, "No progress or summary; warnings stay", 0},
    {0}};

// The input's own partition is kept, unless another is asked for.
static ox_status divide(ox_job *job, const char *out) {
    const bool is_asked = ox_options_text(job->options, "partition") != NULL;
    if (!is_asked && (ox_names_text(out) || job->list.stored.kind == OX_PARTITION_AUTO))
        return OX_OK;
    if (!is_asked && job->list.stored.parts > 0) {
        job->to_store.kind = job->list.stored.kind;
        return ox_registry_load(&job->to_store.registry, &job->network, &job->list);
    }
    return ox_divide_graph_to_store(
        &job->network, &job->list,
        (ox_partition_choice)ox_options_choice(job->options, "partition"), &job->to_store);
}

static ox_status convert(ox_job *job, const char *in, const char *out) {
    OX_TRY(ox_check_graph_output(out));
    if (ox_names_text(out) && ox_options_text(job->options, "partition") != NULL)
        return OX_REFUSE("only HDF5 can store a partition, and %s is an edge list", out);
    OX_TRY(ox_job_check_output(job, out, &in, 1));
    OX_TRY(ox_job_read_on_host(job, in));
    OX_TRY(divide(job, out));
    OX_TRY(ox_job_load(job, OX_PARTITION_BLOCK));
    OX_TRY(ox_job_save(job, out));
    ox_job_describe(job);
    if (job->to_store.kind != OX_PARTITION_AUTO)
        ox_text_add(&job->summary, "Partition %s, stored\n",
                    ox_partition_names[job->to_store.kind]);
    return ox_job_print(job);
}

static ox_status convert_command(ox_world *world, ox_options *options) {
    ox_job job = {.world = world, .options = options};
    return ox_job_finish(&job, convert(&job, options->operands[0], options->operands[1]));
}

const ox_command ox_convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .purpose = "Save a graph as HDF5 (.h5), which loads fastest, or as an edge list",
    .examples = "  oxbow convert roads.gr.gz roads.h5\n"
                "  mpirun -np 8 oxbow convert friends.txt.gz friends.h5 --undirected\n"
                "  mpirun -np 8 oxbow convert roads.gr.gz roads.h5 --partition auto\n"
                "  oxbow convert roads.h5 roads.txt\n",
    .least_operands = 2,
    .most_operands = 2,
    .tables = {ox_input_options, convert_options},
    .run = convert_command};
