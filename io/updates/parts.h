// Parsing a large batch on all ranks. The first rank has parsed its beginning, and deferred the
// rest.
#ifndef OX_IO_UPDATES_PARTS_H
#define OX_IO_UPDATES_PARTS_H

#include "io/updates/input.h"

// Start it zeroed but for the first three, the last of which is as a batch starts.
typedef struct {
    ox_comm *comm;
    ox_update_settings settings;
    ox_parsed_batch part;  // the batch of every rank but the first
    ox_update_input input; // of ox_input_parse_deferred
} ox_parts;

void ox_parts_free(ox_parts *parts);

// Gives each rank's `batch` a consecutive part of the changes, in the order of the ranks. If a rank
// cannot parse its part, the first parses them all, and so finds just what it would alone. All get
// its status as the `verdict`, and it has the message. Collective.
ox_status ox_parts_parse(ox_parts *parts, ox_parsed_batch *batch, ox_status *verdict);

// Then gives the first rank the digest of each deferred change, for ox_updates_enter_deferred.
// Collective.
ox_status ox_parts_gather_digests(const ox_parts *parts, const ox_parsed_batch *batch,
                                  ox_gathered *digests);

#endif
