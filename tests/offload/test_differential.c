/* Every routine through the whole pipeline, on the back end named by the first argument. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "offload/attempt.h"
#include "support/pool.h"
#include "support/problem.h"
#include "support/testing.h"

static const struct backend *backend;

static int open_link(void **state, size_t chunk_bytes) {
    struct device *device = NULL;
    assert_ok(backend->open(0, &device));
    assert_ok(link_open(device, 3, chunk_bytes, (struct link **)state));
    assert_ok(backend->enter(device));
    return 0;
}

static int with_tiny_chunks(void **state) {
    return open_link(state, 2 * KIB);
}

static int with_usual_chunks(void **state) {
    return open_link(state, USUAL_CHUNK_BYTES);
}

static int close_link(void **state) {
    struct link *link = *state;
    backend->leave(link->device);
    link_close(link);
    return 0;
}

static struct traffic run_and_check(struct link *link, struct problem *problem,
                                    const struct tiling *tiling, size_t memory) {
    const struct level3_call *call = &problem->call;
    struct attempt attempt;
    struct thread_pool pool = {run_on_new_threads, (int)(call->k % 6)};
    assert_ok(attempt_run(&attempt, link, call, tiling, pool));
    assert_true(attempt.plan.memory <= memory && (double)attempt.plan.memory <= tiling->memory);
    assert_int_equal(attempt.delivered.transfers, attempt.plan.total.downloads);
    plan_free(&attempt.plan);
    const char *fault = problem_check(problem);
    if (fault)
        fail_msg("%s: %s %c%c%c%c%c, %ld x %ld x %ld in tiles of %ld x %ld x %ld, %ld slots", fault,
                 routine_name(level3_routine(call)), call->trans_a, call->trans_b, call->side,
                 call->uplo, call->diag, call->m, call->n, call->k, tiling->tile.m, tiling->tile.n,
                 tiling->tile.k, tiling->slot_count);
    problem_free(problem);
    return attempt.traffic;
}

static void ragged_tiles_and_tight_memory(void **state) {
    uint64_t random = 1;
    int streamed = 0;
    for (int round = 0; round < 60 * LEVEL3_COUNT; round++) {
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, 90);
        struct extents tile = {random_between(&random, 7, 70), random_between(&random, 7, 70),
                               random_between(&random, 7, 70)};
        struct tiling tiling;
        tiling_with(&call, tile, INT64_MAX, &tiling);
        size_t memory = (size_t)tiling.memory / (size_t)random_between(&random, 1, 12);
        while (!tiling_with(&call, tile, memory, &tiling))
            memory += memory / 4 + 1;
        streamed += tiling.slot_count > 0;
        if (!is_triangular(call.operation))
            tiling.leading_terms = random_between(&random, 0, tiling.grid.k - 1);
        struct problem problem = problem_make(call, random_between(&random, 0, 2), true, random);
        run_and_check(*state, &problem, &tiling, memory);
    }
    assert_true(streamed > 15 * LEVEL3_COUNT);
}

/* HOIST_TEST_SIZE raises the size where the back end is fast. */
static void chosen_tiles(void **state) {
    const char *size = getenv("HOIST_TEST_SIZE");
    int64_t largest = size ? strtol(size, NULL, 10) : 640;
    uint64_t random = 2;
    for (int round = 0; round < 2 * LEVEL3_COUNT; round++) {
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, largest);
        size_t memory = round < LEVEL3_COUNT ? INT64_MAX : (size_t)(largest * largest * 2);
        struct tiling tiling;
        assert_true(tiling_choose(&TYPICAL_DEVICE_SPEED, &call, memory, &tiling));
        struct problem problem = problem_make(call, random_between(&random, 0, 1), true, random);
        run_and_check(*state, &problem, &tiling, memory);
    }
}

