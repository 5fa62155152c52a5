// A team's private table of a number for each vertex, 0 by default.
#ifndef OX_KERNELS_STEPS_TABLE_H
#define OX_KERNELS_STEPS_TABLE_H

#include "kernels/lane.h"

// Direct, for the vertices from `first` to first + size - 1; or hashed, for fewer than `size`.
typedef struct {
    uint32_t *values;
    uint32_t *keys; // vertex + 1; NULL if direct
    ox_index first;
    uint32_t size; // a power of two if hashed
} ox_table;

// The team clears `words` of its fast memory together.
OX_ITEM void ox_table_clear(const ox_lane *lane, uint32_t words) {
    OX_TEAM_FOR (i, words, lane)
        lane->fast[i] = 0;
    ox_team_sync(lane);
}

// In the first `size` words of the team's fast memory.
OX_ITEM ox_table ox_table_direct(const ox_lane *lane, ox_index first, uint32_t size) {
    ox_table_clear(lane, size);
    const ox_table table = {lane->fast, NULL, first, size};
    return table;
}

// In the first 2 * size words of the team's fast memory.
OX_ITEM ox_table ox_table_hashed(const ox_lane *lane, uint32_t size) {
    ox_table_clear(lane, 2 * size);
    const ox_table table = {lane->fast, lane->fast + size, 0, size};
    return table;
}

// In a block's workspace, which is zero and must be left so.
OX_ITEM ox_table ox_table_in_workspace(const ox_lane *lane, uint32_t vertices) {
    const ox_table table = {lane->workspace, NULL, 0, vertices};
    return table;
}

OX_ITEM uint32_t ox_table_home(const ox_table *table, ox_index vertex) {
    return (vertex * 0x9e3779b1U >> 16) & (table->size - 1);
}

// The vertex's value, to change with the team's atomics.
OX_ITEM uint32_t *ox_table_claim(const ox_table *table, ox_index vertex, const ox_lane *lane) {
    if (table->keys == NULL)
        return &table->values[vertex - table->first];
    for (uint32_t at = ox_table_home(table, vertex);; at = (at + 1) & (table->size - 1)) {
        const uint32_t key = ox_team_cas32(lane, &table->keys[at], 0, vertex + 1);
        if (key == 0 || key == vertex + 1)
            return &table->values[at];
    }
}

// Only after the team has synchronised with all changes.
OX_ITEM uint32_t ox_table_get(const ox_table *table, ox_index vertex) {
    if (table->keys == NULL)
        return vertex - table->first < table->size ? table->values[vertex - table->first] : 0;
    for (uint32_t at = ox_table_home(table, vertex);; at = (at + 1) & (table->size - 1))
        if (table->keys[at] == 0 || table->keys[at] == vertex + 1)
            return table->values[at];
}

#endif
