#include "engine/job.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "io/streams/copies.h"

ox_status ox_job_finish(ox_job *job, ox_status status) {
    status = ox_comm_agree(job->comm, status);
    ox_claims_release(&job->claims);
    ox_edge_list_free(&job->list);
    ox_graph_free(&job->graph);
    ox_naming_free(&job->naming);
    free(job->file);
    if (job->own_network.device != NULL)
        ox_partitioning_free(&job->to_store, job->own_network.device);
    ox_network_close(&job->own_network);
    ox_text_free(&job->command);
    ox_text_free(&job->inputs);
    ox_text_free(&job->summary);
    return status;
}

ox_status ox_job_spare(ox_job *job, const char *path) {
    return job->comm->rank == 0 ? ox_claims_add_input(&job->claims, path) : OX_OK;
}

ox_status ox_job_spare_graph(ox_job *job) {
    const char *paths[OX_MOST_GRAPH_FILES];
    const size_t count = job->file != NULL ? ox_graph_file_list(job->file, paths) : 0;
    for (size_t i = 0; i < count; i++)
        OX_TRY(ox_job_spare(job, paths[i]));
    return OX_OK;
}

ox_status ox_job_claim(ox_job *job, const char *path, ox_output_kind kind) {
    OX_TRY(ox_job_spare_graph(job));
    return ox_claims_add_output(&job->claims, job->comm, path, kind);
}

ox_status ox_job_open_alone(ox_job *job, const ox_input *input) {
    const double start = ox_now();
    OX_NEW(job->file, 1);
    const ox_status status = ox_graph_file_open(job->file, input, job->comm->ranks);
    if (status != OX_OK) {
        free(job->file);
        job->file = NULL;
        return status;
    }
    job->path = input->path;
    job->naming.is_text = job->file->is_text;
    job->naming.zone_count = job->file->zone_count;
    job->load_seconds += ox_now() - start;
    return OX_OK;
}

ox_status ox_job_open(ox_job *job, const ox_input *input) {
    OX_TRY(ox_name_refused_rank(job->comm, ox_job_open_alone(job, input)));
    const double start = ox_now();
    const char *paths[OX_MOST_GRAPH_FILES];
    const size_t count = ox_graph_file_list(job->file, paths);
    uint64_t first_count;
    OX_TRY(ox_value_of_first(job->comm, count, &first_count));
    OX_TRY(
        ox_comm_agree(job->comm, count == first_count
                                     ? OX_OK
                                     : OX_REFUSE("%s is not made of the same files on rank %d as "
                                                 "on rank 0; 'oxbow info' lists them with `files`",
                                                 input->path, job->comm->rank)));
    for (size_t i = 0; i < count; i++)
        OX_TRY(ox_compare_copies(job->comm, paths[i]));
    job->load_seconds += ox_now() - start;
    return OX_OK;
}

ox_status ox_job_open_network(ox_job *job, ox_device_choice device) {
    job->network = &job->own_network;
    return ox_network_open(job->network, job->comm, device);
}

ox_status ox_job_describe_inputs(const ox_job *job, ox_text *lines) {
    const char *paths[OX_MOST_GRAPH_FILES];
    const size_t count = ox_graph_file_list(job->file, paths);
    return ox_describe_inputs(paths, count, lines);
}

ox_status ox_job_read(ox_job *job) {
    const double start = ox_now();
    ox_say(job->context, "reading %s", job->path);
    if (job->file->layout.remark[0] != '\0')
        ox_warn(job->context, "%s: %s", job->path, job->file->layout.remark);
    OX_TRY(ox_graph_file_read(job->comm, job->file, &job->list));
    if (job->comm->rank == 0)
        OX_TRY(ox_job_describe_inputs(job, &job->inputs));
    job->read_seconds = job->load_seconds += ox_now() - start;
    return OX_OK;
}

ox_status ox_job_build(ox_job *job, ox_partition_choice partition) {
    ox_naming *found = &job->list.naming;
    job->naming.is_one_based = found->is_one_based;
    ox_labels_free(&job->naming.labels);
    job->naming.labels = found->labels;
    found->labels = (ox_label_set){0};
    OX_TRY(ox_graph_load(&job->graph, job->network, &job->list, partition));
    job->graph.naming = &job->naming;
    return OX_OK;
}

// Loading sees the lines a chunk at a time, and a later one may be the least in every weight. So
// what it suspects is settled on the host, alike for any backend. Collective.
static ox_status find_blends(ox_job *job) {
    bool *are_blended = &job->graph.about_weights.are_blended;
    const ox_input *input =
        job->file != NULL ? &job->file->input : &(ox_input){.path = "the graph"};
    if (job->has_chosen_merge) {
        *are_blended &= input->merge != OX_MERGE_MIN;
    } else if (job->graph.loaded.blended) {
        OX_TRY(ox_edge_list_merge(job->comm, input, &job->list));
        *are_blended |= job->list.blended;
    }
    return OX_OK;
}

ox_status ox_job_load(ox_job *job, ox_partition_choice partition) {
    const double start = ox_now();
    OX_TRY(ox_job_build(job, partition));
    OX_TRY(find_blends(job));
    ox_edge_list_free(&job->list);
    job->load_seconds += ox_now() - start;
    if (job->path != NULL && job->graph.loaded.vertices == 0)
        ox_warn(job->context, "%s has no vertices", job->path);
    if (job->graph.partitioning.stored_was_unfit)
        ox_warn(job->context,
                "the partition in %s has too few parts for %d ranks, so another was made",
                job->path, job->comm->ranks);
    return OX_OK;
}

