// Coarsening by label propagation. Each vertex joins the cluster of the lowest label within a few
// hops. That makes one cluster of a small component, and one of about a hundred vertices of a road
// graph. PT-Scotch then partitions the quotient graph of the clusters, in a small part of the time
// and memory that the whole graph would take.
//
// A cluster's weight is the sum of its vertices' degrees. Around a hub it grows too heavy, and its
// vertices go back to their labels after half as many hops.
//
// The edges stay on the ranks that read them. In a hop, each rank propagates labels along its
// edges, and a rendezvous reduces each vertex's copies to the least.
#include "partition/clusters.h"

#include "base/memory.h"
#include "kernels/partition/kernels.h"
#include "partition/id_map.h"
#include "partition/quotient.h"
#include "partition/rendezvous.h"

enum {
    SNAPSHOTS = 3,         // the labels after 1, 2 and 4 hops are kept
    HOPS = 1 << SNAPSHOTS, // a smaller graph for PT-Scotch, against passes and a ragged cut
    // Of a rank's share; heavier clusters could not be balanced. Whole components are worth more
    // risk.
    HEAVIEST_PERCENT = 25,
    HEAVIEST_COMPONENT_PERCENT = 60,
    PARTS_A_SHARE = 32, // at most, where the partition is for more rank counts than one
    // A graph has too little locality if more of it falls apart into vertices, or lies between
    // clusters.
    MOST_DISSOLVED_PERCENT = 12,
    MOST_CUT_PERCENT = 33,
    // PT-Scotch is slow on such a graph, so it gets a sample of the edges: this fraction, or so
    // many.
    SAMPLE_DIVISOR = 64,
    LEAST_SAMPLE = 1 << 18,
    CHUNKS = 8, // of the edges, at least, so that scratch stays small
};

// The arrays are on the device.
typedef struct {
    ox_network *network;
    ox_device *device;
    ox_cluster_plan plan;
    uint64_t edges, all_edges;
    ox_rendezvous vertices, clusters;
    ox_index *ends;        // two for each edge, in vertices.leaves
    uint64_t *leaf_labels; // by vertices.leaves

    // By vertices.roots.
    uint64_t *labels, *degrees, *earlier[SNAPSHOTS];
    ox_index *cluster_of; // in clusters.leaves

    uint64_t *cluster_weights; // by clusters.roots
    bool are_components;       // no edge lies between clusters
    ox_quotient quotient;
} clustering;

static uint64_t *new_words(ox_device *device, uint64_t count, int fill) {
    return ox_device_grow(device, NULL, count * sizeof(uint64_t), fill);
}

// Adds names to an id map, and finds their indices.
static ox_status index_names(ox_device *device, ox_id_map *id_map, ox_name *names, uint64_t count,
                             ox_index *indices) {
    OX_TRY(ox_id_map_add(device, id_map, names, count));
    const ox_id_map_look_up_work work = {
        .id_map = *id_map, .records = {(uint64_t *)names, count, 1}, .indices = indices};
    OX_LAUNCH(device, id_map_look_up, &work, .count = count);
    return OX_OK;
}

static ox_status index_edges(clustering *self, const ox_changes *edges) {
    ox_device *device = self->device;
    const size_t chunk = OX_MIN(self->device->tuning->chunk_records, edges->count / CHUNKS + 1);
    self->ends = ox_device_grow(device, NULL, 2 * edges->count * sizeof(ox_index), OX_UNFILLED);
    ox_id_map_clear(device, &self->vertices.leaves);
    for (size_t first = 0; first < edges->count; first += chunk) {
        const size_t count = OX_MIN(chunk, edges->count - first);
        const ox_frame frame = ox_scratch_frame(device);
        uint64_t *copy = ox_scratch_copy(device, ox_changes_at(edges, first),
                                         count * edges->words * sizeof(uint64_t));
        const ox_gather_ends_work work = {.records = {copy, count, edges->words},
                                          .ends = 2,
                                          .names = OX_SCRATCH(device, ox_name, 2 * count)};
        OX_LAUNCH(device, gather_ends, &work, .count = 2 * count);
        OX_TRY(ox_device_status(device));
        OX_TRY(index_names(device, &self->vertices.leaves, work.names, 2 * count,
                           self->ends + 2 * first));
        ox_scratch_release(device, frame);
    }
    ox_scratch_reset(device);
    return ox_rendezvous_open(&self->vertices, self->network);
}

