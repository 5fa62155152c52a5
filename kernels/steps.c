#include "kernels/steps.h"

void ox_device_launch(ox_device *device, ox_step step, const void *arguments, ox_items items) {
    if (device->status != OX_OK || items.count == 0)
        return;
    const ox_frame frame = ox_scratch_frame(device);
    ox_device_note(device, device->backend->launch(device, (int)step, arguments, &items));
    ox_scratch_release(device, frame);
}

void ox_device_flood(ox_device *device, const ox_flood *flood) {
    if (device->status != OX_OK)
        return;
    ox_device_fill(device, flood->counters->rounds, 0, sizeof flood->counters->rounds);
    const ox_frame frame = ox_scratch_frame(device);
    ox_device_note(device, device->backend->flood(device, flood));
    ox_scratch_release(device, frame);
}
