// A rank's ghosts and mirror ranks, against a count from scratch in a matrix of the edges.
#include <stdlib.h>

#include "engine/engine.h"
#include "tests/support/harness.h"

enum { NAMES = 160, LOADED_NAMES = 120, OBJECTIVES = 2, WORDS = OX_CHANGE_HEAD + OBJECTIVES };

static const ox_partition_choice partitions[] = {OX_PARTITION_BLOCK, OX_PARTITION_HASH,
                                                 OX_PARTITION_CLUSTERS};

// Every rank draws the same updates, and the first gives them to the graph.
typedef struct {
    bool has_edge[NAMES][NAMES];
    int owners[NAMES]; // -1 for a name that is no vertex
    uint64_t draws;
    ox_edge_list lines;
    ox_request request;
    ox_graph graph;
    ox_engine engine;
} model;

static int draw(model *self, int below) {
    return (int)(ox_mix(++self->draws) % (uint64_t)below);
}

// Small weights make ties, and zeros make depths.
static void add_line(model *self, ox_operation operation, int source, int target) {
    double weights[OX_MAX_OBJECTIVES] = {0};
    for (int k = 0; k < OBJECTIVES; k++)
        weights[k] = draw(self, 3);
    if (operation != OX_REWEIGHT && source != target)
        self->has_edge[source][target] = operation == OX_INSERT;
    if (comm.rank == 0)
        assert_ok(ox_changes_add(&self->lines.changes, operation, source, target, weights));
}

static void insert_at_random(model *self, int names) {
    const int source = draw(self, names);
    add_line(self, OX_INSERT, source, draw(self, names));
}

// The next edge after a random place in the matrix, if there is any.
static void change_at_random(model *self, ox_operation operation) {
    for (int i = 0, first = draw(self, NAMES * NAMES); i < NAMES * NAMES; i++) {
        const int at = (first + i) % (NAMES * NAMES);
        if (self->has_edge[at / NAMES][at % NAMES]) {
            add_line(self, operation, at / NAMES, at % NAMES);
            return;
        }
    }
}

// The arrays of a local graph, on the host.
typedef struct {
    ox_index count;
    ox_name names[2 * NAMES];
    uint8_t is_ghost[2 * NAMES];
    ox_ghost ghosts[2 * NAMES];
    uint64_t mirror_ranks[2 * NAMES];
} local_copy;

static void read_local(const ox_graph *graph, local_copy *copy) {
    const ox_local_graph *local = &graph->local;
    ox_device *device = graph->device;
    const ox_index count = copy->count = local->id_map.count;
    assert_in_range(count, 0, OX_COUNT_OF(copy->names));
    assert_ok(ox_device_read(device, copy->names, local->id_map.names, count * sizeof(ox_name)));
    assert_ok(ox_device_read(device, copy->is_ghost, local->is_ghost, count));
    assert_ok(ox_device_read(device, copy->ghosts, local->ghosts, count * sizeof(ox_ghost)));
    assert_ok(
        ox_device_read(device, copy->mirror_ranks, local->mirror_ranks, count * sizeof(uint64_t)));
}

static void find_owners(model *self, const local_copy *copy) {
    bool owned[NAMES] = {0};
    for (ox_index vertex = 0; vertex < copy->count; vertex++) {
        if (copy->is_ghost[vertex])
            continue;
        assert_in_range(copy->names[vertex], 0, NAMES - 1);
        owned[copy->names[vertex]] = true;
    }
    ox_gathered all;
    assert_ok(ox_comm_allgatherv(&comm, owned, sizeof owned, &all));
    memset(self->owners, 0xff, sizeof self->owners);
    for (int i = 0; i < comm.ranks * NAMES; i++)
        if (((const bool *)all.data)[i])
            self->owners[i % NAMES] = i / NAMES;
    free(all.data);
}

// What the matrix says of a name.
typedef struct {
    uint32_t in_edges, out_edges; // from and to this rank's vertices
    uint64_t mirror_ranks;
} name_count;

