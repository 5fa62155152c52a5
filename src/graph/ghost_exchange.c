#include "graph/ghost_exchange.h"

#include "base/memory.h"
#include "kernels/graph/kernels.h"

// Capacities are in bytes, with the header. They last in the network from one exchange to the next.
enum {
    LEAST_CAPACITY = 1 << 10,  // to any rank: padding against rounds for a first few records
    CHEAP_CAPACITY = 96 << 10, // about a microsecond of a transfer, so not worth shrinking
    SHRINKING_DIVISOR = 4,     // of a larger one, at each wait
    MOST_BYTES = 32 << 20,     // of a rank's messages together: memory against rounds
    ROUNDS_A_WAIT = 4,         // fewer waits against empty rounds at the end
};

static uint64_t record_bytes(const ox_ghost_exchange *self) {
    return self->mailbox.words * sizeof(uint64_t);
}

static uint64_t records_in(const ox_ghost_exchange *self, uint64_t capacity) {
    return (capacity - sizeof(ox_message_header)) / record_bytes(self);
}

// The capacity that follows `old`, for twice the demand. It never falls as either rises, so the
// greatest demand gives the greatest capacity.
static uint64_t fit_capacity(const ox_ghost_exchange *self, uint64_t old, uint64_t demand) {
    const ox_comm *comm = self->network->comm;
    const uint64_t least = ox_network_pads(self->network) ? LEAST_CAPACITY : CHEAP_CAPACITY;
    const uint64_t kept = OX_MAX(old / SHRINKING_DIVISOR, OX_MIN(old, CHEAP_CAPACITY));
    const uint64_t wanted = OX_MAX(OX_MAX(kept, least), 2 * demand * record_bytes(self));
    const uint64_t most = OX_MIN(OX_MAX(MOST_BYTES / (uint64_t)comm->ranks, LEAST_CAPACITY),
                                 sizeof(ox_message_header) + comm->tuning.message_bytes);
    return OX_MIN(wanted, most) / sizeof(uint64_t) * sizeof(uint64_t);
}

static size_t peers_bytes(const ox_ghost_exchange *self) {
    return self->mailbox.ranks * sizeof(ox_peer);
}

static size_t state_bytes(const ox_ghost_exchange *self) {
    return sizeof(ox_round_report) + peers_bytes(self);
}

// Fits the capacities to the demands in the host's copy, and starts the peers afresh on the device.
// Unless messages are padded, a capacity costs nothing, and all have the greatest.
static void fit_capacities(ox_ghost_exchange *self) {
    ox_network *network = self->network;
    ox_peer *peers = (ox_peer *)(self->on_host + sizeof(ox_round_report));
    const bool pads = ox_network_pads(network);
    const uint64_t most = network->most_capacity =
        fit_capacity(self, network->most_capacity, self->report.most_demand);
    for (uint32_t rank = 0; rank < self->mailbox.ranks; rank++) {
        uint64_t *to = &network->send_capacities[rank], *from = &network->receive_capacities[rank];
        *to = pads ? fit_capacity(self, *to, peers[rank].demand) : most;
        *from = pads ? fit_capacity(self, *from, peers[rank].its_demand) : most;
        peers[rank] = (ox_peer){.capacity = (uint32_t)records_in(self, *to)};
    }
    const ox_status stuck = ox_device_persevere(network->device);
    ox_device_copy(network->device, self->mailbox.peers, peers, peers_bytes(self));
    ox_device_relent(network->device, stuck);
}

// Collective.
static ox_status allocate_messages(ox_ghost_exchange *self) {
    ox_network *network = self->network;
    ox_mailbox *mailbox = &self->mailbox;
    ox_scratch_release(network->device, self->messages_frame);
    mailbox->stride = OX_MAX(network->most_capacity, fit_capacity(self, CHEAP_CAPACITY, 0));
    mailbox->outgoing = ox_scratch(network->device, mailbox->ranks * mailbox->stride);
    mailbox->incoming = ox_scratch(network->device, mailbox->ranks * mailbox->stride);
    self->messages = (ox_messages){mailbox->outgoing, mailbox->incoming, mailbox->stride, false};
    ox_status status = ox_device_status(network->device);
    if (status == OX_OK)
        status = ox_network_reserve(network, mailbox->stride);
    return ox_comm_agree(network->comm, status);
}