static void skinny_shapes_longer_than_a_tile(void **state) {
    uint64_t random = 3;
    for (int round = 0; round < 2 * LEVEL3_COUNT; round++) {
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, 3);
        int64_t *lengths[] = {&call.m, &call.n, &call.k};
        int longest = is_sided(call.operation) ? call.side == 'L' : 2;
        *lengths[call.operation == OP_GEMM ? round % 3 : longest] = 2 * MAX_TRANSFER_ROWS + 5;
        struct tiling tiling;
        assert_true(tiling_choose(&TYPICAL_DEVICE_SPEED, &call, INT64_MAX, &tiling));
        struct problem problem = problem_make(call, round / LEVEL3_COUNT, true, random);
        run_and_check(*state, &problem, &tiling, INT64_MAX);
    }
}

static void only_what_is_needed_crosses(void **state) {
    enum { ORDER = 64, SIDE = 16, TILE = SIDE * SIDE * 8, FULL = 16 * TILE, TRIANGLE = 10 * TILE };
    const struct {
        enum routine routine;
        double beta;
        struct traffic expected;
    } cases[] = {
        {ROUTINE_dgemm, 0, {FULL + FULL, .from_device = FULL}},
        {ROUTINE_dgemm, 1, {FULL + FULL + FULL, .from_device = FULL}},
        {ROUTINE_dsymm, 0, {TRIANGLE + FULL, .from_device = FULL}},
        {ROUTINE_dsyrk, 0, {FULL, .from_device = TRIANGLE}},
        {ROUTINE_dsyr2k, 1, {FULL + FULL + TRIANGLE, .from_device = TRIANGLE}},
        {ROUTINE_dtrmm, 0, {TRIANGLE + FULL, .from_device = FULL}},
        {ROUTINE_dtrsm, 0, {TRIANGLE + FULL, .from_device = FULL}},
    };
    uint64_t random = 4;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct level3_call call = random_call(&random, cases[i].routine, 1);
        call.m = call.n = call.k = ORDER;
        call.beta.real = cases[i].beta;
        struct tiling tiling;
        assert_true(tiling_with(&call, (struct extents){SIDE, SIDE, SIDE}, INT64_MAX, &tiling));
        struct problem problem = problem_make(call, 1, true, random);
        struct traffic traffic = run_and_check(*state, &problem, &tiling, INT64_MAX);
        assert_int_equal(traffic.to_device, cases[i].expected.to_device);
        assert_int_equal(traffic.from_device, cases[i].expected.from_device);
        assert_int_equal(traffic.to_device + traffic.from_device, tiling.bytes_moved);
    }
}

static void the_check_notices_one_wrong_element(void **state) {
    uint64_t random = 5;
    for (enum routine routine = 0; routine < LEVEL3_COUNT; routine++) {
        struct problem problem = problem_make(random_call(&random, routine, 50), 1, true, random);
        struct tiling tiling;
        struct attempt attempt;
        assert_true(tiling_choose(&TYPICAL_DEVICE_SPEED, &problem.call, INT64_MAX, &tiling));
        assert_ok(attempt_run(&attempt, *state, &problem.call, &tiling, (struct thread_pool){0}));
        plan_free(&attempt.plan);
        store(&problem.c, problem.call.type, 0, load(&problem.c, problem.call.type, 0, 0) + 0.01);
        assert_non_null(problem_check(&problem));
        problem_free(&problem);
    }
}

int main(int argc, char **argv) {
    const struct backend *const backends[] = {&cuda_backend, &opencl_backend, &host_backend};
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (argc > 1 && strcmp(argv[1], backends[i]->name) == 0)
            backend = backends[i];
    if (!backend)
        return EXIT_FAILURE;
    int devices = 0;
    if (backend->count_devices(&devices) != HOIST_OK) {
        printf("skipped: %s\n", last_error()->message);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(ragged_tiles_and_tight_memory, with_tiny_chunks,
                                        close_link),
        cmocka_unit_test_setup_teardown(chosen_tiles, with_usual_chunks, close_link),
        cmocka_unit_test_setup_teardown(skinny_shapes_longer_than_a_tile, with_usual_chunks,
                                        close_link),
        cmocka_unit_test_setup_teardown(only_what_is_needed_crosses, with_tiny_chunks, close_link),
        cmocka_unit_test_setup_teardown(the_check_notices_one_wrong_element, with_tiny_chunks,
                                        close_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