static name_count count_from_scratch(const model *self, ox_name name) {
    name_count count = {0};
    for (int other = 0; other < NAMES; other++) {
        const bool is_owned = self->owners[other] == comm.rank;
        count.in_edges += is_owned && self->has_edge[other][name];
        count.out_edges += is_owned && self->has_edge[name][other];
        if (!is_owned && self->has_edge[name][other])
            count.mirror_ranks |= (uint64_t)1 << self->owners[other] % 64;
    }
    return count;
}

// Returns how many ghosts this rank has.
static uint64_t check(model *self) {
    local_copy copy;
    read_local(&self->graph, &copy);
    find_owners(self, &copy);
    int times_ghost[NAMES] = {0};
    for (ox_index vertex = 0; vertex < copy.count; vertex++) {
        const ox_name name = copy.names[vertex];
        if (name == OX_FREE_NAME)
            continue;
        assert_in_range(name, 0, NAMES - 1);
        const name_count count = count_from_scratch(self, name);
        if (!copy.is_ghost[vertex]) {
            assert_int_equal(copy.mirror_ranks[vertex], count.mirror_ranks);
            assert_false(vertex >= self->graph.local.first_ghost &&
                         vertex < self->graph.local.ghosts_end);
            continue;
        }
        times_ghost[name]++;
        assert_int_equal(copy.ghosts[vertex].owner, self->owners[name]);
        assert_int_equal(copy.ghosts[vertex].in_edges, count.in_edges);
    }
    uint64_t ghosts = 0;
    for (int name = 0; name < NAMES; name++) {
        const name_count count = count_from_scratch(self, name);
        assert_int_equal(times_ghost[name],
                         self->owners[name] != comm.rank && count.in_edges + count.out_edges > 0);
        ghosts += (uint64_t)times_ghost[name];
    }
    ox_edge_counts counts;
    assert_ok(ox_graph_count_edges(&self->graph, &counts));
    assert_int_equal(counts.ghosts, ghosts);
    return ghosts;
}

static model *empty_model(void) {
    model *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->lines.changes.words = WORDS;
    return self;
}

static void load(model *self, ox_partition_choice partition, const char *analytics) {
    self->request = harness_request(OX_STRATEGY_INCREMENTAL, 1 << 24, analytics);
    assert_ok(ox_graph_load(&self->graph, &network, &self->lines, partition));
    self->lines.changes.count = 0;
    assert_ok(ox_engine_start(&self->engine, &self->graph, &self->request));
    check(self);
}

// The graph has repeated edges, and a hub at 0.
static model *start(ox_partition_choice partition, const char *analytics) {
    model *self = empty_model();
    self->draws = (uint64_t)partition << 32;
    for (int name = 0; name < LOADED_NAMES; name++) {
        insert_at_random(self, LOADED_NAMES);
        add_line(self, OX_DECLARE, name, name);
        for (int repeat = 0; repeat < 2 && name % 2 == 0; repeat++)
            add_line(self, OX_INSERT, 0, name);
    }
    load(self, partition, analytics);
    return self;
}

static void apply(model *self) {
    ox_changes *lines = &self->lines.changes;
    assert_ok(ox_engine_apply(&self->engine,
                              (ox_edge_updates){lines->records, lines->count, WORDS, false}, ""));
    lines->count = 0;
}

static void finish(model *self) {
    ox_engine_close(&self->engine);
    ox_graph_free(&self->graph);
    ox_request_free(&self->request);
    ox_edge_list_free(&self->lines);
    free(self);
    ox_scratch_reset(network.device);
}

