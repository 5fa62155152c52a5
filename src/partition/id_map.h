// Growing an id map, whose arrays are resident device memory.
#ifndef OX_PARTITION_ID_MAP_H
#define OX_PARTITION_ID_MAP_H

#include "kernels/partition/id_map.h"
#include "kernels/runtime/device.h"

// Empties an id map, which starts zeroed. It keeps its memory.
void ox_id_map_clear(ox_device *device, ox_id_map *id_map);
void ox_id_map_free(ox_device *device, ox_id_map *id_map);

// Rebuilds the hash table from the names.
void ox_id_map_rehash(ox_device *device, ox_id_map *id_map);

// Appends, in ascending order, those of `count` names on the device that are new. The names may
// repeat, and OX_NO_NAME is skipped.
ox_status ox_id_map_add(ox_device *device, ox_id_map *id_map, const ox_name *names, uint64_t count);

// How many vertices to make room for, so that arrays over a growing number seldom grow.
ox_index ox_room_for(ox_index count);

#endif
