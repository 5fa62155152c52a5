#include "base/tuning.h"

#include <stdlib.h>

#ifdef NDEBUG
static const bool IS_DEBUG_BUILD = false;
#else
static const bool IS_DEBUG_BUILD = true;
#endif

ox_tuning ox_default_tuning(void) {
    const char *check = getenv("OXBOW_CHECK");
    const char *large_batch = getenv("OXBOW_LARGE_BATCH");
    return (ox_tuning){.text_block_bytes = (size_t)4 << 20,
                       .chunk_records = (size_t)4 << 20,
                       .message_bytes = (size_t)1 << 30,
                       .large_batch =
                           large_batch != NULL ? strtoull(large_batch, NULL, 10) : (size_t)1 << 16,
                       .cooperative = true,
                       .checking = check != NULL ? strcmp(check, "1") == 0 : IS_DEBUG_BUILD};
}
