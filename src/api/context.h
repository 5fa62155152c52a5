// The context's handle, and what every public call does first and last.
#ifndef OX_API_CONTEXT_H
#define OX_API_CONTEXT_H

#include "api/arguments.h"
#include "engine/job.h"
#include "engine/monitor.h"
#include "io/options/options.h"

struct oxbow_context {
    ox_context base;
    // These serve its graphs, from the first on. A function on files opens its own.
    bool has_network;
    ox_network network;
    ox_monitor monitor;
    size_t graphs;
    bool is_abandoned; // it was destroyed before them, and goes with the last
};

// What the calling thread had.
typedef struct {
    oxbow_context *context;
    int threads;
    locale_t locale;
    void *gpu;
    bool has_saved_gpu;
} ox_call;

// Gives the thread the context's thread count, locale and GPU.
ox_call ox_call_begin(oxbow_context *context);
// Gives it its own back. The first agrees on the status with the other ranks, and leaves the
// communicator ready for the next call; the second is for a call that is not collective.
oxbow_status ox_call_end(ox_call call, ox_status status);
oxbow_status ox_call_end_alone(ox_call call, ox_status status);

// Opens the graphs' network, unless it is open. Refuses one whose device has failed. Collective.
ox_status ox_context_open_network(oxbow_context *context);
// Closes it if it has failed and no graph is left, so that the next may start afresh.
void ox_context_renew_network(oxbow_context *context);

// Notes the call that a job serves, which its files record: the arguments, which end with NULL, and
// the settings.
void ox_job_note_call(ox_job *job, const char *const *arguments, const ox_options *options);

#endif