// Finds the degrees, and gives each vertex a label of its own. Collective.
static ox_status seed(clustering *self) {
    ox_device *device = self->device;
    const ox_rendezvous *vertices = &self->vertices;
    ox_scratch_reset(device);
    ox_id_map_free(device, &self->vertices.leaves);
    self->leaf_labels = new_words(device, vertices->sent_count, 0);
    self->labels = new_words(device, vertices->roots.count, OX_UNFILLED);
    self->degrees = new_words(device, vertices->roots.count, 0);
    // The leaves' labels are not needed yet, so their array holds this rank's counts.
    const ox_cluster_degrees_work count = {.ends = self->ends, .degrees = self->leaf_labels};
    OX_LAUNCH(device, cluster_degrees, &count, .count = 2 * self->edges);
    OX_TRY(ox_rendezvous_reduce(vertices, count.degrees, self->degrees, OX_REDUCE_SUM));
    const ox_cluster_seed_work label = {
        .names = vertices->roots.names, .degrees = self->degrees, .labels = self->labels};
    OX_LAUNCH(device, cluster_seed, &label, .count = vertices->roots.count);
    return ox_rendezvous_broadcast(vertices, self->labels, self->leaf_labels);
}

// Sums one of a launch's tallies over all ranks. Collective.
static ox_status sum_tally(const clustering *self, const uint64_t *tally, size_t which,
                           uint64_t *sum) {
    OX_TRY(ox_device_status(self->device));
    OX_TRY(ox_device_read(self->device, sum, tally + which, sizeof *sum));
    return ox_comm_allreduce(self->network->comm, sum, 1, 0);
}

// Counts the edges whose ends have different labels, and lowers `next` along them unless it is
// NULL. Collective.
static ox_status propagate(const clustering *self, uint64_t *next, uint64_t *cut) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *tally = ox_scratch_tally(self->device);
    const ox_cluster_propagate_work work = {
        .ends = self->ends, .labels = self->leaf_labels, .next_labels = next};
    OX_LAUNCH(self->device, cluster_propagate, &work, .count = self->edges, .tally = tally);
    OX_TRY(sum_tally(self, tally, OX_CLUSTER_CUT_EDGES, cut));
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

static ox_status grow_clusters(clustering *self) {
    const ox_rendezvous *vertices = &self->vertices;
    const size_t bytes = vertices->roots.count * sizeof(uint64_t);
    for (uint32_t hop = 1, kept = 0; hop <= HOPS && !self->are_components; hop++) {
        const ox_frame frame = ox_scratch_frame(self->device);
        uint64_t cut, *next = ox_scratch_copy(self->device, self->leaf_labels,
                                              vertices->sent_count * sizeof(uint64_t));
        OX_TRY(propagate(self, next, &cut));
        self->are_components = cut == 0;
        OX_TRY(ox_rendezvous_reduce(vertices, next, self->labels, OX_REDUCE_MIN));
        ox_scratch_release(self->device, frame);
        OX_TRY(ox_rendezvous_broadcast(vertices, self->labels, self->leaf_labels));
        if (kept < SNAPSHOTS && hop == 1U << kept) {
            self->earlier[kept] = new_words(self->device, vertices->roots.count, OX_UNFILLED);
            ox_device_copy(self->device, self->earlier[kept++], self->labels, bytes);
        }
    }
    return OX_OK;
}

