// Whether the ranks see the same input. They may have copies of it on their own disks, or have been
// started in different folders. All of these are collective, and a refusal names a rank.
#ifndef OX_IO_STREAMS_COPIES_H
#define OX_IO_STREAMS_COPIES_H

#include "mpi/comm.h"

// Refuses a path that only some ranks can read, or whose bytes differ from the first rank's. One
// file that all share is only sampled, and each copy is read once, by the ranks that have it.
ox_status ox_compare_copies(ox_comm *comm, const char *path);
// The same by size and samples alone, which is enough for all to take it for one kind of file.
ox_status ox_compare_samples(ox_comm *comm, const char *path);

// Returns the status of a step that each rank took alone. If only some were refused, their messages
// then begin with their rank.
ox_status ox_name_refused_rank(ox_comm *comm, ox_status status);
// Gives every rank the first one's value.
ox_status ox_value_of_first(ox_comm *comm, uint64_t own, uint64_t *first);

#endif
