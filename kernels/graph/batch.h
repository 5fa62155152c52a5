// Kernels that turn the lines of a batch into its net changes.
#ifndef OX_KERNELS_GRAPH_BATCH_H
#define OX_KERNELS_GRAPH_BATCH_H

#include "kernels/graph/change.h"
#include "kernels/graph/local_graph.h"
#include "kernels/runtime/backend.h"
#include "kernels/runtime/lane.h"

// Tallies. The first five count only on the rank that owns an edge's source. The first three are
// numbered as their operations.
enum {
    OX_BATCH_INSERTED,
    OX_BATCH_REWEIGHTED,
    OX_BATCH_DELETED,
    OX_BATCH_IGNORED,
    OX_BATCH_BLENDED,        // merged edges whose weights come from different lines
    OX_BATCH_UNKNOWN,        // names to be created
    OX_BATCH_NET_UPDATES,    // net changes to out-rows
    OX_BATCH_IN_NET_UPDATES, // and to in-rows
    OX_BATCH_SHORTS,         // weights that need 2 bytes,
    OX_BATCH_FLOATS,         // 4
    OX_BATCH_DOUBLES,        // and 8
};

typedef struct {
    ox_local_graph local;
    ox_records lines; // folding leaves an edge's final weights in its first line
    uint32_t words;   // of a line, without the owners that a listed partition adds
    ox_records mirrored;
    bool keep_least;     // a repeated edge keeps the least of each weight, as in a graph file
    uint32_t index_bits; // wide enough that all ones is no index
    ox_pairs pairs;      // source and target index, and the line; all ones if it names no edge
    ox_pairs turned;     // each net update's target, and the net update
    uint64_t *tally;
    ox_name *names;      // two for each line
    ox_index first;      // the first new vertex
    uint8_t *operations; // of each sorted line that stands for a net change
    uint64_t *places;    // a flag for each sorted line, then its prefix sums
    ox_net_update *net_updates[OX_DIRECTIONS];
} ox_batch_work;

OX_ITEM uint64_t ox_batch_no_edge(const ox_batch_work *work) {
    return ((uint64_t)1 << 2 * work->index_bits) - 1;
}

OX_ITEM ox_index ox_batch_end(const ox_batch_work *work, uint64_t key, uint32_t end) {
    return (ox_index)(end == 0 ? key >> work->index_bits
                               : key & (((uint64_t)1 << work->index_bits) - 1));
}

OX_ITEM bool ox_batch_creates(const uint64_t *line) {
    return ox_change_operation(line) == OX_INSERT || ox_change_operation(line) == OX_DECLARE;
}

// Item: a line of `mirrored`, in which each line is followed by its reverse.
OX_ITEM void ox_batch_mirror(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *line = ox_record(&work->lines, i / 2);
    uint64_t *copy = ox_record(&work->mirrored, i);
    ox_change_set(copy, ox_change_operation(line), ox_change_end(line, i % 2),
                  ox_change_end(line, 1 - i % 2));
    for (uint32_t word = OX_CHANGE_HEAD; word < work->words; word++)
        copy[word] = line[word];
}

// Item: a line.
OX_ITEM void ox_batch_look_up(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const uint64_t *line = ox_record(&work->lines, i);
    for (uint32_t end = 0; end < 2; end++)
        ox_expect_names(&local->id_map, line + end, work->lines.words, work->lines.count - i);
    const ox_index source = ox_id_map_find(&local->id_map, ox_change_end(line, 0));
    const ox_index target = ox_id_map_find(&local->id_map, ox_change_end(line, 1));
    const bool known = source != OX_NO_INDEX && target != OX_NO_INDEX;
    const bool is_edge = known && source != target;
    work->pairs.keys[i] =
        is_edge ? (uint64_t)source << work->index_bits | target : ox_batch_no_edge(work);
    work->pairs.values[i] = (uint32_t)i;
    if (!known && ox_batch_creates(line))
        lane->tally[OX_BATCH_UNKNOWN]++;
    else if (!is_edge && ox_change_operation(line) != OX_DECLARE &&
             ox_owner_of_end(&local->partition, &work->lines, i, 0) == local->rank)
        lane->tally[OX_BATCH_IGNORED]++;
}

