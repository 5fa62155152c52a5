#include "base/clock.h"
#include "kernels/runtime/device.h"

// ox_device_wait adds up the laps of a backend that queues its work.
static void end_lap(ox_device *device, ox_lap_kind next) {
    ox_timers *timers = &device->timers;
    const ox_lap_kind ended = timers->current;
    timers->current = next;
    if (ended.timer == OX_UNTIMED && next.timer == OX_UNTIMED)
        return;
    if (device->backend->stamp == NULL) {
        timers->seconds[ended.timer] += ox_lap(&timers->since);
        return;
    }
    if (timers->stamped - timers->counted == OX_STAMPS - 1)
        ox_device_wait(device);
    if (device->status != OX_OK)
        return;
    timers->laps[timers->stamped % OX_STAMPS] = ended;
    ox_device_note(device, device->backend->stamp(device, timers->stamped++ % OX_STAMPS));
}

static void annotate(const ox_device *device, const char *range) {
    if (device->backend->annotate != NULL)
        device->backend->annotate(range);
}

void ox_device_enter_stage(ox_device *device, const char *name, uint32_t timer) {
    end_lap(device, (ox_lap_kind){(uint8_t)timer, false});
    if (device->timers.has_range)
        annotate(device, NULL);
    device->timers.has_range = name != NULL;
    if (name != NULL)
        annotate(device, name);
}

void ox_device_leave_stage(ox_device *device) {
    ox_device_enter_stage(device, NULL, OX_UNTIMED);
}

void ox_device_enter_exchange(ox_device *device) {
    annotate(device, "exchange");
    end_lap(device, (ox_lap_kind){device->timers.current.timer, true});
}

void ox_device_leave_exchange(ox_device *device) {
    end_lap(device, (ox_lap_kind){device->timers.current.timer, false});
    annotate(device, NULL);
}
