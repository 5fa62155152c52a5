// The CPU's side of kernels/runtime/lane.h, which is the header to include. A team has one lane.
#ifndef OX_KERNELS_CPU_LANE_H
#define OX_KERNELS_CPU_LANE_H

#define OX_ITEM static inline
#define OX_READ(at) (*(at))
#define OX_ROLLED
#define OX_UNROLLED
#define OX_SIMD _Pragma("omp simd")
// Without the empty statement, gcc drops a function that only prefetches.
#define OX_PREFETCH(at)         \
    do {                        \
        __builtin_prefetch(at); \
        __asm__ volatile("");   \
    } while (0)
#define OX_IN_FLIGHT 1
#define OX_SIMD_DOUBLES OX_CPU_DOUBLES

typedef double ox_simd_index;

OX_ITEM uint32_t ox_count_bits(uint64_t word) {
    return (uint32_t)__builtin_popcountll(word);
}

OX_ITEM uint64_t ox_load64(const uint64_t *at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_load32(const uint32_t *at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}

OX_ITEM void ox_store32(uint32_t *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}

OX_ITEM void ox_store64(uint64_t *at, uint64_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}

ox_word128 ox_load128(const ox_word128 *at);
void ox_store128(ox_word128 *at, ox_word128 value);

OX_ITEM uint32_t ox_atomic_or32(uint32_t *at, uint32_t value) {
    return __atomic_fetch_or(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_atomic_swap32(uint32_t *at, uint32_t value) {
    return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_atomic_min32(uint32_t *at, uint32_t value) {
    uint32_t old = ox_load32(at);
    while (value < old &&
           !__atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

OX_ITEM uint32_t ox_atomic_add32(uint32_t *at, uint32_t value) {
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint64_t ox_atomic_add64(uint64_t *at, uint64_t value) {
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_aggregated_add32(uint32_t *counter, uint32_t amount) {
    return ox_atomic_add32(counter, amount);
}

OX_ITEM uint64_t ox_aggregated_add64(uint64_t *counter, uint64_t amount) {
    return ox_atomic_add64(counter, amount);
}

OX_ITEM uint64_t ox_atomic_or64(uint64_t *at, uint64_t value) {
    return __atomic_fetch_or(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint64_t ox_atomic_swap64(uint64_t *at, uint64_t value) {
    return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
}

OX_ITEM uint64_t ox_atomic_min64(uint64_t *at, uint64_t value) {
    uint64_t old = ox_load64(at);
    while (value < old &&
           !__atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

OX_ITEM uint64_t ox_atomic_max64(uint64_t *at, uint64_t value) {
    uint64_t old = ox_load64(at);
    while (value > old &&
           !__atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

OX_ITEM uint32_t ox_atomic_cas32(uint32_t *at, uint32_t expected, uint32_t value) {
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

OX_ITEM uint32_t ox_marks_get(const uint8_t *marks, uint32_t at) {
    return __atomic_load_n(marks + at, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_marks_set(uint8_t *marks, uint32_t at, uint32_t bits) {
    const uint32_t old = ox_marks_get(marks, at);
    return (old & bits) == bits ? old
                                : __atomic_fetch_or(marks + at, (uint8_t)bits, __ATOMIC_RELAXED);
}

OX_ITEM uint32_t ox_marks_clear(uint8_t *marks, uint32_t at, uint32_t bits) {
    return __atomic_fetch_and(marks + at, (uint8_t)~bits, __ATOMIC_RELAXED);
}

OX_ITEM bool ox_is_cancelled(const ox_lane *lane) {
    return ox_load32(lane->is_cancelled) != 0;
}

OX_ITEM uint32_t ox_lane_index(const ox_lane *lane) {
    return 0;
}

OX_ITEM uint32_t ox_lane_interleaved(const ox_lane *lane) {
    return 0;
}

OX_ITEM uint32_t ox_tile_interleaved(const ox_lane *lane) {
    return 0;
}

OX_ITEM uint32_t ox_team_size(const ox_lane *lane) {
    return 1;
}

OX_ITEM void ox_team_sync(const ox_lane *lane) {
}

OX_ITEM bool ox_team_any(const ox_lane *lane, bool flag) {
    return flag;
}

OX_ITEM uint64_t ox_team_min(const ox_lane *lane, uint64_t value) {
    return value;
}

OX_ITEM uint32_t ox_team_max32(const ox_lane *lane, uint32_t value) {
    return value;
}

OX_ITEM uint64_t ox_team_sum(const ox_lane *lane, uint64_t value) {
    return value;
}

OX_ITEM uint32_t ox_warp_count_before(const ox_lane *lane, bool flag) {
    return 0;
}

OX_ITEM uint32_t ox_team_add32(const ox_lane *lane, uint32_t *at, uint32_t value) {
    const uint32_t old = *at;
    *at = old + value;
    return old;
}

OX_ITEM uint32_t ox_team_or32(const ox_lane *lane, uint32_t *at, uint32_t bits) {
    const uint32_t old = *at;
    *at = old | bits;
    return old;
}

OX_ITEM void ox_team_and32(const ox_lane *lane, uint32_t *at, uint32_t bits) {
    *at &= bits;
}

OX_ITEM uint32_t ox_team_cas32(const ox_lane *lane, uint32_t *at, uint32_t expected,
                               uint32_t value) {
    const uint32_t old = *at;
    if (old == expected)
        *at = value;
    return old;
}

OX_ITEM uint64_t ox_team_load64(const ox_lane *lane, const uint64_t *at) {
    return *at;
}

OX_ITEM uint64_t ox_team_or64(const ox_lane *lane, uint64_t *at, uint64_t bits) {
    const uint64_t old = *at;
    *at = old | bits;
    return old;
}

OX_ITEM void ox_team_lower32(const ox_lane *lane, uint32_t *at, uint32_t value) {
    *at = OX_MIN(*at, value);
}

OX_ITEM uint64_t ox_team_lower64(const ox_lane *lane, uint64_t *at, uint64_t value) {
    const uint64_t old = *at;
    *at = OX_MIN(old, value);
    return old;
}

OX_ITEM uint32_t ox_team_sum_before(const ox_lane *lane, uint32_t value, uint32_t *total) {
    *total += value;
    return 0;
}

void ox_grid_sync(const ox_lane *lane);

// Numbers that a thread takes together: fewer shared cache lines against an even load.
enum { OX_GRID_RUN = 128 };

// NOLINTBEGIN(bugprone-macro-parentheses): `i` is a name to declare
#define OX_GRID_FOR(i, count, lane)                                      \
    for (uint64_t i = (uint64_t)(lane)->part * OX_GRID_RUN; i < (count); \
         i += 1 + ((i + 1) % OX_GRID_RUN == 0 ? ((lane)->parts - 1) * OX_GRID_RUN : 0))
// NOLINTEND(bugprone-macro-parentheses)
#define OX_GRID_ROUNDS OX_GRID_FOR

void ox_team_sort_row(const ox_lane *lane, ox_index *neighbours, uint32_t length, uint32_t bits);

// NOLINTBEGIN(bugprone-macro-parentheses): `neighbour` and `its_tag` are names to declare
#define OX_SHARE_RUNS(run, lane, neighbour, its_tag, ...)          \
    do {                                                           \
        const ox_run run_ = (run);                                 \
        __attribute__((unused)) const uint32_t its_tag = run_.tag; \
        for (uint32_t at_ = 0; at_ < run_.length; at_++) {         \
            const ox_index neighbour = run_.neighbours[at_];       \
            __VA_ARGS__;                                           \
        }                                                          \
    } while (0)

#define OX_SHARE_EDGES(run, word, lane, at, its_word, ...)        \
    do {                                                          \
        const ox_run run_ = (run);                                \
        __attribute__((unused)) const uint64_t its_word = (word); \
        for (uint32_t at_ = 0; at_ < run_.length; at_++) {        \
            const ox_index *at = run_.neighbours + at_;           \
            __VA_ARGS__;                                          \
        }                                                         \
    } while (0)

#define OX_BY_TILES(result, run, lane, its_run, tile, ...) \
    do {                                                   \
        const ox_run its_run = (run);                      \
        const ox_lane *tile = (lane);                      \
        if (its_run.length > 0)                            \
            (result) = __VA_ARGS__;                        \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
