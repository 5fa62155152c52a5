// Opening a file's table by the caller's settings.
#ifndef OX_API_TABLE_H
#define OX_API_TABLE_H

#include "api/context.h"
#include "io/results/table.h"

// Start it zeroed. It must not move.
typedef struct {
    ox_h5_reader file;
    ox_naming typed; // the vertices in the settings
    ox_selection selection;
    ox_table_reader table; // for the caller to open
} ox_stored_table;

// Opens the file, warns if its run stopped early, and reads the selection. Closing is safe after a
// failure.
ox_status ox_stored_table_open(ox_stored_table *stored, ox_context *context, const char *path,
                               const ox_options *options);
void ox_stored_table_close(ox_stored_table *stored);

ox_status ox_warn_if_incomplete(ox_context *context, const ox_h5_reader *reader);

#endif