// Connects the clusters to their roots, and sums their weights there. Collective.
static ox_status weigh_clusters(clustering *self) {
    ox_device *device = self->device;
    const uint64_t count = self->vertices.roots.count;
    ox_rendezvous *clusters = &self->clusters;
    ox_rendezvous_free(clusters, device);
    ox_device_free(device, self->cluster_weights);
    self->cluster_weights = NULL;
    self->cluster_of =
        ox_device_grow(device, self->cluster_of, count * sizeof(ox_index), OX_UNFILLED);
    ox_id_map_clear(device, &clusters->leaves);
    OX_TRY(
        index_names(device, &clusters->leaves, (ox_name *)self->labels, count, self->cluster_of));
    OX_TRY(ox_rendezvous_open(clusters, self->network));
    self->cluster_weights = new_words(device, clusters->roots.count, 0);

    const ox_frame frame = ox_scratch_frame(device);
    const ox_scatter_work work = {
        .indices = self->cluster_of,
        .from = self->degrees,
        .to = ox_scratch_zeroed(device, clusters->leaves.count * sizeof(uint64_t)),
        .reduction = OX_REDUCE_SUM};
    OX_LAUNCH(device, scatter_words, &work, .count = count);
    OX_TRY(ox_rendezvous_reduce(clusters, work.to, self->cluster_weights, OX_REDUCE_SUM));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Gives each vertex's root the value at its cluster's root. Collective.
static ox_status broadcast_to_members(const clustering *self, const uint64_t *of_clusters,
                                      uint64_t *of_vertices) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *copies = OX_SCRATCH(self->device, uint64_t, self->clusters.leaves.count);
    OX_TRY(ox_rendezvous_broadcast(&self->clusters, of_clusters, copies));
    const ox_gather_work work = {.indices = self->cluster_of, .from = copies, .to = of_vertices};
    OX_LAUNCH(self->device, gather_words, &work, .count = self->vertices.roots.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Sends the vertices of heavy clusters back to `earlier` labels, and sums their weight. Collective.
static ox_status dissolve(clustering *self, const uint64_t *earlier, uint64_t *dissolved) {
    const ox_id_map *roots = &self->vertices.roots;
    const ox_cluster_plan plan = self->plan;
    const uint64_t heaviest =
        self->are_components ? 2 * self->all_edges * HEAVIEST_COMPONENT_PERCENT / 100 / plan.ranks
                             : 2 * self->all_edges * HEAVIEST_PERCENT / 100 /
                                   OX_MAX(plan.ranks, plan.parts / PARTS_A_SHARE);
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *cluster_weights = OX_SCRATCH(self->device, uint64_t, roots->count);
    OX_TRY(broadcast_to_members(self, self->cluster_weights, cluster_weights));
    uint64_t *tally = ox_scratch_tally(self->device);
    const ox_cluster_dissolve_work work = {.names = roots->names,
                                           .degrees = self->degrees,
                                           .cluster_weights = cluster_weights,
                                           .heaviest = heaviest,
                                           .earlier = earlier,
                                           .labels = self->labels};
    OX_LAUNCH(self->device, cluster_dissolve, &work, .count = roots->count, .tally = tally);
    OX_TRY(sum_tally(self, tally, OX_CLUSTER_DISSOLVED_WEIGHT, dissolved));
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Leaves the clusters weighed. `dissolved` is the weight that fell apart into vertices. Collective.
static ox_status dissolve_heavy_clusters(clustering *self, uint64_t *dissolved) {
    OX_TRY(weigh_clusters(self));
    *dissolved = 1;
    for (int level = SNAPSHOTS; level >= 0 && *dissolved > 0; level--) {
        if (level > 0 && self->earlier[level - 1] == NULL)
            continue;
        OX_TRY(dissolve(self, level > 0 ? self->earlier[level - 1] : NULL, dissolved));
        if (*dissolved > 0)
            OX_TRY(weigh_clusters(self));
    }
    return OX_OK;
}

static void free_earlier_labels(clustering *self) {
    for (int i = 0; i < SNAPSHOTS; i++)
        ox_device_free(self->device, self->earlier[i]);
    memset((void *)self->earlier, 0, sizeof self->earlier);
}

// Makes each vertex's label the value of its cluster in the quotient graph, and counts the edges
// between different values. Collective.
static ox_status relabel(clustering *self, uint64_t *cut) {
    const ox_frame frame = ox_scratch_frame(self->device);
    const uint64_t *values =
        ox_scratch_copy(self->device, self->quotient.values, self->quotient.count * sizeof *values);
    OX_TRY(broadcast_to_members(self, values, self->labels));
    ox_scratch_release(self->device, frame);
    if (cut == NULL)
        return OX_OK;
    OX_TRY(ox_rendezvous_broadcast(&self->vertices, self->labels, self->leaf_labels));
    return propagate(self, NULL, cut);
}

// Gives the quotient graph the arcs of about `wanted` of the `cut` edges between clusters.
// Collective.
static ox_status contract(clustering *self, uint64_t cut, uint64_t wanted) {
    ox_device *device = self->device;
    ox_scratch_reset(device);
    ox_cluster_contract_work work = {.ends = self->ends,
                                     .clusters = self->leaf_labels,
                                     .kept_hash =
                                         wanted < cut ? UINT64_MAX / cut * wanted : UINT64_MAX,
                                     .arc_count = ox_scratch_zeroed(device, sizeof(uint64_t))};
    uint64_t count;
    OX_LAUNCH(device, cluster_contract, &work, .count = self->edges);
    OX_TRY(ox_device_read(device, &count, work.arc_count, sizeof count));
    ox_device_fill(device, work.arc_count, 0, sizeof count);
    work.arcs = OX_SCRATCH(device, uint64_t, count);
    OX_LAUNCH(device, cluster_contract, &work, .count = self->edges);
    OX_TRY(ox_quotient_add_arcs(&self->quotient, (ox_records){work.arcs, count, 1}));
    ox_scratch_reset(device);
    return OX_OK;
}

// Leaves the placements in self->labels, unless it gives up. Collective.
static ox_status partition_quotient(clustering *self, bool is_dissolved,
                                    ox_cluster_report *report) {
    ox_quotient *quotient = &self->quotient;
    uint64_t cut;
    OX_TRY(ox_quotient_open(quotient, self->network, self->cluster_weights,
                            self->clusters.roots.count));
    OX_TRY(relabel(self, &cut));
    const bool is_local = !is_dissolved && 100 * cut <= MOST_CUT_PERCENT * self->all_edges;
    report->gave_up = !is_local && self->plan.may_give_up;
    if (report->gave_up)
        return OX_OK;
    OX_TRY(contract(self, cut,
                    is_local ? cut : OX_MAX(self->all_edges / SAMPLE_DIVISOR, LEAST_SAMPLE)));
    OX_TRY(ox_quotient_partition(quotient, self->plan.parts, &report->used_scotch));
    for (uint64_t i = 0; i < quotient->count; i++)
        quotient->values[i] = quotient->parts[i] * self->plan.ranks / self->plan.parts;
    OX_TRY(relabel(self, &report->cut));
    for (uint64_t i = 0; i < quotient->count; i++)
        quotient->values[i] = ox_placement(quotient->parts[i], quotient->first + i);
    return relabel(self, NULL);
}

static ox_status cluster_and_partition(clustering *self, const ox_changes *edges,
                                       ox_cluster_report *report) {
    OX_TRY(ox_comm_allreduce(self->network->comm, &self->all_edges, 1, 0));
    OX_TRY(index_edges(self, edges));
    OX_TRY(seed(self));
    OX_TRY(grow_clusters(self));
    uint64_t dissolved;
    OX_TRY(dissolve_heavy_clusters(self, &dissolved));
    free_earlier_labels(self);
    return partition_quotient(self, 100 * dissolved > 2 * self->all_edges * MOST_DISSOLVED_PERCENT,
                              report);
}

ox_status ox_partition_by_clusters(ox_network *network, const ox_changes *edges,
                                   ox_cluster_plan plan, ox_owner_table *owner_table,
                                   ox_cluster_report *report) {
    ox_device *device = network->device;
    clustering self = {.network = network,
                       .device = device,
                       .plan = plan,
                       .edges = edges->count,
                       .all_edges = edges->count};
    *report = (ox_cluster_report){0};
    const ox_status status = cluster_and_partition(&self, edges, report);
    if (status == OX_OK && !report->gave_up) {
        *owner_table = (ox_owner_table){self.vertices.roots, self.labels, plan.parts};
        self.vertices.roots = (ox_id_map){0};
        self.labels = NULL;
    }
    free_earlier_labels(&self);
    ox_rendezvous_free(&self.vertices, device);
    ox_rendezvous_free(&self.clusters, device);
    ox_quotient_free(&self.quotient);
    void *arrays[] = {self.ends,    self.leaf_labels, self.labels,
                      self.degrees, self.cluster_of,  self.cluster_weights};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        ox_device_free(device, arrays[i]);
    ox_scratch_reset(device);
    return status;
}
