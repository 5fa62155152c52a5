#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/log.h"

// Slurm starts a job that it has requeued with the arguments that it had at first.
static bool is_requeued(void) {
    const char *restarts = getenv("SLURM_RESTART_COUNT");
    return restarts != NULL && strtol(restarts, NULL, 10) > 0;
}

// A word that is no study file is more likely a second value for the option before it.
static oxbow_status read_study(settings *given, const char *path) {
    const oxbow_status status = settings_read_study(given, path);
    if (status != OXBOW_BAD_INPUT || given->before_operand == NULL ||
        strstr(path, ".yaml") != NULL || strstr(path, ".yml") != NULL)
        return status;
    REFUSE("'%s' was taken for a study file: %s", path, oxbow_message());
    return settings_blame_operand(given);
}

static oxbow_status prepare_run(settings *given) {
    if (given->operand_count > 0)
        TRY(read_study(given, given->operands[0]));
    const oxbow_setting *checkpoint = settings_get(given, "checkpoint");
    if (checkpoint != NULL || settings_get(given, "out") != NULL)
        catch_signals();
    return checkpoint != NULL && is_requeued() && access(checkpoint->value, F_OK) == 0
               ? settings_add(given, (oxbow_setting){.name = "resume", .value = "true"})
               : OXBOW_OK;
}

static oxbow_status default_to_standard_output(settings *given) {
    return settings_get(given, "out") == NULL
               ? settings_add(given, (oxbow_setting){.name = "out", .value = "-"})
               : OXBOW_OK;
}

static oxbow_status call_run(oxbow_context *context, const settings *given) {
    return oxbow_run(context, given->list);
}

static oxbow_status call_export(oxbow_context *context, const settings *given) {
    return oxbow_export(context, given->operands[0], given->operands[1], given->list);
}

static oxbow_status call_path(oxbow_context *context, const settings *given) {
    return oxbow_path(context, given->operands[0], given->list);
}

static oxbow_status call_similar(oxbow_context *context, const settings *given) {
    return oxbow_similar(context, given->operands[0], given->list);
}

static oxbow_status call_convert(oxbow_context *context, const settings *given) {
    return oxbow_convert(context, given->operands[0], given->operands[1], given->list);
}

static oxbow_status call_generate_graph(oxbow_context *context, const settings *given) {
    return oxbow_generate_graph(context, given->operands[0], given->list);
}

static oxbow_status call_generate_updates(oxbow_context *context, const settings *given) {
    return oxbow_generate_updates(context, given->list);
}

static oxbow_status call_info(oxbow_context *context, const settings *given) {
    return oxbow_info(context, given->operands[0], given->list);
}

static oxbow_status call_doctor(oxbow_context *context, const settings *given) {
    return oxbow_doctor(context, given->list);
}

