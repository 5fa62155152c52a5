// Checks of the arguments of public functions.
#ifndef OX_API_ARGUMENTS_H
#define OX_API_ARGUMENTS_H

#include "include/oxbow.h"
#include "mpi/comm.h"

// Returns from a public function if its handle is NULL. No other rank can be told of that.
#define OX_REQUIRE_HANDLE(handle)                                                    \
    do {                                                                             \
        if ((handle) == NULL)                                                        \
            return (oxbow_status)OX_REFUSE("%s: the " #handle " is NULL", __func__); \
    } while (0)

// Refuses a NULL pointer. `what` follows "the" in the message.
static inline ox_status ox_require(const void *pointer, const char *what) {
    return pointer != NULL ? OX_OK : OX_REFUSE("the %s is missing", what);
}

// The arguments that every rank must pass alike. Any may be NULL.
typedef struct {
    const char *name, *value;
    const oxbow_setting *settings;
    const int64_t *vertices;
    size_t count;
} ox_common_arguments;

// Refuses them, naming a rank, unless all ranks have the same. Collective.
ox_status ox_compare_arguments(ox_comm *comm, ox_common_arguments given);

#endif
