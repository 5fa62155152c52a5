#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/show.h"

ox_status ox_out_of_memory(size_t count, size_t item_bytes) {
    return OX_FAIL("out of host memory: %s more was needed; use more nodes, or ask for more memory",
                   ox_show_bytes((double)count * (double)item_bytes).text);
}

void *ox_allocate(size_t count, size_t item_bytes) {
    void *memory = calloc(OX_MAX(count, 1), item_bytes);
    if (memory == NULL)
        ox_out_of_memory(count, item_bytes);
    return memory;
}

// A block this large is a mapping of its own. Advice for all of it keeps it one, which realloc can
// move.
static void prefer_huge_pages(void *memory, size_t bytes) {
    enum { OWN_MAPPING = 32 << 20 };
    if (bytes < OWN_MAPPING)
        return;
    const size_t head = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - head, malloc_usable_size(memory) + head, MADV_HUGEPAGE);
}

ox_status ox_reserve(void *pointer, size_t *capacity, size_t needed, size_t item_bytes) {
    if (needed <= *capacity)
        return OX_OK;
    const size_t count = OX_MAX(needed, *capacity + *capacity / 2 + 16);
    void *memory;
    memcpy((void *)&memory, pointer, sizeof memory);
    memory = count > SIZE_MAX / item_bytes ? NULL : realloc(memory, count * item_bytes);
    if (memory == NULL)
        return ox_out_of_memory(count, item_bytes);
    prefer_huge_pages(memory, count * item_bytes);
    memcpy(pointer, (const void *)&memory, sizeof memory);
    *capacity = count;
    return OX_OK;
}

void ox_populate(void *memory, size_t bytes) {
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    if (bytes < 4 * (size_t)HUGE_PAGE)
        return;
    char *first = (char *)memory + (HUGE_PAGE - (uintptr_t)memory % HUGE_PAGE);
    bytes = (bytes - HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE;
    madvise(first, bytes, MADV_HUGEPAGE);
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PAGE)
        first[at] = 0;
}

// Not getrusage, whose peak carries over from the process that started this one.
size_t ox_peak_host_bytes(void) {
    static const char key[] = "VmHWM:";
    size_t kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (status == NULL)
        return 0;
    for (char line[256]; kibibytes == 0 && fgets(line, sizeof line, status) != NULL;)
        if (strncmp(line, key, sizeof key - 1) == 0)
            kibibytes = strtoull(line + sizeof key - 1, NULL, 10);
    fclose(status);
    return kibibytes << 10;
}

int ox_by_word(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static int by_words(const void *a, const void *b, void *keys) {
    int order = 0;
    for (size_t word = 0; word < *(const size_t *)keys && order == 0; word++)
        order = ox_by_word((const uint64_t *)a + word, (const uint64_t *)b + word);
    return order;
}

void ox_sort_by_words(uint64_t *records, size_t count, size_t words, size_t keys) {
    if (count > 0)
        qsort_r(records, count, words * sizeof *records, by_words, &keys);
}
