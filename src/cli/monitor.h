// A thread that shows how far a long computation has come, and how long it may still take.
#ifndef OX_CLI_MONITOR_H
#define OX_CLI_MONITOR_H

#include <pthread.h>

#include "base/meter.h"
#include "base/status.h"

// Start it zeroed. It must not move while it runs.
typedef struct {
    const ox_meter *meter; // NULL unless it runs
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping;
} ox_monitor;

ox_status ox_monitor_start(ox_monitor *monitor, const ox_meter *meter);
// Safe if it never started.
void ox_monitor_stop(ox_monitor *monitor);

#endif
