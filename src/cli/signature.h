// A run's terms: the options that its results depend on, which a resumed run must repeat.
#ifndef OX_CLI_SIGNATURE_H
#define OX_CLI_SIGNATURE_H

#include "cli/job.h"
#include "engine/analytic.h"

// Appends the terms as strings "name=value", or "name" for a flag. Options that mean the same give
// the same string, and a default gives none. So does --through-zones, without `counts_zones`.
ox_status ox_terms_list(const ox_job *job, const ox_request *request, uint64_t batch_size,
                        bool counts_zones, ox_text *terms);

// Refuses terms that are not those `stored` in the checkpoint `path`, and says which differ.
ox_status ox_terms_compare(const ox_text *terms, const ox_text *stored, const char *path);

#endif
