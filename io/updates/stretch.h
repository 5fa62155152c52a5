// What is remembered of each batch that was applied, to know it again in another input.
#ifndef OX_IO_UPDATES_STRETCH_H
#define OX_IO_UPDATES_STRETCH_H

#include <stdint.h>

// How few changes can show an overlap, against a word for each in every batch of a checkpoint.
// Checkpoints depend on it.
enum { OX_RECENT_EVENTS = 8 };

// The digests of an input's latest events, each at its number modulo their count.
typedef struct {
    uint64_t digests[OX_RECENT_EVENTS];
} ox_recent_events;

static inline void ox_recent_set(ox_recent_events *recent, uint64_t event, uint64_t digest) {
    recent->digests[event % OX_RECENT_EVENTS] = digest;
}

static inline uint64_t ox_recent_get(const ox_recent_events *recent, uint64_t event) {
    return recent->digests[event % OX_RECENT_EVENTS];
}

// The events that one batch took from an input. Every member is made of 64-bit words.
typedef struct {
    uint64_t begin, end;               // the input's count of events before it and after it
    uint64_t begin_digest, end_digest; // and its event_digest
    uint64_t first_change;             // its digest; or 0
    uint64_t is_cut;                   // no commit ended it
    ox_recent_events recent;           // at its end
} ox_stretch;

#endif
