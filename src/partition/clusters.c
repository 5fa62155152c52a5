// Each vertex joins the cluster of the lowest label within a few hops. That makes one cluster of a
// small component, and one of about a hundred vertices of a road graph. PT-Scotch then divides the
// graph of the clusters, in a small part of the time and memory that the whole graph would take.
//
// Around a hub a cluster grows too heavy, and its vertices go back to those of half as many hops.
//
// The lines stay on the ranks that read them. In a hop, each rank spreads labels along its lines,
// and the vertices' homes keep the least.
#include "partition/clusters.h"

#include "base/memory.h"
#include "kernels/partition/kernels.h"
#include "partition/id_map.h"
#include "partition/quotient.h"
#include "partition/rendezvous.h"

enum {
    EARLIER = 3,         // the labels after 1, 2 and 4 hops are kept
    HOPS = 1 << EARLIER, // a smaller graph for PT-Scotch, against passes and a ragged cut
    // Of a rank's share; heavier clusters could not be balanced. Whole components are worth more
    // risk.
    HEAVIEST_PERCENT = 25,
    HEAVIEST_COMPONENT_PERCENT = 60,
    PARTS_A_SHARE = 32, // at most, where the partition is for more rank counts than one
    // A graph has too little locality if more of it falls apart into vertices, or lies between
    // clusters.
    MOST_DISSOLVED_PERCENT = 12,
    MOST_BETWEEN_PERCENT = 33,
    // PT-Scotch is slow on such a graph, so it gets a sample of the lines: this fraction, or so
    // many.
    SAMPLE_DIVISOR = 64,
    LEAST_SAMPLE = 1 << 18,
    CHUNKS = 8, // of the lines, at least, so that scratch stays small
};

// The arrays are on the device.
typedef struct {
    ox_network *network;
    ox_device *device;
    ox_cluster_plan plan;
    uint64_t lines, all_lines;
    ox_index *ends; // two for each line, in vertices.held
    ox_rendezvous vertices, clusters;
    uint64_t *held_labels;
    uint64_t *labels, *weights; // by vertices.homed
    uint64_t *earlier[EARLIER]; // the same
    bool are_components;        // no line lies between clusters
    ox_index *cluster_of;       // the same, in clusters.held
    uint64_t *cluster_weights;  // by clusters.homed
    ox_quotient quotient;
} clustering;

static uint64_t *new_words(ox_device *device, uint64_t count, int fill) {
    return ox_device_grow(device, NULL, count * sizeof(uint64_t), fill);
}

// Enters names in a id map, and finds their indices.
static ox_status index_names(ox_device *device, ox_id_map *id_map, ox_name *names, uint64_t count,
                             ox_index *indices) {
    OX_TRY(ox_id_map_add(device, id_map, names, count));
    const ox_rendezvous_work work = {
        .id_map = *id_map, .names = {(uint64_t *)names, count, 1}, .indices = indices};
    OX_LAUNCH(device, rendezvous_find, &work, .count = count);
    return OX_OK;
}

static ox_status take_lines(clustering *self, const ox_changes *lines) {
    ox_device *device = self->device;
    const size_t chunk = OX_MIN(self->device->tuning->chunk_records, lines->count / CHUNKS + 1);
    self->ends = ox_device_grow(device, NULL, 2 * lines->count * sizeof(ox_index), OX_UNFILLED);
    ox_id_map_clear(device, &self->vertices.held);
    for (size_t first = 0; first < lines->count; first += chunk) {
        const size_t count = OX_MIN(chunk, lines->count - first);
        const ox_frame frame = ox_scratch_frame(device);
        uint64_t *copy = ox_scratch_copy(device, ox_changes_at(lines, first),
                                         count * lines->words * sizeof(uint64_t));
        const ox_owner_table_work work = {.records = {copy, count, lines->words},
                                          .ends = 2,
                                          .names = OX_SCRATCH(device, ox_name, 2 * count)};
        OX_LAUNCH(device, owner_table_name, &work, .count = 2 * count);
        OX_TRY(ox_device_status(device));
        OX_TRY(index_names(device, &self->vertices.held, work.names, 2 * count,
                           self->ends + 2 * first));
        ox_scratch_release(device, frame);
    }
    ox_scratch_reset(device);
    return ox_rendezvous_open(&self->vertices, self->network);
}

