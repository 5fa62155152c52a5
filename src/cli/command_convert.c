// oxbow convert: a graph from one format to another.
#include "cli/command.h"
#include "cli/job.h"

static const ox_option convert_options[] = {
    {"quiet", NULL, "No progress or summary; warnings stay", 0}, {0}};

static ox_status convert(ox_job *job, const char *in, const char *out) {
    OX_TRY(ox_check_graph_output(out));
    OX_TRY(ox_job_check_output(job, out, &in, 1));
    OX_TRY(ox_job_load_on_host(job, in));
    OX_TRY(ox_job_save(job, out));
    ox_job_describe(job);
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
                "  oxbow convert roads.h5 roads.txt\n",
    .least_operands = 2,
    .most_operands = 2,
    .tables = {ox_input_options, convert_options},
    .run = convert_command};
