// What a run is to compute, from its options.
#ifndef OX_CLI_REQUEST_H
#define OX_CLI_REQUEST_H

#include "cli/options.h"
#include "engine/analytic.h"

// Whether some source is evidently no number.
bool ox_request_has_labels(const ox_options *options);

// Freeing is safe after a failed read, and on a zeroed request.
ox_status ox_request_read(ox_request *request, const ox_options *options, ox_naming *naming);
void ox_request_free(ox_request *request);

#endif
