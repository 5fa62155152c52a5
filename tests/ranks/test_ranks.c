// What ranks cost each other: messages, collectives and waits for the device.
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/engine.h"
#include "tests/support/harness.h"

// Rank 0 sends a message of this many words to the last, and each word is its own number.
static void send_counted_words(uint64_t count) {
    ox_device *device = network.device;
    uint64_t *words = ox_allocate(count, sizeof *words);
    assert_non_null(words);
    const uint64_t sent = comm.rank == 0 ? count : 0;
    for (uint64_t i = 0; i < sent; i++)
        words[i] = i;
    for (int rank = 0; rank < comm.ranks; rank++)
        network.send_counts[rank] = rank == comm.ranks - 1 ? sent : 0;
    const ox_records records = {ox_scratch_copy(device, words, sent * sizeof *words), sent, 1};
    ox_delivery delivery;
    assert_ok(ox_exchange(&network, records, false, &delivery));
    assert_int_equal(delivery.records.count, comm.rank == comm.ranks - 1 ? count : 0);
    assert_ok(ox_device_read(device, words, delivery.records.data,
                             delivery.records.count * sizeof *words));
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < delivery.records.count; i++)
        wrong += words[i] != i;
    assert_int_equal(wrong, 0);
    free(words);
    ox_scratch_reset(device);
}

static void messages_are_split(void **state) {
    const size_t usual = comm.tuning.message_bytes;
    comm.tuning.message_bytes = 1000 + 3; // so that it splits words too
    for (uint64_t count = 125; count <= 127; count++)
        send_counted_words(count);
    send_counted_words(100000);
    comm.tuning.message_bytes = usual;
}

static void a_message_of_more_than_4_gib(void **state) {
    if (getenv("OXBOW_HUGE") == NULL) {
        print_message("set OXBOW_HUGE=1 to run this; it takes 9 GB on each of two ranks\n");
        skip();
    }
    send_counted_words(((uint64_t)1 << 29) + 1000);
}

static void expect_between(uint64_t value, uint64_t least, uint64_t most) {
    if (value < least || value > most)
        fail_msg("%" PRIu64 " is not from %" PRIu64 " to %" PRIu64, value, least, most);
}

enum { SIDE = 60, OBJECTIVES = 3, WORDS = OX_CHANGE_HEAD + OBJECTIVES };

// The names are scattered, since SIDE^2 + 7 is a prime.
static ox_name name_at(int row, int column) {
    return (ox_name)(row * SIDE + column) * 1237 % (SIDE * SIDE + 7);
}

static void add_line(ox_changes *lines, ox_operation operation, ox_name source, ox_name target,
                     double weight) {
    const double weights[OX_MAX_OBJECTIVES] = {weight, weight, weight};
    if (comm.rank == 0)
        assert_ok(ox_changes_add(lines, operation, source, target, weights));
}

static ox_request request; // of the latest grid

// A grid whose edges lead right and down. Those of the top row, and all that lead down, are light:
// they make the tree.
static void start_on_grid(ox_partition_choice partition, ox_graph *graph, ox_engine *engine) {
    ox_edge_list list = {.changes.words = WORDS};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column + 1 < SIDE; column++) {
            add_line(&list.changes, OX_INSERT, name_at(row, column), name_at(row, column + 1),
                     row == 0 ? 1 : 5);
            add_line(&list.changes, OX_INSERT, name_at(column, row), name_at(column + 1, row), 1);
        }
    }
    char text[64];
    snprintf(text, sizeof text, "sssp=%s", ox_show_whole((uint64_t)name_at(0, 0)).text);
    ox_request_free(&request);
    request = harness_request(OX_STRATEGY_AUTO, 0, text);
    assert_ok(ox_graph_load(graph, &network, &list, partition));
    ox_edge_list_free(&list);
    assert_ok(ox_engine_start(engine, graph, &request));
}