const command commands[] = {
    {.name = "run",
     .function = "run",
     .operands = "[STUDY.yaml]",
     .purpose = "Compute on a graph, and keep the results exact through batches of changes",
     .examples =
         "  oxbow run --graph roads.gr.gz --sssp 1 --out paths.h5\n"
         "  mpirun -np 4 oxbow run --graph roads.gr.gz --updates day.updates \\\n"
         "      --sssp 1,42 --cycles 4 --verify --out day.h5\n"
         "  oxbow run --graph town.edges --mosp 1 --preferences 2,1 --watch 4,5 --out town.h5\n"
         "  oxbow run --graph city_net.tntp --zones --matrix --demand city_trips.tntp \\\n"
         "      --scenarios --updates closures.updates --out closures.h5\n"
         "  oxbow run configs/town.yaml --cycles 6\n"
         "  oxbow run configs/town.yaml --checkpoint state.h5 --checkpoint-every 100 --resume\n",
     .most_operands = 1,
     .may_be_quiet = true,
     .prepare = prepare_run,
     .call = call_run},
    {.name = "export",
     .function = "export",
     .operands = "FILE.h5",
     .purpose = "Print a table of results, or a graph's edges, as CSV, GeoJSON or OMX",
     .examples = "  oxbow export day.h5 distances --source 42 --objective 1\n"
                 "  oxbow export day.h5 cycles --out cycles.csv\n"
                 "  oxbow export closures.h5 matrix --out skims.omx\n"
                 "  oxbow export day.h5 mosp --format mosp --out trees\n"
                 "  oxbow export day.h5 distances --format geojson --coordinates nodes.csv\n",
     .least_operands = 2,
     .most_operands = 2,
     .on_first_rank = true,
     .takes_table = true,
     .prepare = default_to_standard_output,
     .call = call_export},
    {.name = "path",
     .function = "path",
     .operands = "FILE.h5 --to V",
     .purpose = "Print the path between a source and a vertex, in the order of travel",
     .examples = "  oxbow path day.h5 --to 1000\n"
                 "  oxbow path day.h5 --to 1000 --source 42 --objective 1\n"
                 "  oxbow path day.h5 --to 1000 --mosp\n"
                 "  oxbow path day.h5 --to 1000 --nearest\n"
                 "  oxbow path day.h5 --to 1000 --format geojson --coordinates roads.co\n",
     .least_operands = 1,
     .most_operands = 1,
     .on_first_rank = true,
     .prepare = default_to_standard_output,
     .call = call_path},
    {.name = "similar",
     .function = "similar",
     .operands = "FILE.h5 --to V",
     .purpose = "Print the vertices whose neighbourhoods are most like one's, by their sketches",
     .examples = "  oxbow similar friends.h5 --to 107\n"
                 "  oxbow similar friends.h5 --to 107 --hops 2 --top 50\n"
                 "  oxbow similar friends.h5 --to all --out alike.csv\n",
     .least_operands = 1,
     .most_operands = 1,
     .on_first_rank = true,
     .prepare = default_to_standard_output,
     .call = call_similar},
    {.name = "convert",
     .function = "convert",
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
     .may_be_quiet = true,
     .call = call_convert},
    {.name = "generate graph",
     .function = "generate_graph",
     .operands = "road|rgg|rmat|egos --vertices N --out FILE",
     .purpose = "Make a synthetic graph from a seed",
     .examples = "  oxbow generate graph road --vertices 2000000 --objectives 3 --out road-2M.h5\n"
                 "  mpirun -np 8 oxbow generate graph rmat --vertices 4194304 --out rmat-22.h5\n",
     .least_operands = 1,
     .most_operands = 1,
     .may_be_quiet = true,
     .call = call_generate_graph},
    {.name = "generate updates",
     .function = "generate_updates",
     .operands = "--graph FILE --kind KIND --changes N --out FILE",
     .purpose = "Make random batches of changes for a graph, or replay a list of events",
     .examples =
         "  oxbow generate updates --graph roads.gr.gz --kind global --changes 10000 \\\n"
         "      --batches 10 --out roads.updates\n"
         "  oxbow generate updates --graph road-2M.h5 --kind safe --changes 50000 --source 0 \\\n"
         "      --batches 7 --undo --out safe.updates\n"
         "  oxbow generate updates --graph city_net.tntp --kind each-edge --out closures.updates\n"
         "  oxbow generate updates --replay messages.txt --every 86400 --window 604800 --out "
         "days.updates\n",
     .may_be_quiet = true,
     .call = call_generate_updates},
    {.name = "info",
     .function = "info",
     .operands = "FILE",
     .purpose = "Show how a graph or updates are read, or the summary and origin of results",
     .examples = "  oxbow info roads.gr.gz\n"
                 "  oxbow info messages.txt --columns source,target,time\n"
                 "  oxbow info day.h5 --json\n",
     .least_operands = 1,
     .most_operands = 1,
     .is_terse = true,
     .call = call_info},
    {.name = "doctor",
     .function = "doctor",
     .operands = "",
     .purpose = "Report the build and each rank's GPU, and try the collectives and HDF5",
     .examples = "  oxbow doctor\n"
                 "  srun oxbow doctor --backend cuda --dir \"$SCRATCH\"\n",
     .call = call_doctor},
    {.name = NULL}};
