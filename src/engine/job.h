// What all work on a graph shares: claiming outputs, reading and loading the graph, describing it,
// and recording in a file what made it.
#ifndef OX_ENGINE_JOB_H
#define OX_ENGINE_JOB_H

#include "engine/context.h"
#include "graph/graph.h"
#include "io/hdf5/writer.h"
#include "io/outputs/claims.h"

// It must not move once it has a network.
typedef struct {
    ox_context *context;
    ox_comm *comm;
    ox_text command; // the arguments and settings of the call, for its files
    ox_claims claims;
    ox_network *network; // its own, or one that it is lent
    ox_network own_network;
    bool has_chosen_merge; // the user has said what repeated edges leave
    ox_graph_file *file;   // NULL until one is opened
    ox_naming naming;
    ox_edge_list list; // freed once the graph is resident
    ox_graph graph;
    ox_partitioning to_store;          // zeroed, or saved with the graph
    const char *path;                  // NULL for a graph that is from no file
    double load_seconds, read_seconds; // the second is the part until the list is whole
    ox_text inputs;                    // their digests, on the first rank
    ox_text summary;
} ox_job;

static inline ox_job ox_job_in(ox_context *context) {
    return (ox_job){.context = context, .comm = &context->comm};
}

// Makes the ranks agree on the status, and frees the job. Collective.
ox_status ox_job_finish(ox_job *job, ox_status status);

// Claims an output until the job is finished. Collective.
ox_status ox_job_claim(ox_job *job, const char *path, ox_output_kind kind);
// Keeps the outputs off an input, or off the files of the graph that is open.
ox_status ox_job_spare(ox_job *job, const char *path);
ox_status ox_job_spare_graph(ox_job *job);

// Reads the head of a graph's file, which tells job->naming's kind. `input` has the path. The
// second is collective, and refuses a graph that is not the same on all ranks.
ox_status ox_job_open_alone(ox_job *job, const ox_input *input);
ox_status ox_job_open(ox_job *job, const ox_input *input);
// Opens a network of its own. Collective.
ox_status ox_job_open_network(ox_job *job, ox_device_choice device);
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

// Once the graph is loaded, for a job that outlives its arguments.
void ox_job_forget_file(ox_job *job);

// Once the list is read: refuses weights that are in doubt, for an output that cannot record that.
ox_status ox_job_require_weights(const ox_job *job);
// Once the graph is loaded: warns of weights that some later run would refuse.
void ox_job_warn_of_weights(const ox_job *job);

// Appends the summary's lines about the graph as it was loaded.
void ox_job_describe(ox_job *job);

// Appends the backend, the transport and each kind of device. Collective.
ox_status ox_job_describe_devices(const ox_job *job, ox_text *text);

// Records in a file what made it, and how its vertices and objectives are named. Collective.
ox_status ox_job_write_provenance(const ox_job *job, ox_h5 *file);

#endif