// Item: a keyed line.
OX_ITEM void ox_batch_name(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *line = ox_record(&work->lines, work->pairs.values[i]);
    const bool wanted = work->pairs.keys[i] == ox_batch_no_edge(work) && ox_batch_creates(line);
    work->names[2 * i] = wanted ? ox_change_end(line, 0) : OX_NO_NAME;
    work->names[2 * i + 1] = wanted ? ox_change_end(line, 1) : OX_NO_NAME;
}

// Item: an end of a keyed line. In a listed partition, only the lines know who owns a new vertex.
OX_ITEM void ox_batch_assign(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    if (work->names[i] != OX_NO_NAME &&
        ox_owner_of_end(&local->partition, &work->lines, work->pairs.values[i / 2], i % 2) !=
            local->rank)
        ox_marks_set(local->is_ghost, ox_id_map_find(&local->id_map, work->names[i]), 1);
}

// Item: a new vertex. Tally 0 counts the ghosts.
OX_ITEM void ox_batch_adopt(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const ox_index vertex = work->first + (ox_index)i;
    if (!local->partition.is_listed)
        local->is_ghost[vertex] =
            ox_owner_of(&local->partition, local->id_map.names[vertex]) != local->rank;
    lane->tally[0] += local->is_ghost[vertex];
}

OX_ITEM void ox_batch_tally_widths(const uint64_t *line, uint32_t words, ox_lane *lane) {
    for (uint32_t word = OX_CHANGE_HEAD; word < words; word++) {
        const uint32_t bytes = ox_weight_bytes(ox_double_of(line[word]));
        lane->tally[OX_BATCH_SHORTS] += bytes == 2;
        lane->tally[OX_BATCH_FLOATS] += bytes == 4;
        lane->tally[OX_BATCH_DOUBLES] += bytes == 8;
    }
}

// Item: a line of a graph file. Counts, in each row's capacity, the edges that it is going to get.
OX_ITEM void ox_batch_foresee(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t key = work->pairs.keys[i];
    if (key == ox_batch_no_edge(work) || work->tally[OX_BATCH_UNKNOWN] != 0)
        return;
    const ox_index target = ox_batch_end(work, key, 1);
    ox_atomic_add32(&work->local.adjacency[OX_OUT].rows[ox_batch_end(work, key, 0)].capacity, 1);
    if (ox_is_owned(&work->local, target))
        ox_atomic_add32(&work->local.adjacency[OX_IN].rows[target].capacity, 1);
    ox_batch_tally_widths(ox_record(&work->lines, i), work->words, lane);
}

// An edge, while its lines are replayed.
typedef struct {
    bool exists, blended;
    uint32_t ignored;
    double weights[OX_MAX_OBJECTIVES];
} ox_replay;

OX_ITEM void ox_batch_keep_least(ox_replay *edge, const uint64_t *weights, uint32_t objectives) {
    bool lower = false, higher = false;
    for (uint32_t k = 0; k < objectives; k++) {
        const double weight = ox_double_of(weights[k]);
        lower |= weight < edge->weights[k];
        higher |= weight > edge->weights[k];
        edge->weights[k] = OX_MIN(weight, edge->weights[k]);
    }
    edge->blended = higher && (lower || edge->blended);
}

OX_ITEM void ox_batch_replay(const ox_batch_work *work, ox_replay *edge, const uint64_t *line) {
    const uint32_t objectives = work->words - OX_CHANGE_HEAD;
    const ox_operation operation = ox_change_operation(line);
    if (operation != OX_INSERT && !edge->exists) {
        edge->ignored++;
    } else if (operation == OX_DELETE) {
        edge->exists = false;
    } else if (work->keep_least && edge->exists) {
        ox_batch_keep_least(edge, line + OX_CHANGE_HEAD, objectives);
    } else {
        edge->exists = true;
        for (uint32_t k = 0; k < objectives; k++)
            if (line[OX_CHANGE_HEAD + k] != OX_KEEP_WEIGHT)
                edge->weights[k] = ox_double_of(line[OX_CHANGE_HEAD + k]);
    }
}

