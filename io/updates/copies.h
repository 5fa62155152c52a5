// Finding the files of a resumed run that repeat, in other bytes, the changes that it has applied.
#ifndef OX_IO_UPDATES_COPIES_H
#define OX_IO_UPDATES_COPIES_H

#include "io/updates/reader.h"

// For updates that are filled in, with their resume log, and not yet read. Refuses a new file that
// begins with all the changes and labels that were applied from another, unless the resume log's
// kinship says what it is. One that is continued is made to start after them. Also refuses one
// that holds only the first of them.
ox_status ox_find_copies(const ox_updates *updates);

#endif
