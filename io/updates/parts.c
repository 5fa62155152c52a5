#include "io/updates/parts.h"

#include "base/memory.h"

void ox_parts_free(ox_parts *parts) {
    ox_parsed_batch_free(&parts->part);
    ox_input_close(&parts->input);
}

// Passes whole pieces, until `*changes` has reached `goal`.
static size_t pass_pieces(const ox_deferred *deferred, size_t offset, uint64_t *changes,
                          uint64_t goal) {
    for (; *changes < goal; offset = ox_piece_end(deferred, offset))
        *changes += ox_piece_at(deferred, offset)->changes;
    return offset;
}

// The first rank keeps an even share, or what it has parsed if that is more. Sets `goal` to the
// changes that this rank is to have. Collective.
static ox_status scatter(ox_comm *comm, ox_parsed_batch *batch, uint64_t *goal) {
    ox_deferred *deferred = &batch->deferred;
    const uint64_t ranks = (uint64_t)comm->ranks, total = ox_batch_changes(batch);
    uint64_t *bytes, changes = batch->lines.changes.count;
    OX_NEW(bytes, ranks);
    const size_t kept_bytes = pass_pieces(deferred, 0, &changes, total / ranks);
    const uint64_t kept = changes;
    for (size_t rank = 1, offset = kept_bytes; rank < ranks; offset += bytes[rank++])
        bytes[rank] = pass_pieces(deferred, offset, &changes,
                                  kept + ox_share_start(total - kept, rank, ranks - 1)) -
                      offset;
    ox_gathered mine;
    const ox_status status =
        ox_comm_alltoallv(comm, ox_text_string(&deferred->pieces) + kept_bytes, bytes, &mine);
    free(bytes);
    OX_TRY(status);
    *goal = comm->rank == 0 ? kept : UINT64_MAX;
    if (comm->rank == 0) {
        free(mine.data);
        return OX_OK;
    }
    ox_text_free(&deferred->pieces);
    deferred->pieces = (ox_text){mine.data, mine.bytes, mine.bytes + 1, OX_OK};
    return OX_OK;
}

// Sends each label to a rank that its key chooses. Collective.
static ox_status exchange_labels(ox_comm *comm, const ox_change_lines *lines, ox_text *lists,
                                 uint64_t *bytes, ox_gathered *arrived) {
    const ox_text *const sets[] = {&lines->inserted.text, &lines->others.text};
    for (size_t i = 0; i < OX_COUNT_OF(sets); i++)
        OX_EACH_STRING (label, sets[i]) // by the high bits, since a set goes by the low ones
            ox_text_add_string(&lists[(ox_key_of(ox_span_of(label)) >> 32) % comm->ranks], label);
    for (int rank = 0; rank < comm->ranks; rank++) {
        OX_TRY(lists[rank].status);
        bytes[rank] = lists[rank].length;
        if (rank > 0)
            ox_text_add_bytes(&lists[0], ox_text_string(&lists[rank]), lists[rank].length);
    }
    OX_TRY(lists[0].status);
    return ox_comm_alltoallv(comm, lists[0].data, bytes, arrived);
}

// Sets `is_in_doubt` on some rank if labels of two parts have one key. Collective.
static ox_status compare_labels(ox_comm *comm, const ox_change_lines *lines, bool *is_in_doubt) {
    ox_text *lists = ox_allocate((size_t)comm->ranks, sizeof *lists);
    uint64_t *bytes = ox_allocate((size_t)comm->ranks, sizeof *bytes);
    ox_gathered arrived = {0};
    const ox_status status = lists != NULL && bytes != NULL
                                 ? exchange_labels(comm, lines, lists, bytes, &arrived)
                                 : OX_FAILED;
    for (int rank = 0; rank < comm->ranks && lists != NULL; rank++)
        ox_text_free(&lists[rank]);
    free(lists);
    free(bytes);
    ox_label_set labels = {0};
    *is_in_doubt = ox_labels_add_all(
                       &labels, &(ox_text){.data = arrived.data, .length = arrived.bytes}) != OX_OK;
    ox_labels_free(&labels);
    free(arrived.data);
    return status;
}

// Collective.
static ox_status on_any_rank(ox_comm *comm, bool *is_so) {
    uint64_t word = *is_so;
    OX_TRY(ox_comm_allreduce(comm, &word, 0, 1));
    *is_so = word != 0;
    return OX_OK;
}

ox_status ox_parts_parse(ox_parts *parts, ox_parsed_batch *batch, ox_status *verdict) {
    ox_comm *comm = parts->comm;
    uint64_t goal;
    OX_TRY(scatter(comm, batch, &goal));
    *verdict = ox_input_parse_deferred(&parts->input, parts->settings, batch, goal);
    bool is_in_doubt = *verdict != OX_OK;
    OX_TRY(on_any_rank(comm, &is_in_doubt));
    if (!is_in_doubt && parts->settings.rules.is_text) {
        OX_TRY(compare_labels(comm, &batch->lines, &is_in_doubt));
        OX_TRY(on_any_rank(comm, &is_in_doubt));
    }
    if (!is_in_doubt)
        return OX_OK;
    if (comm->rank != 0)
        ox_parsed_batch_clear(batch);
    else if (*verdict == OX_OK)
        *verdict = ox_input_parse_deferred(&parts->input, parts->settings, batch, UINT64_MAX);
    uint64_t word = comm->rank == 0 ? (uint64_t)*verdict : 0;
    OX_TRY(ox_comm_allreduce(comm, &word, 1, 0));
    *verdict = (ox_status)word;
    return OX_OK;
}

ox_status ox_parts_gather_digests(const ox_parts *parts, const ox_parsed_batch *batch,
                                  ox_gathered *digests) {
    const ox_changes *changes = &batch->lines.changes;
    const size_t ranks = (size_t)parts->comm->ranks,
                 first = parts->comm->rank == 0 ? parts->settings.defers_after : 0,
                 count = changes->count - first;
    uint64_t *bytes;
    OX_NEW(bytes, ranks + count);
    uint64_t *mine = bytes + ranks;
    for (size_t i = 0; i < count; i++)
        mine[i] = ox_digest_of(ox_changes_at(changes, first + i), changes->words * sizeof *mine);
    bytes[0] = count * sizeof *mine;
    const ox_status status = ox_comm_alltoallv(parts->comm, mine, bytes, digests);
    free(bytes);
    return status;
}
