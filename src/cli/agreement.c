#include "cli/agreement.h"

#include <mpi.h>
#include <string.h>

// FNV-1a, with the text's ending.
static uint64_t add_text(uint64_t digest, const char *text) {
    for (size_t i = 0, length = strlen(text); i <= length; i++)
        digest = (digest ^ (unsigned char)text[i]) * 0x100000001b3;
    return digest;
}

// A path is taken as the file has it, since each rank's copy may be in another folder.
static uint64_t digest_of_study(const settings *given) {
    uint64_t digest = 0xcbf29ce484222325;
    for (size_t i = 0; i < given->count; i++) {
        const oxbow_setting *each = &given->list[i];
        if (each->file == NULL)
            continue;
        const char *slash = strrchr(each->file, '/');
        const size_t folder = slash != NULL ? (size_t)(slash + 1 - each->file) : 0;
        digest =
            add_text(add_text(digest, each->name),
                     each->value + (strncmp(each->value, each->file, folder) == 0 ? folder : 0));
    }
    return digest;
}

oxbow_status compare_settings(const settings *given, oxbow_status status) {
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const uint64_t own = digest_of_study(given);
    enum { FAILURES, FIRST_DIGEST, WORDS };
    uint64_t sums[WORDS] = {status != OXBOW_OK, rank == 0 ? own : 0};
    MPI_Allreduce(MPI_IN_PLACE, sums, WORDS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (status == OXBOW_BAD_INPUT && sums[FAILURES] < (uint64_t)ranks)
        return REFUSE("rank %d: %s", rank, oxbow_message_with_prefix("--"));
    if (sums[FAILURES] > 0 || sums[FIRST_DIGEST] == own)
        return status;
    return REFUSE("%s has other settings on rank %d than on rank 0. Ranks must share an input, or "
                  "have identical copies of it",
                  given->operand_count > 0 ? given->operands[0] : "the study", rank);
}
