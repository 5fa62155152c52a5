#include "api/edges.h"

#include <inttypes.h>

#include "base/memory.h"

_Static_assert((int)OXBOW_REWEIGHT == OX_REWEIGHT && (int)OXBOW_DELETE == OX_DELETE &&
                   (int)OXBOW_ADD_VERTEX == OX_DECLARE,
               "the public operations are cast to Oxbow's own");

static ox_status take_vertex(const int64_t *numbers, const char *const *labels, size_t i,
                             ox_label_set *set, ox_name *name) {
    if (labels == NULL) {
        *name = numbers[i];
        return *name >= 0 ? OX_OK : OX_REFUSE("vertex %" PRId64 " is negative", *name);
    }
    if (labels[i] == NULL || labels[i][0] == '\0')
        return OX_REFUSE("a label is empty");
    *name = ox_key_of(ox_span_of(labels[i]));
    return ox_labels_add(set, ox_span_of(labels[i]), *name);
}

// A failure gives the cause alone.
static ox_status take_edge(const oxbow_edges *edges, size_t i, const ox_edge_rules *rules,
                           ox_change_lines *lines) {
    const unsigned given = edges->operations != NULL ? edges->operations[i] : OXBOW_INSERT;
    const ox_operation operation = (ox_operation)given;
    const bool creates = operation == OX_INSERT || operation == OX_DECLARE;
    if (given > OXBOW_ADD_VERTEX || (!creates && !rules->is_batch))
        return OX_REFUSE("there is no operation %u for a %s", given,
                         rules->is_batch ? "batch" : "graph");
    ox_label_set *labels = creates ? &lines->inserted : &lines->others;
    ox_name source, target;
    OX_TRY(take_vertex(edges->sources, edges->source_labels, i, labels, &source));
    target = source;
    if (operation != OX_DECLARE && edges->targets == NULL && edges->target_labels == NULL)
        return OX_REFUSE("its target is missing");
    if (operation != OX_DECLARE)
        OX_TRY(take_vertex(edges->targets, edges->target_labels, i, labels, &target));

    const bool has_weights = operation == OX_INSERT || operation == OX_REWEIGHT;
    if (has_weights && edges->weights == NULL && (rules->needs_weights || !creates))
        return OX_REFUSE("its weights are missing");
    const size_t objectives = lines->changes.words - OX_CHANGE_HEAD;
    double weights[OX_MAX_OBJECTIVES];
    for (size_t k = 0; k < objectives; k++) {
        // Adding 0 turns -0 into 0.
        weights[k] =
            has_weights && edges->weights != NULL ? edges->weights[i * objectives + k] + 0.0 : 1;
        if (!ox_is_weight(weights[k], rules->for_paths))
            return ox_check_weight(weights[k], rules->for_paths);
    }
    ox_changes_set(&lines->changes, lines->changes.count++, operation, source, target, weights);
    return OX_OK;
}

static ox_status take_from_host(const oxbow_edges *edges, const ox_edge_rules *rules,
                                ox_change_lines *lines) {
    OX_TRY(ox_changes_reserve(&lines->changes, edges->count));
    for (size_t i = 0; i < edges->count; i++) {
        const ox_status status = take_edge(edges, i, rules, lines);
        if (status == OX_BAD_INPUT)
            return OX_REFUSE("%s %zu: %s", rules->is_batch ? "change" : "edge", i, ox_message());
        OX_TRY(status);
    }
    return OX_OK;
}

// Replaces an array on the device, unless it is NULL, by a copy at `*room`, which moves past it.
static const void *copy_to_host(ox_device *device, const void *array, size_t bytes, char **room) {
    if (array == NULL)
        return NULL;
    ox_device_copy(device, *room, array, bytes);
    *room += bytes;
    return *room - bytes;
}

static ox_status take_from_device(oxbow_edges edges, const ox_edge_rules *rules,
                                  ox_change_lines *lines) {
    ox_device *device = rules->device;
    if (device->backend->is_host)
        return OX_REFUSE("the edges are in a GPU's memory, but the context has the CPU backend");
    const size_t column = edges.count * sizeof(uint64_t);
    const size_t objectives = lines->changes.words - OX_CHANGE_HEAD;
    char *copies, *room;
    OX_NEW(copies, (OX_CHANGE_HEAD + objectives) * column + edges.count);
    room = copies;
    edges.sources = copy_to_host(device, edges.sources, column, &room);
    edges.targets = copy_to_host(device, edges.targets, column, &room);
    edges.weights = copy_to_host(device, edges.weights, objectives * column, &room);
    edges.operations = copy_to_host(device, edges.operations, edges.count, &room);
    ox_status status = ox_device_wait(device);
    if (status == OX_OK)
        status = take_from_host(&edges, rules, lines);
    free(copies);
    return status;
}

static ox_status take_all(const oxbow_edges *edges, const ox_edge_rules *rules,
                          ox_change_lines *lines) {
    lines->changes.count = 0;
    ox_labels_clear(&lines->inserted);
    ox_labels_clear(&lines->others);
    if (edges == NULL || edges->count == 0)
        return OX_OK;
    const bool has_numbers = edges->sources != NULL,
               has_labels = edges->source_labels != NULL &&
                            (edges->target_labels != NULL || edges->targets == NULL);
    if (rules->is_text
            ? !has_labels
            : !has_numbers || edges->source_labels != NULL || edges->target_labels != NULL)
        return OX_REFUSE("the graph's vertices are %s, so the edges need %s",
                         rules->is_text ? "text" : "numbers",
                         rules->is_text ? "source_labels and target_labels"
                                        : "sources and targets, and no labels");
    const uint32_t objectives = lines->changes.words - OX_CHANGE_HEAD;
    if (edges->weights != NULL && OX_MAX(edges->objectives, 1) != objectives)
        return OX_REFUSE("the graph has %u weights an edge, but these edges have %u", objectives,
                         OX_MAX(edges->objectives, 1));
    return edges->memory == OXBOW_DEVICE ? take_from_device(*edges, rules, lines)
                                         : take_from_host(edges, rules, lines);
}

ox_status ox_take_edges(const oxbow_edges *edges, const ox_edge_rules *rules,
                        ox_change_lines *lines) {
    const ox_status status = take_all(edges, rules, lines);
    if (status == OX_BAD_INPUT && rules->comm->ranks > 1)
        ox_set_message("rank %d: %s", rules->comm->rank, ox_message());
    return status;
}

bool ox_weights_suit_paths(ox_records records) {
    bool suit = true;
#pragma omp parallel for reduction(& : suit) if (records.count > 1 << 16)
    for (uint64_t i = 0; i < records.count; i++)
        for (uint32_t word = OX_CHANGE_HEAD; word < records.words; word++)
            suit &= ox_is_weight(ox_double_of(ox_record(&records, i)[word]), true);
    return suit;
}
