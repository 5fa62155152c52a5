// One computation or update of a forest: its lists, and its floods across ranks.
#ifndef OX_SSSP_PASS_H
#define OX_SSSP_PASS_H

#include "graph/batch.h"
#include "kernels/sssp/kernels.h"

typedef struct {
    ox_graph *graph;
    ox_device *device;
    ox_forest *forest;
    ox_forest_work work;
    uint64_t slots;
    uint64_t edited;           // the batch's net updates times the forest's objectives
    bool is_wide;              // its floods are expected to change many labels
    ox_flood_counters counted; // as last read
} ox_pass;

// Takes the lists from scratch, but for the dirty one.
ox_status ox_pass_begin(ox_pass *pass, ox_graph *graph, ox_forest *forest, const double *scale);

// Waits for the device, and fills pass->counted.
ox_status ox_pass_count(ox_pass *pass);

// Items for a step that tallies into the flood's counters.
ox_items ox_pass_items(const ox_pass *pass, uint64_t count);
ox_items ox_pass_dirty(const ox_pass *pass);

// After the severing: sends its news to the ghosts, and counts the cuts and offers of all ranks.
// Only if there are any do the ghosts that were cut become seeds. Collective.
ox_status ox_pass_share_news(ox_pass *pass, uint64_t *news, bool *anything_sent);

// Floods from the seeds until no rank changes. Collective.
ox_status ox_pass_spread(ox_pass *pass, bool cutting);

// The same by the flood's own rule, but all give up between two exchanges if some rank has more
// than `most_dirty` dirty slots. Collective.
ox_status ox_pass_spread_unless(ox_pass *pass, uint64_t most_dirty, bool *gave_up);

// Queues a near-far relaxation from its seeds to its end.
void ox_device_near_far(ox_device *device, const ox_near_far *flood);

#endif
