// A whole file of updates, where there is no graph for it.
#ifndef OX_ENGINE_UPDATE_LIST_H
#define OX_ENGINE_UPDATE_LIST_H

#include "engine/job.h"
#include "io/updates/h5.h"

// Whether the input has updates, and nothing that the user has said makes it a graph.
bool ox_holds_updates(const ox_input *input);

// Fills a zeroed list on the first rank. The caller frees it, after a failure too. Collective.
ox_status ox_read_update_list(ox_job *job, const ox_input *input, ox_batch_list *list);
void ox_describe_update_list(const ox_batch_list *list, const char *path, ox_text *summary);
// As HDF5 or as text, to an output that is claimed. Collective.
ox_status ox_write_update_list(ox_job *job, const ox_batch_list *list, const char *path,
                               bool as_h5);

#endif