static void random_batches_keep_the_account(void **state) {
    const ox_tuning usual = comm.tuning;
    comm.tuning.chunk_records = 400;
    for (size_t i = 0; i < 2 * OX_COUNT_OF(partitions); i++) {
        comm.tuning.loads_as_gpu = i % 2;
        model *self = start(partitions[i / 2], "sssp=0");
        for (int batch = 0; batch < 12; batch++) {
            for (int line = 0; line < 20; line++) {
                insert_at_random(self, NAMES);
                change_at_random(self, OX_DELETE);
                change_at_random(self, OX_REWEIGHT);
            }
            const int source = draw(self, NAMES), target = draw(self, NAMES);
            add_line(self, OX_INSERT, source, target);
            add_line(self, OX_DELETE, source, target);
            apply(self);
            check(self);
        }
        assert_ok(ox_engine_verify(&self->engine));
        finish(self);
    }
    comm.tuning = usual;
}

static void delete_cut_edges(model *self) {
    for (int source = 0; source < NAMES; source++)
        for (int target = 0; target < NAMES; target++)
            if (self->has_edge[source][target] && self->owners[source] != self->owners[target])
                add_line(self, OX_DELETE, source, target);
    apply(self);
}

static void no_ghost_outlasts_the_cut_edges(void **state) {
    for (size_t i = 0; i < OX_COUNT_OF(partitions); i++) {
        model *self = start(partitions[i], "mosp=0 cycles=4 betweenness=all");
        assert_true(check(self) > 0);
        delete_cut_edges(self);
        assert_int_equal(check(self), 0);
        assert_ok(ox_engine_verify(&self->engine));
        finish(self);
    }
}

// Each batch inserts a few cut edges, and deletes those that have been there for WINDOW batches.
// The graph is loaded without any, so it has no free index to spare.
static void a_sliding_window_reuses_the_indices(void **state) {
    enum { BATCHES = 400, WINDOW = 2, EDGES = 4 };
    model *self = empty_model();
    for (int name = 0; name < NAMES; name++)
        add_line(self, OX_DECLARE, name, name);
    load(self, OX_PARTITION_HASH, "sssp=0");
    int ends[WINDOW * EDGES][2];
    for (int i = 0; i < BATCHES * EDGES; i++) {
        int *edge = ends[i % (WINDOW * EDGES)];
        if (i >= WINDOW * EDGES)
            add_line(self, OX_DELETE, edge[0], edge[1]);
        do {
            edge[0] = draw(self, NAMES);
            edge[1] = draw(self, NAMES);
        } while (self->owners[edge[0]] == self->owners[edge[1]]);
        add_line(self, OX_INSERT, edge[0], edge[1]);
        if ((i + 1) % EDGES == 0)
            apply(self);
    }
    check(self);
    assert_in_range(self->graph.local.id_map.count - self->graph.owned_vertices, 1,
                    (WINDOW + 1) * EDGES);
    assert_in_range(self->graph.local.id_map.mask, 0, 2 * NAMES);
    finish(self);
}

// Most vertices are reached, by few edges, so that new ghosts often become parents at once. They
// have the indices, and so at first the distances, of ghosts that have gone.
static void a_reused_index_changes_no_result(void **state) {
    enum { FEW = 24 };
    for (size_t i = 0; i < OX_COUNT_OF(partitions); i++) {
        model *self = start(partitions[i], "mosp=0");
        delete_cut_edges(self);
        for (int batch = 0; batch < 60; batch++) {
            for (int line = 0; line < 6; line++) {
                const int target = 1 + draw(self, FEW - 1);
                for (int source = 0; source < NAMES; source++)
                    if (self->has_edge[source][target])
                        add_line(self, OX_DELETE, source, target);
                add_line(self, OX_INSERT, draw(self, target), target);
            }
            apply(self);
            assert_ok(ox_engine_verify(&self->engine));
        }
        check(self);
        finish(self);
    }
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_batches_keep_the_account),
        cmocka_unit_test(no_ghost_outlasts_the_cut_edges),
        cmocka_unit_test(a_sliding_window_reuses_the_indices),
        cmocka_unit_test(a_reused_index_changes_no_result),
    };
    return harness_main(words, tests, OX_COUNT_OF(tests));
}
