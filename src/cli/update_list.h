// A whole file of updates, for the commands that have no graph for it.
#ifndef OX_CLI_UPDATE_LIST_H
#define OX_CLI_UPDATE_LIST_H

#include "cli/job.h"
#include "io/updates/h5.h"

// Whether the file has updates, and no option says that it is a graph.
bool ox_holds_updates(const ox_options *options, const char *path);

// Fills a zeroed list on the first rank. The caller frees it, after a failure too. Collective.
ox_status ox_read_update_list(ox_job *job, const char *path, ox_batch_list *list);
void ox_describe_update_list(const ox_batch_list *list, const char *path, ox_text *summary);

// From text to HDF5, or back. Collective.
ox_status ox_convert_updates(ox_job *job, const char *in, const char *out);

#endif
