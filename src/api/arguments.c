#include "api/arguments.h"

#include "io/streams/digest.h"

static uint64_t digest_of_pair(const char *name, const char *value) {
    const uint64_t both[] = {name != NULL ? ox_digest_of(name, strlen(name)) : 0,
                             value != NULL ? ox_digest_of(value, strlen(value)) : 0};
    return ox_digest_of(both, sizeof both);
}

ox_status ox_compare_arguments(ox_comm *comm, ox_common_arguments given) {
    if (comm->ranks == 1)
        return OX_OK;
    uint64_t words = digest_of_pair(given.name, given.value);
    for (const oxbow_setting *each = given.settings; each != NULL && each->name != NULL; each++)
        words += digest_of_pair(each->name, each->value);
    const uint64_t vertices =
        given.count > 0 ? ox_digest_of(given.vertices, given.count * sizeof *given.vertices) : 0;
    uint64_t first[] = {comm->rank == 0 ? words : 0, comm->rank == 0 ? vertices : 0};
    OX_TRY(ox_comm_allreduce(comm, first, OX_COUNT_OF(first), 0));
    return ox_comm_agree(
        comm, first[0] == words && first[1] == vertices
                  ? OX_OK
                  : OX_REFUSE("rank %d passes other %s than rank 0; all ranks must pass the same",
                              comm->rank, first[0] == words ? "vertices" : "arguments"));
}