// Gives each vertex a label of its own, and the number of its lines' ends as its weight.
static ox_status seed(clustering *self) {
    ox_device *device = self->device;
    const ox_rendezvous *vertices = &self->vertices;
    ox_scratch_reset(device);
    ox_id_map_free(device, &self->vertices.held);
    self->held_labels = new_words(device, vertices->sent_count, 0);
    self->labels = new_words(device, vertices->homed.count, OX_UNFILLED);
    self->weights = new_words(device, vertices->homed.count, 0);
    ox_cluster_work work = {.ends = self->ends,
                            .names = vertices->homed.names,
                            .labels = self->labels,
                            .weights = self->held_labels};
    OX_LAUNCH(device, cluster_weigh, &work, .count = 2 * self->lines);
    OX_TRY(ox_rendezvous_reduce(vertices, self->held_labels, self->weights, OX_ADD));
    work.weights = self->weights;
    OX_LAUNCH(device, cluster_seed, &work, .count = vertices->homed.count);
    return ox_rendezvous_broadcast(vertices, self->labels, self->held_labels);
}

// The sum, over all ranks, of a kernel's first tally. Collective.
static ox_status sum_of(const clustering *self, const ox_kernel *kernel,
                        const ox_cluster_work *work, uint64_t count, uint64_t *sum) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *tally = ox_scratch_tally(self->device);
    ox_device_launch(self->device, kernel, work, (ox_items){.count = count, .tally = tally});
    OX_TRY(ox_device_read(self->device, sum, tally, sizeof *sum));
    ox_scratch_release(self->device, frame);
    return ox_comm_allreduce(self->network->comm, sum, 1, 0);
}

// Counts the lines whose ends have different held labels, and spreads those to `next`, if it is not
// NULL. Collective.
static ox_status spread(const clustering *self, uint64_t *next, uint64_t *between) {
    const ox_cluster_work work = {
        .ends = self->ends, .labels = self->held_labels, .next_labels = next};
    return sum_of(self, &ox_kernel_cluster_spread, &work, self->lines, between);
}

static ox_status grow_clusters(clustering *self) {
    const ox_rendezvous *vertices = &self->vertices;
    const size_t bytes = vertices->homed.count * sizeof(uint64_t);
    for (uint32_t hop = 1, kept = 0; hop <= HOPS && !self->are_components; hop++) {
        const ox_frame frame = ox_scratch_frame(self->device);
        uint64_t between, *next = ox_scratch_copy(self->device, self->held_labels,
                                                  vertices->sent_count * sizeof(uint64_t));
        OX_TRY(spread(self, next, &between));
        self->are_components = between == 0;
        OX_TRY(ox_rendezvous_reduce(vertices, next, self->labels, OX_KEEP_LEAST));
        ox_scratch_release(self->device, frame);
        OX_TRY(ox_rendezvous_broadcast(vertices, self->labels, self->held_labels));
        if (kept < EARLIER && hop == 1U << kept) {
            self->earlier[kept] = new_words(self->device, vertices->homed.count, OX_UNFILLED);
            ox_device_copy(self->device, self->earlier[kept++], self->labels, bytes);
        }
    }
    return OX_OK;
}

// Gives each cluster a home, which learns its weight. Collective.
static ox_status weigh_clusters(clustering *self) {
    ox_device *device = self->device;
    const uint64_t count = self->vertices.homed.count;
    ox_rendezvous *clusters = &self->clusters;
    ox_rendezvous_free(clusters, device);
    ox_device_free(device, self->cluster_weights);
    self->cluster_weights = NULL;
    self->cluster_of =
        ox_device_grow(device, self->cluster_of, count * sizeof(ox_index), OX_UNFILLED);
    ox_id_map_clear(device, &clusters->held);
    OX_TRY(index_names(device, &clusters->held, (ox_name *)self->labels, count, self->cluster_of));
    OX_TRY(ox_rendezvous_open(clusters, self->network));
    self->cluster_weights = new_words(device, clusters->homed.count, 0);

    const ox_frame frame = ox_scratch_frame(device);
    const ox_rendezvous_work work = {
        .indices = self->cluster_of,
        .from = self->weights,
        .to = ox_scratch_zeroed(device, clusters->held.count * sizeof(uint64_t)),
        .merging = OX_ADD};
    OX_LAUNCH(device, rendezvous_bring, &work, .count = count);
    OX_TRY(ox_rendezvous_reduce(clusters, work.to, self->cluster_weights, OX_ADD));
    ox_scratch_release(device, frame);
    return OX_OK;
}