static const ox_batch_row *apply(ox_engine *engine, ox_changes *lines) {
    assert_ok(
        ox_engine_apply(engine, (ox_edge_updates){lines->records, lines->count, WORDS, false}, ""));
    assert_ok(ox_engine_allreduce(engine, &(uint64_t){0}));
    lines->count = 0;
    return &engine->rows[engine->row_count - 1];
}

// It deletes and reweighs edges outside the tree, and adds heavy ones between far corners.
static void a_batch_that_changes_no_tree_is_cheap(void **state) {
    static const ox_partition_choice kinds[] = {OX_PARTITION_BLOCK, OX_PARTITION_HASH,
                                                OX_PARTITION_CLUSTERS};
    for (size_t kind = 0; kind < OX_COUNT_OF(kinds); kind++) {
        ox_graph graph;
        ox_engine engine;
        ox_changes lines = {.words = WORDS};
        start_on_grid(kinds[kind], &graph, &engine);
        assert_ok(ox_engine_verify(&engine));
        for (int batch = 0; batch < 3; batch++) {
            for (int row = 1; row < SIDE; row++) {
                add_line(&lines, OX_DELETE, name_at(row, batch), name_at(row, batch + 1), 1);
                add_line(&lines, OX_REWEIGHT, name_at(row, 30), name_at(row, 31), 2 + batch);
                add_line(&lines, OX_INSERT, name_at(row, batch), name_at(SIDE - row, SIDE - 1),
                         999);
            }
            const uint64_t before = comm.collectives;
            const ox_batch_row *row = apply(&engine, &lines);
            assert_int_equal(row->inserted, SIDE - 1);
            assert_int_equal(row->work, 0);
            assert_int_equal(row->collectives, comm.collectives - before);
            // The first batch may have to agree that there is memory to receive it.
            expect_between(row->collectives, comm.ranks > 1, batch == 0 ? 10 : 6);
        }
        assert_ok(ox_engine_verify(&engine));
        add_line(&lines, OX_INSERT, name_at(0, 0), name_at(SIDE / 2, SIDE - 1), 1);
        assert_true(apply(&engine, &lines)->work > 0);
        assert_ok(ox_engine_verify(&engine));
        ox_changes_free(&lines);
        ox_engine_close(&engine);
        ox_graph_free(&graph);
    }
}

static const ox_backend *real;
static uint64_t waits;

static ox_status count_waits(ox_device *device, bool *idle) {
    const ox_status status = real->is_idle(device, idle);
    waits += *idle;
    return status;
}

// With a hashed grid nearly every hop takes a round, for all three objectives at once.
static void a_round_waits_for_the_device_once(void **state) {
    if (comm.ranks == 1 || (!network.device->backend->is_host &&
                            strcmp(ox_network_transport_name(&network), "NCCL") != 0)) {
        print_message("this needs several ranks, that do not send through the host\n");
        skip();
    }
    ox_graph graph;
    ox_engine engine;
    ox_changes lines = {.words = WORDS};
    start_on_grid(OX_PARTITION_HASH, &graph, &engine);
    request.strategy = OX_STRATEGY_RECOMPUTE;
    ox_backend counting = *(real = network.device->backend);
    counting.is_idle = count_waits;
    network.device->backend = &counting;
    const uint64_t rounds = apply(&engine, &lines)->exchange_rounds;
    network.device->backend = real;
    expect_between(rounds, SIDE / 2, 3 * SIDE);
    expect_between(waits, rounds, rounds + 8); // and those at the ends of the stages
    ox_engine_close(&engine);
    ox_graph_free(&graph);
}

// Checking has no pool of scratch, so each exchange would wait, and agree on its memory.
static int use_the_pool(void **state) {
    ox_scratch_reset(network.device);
    comm.tuning.checking = false;
    return 0;
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_split),
        cmocka_unit_test(a_message_of_more_than_4_gib),
        cmocka_unit_test_setup(a_batch_that_changes_no_tree_is_cheap, use_the_pool),
        cmocka_unit_test_setup(a_round_waits_for_the_device_once, use_the_pool),
    };
    return harness_main(words, tests, OX_COUNT_OF(tests));
}
