// The parts of the CPU backend; kernels/backend.h says what each promises.
#ifndef OX_KERNELS_CPU_CPU_H
#define OX_KERNELS_CPU_CPU_H

#include "kernels/device.h"

// Loops shorter than this stay on one thread: waking the others would cost more.
enum { OX_CPU_GRAIN = 2048 };

ox_status ox_cpu_sort(ox_device *device, ox_pairs *pairs, ox_pairs *spare, uint64_t count,
                      uint32_t bits);
ox_status ox_cpu_scan(ox_device *device, uint64_t *values, uint64_t count);
ox_status ox_cpu_launch(ox_device *device, int step, const void *arguments, const ox_items *items);
ox_status ox_cpu_flood(ox_device *device, const struct ox_flood *flood);

#endif
