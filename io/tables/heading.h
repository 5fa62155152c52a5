// What the name of a column says of it, by its words: FromNodeId has three, as from_node_id has.
#ifndef OX_IO_TABLES_HEADING_H
#define OX_IO_TABLES_HEADING_H

#include "io/tables/fields.h"

typedef enum {
    OX_HEADING_UNKNOWN,
    OX_HEADING_INDEX,        // of the rows, as pandas and R write one
    OX_HEADING_ROW_ID,       // link_id
    OX_HEADING_ID,           // of anything else: osmid, account
    OX_HEADING_WEIGHT,       // just that word
    OX_HEADING_LENGTH,       // of a path: km, cost, travel_time
    OX_HEADING_AMOUNT,       // another usual weight: value, price, score
    OX_HEADING_PERHAPS_TIME, // time, which is a moment or a length
    OX_HEADING_TIME,         // a moment
    OX_HEADING_QUANTITY,     // that is seldom added up along a path: speed, capacity
    OX_HEADING_ATTRIBUTE,    // that never is: lanes, a flag, a class, a coordinate
    // The rest may tell an edge's direction.
    OX_HEADING_DIRECTED,
    OX_HEADING_UNDIRECTED,
    OX_HEADING_TYPE,
    OX_HEADING_DIRECTION,
    OX_HEADING_ONE_WAY,
    OX_HEADING_TWO_WAY,
} ox_heading_kind;

typedef enum { OX_EITHER_WAY, OX_ALONG, OX_AGAINST } ox_way;

typedef struct {
    ox_heading_kind kind;
    // For the source and the target: the pairs of words, such as from and to, of which it has that
    // one. There is a bit for each pair.
    uint32_t pairs[2];
    bool names_vertex; // it has a word such as node or account
    bool is_qualified; // it has words besides those for an end, a vertex or an id
    ox_way way;        // time_ab is along its row, and time_ba and reverse_cost are against it
    bool says_reverse, says_time;
    // Hashes of its words: those that qualify it, all but the one for its end, and all but its way.
    uint64_t rest, form, stem;
} ox_heading;

ox_heading ox_heading_of(ox_span name);

typedef enum {
    OX_NO_ENDS,
    OX_LIKELY_ENDS, // from_bank and to_bank, or start and end
    OX_SURE_ENDS,   // sender and receiver, or node1 and node2
    OX_USUAL_ENDS,  // source and target, or from and to
} ox_ends_named;

// How surely two columns are called the source and the target.
ox_ends_named ox_names_ends(const ox_heading *source, const ox_heading *target);
// Whether two are called as the parts of any pair are, such as i and j, or id1 and id2.
bool ox_are_lettered(const ox_heading *first, const ox_heading *second);
// Whether one is called as an end is, whatever the others are called.
bool ox_names_end(const ox_heading *heading, uint32_t end);

#endif
