// Host memory. Release it with free().
#ifndef OX_BASE_MEMORY_H
#define OX_BASE_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

#include "base/status.h"

// Fails with a message that says how much was needed, and what to try.
ox_status ox_out_of_memory(size_t count, size_t item_bytes);

// Zeroed room for `count` items, or NULL with the message set.
void *ox_allocate(size_t count, size_t item_bytes);

// Makes the array at `*pointer`, of `*capacity` items, hold at least `needed`. It keeps its
// contents, on failure too.
ox_status ox_reserve(void *pointer, size_t *capacity, size_t needed, size_t item_bytes);

// Has the threads bring in the pages of a large array that is about to be filled, as huge pages if
// the system allows. The contents are lost.
void ox_populate(void *memory, size_t bytes);

// The most memory that this process has had resident.
size_t ox_peak_host_bytes(void);

// For qsort and bsearch: orders by a first 64-bit word, unsigned. Names order that way too.
int ox_by_word(const void *a, const void *b);

// Sorts records of `words` such words by their first `keys`.
void ox_sort_by_words(uint64_t *records, size_t count, size_t words, size_t keys);

// Both return from the caller when memory runs out.
#define OX_NEW(pointer, count)                                \
    do {                                                      \
        (pointer) = ox_allocate((count), sizeof(*(pointer))); \
        if ((pointer) == NULL)                                \
            return OX_FAILED;                                 \
    } while (0)
#define OX_RESERVE(pointer, capacity, needed) \
    OX_TRY(ox_reserve((void *)&(pointer), &(capacity), (needed), sizeof(*(pointer))))

#endif