// Gives each vertex, at its home, the value that its cluster has at its own. Collective.
static ox_status hand_down(const clustering *self, const uint64_t *of_clusters,
                           uint64_t *of_vertices) {
    const ox_frame frame = ox_scratch_frame(self->device);
    uint64_t *held = OX_SCRATCH(self->device, uint64_t, self->clusters.held.count);
    OX_TRY(ox_rendezvous_broadcast(&self->clusters, of_clusters, held));
    const ox_rendezvous_work work = {.indices = self->cluster_of, .from = held, .to = of_vertices};
    OX_LAUNCH(self->device, rendezvous_take, &work, .count = self->vertices.homed.count);
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Sends the vertices of heavy clusters back to `earlier` labels, and sums their weight. Collective.
static ox_status dissolve(clustering *self, const uint64_t *earlier, uint64_t *dissolved) {
    const ox_id_map *homed = &self->vertices.homed;
    const ox_cluster_plan plan = self->plan;
    const uint64_t heaviest =
        self->are_components ? 2 * self->all_lines * HEAVIEST_COMPONENT_PERCENT / 100 / plan.ranks
                             : 2 * self->all_lines * HEAVIEST_PERCENT / 100 /
                                   OX_MAX(plan.ranks, plan.parts / PARTS_A_SHARE);
    const ox_frame frame = ox_scratch_frame(self->device);
    const ox_cluster_work work = {.names = homed->names,
                                  .labels = self->labels,
                                  .next_labels = OX_SCRATCH(self->device, uint64_t, homed->count),
                                  .weights = self->weights,
                                  .earlier = earlier,
                                  .heaviest = heaviest};
    OX_TRY(hand_down(self, self->cluster_weights, work.next_labels));
    OX_TRY(sum_of(self, &ox_kernel_cluster_dissolve, &work, homed->count, dissolved));
    ox_scratch_release(self->device, frame);
    return OX_OK;
}

// Leaves the clusters weighed. `dissolved` is the weight that fell apart into vertices. Collective.
static ox_status dissolve_heavy_clusters(clustering *self, uint64_t *dissolved) {
    OX_TRY(weigh_clusters(self));
    *dissolved = 1;
    for (int level = EARLIER; level >= 0 && *dissolved > 0; level--) {
        if (level > 0 && self->earlier[level - 1] == NULL)
            continue;
        OX_TRY(dissolve(self, level > 0 ? self->earlier[level - 1] : NULL, dissolved));
        if (*dissolved > 0)
            OX_TRY(weigh_clusters(self));
    }
    return OX_OK;
}

static void free_earlier_labels(clustering *self) {
    for (int i = 0; i < EARLIER; i++)
        ox_device_free(self->device, self->earlier[i]);
    memset((void *)self->earlier, 0, sizeof self->earlier);
}

// Makes each vertex's label the value of its cluster in the quotient, and counts the lines between
// different values. Collective.
static ox_status relabel(clustering *self, uint64_t *between) {
    const ox_frame frame = ox_scratch_frame(self->device);
    const uint64_t *values =
        ox_scratch_copy(self->device, self->quotient.values, self->quotient.count * sizeof *values);
    OX_TRY(hand_down(self, values, self->labels));
    ox_scratch_release(self->device, frame);
    if (between == NULL)
        return OX_OK;
    OX_TRY(ox_rendezvous_broadcast(&self->vertices, self->labels, self->held_labels));
    return spread(self, NULL, between);
}

// Hands the quotient about `wanted` of the `between` lines that join clusters. Collective.
static ox_status join_clusters(clustering *self, uint64_t between, uint64_t wanted) {
    ox_device *device = self->device;
    ox_scratch_reset(device);
    ox_cluster_work work = {.ends = self->ends,
                            .labels = self->held_labels,
                            .kept_hash =
                                wanted < between ? UINT64_MAX / between * wanted : UINT64_MAX,
                            .arc_count = ox_scratch_zeroed(device, sizeof(uint64_t))};
    uint64_t count;
    OX_LAUNCH(device, cluster_list_arcs, &work, .count = self->lines);
    OX_TRY(ox_device_read(device, &count, work.arc_count, sizeof count));
    ox_device_fill(device, work.arc_count, 0, sizeof count);
    work.arcs = OX_SCRATCH(device, uint64_t, count);
    OX_LAUNCH(device, cluster_list_arcs, &work, .count = self->lines);
    OX_TRY(ox_quotient_join(&self->quotient, (ox_records){work.arcs, count, 1}));
    ox_scratch_reset(device);
    return OX_OK;
}

// Leaves the places in self->labels. Collective.
static ox_status divide(clustering *self, bool is_dissolved, ox_cluster_report *report) {
    ox_quotient *quotient = &self->quotient;
    uint64_t between;
    OX_TRY(ox_quotient_open(quotient, self->network, self->cluster_weights,
                            self->clusters.homed.count));
    OX_TRY(relabel(self, &between));
    const bool is_local = !is_dissolved && 100 * between <= MOST_BETWEEN_PERCENT * self->all_lines;
    report->gave_up = !is_local && self->plan.may_give_up;
    if (report->gave_up)
        return OX_OK;
    OX_TRY(
        join_clusters(self, between,
                      is_local ? between : OX_MAX(self->all_lines / SAMPLE_DIVISOR, LEAST_SAMPLE)));
    OX_TRY(ox_quotient_divide(quotient, self->plan.parts, &report->used_scotch));
    for (uint64_t i = 0; i < quotient->count; i++)
        quotient->values[i] = quotient->parts[i] * self->plan.ranks / self->plan.parts;
    OX_TRY(relabel(self, &report->cut));
    for (uint64_t i = 0; i < quotient->count; i++)
        quotient->values[i] = ox_place_in(quotient->parts[i], quotient->first + i);
    return relabel(self, NULL);
}

static ox_status place(clustering *self, const ox_changes *lines, ox_cluster_report *report) {
    OX_TRY(ox_comm_allreduce(self->network->comm, &self->all_lines, 1, 0));
    OX_TRY(take_lines(self, lines));
    OX_TRY(seed(self));
    OX_TRY(grow_clusters(self));
    uint64_t dissolved;
    OX_TRY(dissolve_heavy_clusters(self, &dissolved));
    free_earlier_labels(self);
    return divide(self, 100 * dissolved > 2 * self->all_lines * MOST_DISSOLVED_PERCENT, report);
}

ox_status ox_place_by_clusters(ox_network *network, const ox_changes *lines, ox_cluster_plan plan,
                               ox_owner_table *owner_table, ox_cluster_report *report) {
    ox_device *device = &network->device;
    clustering self = {.network = network,
                       .device = device,
                       .plan = plan,
                       .lines = lines->count,
                       .all_lines = lines->count};
    *report = (ox_cluster_report){0};
    const ox_status status = place(&self, lines, report);
    if (status == OX_OK && !report->gave_up) {
        *owner_table = (ox_owner_table){self.vertices.homed, self.labels, plan.parts};
        self.vertices.homed = (ox_id_map){0};
        self.labels = NULL;
    }
    free_earlier_labels(&self);
    ox_rendezvous_free(&self.vertices, device);
    ox_rendezvous_free(&self.clusters, device);
    ox_quotient_free(&self.quotient);
    void *arrays[] = {self.ends,    self.held_labels, self.labels,
                      self.weights, self.cluster_of,  self.cluster_weights};
    for (size_t i = 0; i < OX_COUNT_OF(arrays); i++)
        ox_device_free(device, arrays[i]);
    ox_scratch_reset(device);
    return status;
}
