#include "base/tuning.h"

ox_tuning_values ox_tuning = {
    .text_block_bytes = (size_t)4 << 20,
    .chunk_records = (size_t)4 << 20,
    .message_bytes = (size_t)1 << 30,
    .cooperative = true,
#ifndef NDEBUG
    .checking = true,
#endif
};
