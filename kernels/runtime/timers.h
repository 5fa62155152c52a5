// Timing the stages of a device's work without waiting for it, and naming them for a profiler.
#ifndef OX_KERNELS_RUNTIME_TIMERS_H
#define OX_KERNELS_RUNTIME_TIMERS_H

#include "kernels/runtime/backend.h"

enum { OX_UNTIMED, OX_TIMERS = 16 };

// What the time between two stamps counts for.
typedef struct {
    uint8_t timer;
    bool is_exchange;
} ox_lap_kind;

typedef struct {
    // These only grow. They cover the work that has been waited for, up to the last change of
    // stage.
    double seconds[OX_TIMERS];
    double exchange_seconds; // of the timed stages, in transfers on the device's queue

    ox_lap_kind current;
    bool has_range;
    ox_lap_kind laps[OX_STAMPS]; // a ring, by the stamp that ends each
    uint32_t stamped, counted;
    double since; // for a host backend
} ox_timers;

// Work that is queued from now on belongs to this stage: an NVTX range of that name, unless it is
// NULL, whose time goes to `timer`. Stages do not nest.
void ox_device_enter_stage(struct ox_device *device, const char *name, uint32_t timer);
void ox_device_leave_stage(struct ox_device *device);

// These go around the queueing of a transfer, or of a wait for one.
void ox_device_enter_exchange(struct ox_device *device);
void ox_device_leave_exchange(struct ox_device *device);

#endif