// Item: a sorted line. The first line of each edge replays them all against the graph.
OX_ITEM void ox_batch_fold(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const uint64_t *keys = work->pairs.keys, key = keys[i];
    work->places[i] = 0;
    if (key == ox_batch_no_edge(work) || (i > 0 && keys[i - 1] == key) ||
        work->tally[OX_BATCH_UNKNOWN] != 0)
        return;
    const ox_adjacency *out = &work->local.adjacency[OX_OUT];
    const ox_index source = ox_batch_end(work, key, 0), target = ox_batch_end(work, key, 1);
    const ox_offset old = ox_row_find(out, out->rows[source], target);
    const uint32_t objectives = work->words - OX_CHANGE_HEAD;

    ox_replay edge;
    edge.exists = old != OX_NO_EDGE;
    edge.blended = false;
    edge.ignored = 0;
    for (uint32_t k = 0; k < objectives; k++)
        edge.weights[k] = edge.exists ? ox_weight(&out->arena, old, k) : 1.0;
    for (uint64_t j = i; j < work->lines.count && keys[j] == key; j++)
        ox_batch_replay(work, &edge, ox_record(&work->lines, work->pairs.values[j]));

    uint64_t *first = ox_record(&work->lines, work->pairs.values[i]);
    bool changed = edge.exists != (old != OX_NO_EDGE);
    for (uint32_t k = 0; k < objectives && edge.exists; k++) {
        changed = changed || edge.weights[k] != ox_weight(&out->arena, old, k);
        first[OX_CHANGE_HEAD + k] = ox_bits_of(edge.weights[k]);
    }
    const ox_operation operation = !edge.exists        ? OX_DELETE
                                   : old == OX_NO_EDGE ? OX_INSERT
                                                       : OX_REWEIGHT;
    if (ox_is_owned(&work->local, source)) {
        lane->tally[OX_BATCH_INSERTED] += changed && operation == OX_INSERT;
        lane->tally[OX_BATCH_REWEIGHTED] += changed && operation == OX_REWEIGHT;
        lane->tally[OX_BATCH_DELETED] += changed && operation == OX_DELETE;
        lane->tally[OX_BATCH_IGNORED] += edge.ignored;
        lane->tally[OX_BATCH_BLENDED] += edge.blended;
    }
    if (!changed)
        return;
    work->places[i] = 1;
    work->operations[i] = (uint8_t)operation;
    lane->tally[OX_BATCH_NET_UPDATES]++;
    lane->tally[OX_BATCH_IN_NET_UPDATES] += ox_is_owned(&work->local, target);
    if (edge.exists)
        ox_batch_tally_widths(first, work->words, lane);
}

// Item: a sorted line. Makes its net update, keys that by its target, ghosts last, and notes who
// needs its source.
OX_ITEM void ox_batch_collect(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const ox_local_graph *local = &work->local;
    const uint64_t place = work->places[i];
    if (work->places[i + 1] == place)
        return;
    const ox_net_update net_update = {ox_batch_end(work, work->pairs.keys[i], 0),
                                      ox_batch_end(work, work->pairs.keys[i], 1),
                                      work->pairs.values[i], work->operations[i]};
    const bool inward = ox_is_owned(local, net_update.neighbour);
    work->net_updates[OX_OUT][place] = net_update;
    work->turned.keys[place] = inward ? net_update.neighbour : local->id_map.count;
    work->turned.values[place] = (uint32_t)place;
    if (inward)
        return;
    const uint32_t owner = ox_owner_of_end(&local->partition, &work->lines, net_update.record, 1);
    const uint64_t bit = (uint64_t)1 << owner % 64;
    if ((ox_load64(&local->mirror_ranks[net_update.row]) & bit) == 0)
        ox_atomic_or64(&local->mirror_ranks[net_update.row], bit);
}

// Item: an net update of an in-row.
OX_ITEM void ox_batch_reverse(const ox_batch_work *work, uint64_t i, ox_lane *lane) {
    const ox_net_update net_update = work->net_updates[OX_OUT][work->turned.values[i]];
    const ox_net_update reverse = {net_update.neighbour, net_update.row, net_update.record,
                                   net_update.operation};
    work->net_updates[OX_IN][i] = reverse;
}

#endif
