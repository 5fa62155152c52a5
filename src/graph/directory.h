// Growing a directory of names on the device.
#ifndef OX_GRAPH_DIRECTORY_H
#define OX_GRAPH_DIRECTORY_H

#include "kernels/device.h"
#include "kernels/slice.h"

// Empties a directory, which starts zeroed. It keeps its memory.
void ox_directory_clear(ox_device *device, ox_directory *directory);
void ox_directory_free(ox_device *device, ox_directory *directory);

// Makes the table afresh, from the names.
void ox_directory_enter_all(ox_device *device, ox_directory *directory);

// Appends, in ascending order, those of `count` names on the device that are new. The names may
// repeat, and OX_NO_NAME is skipped.
ox_status ox_directory_add(ox_device *device, ox_directory *directory, const ox_name *names,
                           uint64_t count);

// How many vertices to make room for, so that arrays over a growing number seldom grow.
ox_index ox_room_for(ox_index count);

#endif