// The ranks agree before any changes a capacity, which must stay the same at both ends.
ox_status ox_ghost_exchange_open(ox_ghost_exchange *exchange, ox_network *network, uint32_t words) {
    ox_device *device = network->device;
    *exchange = (ox_ghost_exchange){.network = network,
                                    .mailbox = {.words = words,
                                                .rank = (uint32_t)network->comm->rank,
                                                .ranks = (uint32_t)network->comm->ranks},
                                    .frame = ox_scratch_frame(device)};
    const size_t bytes = state_bytes(exchange) + OX_MOST_COUNTER_BYTES;
    OX_NEW(exchange->on_host, bytes);
    exchange->mailbox.report = ox_scratch_zeroed(device, bytes);
    OX_TRY(ox_device_status(device));
    exchange->mailbox.peers = (ox_peer *)(exchange->mailbox.report + 1);
    exchange->messages_frame = ox_scratch_frame(device);
    OX_TRY(allocate_messages(exchange));
    fit_capacities(exchange);
    return OX_OK;
}

void ox_ghost_exchange_close(ox_ghost_exchange *exchange) {
    ox_scratch_release(exchange->network->device, exchange->frame);
    free(exchange->on_host);
}

void ox_ghost_exchange_begin(ox_ghost_exchange *exchange, bool overlaps) {
    ox_device *device = exchange->network->device;
    if (exchange->is_broken)
        return;
    const ox_status stuck = ox_device_persevere(device);
    const ox_ghost_exchange_seal_work seal = {exchange->mailbox, stuck != OX_OK};
    OX_LAUNCH(device, ghost_exchange_seal, &seal, .count = 1);
    exchange->messages.overlaps = overlaps;
    ox_network_begin_round(exchange->network, &exchange->messages);
    exchange->is_broken = device->status != OX_OK;
    ox_device_relent(device, stuck);
}

void ox_ghost_exchange_end(ox_ghost_exchange *exchange) {
    ox_device *device = exchange->network->device;
    if (exchange->is_broken)
        return;
    const ox_status stuck = ox_device_persevere(device);
    ox_network_end_round(exchange->network, &exchange->messages);
    OX_LAUNCH(device, ghost_exchange_reduce, &exchange->mailbox, .count = 1);
    exchange->is_broken = device->status != OX_OK;
    ox_device_relent(device, stuck);
}

ox_items ox_ghost_exchange_arrivals(const ox_ghost_exchange *exchange) {
    uint64_t most = 0;
    for (uint32_t rank = 0; rank < exchange->mailbox.ranks; rank++)
        most += records_in(exchange, exchange->network->receive_capacities[rank]);
    return (ox_items){.count = most, .limit = &exchange->mailbox.report->arrived};
}

uint32_t ox_ghost_exchange_rounds_a_wait(const ox_ghost_exchange *exchange) {
    return ox_network_pads(exchange->network) ? ROUNDS_A_WAIT : 1;
}

ox_status ox_ghost_exchange_wait(ox_ghost_exchange *exchange, void *to, const void *counters,
                                 size_t bytes) {
    ox_network *network = exchange->network;
    ox_device *device = network->device;
    char *state = (char *)exchange->mailbox.report;
    if (exchange->is_broken)
        return ox_device_status(device);
    const ox_status stuck = ox_device_persevere(device);
    ox_device_copy(device, state + state_bytes(exchange), counters, bytes);
    const ox_status status =
        ox_device_read(device, exchange->on_host, state, state_bytes(exchange) + bytes);
    ox_device_relent(device, stuck);
    OX_TRY(status);
    memcpy(&exchange->report, exchange->on_host, sizeof exchange->report);
    if (bytes > 0)
        memcpy(to, exchange->on_host + state_bytes(exchange), bytes);
    if (exchange->report.has_failed)
        return ox_comm_agree(network->comm, ox_device_status(device));
    fit_capacities(exchange);
    return network->most_capacity > exchange->mailbox.stride ? allocate_messages(exchange) : OX_OK;
}
