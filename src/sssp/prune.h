// Cutting what a batch takes from a forest, and telling when computing afresh is cheaper.
#ifndef OX_SSSP_PRUNE_H
#define OX_SSSP_PRUNE_H

#include "sssp/pass.h"

// Cuts all that hangs under the seeds, which pass->counted must have. If `impatient`, it gives up
// once so much is lost that computing afresh is cheaper, and the caller must do that. Collective.
ox_status ox_prune(ox_pass *pass, bool impatient, bool *gave_up);

// Remembers the labels of a sample of the slots, in scratch.
void ox_sample_labels(ox_pass *pass);
// Whether so many of them have changed since that an update saves nothing. Collective.
ox_status ox_most_labels_changed(ox_pass *pass, bool *changed);

#endif
