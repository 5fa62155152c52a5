// The device's side of a ghost exchange; see src/graph/ghost_exchange.h.
//
// A round is one message to every other rank: a header, and as many records as it has room for.
// An analytic's kernel *posts* records, ox_ghost_exchange_seal then writes the headers, and once
// the messages have crossed, ox_ghost_exchange_reduce reads those that came.
#ifndef OX_KERNELS_GRAPH_GHOST_EXCHANGE_H
#define OX_KERNELS_GRAPH_GHOST_EXCHANGE_H

#include "kernels/graph/local_graph.h"
#include "kernels/runtime/lane.h"

typedef struct {
    uint64_t bytes;    // of the message, with this header
    uint64_t demand;   // the sender's for this receiver, as in ox_peer
    uint64_t most;     // its greatest for any
    uint64_t deferred; // its records of this round that found no room, for any
    uint64_t has_failed;
    ox_piggyback totals;
} ox_message_header;

// What a rank keeps of each rank, in records.
typedef struct {
    uint32_t capacity;         // of the message to it
    uint32_t posted, deferred; // in this round; those posted beyond the capacity are deferred too
    uint32_t demand;           // the most of both in one round, since the host last looked
    uint32_t its_demand;       // for this rank
    uint32_t first;            // of its message, among all that have arrived
} ox_peer;

// Of the last round.
typedef struct {
    ox_piggyback own;    // the analytic sets it before each round
    ox_piggyback totals; // this and the next three are over all ranks
    uint64_t deferred, most_demand, has_failed;
    uint32_t arrived; // records
} ox_round_report;

// All on the device.
typedef struct {
    char *outgoing, *incoming; // the messages, by rank
    uint64_t stride;           // between them, in bytes
    uint32_t words;            // of a record
    uint32_t rank, ranks;
    ox_round_report *report;
    ox_peer *peers;
} ox_mailbox;

OX_ITEM ox_message_header *ox_message_at(const ox_mailbox *mailbox, char *messages, uint32_t rank) {
    return (ox_message_header *)(messages + rank * mailbox->stride);
}

OX_ITEM uint64_t *ox_message_record(const ox_mailbox *mailbox, ox_message_header *message,
                                    uint64_t i) {
    return (uint64_t *)(message + 1) + i * mailbox->words;
}

// Returns false if the message is full: the record must be posted again in a later round.
OX_ITEM bool ox_post(const ox_mailbox *mailbox, uint32_t rank, const uint64_t *record) {
    ox_peer *peer = &mailbox->peers[rank];
    const uint32_t at = ox_aggregated_add32(&peer->posted, 1);
    if (at >= peer->capacity)
        return false;
    uint64_t *copy =
        ox_message_record(mailbox, ox_message_at(mailbox, mailbox->outgoing, rank), at);
    for (uint32_t word = 0; word < mailbox->words; word++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the record has those words
        copy[word] = record[word];
    return true;
}

// The same to each mirror rank of an owned vertex. After false, some may get it twice. It takes no
// room beyond the first message that is full, so some record always gets through to all.
OX_ITEM bool ox_post_to_mirrors(const ox_mailbox *mailbox, const ox_local_graph *local,
                                ox_index vertex, const uint64_t *record) {
    bool fits = true;
    for (uint64_t mask = local->mirror_ranks[vertex]; mask != 0; mask &= mask - 1) {
        for (uint32_t rank = ox_lowest_bit(mask); rank < mailbox->ranks; rank += 64) {
            if (rank == mailbox->rank)
                continue;
            if (fits)
                fits = ox_post(mailbox, rank, record);
            else
                ox_aggregated_add32(&mailbox->peers[rank].deferred, 1);
        }
    }
    return fits;
}

// Record number i of those that have arrived.
OX_ITEM uint64_t *ox_arrived(const ox_mailbox *mailbox, uint64_t i) {
    uint32_t low = 0, high = mailbox->ranks;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        if (mailbox->peers[middle].first <= i)
            low = middle;
        else
            high = middle;
    }
    return ox_message_record(mailbox, ox_message_at(mailbox, mailbox->incoming, low),
                             i - mailbox->peers[low].first);
}

typedef struct {
    ox_mailbox mailbox; // the outgoing headers and the peers are written
    bool has_failed;
} ox_ghost_exchange_seal_work;

// One team item.
OX_ITEM bool ox_ghost_exchange_seal(const ox_ghost_exchange_seal_work *work, uint64_t item,
                                    ox_lane *lane) {
    const ox_mailbox *mailbox = &work->mailbox;
    if (lane->tier == OX_THREAD)
        return false;
    uint64_t deferred = 0;
    uint32_t most = 0;
    OX_TEAM_FOR (rank, mailbox->ranks, lane) {
        ox_peer *peer = &mailbox->peers[rank];
        const uint32_t wanted = peer->posted + peer->deferred;
        peer->posted = OX_MIN(peer->posted, peer->capacity);
        peer->demand = OX_MAX(peer->demand, wanted);
        deferred += wanted - peer->posted;
        most = OX_MAX(most, peer->demand);
    }
    deferred = ox_team_sum(lane, deferred);
    most = ox_team_max32(lane, most);
    OX_TEAM_FOR (rank, mailbox->ranks, lane) {
        ox_peer *peer = &mailbox->peers[rank];
        const ox_message_header header = {
            sizeof(ox_message_header) + (uint64_t)peer->posted * mailbox->words * sizeof(uint64_t),
            peer->demand,
            most,
            deferred,
            work->has_failed,
            mailbox->report->own};
        *ox_message_at(mailbox, mailbox->outgoing, rank) = header;
        peer->posted = peer->deferred = 0;
    }
    return true;
}

// One item. Writes the report, and where each peer's records are. A rank's message to itself stays
// where it is.
OX_ITEM void ox_ghost_exchange_reduce(const ox_mailbox *mailbox, uint64_t item, ox_lane *lane) {
    ox_round_report report = {{{0}, {0}}, {{0}, {0}}, 0, 0, 0, 0};
    for (uint32_t rank = 0; rank < mailbox->ranks; rank++) {
        const ox_message_header header = *ox_message_at(
            mailbox, rank == mailbox->rank ? mailbox->outgoing : mailbox->incoming, rank);
        ox_piggyback_add(&report.totals, &header.totals);
        report.deferred += header.deferred;
        report.most_demand = OX_MAX(report.most_demand, header.most);
        report.has_failed |= header.has_failed;
        mailbox->peers[rank].its_demand = (uint32_t)header.demand;
        mailbox->peers[rank].first = report.arrived;
        report.arrived +=
            (uint32_t)((header.bytes - sizeof header) / sizeof(uint64_t)) / mailbox->words;
    }
    *mailbox->report = report;
}

#endif
