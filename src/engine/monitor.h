// A thread that tells the caller how far a long computation has come, and cancels it if asked.
#ifndef OX_ENGINE_MONITOR_H
#define OX_ENGINE_MONITOR_H

#include "engine/context.h"

// Start it zeroed.
typedef struct {
    ox_context *context;
    ox_device *device; // NULL while there is no thread
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_active, stopping;
} ox_monitor;

// A context without a progress callback needs no thread. The monitor must not move, and starts
// paused. Stopping is safe after a failed start.
ox_status ox_monitor_start(ox_monitor *monitor, ox_context *context, ox_device *device);
void ox_monitor_stop(ox_monitor *monitor);

// The callback is called only between these. Pausing makes a device that was cancelled usable
// again.
void ox_monitor_resume(ox_monitor *monitor);
void ox_monitor_pause(ox_monitor *monitor);

#endif