void ox_job_forget_file(ox_job *job) {
    free(job->file);
    job->file = NULL;
    job->path = NULL;
}

ox_status ox_job_require_weights(const ox_job *job) {
    const char *doubt = job->list.objectives.doubt;
    return *doubt == '\0' ? OX_OK
           : job->file->is_h5
               ? OX_REFUSE(
                     "the weights of %s are in doubt, which text cannot record. The cause: %s",
                     job->path, doubt)
               : OX_REFUSE("%s", doubt);
}

void ox_job_warn_of_weights(const ox_job *job) {
    const ox_objectives *about = &job->graph.about_weights;
    if (about->doubt[0] != '\0')
        ox_warn(job->context, "paths would be refused: %s", about->doubt);
    if (about->are_blended)
        ox_warn(job->context,
                "%s repeats edges, and merging each weight by itself made combinations that no one "
                "line has. `merge` best keeps whole lines",
                job->path);
}

ox_status ox_job_read_on_host(ox_job *job) {
    OX_TRY(ox_job_read(job));
    return ox_job_open_network(job, (ox_device_choice){.backend = OX_BACKEND_CPU});
}

ox_status ox_job_load_on_host(ox_job *job) {
    OX_TRY(ox_job_read_on_host(job));
    return ox_job_load(job, OX_PARTITION_BLOCK);
}

static void describe_weights(const ox_job *job, ox_text *summary) {
    const ox_graph *graph = &job->graph;
    const ox_objectives *about = &graph->about_weights;
    if (!graph->weighted) {
        ox_text_add(summary, about->doubt[0] != '\0' ? "weights passed over"
                             : job->path == NULL && job->graph.loaded.edges == 0
                                 ? "weights as the updates give them"
                                 : "every weight 1");
        return;
    }
    ox_text_add(summary, "%u weight%s each", graph->objectives, graph->objectives > 1 ? "s" : "");
    for (uint32_t k = 0; k < graph->objectives && ox_objectives_have_names(about); k++)
        ox_text_add(summary, "%s%s", k == 0 ? ": " : ", ",
                    about->names[k].text[0] != '\0' ? about->names[k].text
                                                    : ox_objective_shown(about, k).text);
}

void ox_job_describe(ox_job *job) {
    ox_text *summary = &job->summary;
    const ox_graph *graph = &job->graph;
    const ox_load_report *loaded = &graph->loaded;
    if (job->path != NULL)
        ox_text_add(summary, "Graph     %s (%s)\n", job->path, job->list.reading);
    ox_text_add(summary, "%-10s%s vertices, %s directed edges%s, ",
                job->path != NULL ? "" : "Graph", ox_show_count(loaded->vertices).text,
                ox_show_count(loaded->edges).text,
                graph->undirected          ? " (undirected: both ways)"
                : job->list.was_undirected ? " (both ways, but changes are one-way)"
                                           : "");
    describe_weights(job, summary);
    ox_text_add(summary, "\n");
    if (job->path != NULL)
        ox_text_add(summary, "          %s repeated edges merged, %s self-loops dropped\n",
                    ox_show_count(loaded->merged).text, ox_show_count(loaded->loops).text);
    if (graph->local.first_thru != 0)
        ox_text_add(summary,
                    "          the vertices below %" PRId64
                    " are zones, which no path passes through\n",
                    graph->local.first_thru);
}

ox_status ox_job_describe_devices(const ox_job *job, ox_text *text) {
    const ox_device *device = job->network->device;
    const size_t ranks = (size_t)job->comm->ranks, width = sizeof device->model;
    ox_gathered all;
    OX_TRY(ox_comm_allgatherv(job->comm, device->model, width, &all));
    const char *models = all.data;
    ox_text_add(text, "%s backend, ", device->backend->name);
    if (ranks > 1)
        ox_text_add(text, "%zu ranks over %s", ranks, ox_network_transport_name(job->network));
    else
        ox_text_add(text, "1 rank");
    for (size_t first = 0, end = 0; first < ranks; first = end) {
        while (end < ranks && strcmp(models + end * width, models + first * width) == 0)
            end++;
        if (end - first < ranks)
            ox_text_add(text, ", %zu on %s", end - first, models + first * width);
        else
            ox_text_add(text, "%s on %s", ranks > 1 ? ", each" : "", models);
    }
    free(all.data);
    return text->status;
}

static ox_status write_provenance(const ox_job *job, ox_h5 *file, ox_text *text) {
    OX_TRY(job->command.status);
    OX_TRY(ox_h5_put_text_attribute(file, "/", "options", ox_text_string(&job->command)));
    OX_TRY(ox_job_describe_devices(job, text));
    OX_TRY(ox_h5_put_text_attribute(file, "/", "devices", ox_text_string(text)));
    OX_TRY(ox_h5_put_text_attribute(file, "/", "backend", job->network->device->backend->name));
    OX_TRY(ox_objectives_write(&job->graph.about_weights, job->graph.objectives, file));
    OX_TRY(job->inputs.status);
    return ox_h5_put_text_attribute(file, "/", "inputs", ox_text_string(&job->inputs));
}

ox_status ox_job_write_provenance(const ox_job *job, ox_h5 *file) {
    ox_text text = {0};
    const ox_status status = write_provenance(job, file, &text);
    ox_text_free(&text);
    return status == OX_OK ? ox_naming_write(&job->naming, file) : status;
}
