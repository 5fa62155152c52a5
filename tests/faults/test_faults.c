// Planted faults: ranks must fail together, and --verify must notice a wrong result.
#include <stdlib.h>

#include "kernels/cycles/kernels.h"
#include "kernels/sssp/kernels.h"
#include "tests/oracles/differential.h"
#include "tests/support/harness.h"

static const ox_backend *real;
static ox_backend faulty;
static long allocations_left; // before one fails; negative for none

static void *allocate_or_fail(ox_device *device, size_t bytes) {
    return allocations_left-- == 0 ? NULL : real->allocate(device, bytes);
}

static int plant(void **state) {
    real = network.device->backend;
    faulty = *real;
    network.device->backend = &faulty;
    return 0;
}

static int recover(void **state) {
    network.device->status = comm.failure = OX_OK;
    network.device->backend = real;
    return 0;
}

// Every piece of scratch is an allocation here, so the failures fall all through the program.
static void device_memory_runs_out_on_one_rank(void **state) {
    const differential_plan plan = {.test_case = {1, SHAPE_RANDOM, WEIGHTS_ZERO, 12, 30, 2, 1, 20},
                                    .sources = 1,
                                    .mosp = true,
                                    .watch = WATCH_ALL,
                                    .longest = 5,
                                    .partition = OX_PARTITION_CLUSTERS,
                                    .strategy = OX_STRATEGY_INCREMENTAL,
                                    .checking = true,
                                    .resume_every = 1};
    const bool is_sparse = comm.ranks > 1 && getenv("OXBOW_THOROUGH") == NULL;
    const long stride = !real->is_host ? 97 : is_sparse ? 13 : 3;
    faulty.allocate = allocate_or_fail;
    long failures = 0;
    for (differential_report report = {0};; failures++) {
        const int victim = (int)(failures % comm.ranks);
        allocations_left = comm.rank == victim ? failures * stride : -1;
        const ox_status status = differential_run(plan, &report);
        if (status == OX_OK)
            break;
        char expected[64];
        snprintf(expected, sizeof expected,
                 comm.ranks > 1 ? "rank %d: out of memory" : "out of memory", victim);
        assert_int_equal(status, OX_FAILED);
        assert_non_null(strstr(ox_message(), expected));
        network.device->status = comm.failure = OX_OK;
    }
    assert_true(failures * stride > 200);
}

static const ox_kernel *forgotten;

static ox_status launch_all_but_one(ox_device *device, const ox_kernel *kernel,
                                    const void *arguments, const ox_items *items) {
    return kernel == forgotten ? OX_OK : real->launch(device, kernel, arguments, items);
}

// Updates the ring 0, 1, 2, 3 by deleting one of its edges, while a kernel of the update is left
// out.
static void expect_verify_to_notice(const ox_kernel *kernel, const char *analytic) {
    ox_edge_list list = {.changes.words = OX_CHANGE_HEAD};
    for (ox_name vertex = 0; vertex < 4 && comm.rank == 0; vertex++)
        assert_ok(ox_changes_add(&list.changes, OX_INSERT, vertex, (vertex + 1) % 4, NULL));
    ox_request request = harness_request(OX_STRATEGY_INCREMENTAL, 1 << 20, "sssp=0 cycles=4");
    ox_graph graph;
    ox_engine engine;
    assert_ok(ox_graph_load(&graph, &network, &list, OX_PARTITION_HASH));
    assert_ok(ox_engine_start(&engine, &graph, &request));
    assert_ok(ox_engine_verify(&engine));

    uint64_t deletion[OX_CHANGE_HEAD + 1] = {0};
    ox_change_set(deletion, OX_DELETE, 1, 2);
    forgotten = kernel;
    faulty.launch = launch_all_but_one;
    assert_ok(ox_engine_apply(
        &engine, (ox_edge_updates){deletion, comm.rank == 0, OX_COUNT_OF(deletion), false}, ""));
    faulty.launch = real->launch;
    assert_int_equal(ox_engine_verify(&engine), OX_FAILED);
    assert_non_null(strstr(ox_message(), analytic));
    ox_engine_close(&engine);
    ox_request_free(&request);
    ox_graph_free(&graph);
    ox_changes_free(&list.changes);
}

static void verify_notices_wrong_results(void **state) {
    expect_verify_to_notice(&ox_kernel_sssp_invalidate_roots, "sssp differs");
    expect_verify_to_notice(&ox_kernel_cycles_through, "cycles differs");
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(verify_notices_wrong_results, plant, recover),
        cmocka_unit_test_setup_teardown(device_memory_runs_out_on_one_rank, plant, recover),
    };
    return harness_main(words, tests, OX_COUNT_OF(tests));
}
