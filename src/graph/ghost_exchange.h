// Exchanging records between owners and ghosts, in *rounds* that the host only queues.
//
// A message has a capacity that both of its ranks know, and its length, the sender's status and a
// few totals are inside it. So a round needs no all-to-all on the host, and no wait for the device.
// What finds no room is deferred to a later round. Whenever the host does wait, it fits each
// capacity to the demand, so that much is sent only between neighbours.
//
// From opening to closing, every rank must queue the same rounds and waits, and may return only the
// failure of a wait. Other failures stick to the device, and the next round tells of them. So all
// that steers the rounds must come from the `report` of the last wait.
//
//     ox_ghost_exchange_open
//     do
//         some times: post; _begin; work that needs no ghost; _end; take what has arrived
//         ox_ghost_exchange_wait
//     while the report shows more to do
//     ox_ghost_exchange_close
#ifndef OX_GRAPH_GHOST_EXCHANGE_H
#define OX_GRAPH_GHOST_EXCHANGE_H

#include "kernels/graph/ghost_exchange.h"
#include "mpi/network.h"

enum { OX_MOST_COUNTER_BYTES = 512 }; // that a wait can bring besides

typedef struct {
    ox_network *network;
    ox_mailbox mailbox;     // for kernels; a wait may change it
    ox_round_report report; // as of the last wait

    ox_frame frame, messages_frame;
    ox_messages messages;
    bool is_broken; // the device or the transport cannot even tell the others of its failure
    char *on_host;  // a copy of the report, the peers and the caller's counters
} ox_ghost_exchange;

// On several ranks, for records of so many words. It takes scratch, and the caller must keep none
// that it takes before closing. Close it after a failure too. Opening is collective.
ox_status ox_ghost_exchange_open(ox_ghost_exchange *exchange, ox_network *network, uint32_t words);
void ox_ghost_exchange_close(ox_ghost_exchange *exchange);

// With `overlaps`, the transfer runs beside what is queued until the end, which must not post.
// After the end, the report's `own` is zero.
void ox_ghost_exchange_begin(ox_ghost_exchange *exchange, bool overlaps);
void ox_ghost_exchange_end(ox_ghost_exchange *exchange);

// The items of a launch over the records that have arrived; see ox_arrived.
ox_items ox_ghost_exchange_arrivals(const ox_ghost_exchange *exchange);

// How many rounds are worth queueing before the next wait, if they are short.
uint32_t ox_ghost_exchange_rounds_a_wait(const ox_ghost_exchange *exchange);

// Waits, and also reads `bytes` of the caller's counters from the device. It fails on all ranks if
// one had failed before the last round.
ox_status ox_ghost_exchange_wait(ox_ghost_exchange *exchange, void *to, const void *counters,
                                 size_t bytes);

#endif
