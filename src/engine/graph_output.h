// Saving a job's graph in the format that the user asks for.
#ifndef OX_ENGINE_GRAPH_OUTPUT_H
#define OX_ENGINE_GRAPH_OUTPUT_H

#include "engine/job.h"

#define OX_OUTPUT_CHOICES "auto|hdf5|edges|mtx|mosp"
typedef enum { OX_TO_AUTO, OX_TO_HDF5, OX_TO_EDGES, OX_TO_MTX, OX_TO_MOSP } ox_output_format;

typedef struct {
    ox_output_format format;
    size_t count;
    char paths[3][PATH_MAX]; // MOSP's CSR has three files
} ox_graph_output;

// Whether a file of this name is expected to be text, or to be HDF5.
bool ox_names_text(const char *path);
bool ox_names_h5(const char *path);

// Takes the format from the name, unless it is chosen, and refuses files that must not or cannot be
// written. Collective.
ox_status ox_graph_output_choose(ox_graph_output *output, ox_job *job, const char *path,
                                 ox_output_format chosen);
// Writes the graph, which the CPU backend holds, or refuses a format that cannot hold it.
// Collective.
ox_status ox_job_save(ox_job *job, const ox_graph_output *output);

#endif
