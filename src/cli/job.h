// What the commands that hold a graph share: its options, loading it, and saving it.
#ifndef OX_CLI_JOB_H
#define OX_CLI_JOB_H

#include "cli/options.h"
#include "graph/graph.h"
#include "io/hdf5/writer.h"
#include "io/outputs/claims.h"

extern const ox_option ox_input_options[];
// Fills all of `input` that those options set, and zeroes the rest.
ox_status ox_read_input_options(const ox_options *options, ox_input *input);

// Start it zeroed but for `comm` and `options`. It must not move once it has a network.
typedef struct {
    ox_comm *comm;
    const ox_options *options;
    ox_claims claims;
    ox_network network;
    ox_graph_file *file; // NULL until one is opened
    ox_naming naming;
    ox_edge_list list; // freed once the graph is resident
    ox_graph graph;
    ox_partitioning to_store;          // zeroed, or saved with the graph
    const char *path;                  // NULL for a graph that is from no file
    double load_seconds, read_seconds; // the second is the part until the list is whole
    ox_text inputs;                    // their digests, on the first rank
    ox_text summary;
} ox_job;

// Makes the ranks agree on the status, and frees the job. Collective.
ox_status ox_job_finish(ox_job *job, ox_status status);

// Claims an output until the job is finished. Collective.
ox_status ox_job_claim(ox_job *job, const char *path, ox_output_kind kind);
// Keeps the outputs off an input, or off the files of the graph that is open.
ox_status ox_job_spare(ox_job *job, const char *path);
ox_status ox_job_spare_graph(ox_job *job);

// Reads the head of a graph's file, which tells job->naming's kind. `input` has the path.
ox_status ox_job_open(ox_job *job, const ox_input *input);
// The same by the input options, for a command that does not compute.
ox_status ox_job_open_on_host(ox_job *job, const char *path, ox_weight_use weight_use,
                              bool for_replay);
// Appends the digests of the open graph's files.
ox_status ox_job_describe_inputs(const ox_job *job, ox_text *lines);
// Reads job->list from those. Collective.
ox_status ox_job_read(ox_job *job);
// Makes job->list resident on the network, which must be open. The first keeps the list.
// Collective.
ox_status ox_job_build(ox_job *job, ox_partition_choice partition);
ox_status ox_job_load(ox_job *job, ox_partition_choice partition);
// Reads, and opens the network on the CPU backend. The second loads too, in blocks. Collective.
ox_status ox_job_read_on_host(ox_job *job);
ox_status ox_job_load_on_host(ox_job *job);

// Once the list is read: refuses weights that are in doubt, for an output that cannot record that.
ox_status ox_job_require_weights(const ox_job *job);
// Once the graph is loaded: warns of weights that some later run would refuse.
void ox_job_warn_of_weights(const ox_job *job);

// Appends the summary's lines about the graph as it was loaded.
void ox_job_describe(ox_job *job);
// Prints the summary on the first rank, unless --quiet is set.
ox_status ox_job_print(const ox_job *job);

// Appends the backend, the transport and each kind of device. Collective.
ox_status ox_job_describe_devices(const ox_job *job, ox_text *text);

// Records in a file what made it, and how its vertices and objectives are named. Collective.
ox_status ox_job_sign(const ox_job *job, ox_h5 *file);

#endif
