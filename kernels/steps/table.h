// A team's private table of a number for each vertex, 0 by default.
#ifndef OX_KERNELS_STEPS_TABLE_H
#define OX_KERNELS_STEPS_TABLE_H

#include "kernels/lane.h"

// Bounds on what a table will be given: `count` vertices, with repeats, from `low` to below `end`.
typedef struct {
    uint64_t count;
    ox_index low, end;
} ox_spread;

// A direct table has a value for each vertex from `first`. A hashed one has keys beside its values.
// A thread's is a bag: a plain list of what was added, which needs no clearing.
typedef struct {
    uint32_t *values;
    uint32_t *keys; // vertex + 1
    bool is_hashed;
    ox_index first;
    uint32_t size;
    uint64_t sieve; // of a bag: bit v mod 64 is set for each vertex in it
} ox_table;

// Clearing a word is this many times cheaper than hashing a vertex.
enum { OX_TABLE_SPARSENESS = 16 };

// The words of the better table, given that `room` of them are fast.
OX_ITEM uint64_t ox_table_words(ox_spread spread, uint32_t room, const ox_lane *lane) {
    if (lane->tier == OX_THREAD || spread.count == 0)
        return spread.count;
    const uint64_t direct = spread.end - spread.low, hashed = 2 * (spread.count * 3 / 2 + 1);
    const bool is_cheap = direct <= room && direct <= OX_TABLE_SPARSENESS * (spread.count + 32);
    return is_cheap ? direct : OX_MIN(direct, hashed);
}

// The team makes a table together, of as many words as ox_table_words gave.
OX_ITEM ox_table ox_table_new(uint32_t *memory, uint32_t words, ox_spread spread,
                              const ox_lane *lane) {
    const bool is_hashed = words != spread.end - spread.low;
    const uint32_t size = lane->tier == OX_THREAD ? 0 : is_hashed ? words / 2 : words;
    const ox_table table = {memory, memory + size, is_hashed, spread.low, size, 0};
    OX_TEAM_FOR (i, lane->tier == OX_THREAD ? 0 : words, lane)
        memory[i] = 0;
    ox_team_sync(lane);
    return table;
}

OX_ITEM uint32_t ox_table_home(const ox_table *table, ox_index vertex) {
    return (uint32_t)((uint64_t)(vertex * 0x9e3779b1U) * table->size >> 32);
}

OX_ITEM uint32_t ox_table_next(const ox_table *table, uint32_t slot) {
    return slot + 1 == table->size ? 0 : slot + 1;
}

// The vertex's value, to change with the team's atomics. Not for a bag.
OX_ITEM uint32_t *ox_table_claim(const ox_table *table, ox_index vertex, const ox_lane *lane) {
    if (!table->is_hashed)
        return &table->values[vertex - table->first];
    for (uint32_t at = ox_table_home(table, vertex);; at = ox_table_next(table, at)) {
        const uint32_t key = ox_team_cas32(lane, &table->keys[at], 0, vertex + 1);
        if (key == 0 || key == vertex + 1)
            return &table->values[at];
    }
}

OX_ITEM void ox_table_add_one(ox_table *table, ox_index vertex, const ox_lane *lane) {
    if (lane->tier != OX_THREAD) {
        ox_team_add32(lane, ox_table_claim(table, vertex, lane), 1);
        return;
    }
    table->values[table->size++] = vertex;
    table->sieve |= (uint64_t)1 << vertex % 64;
}

// Only after the team has synchronised with all changes. The table must have had some words.
OX_ITEM uint32_t ox_table_get(const ox_table *table, ox_index vertex, const ox_lane *lane) {
    if (lane->tier == OX_THREAD) {
        uint32_t copies = 0;
        for (uint32_t i = 0, size = table->sieve >> vertex % 64 & 1 ? table->size : 0; i < size;
             i++)
            copies += table->values[i] == vertex;
        return copies;
    }
    if (!table->is_hashed)
        return vertex - table->first < table->size ? table->values[vertex - table->first] : 0;
    for (uint32_t at = ox_table_home(table, vertex);; at = ox_table_next(table, at))
        if (table->keys[at] == 0 || table->keys[at] == vertex + 1)
            return table->values[at];
}

// The value in a slot, and if that is not 0 its vertex. A bag may list a vertex in several.
OX_ITEM uint32_t ox_table_slot(const ox_table *table, uint32_t slot, ox_index *vertex,
                               const ox_lane *lane) {
    if (slot >= table->size)
        return 0;
    *vertex = lane->tier == OX_THREAD ? table->values[slot]
              : table->is_hashed      ? table->keys[slot] - 1
                                      : table->first + slot;
    return lane->tier == OX_THREAD ? 1 : table->values[slot];
}

#endif
