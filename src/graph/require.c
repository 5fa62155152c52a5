// Whether the graph has some vertices, and refusing those that it lacks; see src/graph/graph.h.
#include <inttypes.h>

#include "base/memory.h"
#include "graph/files/listing.h"
#include "graph/graph.h"
#include "partition/id_map.h"

// The lowest and the highest name in the graph, which has vertices. Collective.
static ox_status find_name_range(const ox_graph *graph, ox_name range[2]) {
    ox_changes names = {.words = 1};
    uint64_t maxima[] = {0, 0}; // of the names' complements, and of the names
    const ox_status status = ox_id_map_append_names(graph->device, &graph->local.id_map, &names);
    for (size_t i = 0; i < names.count; i++) {
        maxima[0] = OX_MAX(maxima[0], ~names.records[i]);
        maxima[1] = OX_MAX(maxima[1], names.records[i]);
    }
    ox_changes_free(&names);
    OX_TRY(status);
    OX_TRY(ox_comm_allreduce(graph->network->comm, maxima, 0, OX_COUNT_OF(maxima)));
    range[0] = (ox_name)~maxima[0];
    range[1] = (ox_name)maxima[1];
    return OX_OK;
}

// The message tells of the graph as it is, which batches may have changed. Collective.
static ox_status refuse_absent(const ox_graph *graph, const char *kind, ox_name name) {
    const ox_excerpt shown = ox_naming_show(graph->naming, name);
    uint64_t vertices = graph->owned_vertices;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &vertices, 1, 0));
    if (vertices == 0)
        return OX_REFUSE("%s %s is not in the graph, which has no vertices", kind, shown.text);
    if (graph->naming->is_text) {
        ox_excerpt labels[2];
        OX_TRY(ox_naming_range(graph->network->comm, graph->naming, labels));
        const bool may_be_header = ox_labels_find(&graph->naming->first_listed, name) != NULL;
        return OX_REFUSE(
            "%s '%s' is not in the graph, whose %s vertices have labels from '%s' to '%s'%s", kind,
            shown.text, ox_show_count(vertices).text, labels[0].text, labels[1].text,
            may_be_header ? ". If it is its file's header, delete it or put '# ' before it" : "");
    }
    if (name > 0 && (uint64_t)name <= graph->naming->zone_count)
        return OX_REFUSE(
            "%s %s is not in the graph, so its %s zones are not the vertices from 1 on, "
            "as `zones` takes them to be; `sources` takes any list",
            kind, shown.text, ox_show_count(graph->naming->zone_count).text);
    ox_name range[2];
    OX_TRY(find_name_range(graph, range));
    return OX_REFUSE("%s %s is not in the graph, whose %s vertices have names from %" PRId64
                     " to %" PRId64,
                     kind, shown.text, ox_show_count(vertices).text, range[0], range[1]);
}

ox_status ox_graph_require_source(const ox_graph *graph, ox_name source, bool owned_here) {
    uint64_t owners = owned_here;
    OX_TRY(ox_comm_allreduce(graph->network->comm, &owners, 1, 0));
    return owners > 0 ? OX_OK : refuse_absent(graph, "source", source);
}

ox_status ox_graph_has_vertices(const ox_graph *graph, const ox_name *names, size_t count,
                                uint64_t *exists) {
    ox_device *device = graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_records records = {ox_scratch_copy(device, names, count * sizeof *names), count, 1};
    OX_TRY(ox_graph_sum_owned(graph, records, exists));
    ox_scratch_release(device, frame);
    return OX_OK;
}

ox_status ox_graph_require_all(const ox_graph *graph, const char *kind, const ox_name *names,
                               size_t count) {
    uint64_t *exists;
    OX_NEW(exists, count);
    ox_status status = ox_graph_has_vertices(graph, names, count, exists);
    for (size_t i = 0; i < count && status == OX_OK; i++)
        if (exists[i] == 0)
            status = refuse_absent(graph, kind, names[i]);
    free(exists);
    return status;
}
